"""Forges proofs. It gives the checker every true value, and then tries each with a little more.

A forged claim so has all the help that true lines can give it. The true lines must be accepted, so
a checker that refuses everything fails too.
"""

import itertools
import json
import math
from collections import Counter
from fractions import Fraction

import msgspec
from brute_force import WON

import fewest
from fewest.check.proof import start_claims
from fewest.check.verify import CHECKERS
from fewest.model.problem import make_problem
from fewest.model.proof_file import ProofRecord

EXCESSES = (math.inf, 1, Fraction(1, 1000))
PLENTY = 10_000  # claimed where the truth is infinite; more than any finite value here
PROBLEM_KEYS = ("objective", "rule", "max_guesses", "first", "moves")


class Checker:
    """All that the forger knows of the checkers' insides. A refused line must leave no trace.

    Every line goes to both checkers, which must agree to the letter.
    """

    def __init__(self, game, header):
        problem = make_problem(game, *(header[key] for key in PROBLEM_KEYS))
        self.checkers = [start_claims(problem, name, threads=1) for name in CHECKERS]

    def refusal(self, line):
        """Why the line does not follow from those accepted so far, or None if it does."""
        record = msgspec.convert(line, ProofRecord)
        [why] = {find_refusal(claims, record) for claims in self.checkers}
        return why

    def conclusion(self):
        """The most that the header could claim."""
        [shown] = {claims.conclude() for claims in self.checkers}
        return shown


def find_refusal(claims, record):
    try:
        claims.add(record)
        claims.catch_up()
    except fewest.FewestError as error:
        return str(error)
    return None


def verify_with_both(*files, game=None):
    compiled, plain = (fewest.verify(*files, game=game, checker=name) for name in CHECKERS)
    assert compiled == plain
    return compiled


def write_number(number):
    if number == math.inf:
        return "infinite"
    return int(number) if number == int(number) else str(number)


class Forgery:
    """One problem, the true lines that the checker has accepted, and the forged ones it refused."""

    def __init__(self, rules, header, position):
        self.rules, self.header, self.position = rules, header, position
        self.checker = Checker(rules.game, header)
        self.true, self.forged, self.tried = [], [], Counter()

    def accept(self, line):
        why = self.checker.refusal(line)
        assert why is None, f"{self.header}: true {line}: {why}"
        self.true.append(line)

    def offer(self, line):
        """A true line that need not be confirmed. If it is, it must do no harm."""
        if self.checker.refusal(line) is None:
            self.true.append(line)

    def refuse(self, line, kind):
        why = self.checker.refusal(line)
        assert why is not None, f"{self.header}: accepted {line} ({kind})"
        assert "nothing new" not in why, f"{self.header}: {line} ({kind}) is taken as known"
        self.forged.append(line)
        self.tried[kind] += 1

    def accept_value(self, claim, value):
        if value:
            self.accept(claim | {"lower": write_number(min(value, PLENTY))})

    def refuse_more(self, claim, value, kind="too much", excesses=EXCESSES):
        for excess in excesses if value < math.inf else ():
            self.refuse(claim | {"lower": write_number(value + excess)}, kind)

    def optimum(self):
        cap, first = self.header["max_guesses"], self.header["first"]
        left = None if cap is None else cap - len(self.header["moves"])
        if first is None:
            return self.rules.value(self.position, left)
        return self.rules.value_of(int(first), self.position, left)

    def check_conclusion(self):
        shown, truth = self.checker.conclusion(), self.optimum()
        assert shown == truth or truth == math.inf, f"{self.header}: {shown}, not {truth}"

    def verify(self, path, lower, lines, **changes):
        """Through a file, as a user would."""
        game = self.rules.game
        header = self.header | {"lower": write_number(lower)} | changes
        path.write_text("".join(json.dumps(line) + "\n" for line in [header, *lines]))
        return verify_with_both(path, game=game)

    def check_files(self, path, chance):
        truth = self.optimum()
        if truth == math.inf:
            return
        honest = self.verify(path, truth, self.true)
        assert (honest.valid, honest.lower) == (True, truth), honest.reason
        assert list(honest.assumptions) == self.header["assumptions"]
        greedy = self.verify(path, truth + EXCESSES[-1], self.true)
        assert not greedy.valid
        assert "the proof ends here" in greedy.reason
        forged = self.verify(path, truth, [*self.true, chance.choice(self.forged)])
        assert not forged.valid
        assert f"line {len(self.true) + 2:,}: " in forged.reason


