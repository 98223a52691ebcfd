from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import note, say, say_json, saying_afterwards
from fewest.games.loader import names_python_file, split_file_name
from fewest.model.extras import get_vocabulary
from fewest.model.game import Game, get_origin
from fewest.model.problem import check_options
from fewest.model.rules import has_unit_costs
from fewest.play.score import describe_score
from fewest.search.solve import SAVED
from fewest.util.errors import FewestError, InputError
from fewest.util.files import check_writable

KEYS = ("games", "wrong", "worst", "total", "average")


@click.command()
@options.game
@click.option(
    "--strategy",
    required=True,
    metavar="NAME|FILE",
    help="A name from `fewest games`, a saved strategy, a list of games, or FILE.py.",
)
@click.option("--sample", type=options.Whole(), metavar="K", help="Play K random secrets.")
@options.seed
@click.option("--ioi", is_flag=True, help="Grade on the four subtasks of IOI 2010.")
@options.together(options.rule, options.variant, options.max_guesses, options.first, options.moves)
@click.option("-o", "--output", metavar="FILE", help="Save what was played as a strategy.")
@options.together(options.objective, options.json)
def score(
    game: Game,
    strategy: str,
    ioi: bool,
    output: str | None,
    objective: Any,
    json: bool,
    **keywords: Any,
) -> None:

    if output is not None:
        _check_output(output, game, strategy, ioi or keywords["sample"] is not None)
    player = options.load_strategy(strategy)
    if ioi:
        _grade(game, player, json, **keywords)
        return
    check_options(objective, keywords["rule"], keywords["max_guesses"])
    played, scored = None, keywords
    if objective == "losses":  # only a Strategy can say that it plays on past the cap
        played = _record(game, player, objective, **keywords)
        scored = keywords | {"first": None, "moves": ()}
    result = fewest.score(game, played or player, **scored)

    def say_result() -> None:
        if json:
            say_json(result, *KEYS, "histogram", "message", "lost", "chance")
        else:
            say(describe_score(result, not has_unit_costs(game), get_vocabulary(game)))

    with saying_afterwards(say_result):
        if output is not None and not result.wrong:
            (played or _record(game, player, objective, **keywords)).save(output)
    if result.wrong:
        unsaved = "" if output is None else f"; {output} is not written"
        raise FewestError(f"the strategy failed: {result.message}{unsaved}")
    if output is not None and not json:
        note(SAVED.format(output))


def _check_output(path: str, game: Game, strategy: str, is_sample: bool) -> None:

    if is_sample:
        raise InputError("-o saves a whole strategy, so it cannot be used with --sample or --ioi")
    file = split_file_name(strategy)[0] if names_python_file(strategy) else strategy
    check_writable(path, sparing=[*get_origin(game).files, file])


def _record(
    game: Game, player: Any, objective: Any, sample: Any, seed: Any, **question: Any
) -> Any:
    return fewest.record(game, player, objective=objective, **question)


def _grade(game: Game, strategy: Any, json: bool, seed: int | None, **keywords: Any) -> None:
    from fewest.contest.ioi import check_contest_options, describe_contest

    check_contest_options(game, keywords)
    graded = fewest.score_ioi(strategy, seed=seed)
    if json:
        say_json(graded, "points", *KEYS, subtasks=[vars(each) for each in graded.subtasks])
    else:
        say(describe_contest(graded))
