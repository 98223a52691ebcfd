"""The app's tasks on games. They run in a worker, and give plain data for the page."""

import shlex
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

import fewest
from fewest.app.questions import OWN_GAME, Question
from fewest.check.verify import Verifier, describe_verification
from fewest.model.game import Game, get_origin
from fewest.model.notation import admit_guesses, label_move, list_given_moves, read_guess
from fewest.model.objective import OBJECTIVES, SIZE
from fewest.model.problem import make_game_spec, make_problem
from fewest.model.variants.boards import BoardRules
from fewest.model.variants.game import vary
from fewest.model.variants.rules import VariantRules
from fewest.play.assist import choose_coach, describe_hint
from fewest.play.coach import MAX_NAMED, Coach, Hint
from fewest.play.match import NarratedMatch
from fewest.play.moves import diagnose, widen_to_fit
from fewest.play.review import write_cards
from fewest.render.html import find_look, save_strategy
from fewest.render.strategy import get_game, get_tree, require_strategy_or_path
from fewest.search.result import describe_verdict
from fewest.search.solve import Options, run_search
from fewest.util.deadline import finishing
from fewest.util.errors import ContradictionError, FewestError, InputError
from fewest.util.numbers import format_percent, format_short

THINKING_TIME = 1.2  # seconds
REVIEW_TIME = 6
RANKED = 5
MAX_LISTED = 1000  # candidates
MAX_OFFERED = 40  # replies, for a game that has no controls of its own
STRATEGY, PROOF, PAGE = "strategy.json", "proof.jsonl.gz", "strategy.html"


@lru_cache(maxsize=2)
def _load(name: str, parameters: tuple[tuple[str, str], ...], own: tuple[str, ...]) -> Game:
    return Question(name, parameters).make_game(list(own))


def _get_game(question: Question, own: list[str]) -> Game:
    return _load(question.game, question.parameters, tuple(own))


def _vary(question: Question, own: list[str]) -> Game:
    return vary(_get_game(question, own), question.lies, question.boards)


def describe(question: Question, own: list[str]) -> dict[str, Any]:
    game = _vary(question, own)
    look = find_look(make_game_spec(game), game)
    return {"look": msgspec.to_builtins(look), "notes": get_origin(game).notes}


@lru_cache(maxsize=1)
def _get_coach(question: Question, own: tuple[str, ...]) -> Coach:
    """It keeps what it has worked out, from move to move."""
    game = _vary(question, list(own))
    top = (
        None if question.objective == "mixed" or getattr(game, "partial", None) is True else RANKED
    )
    return choose_coach(game)(
        game, question.objective, question.rule, None, THINKING_TIME, None, top
    )


def _find_hint(question: Question, own: list[str]) -> Hint:
    coach = _get_coach(
        Question(question.game, question.parameters, **question.keywords), tuple(own)
    )
    return coach.advise_anyway(question.moves, question.max_guesses)


def advise(question: Question, own: list[str]) -> dict[str, Any]:
    hint = _find_hint(question, own)
    advice, plain = hint.advice, hint._replace(advice=replace(hint.advice, top=None), choices=())
    lines = [line.removeprefix(f"Try {advice.guess}.").strip() for line in describe_hint(plain)]
    return {
        **follow(question, own),
        "guess": advice.guess,
        "answer": advice.answer,
        "optimal": advice.optimal and not advice.remark,
        "lines": list(filter(None, lines)),
        "top": [(each.guess, _format_ranked(hint, each.value)) for each in advice.top or ()],
        "command": question.write_command("assist", own),
    }


def _format_ranked(hint: Hint, value: Any) -> str:
    mean = Fraction(value) / (hint.weight or 1)
    if not hint.objective.has_strict_cap:
        return f"wins {format_percent(1 - mean)}"
    figure = f"{float(mean):.3f}" if hint.weight else format_short(mean)
    unit = "steps" if hint.objective == SIZE else "at most"
    return f"{figure} {'on average' if hint.weight else unit}"