def plain_header(rules, parameters):
    name = type(rules.game).__name__
    named = (
        {"name": "hotter-colder"} if name == "HotterColder" else {"name": "python", "class": name}
    )
    trusts = "lower_bound" in vars(type(rules.game)) and rules.objective == "worst"
    return {
        "format": "fewest-proof",
        "version": 1,
        "game": named | {"parameters": parameters},
        "objective": rules.objective,
        "rule": rules.rule,
        "max_guesses": None,
        "first": None,
        "moves": [],
        "assumptions": [f"{name}.lower_bound"] if trusts else [],
    }


def draw_problem(rules, parameters, chance, max_moves=2):
    """A header with some moves, perhaps a cap and a first guess; and the position that it names."""
    position, moves = rules.start, []
    for _ in range(chance.choice([0, 0, *range(max_moves + 1)])):
        if not rules.has_ended(position):
            guess = chance.choice(rules.guesses(position))
            parts = [each for each in rules.parts(position, guess).items() if each[1] != WON]
            if parts:
                reply, position = chance.choice(parts)
                moves.append([str(guess), reply])
    has_first = not rules.has_ended(position) and chance.random() < 0.5
    cap = chance.choice([None, len(moves) + chance.choice([0, 1, 2, 2, 3, 3, 4])])
    if rules.objective == "losses":
        cap = len(moves) + chance.choice([1, 2, 3])
    options = {
        "max_guesses": cap,
        "first": str(chance.choice(rules.guesses(position))) if has_first else None,
        "moves": moves,
    }
    return Forgery(rules, plain_header(rules, parameters) | options, position)


def capped(claim, left):
    return claim if left is None else claim | {"left": left}


def forge_table_claims(forgery, chance, caps=(0, 1, 2, 3, 4, None)):
    rules = forgery.rules
    symmetries = forge_symmetries(forgery, chance)
    claims = list(table_claims(forgery))
    given = set()
    for (claim, position), left in itertools.product(claims, caps):
        claim = capped(claim, left)
        if position is None:
            forgery.offer(claim | {"lower": PLENTY})
        if position is None or (position, left) in given:
            continue
        given.add((position, left))
        value, rows = rules.value(position, left), set(claim["candidates"])
        usable = [n for n, moved in enumerate(symmetries) if {moved[row] for row in rows} == rows]
        if rules.rule == "hard":
            usable = []
        others = sorted(set(range(len(symmetries))) - set(usable))
        if others and value and left != 0:
            cited = {
                "symmetries": [chance.choice(others)],
                "lower": write_number(min(value, PLENTY)),
            }
            forgery.refuse(claim | cited, "a symmetry that does not apply")
        grounds = [{}, *list_subset_grounds(forgery, claim, chance)]
        if usable:
            grounds += [{"symmetries": chance.sample(usable, chance.randint(1, len(usable)))}] * 2
        for number, moved in enumerate(symmetries if rules.rule != "hard" else ()):
            image = tuple(forgery.position[0][row] for row in sorted(moved[row] for row in rows))
            if image != position[0] and ((image, position[1]), left) in given:
                grounds += [{"apply": [number], "undo": []}] * 2
        chosen = chance.choice(grounds)
        forgery.accept_value(claim | chosen, value)
        forgery.tried.update(f"true {key}" for key in chosen if value)
    forge_higher_claims(forgery, claims, symmetries, chance, caps)
    forgery.check_conclusion()


