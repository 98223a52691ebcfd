"""What `solve` is asked for."""

from collections.abc import Iterable
from dataclasses import dataclass

from fewest.files.writing import check_writable
from fewest.model.game import Game
from fewest.model.limits import MAX_ITEMS
from fewest.model.notation import GivenMove
from fewest.model.objective import WORST
from fewest.model.origin import get_origin
from fewest.util.arguments import PathLike, require_int
from fewest.util.errors import (
    InputError,
)
from fewest.util.wording import quote


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `solve`, the command's -o, and what `key` needs."""

    objective: str = "worst"
    rule: str = "any"
    max_guesses: int | None = None
    first: object = None
    moves: Iterable[GivenMove] = ()
    top: int | None = None
    proof: PathLike | None = None
    threads: int | None = None
    time_limit: float | None = None
    memory: int | str | None = None
    checkpoint: PathLike | None = None
    cluster: str | None = None
    static: bool = False
    patience: float | None = None  # seconds, after which it stops as soon as it has a strategy
    output: PathLike | None = None

    @property
    def needs_solver(self) -> bool:
        """Whether it asks for something that only the exact search can give."""
        return any(each is not None for each in (self.top, self.proof, self.cluster))


def check_options(game: Game, options: Options) -> None:
    if options.static:
        _check_static(options)
    if options.top is not None:
        require_int("top", options.top, 1, MAX_ITEMS)
        if options.first is not None:
            raise InputError("--top ranks first guesses, so it cannot be used with --first")
    spoken_for = list(get_origin(game).files) if isinstance(game, Game) else []
    for path in (options.proof, options.checkpoint, options.output):
        if path is not None:
            check_writable(path, sparing=spoken_for)
            spoken_for.append(path)


def _check_static(options: Options) -> None:
    if options.objective != WORST.name:
        raise InputError(
            "--static minimises the length, or cost, of the list, "
            f"so it cannot be used with the objective {quote(options.objective)}"
        )
    for name in ("top", "proof", "checkpoint", "cluster"):
        if getattr(options, name) is not None:
            raise InputError(f"--static cannot be used with --{name}")
