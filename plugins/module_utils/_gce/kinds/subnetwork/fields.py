"""The options and results of a subnetwork."""

from __future__ import annotations

from typing import Any

from ...._engine.fields import HARMLESS, PICKS_ANOTHER, Field, OnChange, Option, Output
from ...._engine.values import State, is_unknown
from ...cidrs import ipv4_range
from ...declarations import (
    NAME_OPTION,
    PERMANENT_DESCRIPTION,
    choice,
    flag,
    free_text,
    link_to,
    log_config,
    outputs_of,
    ratio,
    set_of,
)
from ...subnetworks import CLOSED_PURPOSES
from .secondary import RANGE, SECONDARY, SECONDARY_RANGES

ACCESS_TYPE = "ipv6_access_type"
GOOGLE_ACCESS, GOOGLE_ACCESS_6 = "private_ip_google_access", "private_ipv6_google_access"
ACCESS_LEVELS = (
    "DISABLE_GOOGLE_ACCESS",
    "ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE",
    "ENABLE_BIDIRECTIONAL_ACCESS_TO_GOOGLE",
)
PREFIXES = {"INTERNAL": "internal_ipv6_prefix", "EXTERNAL": "external_ipv6_prefix"}


def _without_unused_fields(config: State) -> State:
    is_custom = config["metadata"] == "CUSTOM_METADATA" or is_unknown(config["metadata"])
    return {key: value for key, value in config.items() if is_custom or key != "metadata_fields"}


def _stack_change(before: State, after: State) -> OnChange:
    is_fixed = "IPV6_ONLY" in (before["stack_type"], after["stack_type"]) or before[ACCESS_TYPE] == "INTERNAL"
    return OnChange.REFUSE if is_fixed else OnChange.UPDATE


def _purpose_change(before: State, after: State) -> OnChange:
    ends_migration = (before["purpose"], after["purpose"]) == ("PEER_MIGRATION", "PRIVATE")
    return OnChange.UPDATE if ends_migration else OnChange.REFUSE


def ranges_of(subnetwork: State) -> list[Any]:
    """The primary range and the secondary ones, some of which may be unknown."""
    secondary = [] if is_unknown(subnetwork[SECONDARY]) else subnetwork[SECONDARY]
    return [one[RANGE] for one in (subnetwork, *secondary) if one.get(RANGE)]


LOG_CONFIG = log_config(
    "The flow logs. A key that is left out keeps its value.",
    choice(
        "aggregation_interval",
        "The interval over which flows are aggregated; by default five seconds.",
        *(f"INTERVAL_{span}" for span in ("5_SEC", "30_SEC", "1_MIN", "5_MIN", "10_MIN", "15_MIN")),
        initial="INTERVAL_5_SEC",
        if_empty=HARMLESS,
    ),
    ratio("flow_sampling", "The fraction of flows to log; by default V(0.5).", initial=0.5),
    choice(
        "metadata",
        "Which metadata a log entry has; by default none.",
        *("EXCLUDE_ALL_METADATA", "INCLUDE_ALL_METADATA", "CUSTOM_METADATA"),
        initial="EXCLUDE_ALL_METADATA",
        if_empty=HARMLESS,
    ),
    set_of(
        "metadata_fields", "The metadata fields to log. They are used only with V(CUSTOM_METADATA).", if_empty=HARMLESS
    ),
    free_text("filter_expr", "An expression that selects the flows to log."),
    tidy=_without_unused_fields,
)
OPTIONS = (
    NAME_OPTION,
    PERMANENT_DESCRIPTION,
    link_to(
        "network",
        "A reference to the network. A new subnetwork needs it.",
        "networks",
        on_change=OnChange.REFUSE,
        if_empty=PICKS_ANOTHER,
    ),
    Field(
        RANGE,
        "The primary IPv4 range. It can be widened in place to a range that contains it, and never narrowed or moved.",
        parse=ipv4_range,
        kept_if_omitted=True,
        if_empty=HARMLESS,
    ),
    SECONDARY_RANGES,
    flag(GOOGLE_ACCESS, "Whether VMs without an external IP can reach Google's APIs.", if_empty=HARMLESS),
    choice(
        "stack_type",
        """The IP versions; V(IPV4_ONLY) for a new subnetwork. V(IPV4_ONLY) can be changed to V(IPV4_IPV6). The
        reverse is possible only if the IPv6 range is external.""",
        *("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY"),
        initial="IPV4_ONLY",
        on_change=_stack_change,
        if_empty=HARMLESS,
    ),
    choice(
        ACCESS_TYPE,
        """Whether the IPv6 range is internal or external. It cannot be changed once set. V(INTERNAL) needs
        C(enable_ula_internal_ipv6) on the network.""",
        *PREFIXES,
        on_change=lambda before, after: OnChange.REFUSE if before[ACCESS_TYPE] else OnChange.UPDATE,
        kept_if_omitted=True,
        if_empty=HARMLESS,
    ),
    choice(
        GOOGLE_ACCESS_6,
        "The access between its VMs and Google's services over IPv6; by default none.",
        *ACCESS_LEVELS,
        initial="DISABLE_GOOGLE_ACCESS",
        if_empty=HARMLESS,
    ),
    choice(
        "purpose",
        "What it is for; V(PRIVATE) for a new one. Only a change from V(PEER_MIGRATION) to V(PRIVATE) is possible.",
        *("PRIVATE", "PRIVATE_RFC_1918", "PEER_MIGRATION", *CLOSED_PURPOSES),
        initial="PRIVATE",
        on_change=_purpose_change,
        kept_if_omitted=True,
        if_empty=HARMLESS,
    ),
    choice(
        "role",
        """Whether a proxy-only subnetwork is in service. Making one V(ACTIVE) turns the previously active one into
        a V(BACKUP).""",
        *("ACTIVE", "BACKUP"),
        kept_if_omitted=True,
        if_empty=HARMLESS,
    ),
    Option(
        "drain_timeout_sec",
        """When O(role) changes to V(ACTIVE), the seconds that connections through the previously active subnetwork
        get to finish.""",
        type="int",
        limits=(0, 2**31 - 1),
        if_empty=HARMLESS,
    ),
    LOG_CONFIG,
)
OUTPUTS = outputs_of(
    OPTIONS,
    Output("gateway_address", "The IPv4 address of its gateway.", api="gatewayAddress"),
    Output(PREFIXES["INTERNAL"], "Its internal IPv6 range.", api="internalIpv6Prefix"),
    Output(PREFIXES["EXTERNAL"], "Its external IPv6 range.", api="externalIpv6Prefix"),
    repeat=(RANGE, SECONDARY, GOOGLE_ACCESS, GOOGLE_ACCESS_6, "gateway_address"),
)
