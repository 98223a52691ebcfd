"""How few guesses are enough? Exact, proved strategies for guessing games.

The public names are those in __init__.pyi; every submodule is private. They load on first use, so
that the checker runs without the search, and the command starts fast.
"""


def __getattr__(name: str) -> object:
    # Even the loader waits: until `__main__` runs, Ctrl-C would print a traceback.
    import lazy_loader

    load, list_names, names = lazy_loader.attach_stub(__name__, __file__)
    globals().update(__getattr__=load, __dir__=list_names, __all__=names)
    return names if name == "__all__" else load(name)


def __dir__() -> object:
    return __getattr__("__all__")
