"""The writing half of a run: carry out a reviewed plan, then verify it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .errors import Conflict, ConvergeError, Refused, as_converge_error
from .outcome import Outcome
from .plan import Action, Plan
from .resource import Resource
from .review import find_and_plan, foresee, review
from .values import State, is_unknown

SECONDS_TO_OUTLAST_A_RIVAL = 70
SECONDS_TO_APPEAR_OR_VANISH = 70
SECONDS_TO_SHOW_A_CHANGE = 10


def apply(resource: Resource[Any], outcome: Outcome) -> None:
    if outcome.action is Action.REPLACE:
        _replace(resource, outcome.plan)  # Never planned again, since only this plan knows the old resource.
        outcome.state = _verified(resource, outcome.plan)
        return
    verbs = {Action.CREATE: resource.create, Action.UPDATE: resource.update, Action.DELETE: resource.delete}
    pause = resource.activity.deadline.pauses(SECONDS_TO_OUTLAST_A_RIVAL)
    latest = outcome
    while latest.action is not Action.NONE:
        try:
            verbs[latest.action](latest.plan)
            latest.state = _verified(resource, latest.plan)
            break
        except Conflict:
            if not pause():
                raise
            latest = _reviewed_again(resource, outcome)
            if latest.action is Action.REPLACE or (latest.action in verbs and resource.activity.unresolved):
                raise
    outcome.state = latest.state


def _reviewed_again(resource: Resource[Any], outcome: Outcome) -> Outcome:
    """The task reports the first plan that was acted on, so from then on a new plan goes into a copy."""
    latest = replace(outcome) if resource.activity.wrote else outcome
    review(resource, latest)
    return latest


def _replace(resource: Resource[Any], plan: Plan) -> None:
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
        left = find_and_plan(resource)
        if left.action is Action.NONE:
            return left.before
        if left.action is Action.UPDATE and written.action is Action.CREATE:
            raise Conflict("it was created by someone else at the same time, with other settings")
        if left.before and left.after and spent >= SECONDS_TO_SHOW_A_CHANGE:
            break
    return _despite_lag(resource, written, left)


def _despite_lag(resource: Resource[Any], written: Plan, left: Plan) -> State | None:
    """A write that reads never showed is a failure, except where they are known to lag."""
    unplanned = left.action is Action.UPDATE and any(change not in written.changes for change in left.changes)
    if unplanned and resource.reads_lag:
        raise Conflict("it has changes that the read behind the plan did not show yet")
    pending = "; ".join(map(str, left.changes)) if left.before and left.after else f"the {left.action}"
    finding = f"the cloud accepted the write, but its reads do not show it: still to be seen is {pending}"
    if not resource.reads_lag:
        raise Refused(finding, advice="Something else may be changing this resource; run the task again.")
    resource.activity.warn(f"{finding}.")
    expected = foresee(resource, written)
    return expected and {key: left.old.get(key) if is_unknown(value) else value for key, value in expected.items()}
