"""Keeps `omitted: reset` from giving up what cannot be had again."""

from __future__ import annotations

from typing import Any

from .._engine.resource import Resource
from .._engine.values import Params, State, as_json


def sparing(resource: Resource[Any, Any], resets: Params, state: State, *names: str) -> Params:
    """The resets without these fields. `omitted: report` still reports them."""
    spared = {name: resets[name] for name in names if name in resets and resets[name] != state[name]}
    if spared:
        values = " and ".join(f"{name}: {as_json(value)}" for name, value in spared.items())
        resource.activity.warn(f"omitted: reset never sets {values}. If you mean that, add it to the task.")
    is_applied = resource.params["omitted"] == "reset"
    return {name: value for name, value in resets.items() if not (is_applied and name in spared)}
