"""Tells a small proof as an argument. The proof is checked first, so the argument is true."""

import textwrap
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, cast

from fewest.check.claims import Claims
from fewest.check.isolation import IsolationClaims
from fewest.check.plain import PlainClaims
from fewest.check.position_claims import IntervalClaims, PositionClaims
from fewest.check.proof import Proof, check_proof
from fewest.check.set_claims import SetClaim, SetClaims
from fewest.check.splits import Splits
from fewest.check.table import TableClaims
from fewest.check.variant_claims import VariantClaims
from fewest.model.bounds import find_evident_bound, list_trusted_bounds
from fewest.model.extras import get_extras, get_vocabulary
from fewest.model.game import Game, Guess, Position, Reply
from fewest.model.objective import AVERAGE, LOSSES, MIXED, SIZE, WORST
from fewest.model.problem import Problem, State, decode_cap, encode_cap
from fewest.model.proof_file import ProofReader, ProofRecord, decode_bound, format_bound
from fewest.model.rules import Parts
from fewest.model.table_rules import Candidates, TableRules
from fewest.model.variants.boards import BoardRules
from fewest.model.variants.lies import LieRules, list_levels
from fewest.render.words import describe_problem, describe_spending
from fewest.util.bits import list_bits
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.wording import join_names, make_printable, pluralize

MEMBERS = " Nor can all but one take two {words.moves}, unless that one tells them all apart."
AHEAD = "Here counting looks one {words.move} further: at the best that each part allows."
LIES = (
    "'By counting' means: with their lies, the candidates can give more different runs of replies "
    "than so few {words.moves} have room for."
)
BOARDS = (
    "'By counting' means: a board is no quicker among others than alone, and secrets that must be "
    "guessed take a {words.move} each."
)
ISOLATION = (
    "'By counting' means: each {words.candidate} takes the {words.moves} that it would on average, "
    "as if every {words.move} were chosen for it alone."
)
SURE_WIN = "A secret that is known may as well be guessed at once."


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
    uninformative: Collection[Guess] = ()  # those that the rule of information refutes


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


class IsolationStepReader(StepReader):
    preface = ISOLATION

    def __init__(self, claims: IsolationClaims) -> None:
        super().__init__(claims.problem, claims.read_position)
        self._claims = claims

    def read(self, record: ProofRecord) -> ProofStep:
        step = super().read(record)
        return replace(
            step, count_part=lambda part: self._claims.find_floor(step.state.after(part))
        )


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
        "'By counting' means: no {words.move} splits a part more finely than the best can split "
        "the whole, and with such splits the part cannot be finished sooner."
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
        columns = claims.list_columns_to_refute(record)
        guesses = [table.guesses[column] for column in columns]
        counting = claims.find_counting(Splits(table, rows, columns))
        _, traits_required = claims.read_position(record)

        def count_part(part: Candidates) -> Value:
            if part.won:
                return 0
            part_rows = [table.row_of[index] for index in part.indices]
            floor = claims.find_floor(part_rows, counting, left - 1)
            if record.ahead:
                floor = max(
                    floor, claims.look_ahead(part_rows, traits_required, counting, left - 1)
                )
            return table.from_units(floor)

        known = claims.bound_by_information(record)
        poor = [table.guesses[c] for c in known if known[c] >= claims.read_lower(record)]
        remarks = (AHEAD.format(words=get_vocabulary(self.rules.game)),) * bool(record.ahead)
        return ProofStep(
            state, lower, guesses, count_part, bool(record.symmetries), remarks, uninformative=poor
        )

    def covers(self, claimed: Candidates, part: Candidates) -> bool:
        if self.rules.rule == "any" and self.problem.objective == WORST and not part.won:
            return set(claimed.indices) <= set(part.indices)
        return claimed == part

    def teaches_nothing(self, position: Candidates, parts: Collection[Candidates]) -> bool:
        return len(parts) == 1 and not any(part.won for part in parts)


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
        replies = list(get_extras(self.rules.game).list_other_replies(guess))
        return replies[ground.lead], ground.cited


