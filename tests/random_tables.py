"""Small random tables with every kind of cell, and a brute force that shares no code with fewest."""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations
from random import Random

import fewest


def make_records(random, rows, tests):
    kinds = [random.choice(["states", "states", "range"]) for _ in range(tests)]
    vague, blocked = random.choice([0.1, 0.3]), random.choice([0, 0, 0.15])
    sizes = [random.choice([2, 2, 3, 4]) for _ in kinds]
    records = []
    for row in range(rows):
        record = {"name": f"r{row}", "kind": random.choice("XYZ"), "share": random.randint(1, 5)}
        for test, (kind, size) in enumerate(zip(kinds, sizes, strict=True)):
            states, low = "abcd"[:size], random.randint(1, 7)
            several = f"{low}-{low + random.randint(1, 3)}"
            one = str(low)
            if kind == "states":
                several, one = "/".join(random.sample(states, 2)), random.choice(states)
            cell = random.choice([several, several, "?"]) if random.random() < vague else one
            record[f"t{test}"] = "n/a" if random.random() < blocked else cell
        records.append(record)
    return records, [f"t{test}" for test, kind in enumerate(kinds) if kind == "range"]


def make_patchy(seed, rows, tests, blanks=0.25):
    random = Random(seed)
    return [
        {"name": f"r{row}"}
        | {
            f"t{at}": "?" if random.random() < blanks else random.choice("ab")
            for at in range(tests)
        }
        for row in range(rows)
    ]


class RandomTable:
    def __init__(self, seed, rows=6, tests=4):
        random = Random(seed)
        self.records, self.measured = make_records(random, random.randint(2, rows), tests)
        self.tests = [f"t{test}" for test in range(tests)]
        self.records[0] |= {test: "1" if test in self.measured else "a" for test in self.tests}
        for record in self.records:
            if {record[test] for test in self.tests} <= {"?", "n/a"}:
                record["t0"] = self.records[0]["t0"]
        self.has_targets, self.has_weights, self.couplets, _, has_costs = (
            random.random() < 0.4 for _ in range(5)
        )
        costs = {test: Fraction(random.randint(0, 9), 2) for test in self.tests}
        self.costs = costs if has_costs else None
        self.setups, self._cost_file = {}, None  # by test: a name and a cost

    def share_setups(self, seed, folder):
        random = Random(seed)
        self.costs = {test: random.randint(0, 4) for test in self.tests}
        setups = [("", 0), ("oven", random.randint(1, 9)), ("probe", random.randint(1, 3))]
        self.setups = {test: random.choice(setups) for test in self.tests}
        lines = [
            f"{test},{self.costs[test]},{name},{cost}" for test, (name, cost) in self.setups.items()
        ]
        self._cost_file = folder / "costs.csv"
        self._cost_file.write_text("\n".join(["test,cost,setup,setup cost", *lines]))
        return self

    def price(self, tests):
        return sum((self.costs or {}).get(test, 1) for test in tests) + sum(
            dict(self.setups.get(test, ("", 0)) for test in tests).values()
        )

    def make_game(self):
        return fewest.read_table(self.records, **self.list_parameters())

    def list_parameters(self):
        return {
            "name": "name",
            "target": "kind" if self.has_targets else None,
            "weight": "share" if self.has_weights else None,
            "ignore": ["kind", "share"],
            "costs": self._cost_file or self.costs,
            "measure": self.measured,
            "couplets": self.couplets,
        }

    def list_questions(self):
        """Each is a test, whether it is asked whole, and the rows that fit each of its replies."""
        for test in self.tests:
            cells = [record[test] for record in self.records]
            if test in self.measured:
                ends = [
                    (0, 99) if c in ("?", "n/a") else list(map(int, c.split("-"))) for c in cells
                ]
                for cut in range(1, 10):
                    below = {row for row, each in enumerate(ends) if each[0] <= cut}
                    above = {row for row, each in enumerate(ends) if each[-1] > cut}
                    yield test, False, [below, above]
                continue
            states = {state for cell in set(cells) - {"?", "n/a"} for state in cell.split("/")}
            fits = [states if cell in ("?", "n/a") else set(cell.split("/")) for cell in cells]
            is_whole = not self.couplets or len(states) <= 2
            groupings = [[{state} for state in states]]
            if not is_whole:
                groups = [set(each) for size in (1, 2) for each in combinations(states, size)]
                groupings = [[group, states - group] for group in groups]
            for grouping in groupings:
                leads = [{row for row, fit in enumerate(fits) if fit & group} for group in grouping]
                yield test, is_whole, leads

    def find_optimum(self, objective, cap=None):
        shares = [each["share"] if self.has_weights else 1 for each in self.records]
        left = math.inf if cap is None else cap
        return self.make_valuer(objective)(tuple(enumerate(shares)), frozenset(), left)

    def make_valuer(self, objective):
        """Its arguments are the rows with their weights, the tests asked, and the guesses left."""
        questions, records = list(self.list_questions()), self.records
        targets = [each["kind" if self.has_targets else "name"] for each in records]

        def applies(test, rows):
            return all(records[row][test] != "n/a" for row in rows)

        def splits(leads, rows):
            return not any(lead >= set(rows) for lead in leads)

        def has_ended(rows):
            pairs = [pair for pair in combinations(rows, 2) if len({targets[r] for r in pair}) > 1]
            by_pairs = len(set(targets)) < len(targets)
            return not pairs or not any(
                applies(test, rows) and splits(leads, some)
                for test, _, leads in questions
                for some in (pairs if by_pairs else [rows])
            )

        @cache
        def value(weights, asked, left):
            rows, weight = [row for row, _ in weights], sum(share for _, share in weights)
            if has_ended(rows):
                return 0
            if left == 0:
                return weight if objective == "losses" else math.inf
            best = math.inf
            for test, is_whole, leads in questions:
                if not applies(test, rows) or (
                    test in asked if is_whole else not splits(leads, rows)
                ):
                    continue
                cost = self.price(asked | {test}) - self.price(asked) if self.costs else 1
                shares = [(r, Fraction(w, sum(r in lead for lead in leads))) for r, w in weights]
                parts = [tuple(each for each in shares if each[0] in lead) for lead in leads]
                rest = [value(part, asked | {test}, left - 1) for part in parts if part]
                charge = {"average": cost * weight, "size": 1, "losses": 0}
                total = cost + max(rest) if objective == "worst" else charge[objective] + sum(rest)
                best = min(best, total)
            return best

        return value
