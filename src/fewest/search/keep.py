"""An unfinished search must not replace a better strategy that was saved earlier."""

import os
from collections.abc import Callable
from pathlib import Path

from fewest.check.replay import check_tree
from fewest.files.strategy import load_tree
from fewest.games.registry import is_same_problem, make_spec
from fewest.model.problem import Problem
from fewest.model.tree import Tree
from fewest.util.arguments import PathLike
from fewest.util.errors import FewestError, WriteError
from fewest.verdict.recipes import check_recipes

# What became of the file that -o names.
SAVED = "Saved the strategy in {}."
KEPT = "Kept the strategy in {}: this search found none better."
NOTHING_TO_SAVE = "There is no strategy to save in {}."


def load_if_better(
    path: PathLike, problem: Problem, is_as_good: Callable[[Tree], bool]
) -> Tree | None:
    """The file's strategy, if it is for this problem, as good as the search's, and still right."""
    if not Path(path).is_file():
        return None
    try:
        saved = load_tree(path)
        if not is_same_problem(saved.spec, make_spec(problem)) or not is_as_good(saved):
            return None
        check_tree(saved, problem)
        check_recipes(saved, problem)
    except FewestError:
        return None
    return saved


def nothing_to_save_error(path: PathLike) -> WriteError:
    return WriteError(f"{os.fspath(path)!r} is not written: no strategy was found in the time")
