from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import say, say_json
from fewest.model.game import Game


class WithProgram(click.Command):
    """Everything after -- is the program's, untouched."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        asks_help = not args or {"-h", "--help"} & set(args[:end])
        if not args[end + 1 :] and not asks_help:
            raise click.UsageError("give the program after --, as in: -- python player.py")
        ctx.meta["program"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "-- COMMAND..."]


@click.command(cls=WithProgram)
@options.game_with_sizes
@options.games
@click.option("--oracle", metavar="thorough|adversary|random|every", help="[thorough]")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Wall time for one game [5].")
@click.option(
    "--sample",
    type=options.Whole(),
    metavar="K",
    help="Random secrets [thorough: 500; random: 20].",
)
@options.together(options.seed, options.rule, options.variant, options.max_guesses)
@options.together(options.threads, options.json)
def judge(game: Game, json: bool, **keywords: Any) -> None:
    program = click.get_current_context().meta["program"]
    judged = fewest.judge(game, program, **options.drop_unset(keywords))
    if json:
        say_json(judged, "verdict", "games", "worst", "complete", "message")
    else:
        say([judged.verdict, judged.message])
    if judged.verdict != "accepted":
        raise click.exceptions.Exit(1)
