import click

import fewest
from fewest.cli import options


@click.command()
@click.argument("game", metavar="[GAME [NAME=VALUE]...]", nargs=-1)
@click.option("--port", type=options.Whole(), metavar="N", help="0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(game: tuple[str, ...], port: int | None, no_browser: bool) -> None:
    fewest.serve(*game, port=port, browser=not no_browser)
