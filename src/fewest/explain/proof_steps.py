"""A proof's claims as the steps of an argument, for each kind of game."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from fewest.check.claims import Claims
from fewest.check.interval_claims import IntervalClaims
from fewest.check.plain import PlainClaims
from fewest.check.position_claims import PositionClaims
from fewest.check.set_claims import SetClaim, SetClaims
from fewest.check.table_claims import TableClaims
from fewest.files.proof import ProofRecord, decode_bound
from fewest.model.evident_bounds import find_evident_bound
from fewest.model.extras import get_notation
from fewest.model.game import Guess, Position, Reply
from fewest.model.objective import AVERAGE, WORST
from fewest.model.problem import Problem
from fewest.model.state import State, decode_cap
from fewest.model.table_rules import Candidates
from fewest.model.vocabulary import get_vocabulary
from fewest.util.bits import list_bits
from fewest.util.numbers import Value
from fewest.util.wording import join_names, pluralize

MEMBERS = " Nor can all but one take two {words.moves}, unless that one tells them all apart."


@dataclass(frozen=True)
class ProofStep:
    """A claim, the guesses that it had to refute, and what counting says of their parts."""

    state: State
    lower: Value
    guesses: list[Guess]
    count_part: Callable[[Position], Value]
    uses_symmetry: bool = False
    remarks: tuple[str, ...] = ()
    # If the claim cites others: the reply that refutes a guess, and the number of the claim for it.
    find_ground: Callable[[Guess], tuple[Reply, int | None]] | None = None


class StepReader:
    """As it stands, for a position game."""

    preface: str | None = None

    def __init__(self, problem: Problem, read_position: Callable[[ProofRecord], Position]) -> None:
        self.problem, self.rules, self._read_position = problem, problem.rules, read_position

    def read(self, record: ProofRecord) -> ProofStep:
        state = State(self._read_position(record), decode_cap(record.left))
        return ProofStep(
            state,
            decode_bound(record.lower or 0),
            list(self.rules.guesses(state.position)),
            lambda part: find_evident_bound(self.problem, state.after(part)),
        )

    def name(self, position: Position) -> str:
        names = join_names(map(self.rules.game.label, self.rules.candidates(position)))
        if not names:
            return f"The position {position}"
        count, noun = self.rules.count(position), get_vocabulary(self.rules.game).candidate
        return f"The {noun} {names}" if count == 1 else f"These {pluralize(count, noun)} ({names})"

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
    preface: str = (
        "'By counting' means: no {words.move} gets more replies from a part than the most that "
        "any gets from the whole, and with so few replies the part cannot be finished sooner."
    )

    def __init__(self, checked: TableClaims, records: list[ProofRecord]) -> None:
        self._claims = claims = PlainClaims(checked.problem, checked.table)
        super().__init__(claims.problem, claims.read_position)
        if self.problem.objective == AVERAGE and self.rules.must_guess_secret:
            self.preface += MEMBERS
        for record in records:
            if record.lower is None:
                claims.add(record)

    def read(self, record: ProofRecord) -> ProofStep:
        claims, table, start = self._claims, self._claims.table, self.problem.position
        rows, left = record.candidates or [], decode_cap(record.left)
        required = start.required
        if record.after is not None:
            traits = table.rules.traits
            required |= traits(table.guesses[record.after]) & traits(table.secrets[rows[0]])
        state = State(Candidates(tuple(start.indices[row] for row in rows), required), left)
        lower = table.from_units(claims.read_lower(record))
        if record.apply is not None:
            image = claims.move(rows, record.apply, record.undo or [])
            names = join_names(self.rules.game.label(table.secrets[row]) for row in image)
            remark = f"By symmetry they are as hard as {names}, which a later step is about."
            return ProofStep(state, lower, [], lambda _: 0, remarks=(remark,))
        guesses = [table.guesses[column] for column in claims.list_columns_to_refute(record)]
        branches = max((self._count_branches(state.position, each) for each in guesses), default=0)

        def count_part(part: Candidates) -> Value:
            part_rows = [table.row_of[index] for index in part.indices]
            floor = 0 if part.won else claims.find_floor(part_rows, branches, left - 1)
            return table.from_units(floor)

        return ProofStep(state, lower, guesses, count_part, bool(record.symmetries))

    def covers(self, claimed: Candidates, part: Candidates) -> bool:
        if self.rules.rule == "any" and self.problem.objective == WORST and not part.won:
            return set(claimed.indices) <= set(part.indices)
        return claimed == part

    def teaches_nothing(self, position: Candidates, parts: Collection[Candidates]) -> bool:
        return len(parts) == 1 and not any(part.won for part in parts)

    def _count_branches(self, position: Candidates, guess: Guess) -> int:
        return sum(not part.won for part in self.rules.parts(position, guess).values())


class SetStepReader(StepReader):
    preface = "What holds for a few things holds for any set that has them."

    def __init__(self, claims: SetClaims) -> None:
        super().__init__(claims.problem, claims.read_position)
        self._claims, self._game = claims, claims.game

    def read(self, record: ProofRecord) -> ProofStep:
        if record.candidates is None:
            return super().read(record)
        claim = self._claims.read_claim(record)
        state = State(self._game.make_position(claim.secrets, claim.paid), claim.left)
        remarks, guesses = [], list(self.rules.guesses(state.position))
        if claim.avoided:
            names = join_names(map(self.rules.game.label, list_bits(claim.avoided)))
            remarks.append(f"That is so once these are ruled out: {names}.")
        if claim.cites is None:
            remarks.append(
                "Each needs an ending of its own, and a shorter key has too few endings."
            )
            guesses = []
        find_ground = partial(self._find_ground, claim)
        return ProofStep(
            state, claim.lower, guesses, lambda _: 0, False, tuple(remarks), find_ground
        )

    def teaches_nothing(self, position: Position, parts: Collection[Position]) -> bool:
        return self.rules.count(position) in map(self.rules.count, parts)

    def _find_ground(self, claim: SetClaim, guess: Guess) -> tuple[Reply, int | None]:
        number, gap = self._game.locate(guess)
        question = self._game.questions[number]
        ground = self._claims.find_ground(claim, question, question.get_leads(gap))
        assert ground  # the proof has been checked
        replies = list(get_notation(self.rules.game).list_other_replies(guess))
        return replies[ground.lead], ground.cited


def make_step_reader(claims: Claims, records: list[ProofRecord]) -> StepReader:
    if isinstance(claims, SetClaims):
        return SetStepReader(claims)
    if isinstance(claims, TableClaims):
        return TableStepReader(claims, records)
    if isinstance(claims, IntervalClaims):
        return IntervalStepReader(claims.problem, claims.read_position)
    assert isinstance(claims, PositionClaims)
    return StepReader(claims.problem, claims.read_position)
