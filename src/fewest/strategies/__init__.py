"""Strategies that need no search."""
