"""Reads a spreadsheet of things and tests as people keep it."""
