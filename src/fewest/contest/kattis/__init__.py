"""Interactive problems in the Kattis package format."""
