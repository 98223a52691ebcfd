"""Finds optimal strategies."""
