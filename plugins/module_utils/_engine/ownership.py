"""Plans the marks that a task sets, and refuses the writes that the marks on a resource forbid."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .errors import BrokenRule, Denied, InvalidInput, Refused
from .fields import Field, OnChange
from .marks import OWNER_KEY, PROTECT_KEY, Carrier, Marks
from .outcome import Outcome
from .plan import Action, Change, Plan
from .resource import Resource
from .values import is_unknown


def check_carrier(resource: Resource[Any, Any], actual: dict[str, Any] | None) -> None:
    """The task's own data must hold no mark, and a task that depends on the marks must be able to read them."""
    if not (carrier := resource.carrier):
        return
    if given := carrier.pairs_in(resource.params):
        raise InvalidInput(
            f"{carrier.field} cannot contain {', '.join(given)}, which this collection sets itself",
            advice="Set name on the stack, or protect on the task, instead.",
        )
    depends_on_marks = resource.activity.context.owner or ("protect" in resource.params and not resource.absent)
    if depends_on_marks and resource.lifecycle.writes and actual and actual[carrier.field] is None:
        raise Denied(f"permission to read its {carrier.field} was denied, so its owner and protection are unknown")


def with_marks(resource: Resource[Any, Any], found: Plan, actual: dict[str, Any] | None) -> Plan:
    """`found` was made from the user's own data. This puts the marks back into its states, and adds their changes."""
    if not (carrier := resource.carrier):
        return found
    found = replace(found, before=actual or {})
    if not found.after:
        return found
    pairs = carrier.pairs_in(found.before)
    old = Marks.from_pairs(pairs)
    new = _wanted(resource, carrier, found.action, old)
    changes = tuple(
        Change(name, was if actual else None, value)
        for name, was, value in zip(Marks._fields, old, new, strict=True)
        if was != value
    )
    if changes:
        pairs = new.as_pairs()
    if not pairs:
        after = found.after
    elif is_unknown(own := found.after[carrier.field]):
        after = found.after | new._asdict()
    else:
        after = found.after | {carrier.field: carrier.join(own, pairs)}
    action = Action.UPDATE if changes and found.action is Action.NONE else found.action
    return replace(found, action=action, after=after, mark_changes=changes, marked_field=carrier.field)


def _wanted(resource: Resource[Any, Any], carrier: Carrier, action: Action, old: Marks) -> Marks:
    if not resource.lifecycle.writes:
        return old
    context = resource.activity.context
    can_change = _can_change(resource, carrier)
    may_mark = (can_change or action in (Action.CREATE, Action.REPLACE)) and (context.takeover or not old.owner)
    # Protection that could never be lifted is not stored.
    protect = resource.params.get("protect", old.protect) if can_change else old.protect
    return Marks((may_mark and context.owner) or old.owner, bool(protect))


def _can_change(resource: Resource[Any, Any], carrier: Carrier) -> bool:
    return _field_of(resource, carrier).on_change is OnChange.UPDATE


def _field_of(resource: Resource[Any, Any], carrier: Carrier) -> Field:
    return next(field for field in resource.fields() if field.name == carrier.field)


def refuse_if_guarded(resource: Resource[Any, Any], found: Plan) -> None:
    """Runs before the write is prepared, so that ownership and protection are reported before any other error."""
    marks = resource.marks_in(found.before)
    _refuse_other_stack(resource, marks.owner)
    if found.action in (Action.DELETE, Action.REPLACE):
        _refuse_if_protected(resource, marks, "delete it" if found.action is Action.DELETE else "replace it")
        _refuse_if_protection_is_unread(resource, found)
    if (carrier := resource.carrier) and found.mark_changes and not is_unknown(value := found.after[carrier.field]):
        limits = _field_of(resource, carrier).limits
        if limits and isinstance(value, str) and len(value) > limits[1]:
            fault = f"{carrier.field} would have {len(value)} characters with its marks, and the limit is {limits[1]}"
            resource.activity.report_broken([BrokenRule(fault, advice="Shorten it.")])


def refuse_if_it_affects_guarded(resource: Resource[Any, Any], outcome: Outcome) -> None:
    """Runs after `prepare`, which finds the owner of a new resource's parent and what else the write deletes."""
    if outcome.removals:
        _refuse_if_protected(resource, resource.marks_in(outcome.plan.before), "delete something")
    if outcome.action is not Action.CREATE or not (owner := resource.marks_in(outcome.state or {}).owner):
        return
    _refuse_other_stack(resource, owner)
    if owner != resource.activity.context.owner:
        resource.activity.warn(f"it will belong to the stack {owner}, which prunes it unless it is an entry there.")


def warn_if_another_stack_keeps_it(resource: Resource[Any, Any], found: Plan) -> None:
    context, owner = resource.activity.context, resource.marks_in(found.after).owner
    is_foreign = context.owner and owner not in (None, context.owner) and found.before
    if is_foreign and resource.lifecycle.writes and (found.action is Action.NONE or context.takeover):
        is_fixed = resource.carrier and not _can_change(resource, resource.carrier)
        way_out = "Its mark cannot be moved." if context.takeover or is_fixed else "Set takeover: true to move it here."
        resource.activity.warn(f"it belongs to the stack {owner}, which may prune it. {way_out}")


def _refuse_other_stack(resource: Resource[Any, Any], owner: str | None) -> None:
    context = resource.activity.context
    if context.owner and owner not in (None, context.owner) and not context.takeover:
        raise Refused(
            f"it belongs to the stack {owner}",
            advice="To use it unchanged, set lifecycle: exists_and_validates. To move it here, set takeover: true.",
        )


def _refuse_if_protection_is_unread(resource: Resource[Any, Any], found: Plan) -> None:
    if (carrier := resource.carrier) and found.before[carrier.field] is None and "protect" not in resource.params:
        raise Refused(
            f"it may be protected: permission to read its {carrier.field} was denied",
            advice=f"Grant that permission, or set protect: false to {found.action} it whether or not it is protected.",
        )


def _refuse_if_protected(resource: Resource[Any, Any], marks: Marks, deed: str) -> None:
    if marks.protect:
        raise Refused(
            f"it is protected, and the task would {deed}",
            advice=f"First apply protect: false to it with state: present, which removes its {PROTECT_KEY} mark. "
            "If you took its entry out of a stack, put it back for that run.",
        )
    if resource.params.get("protect"):
        raise Refused(f"protect is true, and the task would {deed}", advice="Set protect: false if that is meant.")


def refuse_unless_owned(owner: str, outcome: Outcome) -> None:
    """A guard for the deletion of a stray, which sees the plan made from the last read before it."""
    if not outcome.resource or outcome.resource.marks_in(outcome.plan.before).owner != owner:
        raise Refused(
            f"it no longer has the mark {OWNER_KEY}={owner}, so it is not deleted", advice="Review a new plan."
        )
