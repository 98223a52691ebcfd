"""Hotter Colder as IOI 2010 set it."""
