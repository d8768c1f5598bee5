"""Which clients a forwarding rule admits."""

from __future__ import annotations

from ipaddress import ip_network

from ...._engine.values import State


def admits_more(rule: State, other: State) -> bool:
    """Whether `other` may admit a client that `rule` does not. Both are wholly known."""
    if any(other[name] and not rule[name] for name in ("allow_global_access", "allow_psc_global_access")):
        return True
    had, has = ([ip_network(text, strict=False) for text in one["source_ip_ranges"]] for one in (rule, other))
    is_within = has and all(any(new[0] in old and new[-1] in old for old in had) for new in has)
    return bool(had) and not is_within