class VariantStepReader(StepReader):
    def __init__(self, checked: VariantClaims, records: list[ProofRecord]) -> None:
        self._claims = claims = type(checked)(checked.problem, is_plain=True)
        super().__init__(claims.problem, claims.read_position)
        self.preface = LIES if isinstance(self.rules, LieRules) else BOARDS
        for record in records:
            if record.lower is None:
                claims.add(record)

    def read(self, record: ProofRecord) -> ProofStep:
        step, claims = super().read(record), self._claims
        guesses = list(claims.list_guesses_to_refute(step.state, step.lower))
        is_known = isinstance(self.rules, BoardRules) and 1 in map(
            len, claims.list_sets(step.state.position)
        )
        return replace(
            step,
            guesses=guesses,
            count_part=lambda part: claims.find_floor(step.state.after(part)),
            uses_symmetry=len(guesses) < len(step.guesses) and not is_known,
            remarks=(SURE_WIN,) * is_known,
        )

    def name(self, position: Position) -> str:
        rules, label = self._claims.rules, self.rules.game.label
        if isinstance(rules, BoardRules):
            boards = [rules.list_secrets(board) for board in position if rules.is_open(board)]
            sets = [join_names(map(label, secrets)) for secrets in boards]
            return f"The open {'boards' if len(sets) > 1 else 'board'} ({'; '.join(sets)})"
        sets = [
            f"{join_names(label(rules.base.secrets[row]) for row in rows)} with {pluralize(left, 'lie')} left"
            for left, rows in enumerate(reversed(list_levels(position)))
            if rows
        ]
        return f"The candidates ({'; '.join(reversed(sets))})"

    def covers(self, claimed: Position, part: Position) -> bool:
        return self._claims.identify(claimed) == self._claims.identify(part)


def make_step_reader(claims: Claims, records: list[ProofRecord]) -> StepReader:
    if isinstance(claims, VariantClaims):
        return VariantStepReader(claims, records)
    if isinstance(claims, SetClaims):
        return SetStepReader(claims)
    if isinstance(claims, TableClaims):
        return TableStepReader(claims, records)
    if isinstance(claims, IsolationClaims):
        return IsolationStepReader(claims)
    if isinstance(claims, IntervalClaims):
        return IntervalStepReader(claims.problem, claims.read_position)
    assert isinstance(claims, PositionClaims)
    return StepReader(claims.problem, claims.read_position)


MAX_LINES = 300
WIDTH = 96


class _PartBound(NamedTuple):
    value: Value
    step: int  # the number of the step that shows it, or 0 if counting does


def explain_proof(reader: ProofReader, game: Game | str | None) -> Iterator[str]:
    proof = check_proof(reader, game, MAX_LINES)
    yield describe_problem(proof.spec)
    if proof.unchecked:
        yield f"This file has {len(proof.records) + proof.unchecked:,} lines: too many to tell."
        yield (
            f"Its claim, 'at least {format_bound(proof.lower)}', has not been checked: "
            "`fewest verify` checks it."
        )
        return
    for paragraph in _Argument(proof).tell():
        yield from _wrap(make_printable(paragraph))


def _wrap(paragraph: str) -> list[str]:
    indent = ""
    if paragraph.startswith(" "):  # a case
        indent = "     "
    elif paragraph[:1].isdigit():  # a step
        indent = "   "
    return textwrap.wrap(paragraph, WIDTH, subsequent_indent=indent) or [""]