def follow(question: Question, own: list[str]) -> dict[str, Any]:
    """The moves and any guess as the game writes them, and what the next reply can be."""
    given = list_given_moves(question.moves)
    game = admit_guesses(_vary(question, own), given, question.guess or None)
    try:
        problem = make_problem(game, rule=question.rule, moves=given)
    except ContradictionError:  # the list may lack the secret
        wider = widen_to_fit(game, given)
        if wider is None:
            raise diagnose(game, given) from None
        game = wider
        problem = make_problem(game, rule=question.rule, moves=given)
    rules, position = problem.rules, problem.position
    found: dict[str, Any] = {"moves": [label_move(game, *move) for move in problem.played]}
    found["over"] = rules.has_ended(position)
    found["command"] = question.write_command("review", own)
    if isinstance(rules, BoardRules):
        found["open"] = list(map(rules.is_open, position))
    elif MAX_NAMED < rules.count(position) <= MAX_LISTED:
        found["names"] = list(map(game.label, rules.candidates(position)))
    if question.guess:
        guess = read_guess(rules, position, question.guess)
        base = rules.base if isinstance(rules, VariantRules) else rules
        start = base.start() if base is not rules else position
        replies = dict.fromkeys(islice(base.list_known_replies(start, guess), MAX_OFFERED * 1000))
        found |= {
            "label": game.label(guess),
            "replies": list(map(base.game.reply_label, replies))[:MAX_OFFERED],
        }
    return found


_matches: dict[Question, NarratedMatch] = {}  # the latest, by the question that would go on with it


def _resume(question: Question, own: list[str]) -> NarratedMatch:
    """From the address. A random oracle is played again from its seed, so that it keeps its secret."""
    game, keywords = _get_game(question, own), question.keywords
    keywords |= {"oracle": question.oracle, "seed": question.seed, "time_limit": THINKING_TIME}
    if question.oracle == "random":
        match = NarratedMatch(game, **keywords)
        with suppress(InputError):
            guesses = (move.partition("=")[0] for move in question.moves)
            if tuple(f"{guess}={match.guess(guess)}" for guess in guesses) == question.moves:
                return match
    return NarratedMatch(game, moves=question.moves, **keywords)


def play(question: Question, own: list[str]) -> dict[str, Any]:
    match = _matches.get(msgspec.structs.replace(question, guess="")) or _resume(question, own)
    if question.guess:
        match.guess(question.guess)
    _matches.clear()
    _matches[
        msgspec.structs.replace(question, guess="", moves=tuple(map("=".join, match.moves)))
    ] = match
    oracle = ["--oracle", "random"] * (question.oracle == "random")
    return {
        "moves": match.moves,
        "over": match.over,
        "lines": [*match.describe_ending(), *match.list_closing_notes()],
        "command": question.write_command("play", own, *oracle),
    }


def review(question: Question, own: list[str]) -> dict[str, Any]:
    moves = fewest.review(
        _get_game(question, own), moves=question.moves, time_limit=REVIEW_TIME, **question.keywords
    )
    return write_cards(_vary(question, own), moves, OBJECTIVES[question.objective])


def preview(question: Question, own: list[str]) -> dict[str, Any]:
    """Refuses what `solve` would, before it is started."""
    keywords = question.keywords
    game = vary(_get_game(question, own), keywords.pop("lies"), keywords.pop("boards"))
    make_problem(game, **keywords, takes_mixed=True)
    return {"command": question.write_command("solve", own, "-o", STRATEGY)}


def solve(question: Question, own: list[str], folder: Path) -> dict[str, Any]:
    options = Options(**question.keywords, moves=question.moves, is_saved_later=True)
    try:
        result = run_search(_get_game(question, own), options)
    except fewest.Interrupted as stop:
        result = stop.result
    if result.strategy:
        with finishing("saving the strategy"):
            for name in (STRATEGY, PAGE):
                save_strategy(
                    get_tree(result.strategy),
                    folder / name,
                    get_game(result.strategy),
                    describe_verdict(result),
                )
    return {
        "lines": str(result).split("\n\n")[1].splitlines(),
        "bounds": [float(result.lower), result.upper and float(result.upper)],
        "optimal": result.optimal,
        "files": [STRATEGY, PAGE] if result.strategy else [],
    }


def prove(question: Question, own: list[str], folder: Path) -> dict[str, Any]:
    """Solves it again with a proof, which is dear, and has the independent checker read both."""
    game = _get_game(question, own)
    result = fewest.solve(game, moves=question.moves, proof=folder / PROOF, **question.keywords)
    verifier = Verifier(game, "compiled", None)
    checked = verifier.verify([require_strategy_or_path(result), folder / PROOF])
    if not checked.valid or verifier.spec is None:
        raise FewestError(f"the check failed: {checked.reason}")
    solving = question.write_command("solve", own, "-o", STRATEGY, "--proof", PROOF)
    named = ["--game", shlex.join(own)] * (question.game == OWN_GAME)
    return {
        "lines": list(describe_verification(checked, verifier.spec, verifier.trees))[1:],
        "files": [PROOF],
        "command": f"{solving} && {shlex.join(['fewest', 'verify', STRATEGY, PROOF, *named])}",
    }
