"""Applies a reviewed stack, each entry as soon as those ahead of it are done."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from .._engine.approval import Approve, ReviewedWrites, refuse_unreviewed
from .._engine.errors import Stopped, as_converge_error
from .._engine.graph import walk, with_forerunners
from .._engine.outcome import Outcome
from .._engine.ownership import refuse_unless_owned
from .._engine.plan import Action
from .._engine.reconcile import reconcile
from .._engine.values import holds_unknown
from .._task.arguments import validate_for
from .entries import Entry
from .outage import OutageWatch
from .planning import Planned, Planner
from .references import Reference
from .resolving import resolved_arguments, value_of


class Applier:
    def __init__(self, planner: Planner, *, only_as_planned: bool, reviewed: ReviewedWrites | None) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self.skipped: dict[str, str] = {}
        """For each entry that was not started, the failed one that it waited for."""
        self.stopped: dict[str, str] = {}
        """For each entry that was not started for another reason, that reason."""
        self._planner = planner
        self._only_as_planned, self._reviewed = only_as_planned, reviewed
        self._order = planner.writing_order

    def run(self, parallelism: int, on_progress: Callable[[int], None]) -> None:
        """The strays that no entry waits for go last, and only if all else has succeeded."""
        outage = OutageWatch(self._planner.context.stop, parallelism)

        def apply_all(ids: set[str], done: int) -> None:
            order = {one: ids.intersection(earlier) for one, earlier in self._order.items() if one in ids}
            for count in walk(order, partial(self._apply_entry, outage), parallelism, lane=self._lane):
                on_progress(done + count)

        first = with_forerunners(self._order, self._order.keys() - self._planner.entries.stray_ids)
        last = set(self._order) - first
        apply_all(first, 0)
        if failed := min((entry_id for entry_id, outcome in self.outcomes.items() if outcome.error), default=None):
            self.skipped |= dict.fromkeys(last, failed)
        elif self.stopped:
            self.stopped |= dict.fromkeys(last, min(self.stopped.values()))
        else:
            apply_all(last, len(first))

    def _lane(self, entry_id: str) -> Hashable:
        """Entries that would wait for each other's lock take turns instead, and so leave the threads to others."""
        outcome = self._planner.planned[entry_id].outcome
        return outcome.resource.lock_key(outcome.effects[0].key) if outcome.resource and outcome.effects else entry_id

    def _apply_entry(self, outage: OutageWatch, entry_id: str) -> None:
        for earlier in sorted(self._order[entry_id]):
            if earlier in self.stopped:
                self.stopped[entry_id] = self.stopped[earlier]
                return
            if earlier in self.skipped or self.outcomes[earlier].error:
                self.skipped[entry_id] = self.skipped.get(earlier, earlier)
                return
        entry, planned = self._planner.entries.sound[entry_id], self._planner.planned[entry_id]
        cloud = entry.kind.cloud.name
        if outage.is_stalled(cloud) and planned.outcome.action is not Action.NONE:
            self.stopped[entry_id] = f"other entries on {cloud} ran out of time"
            return
        try:
            outcome = self._apply(entry, planned)
        except Exception as error:
            outcome = replace(planned.outcome, error=as_converge_error(error))
        outage.note(cloud, outcome.error)
        if isinstance(outcome.error, Stopped):
            self.stopped[entry_id] = self._planner.context.stop.reason
        else:
            self.outcomes[entry_id] = outcome

    def _apply(self, entry: Entry, planned: Planned) -> Outcome:
        def resolve(reference: Reference) -> Any:
            # What is not written ahead of the entry is to be deleted after it, or is referred to only by its identity.
            is_ahead = reference.entry in self._order[entry.id] and not entry.absent
            return value_of(reference, self.outcomes[reference.entry], entry) if is_ahead else planned.values[reference]

        if entry.id in self._planner.held_back:
            return planned.outcome
        arguments, _values = resolved_arguments(entry, resolve)
        # An entry with no write of its own may have been planned with a value that an earlier write has now set.
        is_current = arguments == planned.arguments and not holds_unknown(planned.outcome.state)
        if planned.outcome.action is Action.NONE and (entry.absent or is_current):
            return planned.outcome
        planned.outcome.activity.check_stop()
        params = validate_for(entry.kind, arguments)
        is_stray, owner = entry.id in self._planner.entries.stray_ids, self._planner.context.owner
        guards: list[Approve] = [partial(refuse_unless_owned, owner)] if is_stray and owner else []
        guards += [partial(refuse_unreviewed, planned.outcome)] if self._only_as_planned else []
        guards += [self._reviewed.approver()] if self._reviewed else []
        context = replace(self._planner.context, was_planned=True)
        outcome = reconcile(entry.kind, params, context, dry_run=False, guards=guards)
        # The cloud may still list as users those that the stack has just deleted.
        return replace(outcome, cautions=planned.outcome.cautions)
