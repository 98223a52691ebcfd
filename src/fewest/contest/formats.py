"""Where each contest system wants a problem's files: Kattis and DOMjudge, Polygon, and CMS."""

import json
import re
import uuid
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from fewest.contest.task import MEGABYTES, Task

Files: TypeAlias = dict[str, str | Path]  # by path: the text, or where it links to

DEFAULT_CODE_LIMIT = 128  # KiB in a submission, unless problem.yaml says otherwise
LEGACY_GROUP = "on_reject: {}\naccept_score: {}\nrange: 0 {}\ngrader_flags: {}\n"
POLYGON_TIME_STEP = 50  # milliseconds


def make_kattis_files(task: Task) -> Files:
    """The Problem Package Format, legacy or 2025-09."""
    legacy, solutions = task.wishes.format == "kattis", list(task.list_solutions())
    kibibytes = max(len(each.source) for each in solutions) // 1024 + 1
    interactor = "output_validators/interactor" if legacy else "output_validator"
    files: Files = {
        "problem.yaml": task.render(
            "problem.yaml",
            legacy=legacy,
            uuid=uuid.uuid4(),  # BAPCtools objects when two folders share one
            well_named=re.fullmatch("[a-z0-9]+", task.wishes.short_name),
            code_limit=2 * kibibytes if kibibytes > DEFAULT_CODE_LIMIT else None,
        ),
        f"{'problem_' if legacy else ''}statement/problem.en.tex": task.render("kattis.tex"),
        f"{interactor}/interactor.cpp": task.make_jury_program("kattis.cpp"),
        "input_validators/validate.py": task.make_jury_program("validate.py"),
        "attachments/testing_tool.py": task.make_jury_program("testing_tool.py"),
        "data/sample/1.interaction": "".join(
            f"{'<>'[written]}{line}\n" for written, line in task.dialogue
        ),
    }
    for verdict, name, source in solutions:
        files[
            f"submissions/{verdict if legacy or verdict == 'accepted' else 'wrong_answer'}/{name}"
        ] = source
    if not legacy:
        files["solution/solution.en.tex"] = task.render("solution.tex")
        # Contestants download what a program reads and writes, not the interactor's own input.
        files["data/sample/1.in.download"] = task.format_sample(written=False)
        files["data/sample/1.ans.download"] = task.format_sample(written=True)
    elif task.wishes.time_limit is not None:  # the legacy problem.yaml has no place for it
        files[".timelimit"] = f"{task.wishes.time_limit:g}\n"
    return files | _make_kattis_cases(task) | _make_kattis_groups(task, legacy=legacy)


def _name_group(task: Task, subtask: int) -> str:
    return f"secret/subtask{subtask:0{len(str(len(task.subtasks)))}}" if subtask else "secret"


def _make_kattis_cases(task: Task) -> Files:
    sample, *hidden = task.plan.cases
    files: Files = {"data/sample/1.in": sample.text, "data/sample/1.ans": ""}
    width = max(2, len(str(len(hidden))))  # cases run in order of name
    for number, case in enumerate(hidden, 1):
        name = f"{_name_group(task, case.subtask)}/{number:0{width}}-{case.name}"
        files |= {f"data/{name}.in": case.text, f"data/{name}.ans": ""}
        if case.text == sample.text:  # the tools object to two equal cases, unless one is a link
            files["data/sample/1.in"] = Path("..", f"{name}.in")
    return files


