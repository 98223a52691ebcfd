import math
from collections import Counter

import pytest
from random_games import random_problems, seeds

import fewest
from fewest.model.problem import ANY_GUESS, make_problem
from fewest.model.solver import find_value
from fewest.search.cluster.agenda import list_open
from fewest.search.cluster.coordinator import Coordinator
from fewest.search.cluster.work_tree import WorkTree
from fewest.search.cluster.worker import Question, Worker, list_parts, prepare_split
from fewest.search.kernel import KernelSolver
from fewest.search.reference import solve_by_reference


class Impatient:
    """Workers in step with each other, for whom every question about a large set takes too long."""

    def __init__(self, problem, size, large):
        self.crew = {
            str(n): Worker(KernelSolver(problem, cache_bytes=1 << 22)) for n in range(size)
        }
        self.large, self.running, self.asked = large, {}, Counter()

    def list_workers(self):
        return list(self.crew)

    def start(self, worker, task):
        self.running[worker] = task

    def collect(self):
        ended, self.running = self.running, {}
        return [(worker, self.run(self.crew[worker], task)) for worker, task in ended.items()]

    def run(self, worker, task):
        state, guess, *_ = question = task.questions[0]
        position = state.position
        if not position.history or (guess is ANY_GUESS and len(position.indices) >= self.large):
            done = worker.run(task._replace(questions=[]))
            return done._replace(
                has_overrun=True, split=prepare_split(worker.get_solver(0), question)
            )
        self.asked[position.history, position.indices, guess] += 1
        return worker.run(task._replace(questions=[question], seconds=math.inf))


@pytest.mark.parametrize(
    ("game", "limit"),
    [(fewest.Mastermind(4, 7), 11227), (fewest.Mastermind(4, 7), 11150), (fewest.Tower(6), 3923)],
)
def test_dividing_a_refutation_adds_little_work(game, limit):
    problem = make_problem(game, "average")
    alone, solver, pool = KernelSolver(problem), KernelSolver(problem), Impatient(problem, 8, 60)
    coordinator = Coordinator(solver, pool)
    assert alone.search(problem.state, limit) > limit
    assert coordinator.search(solver, limit, ANY_GUESS) > limit
    assert coordinator.nodes < 1.3 * alone.nodes
    assert pool.asked.total() < 1.05 * len(pool.asked)


