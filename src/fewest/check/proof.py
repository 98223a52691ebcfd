"""The one way into a proof: rebuild its game, and check each of its lines."""

from contextlib import closing
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from fewest.check.claims import Claims, EarlierLineError
from fewest.check.compiled import CompiledClaims
from fewest.check.isolation import IsolationClaims, suits_isolation
from fewest.check.plain import PlainClaims
from fewest.check.position_claims import IntervalClaims, PositionClaims, list_trusted
from fewest.check.set_claims import SetClaims
from fewest.check.table import Table
from fewest.check.variant_claims import BoardClaims, LieClaims
from fewest.games.registry import rebuild_game, rebuild_problem
from fewest.model.game import Game
from fewest.model.limits import check_strategy_fits
from fewest.model.objective import AVERAGE, MIXED, WORST
from fewest.model.problem import Problem, Spec
from fewest.model.proof_file import ProofReader, ProofRecord, format_bound
from fewest.model.table_rules import TableRules
from fewest.model.variants.game import Variant
from fewest.util.deadline import check_deadline
from fewest.util.errors import FewestError, RejectedError
from fewest.util.numbers import INFINITY, Value

MAX_LINES = 100_000_000
FIRST_LINE = 2  # after the header
LINES_BETWEEN_CHECKS = 1000  # of the time, where a line is only handed on


@dataclass(frozen=True)
class Proof:
    """A proof whose header is true of its game. `lower` is proved only if no line is unchecked."""

    spec: Spec
    lower: Value
    assumptions: list[str]
    claims: Claims
    records: list[ProofRecord]  # those checked, if `max_lines` was given
    unchecked: int  # lines beyond `max_lines`


def check_proof(
    reader: ProofReader,
    game: Game | str | None,
    max_lines: int | None = None,
    *,
    checker: str = "compiled",
    threads: int = 1,
) -> Proof:
    """Raises RejectedError, naming the line, for anything that it cannot confirm."""
    with closing(reader):
        return _check_lines(reader, game, max_lines, checker, threads)


def _check_lines(
    reader: ProofReader, game: Game | str | None, max_lines: int | None, checker: str, threads: int
) -> Proof:
    problem = rebuild_checked_problem(reader.spec, game, "line 1", needs_matrix=True)
    if not any(each.endswith(".replies") for each in reader.assumptions):
        problem.rules.branches = None  # the proof does without counting
    trusted = list_trusted(problem)
    if reader.assumptions != trusted:
        raise reader.rejection_error(f"its assumptions must be the game's, which are {trusted}")
    problem = _weigh_by_odds(reader, problem)
    if isinstance(problem.game, Variant):
        check_strategy_fits(problem.rules.count(problem.position), "any number")
    claims, records = start_claims(problem, checker, threads), []
    try:
        try:
            for record in islice(reader, max_lines):
                _check_record(reader, claims, record)
                if max_lines is not None:
                    records.append(record)
        except RejectedError:
            claims.catch_up()  # an earlier line may have failed too
            raise
        claims.catch_up()
    except EarlierLineError as error:
        raise reader.rejection_error(error, FIRST_LINE + error.place) from None
    unchecked = sum(1 for _ in reader)
    if not unchecked:
        _check_conclusion(reader, claims)
    return Proof(
        reader.spec,
        reader.lower,
        reader.assumptions + problem.rules.list_roundings(),
        claims,
        records,
        unchecked,
    )


def _weigh_by_odds(reader: ProofReader, problem: Problem) -> Problem:
    """No lottery does better on its hardest secret than the best strategy does against any odds."""
    rules, odds = problem.rules, reader.odds
    if problem.objective != MIXED and odds is None:
        return problem
    if (
        problem.objective != MIXED
        or not any(odds or ())
        or len(odds or ()) != rules.count(problem.position)
    ):
        raise reader.rejection_error(
            "it must have odds for each candidate just if it is for 'mixed'"
        )
    assert isinstance(rules, TableRules) and odds
    by_index = dict(zip(problem.position.indices, odds, strict=True))
    rules.weights = [by_index.get(index, 0) for index in range(len(rules.secrets))]
    return replace(problem, objective=AVERAGE)


def start_claims(problem: Problem, checker: str, threads: int) -> Claims:
    if isinstance(problem.rules, TableRules):
        if checker == "plain":
            return PlainClaims(problem, Table(problem, may_use_table=False))
        return CompiledClaims(problem, Table(problem, may_use_table=True), threads)
    if isinstance(problem.game, Variant):
        kind = LieClaims if problem.game.lies else BoardClaims
        return kind(problem, is_plain=checker == "plain")
    if problem.rules.has_intervals and problem.objective == WORST:
        return IntervalClaims(problem, is_compiled=checker == "compiled")
    if problem.rules.overlaps and problem.objective == WORST:
        return SetClaims(problem)
    for_positions = IsolationClaims if suits_isolation(problem) else PositionClaims
    return for_positions(problem, is_compiled=checker == "compiled")


def _check_record(reader: ProofReader, claims: Claims, record: ProofRecord) -> None:
    if reader.number > MAX_LINES:
        raise reader.rejection_error(f"the limit is {MAX_LINES:,} lines")
    try:
        claims.add(record)
    except EarlierLineError:
        raise
    except FewestError as error:
        raise reader.rejection_error(error) from None
    is_quick = type(claims) in (CompiledClaims, IntervalClaims)
    if reader.number % LINES_BETWEEN_CHECKS == 0 or not is_quick:
        check_deadline(f"checking the proof: line {reader.number:,}")


def _check_conclusion(reader: ProofReader, claims: Claims) -> None:
    shown = claims.conclude()
    if reader.odds and shown != INFINITY:
        shown = Fraction(shown) / sum(reader.odds)
    if shown < reader.lower:
        raise reader.rejection_error(
            f"the proof ends here, having shown {format_bound(shown)} "
            f"of the {format_bound(reader.lower)} in its header"
        )


def rebuild_checked_problem(
    spec: Spec, game: Game | str | None, where: str, *, needs_matrix: bool = False
) -> Problem:
    rebuilt = game if isinstance(game, Game) else rebuild_game(spec.game, game)
    try:
        # Given the game, this also confirms that the header describes them truly.
        return rebuild_problem(spec, rebuilt, needs_matrix=needs_matrix)
    except FewestError as error:
        raise RejectedError(f"{where}: {error}") from None
