"""A replacement is one unit: once its delete is sent, the new resource is created or the old one put back."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .errors import Conflict, ConvergeError, as_converge_error
from .lock import locked
from .outcome import Outcome
from .resource import Resource
from .values import State, as_json, without_empty
from .view import View

SECONDS_TO_SETTLE_A_DOUBT = 120
SECONDS_TO_STOP_SHOWING_THE_OLD = 10


def replace_resource(resource: Resource[Any, Any], planned: Outcome) -> None:
    activity, old_settings = resource.activity, as_json(planned.replaces)
    activity.check_stop()
    activity.context.announce(f"{planned.title} is being replaced. Its old settings: {old_settings}")
    with activity.deadline.overtime(has_begun=lambda: activity.wrote):
        _delete(resource, planned, old_settings)
        try:
            _create(resource, planned)
        except Exception as error:
            failure = as_converge_error(error)
            failure.add_note(_put_back(resource, planned, old_settings))
            raise failure from None


def undo_deletion(deleted: Outcome) -> str:
    """Puts back a stray that made way for a resource which was then not made. Says how that went."""
    if not (resource := deleted.resource) or not deleted.key:
        return ""
    try:
        with (
            resource.activity.deadline.overtime(has_begun=lambda: True),
            locked(resource.lock_key(deleted.key), resource.activity),
        ):
            if deleted.error and not _comes_to(resource, lambda found: found is None):
                return "It is still there."
            resource.restore(deleted.plan.before, deleted.facts)
    except Exception as error:
        settings = as_json(without_empty(resource.describe(deleted.plan.before)))
        return f"Putting it back failed ({as_converge_error(error)}) Its settings were: {settings}."
    return "It was put back."


def _delete(resource: Resource[Any, Any], planned: Outcome, old_settings: str) -> None:
    """A delete that failed without a clear answer may be under way all the same."""
    try:
        resource.delete(planned.plan, planned.facts)
    except ConvergeError as failure:
        if not resource.activity.wrote:
            raise
        with suppress(ConvergeError):  # The delete's own failure is the one to report.
            if _comes_to(resource, lambda found: found is None):
                resource.activity.settle_doubts()
                return
        failure.add_note(f"The old resource may yet be deleted. Its settings are in plan.replaces: {old_settings}.")
        raise


def _create(resource: Resource[Any, Any], planned: Outcome) -> None:
    """For a moment, the cloud may still answer as if the old resource were there."""
    backoff = resource.activity.deadline.backoff()
    while True:
        try:
            return resource.create(planned.plan, planned.facts)
        except Conflict:
            is_anothers = resource.find(View(resource)) not in (None, planned.plan.before)
            if is_anothers or not backoff.pause(SECONDS_TO_STOP_SHOWING_THE_OLD):
                raise


def _put_back(resource: Resource[Any, Any], planned: Outcome, old_settings: str) -> str:
    try:
        if _comes_to(resource, lambda found: found not in (None, planned.plan.before)):
            return (
                "The old resource is gone and the new one exists, but may be incomplete. Another run sets only what "
                f"the task names; plan.replaces holds the old settings: {old_settings}."
            )
        resource.restore(planned.plan.before, planned.facts)
    except ConvergeError as error:
        return (
            f"The old resource is deleted, and putting it back failed too ({error}) "
            f"plan.replaces holds its settings: {old_settings}."
        )
    return "The old resource was put back."


def _comes_to(resource: Resource[Any, Any], is_reached: Callable[[State | None], bool]) -> bool:
    """Whether the resource is in such a state, or gets there through a write that is in doubt."""
    attempts = resource.activity.deadline.attempts(SECONDS_TO_SETTLE_A_DOUBT if resource.activity.in_doubt else 0)
    return any(is_reached(resource.find(View(resource))) for _spent in attempts)