def forge_higher_claims(forgery, claims, symmetries, chance, caps):
    rules = forgery.rules
    for (claim, position), left in itertools.product(claims, caps):
        claim = capped(claim, left)
        if position is None:
            continue
        value, rows = rules.value(position, left), set(claim["candidates"])
        forgery.refuse_more(claim, value, "ended" if rules.has_ended(position) else "too much")
        if rules.objective == "average" and not rules.game.confirm and left is None:
            for price in (0.3, 1, 2.5, 7, 1e-9, 1e30):
                forgery.refuse_more(claim | {"bit": price}, value, "by information", EXCESSES[-1:])
        keeping = [n for n, moved in enumerate(symmetries) if {moved[row] for row in rows} == rows]
        for cited in [[n] for n in range(len(symmetries))] + ([keeping] if keeping[1:] else []):
            forgery.refuse_more(claim | {"symmetries": cited}, value, "by symmetry", EXCESSES[-1:])
        for ground in list_subset_grounds(forgery, claim, chance):
            forgery.refuse_more(claim | ground, value, "by subsets", EXCESSES[-1:])
        any_claims = {"cites": chance.choices(range(len(forgery.true) + 1), k=3)}
        forgery.refuse_more(claim | any_claims, value, "by other sets", EXCESSES[-1:])
        if symmetries:
            word = {key: chance.choices(range(len(symmetries)), k=2) for key in ("apply", "undo")}
            forgery.refuse_more(claim | word, value, "by an image", EXCESSES[-1:])


def list_subset_grounds(forgery, claim, chance):
    """Cites nearly all the claims about subsets, where that rule applies."""
    if (forgery.rules.rule, forgery.rules.objective) != ("any", "worst"):
        return []
    claims = enumerate(line for line in forgery.true if "lower" in line)
    rows = set(claim["candidates"])
    cites = [n for n, line in claims if rows >= set(line["candidates"]) and chance.random() < 0.9]
    return [{"cites": cites}]


def table_claims(forgery):
    """Every set of candidates, smallest first, with every `after`; and its position.

    That is None if some candidate may not be guessed there. Play never gets there, nor could it end.
    """
    rules, (secrets, required) = forgery.rules, forgery.position
    guesses = rules.guesses(forgery.position)
    for size in range(1, len(secrets) + 1):
        for rows in itertools.combinations(range(len(secrets)), size):
            claim, candidates = {"candidates": list(rows)}, tuple(secrets[row] for row in rows)
            yield claim, (candidates, required)
            for after, guess in enumerate(guesses if rules.rule == "hard" else ()):
                needed = required | rules.shared(guess, candidates[0])
                possible = all(needed <= rules.game.traits(secret) for secret in candidates)
                yield claim | {"after": after}, (candidates, needed) if possible else None


def forge_symmetries(forgery, chance, most=4):
    """Offers true and false symmetries. Returns where each one accepted sends the candidates."""
    rules, secrets = forgery.rules, forgery.position[0]
    guesses = rules.guesses(forgery.position)
    true = []
    for columns, rows in permutations_to_try(rules.game, guesses, secrets, chance):
        changes = rules.changes(
            {guess: guesses[column] for guess, column in zip(guesses, columns, strict=True)},
            {secret: secrets[row] for secret, row in zip(secrets, rows, strict=True)},
        )
        line = {"guesses": list(columns), "secrets": list(rows)}
        if changes:
            forgery.refuse(line, "changes " + " and ".join(changes))
        elif line != {"guesses": sorted(columns), "secrets": sorted(rows)}:
            true.append(line)
    if len(guesses) > 1 and len(secrets) > 1:
        still = {"guesses": list(range(len(guesses))), "secrets": list(range(len(secrets)))}
        for key, images in still.items():
            for wrong in ([0, 0, *images[2:]], images[:-1], [*images[:-1], len(images)]):
                forgery.refuse(still | {key: wrong}, "no permutation")
    moved = []
    for line in chance.sample(true, min(most, len(true))):
        forgery.accept(line)
        moved.append(line["secrets"])
    if moved:
        apply, undo = (chance.choices(range(len(moved)), k=2) for _ in range(2))
        forgery.accept({"apply": apply, "undo": undo})
        forward, back = (
            [moved[b][moved[a][r]] for r in range(len(secrets))] for a, b in (apply, undo)
        )
        moved.append([back.index(row) for row in forward])
    forgery.refuse({"apply": [len(moved)], "undo": []}, "a symmetry not yet given")
    return moved


