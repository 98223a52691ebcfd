"""Games, positions, strategies and results. Imports no other layer."""
