"""Runs a solver to a deadline, and keeps what it finds."""
