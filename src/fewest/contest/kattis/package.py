"""An interactive problem in the Problem Package Format, legacy or 2025-09."""

import re
import uuid
from pathlib import Path
from typing import Any

from fewest.contest.kattis import submissions
from fewest.contest.kattis.cases import (
    Cases,
    choose_sample,
    choose_secrets,
    count_cases,
    name_cases,
)
from fewest.contest.kattis.documents import describe_game, render_document
from fewest.contest.kattis.graph import GraphReferee
from fewest.contest.kattis.intervals import IntervalReferee
from fewest.contest.kattis.lines import normalize_line
from fewest.contest.kattis.referee import Referee
from fewest.contest.kattis.rivals import find_rivals
from fewest.contest.kattis.sources import make_interactor, make_python_program
from fewest.contest.kattis.steps import find_deepest_position, list_steps, play_secret
from fewest.contest.kattis.table import TableReferee, check_size
from fewest.model.game import Game, TableGame
from fewest.model.game_checks import check_signature
from fewest.model.position_rules import IntervalRules
from fewest.model.problem import make_problem
from fewest.model.rules import RuleName
from fewest.model.table_rules import TableRules
from fewest.model.tree import Tree
from fewest.search.solve import solve
from fewest.strategy import get_tree
from fewest.util.arguments import require_int
from fewest.util.errors import InputError

MAX_GUESSES = 10_000
DEFAULT_CODE_LIMIT = 128  # KiB in a submission, unless problem.yaml says otherwise


def make_files(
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
    if isinstance(rules, IntervalRules):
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
        self.steps = list_steps(referee.rules, tree)
        self.header = normalize_line(referee.rules.game.header())
        self.hardest = referee.find_secret(find_deepest_position(self.steps))
        self.sample = choose_sample(referee.secret_count, self.hardest)
        self.rivals = find_rivals(referee, limit)
        required = [self.sample] if self.hardest is None else [self.sample, self.hardest]
        failures = [rival.failures for rival in self.rivals]
        self.secrets = choose_secrets(referee, case_count, required, failures, self.steps)
        self.sample_turns = play_secret(referee, self.steps, self.sample)
        last_step, _ = self.sample_turns[-1]
        self.sample_answer = last_step.label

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
            **describe_game(referee.rules.game),
            "kind": referee.kind,
            "confirm": referee.confirm,
            "secret_count": referee.secret_count,
            "sample_secret": self.sample + 1,
            "sample_answer": self.sample_answer,
            "first_guess": self.steps[0].label,
            "header": self.header,
            "rule": self.rule,
            "optimum": self.optimum,
            "max_guesses": self.limit,
            "legacy": self.legacy,
        }

    def _make_documents(self, facts: dict[str, Any]) -> dict[str, str]:
        statement = render_document("problem.tex", facts)
        if self.legacy:
            return {"problem_statement/problem.en.tex": statement}
        return {
            "statement/problem.en.tex": statement,
            "solution/solution.en.tex": render_document("solution.tex", facts),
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
        for step, reply in self.sample_turns:
            written += f"{step.line}\n"
            interaction += f">{step.line}\n"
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
        sources = submissions.make_accepted(self.steps)
        sources |= submissions.make_one_liners(self.referee, self.sample_answer)
        # The repeats must be legal, and some test must hold a secret that then takes too long.
        if self.rule != "consistent" and self.hardest in self.secrets:
            sources |= submissions.make_wasteful(self.steps, self.limit - self.optimum + 1)
        sources |= submissions.make_rivals(self.referee, self.rivals, self.limit, set(self.secrets))
        return sources


def _make_metadata(facts: dict[str, Any], short_name: str, longest_submission: int) -> str:
    kibibytes = longest_submission // 1024 + 1
    metadata = {
        "uuid": uuid.uuid4(),  # BAPCtools objects when two folders share one
        "well_named": re.fullmatch("[a-z0-9]+", short_name),
        "code_limit": 2 * kibibytes if kibibytes > DEFAULT_CODE_LIMIT else None,
    }
    return render_document("problem.yaml", facts | metadata)
