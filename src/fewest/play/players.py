"""Turns what a user gives as a strategy into a player: a name, a function, a tree or a list of games."""

import csv
import inspect
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from fewest.games.registry import check_same_game
from fewest.model.game import Game, Guess, Position, Reply
from fewest.model.game_checks import accepts_arguments
from fewest.model.greedy import NAMED_RULES
from fewest.model.lottery import Draws
from fewest.model.notation import (
    GivenMove,
    admit_guesses,
    format_move,
    index_by_label,
    label_move,
    read_guess,
    read_reply,
)
from fewest.model.objective import OBJECTIVES
from fewest.model.player import FunctionPlayer, Player, Turns
from fewest.model.problem import Problem, make_problem, make_spec
from fewest.model.rules import Rules, overlap_error
from fewest.model.saved import lists_games, open_tree
from fewest.model.solver import OwnMethods
from fewest.model.table_rules import TableRules
from fewest.model.tree import Node, Tree, make_ending
from fewest.model.variants.game import Variant
from fewest.play.catalogue import list_strategy_names
from fewest.render.strategy import Strategy, get_tree, require_strategy_or_path
from fewest.search.rating import make_greedy_player
from fewest.search.variants import VariantGreedyPlayer
from fewest.util.arguments import PathLike
from fewest.util.deadline import watch_items
from fewest.util.errors import InputError, warn
from fewest.util.files import read_text
from fewest.util.wording import make_printable, pluralize, quote, unknown_name_error

GivenStrategy: TypeAlias = Strategy | PathLike | Callable[[Any], Turns]
MAX_BYTES = 100 * 10**6
NUMBERED_REPLY = re.compile(r"([^\d\s,=]+)(\d{1,4})")  # BBYBG2 is the reply to the second guess
COMMENT = re.compile(r"\s*# [^=]*")  # but "# of legs=6" is a move
ANSWER_MARK = "-> "
LAYOUT = (
    "Each line is one whole game: GUESS,GUESS,... up to the secret, or GUESS=REPLY GUESS=REPLY ..."
)
MAX_PATH_LENGTH = 200  # characters of the moves that a message quotes
MAX_SIGNS_IN_GUESS = 20  # of equality


def make_player(
    given: GivenStrategy,
    game: Game,
    rule: str = "any",
    first: object = None,
    moves: Sequence[GivenMove] = (),
    seed: int | None = None,
) -> Player:
    """`seed` is for a lottery."""
    if is_greedy_rule(given):
        make = VariantGreedyPlayer if isinstance(game, Variant) else make_greedy_player
        return make(make_problem(game, rule=rule, first=first, moves=moves), str(given))
    owner = game if isinstance(game, OwnMethods) else None
    is_named = owner and isinstance(given, str) and given in owner.strategy_names
    if (
        first is None
        and not is_named
        and isinstance(given, str | os.PathLike)
        and lists_games(given)
    ):
        return TreePlayer(_read_listed_games(given, make_problem(game, moves=moves)), game)
    if first is not None or moves:
        raise InputError(
            "only the greedy rules can start from --move or --first, and a list of games from --move"
        )
    if owner and is_named:
        return owner.make_player(str(given))
    if callable(given):
        return FunctionPlayer(partial(_start_turns, given, game))
    tree = _open_strategy(require_strategy_or_path(given), game)
    check_same_game(tree.spec.game, game)
    return LotteryPlayer(tree, game, seed) if tree.lottery else TreePlayer(tree, game)


def prepare_game(
    game: Game, given: GivenStrategy, moves: Sequence[GivenMove], first: object = None
) -> Game:
    """The game as this strategy must play it."""
    return admit_guesses(game, moves, first) if is_greedy_rule(given) else game


def is_greedy_rule(given: GivenStrategy) -> bool:
    return isinstance(given, str) and given in NAMED_RULES


def _start_turns(function: Callable[[Any], Turns], game: Game) -> Turns:
    if not accepts_arguments(function, 1):
        raise InputError("a strategy function must take one argument, the game")
    turns = function(game)
    if not inspect.isgenerator(turns):
        raise InputError("a strategy function must yield its guesses: reply = yield guess")
    return turns


def _open_strategy(given: Strategy | PathLike, game: Game) -> Tree:
    if isinstance(given, Strategy):
        return get_tree(given)
    if not Path(given).exists() and not Path(given).suffix:
        raise unknown_name_error("strategy", given, list_strategy_names(type(game)))
    return open_tree(given)


class TreePlayer(Player):
    def __init__(self, tree: Tree, game: Game) -> None:
        self.opening = tree.spec.moves
        self._tree, self._nodes, self._game = tree, tree.nodes, game
        if not OBJECTIVES[tree.spec.objective].has_strict_cap:
            self.soft_cap = tree.spec.max_guesses

    def turns(self) -> Turns:
        node = self._nodes[0]
        while node.guess is not None:
            reply = yield node.guess
            child = node.replies.get(self._game.reply_label(reply))
            if child is None:
                return None
            node = self._nodes[child]
        return node.answer

    def suggest(self, moves: Sequence[tuple[Guess, Reply]]) -> str | None:
        return self._nodes[self._find_node(moves)].guess

    def look_ahead(self, moves: Sequence[tuple[Guess, Reply]]) -> Tree | None:
        rest = self._tree.cut(self._find_node(moves))
        has_gaps = any(node.guess is None and node.answer is None for node in rest.nodes)
        return None if has_gaps or self._tree.is_unfinished else rest

    def _find_node(self, moves: Sequence[tuple[Guess, Reply]]) -> int:
        index = 0
        for guess, reply in moves:
            node = self._nodes[index]
            if self._game.label(guess) == node.guess:
                index = node.replies.get(self._game.reply_label(reply), index)
        return index


