import click

from fewest.cli import options
from fewest.cli.output import say
from fewest.explain.show import render_lines
from fewest.util.errors import InputError
from fewest.util.files import check_writable, recording_reads, writing
from fewest.util.wording import quote


@click.command()
@click.argument("file")
@click.option(
    "--format",
    help="tree, paths, key, md, key-html, dot, svg or html. Default: as -o ends, or tree.",
)
@click.option("--depth", type=options.Whole(), metavar="K", help="Stop after this many guesses.")
@options.python_game
@options.seed
@options.output
def show(
    file: str,
    format: str | None,
    depth: int | None,
    game: str | None,
    seed: int | None,
    output: str | None,
) -> None:

    suffix = (output or "").rpartition(".")[2].lower()
    format = format or (suffix if suffix in ("dot", "svg", "html", "md") else "tree")
    if output is None:
        say(render_lines(file, format, depth, game, seed))
        return
    if suffix in ("pdf", "png", "jpg", "jpeg", "docx"):
        raise InputError(f"{quote(output)} cannot be written as {suffix}: use .svg or .html")
    with recording_reads() as inputs:
        lines = list(render_lines(file, format, depth, game, seed))
    check_writable(output, sparing=[file, *inputs])
    with writing(output) as saved:
        saved.writelines(f"{line}\n".encode() for line in lines)
