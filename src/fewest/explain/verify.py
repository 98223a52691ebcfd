"""What `verify` has confirmed, in words."""

import math
from collections.abc import Iterator

from fewest.games.registry import get_saved_vocabulary
from fewest.model.objective import OBJECTIVES
from fewest.model.spec import Spec
from fewest.model.tree import Tree
from fewest.render.words import (
    describe_assumptions,
    describe_data,
    describe_problem,
    describe_recipes,
    describe_strategy,
)
from fewest.util.numbers import Exact, Rounding, format_exact, format_short
from fewest.verdict.verify import Verification


def describe_verification(checked: Verification, spec: Spec, trees: list[Tree]) -> Iterator[str]:
    words, objective = get_saved_vocabulary(spec.game), OBJECTIVES[spec.objective]

    def write(bound: Exact, outwards: Rounding) -> str:
        if not words.prefers_averages:
            return format_exact(bound)
        return format_short(bound, round if checked.optimal else outwards)

    yield describe_problem(spec)
    yield from describe_data(spec)
    bounds = []
    if checked.upper is not None:
        yield f"Valid {words.strategy}: replayed on every {words.secret}."
        for tree in trees:
            if words.prefers_averages or not objective.uses_costs:
                yield from describe_strategy(tree)
            yield from describe_recipes(tree)
        bounds.append(f"at most {write(checked.upper, math.ceil)}")
    if checked.lower is not None or checked.impossible:
        yield "Valid proof: every claim follows from the rules of the game."
    if checked.sampled:
        yield (
            "The replies came from the game's fast table, and a sample of them was checked; "
            "--checker plain checks all."
        )
    proviso = describe_assumptions(checked.assumptions)
    if checked.impossible:
        yield f"No {words.strategy} always ends the game within the cap{proviso}."
        return
    if checked.lower is not None:
        bounds.append(f"at least {write(checked.lower, math.floor)}")
    unit = "" if objective.uses_costs else f" {objective.values}"
    yield f"The optimum is {', '.join(bounds)}{unit}{': optimal' if checked.optimal else ''}{proviso}."
