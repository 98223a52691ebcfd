"""A proof's claims as the steps of an argument, for each kind of game."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from fewest.check.claims import Claims
from fewest.check.interval_claims import IntervalClaims
from fewest.check.position_claims import PositionClaims
from fewest.check.table_claims import TableClaims
from fewest.core.evident_bounds import find_evident_bound
from fewest.core.game import Guess, Position
from fewest.core.problem import Problem
from fewest.core.state import State, decode_cap
from fewest.core.table_rules import Candidates
from fewest.files.proof import ProofRecord
from fewest.util.numbers import Exact, Value, make_exact
from fewest.util.wording import join_names


@dataclass(frozen=True)
class ProofStep:
    """A claim, the guesses that it had to refute, and what counting says of their parts."""

    state: State
    lower: Exact
    guesses: list[Guess]
    count_part: Callable[[Position], Value]
    uses_symmetry: bool = False


class StepReader:
    """As it stands, for a position game."""

    preface: str | None = None

    def __init__(self, problem: Problem, read_position: Callable[[ProofRecord], Position]) -> None:
        self.problem, self.rules, self._read_position = problem, problem.rules, read_position

    def read(self, record: ProofRecord) -> ProofStep:
        state = State(self._read_position(record), decode_cap(record.left))
        return ProofStep(
            state,
            make_exact(record.lower or 0),
            list(self.rules.guesses(state.position)),
            lambda part: find_evident_bound(self.problem, state.after(part)),
        )

    def name(self, position: Position) -> str:
        names = join_names(map(self.rules.game.label, self.rules.candidates(position)))
        if not names:
            return f"The position {position}"
        count = self.rules.count(position)
        return f"The candidate {names}" if count == 1 else f"These {count:,} candidates ({names})"

    def covers(self, claimed: Position, part: Position) -> bool:
        """Whether a claim about one position applies to another."""
        return bool(claimed == part)

    def teaches_nothing(self, position: Position, parts: Collection[Position]) -> bool:
        return position in parts


class IntervalStepReader(StepReader):
    def name(self, position: Position) -> str:
        low, high, last_guess = position
        after = f", after the guess {last_guess}," if last_guess else ""
        return f"The candidates {low} to {high}{after}"

    def covers(self, claimed: Position, part: Position) -> bool:
        (claimed_low, claimed_high, claimed_state), (low, high, state) = claimed, part
        return bool(claimed_state == state and low <= claimed_low and claimed_high <= high)


class TableStepReader(StepReader):
    preface = (
        "'By counting' means: no guess gets more replies from a part than the most that any "
        "gets from the whole, and with so few replies the part cannot be finished sooner."
    )

    def __init__(self, claims: TableClaims) -> None:
        super().__init__(claims.problem, claims.read_position)
        self._claims = claims

    def read(self, record: ProofRecord) -> ProofStep:
        claims, start, left = self._claims, self.problem.position, decode_cap(record.left)
        rows, required = claims.read_position(record)
        position = Candidates(tuple(start.indices[row] for row in rows), required | start.required)
        columns = claims.list_columns_to_refute(record, rows, required)
        guesses = [claims.matrix.guesses[column] for column in columns]
        branches = max(self._count_branches(position, guess) for guess in guesses)

        def count_part(part: Candidates) -> Value:
            part_rows = [claims.matrix.row_of[index] for index in part.indices]
            return 0 if part.won else claims.find_floor(part_rows, branches, left - 1)

        lower = make_exact(record.lower or 0)
        return ProofStep(State(position, left), lower, guesses, count_part, bool(record.symmetries))

    def teaches_nothing(self, position: Candidates, parts: Collection[Candidates]) -> bool:
        return len(parts) == 1 and not any(part.won for part in parts)

    def _count_branches(self, position: Candidates, guess: Guess) -> int:
        return sum(not part.won for part in self.rules.parts(position, guess).values())


def make_step_reader(claims: Claims) -> StepReader:
    if isinstance(claims, TableClaims):
        return TableStepReader(claims)
    if isinstance(claims, IntervalClaims):
        return IntervalStepReader(claims.problem, claims.read_position)
    assert isinstance(claims, PositionClaims)
    return StepReader(claims.problem, claims.read_position)
