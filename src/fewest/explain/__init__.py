"""Saved files, advice and reviews, for people to read."""
