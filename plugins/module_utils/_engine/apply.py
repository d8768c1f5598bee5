"""The writing half of a run: carry out a reviewed plan, then verify it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .errors import Conflict, ConvergeError, Refused, as_converge_error
from .outcome import Outcome
from .plan import Action, Plan
from .resource import Resource
from .review import compare, foresee, review
from .values import State, is_unknown

SECONDS_TO_OUTLAST_A_RIVAL = 70
SECONDS_TO_APPEAR_OR_VANISH = 70
SECONDS_TO_SHOW_A_CHANGE = 10


def apply(resource: Resource[Any], outcome: Outcome) -> None:
    """Where the resource has moved since the review, plans again. The plan reported is the first that was acted on."""
    current = outcome
    attempts = resource.activity.deadline.attempts(SECONDS_TO_OUTLAST_A_RIVAL)
    next(attempts)
    while current.action is not Action.NONE:
        try:
            _write(resource, current.plan)
            outcome.state = _verified(resource, current.plan)
            return
        except Conflict:
            if current.action is Action.REPLACE or next(attempts, None) is None:
                raise
            current = replace(outcome) if resource.activity.wrote else outcome
            review(resource, current)
            if current.action is Action.REPLACE or (resource.activity.unresolved and current.action is not Action.NONE):
                raise
    outcome.state = current.state


def _write(resource: Resource[Any], plan: Plan) -> None:
    match plan.action:
        case Action.CREATE:
            resource.create(plan)
        case Action.UPDATE:
            resource.update(plan)
        case Action.DELETE:
            resource.delete(plan)
        case Action.REPLACE:
            resource.delete(plan)
            try:
                resource.create(plan)
            except Exception as error:
                failure = as_converge_error(error)
                failure.add_note(_put_back(resource, plan))
                raise failure from None


def _put_back(resource: Resource[Any], plan: Plan) -> str:
    try:
        if resource.find() is not None:
            return "The old resource is gone and the new one exists; run the task again to complete it."
        resource.create(Plan(Action.REPLACE, plan.before, plan.before))
    except ConvergeError as error:
        return (
            f"The old resource is deleted, and putting it back failed too ({error}) plan.replaces holds its settings."
        )
    return "The old resource was put back."


def _verified(resource: Resource[Any], written: Plan) -> State | None:
    """Reads until a second run would change nothing, so that the next task sees this one's write."""
    for spent in resource.activity.deadline.attempts(SECONDS_TO_APPEAR_OR_VANISH):
        left = compare(resource)
        if left.action is Action.NONE:
            return left.before
        if left.action is Action.UPDATE and written.action is Action.CREATE:
            raise Conflict("it was created by someone else at the same time, with other settings")
        if left.before and left.after and spent >= SECONDS_TO_SHOW_A_CHANGE:
            break
    unplanned = left.action is Action.UPDATE and any(change not in written.changes for change in left.changes)
    if unplanned and resource.seconds_to_appear:
        raise Conflict("it has changes that the read behind the plan did not show yet")
    pending = "; ".join(map(str, left.changes)) if left.before and left.after else f"the {left.action}"
    finding = f"the cloud accepted the write, but its reads do not show it: still to be seen is {pending}"
    if not resource.seconds_to_appear:
        raise Refused(finding, advice="Something else may be changing this resource; run the task again.")
    resource.activity.warn(f"{finding}.")
    expected = foresee(resource, written)
    return expected and {key: left.old.get(key) if is_unknown(value) else value for key, value in expected.items()}
