"""An interactive problem in the Problem Package Format, legacy or 2025-09."""

import inspect
import re
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fewest.contest.kattis import text
from fewest.contest.kattis.cases import (
    Cases,
    choose_sample,
    choose_secrets,
    count_cases,
    name_cases,
)
from fewest.contest.kattis.graph import GraphReferee
from fewest.contest.kattis.intervals import IntervalReferee
from fewest.contest.kattis.referee import Referee
from fewest.contest.kattis.rivals import Rival, find_rivals
from fewest.contest.kattis.script import Step, longest_ending, played, script
from fewest.contest.kattis.table import TableReferee, check_size
from fewest.core.extras import HasLook, get_extra, is_built_in
from fewest.core.game import Game, TableGame
from fewest.core.game_checks import check_signature
from fewest.core.origin import get_arguments
from fewest.core.position_rules import IntervalRules
from fewest.core.problem import make_problem
from fewest.core.rules import RuleName
from fewest.core.table_rules import TableRules
from fewest.search.solve import solve
from fewest.strategy import get_tree
from fewest.util.arguments import require_int
from fewest.util.errors import InputError

TEMPLATES = Path(__file__).parent.parent / "templates" / "kattis"
MAX_GUESSES = 10_000
SEEDS = 1_000_000
USUAL_CODE_LIMIT = 128  # KiB


def files(
    game: Game,
    rule: RuleName,
    max_guesses: int | None,
    threads: int | None,
    short_name: str,
    legacy: bool,
    cases: Cases = None,
) -> dict[str, str | Path]:
    """The text of each file, or where it links to, by its path in the package."""
    if max_guesses is not None:
        max_guesses = require_int("max_guesses", max_guesses, 0, MAX_GUESSES)
    referee = _referee(game, rule)
    count = count_cases(cases, referee.secrets)
    strategy = solve(game, rule=rule, threads=threads).strategy
    if strategy is None:
        raise InputError("too large for a package: the search gives no strategy to replay")
    optimum = int(get_tree(strategy).tally.worst)
    limit = optimum if max_guesses is None else max_guesses
    if limit < optimum:
        raise make_problem(game, rule=rule, max_guesses=limit).no_strategy_error()

    steps = script(referee, get_tree(strategy))
    header = text.tidy(game.header())
    hardest = referee.secret_at(longest_ending(steps))
    sample = choose_sample(referee.secrets, hardest)
    rivals = find_rivals(referee, limit)
    required = [sample] if hardest is None else [sample, hardest]
    fixed = choose_secrets(referee, count, required, [rival.failures for rival in rivals], steps)
    tests = name_cases(fixed)
    shown = next(name for name, line in tests.items() if line == f"secret {sample + 1}")
    interaction = ["<" + header, *played(referee, steps, sample)]
    facts = {
        **referee.data,
        **_description(game),
        "game": game,
        "kind": referee.kind,
        "data": referee.data,
        "confirm": referee.confirm,
        "secret_count": referee.secrets,
        "seeds": SEEDS,
        "sample": sample + 1,
        "rule": rule,
        "legacy": legacy,
        "limit": limit,
        "header": header,
        "first": steps[0].line,
        "last": [line[3:] for line in interaction if line.startswith(">")][-1],
    }
    render = _renderer(facts)
    # The repeats must be legal, and some test must hold a secret that then takes too long.
    can_dawdle = hardest in fixed and rule != "consistent"
    submissions = _submissions(render, steps, limit - optimum + 1 if can_dawdle else 0, referee)
    submissions |= _rival_submissions(render, rivals, set(fixed))
    code = max(len(source) for source in submissions.values()) // 1024 + 1
    statement = "problem_statement" if legacy else "statement"
    validator = "output_validators/interactor" if legacy else "output_validator"
    newer = {
        "solution/solution.en.tex": render("solution.tex", optimum=optimum),
        # Contestants download what a program reads and writes, not the interactor's own input.
        "data/sample/1.in.download": _one_side(interaction, "<"),
        "data/sample/1.ans.download": _one_side(interaction, ">"),
    }
    return {
        "problem.yaml": render(
            "problem.yaml",
            uuid=uuid.uuid4(),  # BAPCtools objects when two folders share one
            well_named=re.fullmatch("[a-z0-9]+", short_name),
            code=2 * code if code > USUAL_CODE_LIMIT else None,
        ),
        f"{statement}/problem.en.tex": render("problem.tex"),
        **({} if legacy else newer),
        f"{validator}/interactor.cpp": render("interactor.cpp"),
        "input_validators/validate.py": render("validate.py"),
        "attachments/testing_tool.py": render("testing_tool.py"),
        # The tools object to two equal cases, unless one is a link.
        "data/sample/1.in": Path("..", f"{shown}.in"),
        "data/sample/1.ans": "",
        "data/sample/1.interaction": "\n".join(interaction) + "\n",
        **{f"data/{name}.in": line + "\n" for name, line in tests.items()},
        **{f"data/{name}.ans": "" for name in tests},
        **{f"submissions/{name}": source for name, source in submissions.items()},
    }


