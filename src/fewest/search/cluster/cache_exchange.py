"""Shares cache records between the workers of a cluster."""

import itertools
from collections import deque
from typing import NamedTuple

from fewest.search.cluster.worker import CacheUpdate

MAX_BYTES = 1 << 22


class _Post(NamedTuple):
    number: int
    author: str
    update: CacheUpdate


class CacheExchange:
    """Keeps the latest updates until each worker is next sent a task."""

    def __init__(self, initial: CacheUpdate) -> None:
        self._initial = initial
        self._posts: deque[_Post] = deque()  # newest first
        self._numbers = itertools.count()
        self._bytes = 0
        self._last_read: dict[str, int] = {}

    def post(self, author: str, update: CacheUpdate) -> None:
        self._posts.appendleft(_Post(next(self._numbers), author, update))
        self._bytes += len(update.records)
        while self._bytes > MAX_BYTES:
            self._bytes -= len(self._posts.pop().update.records)

    def take_unread(self, reader: str) -> list[CacheUpdate]:
        unread = [] if reader in self._last_read else [self._initial]
        since = self._last_read.get(reader, -1)
        self._last_read[reader] = next(self._numbers)
        for post in self._posts:
            if post.number < since:
                break
            if post.author != reader:
                unread.append(post.update)
        return unread
