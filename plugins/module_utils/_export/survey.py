"""Finds out what each entry's resource is and should be: a stack's dry run, held to what can be handed over."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from .._engine.activity import Context
from .._engine.errors import InvalidInput, Refused
from .._engine.fields import OnChange
from .._engine.lifecycle import Lifecycle
from .._engine.outcome import Outcome, Status
from .._engine.reconcile import refuse_unknown
from .._engine.values import UNKNOWN
from .._stack.entries import SHARED, Entries, Entry
from .._stack.planning import Planner
from .._stack.references import Reference, substitute
from .._stack.resolving import value_of
from .kinds.registry import EXPORTED
from .mapping import APPLY_FIRST


class Survey(Planner):
    def __init__(self, entries: Entries, context: Context, *, lookup: bool, is_template: bool, dry_run: bool) -> None:
        super().__init__(entries, context, for_real=False)
        self.values: dict[Reference, Any] = {}
        """One that is not known yet is a placeholder, which adapters pass on like any unknown text."""
        self.placeholders: dict[str, Reference] = {}
        self._lookup, self._is_template, self._dry_run = lookup, is_template, dry_run

    def review(self, entry: Entry) -> None:
        if not self._dry_run:
            refuse_unknown(entry.arguments)
        kind = entry.kind if entry.arguments["lifecycle"] == Lifecycle.IGNORE else self._adapter(entry)
        arguments = substitute(entry.arguments, partial(self._resolve, entry))
        if arguments["lifecycle"] == Lifecycle.WARN_IF_INSUFFICIENT_ACCESS:
            # What cannot be read would be made twice if it were rendered, and destroyed if it were left out.
            arguments["lifecycle"] = Lifecycle.SYNC.value
        try:
            super().review(replace(entry, kind=kind, arguments=arguments, references=()))
        except Refused:
            if entry.id in self.reviews:  # Or the way out would be allow_replace, which is none here.
                _refuse_replacement(self.reviews[entry.id].outcome)
            raise
        self._judge(self.reviews[entry.id].outcome)

    def refuse_unresolved(self, entry_id: str, outcome: Outcome) -> None:
        """What is missing only has to exist by the time that the export is applied."""

    def _adapter(self, entry: Entry) -> Any:
        if entry.absent:
            raise InvalidInput(
                "state: absent cannot be exported",
                advice="Take the entry out: both tools delete what they manage once it leaves the file.",
            )
        if (exported := EXPORTED.get(entry.kind.kind)) is None:
            raise InvalidInput("this kind cannot be exported")
        if self._is_template and not exported.cloudformation_type and entry.arguments["lifecycle"] not in SHARED:
            raise InvalidInput("CloudFormation has no such resource", advice="Take it out, or use format: terraform.")
        return exported.adapter if self._lookup else exported.unread_adapter

    def _resolve(self, entry: Entry, reference: Reference) -> Any:
        target = self.reviews.get(reference.entry)
        value = value_of(reference, target.outcome if target else None, entry)
        if value == UNKNOWN:
            value = f"{UNKNOWN} {reference}"
            self.placeholders[value] = reference
        self.values[reference] = value
        return value

    def _judge(self, outcome: Outcome) -> None:
        activity = outcome.activity
        _refuse_replacement(outcome)
        if outcome.status is Status.IGNORED:
            activity.warn("it is not in the export, since its lifecycle is ignore.")
        if missing := activity.unresolved_in_words():
            activity.warnings = [warning for warning in activity.warnings if not warning.startswith(missing)]
            if self._lookup:
                activity.warn(f"{missing} yet. It must before the export is applied.")


def _refuse_replacement(outcome: Outcome) -> None:
    is_owned = outcome.resource and outcome.resource.lifecycle.writes
    fixed = [change for change in outcome.plan.changes if change.needs is OnChange.REPLACE]
    if is_owned and fixed:
        raise Refused(f"it would have to be replaced to change {'; '.join(map(str, fixed))}", advice=APPLY_FIRST)
