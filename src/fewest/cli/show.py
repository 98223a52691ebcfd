from typing import Annotated

from typer import Argument, Option

from fewest.cli import options as o
from fewest.cli.output import say


def show(
    file: Annotated[str, Argument(metavar="FILE", help="A saved strategy.")],
    format: Annotated[str, Option(metavar="tree|paths", help="How to draw it.")] = "tree",
    depth: Annotated[int | None, Option(metavar="K", help="Stop after this many guesses.")] = None,
    output: o.Output = None,
) -> None:
    """Print or draw a saved strategy."""
    from fewest.formats.files import check_writable, writing
    from fewest.formats.show import drawing

    if output is None:
        say(drawing(file, format, depth))
        return
    check_writable(output, sparing=[file])
    with writing(output) as saved:
        saved.writelines(f"{line}\n".encode() for line in drawing(file, format, depth))
