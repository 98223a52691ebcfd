"""Writes a proof: a pass of its own, once the optimum is known."""

from fewest.files.proof import writing_proof
from fewest.model.evident_bounds import list_trusted_bounds
from fewest.model.notation import label_move
from fewest.model.objective import WORST
from fewest.model.solver import Goal, Solver, find_value
from fewest.model.spec import make_spec
from fewest.util.arguments import PathLike
from fewest.util.numbers import INFINITY, Value


def write_proof(solver: Solver, optimum: Value, path: PathLike) -> None:
    """An infinite optimum says that no strategy keeps within the cap."""
    problem = solver.problem
    with writing_proof(path, make_spec(problem), optimum, list_trusted_bounds(problem)) as write:
        solver.prove([goal for goal in _list_goals(solver, optimum) if goal.value > 0], write)


def _list_goals(solver: Solver, optimum: Value) -> list[Goal]:
    """The claims from which the header's bound follows."""
    problem = solver.problem
    state, guess = problem.state, problem.first
    if not problem.has_first:
        return [_make_finite(solver, Goal(state, optimum))]
    if state.left == 0:
        return []
    goals = []
    for reply, part in problem.rules.parts(state.position, guess).items():
        after, move = state.after(part), label_move(problem.game, guess, reply)
        goals.append(Goal(after, INFINITY, (move,)))
    if problem.objective.is_additive and optimum != INFINITY:
        return [goal._replace(value=find_value(solver, goal.state)) for goal in goals]
    # One reply is enough.
    needed = optimum - problem.charge(state.position, guess)
    goals.sort(key=lambda goal: problem.rules.count(goal.state.position), reverse=True)
    hard = next((goal for goal in goals if _reaches(solver, goal, needed)), None)
    return [] if hard is None else [_make_finite(solver, hard._replace(value=needed))]


def _reaches(solver: Solver, goal: Goal, value: Value) -> bool:
    if solver.unit_costs and solver.problem.objective == WORST:
        return solver.search(goal.state, value - 1) >= value
    return find_value(solver, goal.state) >= value


def _make_finite(solver: Solver, goal: Goal) -> Goal:
    """Where the value counts guesses, it is enough to need one more than are left."""
    if goal.value == INFINITY and solver.unit_costs and solver.problem.objective == WORST:
        return goal._replace(value=goal.state.left + 1)
    return goal
