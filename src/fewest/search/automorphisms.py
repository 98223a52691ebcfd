"""Finds the symmetries of a table of replies, for a game that does not declare them all.

The method is individualisation and refinement. The points are the guesses and then the secrets, and
each has a colour that any symmetry must keep. Singling out one point splits the colours of others by
their replies. After a few points, the base, all colours differ. So a symmetry is known by where it
sends the base, and the search tries those places.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from random import Random
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.model.replies import Indices, Matrix, chunk_rows
from fewest.search.symmetry import Symmetry
from fewest.util.deadline import check_deadline
from fewest.util.groups import Shuffler, number_orbits

Colours: TypeAlias = NDArray[np.uint64]
MAX_BASE = 100  # points
MIN_STEPS, STEPS_PER_TEST = 2000, 20  # a step singles out one point
WARM_UP = 20  # shuffles for each generator
GENERATORS = 8  # so few random members nearly always generate a group


class SymmetryFinder:
    def __init__(
        self, table: Matrix, own_columns: Indices | None, holds: Callable[[Symmetry], bool]
    ) -> None:
        """`own_columns` names each row's guess, if they must move alike. `holds` has the last word."""
        self._table, self._own, self._holds = table, own_columns, holds
        self._width = table.shape[1]
        self._steps_left = MIN_STEPS + min(table.shape)
        self._path: list[Colours] = []  # before each point of the base, and after the last
        self._base: list[int] = []

    def find(self, amounts: Iterable[object]) -> list[Symmetry]:
        """Generators of as much of the group as a short search finds. It keeps each point's amount."""
        self._choose_base(self._colour(amounts))
        found: list[Indices] = []
        for level in reversed(range(len(self._base))):
            point, colours = self._base[level], self._path[level]
            orbits, tried = number_orbits(found, len(colours)), [point]
            for other in np.flatnonzero(colours == colours[point]).tolist():
                if self._steps_left <= 0 or orbits[other] in orbits[tried]:
                    continue
                tried.append(other)
                images = self._extend(colours, level, other)
                if images is not None:
                    found.append(images)
                    orbits = number_orbits(found, len(colours))
        return list(map(self._split, _condense(found)))

    def _colour(self, amounts: Iterable[object]) -> Colours:
        """By how often a point has each reply. Copies are numbered, as exchanging them gains nothing."""
        table, width = self._table, self._width
        marks = _mix(np.arange(int(table.max()) + 1, dtype=np.uint64))
        colours = np.zeros(width + len(table), np.uint64)
        for rows in chunk_rows(len(table), width, 1 << 16):
            some = marks.take(table[rows])
            colours[:width] += some.sum(axis=0)
            colours[width:][rows] = some.sum(axis=1) + np.uint64(1)
        numbers: dict[object, int] = {}
        copies: Counter[object] = Counter()
        labels: list[int] = []
        for line, amount in zip([*np.ascontiguousarray(table.T), *table], amounts, strict=True):
            key = hash(line.tobytes()), amount, len(labels) < width
            copies[key] += 1
            labels.append(numbers.setdefault((amount, copies[key]), len(numbers)))
        return self._link(_mix(colours + _mix(np.array(labels, np.uint64))))

    def _choose_base(self, colours: Colours) -> None:
        """Each point tells apart two members of the largest class that is left."""
        self._path, table, width = [colours], self._table, self._width
        while len(self._base) < MAX_BASE:
            _, firsts, sizes = np.unique(colours, return_index=True, return_counts=True)
            if sizes.max() == 1:
                return
            first, *_, last = np.flatnonzero(colours == colours[firsts[sizes.argmax()]]).tolist()
            if first < width:
                point = width + int((table[:, first] != table[:, last]).argmax())
            else:
                point = int((table[first - width] != table[last - width]).argmax())
            colours = self._single_out(colours, point)
            self._base.append(point)
            self._path.append(colours)
        self._base = []

    def _extend(self, colours: Colours, level: int, image: int) -> Indices | None:
        """A symmetry that sends this point of the base to `image`, and the earlier ones as they went."""
        check_deadline("looking for symmetries")
        colours, wanted = self._single_out(colours, image), self._path[level + 1]
        if _mix(colours).sum() != _mix(wanted).sum():
            return None
        if level + 1 == len(self._base):
            images = np.empty(len(colours), np.intp)
            images[wanted.argsort()] = colours.argsort()
            self._steps_left -= STEPS_PER_TEST
            keeps_sides = images[: self._width].max() < self._width
            return images if keeps_sides and self._holds(self._split(images)) else None
        for other in np.flatnonzero(colours == wanted[self._base[level + 1]]).tolist():
            found = self._extend(colours, level + 1, other) if self._steps_left > 0 else None
            if found is not None:
                return found
        return None

    def _single_out(self, colours: Colours, point: int) -> Colours:
        self._steps_left -= 1
        colours, width = colours.copy(), self._width
        colours[point] ^= np.uint64(1 << 63)
        if point < width:
            colours[width:] += self._table[:, point]
        else:
            colours[:width] += self._table[point - width]
        return self._link(_mix(colours))

    def _link(self, colours: Colours) -> Colours:
        """A secret and the guess that names it each take on the other's colour."""
        if self._own is not None:
            both = _mix(colours[self._own] + _mix(colours[self._width :]))
            colours[self._own], colours[self._width :] = both, ~both
        return colours

    def _split(self, images: Indices) -> Symmetry:
        return Symmetry(images[: self._width], images[self._width :] - self._width)


def _mix(numbers: Colours) -> Colours:
    numbers = (numbers + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return (numbers ^ numbers >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)


def _condense(generators: list[Indices]) -> list[Indices]:
    """A few random products. The search does better with those than with many that move little."""
    if len(generators) <= GENERATORS:
        return generators
    shuffler, products = Shuffler(generators, Random(0), WARM_UP), []
    for _ in range(GENERATORS):
        for _ in generators:
            shuffler.shuffle()
        products.append(shuffler.element)
    return products
