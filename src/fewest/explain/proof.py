"""Tells a small proof as an argument. The proof is checked first, so the argument is true."""

import textwrap
from collections.abc import Collection, Iterator
from typing import NamedTuple

from fewest.check.proof import Proof, check_proof
from fewest.explain.proof_steps import ProofStep, make_step_reader
from fewest.files.proof import ProofReader, format_bound
from fewest.model.evident_bounds import list_trusted_bounds
from fewest.model.game import Game, Guess, Position, Reply
from fewest.model.objective import LOSSES, SIZE
from fewest.model.rules import Parts
from fewest.model.state import encode_cap
from fewest.model.vocabulary import get_vocabulary
from fewest.render.words import describe_problem, describe_spending
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.wording import join_names, make_printable, pluralize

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
        self.rules, self.game = self.problem.rules, self.problem.game
        self.words = get_vocabulary(self.game)
        self.verb = "lose" if self.problem.objective == LOSSES else "take"
        self.reader = make_step_reader(proof.claims, proof.records)
        claims = [record for record in proof.records if record.lower is not None]
        self.steps = [self.reader.read(record) for record in reversed(claims)]

    def tell(self) -> Iterator[str]:
        if self.lower == INFINITY:
            yield f"Why no {self.words.strategy} always ends the game within the cap."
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
            return self._refute_by_sum(charge, bounds.values())
        return self._refute_by_reply(step.lower - charge, parts, bounds)

    def _refute_by_ground(self, parts: Parts, ground: tuple[Reply, int | None]) -> str:
        reply, claim = ground
        if claim is None:
            return "that alone is as much"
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
            return "that alone is as much"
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