def _make_kattis_groups(task: Task, *, legacy: bool) -> Files:
    groups = {_name_group(task, at): each.points for at, each in enumerate(task.subtasks, 1)}
    total = sum(groups.values())
    if not groups:
        return {}
    if not legacy:
        rules = {name: (points, "pass-fail") for name, points in groups.items()} | {
            "secret": (total, "sum")
        }
        return {
            f"data/{name}/test_group.yaml": f"max_score: {points}\nscore_aggregation: {rule}\n"
            for name, (points, rule) in rules.items()
        }
    settings = {
        "": ("continue", 0, total, "ignore_sample"),
        "sample/": ("continue", 0, 0, "first_error"),
        "secret/": ("continue", 0, total, "first_error accept_if_any_accepted"),
    } | {f"{name}/": ("break", points, points, "min") for name, points in groups.items()}
    return {
        f"data/{folder}testdata.yaml": LEGACY_GROUP.format(*values)
        for folder, values in settings.items()
    }


def make_polygon_files(task: Task) -> Files:
    """As in a full package that Polygon has built, but for testlib.h and the binaries."""
    solutions, cases = list(task.list_solutions()), task.plan.cases
    # Polygon names a binary for its source, so no two may differ only in their extensions.
    names = [each.name.replace("optimal.py", "optimal_python.py") for each in solutions]
    milliseconds = POLYGON_TIME_STEP * round(1000 * task.facts["time_limit"] / POLYGON_TIME_STEP)
    sections = {"name": task.facts["title"], "input": "", "output": "", "notes": ""}
    for name in ["legend", "interaction", *(["scoring"] if task.subtasks else [])]:
        sections[name] = task.render(f"{name}.tex")
    read, written = task.format_sample(written=False), task.format_sample(written=True)
    properties = sections | {
        "language": "english",
        "inputFile": "stdin",
        "outputFile": "stdout",
        "timeLimit": milliseconds,
        "memoryLimit": MEGABYTES << 20,
        "sampleTests": [
            {
                "input": read,
                "output": written,
                "inputFile": "example.01",
                "outputFile": "example.01.a",
            }
        ],
    }
    files: Files = {
        "problem.xml": task.render(
            "problem.xml", cases=cases, solutions=solutions, names=names, milliseconds=milliseconds
        ),
        "files/interactor.cpp": task.make_jury_program("polygon.cpp"),
        "files/validator.cpp": task.make_jury_program("polygon_validator.cpp"),
        "files/check.cpp": task.make_jury_program("polygon_checker.cpp"),
        "files/testing_tool.py": task.make_jury_program("testing_tool.py"),
        "statements/english/problem.tex": task.render("polygon.tex"),
        "statements/english/problem-properties.json": json.dumps(properties, indent=2) + "\n",
    }
    files |= {
        f"statement-sections/english/{name}.tex": text for name, text in sections.items() if text
    }
    for folder in ("statements", "statement-sections"):
        files |= {f"{folder}/english/example.01": read, f"{folder}/english/example.01.a": written}
    for number, case in enumerate(cases, 1):
        files |= {f"tests/{number:02}": case.text, f"tests/{number:02}.a": "accepted\n"}
    return files | {
        f"solutions/{name}": each.source for name, each in zip(names, solutions, strict=True)
    }


def make_cms_files(task: Task) -> Files:
    """A Communication task in the layout that CMS calls italy_yaml."""
    counts = Counter(case.subtask for case in task.plan.cases)
    groups = [[each.points, counts[at]] for at, each in enumerate([task.whole, *task.subtasks])]
    files: Files = {
        "task.yaml": task.render("task.yaml", groups=groups),
        "Makefile": task.render("Makefile"),
        "check/manager.cpp": task.make_jury_program("cms.cpp"),
        "statement/statement.tex": task.render("cms.tex"),
        "att/testing_tool.py": task.make_jury_program("testing_tool.py"),
    }
    for number, case in enumerate(task.plan.cases):
        files |= {f"input/input{number}.txt": case.text, f"output/output{number}.txt": ""}
    return files | {
        f"sol/{verdict}-{name}": source for verdict, name, source in task.list_solutions()
    }


LAYOUTS: dict[str, Callable[[Task], Files]] = {
    "kattis": make_kattis_files,
    "kattis-2025": make_kattis_files,
    "polygon": make_polygon_files,
    "cms": make_cms_files,
}
