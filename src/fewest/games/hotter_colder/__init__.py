"""Hotter Colder: the game, its constructions, and an exact method of its own."""
