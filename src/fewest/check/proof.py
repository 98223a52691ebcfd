"""The one way into a proof file: open it, rebuild its game, and check it."""

import os
from dataclasses import dataclass
from itertools import islice

from fewest.check.claims import Claims
from fewest.check.interval_claims import IntervalClaims
from fewest.check.position_claims import PositionClaims
from fewest.check.spec import check_same, naming, rebuild_checked_problem
from fewest.check.table_claims import TableClaims
from fewest.core.evident import list_assumptions
from fewest.core.game import Game, TableGame
from fewest.core.problem import Problem
from fewest.files.proof import ProofReader, ProofRecord
from fewest.files.reading import PathLike
from fewest.strategy import Spec
from fewest.util.deadline import check_deadline
from fewest.util.errors import FewestError, InputError
from fewest.util.numbers import Exact, format_exact, make_exact

MAX_LINES = 20_000_000


@dataclass(frozen=True)
class Proof:
    """A proof whose header is true of its game. `lower` is proved only if no line is unchecked."""

    spec: Spec
    lower: Exact
    assumptions: list[str]
    claims: Claims
    lines: list[ProofRecord]  # those checked, if `max_lines` was given
    unchecked: int  # lines beyond `max_lines`


def check_proof(
    path: PathLike,
    game: Game | str | None,
    *,
    same_as: Spec | None = None,
    max_lines: int | None = None,
) -> Proof:
    """Raises RejectedError, naming the file and the line, for anything that it cannot confirm."""
    with naming(repr(os.fspath(path))):
        reader = ProofReader(path)
        check_same(same_as, reader.spec)
        problem = rebuild_checked_problem(reader.spec, game, "line 1")
        if reader.assumptions != (trusted := list_assumptions(problem)):
            raise reader.rejected(f"its assumptions must be the game's, which are {trusted}")
        claims, lines = start_claims(problem), []
        for line in islice(reader, max_lines):
            _check_line(reader, claims, line)
            if max_lines is not None:
                lines.append(line)
        unchecked = sum(1 for _ in reader)
        if not unchecked:
            _check_conclusion(reader, claims)
    return Proof(reader.spec, reader.lower, reader.assumptions, claims, lines, unchecked)


def start_claims(problem: Problem) -> Claims:
    if isinstance(problem.game, TableGame):
        return TableClaims(problem)
    if getattr(problem.game, "_has_intervals", False) and not problem.average:
        return IntervalClaims(problem)
    return PositionClaims(problem)


def _check_line(reader: ProofReader, claims: Claims, line: ProofRecord) -> None:
    try:
        if reader.number > MAX_LINES:
            raise InputError(f"the limit is {MAX_LINES:,} lines")
        claims.add(line)
    except FewestError as error:
        raise reader.rejected(error) from None
    check_deadline(f"checking the proof: line {reader.number:,}")


def _check_conclusion(reader: ProofReader, claims: Claims) -> None:
    shown = claims.conclusion()
    if shown < reader.lower:
        raise reader.rejected(
            f"the proof ends here, having shown {format_exact(make_exact(shown))} "
            f"of the {format_exact(reader.lower)} in its header"
        )
