"""Gives an entry the values that its references stand for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._engine.errors import Refused
from .._engine.outcome import Outcome, Status
from .._engine.plan import Action
from .._engine.values import UNKNOWN, Params
from .._task.arguments import by_own_names
from .entries import Entry
from .references import KEY, Reference, references_in, substitute


def resolved_arguments(entry: Entry, outcomes: Mapping[str, Outcome]) -> Params:
    arguments = entry.arguments
    if not entry.references:
        return arguments
    if entry.absent:
        # What else it refers to may be gone already, and a teardown has to work twice.
        naming = {option.name for option in entry.kind.naming_options()}
        arguments = by_own_names(entry.kind.all_options(), arguments)
        arguments = {name: value for name, value in arguments.items() if name in naming or not references_in(value)}
    resolved: Params = substitute(arguments, lambda one: value_of(one, outcomes.get(one.entry), entry))
    return resolved


def value_of(reference: Reference, target: Outcome | None, entry: Entry) -> Any:
    if target is None or target.resource is None or target.error:
        return UNKNOWN  # That entry's fault stops the run. This one is still checked for faults of its own.
    if target.status in (Status.IGNORED, Status.UNREADABLE):
        raise Refused(f"{KEY} {reference} has no value, since {reference.entry} was not read ({target.status})")
    if entry.absent and target.plan.before is None:
        # Nothing can be left under a resource that does not exist.
        return reference.follow(target.resource.identity().get(reference.field) or UNKNOWN)
    state = target.plan.before if entry.absent else target.state
    if state is None:
        why = "is to be absent" if target.resource.absent else "does not exist"
        raise Refused(f"{KEY} {reference} has no value, since {reference.entry} {why}")
    value = target.resource.result(state)[reference.field]
    is_output = any(output.name == reference.field for output in target.resource.outputs)
    foreseen = target.action in (Action.CREATE, Action.REPLACE) and not target.activity.wrote
    return UNKNOWN if value == [] and is_output and foreseen else reference.follow(value)
