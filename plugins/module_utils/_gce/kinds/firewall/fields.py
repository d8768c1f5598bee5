"""The options and results of a firewall rule."""

from __future__ import annotations

from functools import partial
from typing import Any

from ...._engine.compare import as_set
from ...._engine.fields import HARMLESS, PICKS_ANOTHER, Field, OnChange, Widens
from ...._engine.lifecycle import ALLOW_REPLACE
from ...._engine.parse import matching
from ...._engine.values import State
from ...addresses import block_of
from ...cidrs import ip_range
from ...declarations import (
    EDITABLE_DESCRIPTION,
    NAME_OPTION,
    FixedChoice,
    FixedLink,
    choice,
    flag,
    log_config,
    names_of,
    outputs_of,
    set_of,
)
from ...links import resource_name
from .openings import DEFAULT_PRIORITY, at_default_priority, when_enabled, without_end, without_targets
from .traffic import traffic

ACTIONS = ("allowed", "denied")

_account = matching(r"[^@\s]+@[^@\s]+", "a service account's email address")


def _action_change(before: State, after: State) -> OnChange:
    is_switched = any(before[one] and after[other] for one, other in (ACTIONS, ACTIONS[::-1]))
    return OnChange.REPLACE if is_switched else OnChange.UPDATE


def _as_blocks(ranges: list[Any]) -> list[Any]:
    """A single IP is the same with and without its prefix length."""
    return as_set([str(block_of(text) or text) for text in ranges])


OPTIONS = (
    NAME_OPTION,
    EDITABLE_DESCRIPTION,
    FixedLink(
        "network",
        "A reference to the network; for a new rule, the one named C(default).",
        "networks",
        if_empty=PICKS_ANOTHER,
    ),
    FixedChoice(
        "direction",
        "The traffic that it applies to; V(INGRESS) for a new rule.",
        "INGRESS",
        "EGRESS",
        initial="INGRESS",
        if_empty=PICKS_ANOTHER,
    ),
    Field(
        "priority",
        "The priority; V(1000) for a new rule. Of the rules that match, the one with the lowest number applies.",
        type="int",
        limits=(0, 65535),
        initial=DEFAULT_PRIORITY,
        if_empty=HARMLESS,
        if_reset=Widens(at_default_priority),
    ),
    traffic(
        "allowed",
        """The traffic to allow. The list replaces the existing one, and its order does not matter. Changing from
        O(denied) needs O(allow_replace).""",
        on_change=_action_change,
        excludes=("denied",),
    ),
    traffic(
        "denied",
        """The traffic to deny. The list replaces the existing one, and its order does not matter. Changing from
        O(allowed) needs O(allow_replace).""",
        on_change=_action_change,
    ),
    set_of(
        "source_ranges",
        """The ranges, or single IPs, that traffic comes from. An ingress rule needs this, O(source_tags) or
        O(source_service_accounts), and traffic only has to match one of them. For every address, give V(0.0.0.0/0).""",
        ip_range,
        normalise=_as_blocks,
        if_empty=Widens(partial(without_end, "source_ranges")),
    ),
    set_of(
        "source_tags",
        "The network tags of the VMs that ingress traffic comes from.",
        resource_name,
        if_empty=Widens(partial(without_end, "source_tags")),
    ),
    set_of(
        "source_service_accounts",
        "The service accounts of the VMs that ingress traffic comes from.",
        _account,
        if_empty=Widens(partial(without_end, "source_service_accounts")),
    ),
    set_of(
        "destination_ranges",
        """The ranges, or single IPs, that traffic goes to. An egress rule needs at least one. For every address,
        give V(0.0.0.0/0).""",
        ip_range,
        normalise=_as_blocks,
        if_empty=Widens(partial(without_end, "destination_ranges")),
    ),
    set_of(
        "target_tags",
        """The network tags of the VMs that the rule applies to. Without these or O(target_service_accounts), it
        applies to every VM in the network.""",
        resource_name,
        if_empty=Widens(without_targets),
    ),
    set_of(
        "target_service_accounts",
        "The service accounts of the VMs that it applies to.",
        _account,
        if_empty=Widens(without_targets),
    ),
    flag("disabled", "Whether the rule is switched off.", if_empty=HARMLESS, if_reset=Widens(when_enabled)),
    log_config(
        "The logging of the connections that match.",
        choice(
            "metadata",
            "Which metadata a log entry has; by default all.",
            "INCLUDE_ALL_METADATA",
            "EXCLUDE_ALL_METADATA",
            initial="INCLUDE_ALL_METADATA",
            if_empty=HARMLESS,
        ),
    ),
    ALLOW_REPLACE,
)
OUTPUTS = outputs_of(OPTIONS, repeat=names_of(OPTIONS))
