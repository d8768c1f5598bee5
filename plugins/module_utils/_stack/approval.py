"""Holds a run to the plan that someone reviewed."""

from __future__ import annotations

import hashlib

from .._engine.errors import Refused
from .._engine.plan import Action, Plan
from .._engine.values import as_json, holds_unknown
from .planning import Planner


def plan_id(planner: Planner) -> str:
    """A digest of the planned changes and of the accounts that they apply to, in whatever order they are listed."""
    writes = []
    for entry_id, review in planner.reviews.items():
        outcome = review.outcome
        if outcome.action is not Action.NONE:
            changes = [(change.field, change.before, change.after) for change in outcome.changes]
            where = [review.account, sorted(review.claims_before), sorted(review.claims_after)]
            # All unknown values read alike, so the digest takes in where they will come from.
            sources = planner.entries.sound[entry_id].references if holds_unknown(review.arguments) else ()
            writes.append(as_json([outcome.title, where, outcome.action, changes, sorted(map(str, sources))]))
    return hashlib.sha256(as_json(sorted(writes)).encode()).hexdigest()


def refuse_unreviewed(reviewed: Plan, current: Plan) -> None:
    """An entry is read again just before its write, and may have moved since the digest was checked."""
    seen = {change.field: change for change in reviewed.changes}
    unseen = [
        change
        for change in current.changes
        if not (old := seen.get(change.field))
        or old.before != change.before
        or (old.after != change.after and not holds_unknown(old.after))
    ]
    if current.action is not reviewed.action or (unseen and current.action is not Action.CREATE):
        detail = "; ".join(map(str, unseen))
        raise Refused(
            f"it changed during the run, and now needs a write that was not reviewed: {current.action} {detail}",
            advice="Review a new plan.",
        )