def permutations_to_try(game, guesses, secrets, chance, most=200):
    """The pairs that keep every reply (a sample, if there are very many), and some that do not."""
    table = [[game.reply(guess, secret) for secret in secrets] for guess in guesses]
    keeping, others = [], []
    for rows in itertools.permutations(range(len(secrets))):
        seen = [[column[row] for row in rows] for column in table]
        images = [[at for at, other in enumerate(seen) if other == column] for column in table]
        choices = itertools.islice(itertools.product(*images), 5000)
        keeping += [(columns, rows) for columns in choices if len(set(columns)) == len(columns)]
        if guesses[: len(secrets)] == list(secrets) or guesses == secrets:
            others.append(((*rows, *range(len(secrets), len(guesses))), rows))
        others.append((chance.sample(range(len(guesses)), len(guesses)), rows))
    return chance.sample(keeping, min(most, len(keeping))) + chance.sample(
        others, min(12, len(others))
    )


def forge_position_claims(forgery, caps=(0, 1, 2, 3, 4)):
    rules = forgery.rules
    routes = rules.routes(forgery.position)
    for left, (position, moves) in itertools.product(caps, routes.items()):
        forgery.accept_value({"moves": moves, "left": left}, rules.value(position, left))
    # Positions lie on cycles, so without a cap their claims must rise together, a guess at a time.
    values = [rules.value(position, None) for position in routes]
    if rules.objective in ("size", "losses"):
        for left, (position, moves) in itertools.product(caps, routes.items()):
            forgery.refuse_more({"moves": moves, "left": left}, rules.value(position, left))
        return
    ceiling = 2 + max((value for value in values if value < math.inf), default=0)
    shown, depth = dict.fromkeys(routes, 0), 0
    while any(shown[p] < min(rules.value(p, None), ceiling) for p in routes):
        depth += 1
        for position, moves in routes.items():
            value = min(rules.value(position, depth, 0), ceiling)
            if value > shown[position]:
                forgery.accept_value({"moves": moves}, value)
                shown[position] = value
    for left, (position, moves) in itertools.product((*caps, None), routes.items()):
        kind = "ended" if rules.has_ended(position) else "too much"
        forgery.refuse_more(capped({"moves": moves}, left), rules.value(position, left), kind)
    forgery.check_conclusion()


def intervals(n):
    runs = itertools.combinations_with_replacement(range(1, n + 1), 2)
    return [(low, high, last) for low, high in runs for last in range(n + 1)]


def give_interval_claims(forgery):
    """Only the shortest intervals of each value, so that all the others rest on dominance."""
    values = {p: forgery.rules.value(p, None) for p in intervals(forgery.rules.game.n)}
    for lower in range(1, max(values.values()) + 1):
        for (low, high, last), value in values.items():
            if (
                value
                >= lower
                > max(values.get(p, 0) for p in [(low + 1, high, last), (low, high - 1, last)])
            ):
                forgery.accept({"interval": [low, high, last], "lower": lower})
    forgery.check_conclusion()


def forge_interval_claims(forgery):
    rules, n = forgery.rules, forgery.rules.game.n
    give_interval_claims(forgery)
    for position in intervals(n):
        kind = "ended" if rules.has_ended(position) else "too much"
        forgery.refuse_more({"interval": list(position)}, rules.value(position, None), kind)
    for outside in ([0, 1, 0], [n, n + 1, 0], [1, n, -1], [1, n, n + 1], [2, 1, 0], [-1, n, 0]):
        forgery.refuse({"interval": outside, "lower": 1}, "no position")
