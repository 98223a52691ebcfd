"""The command line: one thin module for each command, which is imported only when that is run."""

import atexit
import gc
import io
import os
import pkgutil
import sys
from pathlib import Path

import click

from fewest.cli.output import (
    ReaderLeftError,
    complain,
    discard,
    say,
    showing_progress,
    showing_warnings,
)
from fewest.util.arguments import require_choice
from fewest.util.errors import FewestError, InputError

# Exit statuses.
SUCCESS = 0
ANSWER_IS_NO = 1
BAD_INPUT = 2
INTERRUPTED = 130


COMMANDS = {
    "serve": "Open the app in your browser.",
    "games": "List the games, their parameters and their named strategies.",
    "solve": "Find an optimal strategy.",
    "key": "Make an identification key from a table.",
    "diagnose": "Give the fewest tests that tell each thing of a table from the others.",
    "distill": "State an optimal strategy as a rule with exceptions.",
    "show": "Draw a saved strategy, or tell a proof.",
    "verify": "Check saved strategies and proofs, without the solver.",
    "sample": "Print games between a best player and a best oracle.",
    "score": "Play a strategy on every secret, or on a sample.",
    "assist": "Say what to guess; you type the replies.",
    "play": "Be the oracle; you guess.",
    "review": "Grade each move of a game.",
    "judge": "Be the oracle for a program.",
    "package": "Write an interactive contest problem.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        require_choice("command", cmd_name, COMMANDS)
        return _load_command(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


def _load_command(name: str) -> click.Command:
    command: click.Command = pkgutil.resolve_name(f"fewest.cli.{name}:{name}")
    command.help = COMMANDS[name]
    return command


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Try: fewest solve tower",
)
@click.version_option(package_name="fewest", message="fewest %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """How few guesses are enough? Exact, proved strategies for guessing games."""
    if context.invoked_subcommand is None:
        say(context.get_help())


def run(arguments: list[str]) -> int:
    """Runs a command, and returns its exit status."""
    try:
        with (
            showing_progress(),
            showing_warnings(),
            app.make_context("fewest", list(arguments)) as context,
        ):
            app.invoke(context)
    except click.exceptions.Exit as ended:
        return ended.exit_code
    except click.NoSuchOption as error:
        complain(_describe_unknown_option(error))
        return BAD_INPUT
    except click.ClickException as error:
        complain(error.format_message())
        return BAD_INPUT
    except ReaderLeftError:
        return ANSWER_IS_NO
    except FewestError as error:
        complain(str(error))
        return BAD_INPUT if isinstance(error, InputError) else ANSWER_IS_NO
    except MemoryError:
        complain("out of memory: give a smaller --memory, or fewer --threads")
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except OSError as error:
        discard(sys.stdout)  # Click writes the help itself
        if isinstance(error, BrokenPipeError):
            return ANSWER_IS_NO
        complain(str(error))
        return BAD_INPUT
    return SUCCESS


def _describe_unknown_option(error: click.NoSuchOption) -> str:
    name = error.option_name.lstrip("-")
    of_others = (param.opts for command in map(_load_command, COMMANDS) for param in command.params)
    import difflib

    # Click counts the dashes, by which any two short names are alike.
    is_near = difflib.get_close_matches(name, [each[2:] for each in error.possibilities or ()])
    if is_near or len(name) <= 1 or any(error.option_name in opts for opts in of_others):
        return error.format_message()
    return f"{error.message} A game's own parameters are written {name}=VALUE."


def run_process(arguments: list[str]) -> int:
    """`run`, in a process that does nothing else."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start idle threads
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the shell closed it
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    encoding = "utf-8" if sys.platform == "win32" else None  # its pipes would get a code page
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")
    atexit.register(_skip_last_collection)
    return run(arguments)


def _skip_last_collection() -> None:
    """It takes a sixth of a small command. A user's own objects may have files to flush, though."""
    from fewest.games.loader import has_run_user_code  # which --help need not wait for

    if not has_run_user_code():
        gc.freeze()
