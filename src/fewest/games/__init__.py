"""The built-in games, and how a name or a file becomes a game."""
