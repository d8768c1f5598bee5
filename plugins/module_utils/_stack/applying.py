"""Applies a reviewed stack, each entry as soon as those ahead of it are done."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .._engine.activity import Context
from .._engine.errors import as_converge_error
from .._engine.graph import walk
from .._engine.outcome import Outcome
from .._engine.plan import Action
from .._engine.reconcile import reconcile
from .._task.arguments import validate
from .approval import refuse_unreviewed
from .entries import Entry
from .planning import Planner, Review
from .resolving import resolved_arguments


class Applier:
    def __init__(self, planner: Planner, context: Context, *, only_as_reviewed: bool) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self.skipped: dict[str, str] = {}
        """For each entry that was not started, the failed one that it waited for."""
        self._planner = planner
        self._context = context
        self._only_as_reviewed = only_as_reviewed
        self._order = planner.entries.writing_order()

    def run(self, parallelism: int, on_progress: Callable[[int], None]) -> None:
        reviews = self._planner.reviews
        for count in walk(self._order, self._apply_entry, parallelism, lane=lambda entry_id: reviews[entry_id].lane):
            on_progress(count)

    def _apply_entry(self, entry_id: str) -> None:
        for earlier in sorted(self._order[entry_id]):
            if earlier in self.skipped or self.outcomes[earlier].error:
                self.skipped[entry_id] = self.skipped.get(earlier, earlier)
                return
        review = self._planner.reviews[entry_id]
        try:
            self.outcomes[entry_id] = self._apply(self._planner.entries.sound[entry_id], review)
        except Exception as error:
            self.outcomes[entry_id] = replace(review.outcome, error=as_converge_error(error))

    def _apply(self, entry: Entry, review: Review) -> Outcome:
        # What an absent entry refers to is deleted after it, so the review's values stand.
        arguments = review.arguments if entry.absent else resolved_arguments(entry, self.outcomes)
        if review.outcome.action is Action.NONE and arguments == review.arguments:
            return review.outcome
        params = validate(entry.kind.all_options(), arguments)
        approve = partial(refuse_unreviewed, review.outcome.plan) if self._only_as_reviewed else lambda plan: None
        return reconcile(entry.kind, params, self._context, dry_run=False, approve=approve)
