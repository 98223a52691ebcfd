"""The compiled search, for table games."""
