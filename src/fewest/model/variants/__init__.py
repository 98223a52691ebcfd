"""A table game against another oracle: one that may lie, or one that holds several secrets."""
