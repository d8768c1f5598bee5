"""The reading half of a run: find, compare, check. A dry run and a real one share all of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .errors import Denied, Refused
from .fields import OnChange
from .lifecycle import Lifecycle
from .outcome import Outcome, Status
from .plan import Action, Plan, plan
from .resource import Resource
from .values import UNKNOWN, State

SECONDS_TO_FIND_WHAT_IS_NEW = 3
STATUS_BY_ACTION = {Action.NONE: Status.IN_SYNC, Action.CREATE: Status.MISSING}


def find_and_plan(resource: Resource[Any]) -> Plan:
    if not resource.findable:
        return plan(resource.fields(), None, None if resource.absent else resource.params)
    actual = resource.find()
    return plan(resource.fields(), actual, None if resource.absent else resource.desired(actual))


def looks(resource: Resource[Any]) -> Iterator[float]:
    """Where reads lag, something that the task relies on and does not find may have been created a moment ago."""
    return resource.activity.deadline.attempts(SECONDS_TO_FIND_WHAT_IS_NEW if resource.reads_lag else 0)


def review(resource: Resource[Any], outcome: Outcome) -> None:
    """Fills in what was found and the action that it calls for, or raises the reason not to act."""
    outcome.action = Action.NONE
    resource.activity.unresolved.clear()
    try:
        for _spent in looks(resource):
            outcome.plan = find_and_plan(resource)
            if not (resource.lifecycle.shared and outcome.plan.action is Action.CREATE):
                break
        outcome.status = STATUS_BY_ACTION.get(outcome.plan.action, Status.DIFFERS)
        outcome.state = outcome.plan.before
        if outcome.plan.action is Action.NONE:
            return
        if resource.lifecycle.shared:
            _report_differences(resource, outcome.plan)
            return
        _refuse_fixed_fields(resource, outcome.plan)
        if resource.findable:
            resource.check(outcome.plan)
            outcome.plan = replace(outcome.plan, side_effects=tuple(resource.side_effects(outcome.plan)))
        outcome.action = outcome.plan.action
    except Refused as refusal:
        if resource.activity.unresolved:  # Often the cause: what is looked for in the wrong place seems to be missing.
            refusal.add_note(f"Also, {resource.activity.unresolved_in_words()}.")
        raise
    except Denied as denial:
        if resource.lifecycle is not Lifecycle.WARN_IF_INSUFFICIENT_ACCESS or resource.activity.wrote:
            raise
        outcome.status, outcome.plan, outcome.state = Status.UNREADABLE, Plan(Action.NONE), None
        resource.activity.warn(f"left as it is, since access is denied. {denial}")


def foresee(resource: Resource[Any], planned: Plan) -> State | None:
    """The state that a write would leave."""
    if planned.after is None:
        return None
    is_new = planned.action is not Action.UPDATE
    unknown = {
        output.name: [] if output.type == "list" else UNKNOWN
        for output in resource.outputs
        if is_new or output.volatile
    }
    if not resource.findable:
        return planned.after | unknown | {"name": resource.name}
    return planned.after | unknown | resource.identity() | resource.predict(planned)


def _report_differences(resource: Resource[Any], found: Plan) -> None:
    if found.action is Action.CREATE:
        finding = "it does not exist"
    elif found.action is Action.DELETE:
        finding = "it exists, but should be absent"
    else:
        finding = f"it differs from the task, which would change {'; '.join(map(str, found.changes))}"
    if resource.lifecycle is Lifecycle.EXISTS_AND_VALIDATES:
        raise Refused(finding, advice=f"Lifecycle {resource.lifecycle} never writes: ask its owner, or use sync.")
    resource.activity.warn(f"{finding}.")


def _refuse_fixed_fields(resource: Resource[Any], found: Plan) -> None:
    if fixed := [str(change) for change in found.changes if change.needs is OnChange.REFUSE]:
        raise Refused(
            f"cannot change {'; '.join(fixed)}: that is fixed at creation",
            advice="Leave the option out, or delete the resource and create it again.",
        )
    if found.action is Action.REPLACE and not resource.params.get("allow_replace"):
        fixed = [str(change) for change in found.changes if change.needs is OnChange.REPLACE]
        raise Refused(
            f"cannot change {'; '.join(fixed)} in place",
            advice="Set allow_replace: true to delete the resource and create it again.",
        )
