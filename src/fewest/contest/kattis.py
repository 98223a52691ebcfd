"""An interactive problem in the Problem Package Format, legacy or 2025-09."""

import inspect
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fewest.contest.cases import (
    Cases,
    Replay,
    choose_sample,
    choose_secrets,
    count_cases,
    find_failures,
    name_cases,
)
from fewest.contest.programs import (
    TEMPLATES,
    make_accepted,
    make_interactor,
    make_one_liners,
    make_python_program,
    make_rivals,
    make_wasteful,
)
from fewest.contest.referees import (
    GraphReferee,
    IntervalReferee,
    Referee,
    normalize_line,
    spell_label,
)
from fewest.contest.table_referee import TableReferee, check_size
from fewest.model.game import Game, TableGame, get_arguments, get_saved_name, is_built_in
from fewest.model.game_checks import check_signature
from fewest.model.problem import make_problem
from fewest.model.rules import RuleName
from fewest.model.table_rules import TableRules
from fewest.model.tree import Tree
from fewest.render.strategy import get_tree
from fewest.search.solve import solve
from fewest.util.arguments import require_int
from fewest.util.errors import InputError

MAX_GUESSES = 10_000
DEFAULT_CODE_LIMIT = 128  # KiB in a submission, unless problem.yaml says otherwise
CAMEL_CASE_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
TEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    # plasTeX, which makes the web page, drops these two commands; it is no e-TeX.
    "'": r"\ifdefined\eTeXversion\textquotesingle\else'\fi{}",
    "`": r"\ifdefined\eTeXversion\textasciigrave\else`\fi{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: sign + "{}" for sign in "-,"},  # two of either would join into one sign
}


