"""Lets an adapter plan without its cloud, for `lookup: false`."""

from __future__ import annotations

from functools import cached_property
from types import SimpleNamespace
from typing import Any

from .._engine.errors import Denied
from .._engine.resource import Resource
from .._engine.values import UNKNOWN, Params, State


class Unread(Resource[Any]):
    """Goes before an adapter among the bases. What is owned counts as missing, and what is shared as in order.

    Every adapter can already plan for a caller who may not see the neighbours, so each read is simply denied.
    """

    reads_lag = False
    partition = ""

    @cached_property
    def connection(self) -> Any:
        return SimpleNamespace(region=self.settings.get("region", ""), project_ids={})

    def read(self, *arguments: Any, **request: Any) -> Any:
        raise Denied("lookup is false")

    def account(self) -> str:
        return ""

    def find(self) -> State | None:
        return {} if self.lifecycle.shared else None

    def desired(self, actual: State | None) -> Params:
        return {} if self.lifecycle.shared else super().desired(actual)

    def claims(self, state: State) -> set[str]:
        return set() if self.lifecycle.shared else super().claims(state)  # type: ignore[safe-super]

    def identity(self) -> State:
        return {key: value or self.settings.get(key, UNKNOWN) for key, value in super().identity().items()}

    def result(self, state: State | None) -> dict[str, Any]:
        if self.lifecycle.shared:
            return dict.fromkeys(self.result_keys(), UNKNOWN) | self.identity()
        return super().result(state)
