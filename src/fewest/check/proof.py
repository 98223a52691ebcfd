"""The one way into a proof file: open it, rebuild its game, and check it."""

import os
from dataclasses import dataclass
from itertools import islice

from fewest.check.claims import Claims
from fewest.check.interval_claims import IntervalClaims
from fewest.check.position_claims import PositionClaims
from fewest.check.setting import check_same, naming, pose_setting
from fewest.check.table_claims import TableClaims
from fewest.formats.proof_file import Line, ProofReader
from fewest.model.claims import assumptions
from fewest.model.errors import FewestError, InputError
from fewest.model.game import Game, TableGame
from fewest.model.numbers import Exact, exact, spell
from fewest.model.problem import Problem
from fewest.model.progress import report
from fewest.model.reading import PathLike
from fewest.model.strategy import Setting

MAX_LINES = 20_000_000


@dataclass(frozen=True)
class Proof:
    """A proof whose header is true of its game. `lower` is proved only if no line is unchecked."""

    setting: Setting
    lower: Exact
    assumptions: list[str]
    claims: Claims
    lines: list[Line]  # those checked, if `max_lines` was given
    unchecked: int  # lines beyond `max_lines`


def check_proof(
    path: PathLike,
    game: Game | str | None,
    *,
    same_as: Setting | None = None,
    max_lines: int | None = None,
) -> Proof:
    """Raises RejectedError, naming the file and the line, for anything that it cannot confirm."""
    with naming(repr(os.fspath(path))):
        reader = ProofReader(path)
        check_same(same_as, reader.setting)
        problem = pose_setting(reader.setting, game, "line 1")
        if reader.assumptions != (trusted := assumptions(problem)):
            raise reader.rejected(f"its assumptions must be the game's, which are {trusted}")
        claims, lines = start_claims(problem), []
        for line in islice(reader, max_lines):
            _check_line(reader, claims, line)
            if max_lines is not None:
                lines.append(line)
        unchecked = sum(1 for _ in reader)
        if not unchecked:
            _check_conclusion(reader, claims)
    return Proof(reader.setting, reader.lower, reader.assumptions, claims, lines, unchecked)


def start_claims(problem: Problem) -> Claims:
    if isinstance(problem.game, TableGame):
        return TableClaims(problem)
    if getattr(problem.game, "_has_intervals", False) and not problem.average:
        return IntervalClaims(problem)
    return PositionClaims(problem)


def _check_line(reader: ProofReader, claims: Claims, line: Line) -> None:
    try:
        if reader.number > MAX_LINES:
            raise InputError(f"the limit is {MAX_LINES:,} lines")
        claims.add(line)
    except FewestError as error:
        raise reader.rejected(error) from None
    report(f"checking the proof: line {reader.number:,}")


def _check_conclusion(reader: ProofReader, claims: Claims) -> None:
    shown = claims.conclusion()
    if shown < reader.lower:
        raise reader.rejected(
            f"the proof ends here, having shown {spell(exact(shown))} "
            f"of the {spell(reader.lower)} in its header"
        )
