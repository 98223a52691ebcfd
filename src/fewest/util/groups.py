"""Groups of permutations: their elements, their orbits, and random ones."""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.util.deadline import check_deadline

Permutation: TypeAlias = NDArray[Any]
SPARE_SLOTS, WARM_UP = 10, 500  # of a shuffler; its first steps, for each generator
MAX_POINTS = 1 << 16
MAX_CELLS = 48_000_000  # of a group that is listed: its order, times its points


def list_elements(
    generators: Sequence[Permutation],
) -> tuple[list[Permutation], NDArray[np.uint16]]:
    """Takes each generator in turn, unless it adds nothing or makes the group too large to list.

    Returns those taken, and their group: a row for each point, and a column for each element.
    """
    points = len(generators[0]) if generators else 0
    taken: list[Permutation] = []
    cosets = [np.arange(points, dtype=np.uint16)[None, :]]
    for generator in generators if points <= MAX_POINTS else ():
        larger = _extend(np.concatenate(cosets), [*taken, generator])
        if len(larger) > 1:
            taken, cosets = [*taken, generator], larger
    return taken, np.ascontiguousarray(np.concatenate(cosets).T)


def _extend(
    subgroup: NDArray[np.uint16], generators: list[Permutation]
) -> list[NDArray[np.uint16]]:
    """Dimino's algorithm: the cosets of the subgroup, or none if they are too many."""
    cosets, known = [subgroup], set(map(np.ndarray.tobytes, subgroup))
    for coset in cosets:
        for generator in generators:
            if coset[0][generator].tobytes() not in known:
                if (len(cosets) + 1) * subgroup.size > MAX_CELLS:
                    return []
                cosets.append(coset.take(generator, axis=1))
                known.update(map(np.ndarray.tobytes, cosets[-1]))
        check_deadline("listing the symmetries")
    return cosets


def number_orbits(generators: Sequence[Permutation], points: int) -> NDArray[np.intp]:
    """For each point, from 0."""
    lowest, before = np.arange(points), None
    while before is None or (lowest != before).any():
        before = lowest
        for generator in generators:
            lowest = np.minimum(lowest, lowest[generator])
        lowest = lowest[lowest]
    return np.unique(lowest, return_inverse=True)[1]


class Shuffler:
    """Random elements, by product replacement (Celler and others, 1995), with an accumulator."""

    def __init__(
        self, generators: Sequence[Permutation], chance: Random, warm_up: int = WARM_UP
    ) -> None:
        self.element = np.arange(len(generators[0]) if generators else 0)
        self._slots, self._chance = [*generators, *[self.element] * SPARE_SLOTS], chance
        for _ in range(len(generators) * warm_up):
            self.shuffle()

    def shuffle(self) -> None:
        if len(self.element):
            slots = self._slots
            one, other = self._chance.sample(range(len(slots)), 2)
            slots[one] = slots[one][slots[other]]
            self.element = self.element[self._chance.choice(slots)]
