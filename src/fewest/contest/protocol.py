"""The judge's side of one game with a program. docs/judging.md gives the protocol."""

from fewest.contest.process import Fault, Program
from fewest.contest.wire import format_reply_line
from fewest.model.game import Guess, Reply
from fewest.play.oracles import Oracle
from fewest.util.errors import InputError
from fewest.util.wording import pluralize, quote


def converse(
    program: Program, oracle: Oracle, limit: int, moves: list[tuple[Guess, Reply]]
) -> Fault | None:
    """Plays one game, adding each move to `moves`."""
    fault = program.send(oracle.game.header())
    while not fault and not oracle.won:
        line = program.receive()
        if isinstance(line, Fault):
            return line
        sign, text = line[0], line[1:].strip()
        if sign not in "?!" or not text:
            return Fault("protocol-error", f"it wrote {quote(line)}, not '? GUESS' or '! ANSWER'")
        if sign == "!":
            reason = oracle.find_fault(text)
            return Fault("wrong-answer", reason) if reason else None
        fault = _take_guess(program, oracle, text, limit, moves)
    return fault


def _take_guess(
    program: Program, oracle: Oracle, text: str, limit: int, moves: list[tuple[Guess, Reply]]
) -> Fault | None:
    if len(moves) == limit:
        return Fault("too-many-guesses", f"it wanted more than {pluralize(limit, 'guess')}")
    try:
        guess = oracle.read_guess(text)
    except InputError as error:
        return Fault("protocol-error", str(error))
    reply = oracle.reply(guess)
    moves.append((guess, reply))
    if len(moves) == limit and oracle.must_guess_secret and not oracle.won:
        return Fault("too-many-guesses", f"it had not won after {pluralize(limit, 'guess')}")
    return program.send(format_reply_line(oracle.game, reply))
