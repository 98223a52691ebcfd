"""cpp/hotter_colder/supports.cpp."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

class Claims:
    def __init__(self, low: int, high: int, last: int, /) -> None: ...
    def __len__(self) -> int: ...
    def find_supports(
        self,
        level: NDArray[np.int16],
        earliest: NDArray[np.int16],
        watch: Callable[[int], None],
        /,
    ) -> Claims: ...
    def format(self, first: int, count: int, calls: int, /) -> str: ...
