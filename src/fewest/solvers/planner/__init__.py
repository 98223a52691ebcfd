"""Finds good strategies quickly, at any size, and proves nothing about them."""
