"""The one way into a proof: rebuild its game, and check each of its lines."""

from dataclasses import dataclass
from itertools import islice

from fewest.check.claims import Claims
from fewest.check.headers import rebuild_checked_problem
from fewest.check.interval_claims import IntervalClaims
from fewest.check.position_claims import PositionClaims
from fewest.check.table_claims import TableClaims
from fewest.core.evident_bounds import list_assumptions
from fewest.core.game import Game
from fewest.core.objective import OBJECTIVES, WORST
from fewest.core.position_rules import IntervalRules
from fewest.core.problem import Problem
from fewest.core.spec import Spec
from fewest.core.table_rules import TableRules
from fewest.files.proof import ProofReader, ProofRecord
from fewest.util.deadline import check_deadline
from fewest.util.errors import FewestError
from fewest.util.numbers import Exact, format_exact, make_exact

MAX_LINES = 20_000_000


@dataclass(frozen=True)
class Proof:
    """A proof whose header is true of its game. `lower` is proved only if no line is unchecked."""

    spec: Spec
    lower: Exact
    assumptions: list[str]
    claims: Claims
    records: list[ProofRecord]  # those checked, if `max_lines` was given
    unchecked: int  # lines beyond `max_lines`


def check_proof(
    reader: ProofReader, game: Game | str | None, max_lines: int | None = None
) -> Proof:
    """Raises RejectedError, naming the line, for anything that it cannot confirm."""
    if not OBJECTIVES[reader.spec.objective].has_proofs:
        raise reader.rejection_error(f"the objective {reader.spec.objective!r} has no proofs")
    problem = rebuild_checked_problem(reader.spec, game, "line 1", needs_matrix=True)
    trusted = list_assumptions(problem)
    if reader.assumptions != trusted:
        raise reader.rejection_error(f"its assumptions must be the game's, which are {trusted}")
    claims, records = start_claims(problem), []
    for record in islice(reader, max_lines):
        _check_record(reader, claims, record)
        if max_lines is not None:
            records.append(record)
    unchecked = sum(1 for _ in reader)
    if not unchecked:
        _check_conclusion(reader, claims)
    return Proof(reader.spec, reader.lower, reader.assumptions, claims, records, unchecked)


def start_claims(problem: Problem) -> Claims:
    if isinstance(problem.rules, TableRules):
        return TableClaims(problem)
    if isinstance(problem.rules, IntervalRules) and problem.objective == WORST:
        return IntervalClaims(problem)
    return PositionClaims(problem)


def _check_record(reader: ProofReader, claims: Claims, record: ProofRecord) -> None:
    if reader.number > MAX_LINES:
        raise reader.rejection_error(f"the limit is {MAX_LINES:,} lines")
    try:
        claims.add(record)
    except FewestError as error:
        raise reader.rejection_error(error) from None
    check_deadline(f"checking the proof: line {reader.number:,}")


def _check_conclusion(reader: ProofReader, claims: Claims) -> None:
    shown = claims.conclude()
    if shown < reader.lower:
        raise reader.rejection_error(
            f"the proof ends here, having shown {format_exact(make_exact(shown))} "
            f"of the {format_exact(reader.lower)} in its header"
        )
