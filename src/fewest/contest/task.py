"""An interactive problem in no particular format: its limits, test cases, programs and facts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fewest.contest.cases import Replay
from fewest.contest.families import Family
from fewest.contest.plan import Cases, Plan
from fewest.contest.programs import make_cpp_program, make_python_program
from fewest.contest.sizes import Limits, Subtask, divide_by_size, look_up, parse_subtask
from fewest.contest.statement import describe_game, render_document
from fewest.model.problem import make_problem
from fewest.model.rules import RuleName
from fewest.util.errors import InputError

MEGABYTES = 256
TIME_LIMIT = 3.0


class Solution(NamedTuple):
    verdict: str  # "accepted", "wrong_answer", or "partially_accepted" if it passes some subtasks
    name: str
    source: str


class Wishes(NamedTuple):
    """What the setter has asked for."""

    short_name: str
    format: str
    rule: RuleName
    max_guesses: int | None
    cases: Cases
    games: int | None
    subtasks: Sequence[str]
    time_limit: float | None


class Task:
    def __init__(self, family: Family, wishes: Wishes) -> None:
        self.family, self.wishes = family, wishes
        sizes, limit = family.sizes, wishes.max_guesses
        limits = _drop_repeats(family.optima) if limit is None else {sizes.values[0]: limit}
        self.whole = whole = Subtask(0, sizes.values, limits)
        self.subtasks = [parse_subtask(text, sizes.name, whole) for text in wishes.subtasks]
        if wishes.format == "cms" and not self.subtasks:
            self.subtasks = divide_by_size(whole)
        for subtask in [whole, *self.subtasks]:
            self._check(subtask)
        self.plan = Plan(
            family,
            self.subtasks or [whole],
            wishes.cases,
            wishes.games,
            is_scored=bool(self.subtasks),
        )
        # Whether the program writes each line, and the line.
        self.dialogue = list(self._play_sample())
        self.facts = self._gather_facts()

    def _check(self, subtask: Subtask) -> None:
        family, sizes = self.family, subtask.sizes
        starts = [size for size in (sizes[0], *family.optima) if size in sizes]
        if family.count_secrets(sizes) == len(sizes) or not any(
            look_up(family.optima, s) for s in starts
        ):
            if subtask is not self.whole:
                raise InputError(
                    f"a subtask up to {family.sizes.name}={sizes[-1]} leaves nothing to find out"
                )
            raise InputError("this game leaves nothing to find out, so it makes no problem")
        for size in starts:
            limit = subtask.get_limit(size)
            if limit < look_up(family.optima, size):
                game = family.sizes.make_game(size)
                error = make_problem(
                    game, rule=self.wishes.rule, max_guesses=limit
                ).no_strategy_error()
                raise (
                    type(error)(f"with {family.sizes.name}={size}, {error}")
                    if family.sizes.vary
                    else error
                )

    def _play_sample(self) -> Iterator[tuple[bool, str]]:
        if self.plan.max_games > 1:
            yield False, str(len(self.plan.sample))
        for size, secret in self.plan.sample:
            yield False, self.family.make_header(size)
            for line, reply in self.family.play(size, secret)[0]:
                yield True, line
                if reply is not None:
                    yield False, reply

    def format_sample(self, *, written: bool) -> str:
        """What the program writes, or what it reads."""
        return "".join(f"{line}\n" for is_written, line in self.dialogue if is_written == written)

    def _gather_facts(self) -> dict[str, Any]:
        """What the documents may mention. A game's numbers and labels are those of its largest size."""
        family, wishes, sizes, limits = (
            self.family,
            self.wishes,
            self.family.sizes,
            self.whole.limits,
        )
        greatest = sizes.values[-1]
        turns, _ = family.play(greatest, 0)
        ends = [size - 1 for size in list(limits)[1:]] + [greatest]
        return {
            **family.data.get(greatest, {}),
            **describe_game(sizes.make_game(greatest), sizes.name if sizes.vary else ""),
            "kind": family.kind,
            "confirm": family.confirm,
            "header": family.make_header(greatest),
            "first_guess": turns[0][0][2:],
            "sample_answer": family.play(*self.plan.sample[0])[1],
            "dialogue": self.dialogue,
            "least": sizes.values[0],
            "greatest": greatest,
            "optimum": look_up(family.optima, greatest),
            "limits": list(zip(limits, ends, limits.values(), strict=True)),
            "subtasks": self.subtasks,
            "max_games": self.plan.max_games,
            "rule": wishes.rule,
            "short_name": wishes.short_name,
            "time_limit": float(wishes.time_limit or TIME_LIMIT),
            "megabytes": MEGABYTES,
        }

    def render(self, name: str, **more: Any) -> str:
        return render_document(name, self.facts | more, self.wishes.format)

    def make_jury_program(self, name: str) -> str:
        """One in C++ from the templates' folder `interactor`, or in Python from `tools`."""
        subtasks, data = [self.whole, *self.subtasks], self.family.data
        constants = {
            "max_games": self.plan.max_games,
            "sizes": [[each.sizes[0], each.sizes[-1]] for each in subtasks],
            "limits": [[n for step in each.limits.items() for n in step] for each in subtasks],
            "secret_counts": [each["secret_count"] for each in data.values()],
            "title": self.facts["title"],
            "sample": self.plan.cases[0].text,
            "confirm": self.family.confirm,
        }
        if name.endswith(".py"):
            return make_python_program(f"tools/{name}", constants, self.family.kind, data)
        return make_cpp_program(f"interactor/{name}", constants, self.family.kind, data)

    def list_solutions(self) -> Iterator[Solution]:
        family, chosen = self.family, self.plan.chosen
        best = self._describe_player(
            "Plays a strategy whose worst case is the least possible.", family.replays
        )
        path = f"submissions/{family.template}"
        yield Solution("accepted", "optimal.cpp", make_cpp_program(f"{path}.cpp", best))
        yield Solution("accepted", "optimal.py", make_python_program(f"{path}.py", best))
        yield from self._list_one_liners()
        slacks = [family.find_slack(*each) for each in chosen]
        if None not in slacks:
            about = (
                "Repeats its first guess and then plays best, so its longest game takes too many."
            )
            wasteful = best | {"about": about, "repeats": max(filter(None, slacks), default=0) + 1}
            yield Solution(
                "wrong_answer", "too_many_guesses.py", make_python_program(f"{path}.py", wasteful)
            )
        for loser in family.list_losers(chosen):
            constants = self._describe_player(loser.about, loser.replays)
            yield Solution(
                "wrong_answer" if loser.fails_all else "partially_accepted",
                f"{loser.name}.py",
                make_python_program(f"submissions/{loser.template}.py", constants),
            )

    def _describe_player(self, about: str, replays: Mapping[int, Replay]) -> dict[str, Any]:
        steps = [""]
        for size, replay in replays.items():
            steps[0] += f"\t{self.family.make_header(size)}\t{len(steps)}"
            steps += replay.encode(len(steps))
        return {"about": about, "repeats": 0, "max_games": self.plan.max_games, "steps": steps}

    def _list_one_liners(self) -> Iterator[Solution]:
        illegal = "nothing"
        while any(illegal in data["guesses"] for data in self.family.data.values()):
            illegal += "-at-all"
        for name, about, line in [
            ("illegal_guess.py", "Makes a guess that the game does not have.", f"? {illegal}"),
            (
                "lucky_answer.py",
                "Names the sample's secret without making a guess.",
                f"! {self.facts['sample_answer']}",
            ),
        ]:
            source = make_python_program("submissions/one_line.py", {"about": about, "line": line})
            yield Solution("wrong_answer", name, source)


def _drop_repeats(limits: Limits) -> Limits:
    before = [None, *limits.values()]
    return {
        size: limit
        for (size, limit), last in zip(limits.items(), before, strict=False)
        if limit != last
    }
