"""A load balancer's options and outputs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from ...._engine.compare import as_set
from ...._engine.fields import HARMLESS, PICKS_ANOTHER, Field, OnChange, Option, Output, Widens
from ...._engine.values import Params, State, holds_unknown, is_unknown, without_empty
from ...declarations import WAIT, naming_options, outputs_of, prefixed_choice
from ...objects import LBS
from ...references import UUID, id_only, not_empty

DEFAULT_TYPE = "lb-s"
MAX_NETWORKS = 8
TLS_STRENGTH = {f"ssl_compatibility_level_{name}": rank for rank, name in enumerate(["old", "intermediate", "modern"])}
REGIONAL_ID = re.compile(rf"(?:[a-z]{{2}}-[a-z]{{3}}(?:-[1-9])?/)?({UUID})", re.IGNORECASE)


def _regional_id(value: Any) -> str:
    if is_unknown(value):
        return str(value)
    if not (isinstance(value, str) and (match := REGIONAL_ID.fullmatch(value.strip()))):
        raise ValueError(f"must hold ids, alone or after their region as in fr-par/ID, not {value!r}")
    return match[1].lower()


def _network(given: Any) -> State:
    given = given if isinstance(given, dict) else {"id": given}
    if "id" not in given or given.keys() - {"id", "ipam_ids", "status"}:
        raise ValueError(f"must hold ids, or mappings of id and ipam_ids, not one of {', '.join(map(str, given))}")
    addresses = given.get("ipam_ids") or []
    addresses = addresses if isinstance(addresses, list) else [addresses]
    if len(addresses) > 1:
        raise ValueError("can have only one of ipam_ids for each network")
    network = {"id": _regional_id(given["id"]), "ipam_ids": list(map(_regional_id, addresses))}
    return network | without_empty({"status": given.get("status")})


def _networks(given: list[Any]) -> list[State]:
    networks = as_set(list(map(_network, given)))
    ids = [network["id"] for network in networks if not is_unknown(network["id"])]
    if len(set(ids)) < len(ids):
        raise ValueError("has one network twice, with different ipam_ids")
    return networks


def _keep_addresses(current: list[State] | None, wanted: list[State], desired: Params) -> list[State]:
    """A network that is given without an address keeps the one that it has.

    A status comes from a pasted result, and counts only while the attachment has it.
    """
    had = {network["id"]: network for network in current} if isinstance(current, list) else {}
    merged = []
    for network in wanted:
        live = had.get(network["id"], {})
        one = {"id": network["id"], "ipam_ids": network["ipam_ids"] or live.get("ipam_ids", [])}
        merged.append(live if one | {"status": network.get("status")} == live else one)
    return merged


def is_weaker_tls(before: State, after: State) -> bool:
    old, new = (TLS_STRENGTH.get(state["ssl_compatibility_level"], 1) for state in (before, after))
    return new < old


def _below_modern_tls(lb: State) -> Iterator[str]:
    if lb["ssl_compatibility_level"] != "ssl_compatibility_level_modern":
        yield "accept older TLS versions than the level modern does"


def _public_by_default(lb: State) -> Iterator[str]:
    if "id" not in lb and not lb["ip_ids"]:
        yield "give the load balancer a public address"


def _when_addresses_change(before: State, after: State) -> OnChange:
    """The one change that Scaleway allows is an IPv6 address beside the IPv4 one."""
    gains_ipv6 = before["assign_flexible_ip"] and not before["assign_flexible_ipv6"] and after["assign_flexible_ipv6"]
    old, new = before["ip_ids"], after["ip_ids"]
    keeps_the_rest = is_unknown(new) or (set(old) <= set(new) and len(new) <= 2) or holds_unknown(new)
    return OnChange.UPDATE if gains_ipv6 and keeps_the_rest else OnChange.REFUSE


OPTIONS = (
    *naming_options(LBS),
    Field(
        "type",
        """The offer, such as V(LB-S) or V(LB-GP-M), in either case. A new load balancer is V(LB-S).

        A change migrates it, and it keeps its id and addresses.""",
        aliases=("type_",),
        parse=lambda name: not_empty(name).lower(),
        initial=DEFAULT_TYPE,
        kept_if_omitted=True,
        returns="The offer, in lower case.",
        if_empty=HARMLESS,
    ),
    Field("description", "Free text.", verbatim=True, initial="", if_empty=HARMLESS),
    Field(
        "tags",
        "The tags, in any order, replaced whole. V([]) removes them all.",
        type="list",
        elements="str",
        parse=lambda tags: list(dict.fromkeys(not_empty(tag) for tag in tags)),
        initial=[],
        normalise=as_set,
        returns="The tags.",
        if_empty=HARMLESS,
    ),
    prefixed_choice(
        "ssl_compatibility_level",
        "The oldest TLS versions and ciphers that clients may use.",
        "intermediate",
        "modern",
        "old",
        if_empty=Widens(_below_modern_tls),
    ),
    Field(
        "ip_ids",
        """Flexible IPs that are already reserved, each an id or C(zone/id): one IPv4 and one IPv6 at most.

        An IPv6 address can be added later. Any other change is refused.""",
        type="list",
        elements="str",
        aliases=("ip_id",),
        limits=(0, 2),
        parse=lambda ids: as_set([id_only(one) for one in ids]),
        if_empty=PICKS_ANOTHER,
        initial=[],
        kept_if_omitted=True,
        normalise=as_set,
        on_change=_when_addresses_change,
        returns="The ids of its public addresses, whether they were given or allocated.",
    ),
    Field(
        "assign_flexible_ip",
        """Whether to allocate a public IPv4 address, unless O(ip_ids) has one. True for a new load balancer.

        V(false) without O(ip_ids) makes a private load balancer.""",
        type="bool",
        initial=True,
        if_empty=Widens(_public_by_default),
        kept_if_omitted=True,
        on_change=OnChange.REFUSE,
        returns="Whether it has a public IPv4 address.",
    ),
    Field(
        "assign_flexible_ipv6",
        """Whether to allocate a public IPv6 address, unless O(ip_ids) has one. False for a new load balancer.

        One can be added later to a public load balancer, and never removed.""",
        type="bool",
        initial=False,
        kept_if_omitted=True,
        on_change=_when_addresses_change,
        returns="Whether it has a public IPv6 address.",
        if_empty=HARMLESS,
    ),
    Field(
        "private_networks",
        """The private networks to be attached to; any other is detached. V([]) detaches them all.

        Each is an id, C(region/id), or a mapping of C(id) and C(ipam_ids), which holds the id of one reserved address.
        Without that, Scaleway chooses the address.

        New networks are attached first. For another address in one network, or at the limit of eight, the old
        attachment has to go first, and is put back if the new one fails.""",
        type="list",
        elements="raw",
        limits=(0, MAX_NETWORKS),
        parse=_networks,
        initial=[],
        kept_if_omitted=True,
        merge=_keep_addresses,
        normalise=lambda networks: sorted(map(without_empty, networks), key=itemgetter("id")),
        returns="The private networks, each with its C(id), the C(ipam_ids) of the load balancer's address in it, and "
        "a C(status) unless it is ready.",
        result_type="dict",
        if_empty=HARMLESS,
    ),
    Option(
        "release_ip",
        """Whether O(state=absent) also releases the public addresses, reserved ones too, for good.

        Otherwise they stay in the project, and a warning names them.""",
        type="bool",
        default=False,
        if_empty=HARMLESS,
    ),
    Option(
        "force",
        "Whether O(state=absent) may delete a load balancer that has frontends. Backends and certificates always go.",
        type="bool",
        default=False,
        if_empty=HARMLESS,
    ),
    WAIT,
)
OUTPUTS = outputs_of(
    LBS,
    Output("project_id", "The id of its project."),
    Output("status", "Its status, such as V(ready).", volatile=True),
    Output("ip_address", "Its public IPv4 address, or null."),
    Output("ipv6_address", "Its public IPv6 address, or null."),
)
