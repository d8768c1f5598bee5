"""Address ranges in CIDR notation."""

from functools import cache
from ipaddress import IPv4Network, IPv6Network
from typing import TypeVar

from .bodies import Json
from .errors import invalid

Block = TypeVar("Block", IPv4Network, IPv6Network)

_stored_block = cache(IPv4Network)


def parse_block(field: str, text: str | None, family: type[Block]) -> Block:
    """A range with a prefix length and no host bits."""
    try:
        if text and text.partition("/")[2].isdecimal():
            return family(text)
    except ValueError:
        pass
    raise invalid(f"resource.{field}", text, "Must be a CIDR address range.")


def blocks_of(subnetwork: Json) -> list[IPv4Network]:
    """The primary and secondary IPv4 ranges of a subnetwork. An IPv6-only one has none."""
    holders = (subnetwork, *(one for one in subnetwork.get("secondaryIpRanges", []) if one.get("ipVersion") != "IPV6"))
    return [_stored_block(holder["ipCidrRange"]) for holder in holders if "ipCidrRange" in holder]
