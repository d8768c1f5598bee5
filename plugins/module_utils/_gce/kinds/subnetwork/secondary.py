"""A subnetwork's secondary ranges, and the writes that change them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...._engine.errors import BrokenRule
from ...._engine.fields import HARMLESS, Field, Option
from ...._engine.plan import Plan
from ...._engine.values import UNKNOWN, Params, State, is_unknown, without_empty
from ...addresses import block_of
from ...cidrs import ip_range
from ...compute import Call
from ...declarations import choice
from ...links import resource_name
from ...objections import Objections
from ...spelling import as_patch

RANGE, SECONDARY, VERSION = "ip_cidr_range", "secondary_ip_ranges", "ip_version"


def _cidr(text: str) -> str:
    if text and "/" not in text:
        raise ValueError(f"must be a range such as 10.0.0.0/24, not {text!r}")
    return text and ip_range(text)


def tidied(entry: State) -> State:
    """Only an IPv6 range has its version."""
    is_ipv6 = ":" in entry.get(RANGE, "") or entry.get(VERSION) == "IPV6"
    return without_empty(entry | {VERSION: "IPV6" if is_ipv6 else None})


def _parse(given: list[State]) -> list[State]:
    names = [one["range_name"] for one in given if not is_unknown(one["range_name"])]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"has more than one range named {repeated[0]}")
    for one in given:
        if not one.get(RANGE) and one.get(VERSION) != "IPV6":
            raise ValueError(f"has an entry with an empty {RANGE}, which only {VERSION} IPV6 allows")
        if (block := block_of(one.get(RANGE))) and one.get(VERSION) == ("IPV6" if block.version == 4 else "IPV4"):
            raise ValueError(f"has {block} with the {VERSION} {one[VERSION]}")
    return list(map(tidied, given))


def _merge(current: Any, wanted: list[State], desired: Params) -> list[State]:
    """An IPv6 range keeps the CIDR that Google assigned, and Google's spelling of it."""
    live = {} if is_unknown(current) else {one["range_name"]: one for one in current or [] if VERSION in one}

    def merged(entry: State) -> State:
        old = live.get(entry["range_name"]) if VERSION in entry else None
        return old if old and (RANGE not in entry or block_of(entry[RANGE]) == block_of(old.get(RANGE))) else entry

    return list(map(merged, wanted))


SECONDARY_RANGES = Field(
    SECONDARY,
    """The secondary ranges, for alias IPs. Ranges that are not listed are removed, and V([]) removes them all.
    Order does not matter. O(omitted=reset) keeps them. A range whose CIDR changes is removed and added again,
    and is put back if that fails.""",
    type="list",
    elements="dict",
    options=(
        Option("range_name", "The range's name.", required=True, parse=resource_name, if_empty=HARMLESS),
        Option(
            RANGE,
            "The range in CIDR notation. Leave it out for a new IPv6 range: Google assigns it.",
            parse=_cidr,
            if_empty=HARMLESS,
        ),
        choice(VERSION, f"The IP version; by default that of C({RANGE}).", "IPV4", "IPV6", if_empty=HARMLESS),
    ),
    parse=_parse,
    merge=_merge,
    normalise=lambda ranges: sorted(ranges, key=lambda one: one["range_name"]),
    initial=[],
    if_empty=HARMLESS,
)


def as_assigned(ranges: Any) -> Any:
    """The ranges as they will read once Google has assigned the new IPv6 ones."""
    return ranges if is_unknown(ranges) else [{RANGE: UNKNOWN} | one for one in ranges]


def as_requested(ranges: list[State]) -> list[State]:
    """The entries that ask for such ranges anew."""
    return [without_empty(one | {RANGE: None}) if VERSION in one else one for one in ranges]


def objections(subnetwork: State) -> Objections:
    stored = {one["rangeName"]: one for one in subnetwork.get("_raw", {}).get("secondaryIpRanges", [])}
    for one in [] if is_unknown(subnetwork[SECONDARY]) else subnetwork[SECONDARY]:
        old = stored.get(one["range_name"], {})
        is_chosen = VERSION in one and (block := block_of(one.get(RANGE))) and block != block_of(old.get("ipCidrRange"))
        if is_chosen and "ipCollection" not in old:
            yield BrokenRule(
                f"the IPv6 range {one['range_name']} cannot be given its CIDR, since Google assigns that",
                advice=f"Give {VERSION}: IPV6 in place of its {RANGE}.",
            )


def removed(plan: Plan) -> list[State]:
    before, after = plan.before[SECONDARY], plan.after[SECONDARY]
    return [] if is_unknown(before) or is_unknown(after) else [one for one in before if one not in after]


def calls(plan: Plan) -> Iterator[Call]:
    """One PATCH cannot both add and remove. A range goes only after the additions, unless it is in the way of one."""

    def patch(ranges: list[State]) -> Call:
        return Call("patch", as_patch([SECONDARY_RANGES], {SECONDARY: ranges}, plan.before["_raw"]))

    before, after, gone = plan.before[SECONDARY], plan.after[SECONDARY], removed(plan)
    added = [one for one in after if one not in before]
    # A later PATCH would have to repeat the CIDR that Google assigns to a new IPv6 range, so that is added last.
    waiting = [one for one in added if RANGE not in one or any(_clash(one, old) for old in gone)]
    both = before + [one for one in added if one not in waiting]
    if both != before:
        yield patch(both)
    if gone:
        yield patch([one for one in both if one not in gone])._replace(undo=patch(both) if waiting else None)
    if waiting:
        yield patch(after)


def _clash(one: State, other: State) -> bool:
    first, second = block_of(one.get(RANGE)), block_of(other.get(RANGE))
    return one["range_name"] == other["range_name"] or bool(first and second and first.overlaps(second))
