"""Checks saved files against the rules of the game. Never imports the search."""
