"""Passes what one worker of a cluster has learnt on to the others."""

from collections import deque
from itertools import count

from fewest.search.cluster.worker import CacheUpdate

MAX_BYTES = 1 << 22


class CacheExchange:
    """Keeps the latest news until each worker is next sent a task."""

    def __init__(self, at_first: CacheUpdate) -> None:
        self.at_first = at_first
        self.items: deque[tuple[int, str, CacheUpdate]] = deque()
        self.numbers, self.size = count(), 0
        self.read: dict[str, int] = {}

    def post(self, author: str, news: CacheUpdate) -> None:
        self.items.appendleft((next(self.numbers), author, news))
        self.size += len(news.memory)
        while self.size > MAX_BYTES:
            self.size -= len(self.items.pop()[2].memory)

    def unread(self, reader: str) -> list[CacheUpdate]:
        since = self.read.get(reader, -1)
        self.read[reader] = next(self.numbers)
        unread = [self.at_first] if since < 0 else []
        for number, author, news in self.items:
            if number < since:
                break
            if author != reader:
                unread.append(news)
        return unread
