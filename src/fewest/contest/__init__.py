"""Judges programs, and writes contest problems."""
