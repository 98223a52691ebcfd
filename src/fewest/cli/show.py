import click

from fewest.cli import options
from fewest.cli.output import say


@click.command()
@click.argument("file")
@click.option("--format", default="tree", help="tree (the default), paths, key, dot, svg or html.")
@click.option("--depth", type=int, metavar="K", help="Stop after this many guesses.")
@options.python_game
@options.output
def show(file: str, format: str, depth: int | None, game: str | None, output: str | None) -> None:
    """Draw a saved strategy, or tell a proof."""
    from fewest.formats.files import check_writable, writing
    from fewest.play.show import drawing

    if output is None:
        say(drawing(file, format, depth, game))
        return
    check_writable(output, sparing=[file])
    with writing(output) as saved:
        saved.writelines(f"{line}\n".encode() for line in drawing(file, format, depth, game))
