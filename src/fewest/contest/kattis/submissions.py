"""A package's example submissions. Each function returns their texts by path."""

from fewest.contest.kattis.referee import Referee
from fewest.contest.kattis.rivals import Rival, trace_player
from fewest.contest.kattis.sources import make_cpp_program, make_python_program
from fewest.contest.kattis.steps import Step


def make_accepted(steps: list[Step]) -> dict[str, str]:
    about = "Plays a strategy whose worst case is the least possible."
    return {
        "accepted/optimal.cpp": make_cpp_program(
            "submissions/solution.cpp", {"steps": _encode_steps(steps)}
        ),
        "accepted/optimal.py": _make_replayer(about, steps),
    }


def make_one_liners(referee: Referee, sample_answer: str) -> dict[str, str]:
    illegal = "nothing"
    while illegal in referee.constants.get("guesses", ()):
        illegal += "-at-all"
    return {
        "wrong_answer/illegal_guess.py": _make_one_liner(
            "Makes a guess that the game does not have.", f"? {illegal}"
        ),
        "wrong_answer/lucky_answer.py": _make_one_liner(
            "Names the sample's secret without making a guess.", f"! {sample_answer}"
        ),
    }


def make_wasteful(steps: list[Step], repeats: int) -> dict[str, str]:
    about = (
        "Repeats its first guess and then plays best, so its longest game takes one guess too many."
    )
    return {"wrong_answer/too_many_guesses.py": _make_replayer(about, steps, repeats)}


def make_rivals(
    referee: Referee, rivals: list[Rival], limit: int, secrets: set[int]
) -> dict[str, str]:
    """The first player of each kind that fails on one of the secrets, and is small enough to ship."""
    sources: dict[str, str] = {}
    for rival in rivals:
        path = f"wrong_answer/{rival.player.kind}.py"
        if path in sources or secrets.isdisjoint(rival.failures.tolist()):
            continue
        steps = rival.steps or trace_player(referee.rules, rival.player, limit)
        if steps is not None:
            about = f"{rival.player.about}, and so runs out of guesses on some secrets."
            sources[path] = _make_replayer(about, steps)
    return sources


def _make_one_liner(about: str, line: str) -> str:
    return make_python_program("submissions/one_line.py", {"about": about, "line": line})


def _make_replayer(about: str, steps: list[Step], repeats: int = 0) -> str:
    constants = {"about": about, "repeats": repeats, "steps": _encode_steps(steps)}
    return make_python_program("submissions/solution.py", constants)


def _encode_steps(steps: list[Step]) -> list[str]:
    """A step is its line, then each reply and the step that it leads to, with tabs between."""
    return [
        step.line + "".join(f"\t{reply}\t{number}" for reply, number in step.next_steps.items())
        for step in steps
    ]
