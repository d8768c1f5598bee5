"""The record of one resource's turn: its API calls, its warnings and the time it has left."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import TypeVar

from .cloud import Connections
from .errors import CloudError, Conflict, ConvergeError, Interrupted, TimedOut
from .waiting import Deadline, Pacer

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    """What a resource shares with the others of its run. All but the connections matter only in a stack."""

    connections: Connections = field(default_factory=Connections)
    pacer: Pacer | None = None
    coming: Container[str] = ()
    """The claims that resources ahead of this one are going to take, and what they bring."""
    going: Container[str] = ()
    """The claims that they are going to give up."""


class Activity:
    def __init__(self, context: Context, wait_timeout: float) -> None:
        self.context = context
        self.deadline = Deadline(wait_timeout)
        self.warnings: list[str] = []
        self.unresolved: dict[str, str] = {}
        self.lacked: set[str] = set()
        self.calls: list[str] = []
        self.done: list[str] = []
        self.in_doubt: list[str] = []

    @property
    def wrote(self) -> bool:
        return bool(self.done or self.in_doubt)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def lacks(self, option: str, reference: str, claim: str | None = None) -> None:
        """Notes that `option` refers to something that does not exist. The engine warns or fails.

        A stack lets it pass if an entry ahead claims it: by the same words, unless `claim` gives others.
        """
        self.lacked.add(claim := claim or reference)
        if claim not in self.context.coming:
            self.unresolved[reference] = option

    def unresolved_in_words(self) -> str:
        return "; ".join(f"{option} refers to {name}, which does not exist" for name, option in self.unresolved.items())

    def read(self, step: str, call: Callable[[], T]) -> T:
        """Makes an API call, with retries. `step` is the API's name for it."""
        self.calls.append(step)
        try:
            return self.deadline.retry(call)
        except ConvergeError as error:
            error.step = error.step or step
            raise

    def write(self, step: str, call: Callable[[], T], *, repeatable: bool = True) -> T:
        """Like `read`, and keeps track of what was done.

        A call that could act twice is not `repeatable`: when its reply is lost, the engine looks before it goes on.
        """

        def attempt() -> T:
            try:
                return call()
            except (Interrupted, TimedOut) as error:
                if step not in self.in_doubt:
                    self.in_doubt.append(step)
                if repeatable or not isinstance(error, CloudError):
                    raise
                raise Conflict(error.message, code=error.code, advice=error.advice) from error

        reply = self.read(step, attempt)
        self.done.append(step)
        self.in_doubt = [other for other in self.in_doubt if other != step]
        return reply
