"""How few guesses are enough? Exact, proved strategies for guessing games.

The public names are those in __init__.pyi; every submodule is private. They load on first use, so
that the checker runs without the search, and the command starts fast.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
