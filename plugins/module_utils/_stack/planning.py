"""Reviews every entry before any is written: a dry run of the whole stack."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter

from .._engine.activity import Context
from .._engine.errors import ConvergeError, Refused, as_converge_error
from .._engine.graph import Graph, walk
from .._engine.outcome import Outcome, Status
from .._engine.plan import Action, plan
from .._engine.reconcile import reconcile, refuse_unknown
from .._engine.values import Params
from .._task.arguments import validate
from .entries import Entries, Entry
from .resolving import resolved_arguments


@dataclass
class Review:
    """One entry's dry run, and what the stack needs to know of it."""

    arguments: Params
    outcome: Outcome
    lane: str
    account: str = ""
    claims_before: set[str] = field(default_factory=set)
    claims_after: set[str] = field(default_factory=set)
    coming: set[str] = field(default_factory=set)
    going: set[str] = field(default_factory=set)


class Planner:
    def __init__(self, entries: Entries, context: Context, *, for_real: bool) -> None:
        """`for_real` says that the plan is to be applied, so nothing in it may rest on an earlier task's dry run."""
        self.entries = entries
        self.reviews: dict[str, Review] = {}
        self.faults: dict[str, ConvergeError] = dict(entries.faults)
        self._context = context
        self._for_real = for_real
        self._order = entries.writing_order()
        self._outcomes: dict[str, Outcome] = {}
        self._taken_by: dict[str, set[str]] = {}
        self._given_up_by: dict[str, set[str]] = {}

    def run(self, parallelism: int, on_progress: Callable[[int], None] = lambda count: None) -> None:
        for count in walk(self.entries.reading_order(), self._plan_entry, parallelism):
            on_progress(count)
        for entry_id, outcome in self._outcomes.items():
            self.refuse_unresolved(entry_id, outcome)
        self._refuse_shared_claims(lambda review: review.claims_before)
        self._refuse_shared_claims(lambda review: review.claims_after)
        if not self.faults:
            self._share_out_side_effects()

    def _plan_entry(self, entry_id: str) -> None:
        try:
            self.review(self.entries.sound[entry_id])
        except Exception as error:
            self.faults[entry_id] = as_converge_error(error)

    def review(self, entry: Entry) -> None:
        if self._for_real:
            refuse_unknown(entry.arguments)
        arguments = resolved_arguments(entry, self._outcomes)
        context = replace(
            self._context,
            coming=_ClaimsAhead(entry.id, self._order, self._taken_by),
            going=_ClaimsAhead(entry.id, self._order, self._given_up_by),
        )
        outcome = reconcile(entry.kind, validate(entry.kind.all_options(), arguments), context, dry_run=True)
        self._outcomes[entry.id] = outcome
        self.reviews[entry.id] = review = Review(arguments, outcome, lane=entry.id)
        if outcome.error:
            raise outcome.error
        _situate(review)
        for claim in review.coming:
            self._taken_by.setdefault(claim, set()).add(entry.id)
        for claim in review.going:
            self._given_up_by.setdefault(claim, set()).add(entry.id)

    def refuse_unresolved(self, entry_id: str, outcome: Outcome) -> None:
        """Only a dry run may count on an earlier task, and not for what another entry creates."""
        activity = outcome.activity
        if outcome.error or outcome.action is Action.NONE or not activity.unresolved:
            return
        unmet = [claim for claim in activity.lacked if claim not in activity.context.coming]
        if makers := sorted({maker for claim in unmet for maker in self._taken_by.get(claim, ())} - {entry_id}):
            advice = f"The entry {makers[0]} creates it: refer to that one with $ref or depends_on."
            self.faults[entry_id] = Refused(activity.unresolved_in_words(), advice=advice)
        elif self._for_real:
            self.faults[entry_id] = Refused(activity.unresolved_in_words(), advice="Create it first, or correct that.")

    def _share_out_side_effects(self) -> None:
        """Of several NATs on one router, only the first creates it, and only the last deletes it."""
        depth: dict[str, int] = {}
        for entry_id in TopologicalSorter(self._order).static_order():
            depth[entry_id] = 1 + max((depth[earlier] for earlier in self._order[entry_id]), default=0)
        lanes: dict[str, tuple[set[str], set[str]]] = {}
        for entry_id in sorted(depth, key=lambda entry_id: (depth[entry_id], entry_id)):
            review = self.reviews[entry_id]
            outcome, (coming, going) = review.outcome, lanes.setdefault(review.lane, (set(), set()))
            if (coming or going) and outcome.resource:
                outcome.activity.context = replace(self._context, coming=coming, going=going)
                outcome.plan = replace(outcome.plan, side_effects=tuple(outcome.resource.side_effects(outcome.plan)))
            coming |= review.coming
            going |= review.going

    def _refuse_shared_claims(self, claims_of: Callable[[Review], set[str]]) -> None:
        claimants = defaultdict(list)
        for entry_id in filter(self.reviews.__contains__, self.entries.ids):
            for claim in sorted(claims_of(self.reviews[entry_id])):
                claimants[claim].append(entry_id)
        for claim, (first, *others) in claimants.items():
            for other in others:
                self.faults.setdefault(other, Refused(f"the entries {first} and {other} both claim {claim}"))


def _situate(review: Review) -> None:
    outcome, resource = review.outcome, review.outcome.resource
    if resource is None or not resource.findable or outcome.status in (Status.IGNORED, Status.UNREADABLE):
        return
    if outcome.plan.before is not None:
        review.claims_before = resource.claims(outcome.plan.before)
    if outcome.action is not Action.DELETE:
        # An entry for something that is not there still speaks for its identity.
        review.claims_after = resource.claims(outcome.state or plan(resource.fields(), None, resource.params).new)
    if outcome.action is not Action.NONE:
        review.lane, review.account = resource.lock_key, resource.account()
        review.coming = (review.claims_after - review.claims_before) | resource.brings(outcome.plan)
        review.going = review.claims_before - review.claims_after


@dataclass(frozen=True)
class _ClaimsAhead:
    """The claims of the entries that finish before this one starts. Few entries ever ask, so it looks only then."""

    entry_id: str
    order: Graph
    claimants: dict[str, set[str]]

    def __contains__(self, claim: object) -> bool:
        wanted = set(self.claimants.get(str(claim), ()))
        seen: set[str] = set()
        ahead = set(self.order[self.entry_id])
        while wanted and ahead and not wanted & ahead:
            seen |= ahead
            ahead = {earlier for entry_id in ahead for earlier in self.order[entry_id]} - seen
        return bool(wanted & ahead)
