"""What `solve` found."""

import os
from dataclasses import dataclass, field
from fractions import Fraction

from fewest.files.reading import PathLike
from fewest.strategy import Spec, Strategy, Tally
from fewest.util.errors import InputError, quote
from fewest.util.numbers import Exact


@dataclass(frozen=True, kw_only=True)
class Result:
    """Bounds on the optimum, counted from the position given, and the strategy that meets `upper`.

    They are guesses (or cost) for the worst case, and their weighted sum over all secrets for the
    average. With no strategy, `upper` and the strategy's figures are None; a construction too large
    to write out has `upper`, `worst` and `first` alone.
    """

    lower: Exact
    upper: Exact | None
    secrets: int
    first: str | None
    strategy: Strategy | None = field(repr=False)
    top: list[tuple[str, Exact]] | None = None  # guesses and their values, if asked for
    assumptions: tuple[str, ...] = ()  # the author's own bounds, on which `lower` rests
    nodes: int = field(compare=False)
    seconds: float = field(compare=False)
    _spec: Spec = field(repr=False)
    _remark: str | None = field(default=None, repr=False)  # why the search did not finish

    @property
    def _tally(self) -> Tally | None:
        return self.strategy._tally if self.strategy else None

    @property
    def optimal(self) -> bool:
        """Whether the bounds meet."""
        return self.lower == self.upper

    @property
    def worst(self) -> Exact | None:
        """The most that the strategy spends on any secret."""
        if self._tally:
            return self._tally.worst
        return self.upper if self._spec.objective == "worst" else None

    @property
    def total(self) -> Exact | None:
        """What the strategy spends, summed over the secrets by their weights."""
        return self._tally.total if self._tally else None

    @property
    def average(self) -> Fraction | None:
        """The total over the total weight."""
        return self._tally.average if self._tally else None

    @property
    def histogram(self) -> dict[Exact, int] | None:
        """How many secrets take each number of guesses, or each cost."""
        return self._tally.histogram if self._tally else None

    def __str__(self) -> str:
        from fewest.render.words import describe_result

        return "\n".join(describe_result(self))

    def _repr_html_(self) -> str:
        from html import escape

        return (
            f"<pre>{escape(str(self))}</pre>{self.strategy._repr_html_() if self.strategy else ''}"
        )


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped `solve`. `result` has the bounds and the best strategy so far."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


def strategy_or_path(given: object) -> Strategy | PathLike:
    """Where a strategy is wanted, the result that holds it will do."""
    if isinstance(given, Result) and given.strategy:
        return given.strategy
    if isinstance(given, Strategy | str | os.PathLike):
        return given
    raise InputError(f"{quote(repr(given))} is neither a strategy nor the name of a file")
