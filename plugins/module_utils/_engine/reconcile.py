"""Brings one resource to the state that its options describe. Never exits, prints or raises."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from .activity import Activity, Context
from .apply import apply
from .errors import InvalidInput, Refused, as_converge_error
from .lifecycle import WAIT_TIMEOUT, Lifecycle
from .lock import locked
from .outcome import Outcome, Status
from .plan import Action, Plan
from .resource import Resource
from .review import foresee, looks, review
from .values import UNKNOWN, Params, holds_unknown


def reconcile(
    kind: type[Resource[Any]],
    params: Params,
    context: Context,
    *,
    dry_run: bool,
    approve: Callable[[Plan], None] = lambda plan: None,
) -> Outcome:
    """`approve` sees the plan just before the first write, and may raise Refused."""
    wait_timeout = params["wait_timeout"]
    activity = Activity(context, wait_timeout if isinstance(wait_timeout, int) else WAIT_TIMEOUT.default)
    outcome = Outcome(kind.kind, kind.name_in(params), activity)
    try:
        if not dry_run:
            refuse_unknown(params)
        outcome.resource = resource = kind(params, activity)
        outcome.name = resource.name
        if resource.lifecycle is Lifecycle.IGNORE:
            outcome.status = Status.IGNORED
        elif dry_run:
            _rehearse(resource, outcome)
        else:
            _perform(resource, outcome, approve)
    except Exception as error:
        outcome.error = as_converge_error(error)
    return outcome


def refuse_unknown(params: Params) -> None:
    if unknown := [name for name, value in params.items() if holds_unknown(value)]:
        raise InvalidInput(
            f"{', '.join(unknown)} holds {UNKNOWN!r}, which only a dry run accepts",
            advice="The value comes from a task that ran in check mode; run that task for real first.",
        )


def _rehearse(resource: Resource[Any], outcome: Outcome) -> None:
    review(resource, outcome)
    if outcome.action is not Action.NONE:
        outcome.state = foresee(resource, outcome.plan)
    if resource.activity.unresolved:
        resource.activity.warn(f"{resource.activity.unresolved_in_words()} yet. An earlier task must create it.")


def _perform(resource: Resource[Any], outcome: Outcome, approve: Callable[[Plan], None]) -> None:
    activity = resource.activity
    with locked(resource.lock_key, activity) if resource.lifecycle.writes else nullcontext():
        for _spent in looks(resource):
            review(resource, outcome)
            if not activity.unresolved:
                break
        if outcome.action is Action.NONE:
            return
        if activity.unresolved:
            raise Refused(activity.unresolved_in_words(), advice="Create it first, or correct the option.")
        approve(outcome.plan)
        apply(resource, outcome)
