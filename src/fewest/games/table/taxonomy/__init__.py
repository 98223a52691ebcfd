"""Reads the taxonomists' formats: DELTA, NEXUS and SDD."""
