"""Plays games: samples, scores, advice and reviews."""