class LotteryPlayer(Player):
    """It draws a strategy for each game."""

    def __init__(self, tree: Tree, game: Game, seed: int | None) -> None:
        self.opening, self.tree = tree.spec.moves, tree
        self._draws, self._game = Draws(tree, seed), game

    def turns(self) -> Turns:
        return TreePlayer(self._draws.draw(), self._game).turns()

    def suggest(self, moves: Sequence[tuple[Guess, Reply]]) -> str | None:
        drawn = self._draws.draw_after([label_move(self._game, *move) for move in moves])
        return TreePlayer(drawn, self._game).suggest(moves)


class TreeBuilder:
    """Puts a Tree together from its games, a move at a time. It stands at one node."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rules = problem, problem.rules
        self.index = 0
        self._nodes: list[Node] = []
        self._positions: list[Position] = []
        self._moves: list[tuple[Guess, Reply]] = []  # that lead to this node
        self._weights_add_up = True
        self._add_node(problem.position)

    @property
    def node(self) -> Node:
        return self._nodes[self.index]

    @property
    def position(self) -> Position:
        return self._positions[self.index]

    def get_part(self, reply_label: str) -> Position:
        return self._positions[self.node.replies[reply_label]]

    def restart(self) -> None:
        self.index, self._moves = 0, []

    def make_guess(self, guess: Guess) -> bool:
        """False if an earlier game made another guess here."""
        rules, position, label = self.rules, self.position, self.rules.game.label(guess)
        if self.node.guess is not None:
            return self.node.guess == label
        parts = rules.parts(position, guess)
        if not rules.divides_weight(position, parts.values()):
            if self.problem.objective.is_weighted:
                raise overlap_error(rules, position, guess)
            self._weights_add_up = False
        labelled = index_by_label(parts, rules.game.reply_label, "replies")
        replies = {text: self._add_node(parts[reply]) for text, reply in labelled.items()}
        self._nodes[self.index] = Node(self.node.count, label, replies, rules.cost(guess))
        return True

    def follow(self, guess: Guess, reply: Reply) -> bool:
        """False if no secret gives that reply here."""
        child = self.node.replies.get(self.rules.game.reply_label(reply))
        if child is not None:
            self.index = child
            self._moves.append((guess, reply))
        return child is not None

    def describe_place(self) -> str:
        moves = " ".join(format_move(self.rules.game, *move) for move in self._moves)
        return f"after {moves[-MAX_PATH_LENGTH:]!r}" if moves else "at the start"

    def build(self) -> Tree:
        """A position that no game has gone on from has neither a guess nor an answer."""
        return Tree(make_spec(self.problem), tuple(self._nodes), self._weights_add_up)

    def _add_node(self, position: Position) -> int:
        self._nodes.append(make_ending(self.rules, position))
        self._positions.append(position)
        return len(self._nodes) - 1


class _NoSuchSecretError(Exception):
    """The line is a game that cannot happen here, as when the word lists differ."""


def _read_listed_games(path: PathLike, problem: Problem) -> Tree:
    """Text in a form of docs/guide/scoring.md. Its games start at the problem's position."""
    name, reader = repr(os.fspath(path)), _GamesReader(problem)
    lines = [
        (number, line.strip())
        for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1)
        if line.strip(' \t,;"') and not COMMENT.fullmatch(line)
    ]
    if not lines:
        raise InputError(f"{name} is empty")
    read_line, unused = reader.choose_form(lines[0][1]), []
    for reader.line, text in watch_items(lines, "reading the strategy"):
        reader.tree.restart()
        try:
            read_line(text)
        except _NoSuchSecretError:
            unused.append(reader.line)
        except InputError as error:
            hint = f". {LAYOUT}" if reader.line == lines[0][0] else ""
            raise InputError(f"{name}, line {reader.line}: {error}{hint}") from None
    if len(unused) == len(lines):
        raise InputError(f"{name} is about another game: no secret fits any of its lines")
    if unused:
        warn(
            f"No secret of this game fits {pluralize(len(unused), 'line')} of {name}, starting "
            f"with line {unused[0]}. The rest is scored."
        )
    return reader.tree.build()


