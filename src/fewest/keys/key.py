"""An identification key: a table solved with the defaults that a key wants, and laid out to print."""

import math
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from fewest.games.loader import build_game
from fewest.games.registry import rebuild_problem
from fewest.games.table.reader import read_table
from fewest.keys.outline import Outline, make_outline
from fewest.keys.polish import Polish
from fewest.keys.writers import write_markdown, write_page, write_text
from fewest.model.game import Game, get_origin
from fewest.model.objective import WORST, ObjectiveName
from fewest.model.tree import Tree
from fewest.render.html import frame_page
from fewest.render.strategy import Strategy, get_game, get_tree
from fewest.render.words import describe_assumptions
from fewest.search.result import Interrupted, Result
from fewest.search.solve import Options, load_if_better, run_search
from fewest.util.arguments import PathLike, require_choice
from fewest.util.deadline import make_deadline
from fewest.util.errors import InputError, warn
from fewest.util.files import writing
from fewest.util.numbers import Value
from fewest.util.wording import capitalize, quote

TIME_LIMIT = 30.0
SHARE_FOR_WORST_CASE = 0.7  # of the time; the rest is for the average, and for laying the key out
SHARE_FOR_SEARCH = 0.93
WRITERS: dict[str, Callable[[Outline], Iterable[str]]] = {
    ".txt": write_text,
    ".md": write_markdown,
    ".html": write_page,
    ".htm": write_page,
}
FIGURES = {
    "worst": "worst case",
    "average": "average",
    "size": "number of steps",
    "losses": "chance",
}
STRATEGY_SUFFIX = ".json"


@dataclass(frozen=True, kw_only=True)
class Key(Result):
    """A Result that prints as an identification key."""

    def save(self, path: PathLike) -> None:
        """Writes the key as .txt, .md or .html, or its strategy as .json."""
        suffix = check_suffix(path)
        if self.strategy is None:
            raise InputError(f"there is no key to save in {os.fspath(path)!r}")
        if suffix == STRATEGY_SUFFIX:
            self.strategy.save(path)
            return
        with writing(path) as file:
            file.writelines(f"{line}\n".encode() for line in WRITERS[suffix](self._outline))

    def __str__(self) -> str:
        return "\n".join(write_text(self._outline)) if self.strategy else super().__str__()

    def _repr_html_(self) -> str:
        return frame_page(*write_page(self._outline)) if self.strategy else super()._repr_html_()

    @cached_property
    def _outline(self) -> Outline:
        assert self.strategy
        outline = make_outline(get_tree(self.strategy), game=get_game(self.strategy))
        outline.summary.insert(1, self._describe_verdict())
        return outline

    def _describe_verdict(self) -> str:
        figure, proviso = FIGURES[self._spec.objective], describe_assumptions(self.assumptions)
        if self.optimal:
            rivals = "no key" if self._spec.first is None else "no key that starts so"
            return f"Its {figure} is proved optimal{proviso}: {rivals} does better."
        why = f" {capitalize(self.remark)}." if self.remark else ""
        lower = self._describe_lower()
        return f"Its {figure} is not proved optimal: the optimum is at least {lower}{proviso}.{why}"


def get_outline(key: Key) -> Outline:
    return key._outline  # noqa: SLF001


def key(
    path: Any,
    *,
    objective: ObjectiveName = "worst",
    max_guesses: int | None = None,
    first: str | None = None,
    proof: PathLike | None = None,
    threads: int | None = None,
    time_limit: float | None = TIME_LIMIT,
    memory: int | str | None = None,
    checkpoint: PathLike | None = None,
    **parameters: Any,
) -> Key:
    """The key with the least worst case that can be found in time, and then with a low average.

    The table and its `parameters` are as for `read_table`. The other keywords are those of `solve`.
    """
    started, game = time.monotonic(), build_game(partial(read_table, path), parameters)
    for line in get_origin(game).notes:
        if line.startswith("Leaving out"):
            warn(line)
    options = Options(
        objective=objective,
        max_guesses=max_guesses,
        first=first,
        proof=proof,
        threads=threads,
        time_limit=time_limit,
        memory=memory,
        checkpoint=checkpoint,
    )
    return make_key(game, options, started)


def check_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (*WRITERS, STRATEGY_SUFFIX):
        raise InputError(f"a key is saved as .html, .md, .txt or .json, and not as {quote(path)}")
    return suffix


def make_key(
    game: Game, options: Options, started: float, note: Callable[[str], None] = lambda line: None
) -> Key:
    """The time limit counts from `started`. On Ctrl-C, Interrupted holds the key so far."""
    require_choice("objective", options.objective, FIGURES)
    make_deadline(options.time_limit)  # which refuses a bad one
    limit = options.time_limit or math.inf
    wants_polish = options.objective == WORST.name
    if limit < math.inf and options.proof is None:
        share = SHARE_FOR_WORST_CASE if wants_polish else SHARE_FOR_SEARCH
        options = msgspec.structs.replace(
            options, patience=max(started + share * limit - time.monotonic(), limit / 4)
        )
    try:
        result = run_search(game, options, note=note)
    except Interrupted as stop:
        raise Interrupted(_as_key(stop.result)) from None
    if not (wants_polish and result.strategy):
        return _as_key(result)
    polish, searched = Polish(get_tree(result.strategy), game), time.monotonic()
    try:
        polish.run(started + SHARE_FOR_SEARCH * limit)
    except KeyboardInterrupt:
        raise Interrupted(_add_polish(result, polish, game, searched)) from None
    return _add_polish(result, polish, game, searched)


def load_better_key(made: Key, game: Game, path: PathLike) -> Key | None:
    """An unfinished search must not replace a better key that was saved earlier."""
    if made.optimal or check_suffix(path) != STRATEGY_SUFFIX:
        return None
    ours = get_tree(made.strategy) if made.strategy else None
    problem = rebuild_problem(made._spec, game)  # noqa: SLF001
    saved = load_if_better(path, problem, lambda tree: not ours or _rate(tree) <= _rate(ours))
    return _with_tree(made, saved, game) if saved else None


def _rate(tree: Tree) -> tuple[Value, Value]:
    return tree.value, tree.tally.total or 0


def _add_polish(result: Result, polish: Polish, game: Game, started: float) -> Key:
    return replace(
        _with_tree(result, polish.tree, game),
        nodes=result.nodes + polish.nodes,
        seconds=result.seconds + time.monotonic() - started,
    )


def _with_tree(result: Result, tree: Tree, game: Game) -> Key:
    return replace(
        _as_key(result),
        upper=tree.value,
        first=tree.nodes[0].guess,
        strategy=Strategy(tree, game),
        remark=None if tree.value == result.lower else result.remark,
    )


def _as_key(result: Result) -> Key:
    return Key(**{each.name: getattr(result, each.name) for each in fields(result)})
