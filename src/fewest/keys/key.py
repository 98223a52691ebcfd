"""An identification key: a table solved with the defaults that a key wants, and laid out to print."""

import math
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

import msgspec

from fewest.games.loader import build_game
from fewest.games.registry import rebuild_problem
from fewest.games.table.game import Table
from fewest.games.table.reader import read_table
from fewest.keys.endings import fill_gaps
from fewest.keys.outline import Outline, make_outline
from fewest.keys.search import KeySearch, take_tree
from fewest.keys.writers import write_report
from fewest.model.game import Number, get_origin
from fewest.model.objective import SIZE, WORST, ObjectiveName
from fewest.model.tree import Tree
from fewest.render.html import frame_page
from fewest.render.strategy import get_tree
from fewest.render.words import describe_assumptions
from fewest.search.result import Interrupted, Result
from fewest.search.solve import INTERRUPTED, Options, load_if_better
from fewest.util.arguments import PathLike, require_amount, require_choice
from fewest.util.deadline import make_deadline
from fewest.util.errors import InputError, warn
from fewest.util.files import writing
from fewest.util.numbers import Value
from fewest.util.wording import capitalize, quote

TIME_LIMIT = 30.0
MAX_STEP_PRICE = 1000
LAYOUT_GRACE = 0.3  # seconds past the search's deadline, for the confirming characters
# Each takes an outline, and gives lines of text or a whole file. Only one is imported.
WRITERS = {
    ".txt": "fewest.keys.writers:write_text",
    ".md": "fewest.keys.writers:write_markdown",
    ".html": "fewest.keys.html:write_page",
    ".htm": "fewest.keys.html:write_page",
    ".docx": "fewest.keys.word:write_document",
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

    _is_balanced: bool = field(repr=False)
    _table: Table = field(repr=False, compare=False)
    _deadline: float = field(repr=False, compare=False)

    @property
    def steps(self) -> int | None:
        """As they are printed, with equal parts joined; but for the objective "size", as it counts them."""
        is_printed = self.strategy and self._spec.objective != SIZE.name
        return len(self._outline.steps) if is_printed else super().steps

    @property
    def endings(self) -> int | None:
        """How many leads end the key."""
        return len(self._outline.list_endings()) if self.strategy else None

    def save(self, path: PathLike) -> None:
        """Writes the key as .txt, .md, .docx or .html, or its strategy as .json."""
        suffix = check_suffix(path)
        if self.strategy is None:
            raise InputError(f"there is no key to save in {os.fspath(path)!r}")
        if suffix == STRATEGY_SUFFIX:
            self.strategy.save(path)
            return
        written: Iterable[str] | bytes = resolve_name(WRITERS[suffix])(self._outline)
        with writing(path) as file:
            file.writelines(
                [written]
                if isinstance(written, bytes)
                else (f"{line}\n".encode() for line in written)
            )

    def __str__(self) -> str:
        return "\n".join(write_report(self._outline)) if self.strategy else super().__str__()

    def _repr_html_(self) -> str:
        return (
            frame_page(*resolve_name(WRITERS[".html"])(self._outline))
            if self.strategy
            else super()._repr_html_()
        )

    @cached_property
    def _outline(self) -> Outline:
        assert self.strategy
        return make_outline(
            get_tree(self.strategy), None, self._table, [self._describe_verdict()], self._deadline
        )

    def _describe_verdict(self) -> str:
        figure, proviso = FIGURES[self._spec.objective], describe_assumptions(self.assumptions)
        if self.optimal:
            rivals = "no key" if self._spec.first is None else "no key that starts so"
            return f"Its {figure} is proved optimal{proviso}: {rivals} does better."
        lower = self._describe_lower()
        if self.upper is None:
            return (
                f"A key that never stops short would have {lower} or more as its {figure}{proviso}."
            )
        if self._is_balanced:
            least = f" No key has a worst case under {lower}." if self.lower else ""
            return f"It balances the average against the length.{least}"
        why = f" {capitalize(self.remark)}." if self.remark else ""
        return f"Its {figure} is not proved optimal: the optimum is at least {lower}{proviso}.{why}"


def get_outline(key: Key) -> Outline:
    return key._outline  # noqa: SLF001


def key(
    path: Any,
    *,
    objective: ObjectiveName | None = None,
    step_price: Number | None = None,
    title: str | None = None,
    max_guesses: int | None = None,
    first: str | None = None,
    proof: PathLike | None = None,
    threads: int | None = None,
    time_limit: float | None = TIME_LIMIT,
    memory: int | str | None = None,
    checkpoint: PathLike | None = None,
    **parameters: Any,
) -> Key:
    """A key that is short to print and quick to use, unless an `objective` says what to minimise.

    `step_price` is what one more step is worth, in tests summed over all things. The table and its
    `parameters` are as for `read_table`. The other keywords are those of `solve`.
    """
    started, game = time.monotonic(), open_quietly(path, parameters)
    options = Options(
        max_guesses=max_guesses,
        first=first,
        proof=proof,
        threads=threads,
        time_limit=time_limit,
        memory=memory,
        checkpoint=checkpoint,
    )
    return make_key(game, Wishes(objective, step_price, title), options, started)


def open_quietly(path: Any, parameters: dict[str, Any]) -> Table:
    """Of the notes on how it was read, a caller in Python hears only what was left out."""
    game = cast("Table", build_game(partial(read_table, path), parameters))
    for line in get_origin(game).notes:
        if line.startswith("Leaving out"):
            warn(line)
    return game


def check_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (*WRITERS, STRATEGY_SUFFIX):
        raise InputError(
            f"a key is saved as .docx, .html, .md, .txt or .json, and not as {quote(path)}"
        )
    return suffix


class Wishes(msgspec.Struct, frozen=True):
    """The keywords that `key` has and `solve` lacks. Without an objective, the key is balanced."""

    objective: str | None = None
    step_price: Number | None = None
    title: str | None = None


def make_key(
    game: Table,
    wishes: Wishes,
    options: Options,
    started: float,
    note: Callable[[str], None] = lambda line: None,
) -> Key:
    """The time limit counts from `started`. On Ctrl-C, Interrupted holds the key so far."""
    is_balanced, price = wishes.objective is None, wishes.step_price
    options = msgspec.structs.replace(options, objective=wishes.objective or WORST.name)
    require_choice("objective", options.objective, FIGURES)
    exact_price = None if price is None else require_amount(price, lambda: "the price of a step")
    if (exact_price or 0) > MAX_STEP_PRICE:
        raise InputError(f"the price of a step, {quote(price)}, may be {MAX_STEP_PRICE:,} at most")
    if price is not None and options.objective != WORST.name:
        raise InputError(
            f"--step-price cannot be used with the objective {quote(options.objective)}"
        )
    make_deadline(options.time_limit)  # which refuses a bad one
    deadline = math.inf if options.time_limit is None else started + options.time_limit
    if wishes.title is not None:
        game.things.details = msgspec.structs.replace(game.things.details, title=str(wishes.title))
    game = fill_gaps(game) if is_balanced else game
    search = KeySearch(game, options, exact_price, deadline, is_balanced=is_balanced)

    def as_key(result: Result) -> Key:
        given = {each.name: getattr(result, each.name) for each in fields(result)}
        end = max(search.deadline, time.monotonic()) + LAYOUT_GRACE
        return Key(**given, _is_balanced=is_balanced, _table=search.table, _deadline=end)

    try:
        made = as_key(search.run(note))
    except Interrupted as stop:
        raise Interrupted(as_key(stop.result)) from None
    made.endings  # noqa: B018  it is laid out now, within the time
    return made


def load_better_key(made: Key, path: PathLike) -> Key | None:
    """An unfinished search must not replace a better key that was saved earlier."""
    if made.optimal or check_suffix(path) != STRATEGY_SUFFIX:
        return None
    ours = get_tree(made.strategy) if made.strategy and made.upper is not None else None
    problem = rebuild_problem(made._spec, made._table)  # noqa: SLF001

    def is_as_good(theirs: Tree) -> bool:
        if ours and made._is_balanced:  # noqa: SLF001
            return made.remark == INTERRUPTED
        return not ours or _rate(theirs) <= _rate(ours)

    saved = load_if_better(path, problem, is_as_good)
    return cast("Key", take_tree(made, saved, made._table)) if saved else None  # noqa: SLF001


def _rate(tree: Tree) -> tuple[Value, Value]:
    return tree.value, tree.tally.total or 0
