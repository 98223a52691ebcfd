"""A first strategy for a large game in which the secret must be guessed, before any other work.

It is the rule `information-per-cost`, on a few candidates at each position. All the positions of one
depth are handled together, in arrays, so it takes seconds for a million secrets.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.model.extras import Pairer, get_extras
from fewest.model.game import Guess, Reply, TableGame
from fewest.model.game_checks import require_hashable
from fewest.model.greedy import rate_for_cost
from fewest.model.notation import index_by_label
from fewest.model.problem import Problem, make_spec
from fewest.model.replies import Indices, ReplySource, list_rows
from fewest.model.table_rules import TableRules, sort_replies
from fewest.model.tree import Node, Tree
from fewest.util.deadline import check_deadline, watch_items

TRIED, TRIED_SLOWLY = 5, 2  # candidates at a position; the second where each reply is a call
MAX_DEPTH = 40  # beyond which candidates are poor guesses


def sketch_strategy(problem: Problem) -> Tree | None:
    """None if it would break the cap."""
    return _Sketch(problem).draw()


class _Sketch:
    """Its items are the candidates, and then any fixed first guess."""

    def __init__(self, problem: Problem) -> None:
        rules, objective = problem.rules, problem.objective
        assert isinstance(rules, TableRules)
        self.problem, self.rules, self.game = problem, rules, rules.game
        source, rows = ReplySource(rules), list_rows(problem.position)
        self.items = list(watch_items(rules.candidates(problem.position), "listing the candidates"))
        self.count, self.rows = len(self.items), rows.tolist()
        self.weights = source.weigh(rows) if objective.is_weighted else np.ones(len(rows))
        self.costs = np.ones(len(rows))
        if objective.uses_costs:
            self.costs = source.price(source.find_own_columns(rows))
        self.items += [problem.first] * problem.has_first
        own = get_extras(self.game).make_pairer(self.items) if rules.has_own_cells else None
        self.pair, self.tried = (
            (own, TRIED) if own else (_call_reply(self.game, self.items), TRIED_SLOWLY)
        )
        self.nodes: list[Any] = [None]

    def draw(self) -> Tree | None:
        problem, chance = self.problem, np.random.default_rng(0)
        most = min(problem.state.left, MAX_DEPTH) if problem.objective.has_strict_cap else MAX_DEPTH
        # By position, and within each the heaviest first. Others come in no special order.
        secrets = np.lexsort((chance.random(self.count), -self.weights))
        starts = numbers = np.zeros(1, np.intp)  # of each position: in `secrets`, and as a node
        for depth in range(int(most)):
            sizes = np.diff(starts, append=len(secrets))
            if depth == 0 and problem.has_first:
                guesses = np.array([self.count])
            else:
                guesses = self._choose(secrets, starts, sizes, chance)
            secrets, starts, numbers = self._split(secrets, sizes, numbers, guesses)
            if not len(secrets):
                return Tree(make_spec(problem), tuple(self.nodes), weights_add_up=True)
        return None

    def _choose(
        self, secrets: Indices, starts: Indices, sizes: Indices, chance: "np.random.Generator"
    ) -> Indices:
        best, least = secrets[starts], np.full(len(starts), np.inf)
        (open_,) = (sizes > 2).nonzero()
        members = secrets[np.repeat(sizes > 2, sizes)]
        positions, weights = np.repeat(np.arange(len(open_)), sizes[open_]), self.weights[members]
        shares = weights / np.bincount(positions, weights)[positions]
        for turn in range(self.tried if len(open_) else 0):
            guesses = secrets[starts[open_] + (chance.integers(sizes[open_]) if turn else 0)]
            replies = self.pair(guesses[positions], members)
            span = int(replies.max()) + 1
            keys, parts = np.unique(positions * span + replies, return_inverse=True)
            chances = np.bincount(parts, shares)
            ratings = np.bincount(keys // span, chances * np.log(chances))
            ratings -= np.bincount(positions, shares * (members == guesses[positions]))  # a win
            ratings = rate_for_cost(ratings, 0, self.costs[guesses])
            is_better = ratings < least[open_]
            best[open_[is_better]], least[open_[is_better]] = guesses[is_better], ratings[is_better]
            check_deadline("sketching a strategy")
        return best

    def _split(
        self, secrets: Indices, sizes: Indices, numbers: Indices, guesses: Indices
    ) -> tuple[Indices, Indices, Indices]:
        """Writes the positions' nodes. Returns the next positions: their secrets, starts and nodes."""
        asked, positions = np.repeat(guesses, sizes), np.repeat(np.arange(len(sizes)), sizes)
        labels, replies = self._label_replies(asked, secrets)
        keys = positions * len(labels) + replies
        order = keys.argsort(kind="stable")
        secrets, asked, keys = secrets[order], asked[order], keys[order]
        (starts,) = np.diff(keys, prepend=-1).nonzero()  # of the parts
        part_sizes, first = np.diff(starts, append=len(keys)), len(self.nodes)
        if guesses[0] == self.count:
            wins = np.array([self.items[each] == self.items[-1] for each in secrets.tolist()])
        else:
            wins = secrets == asked
        is_won = np.logical_or.reduceat(wins, starts)
        for part in (is_won & (part_sizes > 1)).nonzero()[0][:1]:
            others = secrets[starts[part] :][~wins[starts[part] :]]
            raise self.rules.false_win_error(self.items[asked[starts[part]]], self.items[others[0]])
        self.nodes += [None] * len(starts)
        names = [labels[reply] for reply in (keys[starts] % len(labels)).tolist()]
        ends = np.bincount(keys[starts] // len(labels)).cumsum().tolist()
        self._write_guesses(numbers, sizes, guesses, [0, *ends], names, first)
        (won,) = is_won.nonzero()
        for part, position, secret in zip(
            won.tolist(),
            numbers[keys[starts[won]] // len(labels)].tolist(),
            secrets[starts[won]].tolist(),
            strict=True,
        ):
            weight = self.rules.weigh_secret(self.rows[secret])
            answer = self.nodes[position].guess
            self.nodes[first + part] = Node(
                1, answer=answer, won=True, weight=None if weight == 1 else weight
            )
        left = part_sizes[~is_won]
        return secrets[~wins], left.cumsum() - left, first + (~is_won).nonzero()[0]

    def _label_replies(self, asked: Indices, secrets: Indices) -> tuple[list[str], Indices]:
        """The replies' labels in their order, and each secret's place among them."""
        items = self.items
        _, examples, codes = np.unique(
            self.pair(asked, secrets), return_index=True, return_inverse=True
        )
        replies = [self.game.reply(items[asked[each]], items[secrets[each]]) for each in examples]
        labelled = index_by_label(sort_replies(replies), self.game.reply_label, "replies")
        places = {reply: place for place, reply in enumerate(labelled.values())}
        return list(labelled), np.array([places[reply] for reply in replies])[codes]

    def _write_guesses(
        self,
        numbers: Indices,
        sizes: Indices,
        guesses: Indices,
        bounds: list[int],
        names: list[str],
        first: int,
    ) -> None:
        """A position's parts lie between two bounds, and their nodes are numbered from `first`."""
        label, cost, nodes = self.game.label, self.rules.cost, self.nodes
        items = map(self.items.__getitem__, guesses.tolist())
        positions = zip(numbers.tolist(), sizes.tolist(), items, bounds, bounds[1:], strict=False)
        for number, size, guess, start, end in watch_items(positions, "sketching a strategy"):
            replies = {names[part]: first + part for part in range(start, end)}
            nodes[number] = Node(size, label(guess), replies, cost(guess))


def _call_reply(game: TableGame, items: Sequence[Guess]) -> Pairer:
    codes: dict[Reply, int] = {}

    def pair(guesses: Indices, secrets: Indices) -> NDArray[Any]:
        pairs = watch_items(
            zip(guesses.tolist(), secrets.tolist(), strict=True), "sketching a strategy"
        )
        replies = [game.reply(items[guess], items[secret]) for guess, secret in pairs]
        require_hashable(replies, "reply")
        return np.array([codes.setdefault(reply, len(codes)) for reply in replies])

    return pair
