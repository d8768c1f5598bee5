"""The protocols and ports that a firewall rule matches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ...._engine.compare import as_set
from ...._engine.fields import HARMLESS, Field, Option, Widens
from ...._engine.values import State, holds_unknown, is_unknown, without_empty
from ...links import each
from ...spelling import with_api_aliases

NAMES = {1: "icmp", 6: "tcp", 17: "udp", 50: "esp", 51: "ah", 132: "sctp"}
PROTOCOLS = (*NAMES.values(), "ipip", "all")
IPIP = "94"  # Some sources say 4, so this number is sent as it is typed.
WITH_PORTS = ("tcp", "udp", "sctp")
LAST_PORT = 65535


def _by_name(protocol: str) -> str:
    return NAMES.get(int(protocol), str(int(protocol))) if protocol.isdecimal() else protocol.lower()


def _protocol(text: str) -> str:
    is_number = re.fullmatch(r"[0-9]{1,3}", text) and int(text) <= 255
    if not is_number and text.lower() not in PROTOCOLS:
        raise ValueError(f"must be one of {', '.join(PROTOCOLS)} or a number from 0 to 255, not {text!r}")
    return _by_name(text)


def _span(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})(?:\s*-\s*([0-9]{1,5}))?", text)
    if not (match and int(match[1]) <= int(match[2] or match[1]) <= LAST_PORT):
        raise ValueError(f"must have ports from 0 to {LAST_PORT}, or ranges such as 8000-8080, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def _port(given: Any) -> str:
    first, last = _span(text := str(given))
    return f"{first}-{last}" if "-" in text else str(first)


def _entries(entries: list[State]) -> list[State]:
    for entry in entries:
        protocol = entry["ip_protocol"]
        if entry.get("ports") and protocol not in WITH_PORTS and not is_unknown(protocol):
            raise ValueError(f"has ports for {protocol}, but only {', '.join(WITH_PORTS)} can have ports")
    return [without_empty(entry) for entry in entries]


def _spans(entries: list[State]) -> set[tuple[str, int, int]]:
    """(protocol, first port, last port) for entries without unknown values.

    Protocol numbers become names, since Google may return either.
    """
    return {
        ("ipip" if entry["ip_protocol"] == IPIP else _by_name(entry["ip_protocol"]), *_span(port))
        for entry in entries
        for port in entry.get("ports", [f"0-{LAST_PORT}"])
    }


def in_short(entries: list[State]) -> list[Any]:
    """The entries in gcloud's notation, such as tcp:22, so that the grouping and order of ports do not matter."""
    known = _spans([entry for entry in entries if not holds_unknown(entry)])
    short = [
        name if (first, last) == (0, LAST_PORT) else f"{name}:{first}" if first == last else f"{name}:{first}-{last}"
        for name, first, last in sorted(known)
    ]
    return [*short, *as_set([text for entry in entries if holds_unknown(entry) for text in _as_typed(entry)])]


def _as_typed(entry: State) -> list[str]:
    protocol, ports = entry["ip_protocol"], entry.get("ports", [])
    return [f"{protocol}:{port}" for port in ([ports] if is_unknown(ports) else ports)] or [protocol]


def covers(entries: Any, others: Any) -> bool:
    """Whether the first entries are known to match all that the others do."""
    if holds_unknown([entries, others]):
        return bool(entries == others)
    spans = _spans(entries)
    return all(
        any(name in ("all", other) and first <= start and end <= last for name, first, last in spans)
        for other, start, end in _spans(others)
    )


def _without_ports(action: str, rule: State) -> Iterator[str]:
    for entry in [] if is_unknown(rule[action]) else rule[action]:
        protocol = _by_name(entry["ip_protocol"])
        if protocol in WITH_PORTS and entry.get("ports", [f"0-{LAST_PORT}"]) == [f"0-{LAST_PORT}"]:
            yield f"match every {protocol} port"


def traffic(name: str, doc: str, **declared: Any) -> Field:
    keys = with_api_aliases(
        Field(
            "ip_protocol",
            f"One of {', '.join(f'V({one})' for one in PROTOCOLS)}, or a protocol's number.",
            api="IPProtocol",
            required=True,
            parse=_protocol,
            if_empty=HARMLESS,
            numeric=True,
        ),
        Option(
            "ports",
            "Ports, or ranges such as V(8000-8080). Leave this out to match every port.",
            type="list",
            elements="str",
            parse=each(_port),
            if_empty=Widens(partial(_without_ports, name)),
            numeric=True,
        ),
    )
    return Field(
        name,
        doc,
        type="list",
        elements="dict",
        options=keys,
        parse=_entries,
        normalise=in_short,
        initial=[],
        kept_if_omitted=True,
        if_empty=HARMLESS,
        **declared,
    )
