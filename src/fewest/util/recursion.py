"""Recursion without Python's limit on depth: a game may last thousands of guesses."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Recursion: TypeAlias = Generator[
    Any, Any, T
]  # yields its recursive calls, and is sent their results


def run_recursion(call: Recursion[T]) -> T:
    stack: list[Recursion[Any]] = [call]
    result: Any = None
    try:
        while stack:
            try:
                stack.append(stack[-1].send(result))
                result = None
            except StopIteration as ended:
                stack.pop()
                result = ended.value
    finally:
        for unfinished in reversed(stack):  # as an exception would, innermost first
            unfinished.close()
    return result  # type: ignore[no-any-return]
