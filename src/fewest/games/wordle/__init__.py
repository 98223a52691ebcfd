"""Wordle, with its word lists and spelling."""
