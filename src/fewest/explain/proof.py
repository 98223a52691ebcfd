"""Tells a small proof as an argument. The proof is checked first, so the story is true."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fewest.check.claims import Claims
from fewest.check.interval_claims import IntervalClaims
from fewest.check.position_claims import PositionClaims
from fewest.check.proof import check_proof
from fewest.check.table_claims import TableClaims
from fewest.core.evident import find_evident_bound, list_assumptions
from fewest.core.game import Game, Guess, Position
from fewest.core.problem import Problem, one_fewer
from fewest.core.table_rules import Candidates
from fewest.files.proof import ProofRecord
from fewest.files.reading import PathLike
from fewest.render.words import describe_problem, describe_spending
from fewest.util.errors import join_names, make_printable
from fewest.util.numbers import (
    INFINITY,
    Exact,
    Value,
    decode_number,
    format_exact,
    make_exact,
    pluralize,
)

MAX_LINES = 300
WIDTH = 96


@dataclass(frozen=True)
class Step:
    """A claim, the guesses that it had to refute, and what counting says of their parts."""

    position: Position
    left: int | None
    lower: Exact
    guesses: list[Guess]
    symmetric: bool
    counting: Callable[[Position], Value]


def explain_proof(path: PathLike, game: Game | str | None) -> Iterator[str]:
    proof = check_proof(path, game, max_lines=MAX_LINES)
    yield describe_problem(proof.spec)
    if proof.unchecked:
        yield f"This file has {len(proof.lines) + proof.unchecked:,} lines: too many to tell."
        yield (
            f"Its claim, 'at least {format_exact(proof.lower)}', has not been checked: "
            "`fewest verify` checks it."
        )
        return
    steps = [_step(proof.claims, line) for line in reversed(proof.lines) if line.lower is not None]
    for paragraph in _Teller(proof.claims.problem, steps).tell(proof.lower):
        indent = "     " if paragraph.startswith(" ") else "   " if paragraph[:1].isdigit() else ""
        yield from textwrap.wrap(make_printable(paragraph), WIDTH, subsequent_indent=indent) or [""]


def _step(claims: Claims, line: ProofRecord) -> Step:
    problem, rules = claims.problem, claims.rules
    lower, later = decode_number(line.lower or 0), one_fewer(line.left)
    if isinstance(claims, PositionClaims | IntervalClaims):
        position = claims.position(line)
        guesses = list(rules.guesses(position))
        return Step(
            position,
            line.left,
            lower,
            guesses,
            False,
            lambda p: find_evident_bound(problem, p, later),
        )
    assert isinstance(claims, TableClaims)
    rows, required = claims.position(line)
    indices = tuple(problem.position.indices[row] for row in rows)
    position = Candidates(indices, required | problem.position.required)
    guesses = [claims.game.guesses[column] for column in claims.to_try(line, rows, required)]
    branches = max(sum(not p.won for p in rules.parts(position, g).values()) for g in guesses)

    def counting(part: Candidates) -> Value:
        part_rows = [claims.game.row_of[index] for index in part.indices]
        return 0 if part.won else claims.floor(part_rows, branches, later)

    return Step(position, line.left, lower, guesses, bool(line.symmetries), counting)


class _Teller:
    def __init__(self, problem: Problem, steps: list[Step]) -> None:
        self.problem, self.rules, self.game, self.steps = (
            problem,
            problem.rules,
            problem.game,
            steps,
        )
        self.intervals = getattr(self.game, "_has_intervals", False) and not problem.average

    def tell(self, lower: Exact) -> Iterator[str]:
        yield f"Why no strategy can take less than {self._amount(lower)}."
        for name in list_assumptions(self.problem):
            yield f"It assumes the author's {name}, and calls that counting."
        if self.problem.first:
            yield "The first guess is given; the steps below bound what its replies leave."
        if isinstance(self.problem.position, Candidates):
            yield (
                "'By counting' means: no guess gets more replies from a part than the most that any "
                "gets from the whole, and with so few replies the part cannot be finished sooner."
            )
        for number, step in enumerate(self.steps, 1):
            yield ""
            cap = "" if step.left is None else f", with {pluralize(step.left, 'guess')} left,"
            yield f"{number}. {self._named(step.position)}{cap} will take {self._amount(step.lower)} or more."
            if step.symmetric:
                tried = join_names(map(self.game.label, step.guesses))
                yield f"   By symmetry, whatever you try is as good as one of: {tried}."
            yield from self._cases(step, number)

    def _cases(self, step: Step, number: int) -> Iterator[str]:
        cases: dict[str, list[str]] = {}
        for guess in step.guesses if step.left != 0 else ():
            cases.setdefault(self._answer(step, number, guess), []).append(self.game.label(guess))
        for answer, guesses in cases.items():
            tried = f"If you try {join_names(guesses, 6)}"
            if len(cases) == 1 and (len(guesses) > 1 or step.symmetric):
                tried = f"Whatever you try (say {guesses[0]})"
            yield f"   - {tried}, {answer}."

    def _answer(self, step: Step, number: int, guess: Guess) -> str:
        parts = self.rules.parts(step.position, guess)
        if step.position in parts.values() or self._teaches_nothing(step, list(parts.values())):
            return "you learn nothing"
        bounds = {reply: self._bound(step, number, part) for reply, part in parts.items()}
        if self.problem.average:
            charge = self.problem.charge(step.position, guess)
            total = charge + sum(value for value, _ in bounds.values())
            cited = sorted({later for _, later in bounds.values() if later})
            why = (
                f" and step{'s' * (len(cited) > 1)} {join_names(map(str, cited))}" if cited else ""
            )
            if total == INFINITY:
                return "some reply leaves too many candidates for the guesses left"
            least = format_exact(make_exact(total))
            return f"that and what its replies leave come to {least} or more, by counting{why}"
        needed = step.lower - self.rules.cost(guess)
        if needed <= 0:
            return "that alone is as much"
        enough = [reply for reply in parts if bounds[reply][0] >= needed]
        reply = min(enough, key=lambda r: (bounds[r][1], -self.rules.count(parts[r])))
        left = pluralize(self.rules.count(parts[reply]), "candidate")
        if later := bounds[reply][1]:
            said = self.game.reply_label(reply)
            return f"the oracle can answer {said}, which leaves {left}: see step {later}"
        return (
            f"the oracle can leave {left}, and by counting that takes {self._amount(needed)} more"
        )

    def _teaches_nothing(self, step: Step, parts: list[Position]) -> bool:
        return isinstance(step.position, Candidates) and len(parts) == 1 and not parts[0].won

    def _bound(self, step: Step, number: int, part: Position) -> tuple[Value, int]:
        """The best bound on a part, and the number of the step that shows it, or 0."""
        left = INFINITY if step.left is None else step.left - 1
        found = [
            (other.lower, later)
            for later, other in enumerate(self.steps[number:], number + 1)
            if (other.left is None or other.left >= left) and self._covers(other.position, part)
        ]
        return max([(step.counting(part), 0), *found], key=lambda bound: bound[0])

    def _covers(self, claimed: Position, part: Position) -> bool:
        if self.intervals and claimed[2] == part[2]:
            return bool(part[0] <= claimed[0] and claimed[1] <= part[1])
        return bool(claimed == part)

    def _named(self, position: Position) -> str:
        count = self.rules.count(position)
        if not self.intervals and (
            names := join_names(map(self.game.label, self.rules.candidates(position)))
        ):
            return (
                f"The candidate {names}" if count == 1 else f"These {count:,} candidates ({names})"
            )
        if self.intervals:
            after = f", after the guess {position[2]}," if position[2] else ""
            return f"The candidates {position[0]} to {position[1]}{after}"
        return f"The position {position}"

    def _amount(self, value: Exact) -> str:
        return (
            describe_spending(value, not self.rules.unit_costs) + " in total" * self.problem.average
        )
