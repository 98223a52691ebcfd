"""Writes a proof: a pass of its own, once the optimum is known. Each claim follows those that it rests on."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from fewest.model.bounds import find_evident_bound, limit_to_proved, list_trusted_bounds
from fewest.model.game import Guess, Position
from fewest.model.notation import label_move
from fewest.model.overlaps import Question
from fewest.model.problem import NO_CAP, Cap, State, encode_cap, make_spec
from fewest.model.proof_file import encode_bound, writing_proof
from fewest.model.solver import Goal, ProofWriter, Solver, encode_record, list_goals
from fewest.util.arguments import PathLike
from fewest.util.bits import list_bits, make_bits
from fewest.util.errors import WriteError
from fewest.util.numbers import INFINITY, Exact, Value
from fewest.util.recursion import Recursion


def write_proof(solver: Solver, optimum: Value, path: PathLike) -> None:
    """An infinite optimum says that no strategy keeps within the cap."""
    problem = solver.problem
    lower, trusted = limit_to_proved(problem, optimum), list_trusted_bounds(problem)
    with writing_proof(path, make_spec(problem), lower, trusted) as write:
        if not problem.rules.is_partial:  # no claim can be made of guesses that are not listed
            solver.prove(list_goals(solver, optimum), write)


Unrefuted: TypeAlias = Iterable[tuple[Guess, Sequence[Value]]]  # each with its parts' isolation


class MoveProver:
    """For the sums of a table with overlaps, whose own search is far stronger than the graph's."""

    def __init__(
        self, solver: Solver, write: ProofWriter, isolate: Callable[[State, Value], Unrefuted]
    ) -> None:
        """`isolate` lists the guesses that the rule of isolation does not show to cost so much."""
        self.solver, self.problem, self.write = solver, solver.problem, write
        self.isolate = isolate
        self.proved: dict[State, Value] = {}

    def prove(self, goal: Goal) -> Recursion[None]:
        """A claim may lead back to its own position, but only ever with a lower value."""
        state = goal.state
        if self._get_known(state) >= goal.value:
            return
        if goal.value > self.problem.forfeit(state.position):
            raise WriteError("no proof is written for losses in a game where play can get stuck")
        for guess, isolated in self.isolate(state, goal.value):
            for subgoal in self._list_subgoals(goal, guess, isolated):
                yield self.prove(subgoal)
        self.proved[state] = goal.value
        lower = encode_bound(goal.value)
        self.write(encode_record(moves=goal.moves, left=encode_cap(state.left), lower=lower))

    def _get_known(self, state: State, isolated: Value = 0) -> Value:
        proved = self.proved.get(state, 0)
        return max(proved, isolated if state.left else 0) or find_evident_bound(self.problem, state)

    def _list_subgoals(self, goal: Goal, guess: Guess, isolated: Sequence[Value]) -> list[Goal]:
        """Bounds on the guess's parts that are true, and enough to show that it meets the goal."""
        problem, state = self.problem, goal.state
        parts = problem.rules.parts(state.position, guess)
        if state.position in parts.values():
            return []
        states = list(map(state.after, parts.values()))
        known = list(map(self._get_known, states, isolated))
        needed = goal.value - problem.charge(state.position, guess)
        if sum(known) >= needed:
            return []
        bounds = self._raise_bounds(states, known, needed)
        return [
            Goal(after, bound, (*goal.moves, label_move(problem.game, guess, reply)))
            for reply, after, bound, before in zip(parts, states, bounds, known, strict=True)
            if bound > before
        ]

    def _raise_bounds(self, states: list[State], known: list[Value], needed: Value) -> list[Value]:
        """What the search has found is nearly always enough, and the quickest to prove."""
        solver, count = self.solver, self.problem.rules.count
        order = sorted(range(len(states)), key=lambda at: count(states[at].position))
        bounds = [max(solver.search(each, 0), old) for each, old in zip(states, known, strict=True)]
        for at in order:
            if sum(bounds) < needed:
                wanted = bounds[at] + needed - sum(bounds)
                bounds[at] = max(min(solver.search(states[at], wanted), wanted), bounds[at])
        for at in reversed(order):
            if sum(bounds[:at]) + known[at] + sum(bounds[at + 1 :]) >= needed:
                bounds[at] = known[at]
        return bounds


