"""Compares what two lists of access rules let through. Where that cannot be told, the answer is the cautious one."""

from __future__ import annotations

from ipaddress import ip_network

from .inverted_rules import as_pairs
from .rules import EVERYONE, Rule, filters_on_http, keeps_out, match_of

DENY_ALL: Rule = {
    "name": "converge-closed",
    "description": "",
    "action": {"type": "deny", "redirect": None},
    "match": None,
}


def admits_no_more(rules: list[Rule], than: list[Rule]) -> bool:
    """Each denial of `than` needs one here that covers it, and that has no exception which the other lacks."""
    own = _denials(rules)
    return all(
        any(
            _covers(candidate, denial) and all(any(_covers(one, allow) for one in exceptions) for allow in allowed)
            for candidate, allowed in own
        )
        for denial, exceptions in _denials(than)
    )


def strictest(old: list[Rule], new: list[Rule], *, can_filter: bool) -> list[Rule]:
    """Rules that admit only what both lists admit, and one of the two if possible."""
    if admits_no_more(new, old) and (can_filter or not any(map(filters_on_http, new))):
        return new
    if admits_no_more(old, new) and (can_filter or not any(map(filters_on_http, old))):
        return old
    old, new = as_pairs(old), as_pairs(new)
    shared = next((index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), 0)
    denials = [rule for rule in old[shared:] if keeps_out(rule)]
    both = [*new[:shared], *denials, *(rule for rule in new[shared:] if rule not in denials)]
    return both if can_filter or not any(map(filters_on_http, both)) else [DENY_ALL]


def _denials(rules: list[Rule]) -> list[tuple[Rule, list[Rule]]]:
    """Each rule that keeps traffic out, with the rules ahead of it that allow."""
    stored = as_pairs(rules)
    return [
        (rule, [earlier for earlier in stored[:index] if not keeps_out(earlier)])
        for index, rule in enumerate(stored)
        if keeps_out(rule)
    ]


def _covers(rule: Rule, other: Rule) -> bool:
    """Whether it matches all that the other matches."""
    wide, narrow = match_of(rule), match_of(other)
    if not wide or wide == narrow:
        return True
    if not narrow or wide | {"ip_subnet": []} != narrow | {"ip_subnet": []} or wide["ips_edge_services"]:
        return False
    outer, inner = (narrow, wide) if wide["invert"] else (wide, narrow)
    blocks = [ip_network(text) for text in outer["ip_subnet"] or EVERYONE]
    return all(
        any(one.network_address in block and one.broadcast_address in block for block in blocks)
        for one in map(ip_network, inner["ip_subnet"] or EVERYONE)
    )
