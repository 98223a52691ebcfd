"""Claims about the worst case of a game with overlaps. Each holds for every superset of its secrets."""

from collections.abc import Iterator
from typing import NamedTuple

from fewest.check.claims import count_floor
from fewest.check.position_claims import PositionClaims
from fewest.model.overlaps import Question
from fewest.model.problem import Cap, Problem, State, decode_cap
from fewest.model.proof_file import ProofRecord, decode_bound, format_bound
from fewest.util.bits import list_bits, make_bits
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Exact, Value

KEYS = {"candidates", "lower", "avoided", "paid", "left", "cites"}


class SetClaim(NamedTuple):
    """A position that has these secrets, and none that are avoided, costs `lower` or more."""

    secrets: int
    avoided: int
    paid: frozenset[int]  # tests
    left: Cap
    lower: Value
    cites: list[int] | None  # the numbers of earlier claims; None if it rests on counting


class Ground(NamedTuple):
    """Why a guess costs as much as a claim says."""

    lead: int
    cited: int | None  # None if the guess's own cost is enough


class SetClaims(PositionClaims):
    """Claims by moves are accepted too."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        assert problem.rules.overlaps
        self.game = problem.rules.overlaps
        self.claims: list[SetClaim] = []
        self._costs = {question.test: question.cost for question in self.game.questions}
        for question in self.game.questions:
            self._costs |= question.list_dues()

    def get_bound(self, state: State) -> Value:
        secrets = self.game.get_candidates(state.position)
        paid = frozenset(self.game.get_history(state.position).paid)
        bounds = (
            self._discount(claim, paid)
            for claim in self.claims
            if not claim.secrets & ~secrets and not claim.avoided & secrets
            if claim.left >= state.left
        )
        return max(super().get_bound(state), max(bounds, default=0))

    def add(self, record: ProofRecord) -> None:
        if record.candidates is None:
            super().add(record)
            return
        claim = self.read_claim(record)
        if claim.cites is None:
            self._check_counting(claim)
        else:
            self._check_guesses(claim)
        self.claims.append(claim)

    def read_claim(self, record: ProofRecord) -> SetClaim:
        if not record.candidates or record.lower is None or record.keys() - KEYS:
            raise InputError("it is not a claim about this game")
        if max(record.candidates + (record.avoided or [])) >= len(self.game.targets):
            raise InputError("it names a row that the table does not have")
        if not set(record.paid or ()) <= self._costs.keys():
            raise InputError("it names a test that the table does not have")
        if any(cited >= len(self.claims) for cited in record.cites or ()):
            raise InputError("it cites a claim that does not come before it")
        secrets, avoided = make_bits(record.candidates), make_bits(record.avoided or ())
        paid, left = frozenset(record.paid or ()), decode_cap(record.left)
        return SetClaim(secrets, avoided, paid, left, decode_bound(record.lower), record.cites)

    def _check_counting(self, claim: SetClaim) -> None:
        """Each of the secrets needs an ending of its own."""
        members = list_bits(claim.secrets)
        if len({self.game.targets[secret] for secret in members}) < len(members):
            raise InputError("it counts two rows of one target")
        questions = [each for each in self.game.questions if each.splits(claim.secrets)]
        for secret in members:
            check_deadline("checking the proof: comparing rows")
            alike = claim.secrets
            for question in questions:
                if alike.bit_count() > 1 and not question.blocked & ~claim.avoided:
                    alike &= question.find_overlapping(secret)
            if alike.bit_count() > 1:
                raise InputError("it counts two rows that may share an ending")
        branches = max((each.count_replies(claim.secrets) for each in questions), default=2)
        steps = count_floor("worst", [1] * len(members), branches, False, claim.left)
        cheapest = find_least_cost(questions, self.has_unit_costs)
        shown = INFINITY if steps == INFINITY else steps * cheapest
        if shown < claim.lower:
            raise _too_high_error(claim, "counting shows only", shown)

    def _check_guesses(self, claim: SetClaim) -> None:
        always_open = (each for each in self.game.questions if not each.blocked & ~claim.avoided)
        if not any(self.game.keeps_going(question, claim.secrets) for question in always_open):
            raise InputError("the game may have ended there")
        if claim.left == 0:
            return
        for question, leads in self._list_splits(claim):
            if self.find_ground(claim, question, leads) is None:
                raise InputError(
                    f"it claims {format_bound(claim.lower)}, but the claims that it cites "
                    f"do not show that for test {question.test}"
                )

    def _list_splits(self, claim: SetClaim) -> Iterator[tuple[Question, tuple[int, ...]]]:
        """Cuts that are alike for the claim's secrets may differ for those that a cited one avoids."""
        relevant = claim.secrets
        for cited in claim.cites or ():
            relevant |= self.claims[cited].avoided & ~claim.avoided
        for question in self.game.questions:
            if question.blocked & claim.secrets:
                continue
            for gap in question.list_splitting_gaps(relevant):
                leads = question.get_leads(gap)
                if all(claim.secrets & ~lead for lead in leads):
                    yield question, leads

    def find_ground(
        self, claim: SetClaim, question: Question, leads: tuple[int, ...]
    ) -> Ground | None:
        cost, paid = (1, claim.paid) if self.rules.unit_costs else question.pay(claim.paid)
        if cost >= claim.lower:
            return Ground(0, None)
        for number in claim.cites or ():
            cited = self.claims[number]
            for place, lead in enumerate(leads):
                if (
                    not cited.secrets & ~(claim.secrets & lead)
                    and not cited.avoided & lead & ~claim.avoided
                    and cited.left >= claim.left - 1
                    and cost + self._discount(cited, paid) >= claim.lower
                ):
                    return Ground(place, number)
        return None

    def _discount(self, claim: SetClaim, paid: frozenset[int]) -> Value:
        """A test that has been paid for saves no more than its cost."""
        return claim.lower - sum(self._costs[test] for test in paid - claim.paid)


def find_least_cost(questions: list[Question], has_unit_costs: bool) -> Exact:
    """That any step can cost. A test that is not asked whole may have been paid for."""
    return min(
        (each.cost if each.is_whole or has_unit_costs else 0 for each in questions), default=0
    )


def _too_high_error(claim: SetClaim, grounds: str, shown: Value) -> InputError:
    return InputError(f"it claims {format_bound(claim.lower)}, but {grounds} {format_bound(shown)}")
