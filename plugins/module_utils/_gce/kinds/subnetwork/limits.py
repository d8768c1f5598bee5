"""Google's rules for a subnetwork."""

from __future__ import annotations

from ipaddress import IPv4Network
from itertools import combinations

from ...._engine.errors import BrokenRule, Refused
from ...._engine.values import Json, State, holds_unknown
from ...addresses import block_of
from ...objections import Doubt, Objections
from ...subnetworks import PROXY_PURPOSES
from .fields import ACCESS_TYPE, ranges_of
from .secondary import RANGE

AUTOMATIC_SPACE = IPv4Network("10.128.0.0/9")
PROHIBITED = [IPv4Network(text) for text in ("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4")]
LONGEST_PREFIX = 29
WIDEST_AUTOMATIC_PREFIX = 16


def is_automatic(name: str, network: Json) -> bool:
    return network.get("autoCreateSubnetworks") is True and network["name"] == name


def refuse_unless_widened(before: State, after: State) -> None:
    old, new = block_of(before[RANGE]), block_of(after[RANGE])
    if holds_unknown([before[RANGE], after[RANGE]]) or (old and new and old[0] in new and old[-1] in new):
        return
    raise Refused(
        f"cannot change {RANGE} from {old} to {new}: a range cannot shrink or move, and can only be widened",
        advice="Give a range that contains the present one, or create another subnetwork.",
    )


def setting_objections(subnetwork: State) -> Objections:
    stack, access, purpose = subnetwork["stack_type"], subnetwork[ACCESS_TYPE], subnetwork["purpose"]
    if holds_unknown([stack, purpose]):
        return
    if (stack == "IPV6_ONLY") == bool(subnetwork[RANGE]):
        yield BrokenRule(f"an {stack} subnetwork {'takes no' if subnetwork[RANGE] else 'needs'} {RANGE}")
    if (stack == "IPV4_ONLY") == bool(access):
        yield BrokenRule(f"an {stack} subnetwork {'takes no' if access else 'needs'} {ACCESS_TYPE}")
    if (purpose in PROXY_PURPOSES) != bool(subnetwork["role"]):
        yield BrokenRule(f"a {purpose} subnetwork {'takes no' if subnetwork['role'] else 'needs'} role")
    if purpose in PROXY_PURPOSES and isinstance(logs := subnetwork["log_config"], dict) and logs["enable"] is True:
        yield BrokenRule("a proxy-only subnetwork has no flow logs, so log_config cannot be enabled")


def range_objections(subnetwork: State) -> Objections:
    blocks = list(filter(None, map(block_of, ranges_of(subnetwork))))
    for block in blocks:
        if block.version == 4 and block.prefixlen > LONGEST_PREFIX:
            yield BrokenRule(f"the range {block} is too small: the smallest is a /{LONGEST_PREFIX}")
        yield from (
            BrokenRule(f"{block} overlaps {one}, which Google prohibits") for one in PROHIBITED if one.overlaps(block)
        )
    yield from (
        BrokenRule(f"its ranges {one} and {other} overlap")
        for one, other in combinations(blocks, 2)
        if one.overlaps(other)
    )


def network_objections(name: str, subnetwork: State, network: Json) -> Objections:
    """`network` is empty if it cannot be seen."""
    if not network:
        return
    if "IPv4Range" in network:
        yield BrokenRule(f"{network['name']} is a legacy network, which has no subnetworks")
    if subnetwork[ACCESS_TYPE] == "INTERNAL" and not network.get("enableUlaInternalIpv6"):
        yield BrokenRule(f"{ACCESS_TYPE} INTERNAL needs enable_ula_internal_ipv6 on the network {network['name']}")
    if network.get("autoCreateSubnetworks") is not True:
        return
    if subnetwork[ACCESS_TYPE]:
        yield Doubt("IPv6 is documented only for a network that is not in auto mode")
    own = subnetwork[RANGE] if is_automatic(name, network) else None
    for block in filter(None, (block_of(text) for text in ranges_of(subnetwork) if text != own)):
        if AUTOMATIC_SPACE.overlaps(block):
            yield BrokenRule(f"{block} overlaps {AUTOMATIC_SPACE}, which is reserved in an auto-mode network")
    if (primary := block_of(own)) and primary.prefixlen < WIDEST_AUTOMATIC_PREFIX:
        yield BrokenRule(f"an automatic subnetwork can be widened to a /{WIDEST_AUTOMATIC_PREFIX} at most")
