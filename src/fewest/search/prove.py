"""Writes a proof: a pass of its own, once the optimum is known."""

from fewest.files.header import has_table_details
from fewest.files.proof import PROOF_FORMAT, writing_proof
from fewest.games.registry import make_spec
from fewest.model.evident_bounds import list_assumptions
from fewest.model.notation import label_move
from fewest.model.objective import WORST
from fewest.model.solver import Goal, Solver
from fewest.model.spec import Spec
from fewest.model.table_rules import TableRules
from fewest.solvers.memo.solver import MemoSolver
from fewest.solvers.overlaps.solver import OverlapSolver
from fewest.solvers.values import find_value
from fewest.util.arguments import PathLike
from fewest.util.errors import WriteError
from fewest.util.numbers import INFINITY, Value


def write_proof(solver: Solver, optimum: Value, path: PathLike) -> None:
    """An infinite optimum says that no strategy keeps within the cap."""
    problem = solver.problem
    if isinstance(solver, MemoSolver) and isinstance(problem.rules, TableRules):
        raise WriteError("no proof is written for losses in a game where play can get stuck")
    spec, assumptions = make_spec(problem), list_assumptions(problem)
    version = _choose_version(solver, spec, optimum)
    with writing_proof(path, spec, optimum, assumptions, version) as write:
        solver.prove([goal for goal in _list_goals(solver, optimum) if goal.value > 0], write)


def _choose_version(solver: Solver, spec: Spec, optimum: Value) -> int:
    """The earliest that will do, so that as many releases as can be will read it."""
    objective, is_table = solver.problem.objective, isinstance(solver.problem.rules, TableRules)
    if is_table or optimum == INFINITY or not objective.uses_costs:
        return PROOF_FORMAT.version
    has_set_claims = isinstance(solver, OverlapSolver) and objective == WORST
    return 2 if has_set_claims or has_table_details(spec) else 1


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
