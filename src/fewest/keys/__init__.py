"""Identification keys: making one from a table, laying it out, and advice on a specimen."""