MAX_RECENT = 400  # claims for each bound, among which one that serves again is sought


class _Claim(NamedTuple):
    number: int
    secrets: int
    avoided: int
    paid: frozenset[int]
    left: Cap
    lower: Value


class _Need(NamedTuple):
    """What a claim must show, and of which position."""

    secrets: int
    paid: frozenset[int]
    left: Cap
    lower: Value

    def is_met_by(self, claim: _Claim) -> bool:
        return (
            self.secrets & claim.secrets == claim.secrets
            and not claim.avoided & self.secrets
            and claim.lower >= self.lower
            and claim.left >= self.left
            and claim.paid >= self.paid
        )


class SetProver:
    """For each guess, a few secrets that one reply keeps together, and that are hard.

    One such witness refutes most guesses, so a claim cites few others.
    """

    def __init__(self, solver: Solver, write: ProofWriter) -> None:
        assert solver.problem.rules.overlaps
        self._solver, self._write = solver, write
        self._rules, self._game = solver.problem.rules, solver.problem.rules.overlaps
        self._count = 0
        self._by_need: dict[_Need, _Claim] = {}
        self._recent: dict[Value, deque[_Claim]] = defaultdict(partial(deque, maxlen=MAX_RECENT))
        self._separate = self._find_separate()

    def prove(self, goal: Goal) -> Recursion[None]:
        # Where every guess costs 1, a cap that can be kept changes no value.
        left = NO_CAP if self._solver.unit_costs else goal.state.left
        yield self._prove(State(goal.state.position, left), goal.value)

    def _prove(self, state: State, lower: Value) -> Recursion[_Claim]:
        paid = frozenset(self._game.get_history(state.position).paid)
        need = _Need(self._game.get_candidates(state.position), paid, state.left, lower)
        claim = self._by_need.get(need) or next(filter(need.is_met_by, self._recent[lower]), None)
        claim = claim or self._prove_by_counting(need)
        if claim is None:
            cited = yield from self._refute_guesses(state, need)
            claim = self._gather(need, cited)
        self._by_need[need] = claim
        return claim

    def _refute_guesses(self, state: State, need: _Need) -> Recursion[list[_Claim]]:
        """The most even guesses go first, as their witnesses are the smallest."""
        cited: list[_Claim] = []
        for _, number, gap in sorted(self._list_moves(need)) if need.left else ():
            question = self._game.questions[number]
            cost, paid = self._pay(question, need.paid)
            parts = [need.secrets & lead for lead in question.get_leads(gap)]
            needs = [_Need(part, paid, need.left - 1, need.lower - cost) for part in parts]
            if cost < need.lower and not any(
                n.is_met_by(c) for c in reversed(cited) for n in needs
            ):
                hard = self._find_hard_part(state, number, gap, need.lower - cost)
                cited.append((yield self._prove(state.after(hard), need.lower - cost)))
        return cited

    def _list_moves(self, need: _Need) -> list[tuple[int, int, int]]:
        """Each guess that splits the secrets: the size of its largest part, its question and gap."""
        return [
            (
                max((need.secrets & lead).bit_count() for lead in question.get_leads(gap)),
                number,
                gap,
            )
            for number, question in enumerate(self._game.questions)
            if not question.blocked & need.secrets
            for gap in question.list_splitting_gaps(need.secrets)
        ]

    def _pay(self, question: Question, paid: frozenset[int]) -> tuple[Exact, frozenset[int]]:
        return (1, paid) if self._solver.unit_costs else question.pay(paid)

    def _find_hard_part(self, state: State, number: int, gap: int, lower: Value) -> Position:
        guess = self._game.make_guess(state.position, number, gap)
        parts = self._rules.parts(state.position, guess).values()
        limit = lower if lower == INFINITY else self._solver.below(lower)
        largest_first = sorted(parts, key=self._rules.count, reverse=True)
        found = ((part, self._solver.search(state.after(part), limit)) for part in largest_first)
        return next(part for part, value in found if value > limit or value == INFINITY)

    def _gather(self, need: _Need, cited: list[_Claim]) -> _Claim:
        secrets = avoided = 0
        for claim in cited:
            secrets |= claim.secrets
            avoided |= claim.avoided & ~need.secrets
        askable = [each for each in self._game.questions if not each.blocked & need.secrets]
        askable.sort(key=lambda each: (each.blocked & ~avoided).bit_count())
        open_question = next(each for each in askable if self._game.keeps_going(each, need.secrets))
        secrets = self._add_cause(open_question, secrets, need.secrets)
        for question in self._game.questions:
            blocking = question.blocked & need.secrets
            if blocking and not blocking & secrets and question.splits(need.secrets):
                secrets |= blocking & -blocking
        cites = [claim.number for claim in cited]
        return self._add(need, secrets, avoided | open_question.blocked, cites)

    def _add_cause(self, question: Question, secrets: int, candidates: int) -> int:
        """Adds as few of the candidates as the question needs to keep the game going."""
        while not (secrets and self._game.keeps_going(question, secrets)):
            spare = list_bits(candidates & ~secrets)
            low, high = 1, len(spare)
            while low < high:  # for the shortest run of them that is enough; its last is needed
                middle = (low + high) // 2
                if self._game.keeps_going(question, secrets | make_bits(spare[:middle])):
                    high = middle
                else:
                    low = middle + 1
            secrets |= 1 << spare[low - 1]
        return secrets

    def _find_separate(self) -> int:
        """Secrets of which no two can share an ending; greedily, the sharpest first."""
        questions = [each for each in self._game.questions if not each.blocked]
        vagueness = [0] * len(self._game.targets)
        for question in questions:
            for lead in question.leads:
                for secret in list_bits(lead):
                    vagueness[secret] += 1
        separate, targets = 0, set()
        for secret in sorted(range(len(vagueness)), key=vagueness.__getitem__):
            alike = separate
            for question in questions:
                alike = alike and alike & question.find_overlapping(secret)
            if not alike and self._game.targets[secret] not in targets:
                separate |= 1 << secret
                targets.add(self._game.targets[secret])
        return separate

    def _prove_by_counting(self, need: _Need) -> _Claim | None:
        secrets = need.secrets & self._separate
        if secrets.bit_count() < 2:
            return None
        questions = [each for each in self._game.questions if each.splits(secrets)]
        branches = max(each.count_replies(secrets) for each in questions)
        all_paid = frozenset(due for each in questions for due in each.list_dues())
        cheapest = min(self._pay(each, all_paid)[0] for each in questions)
        steps, room = 1, 1  # more than `room` secrets take so many steps
        while room < secrets.bit_count():
            if steps > need.left or steps * cheapest >= need.lower:
                return self._add(need, make_bits(list_bits(secrets)[: room + 1]), 0, None)
            steps, room = steps + 1, room * branches
        return None

    def _add(self, need: _Need, secrets: int, avoided: int, cites: list[int] | None) -> _Claim:
        claim = _Claim(self._count, secrets, avoided, need.paid, need.left, need.lower)
        self._count += 1
        self._recent[need.lower].appendleft(claim)
        line = encode_record(
            candidates=list_bits(secrets),
            avoided=list_bits(avoided) or None,
            paid=sorted(need.paid) or None,
            left=encode_cap(need.left),
            lower=encode_bound(need.lower),
            cites=cites,
        )
        self._write(line)
        return claim
