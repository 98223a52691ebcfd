"""The command line: one thin module a command. Each imports its work late, so --help is quick."""

import io
import os
import sys
from typing import Annotated, NoReturn

import typer

from fewest.cli import games, sample, show, solve, verify
from fewest.cli.output import complain, showing_progress
from fewest.model.errors import FewestError, InputError

NO, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Try: fewest solve tower",
)
for command in (games.games, solve.solve, show.show, verify.verify, sample.sample):
    app.command()(command)


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """How few guesses are enough? Exact, proved strategies for guessing games."""
    if version:
        from importlib import metadata

        print("fewest", metadata.version("fewest"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def run(arguments: list[str]) -> int:
    """Runs a command, and returns its exit status."""
    try:
        with showing_progress():
            status = app(arguments, prog_name="fewest", standalone_mode=False)
            sys.stdout.flush()
    except typer.TyperException as error:
        complain(error.format_message())
        return BAD_INPUT
    except FewestError as error:
        complain(str(error))
        return BAD_INPUT if isinstance(error, InputError) else NO
    except MemoryError:
        complain("out of memory")
        return BAD_INPUT
    except KeyboardInterrupt:
        status = INTERRUPTED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # drop what is unwritten
        if isinstance(error, BrokenPipeError):
            return NO
        complain(str(error))
        return BAD_INPUT
    if status == INTERRUPTED:
        complain("interrupted")
    return status or 0


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start threads that we never use
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    sys.exit(run(sys.argv[1:]))
