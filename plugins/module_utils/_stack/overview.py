"""A stack's result as lines that are safe to print, whatever names a cloud holds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._engine.outcome import Status
from .._engine.plan import Action
from .._task.masking import one_line

Result = dict[str, Any]


def overview(result: Result) -> dict[str, list[str]]:
    plans = [(entry_id, entry["plan"]) for entry_id, entry in result["resources"].items() if "plan" in entry]
    of_strays = [("stray", stray["plan"]) for stray in result.get("strays", ()) if "plan" in stray]
    lines = {
        "writes": list(_writes(plans + of_strays)),
        "drift": list(_drift([plan for _entry_id, plan in plans], result)),
        "unresolved": list(dict.fromkeys(missing for _entry_id, plan in plans for missing in plan["unresolved"])),
    }
    return {topic: [one_line(line) for line in lines[topic]] for topic in lines}


def _writes(plans: list[tuple[str, Result]]) -> Iterator[str]:
    for action in (Action.DELETE, Action.REPLACE, Action.UPDATE, Action.CREATE):
        for entry_id, plan in plans:
            if plan["action"] == action:
                yield f"{action} {_title(plan)}" + ("" if entry_id == plan["name"] else f" ({entry_id})")


def _drift(plans: list[Result], result: Result) -> Iterator[str]:
    for plan in plans:
        if plan["status"] not in (Status.IN_SYNC, Status.IGNORED):
            yield f"{_title(plan)} ({plan['status']})"
        if plan.get("unmanaged"):
            yield f"{_title(plan)} (unmanaged: {', '.join(plan['unmanaged'])})"
    for stray in result.get("strays", ()):
        yield f"{_title(stray)} (stray)"
    for gap in result.get("unsearched", ()):
        yield f"{gap['kind']} {gap['place']}".strip() + " (the search for strays is incomplete)"


def _title(resource: Result) -> str:
    return f"{resource['kind']} {resource['name']}"
