"""Packs changes of record sets into requests, each with the change that it makes to the zone's rosters."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from .batches import Batch, Swap, fits_in_a_request
from .rosters import ZoneRosters, stack_of
from .sets import label

Lines = frozenset[str]


@dataclass(frozen=True)
class RosterChange:
    """What a write does to the rosters. It holds only if those that it edits are still as in `before`."""

    before: ZoneRosters
    signed: str
    """The signature of the stack that writes, if any."""
    entering: frozenset[str]
    """The labels of the sets that go on that stack's roster, and off every other."""
    leaving: frozenset[str]
    """The labels of the sets that go off every roster."""


class Request(NamedTuple):
    sets: Batch
    roster_sets: Batch
    rosters_after: ZoneRosters


class _Step(NamedTuple):
    """What has to be in one request: changes of sets, and of the lines in one stack's TXT set."""

    swaps: Batch
    stack: str = ""
    leaving: Lines = Lines()
    entering: Lines = Lines()


def requests(units: Sequence[Batch], change: RosterChange) -> Iterator[Request]:
    rosters, steps = change.before, list(_steps(units, change))
    while steps:
        if count := _how_many_fit(steps, rosters, change.signed):
            request = _request(steps[:count], rosters, change.signed)
            rosters, steps = request.rosters_after, steps[count:]
            if request.sets or request.roster_sets:
                yield request
        else:
            # Very large sets go alone. Their lines leave before them and enter after them, so none claims too much.
            steps[:1] = [steps[0]._replace(swaps=[], entering=Lines()), _Step(steps[0].swaps)]


def _steps(units: Sequence[Batch], change: RosterChange) -> Iterator[_Step]:
    """Other stacks' rosters come first, since one request may have no room for two rosters."""
    rosters, own = change.before, stack_of(change.signed)

    def lines_in(stack: str, labels: Iterable[str]) -> Lines:
        return Lines(filter(rosters.of(stack).as_stored.owner_of, map(rosters.line_of, labels)))

    def own_step(swaps: Batch, labels: frozenset[str]) -> _Step:
        entering = Lines(map(rosters.line_of, labels & change.entering))
        return _Step(swaps, own, lines_in(own, labels & change.leaving), entering)

    moving = change.entering | change.leaving
    yield from (_Step([], other, lines_in(other, moving)) for other in sorted(rosters.by_stack.keys() - {own}))
    yield from (own_step(unit, frozenset(label(swap.either) for swap in unit)) for unit in units)
    yield own_step([], moving)  # For the sets that do not change, and those that had to wait for room.


def _how_many_fit(steps: list[_Step], rosters: ZoneRosters, signed: str) -> int:
    def is_too_many(count: int) -> bool:
        request = _request(steps[:count], rosters, signed)
        return not fits_in_a_request(request.sets + request.roster_sets)

    return bisect_left(range(1, len(steps)), True, key=is_too_many) if is_too_many(len(steps)) else len(steps)


def _request(steps: list[_Step], rosters: ZoneRosters, signed: str) -> Request:
    """A roster is deleted as it was read and created anew, so the request fails if another writer has changed it."""
    edited = {
        stack: rosters.of(stack).edited(
            {line for step in steps if step.stack == stack for line in step.leaving},
            {line for step in steps if step.stack == stack for line in step.entering},
            signed,
        )
        for stack in sorted({step.stack for step in steps if step.leaving or step.entering})
    }
    swaps = (Swap(rosters.of(stack).stored, new.stored) for stack, new in edited.items())
    return Request(
        [swap for step in steps for swap in step.swaps],
        [swap for swap in swaps if swap.old != swap.new],
        replace(rosters, by_stack={**rosters.by_stack, **edited}),
    )
