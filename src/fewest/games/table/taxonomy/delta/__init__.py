"""Reads DELTA (Dallwitz and Paine): the files specs, chars and items in one folder."""
