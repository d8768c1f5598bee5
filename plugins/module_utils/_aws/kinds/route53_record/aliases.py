"""Finds the aliases that a write would leave pointing at nothing."""

from __future__ import annotations

from collections.abc import Sequence

from ...._engine.values import State
from ...._engine.view import View
from ..route53_zone.reads import Route53
from .batches import Swap, target_groups
from .reads import all_sets, sets_named
from .sets import Sets, by_label, group_of, label


def stranded_aliases(api: Route53, view: View, zone: State, swaps: Sequence[Swap]) -> list[State]:
    """The aliases that stay while the last set of their target goes. Only then is the whole zone listed."""
    if not (losing := {group_of(old) for old, new in swaps if old and not new}):
        return []
    going = {label(old) for old, _new in swaps if old}
    written = by_label(new for _old, new in swaps if new)

    def after_write(sets: Sets) -> list[State]:
        return [*({name: state for name, state in sets.items() if name not in going} | written).values()]

    namesakes = after_write(sets_named(api, view, zone, {name for name, _kind in losing}))
    if not (lost := losing - set(map(group_of, namesakes))):
        return []
    return [state for state in after_write(all_sets(api, view, zone)) if lost & target_groups(state, zone["zone_id"])]
