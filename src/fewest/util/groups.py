"""Small groups of permutations."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.util.deadline import check_deadline

Permutation: TypeAlias = NDArray[Any]
MAX_POINTS = 1 << 16
MAX_CELLS = 48_000_000  # of a group that is listed: its order, times its points


def list_elements(generators: Sequence[Permutation]) -> tuple[list[Permutation], NDArray[np.uint16]]:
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


def _extend(subgroup: NDArray[np.uint16], generators: list[Permutation]) -> list[NDArray[np.uint16]]:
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
