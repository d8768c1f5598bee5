"""Keeps a firewall rule from opening to the world by accident, and warns when a task opens it explicitly."""

from __future__ import annotations

from collections.abc import Container, Iterator
from ipaddress import IPv4Network, IPv6Network, collapse_addresses

from ...._engine.errors import Refused
from ...._engine.plan import Plan
from ...._engine.values import State, holds_unknown, is_unknown
from ...addresses import block_of
from .openings import TARGETS, far_ends
from .traffic import covers

EVERYWHERE = "0.0.0.0/0"


def refuse_blank(rule: State) -> None:
    """Refuses a rule without a remote side, for which Google would fill in 0.0.0.0/0."""
    names = far_ends(rule)
    if not any(rule[name] for name in names) and not is_unknown(rule["direction"]):
        raise Refused(
            f"the rule would have no {' or '.join(names)}, so Google would apply it to every address",
            advice=f"If you want that, set {names[0]}: [{EVERYWHERE}].",
        )


def refuse_inherited_opening(plan: Plan, given: Container[str]) -> None:
    """A task that does not name the ranges may not know that they cover every address."""
    ranges, *other_sources = far_ends(plan.after)
    if ranges in given or not (world := _open_to(plan.after | {"disabled": False})):
        return
    if plan.before.get("denied"):
        raise Refused(
            f"the rule would keep {ranges} {world[0]} from when it denied traffic, and so allow every address",
            advice=f"Set {ranges} to the addresses that it should allow.",
        )
    if added := [name for name in other_sources if plan.changed(name) and plan.after[name]]:
        raise Refused(
            f"the rule would stay open to {world[0]} despite {added[0]}, since traffic need match only one source",
            advice=f"To close it, set {ranges}: []. To keep it open, list the ranges.",
        )


def warnings_for(plan: Plan) -> Iterator[str]:
    before, after = plan.before, plan.after
    for world in _open_to(after):
        if world not in _open_to(before) or plan.changed("direction", "network"):
            yield f"this opens the rule to {world}, which is every address."
        elif _reaches_more_vms(before, after) or not covers(before["allowed"], after["allowed"]):
            yield f"this opens more traffic to {world}, which is every address."


def _reaches_more_vms(before: State, after: State) -> bool:
    """Targets narrow the rule's own side, and so do an ingress rule's destinations and an egress rule's sources."""
    had_targets = any(before[name] for name in TARGETS)
    is_within = any(after[name] for name in TARGETS) and all({*after[name]} <= {*before[name]} for name in TARGETS)
    if had_targets and not is_within:
        return True
    own_ranges = "source_ranges" if after["direction"] == "EGRESS" else "destination_ranges"
    old, new = before[own_ranges], after[own_ranges]
    if not old or holds_unknown([old, new]):
        return False
    return not new or _merged([*old, *new]) != _merged(old)


def _open_to(rule: State) -> list[str]:
    """Which of 0.0.0.0/0 and ::/0 the rule allows, even if split into smaller ranges."""
    if not rule or not rule["allowed"] or rule["disabled"] is True or is_unknown(ranges := rule[far_ends(rule)[0]]):
        return []
    return [text for text in _merged(ranges) if text.endswith("/0")]


def _merged(ranges: list[str]) -> list[str]:
    blocks = list(map(block_of, ranges))
    fours = collapse_addresses(block for block in blocks if isinstance(block, IPv4Network))
    sixes = collapse_addresses(block for block in blocks if isinstance(block, IPv6Network))
    return list(map(str, (*fours, *sixes)))