def make_kattis_files(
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
    referee = _make_referee(game, rule)
    case_count = count_cases(cases, referee.secret_count)
    strategy = solve(game, rule=rule, threads=threads).strategy
    if strategy is None:
        raise InputError("too large for a package: the search gives no strategy to replay")
    tree = get_tree(strategy)
    limit = int(tree.tally.worst) if max_guesses is None else max_guesses
    if limit < tree.tally.worst:
        raise make_problem(game, rule=rule, max_guesses=limit).no_strategy_error()
    return _Package(referee, rule, tree, limit, case_count, legacy).make_files(short_name)


def _make_referee(game: Game, rule: RuleName) -> Referee:
    size = game.size() if isinstance(game, TableGame) else None
    if size:  # refuses a huge game before its secrets are listed
        check_size(*size)
    rules = make_problem(game, rule=rule).rules
    check_signature(game, Game.header)
    if not rules.unit_costs:
        raise InputError("a package limits the number of guesses, so its game cannot have costs")
    if rules.has_ended(rules.start()) or rules.count(rules.start()) < 2:
        raise InputError("this game leaves nothing to find out, so it makes no problem")
    if isinstance(rules, TableRules):
        return TableReferee(rules)
    if rules.has_intervals:
        return IntervalReferee(rules)
    return GraphReferee(rules)


class _Package:
    """A solved game, with the secrets that are chosen to test programs on."""

    def __init__(
        self,
        referee: Referee,
        rule: RuleName,
        tree: Tree,
        limit: int,
        case_count: int,
        legacy: bool,
    ) -> None:
        self.referee, self.rule, self.limit, self.legacy = referee, rule, limit, legacy
        self.optimum = int(tree.tally.worst)
        self.optimal = Replay(referee, tree.nodes)
        self.header = normalize_line(referee.rules.game.header())
        self.hardest = referee.find_secret(self.optimal.find_deepest_position())
        self.sample = choose_sample(referee.secret_count, self.hardest)
        self.failures = find_failures(referee, limit)
        required = [self.sample] if self.hardest is None else [self.sample, self.hardest]
        failures = list(self.failures.values())
        self.secrets = choose_secrets(case_count, required, failures, self.optimal)
        self.sample_turns, self.sample_answer = self.optimal.play(self.sample)

    def make_files(self, short_name: str) -> dict[str, str | Path]:
        facts = self._gather_facts()
        sources = self._make_submissions()
        return {
            "problem.yaml": _make_metadata(facts, short_name, max(map(len, sources.values()))),
            **self._make_documents(facts),
            **self._make_judging_programs(facts),
            **self._make_cases(),
            **self._make_sample_interaction(),
            **{f"submissions/{path}": source for path, source in sources.items()},
        }

    def _gather_facts(self) -> dict[str, Any]:
        """What the documents may mention, and the values of the programs' constants."""
        referee = self.referee
        return {
            **referee.constants,
            **_describe_game(referee.rules.game),
            "kind": referee.kind,
            "confirm": referee.confirm,
            "secret_count": referee.secret_count,
            "sample_secret": self.sample + 1,
            "sample_answer": self.sample_answer,
            "first_guess": spell_label(self.optimal.nodes[0].guess or ""),
            "header": self.header,
            "rule": self.rule,
            "optimum": self.optimum,
            "max_guesses": self.limit,
            "legacy": self.legacy,
        }

    def _make_documents(self, facts: dict[str, Any]) -> dict[str, str]:
        statement = _render_document("problem.tex", facts)
        if self.legacy:
            return {"problem_statement/problem.en.tex": statement}
        return {
            "statement/problem.en.tex": statement,
            "solution/solution.en.tex": _render_document("solution.tex", facts),
        }

    def _make_judging_programs(self, facts: dict[str, Any]) -> dict[str, str]:
        kind = self.referee.kind
        folder = "output_validators/interactor" if self.legacy else "output_validator"
        validator = make_python_program("input_validator/validate.py", facts)
        testing_tool = make_python_program("testing_tool/testing_tool.py", facts, kind)
        return {
            **{f"{folder}/{name}": text for name, text in make_interactor(kind, facts).items()},
            "input_validators/validate.py": validator,
            "attachments/testing_tool.py": testing_tool,
        }

    def _make_cases(self) -> dict[str, str | Path]:
        files: dict[str, str | Path] = {"data/sample/1.ans": ""}
        for name, line in name_cases(self.secrets).items():
            files[f"data/{name}.in"] = line + "\n"
            files[f"data/{name}.ans"] = ""
            if line == f"secret {self.sample + 1}":
                # The tools object to two equal cases, unless one is a link.
                files["data/sample/1.in"] = Path("..", f"{name}.in")
        return files

    def _make_sample_interaction(self) -> dict[str, str]:
        read, written, interaction = f"{self.header}\n", "", f"<{self.header}\n"
        for line, reply in self.sample_turns:
            written += f"{line}\n"
            interaction += f">{line}\n"
            if reply is not None:
                read += f"{reply}\n"
                interaction += f"<{reply}\n"
        files = {"data/sample/1.interaction": interaction}
        if not self.legacy:
            # Contestants download what a program reads and writes, not the interactor's own input.
            files["data/sample/1.in.download"] = read
            files["data/sample/1.ans.download"] = written
        return files

    def _make_submissions(self) -> dict[str, str]:
        sources = make_accepted(self.optimal)
        sources |= make_one_liners(self.referee, self.sample_answer)
        # The repeats must be legal, and some test must hold a secret that then takes too long.
        if self.rule != "consistent" and self.hardest in self.secrets:
            sources |= make_wasteful(self.optimal, self.limit - self.optimum + 1)
        sources |= make_rivals(self.referee, self.failures, self.limit, set(self.secrets))
        return sources


def _make_metadata(facts: dict[str, Any], short_name: str, longest_submission: int) -> str:
    kibibytes = longest_submission // 1024 + 1
    metadata = {
        "uuid": uuid.uuid4(),  # BAPCtools objects when two folders share one
        "well_named": re.fullmatch("[a-z0-9]+", short_name),
        "code_limit": 2 * kibibytes if kibibytes > DEFAULT_CODE_LIMIT else None,
    }
    return _render_document("problem.yaml", facts | metadata)


def _render_document(name: str, facts: Mapping[str, Any]) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(tex=_escape_tex, tt=_format_typewriter)
    return environment.get_template(f"{name}.j2").render(facts)


def _describe_game(game: Game) -> dict[str, Any]:
    """A built-in game may have a template of its rules. Others have a docstring and parameters."""
    rules = _find_rules_template(game)
    words = CAMEL_CASE_WORD.findall(type(game).__name__)
    has_title = words and (rules or not is_built_in(game))
    paragraphs = inspect.cleandoc(type(game).__doc__ or "").split("\n\n")
    arguments = {} if is_built_in(game) else get_arguments(game)
    return {
        "game": game,
        "title": " ".join(words) if has_title else "Which One",
        "built_in_rules": rules,
        "about": [normalize_line(" ".join(each.split())) for each in paragraphs if each],
        "parameters": [
            normalize_line(f"{name} = {value}")
            for name, value in arguments.items()
            if isinstance(value, int | float)
        ],
    }


def _find_rules_template(game: Game) -> str | None:
    name = f"rules/{get_saved_name(type(game))}.tex.j2"
    return name if is_built_in(game) and (TEMPLATES / name).is_file() else None


def _escape_tex(text: str) -> str:
    return "".join(map(_escape_tex_character, text))


def _escape_tex_character(character: str) -> str:
    """Letters past Latin-1 are named by code point, because pdfLaTeX has no glyphs for them."""
    if character.isascii() or (character.isalpha() and "À" <= character <= "ÿ"):
        return TEX_ESCAPES.get(character, character)
    return f"[U+{ord(character):04X}]"


def _format_typewriter(text: str) -> str:
    return rf"\texttt{{{_escape_tex(text)}}}" if text else "an empty line"