class _GamesReader:
    def __init__(self, problem: Problem) -> None:
        self.rules: Rules = problem.rules
        self.tree = TreeBuilder(problem)
        self.line = 0
        self._first_lines: dict[int, int] = {}  # by node: where its guess was first given
        self._above: list[str] = []  # in a tree, the guesses and replies of the line before

    def choose_form(self, first_line: str) -> Callable[[str], None]:
        replies = [NUMBERED_REPLY.fullmatch(word) for word in first_line.split()[1::2]]
        if replies and all(each and int(each[2]) == at for at, each in enumerate(replies, 1)):
            return self._read_tree_line
        with suppress(InputError):  # a guess may itself hold '='
            self._read_guess(_split_list(first_line)[0])
            return self._read_guesses
        if "=" in first_line or first_line.startswith(ANSWER_MARK):
            return self._read_moves
        return self._read_guesses

    def _read_tree_line(self, text: str) -> None:
        """It starts at the reply where it parts from the line before."""
        words = text.split()
        start = NUMBERED_REPLY.fullmatch(words[0]) if len(words) % 2 else None
        if start:
            kept = 2 * int(start[2]) - 1
            if not 0 < kept < len(self._above):
                raise InputError(f"{quote(words[0])} answers a guess that the line before lacks")
            words = self._above[:kept] + words
        if len(words) % 2:
            raise InputError(f"{quote(text)} must be guesses, each with a reply such as BBYBG2")
        self._above = words
        for count, (label, word) in enumerate(zip(words[::2], words[1::2], strict=True), 1):
            reply = NUMBERED_REPLY.fullmatch(word)
            if not reply or int(reply[2]) != count:
                raise InputError(f"{quote(word)} must be a reply, and then the number {count}")
            guess = self._read_guess(label)
            self._take_guess(guess)
            self._follow(guess, read_reply(self.rules, self.tree.position, guess, reply[1]))

    def _read_guesses(self, text: str) -> None:
        """The last is the secret, from which the replies follow."""
        rules = self.rules
        if not isinstance(rules, TableRules) or not rules.must_guess_secret:
            raise InputError(f"{quote(text)} has no replies: write each move as GUESS=REPLY")
        guesses = [self._read_guess(word) for word in _split_list(text)]
        if guesses[-1] not in rules.secret_index:
            raise _NoSuchSecretError
        for guess in guesses:
            self._take_guess(guess)
            self._follow(guess, rules.game.reply(guess, guesses[-1]))

    def _read_moves(self, text: str) -> None:
        """Guesses and replies may hold spaces and '=', so the game says where each one ends."""
        while text and not text.startswith(ANSWER_MARK):
            if text == "...":
                raise InputError("the game is cut short: write the file without --depth")
            guess, text = self._split_off_guess(self.tree.position, text)
            self._take_guess(guess)
            reply, text = self._split_off_reply(guess, text)
            self._follow(guess, reply)
        given, answer = text.removeprefix(ANSWER_MARK), self.rules.answer(self.tree.position)
        if given and (answer is None or given != make_printable(answer).strip()):
            truth = "the game has not ended" if answer is None else f"it is {quote(answer)}"
            raise InputError(f"it gives the answer {quote(given)}, but {truth}")

    def _split_off_guess(self, position: Position, text: str) -> tuple[Guess, str]:
        errors = []
        for sign in re.finditer("=", text):
            try:
                return read_guess(self.rules, position, text[: sign.start()]), text[sign.end() :]
            except InputError as error:
                errors.append(error)
            if len(errors) == MAX_SIGNS_IN_GUESS:
                break
        raise errors[0] if errors else InputError(f"write {quote(text)} as GUESS=REPLY")

    def _split_off_reply(self, guess: Guess, text: str) -> tuple[Reply, str]:
        """The longest label that starts the text, and is followed by a move or by the end."""
        rests = {
            label: text[len(make_printable(label)) :].lstrip()
            for label in self.tree.node.replies
            if f"{text} ".startswith(f"{make_printable(label)} ")
        }
        found, _, rest = text.partition(" ")
        for label in sorted(rests, key=lambda label: len(rests[label])):
            with suppress(InputError):
                if len(rests) > 1 and rests[label] and not rests[label].startswith(ANSWER_MARK):
                    self._split_off_guess(self.tree.get_part(label), rests[label])
                found, rest = label, rests[label]
                break
        return read_reply(self.rules, self.tree.position, guess, found), rest.lstrip()

    def _read_guess(self, text: str) -> Guess:
        return read_guess(self.rules, self.tree.position, text)

    def _take_guess(self, guess: Guess) -> None:
        tree, label = self.tree, self.rules.game.label(guess)
        if tree.node.won:
            raise InputError(f"{quote(label)} comes after the game has been won")
        first_line = self._first_lines.setdefault(tree.index, self.line)
        if not tree.make_guess(guess):
            raise InputError(
                f"it guesses {quote(label)} {tree.describe_place()}, but line {first_line} "
                f"guesses {quote(tree.node.guess)} there; a strategy has one guess for each position"
            )

    def _follow(self, guess: Guess, reply: Reply) -> None:
        if not self.tree.follow(guess, reply):
            raise _NoSuchSecretError


def _split_list(text: str) -> Sequence[str]:
    delimiter = next((mark for mark in ",;\t" if mark in text), " ")
    try:
        [cells] = csv.reader([text], delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"{quote(text)} is not a list of guesses: {error}") from None
    return [cell.strip() for cell in cells if cell.strip()] or [text]
