"""What a firewall rule leaves unrestricted, for the options that declare what an empty value would open."""

from __future__ import annotations

from collections.abc import Iterator

from ...._engine.values import State

SOURCES = ("source_ranges", "source_tags", "source_service_accounts")
TARGETS = ("target_tags", "target_service_accounts")
DEFAULT_PRIORITY = 1000


def far_ends(rule: State) -> tuple[str, ...]:
    """The fields for the remote side: an ingress rule's sources or an egress rule's destinations. Ranges are first."""
    return ("destination_ranges",) if rule["direction"] == "EGRESS" else SOURCES


def without_targets(rule: State) -> Iterator[str]:
    if not any(rule[name] for name in TARGETS):
        yield "apply the rule to every VM of the network"


def without_end(name: str, rule: State) -> Iterator[str]:
    """For a source or destination. Traffic has to match only one remote end, so a denial needs each that it has."""
    if rule[name]:
        return
    if name not in far_ends(rule):
        if name.endswith("_ranges"):
            yield "apply the rule to every address of its VMs"
    elif not any(rule[end] for end in far_ends(rule)):
        yield "apply the rule to every address"
    elif rule["denied"]:
        yield "let that traffic pass"


def when_enabled(rule: State) -> Iterator[str]:
    if rule["allowed"] and not rule["disabled"]:
        yield "switch on a rule that allows traffic"


def at_default_priority(rule: State) -> Iterator[str]:
    if not isinstance(priority := rule["priority"], int):
        return
    if rule["allowed"] and priority <= DEFAULT_PRIORITY:
        yield "put the rule ahead of others that may deny its traffic"
    elif rule["denied"] and priority >= DEFAULT_PRIORITY:
        yield "put the rule behind others that may allow its traffic"