class _Argument:
    """The proof's claims, last first, so that each step refers to later ones."""

    def __init__(self, proof: Proof) -> None:
        self.lower, self.problem = proof.lower, proof.claims.problem
        self.is_mixed = proof.spec.objective == MIXED.name
        self.rules, self.game = self.problem.rules, self.problem.game
        self.words = get_vocabulary(self.game)
        self.verb = "lose" if self.problem.objective == LOSSES else "take"
        self.reader = make_step_reader(proof.claims, proof.records)
        claims = [record for record in proof.records if record.lower is not None]
        self.steps = [self.reader.read(record) for record in reversed(claims)]

    def tell(self) -> Iterator[str]:
        if self.lower == INFINITY:
            yield f"Why no {self.words.strategy} always ends the game within the cap."
        elif self.is_mixed:
            yield from self._tell_odds()
        else:
            amount = self._describe_amount(self.lower)
            yield f"Why no {self.words.strategy} can {self.verb} less than {amount}."
        for name in list_trusted_bounds(self.problem):
            yield f"It assumes the author's {name}, and calls that counting."
        if self.problem.has_first:
            yield f"The first {self.words.move} is given; the steps below bound what its replies leave."
        if self.reader.preface:
            yield self.reader.preface.format(words=self.words)
        for number, step in enumerate(self.steps, 1):
            yield ""
            yield from self._tell_step(step, number)

    def _tell_odds(self) -> Iterator[str]:
        rules, position, words = cast("TableRules", self.rules), self.problem.position, self.words
        amount = describe_spending(make_exact(self.lower), not rules.unit_costs, words)
        yield f"Why no lottery takes less than {amount} on average for its hardest {words.secret}."
        weights = [
            f"{self.game.label(rules.secrets[at])}: {rules.weights[at]}" for at in position.indices
        ]
        whole = rules.weight(position)
        yield (
            f"Let {words.oracle} draw by these weights, which add up to {whole}: {', '.join(weights)}. "
            f"Every {words.strategy} then takes {self._describe_amount(self.lower * whole)} or more."
        )

    def _tell_step(self, step: ProofStep, number: int) -> Iterator[str]:
        subject, left = self.reader.name(step.state.position), encode_cap(step.state.left)
        if left is not None:
            subject += f", with {pluralize(left, self.words.move)} left,"
        if step.lower == INFINITY:
            yield f"{number}. {subject} cannot always be finished."
        else:
            yield f"{number}. {subject} will {self.verb} {self._describe_amount(step.lower)} or more."
        if step.uses_symmetry:
            tried = join_names(map(self.game.label, step.guesses))
            yield f"   By symmetry, whatever you try is as good as one of: {tried}."
        yield from (f"   {remark}" for remark in step.remarks)
        if left == 0:
            return
        cases: dict[str, list[str]] = {}
        for guess in step.guesses:
            cases.setdefault(self._refute(step, number, guess), []).append(self.game.label(guess))
        for refutation, guesses in cases.items():
            tried = f"If you try {join_names(guesses, 6)}"
            if len(cases) == 1 and (len(guesses) > 1 or step.uses_symmetry):
                tried = f"Whatever you try (say {guesses[0]})"
            yield f"   - {tried}, {refutation}."

    def _refute(self, step: ProofStep, number: int, guess: Guess) -> str:
        position = step.state.position
        parts = self.rules.parts(position, guess)
        if self.reader.teaches_nothing(position, parts.values()):
            return "you learn nothing"
        if step.find_ground:
            return self._refute_by_ground(parts, step.find_ground(guess))
        bounds = {reply: self._bound_part(step, number, part) for reply, part in parts.items()}
        charge = self.problem.charge(position, guess)
        if self.problem.objective.is_additive:
            is_short = charge + sum(bound.value for bound in bounds.values()) < step.lower
            if is_short and guess in step.uninformative:
                return f"no {self.words.moves} can tell the rest cheaply enough, by their entropy"
            return self._refute_by_sum(charge, bounds.values())
        return self._refute_by_reply(step.lower - charge, parts, bounds)

    def _refute_by_ground(self, parts: Parts, ground: tuple[Reply, int | None]) -> str:
        reply, claim = ground
        if claim is None:
            return f"that {self.words.move} alone costs so much"
        return self._cite(reply, parts[reply], len(self.steps) - claim)

    def _cite(self, reply: Reply, part: Position, step: int) -> str:
        left = pluralize(self.rules.count(part), self.words.candidate)
        label = self.game.reply_label(reply)
        return f"{self.words.oracle} can answer {label}, which leaves {left}: see step {step}"

    def _refute_by_sum(self, charge: Exact, bounds: Collection[_PartBound]) -> str:
        total = charge + sum(bound.value for bound in bounds)
        if total == INFINITY:
            step = min(bound.step for bound in bounds if bound.value == INFINITY)
            if step:
                return f"some reply leads to step {step}"
            return f"some reply leaves too many {self.words.candidates} for the {self.words.moves} left"
        cited = sorted({bound.step for bound in bounds if bound.step})
        grounds = "counting"
        if cited:
            noun = "steps" if len(cited) > 1 else "step"
            grounds += f" and {noun} {join_names(map(str, cited))}"
        least = self.words.format_amount(make_exact(total))
        return f"that and what its replies leave come to {least} or more, by {grounds}"

    def _refute_by_reply(self, needed: Value, parts: Parts, bounds: dict[Reply, _PartBound]) -> str:
        if needed <= 0:
            return f"that {self.words.move} alone costs so much"
        enough = [reply for reply in parts if bounds[reply].value >= needed]
        reply = min(enough, key=lambda each: (bounds[each].step, -self.rules.count(parts[each])))
        if bounds[reply].step:
            return self._cite(reply, parts[reply], bounds[reply].step)
        left = pluralize(self.rules.count(parts[reply]), self.words.candidate)
        if needed == INFINITY:
            return f"{self.words.oracle} can leave {left}, too many for the {self.words.moves} left"
        more = self._describe_amount(needed)
        return f"{self.words.oracle} can leave {left}, and by counting that takes {more} more"

    def _bound_part(self, step: ProofStep, number: int, part: Position) -> _PartBound:
        bounds = [_PartBound(step.count_part(part), 0)]
        for later_number, later in enumerate(self.steps[number:], number + 1):
            has_guesses = later.state.left >= step.state.left - 1
            if has_guesses and self.reader.covers(later.state.position, part):
                bounds.append(_PartBound(later.lower, later_number))
        return max(bounds, key=lambda bound: bound.value)

    def _describe_amount(self, value: Value) -> str:
        if self.problem.objective == SIZE:
            return pluralize(int(value), "step")
        if self.problem.objective == LOSSES:
            return self.words.format_amount(make_exact(value))
        amount = describe_spending(make_exact(value), not self.rules.unit_costs, self.words)
        return f"{amount} in total" if self.problem.objective.is_additive else amount