def test_a_long_guess_goes_on_where_it_began_while_the_others_have_work():
    class Uneven(Impatient):
        def run(self, worker, task):
            state, guess, *_ = task.questions[0]
            if (state, guess) != (largest, long_guess):
                return super().run(worker, task)
            given.append((worker, task.questions[0].may_split))
            done = worker.run(
                task._replace(questions=task.questions[: len(given) // 3], seconds=99)
            )
            return done._replace(has_overrun=not done.answers)

    problem, given = make_problem(fewest.Mastermind(4, 7), "average", first="1123"), []
    solver = KernelSolver(problem)
    largest = list_parts(problem, problem.state, problem.first)[-1]
    long_guess = solver.list_guesses(largest, math.inf).lower_bounds[8][0]
    coordinator = Coordinator(solver, Uneven(problem, 3, 500))
    assert coordinator.search(solver, 11220, problem.first) > 11220
    assert given == [(given[0][0], False)] * 3


def test_a_guess_is_as_quick_to_refute_on_a_worker_as_where_it_was_listed():
    problem = make_problem(fewest.Tower(6), "average")
    part = list_parts(problem, problem.state, problem.game.parse_guess("ABCDEF"))[-1]
    lister, limit = KernelSolver(problem), find_value(KernelSolver(problem), part) - 1
    lister.start_journal()
    guesses, nodes = lister.list_guesses(part, limit).lower_bounds, []
    for records in (lister.dump_changes(9), b""):
        worker = KernelSolver(problem)
        worker.load(records)
        assert all(worker.search_after(part, guess, limit) > limit for guess, _ in guesses)
        nodes.append(worker.nodes)
    assert nodes[0] < nodes[1]


def split_first_guess(first, limit):
    problem = make_problem(fewest.Mastermind(4, 7), "average", first=first)
    tree, elsewhere = WorkTree(KernelSolver(problem)), KernelSolver(problem)
    tree.solver.estimate = None  # that is the workers' job
    tree.root.due_split = prepare_split(elsewhere, Question(problem.state, problem.first, limit))
    return tree, elsewhere


def list_limits(tree, limit):
    return {node: its_limit for node, its_limit, _ in list_open(tree, limit)}


@pytest.mark.parametrize("limit", [11100, 11150, 11200])
def test_no_large_part_is_asked_twice_though_all_but_the_last_begin_at_once(limit):
    tree, elsewhere = split_first_guess("1234", limit)
    *at_once, (last, _) = list_limits(tree, limit).items()
    for part, its_limit in at_once:
        tree.record_answer(part, its_limit, elsewhere.search(part.state, its_limit))
    tree.update(tree.root)
    [(part, its_limit)] = list_limits(tree, limit).items()
    assert part is last
    tree.record_answer(part, its_limit, elsewhere.search(part.state, its_limit))
    tree.update(tree.root)
    assert tree.get_value(tree.root, limit) == limit + 1


def test_a_higher_limit_is_shared_among_the_parts():
    tree, _ = split_first_guess("1234", 11100)
    low, high = list_limits(tree, 11100), list_limits(tree, 11120)
    rises = [high[part] - low[part] for part in low]
    assert sum(rises) >= 20 > 2 * max(rises)


def test_a_turn_with_a_lower_limit_leaves_the_targets_as_they_were():
    tree, elsewhere = split_first_guess("1234", 11150)
    *at_once, _ = list_limits(tree, 11150).items()
    for part, limit in at_once:
        tree.record_answer(part, limit, elsewhere.search(part.state, limit))
    tree.update(tree.root)
    before = list_limits(tree, 11150)
    assert list_limits(tree, 11130) != before == list_limits(tree, 11150)


def test_a_guess_goes_back_to_a_worker_if_its_shares_are_for_a_far_lower_limit():
    tree, _ = split_first_guess("1234", 11000)
    assert tree.root not in list_limits(tree, 11000)
    assert list_limits(tree, 11200) == {tree.root: 11200}


def test_a_planned_guess_comes_first_and_asks_for_exact_values():
    problem = make_problem(fewest.Mastermind(), "average")
    tree = WorkTree(KernelSolver(problem))
    planned = tree.put_first(problem.game.parse_guess("1122"), 5800)
    list(list_open(tree, 5800, planned))  # which splits it
    questions = list(list_open(tree, 5800, planned))
    sure = [(node.parent, limit) for node, limit, risk in questions if risk == 1]
    assert set(sure) == {(planned, math.inf)}
    assert {limit for node, limit, _ in questions if node.is_guess} == {5799, 5800}


def test_the_guesses_of_a_part_that_has_no_limit_get_one_from_a_greedy_strategy():
    problem = make_problem(fewest.Mastermind(), "average")
    tree, elsewhere = WorkTree(KernelSolver(problem)), KernelSolver(problem)
    tree.root.due_split = prepare_split(elsewhere, Question(problem.state, ANY_GUESS, math.inf))
    limits = set(list_limits(tree, math.inf).values())
    assert limits == {elsewhere.estimate(problem.state)}
    assert 5625 < limits.pop() < 5800


def test_the_surest_questions_come_first():
    problem = make_problem(fewest.Mastermind(), "average")
    tree, elsewhere = WorkTree(KernelSolver(problem)), KernelSolver(problem)
    for _ in range(3):
        for node, limit, _ in list(list_open(tree, 5620)):
            node.due_split = prepare_split(elsewhere, Question(node.state, node.guess, limit))
    list(list_open(tree, 5620))  # which makes the last splits
    questions = list(list_open(tree, 5620))
    risks = [each.risk for each in questions]
    assert risks == sorted(risks)
    assert risks[0] == 1 < risks[-1]
    assert questions[0].node.parent.parent is tree.root.children[0]
    assert len({each.node for each in questions}) == len(questions) > 100


@pytest.mark.parametrize("seed", seeds(8, 40))
def test_shares_hold_true_bounds_and_would_refute_the_guess(seed):
    for game, rule in random_problems(seed):
        problem = make_problem(game, "average", rule)
        state, truth = problem.state, KernelSolver(problem)
        if (
            problem.rules.has_ended(problem.position)
            or solve_by_reference(game, "average", rule) == math.inf
        ):
            continue
        for guess in list(problem.rules.guesses(problem.position))[:3]:
            parts, solver = list_parts(problem, state, guess), KernelSolver(problem)
            values = [find_value(truth, part) for part in parts]
            limit = solver.below(problem.charge(state.position, guess) + sum(values))
            if limit == math.inf:
                continue
            shares = solver.list_shares(state, guess, parts, limit)
            for value, (known, _) in zip(values, shares, strict=True):
                assert known.lower <= value <= known.upper
            asked = sum(known.lower + rise for known, rise in shares)
            assert problem.charge(state.position, guess) + asked > limit


def test_the_coordinator_need_not_refute_a_guess_again_though_no_record_reached_it():
    class Silent(Impatient):
        def run(self, worker, task):
            return super().run(worker, task._replace(max_reported=0, max_shared=0))

    problem = make_problem(fewest.Mastermind(4, 7), "average", first="1234")
    solver = KernelSolver(problem)
    assert Coordinator(solver, Silent(problem, 4, 300)).search(solver, 11240, problem.first) > 11240
    before = solver.nodes
    assert solver.search_after(problem.state, problem.first, 11240) > 11240
    assert solver.nodes == before