def _referee(game: Game, rule: RuleName) -> Referee:
    if isinstance(game, TableGame) and (size := game.size()):
        check_size(*size)
    rules = make_problem(game, rule=rule, will_search=False).rules
    check_signature(game, Game.header)
    if not rules.unit_costs:
        raise InputError("a package limits the number of guesses, so its game cannot have costs")
    if rules.has_ended(rules.start()) or rules.count(rules.start()) < 2:
        raise InputError("this game leaves nothing to find out, so it makes no problem")
    if isinstance(rules, TableRules):
        return TableReferee(rules)
    if isinstance(rules, IntervalRules):
        return IntervalReferee(rules)
    return GraphReferee(rules)


def _one_side(interaction: list[str], mark: str) -> str:
    return "".join(line[1:] + "\n" for line in interaction if line.startswith(mark))


def _description(game: Game) -> dict[str, Any]:
    """A built-in game's look picks its rules from the templates. Others speak for themselves."""
    kind = type(game)
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", kind.__name__)
    built_in = is_built_in(game)
    drawn = get_extra(game, HasLook)
    look = drawn.look if drawn else None
    has_rules = built_in and (TEMPLATES / "rules" / f"{look}.tex.j2").is_file()
    paragraphs = inspect.cleandoc(kind.__doc__ or "").split("\n\n")
    simple = {} if built_in else get_arguments(game)
    return {
        "title": " ".join(words) if words and (has_rules or not built_in) else "Which One",
        "look": look if has_rules else None,
        "about": [text.tidy(" ".join(each.split())) for each in paragraphs if each],
        "parameters": [
            text.tidy(f"{name} = {value}")
            for name, value in simple.items()
            if isinstance(value, int | float)
        ],
    }


def _submissions(
    render: Callable[..., str], steps: list[Step], repeats: int, referee: Referee
) -> dict[str, str]:
    plan = [(step.line, step.after) for step in steps]
    illegal = "nothing"
    while illegal in referee.data.get("guesses", ()):
        illegal += "-at-all"
    sources = {
        "accepted/optimal.cpp": render("solution.cpp", plan=plan),
        "accepted/optimal.py": render("solution.py", plan=plan, repeats=0, about=None),
        "wrong_answer/illegal_guess.py": render(
            "one_line.py", line=f"? {illegal}", why="Makes a guess that the game does not have."
        ),
        "wrong_answer/lucky_answer.py": render(
            "one_line.py", line=None, why="Names the sample's secret without making a guess."
        ),
    }
    if repeats:
        sources["wrong_answer/too_many_guesses.py"] = render(
            "solution.py", plan=plan, repeats=repeats, about=None
        )
    return sources


def _rival_submissions(
    render: Callable[..., str], rivals: list[Rival], fixed: set[int]
) -> dict[str, str]:
    """The first player of each kind that fails on a fixed secret."""
    sources: dict[str, str] = {}
    for rival in rivals:
        name = f"wrong_answer/{rival.kind}.py"
        if name in sources or fixed.isdisjoint(rival.failures.tolist()):
            continue
        if steps := rival.play():
            plan = [(step.line, step.after) for step in steps]
            sources[name] = render("solution.py", plan=plan, repeats=0, about=rival.about)
    return sources


def _renderer(facts: dict[str, Any]) -> Callable[..., str]:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        tex=text.tex,
        tt=text.typewriter,
        cpp=text.cpp_string,
        strings=text.cpp_strings,
        rows=text.cpp_rows,
        packed=text.packed,
        py=lambda line: repr(line.encode()),
    )
    return lambda name, **more: environment.get_template(f"{name}.j2").render(facts, **more)
