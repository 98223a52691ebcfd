"""A table game's replies as a NumPy array."""
