"""Rules that look one guess ahead, and the exceptions that a strategy makes to one."""
