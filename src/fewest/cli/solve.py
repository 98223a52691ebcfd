from fewest.cli import options as o
from fewest.cli.output import note, say, say_json

KEYS = ("lower", "upper", "optimal", "secrets", "first", "worst", "total", "average", "histogram")


def solve(
    game: o.GameName,
    parameters: o.Parameters = None,
    objective: o.Objective = "worst",
    rule: o.Rule = "any",
    max_guesses: o.MaxGuesses = None,
    first: o.First = None,
    moves: o.Moves = None,
    output: o.Output = None,
    json: o.Json = False,
) -> None:
    """Find an optimal strategy."""
    import fewest
    from fewest.formats.files import check_writable
    from fewest.formats.words import result_in_words

    if output is not None:
        check_writable(output)
    result = fewest.solve(
        o.game_named(game, parameters), **o.question(objective, rule, max_guesses, first, moves)
    )
    if json:
        say_json(result, *KEYS, "nodes", "seconds")
    else:
        say(result_in_words(result))
    if output is not None and result.strategy:
        result.strategy.save(output)
        if not json:
            note(f"Saved the strategy in {output}.")
