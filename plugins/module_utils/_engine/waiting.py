"""Bounded waiting: one deadline covers every retry and poll of a task."""

from __future__ import annotations

import math
import random
import threading
from collections.abc import Callable, Iterator
from time import monotonic, sleep
from typing import TypeVar

from .errors import CloudError, TimedOut

T = TypeVar("T")

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 5.0


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - monotonic())

    @property
    def request_timeout(self) -> float:
        """How long one request may hang: short enough to leave time for another try."""
        return min(30.0, max(2.0, self.seconds / 3))

    def attempts(self, patience: float = math.inf) -> Iterator[float]:
        """Yields the seconds spent: at once, then after growing pauses, until `patience` or the deadline runs out."""
        start = monotonic()
        pause = FIRST_PAUSE
        yield 0.0
        while (left := min(self.remaining, start + patience - monotonic())) > 0:
            sleep(min(left, pause * random.uniform(0.75, 1.25)))
            pause = min(pause * 1.6, LONGEST_PAUSE)
            yield monotonic() - start

    def pauses(self, patience: float = math.inf) -> Callable[[], bool]:
        """For a loop that has its own shape: each call waits before another attempt, or says that time is up."""
        attempts = self.attempts(patience)
        next(attempts)
        return lambda: next(attempts, None) is not None

    def retry(self, call: Callable[[], T]) -> T:
        """Repeats `call` for as long as its error is worth it, then raises the last one."""
        start, pause = monotonic(), self.pauses()
        while True:
            began = monotonic()
            try:
                return call()
            except CloudError as error:
                # A call that hung would hang as long again, and end past the deadline.
                no_time = monotonic() - began >= self.remaining
                if monotonic() - start >= error.patience or no_time or not pause():
                    raise

    def wait_for(self, what: str, look: Callable[[], T | None]) -> T:
        """Polls until `look` gives something true. `what` completes "waiting for"."""
        for _spent in self.attempts():
            if found := look():
                return found
        raise self.expired(what)

    def expired(self, what: str) -> TimedOut:
        return TimedOut(f"wait_timeout ({self.seconds:g} s) ran out while waiting for {what}")


class Pacer:
    """Spaces out the calls that many threads make to one rate-limited service."""

    def __init__(self) -> None:
        self._next_turn: dict[str, float] = {}
        self._lock = threading.Lock()

    def wait_turn(self, service: str, per_second: float) -> None:
        with self._lock:
            turn = max(monotonic(), self._next_turn.get(service, 0))
            self._next_turn[service] = turn + 1 / per_second
        sleep(max(0.0, turn - monotonic()))
