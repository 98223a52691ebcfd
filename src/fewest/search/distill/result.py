"""What `distill` found, as figures and in words."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from fewest.greedy.rules import FIRST_CANDIDATE, GREEDY_RULES
from fewest.model.extras import HasWords, get_words
from fewest.model.objective import WORST
from fewest.model.rules import Rules
from fewest.model.spec import Spec
from fewest.model.table_rules import TableRules
from fewest.model.tree import Departure, Moves
from fewest.model.vocabulary import get_vocabulary
from fewest.render.html import save_strategy
from fewest.render.words import (
    describe_assumptions,
    describe_optimality,
    describe_problem,
    describe_strategy,
)
from fewest.strategy import Strategy, get_game, get_tree
from fewest.util.arguments import PathLike
from fewest.util.numbers import Exact
from fewest.util.wording import capitalize, make_printable, pluralize

MIN_MOVES_SKIPPED = 2


@dataclass(frozen=True, kw_only=True)
class Distillation:
    """A strategy as a greedy rule and its exceptions. Each of those has `moves` and a `guess`."""

    strategy: str  # the rule's name
    exceptions: list[Departure]
    optimal: bool  # the strategy meets its target, and no fewer exceptions will do
    lower: int  # exceptions that are proved to be needed
    worst: Exact
    total: Exact | None
    sentences: list[str] = field(repr=False)  # the rule, and then each exception
    remark: str | None = field(default=None, repr=False)  # why it is not optimal
    assumptions: tuple[str, ...] = ()  # what `optimal` takes on trust
    whole: Strategy = field(repr=False)  # with a guess for every position

    def save(self, path: PathLike) -> None:
        """Writes an ordinary strategy file, which also records the rule and its exceptions.

        If the name ends in .html, it writes a page.
        """
        verdict = " ".join(self._describe_bounds())
        save_strategy(get_tree(self.whole), path, get_game(self.whole), verdict, self.sentences)

    def __str__(self) -> str:
        tree, width = get_tree(self.whole), len(str(len(self.sentences)))
        numbered = [f"{n:{width}}. {sentence}" for n, sentence in enumerate(self.sentences, 1)]
        lines = [describe_problem(tree.spec), "", *numbered, "", *describe_strategy(tree)]
        return "\n".join(map(make_printable, [*lines, *self._describe_bounds()]))

    def _describe_bounds(self) -> Iterator[str]:
        spec, proviso = get_tree(self.whole).spec, describe_assumptions(self.assumptions)
        verdict = describe_optimality(spec, self.assumptions)
        if wants_cap_only(spec):
            verdict = f"That is within the cap{proviso}"
        if not self.optimal:
            least = (
                f" The rule needs at least {pluralize(self.lower, 'exception')}{proviso}."
                if self.lower
                else ""
            )
            yield f"Not proved optimal: {self.remark}.{least}"
        elif self.exceptions:
            yield f"{verdict}, and no fewer exceptions will do."
        else:
            yield f"{verdict}: the rule needs no exception."


def wants_cap_only(spec: Spec) -> bool:
    """Whether any strategy within the cap will do."""
    return spec.objective == WORST.name and spec.max_guesses is not None


def write_sentences(rules: Rules, name: str, exceptions: list[Departure]) -> list[str]:
    words, sentences = get_words(rules.game), [_state_rule(rules, name)]
    numbers: dict[Moves, int] = {}
    for exception in exceptions:
        sentences.append(_state_exception(exception, words, numbers))
        numbers[exception.moves] = len(sentences)
    return sentences


def _state_rule(rules: Rules, name: str) -> str:
    words, rule = get_words(rules.game), GREEDY_RULES[name]
    aim = rule.aim.format(candidates=get_vocabulary(rules.game).candidates)
    order = "alphabetically" if _is_alphabetical(rules) else "in the order given"
    verb, noun = capitalize(words.verb), words.noun
    if rule is FIRST_CANDIDATE and rules.must_guess_secret:
        return f"{verb} the first {noun}, {order}, that fits every reply so far."
    legal = noun if rules.rule == "any" else f"legal {noun}"
    has_own = isinstance(rules, TableRules) and any(
        map(rules.guess_index.__contains__, rules.secrets)
    )
    if rule is FIRST_CANDIDATE and not has_own:
        return f"{verb} the first {legal}, {order}, that {aim}."
    tie = "one that may still be the secret, and then the first" if has_own else "the first"
    article = "any" if rule is FIRST_CANDIDATE else "the"
    return f"{verb} {article} {legal} that {aim}. Of several, take {tie} {order}."


def _state_exception(exception: Departure, words: HasWords, numbers: dict[Moves, int]) -> str:
    """`numbers` has the earlier sentences. A long line of play is told from the last one on it."""
    moves = exception.moves
    if not moves:
        return f"But start with {exception.guess}."
    skips = range(len(moves) - 1, MIN_MOVES_SKIPPED - 1, -1)
    skipped = next((count for count in skips if moves[:count] in numbers), 0)
    opening = f"After rule {numbers[moves[:skipped]]}," if skipped else "But"
    condition = " and ".join(f"{guess} {words.link} {reply}" for guess, reply in moves[skipped:])
    return f"{opening} if {condition}, {words.verb} {exception.guess}."


def _is_alphabetical(rules: Rules) -> bool:
    if not isinstance(rules, TableRules) or not rules.is_listed:
        return False
    labels = [rules.game.label(guess).casefold() for guess in rules.all_guesses]
    return labels == sorted(labels) and all(label[:1].isalpha() for label in labels)
