"""Reads a strategy that lists its games as text. docs/strategies.md describes the three forms."""

import csv
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from fewest.files.reading import read_text
from fewest.model.game import Guess, Reply
from fewest.model.notation import label_move, read_guess, read_reply
from fewest.model.player import Player, Turns
from fewest.model.problem import ANY_GUESS, Problem
from fewest.model.rules import Rules
from fewest.model.table_rules import TableRules
from fewest.play.branches import Branch
from fewest.util.arguments import PathLike
from fewest.util.deadline import watch_items
from fewest.util.errors import InputError, warn
from fewest.util.wording import make_printable, pluralize, quote

MAX_BYTES = 100 * 10**6
NUMBERED_REPLY = re.compile(r"([^\d\s,=]+)(\d{1,4})")  # BBYBG2 is the reply to the second guess
COMMENT = re.compile(r"\s*# [^=]*")  # but "# of legs=6" is a move
ANSWER_MARK = "-> "
LAYOUT = (
    "Each line is one whole game: GUESS,GUESS,... up to the secret, or GUESS=REPLY GUESS=REPLY ..."
)
MAX_SIGNS_IN_GUESS = 20  # of equality


class ListedPlayer(Player):
    def __init__(self, problem: Problem, root: Branch) -> None:
        self.opening = tuple(label_move(problem.game, *move) for move in problem.played)
        self._rules, self._root = problem.rules, root

    def turns(self) -> Turns:
        branch = self._root
        while branch.guess is not ANY_GUESS:
            reply = yield branch.guess
            if reply not in branch.children:  # an answer to guesses that were not its own
                return None
            branch = branch.children[reply]
        return self._rules.answer(branch.position)


class _NoSuchSecretError(Exception):
    """The line is a game that cannot happen here, as when the word lists differ."""


def read_listed_games(path: PathLike, problem: Problem) -> ListedPlayer:
    """The games start at the problem's position."""
    name, reader = repr(os.fspath(path)), _Reader(problem)
    lines = [
        (number, line.strip())
        for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1)
        if line.strip(' \t,;"') and not COMMENT.fullmatch(line)
    ]
    if not lines:
        raise InputError(f"{name} is empty")
    read_line, unused = reader.choose_form(lines[0][1]), []
    for reader.line, text in watch_items(lines, "reading the strategy"):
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
    return ListedPlayer(problem, reader.root)


class _Reader:
    def __init__(self, problem: Problem) -> None:
        self.rules: Rules = problem.rules
        self.root = Branch(problem.position)
        self.line = 0
        self._above: list[str] = []  # in a tree, the guesses and replies of the line before

    def choose_form(self, first_line: str) -> Callable[[str], None]:
        replies = [NUMBERED_REPLY.fullmatch(word) for word in first_line.split()[1::2]]
        if replies and all(each and int(each[2]) == at for at, each in enumerate(replies, 1)):
            return self._read_tree_line
        with suppress(InputError):  # a guess may itself hold '='
            self._read_guess(self.root, _split_list(first_line)[0])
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
        self._above, branch = words, self.root
        for count, (guess, word) in enumerate(zip(words[::2], words[1::2], strict=True), 1):
            reply = NUMBERED_REPLY.fullmatch(word)
            if not reply or int(reply[2]) != count:
                raise InputError(f"{quote(word)} must be a reply, and then the number {count}")
            self._take_guess(branch, self._read_guess(branch, guess))
            branch = _follow(
                branch, read_reply(self.rules, branch.position, branch.guess, reply[1])
            )

    def _read_guesses(self, text: str) -> None:
        """The last is the secret, from which the replies follow."""
        rules, branch = self.rules, self.root
        if not isinstance(rules, TableRules) or not rules.must_guess_secret:
            raise InputError(f"{quote(text)} has no replies: write each move as GUESS=REPLY")
        guesses = [self._read_guess(branch, word) for word in _split_list(text)]
        if guesses[-1] not in rules.secret_index:
            raise _NoSuchSecretError
        for guess in guesses:
            self._take_guess(branch, guess)
            branch = _follow(branch, rules.game.reply(guess, guesses[-1]))

    def _read_moves(self, text: str) -> None:
        """Guesses and replies may hold spaces and '=', so the game says where each one ends."""
        branch = self.root
        while text and not text.startswith(ANSWER_MARK):
            if text == "...":
                raise InputError("the game is cut short: write the file without --depth")
            guess, text = self._split_off_guess(branch, text)
            self._take_guess(branch, guess)
            reply, text = self._split_off_reply(branch, text)
            branch = _follow(branch, reply)
        given, answer = text.removeprefix(ANSWER_MARK), self.rules.answer(branch.position)
        if given and (answer is None or given != make_printable(answer).strip()):
            truth = "the game has not ended" if answer is None else f"it is {quote(answer)}"
            raise InputError(f"it gives the answer {quote(given)}, but {truth}")

    def _split_off_guess(self, branch: Branch, text: str) -> tuple[Guess, str]:
        errors = []
        for sign in re.finditer("=", text):
            try:
                return self._read_guess(branch, text[: sign.start()]), text[sign.end() :]
            except InputError as error:
                errors.append(error)
            if len(errors) == MAX_SIGNS_IN_GUESS:
                break
        raise errors[0] if errors else InputError(f"write {quote(text)} as GUESS=REPLY")

    def _split_off_reply(self, branch: Branch, text: str) -> tuple[Reply, str]:
        fitting = list(_find_labelled(self.rules, branch, text))
        for reply, rest in sorted(fitting, key=lambda each: len(each[1])):
            with suppress(InputError):
                if len(fitting) > 1 and rest and not rest.startswith(ANSWER_MARK):
                    self._split_off_guess(branch.children[reply], rest)
                return reply, rest
        word, _, rest = text.partition(" ")
        return read_reply(self.rules, branch.position, branch.guess, word), rest.lstrip()

    def _read_guess(self, branch: Branch, text: str) -> Guess:
        return read_guess(self.rules, branch.position, text)

    def _take_guess(self, branch: Branch, guess: Guess) -> None:
        rules, label = self.rules, self.rules.game.label
        if rules.is_won(branch.position):
            raise InputError(f"{quote(label(guess))} comes after the game has been won")
        if branch.guess is ANY_GUESS:
            branch.grow(rules, guess)
            branch.line = self.line
        elif branch.guess != guess:
            raise InputError(
                f"it guesses {quote(label(guess))} {branch.describe_place(rules)}, but line "
                f"{branch.line} guesses {quote(label(branch.guess))} there; a strategy has one "
                "guess for each position"
            )


def _follow(branch: Branch, reply: Reply) -> Branch:
    if reply not in branch.children:
        raise _NoSuchSecretError
    return branch.children[reply]


def _find_labelled(rules: Rules, branch: Branch, text: str) -> Iterator[tuple[Reply, str]]:
    """The replies whose labels start the text, each with what follows."""
    for reply in branch.children:
        label = make_printable(rules.game.reply_label(reply))
        if text == label or text.startswith(f"{label} "):
            yield reply, text[len(label) :].lstrip()


def _split_list(text: str) -> Sequence[str]:
    delimiter = next((mark for mark in ",;\t" if mark in text), " ")
    try:
        [cells] = csv.reader([text], delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"{quote(text)} is not a list of guesses: {error}") from None
    return [cell.strip() for cell in cells if cell.strip()] or [text]
