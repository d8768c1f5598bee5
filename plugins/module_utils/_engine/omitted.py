"""What becomes of the settings that a task leaves out."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .fields import OnChange
from .plan import Plan, plan
from .resource import Resource
from .values import Params, State, as_json, holds_unknown
from .view import View


def plan_existing(resource: Resource[Any, Any], view: View, actual: State, desired: Params) -> Plan:
    kept = plan(resource.fields(), actual, desired)
    if (mode := resource.params.get("omitted", "keep")) not in ("report", "reset"):
        return kept
    resets = resource.resets(view, kept.after)
    reset = plan(resource.fields(), actual, desired | resets)
    # Whether a field is fixed can depend on the values.
    if fixed := {one.field for one in reset.changes if one.needs is not OnChange.UPDATE and one not in kept.changes}:
        reset = plan(resource.fields(), actual, desired | {key: resets[key] for key in resets.keys() - fixed})
    further = tuple(change for change in reset.changes if change not in kept.changes)
    if mode == "reset":
        return replace(reset, resets=further)
    return replace(kept, unmanaged=tuple(change for change in further if not holds_unknown(change.before)))


def warn_of_unmanaged(resource: Resource[Any, Any], found: Plan) -> None:
    if found.unmanaged:
        values = "; ".join(f"{one.field} is {as_json(one.before)}, not {as_json(one.after)}" for one in found.unmanaged)
        resource.activity.warn(
            f"settings that the task leaves out differ from the cloud's defaults: {values}. "
            "Add them to the task, or set omitted: reset."
        )
