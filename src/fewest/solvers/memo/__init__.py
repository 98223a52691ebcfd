"""The search in Python, for position games."""
