"""Shares one search among the workers of a Dask cluster."""
