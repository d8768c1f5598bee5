"""The plain data that the engine works on, and the marker for values that are known only after apply."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

Params = dict[str, Any]
"""A task's options. One that was left out has no key."""

State = dict[str, Any]
"""A resource's fields and outputs, under their snake-case names."""

Json = dict[str, Any]
"""An object as a cloud's API spells it."""

UNKNOWN = "(known after apply)"
SOURCE = re.compile(rf"(?<={re.escape(UNKNOWN)})#[0-9a-f]{{16}}")
MAX_LISTED = 20


class ReferredNumber(int):
    """A number that a stack's entry takes from another's result. YAML never read it, so it may stand for text."""


def strings(value: Any) -> Iterator[str]:
    """Every string in a value, keys included, at any depth."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, list | tuple):
            pending += item


def is_unknown(value: Any) -> bool:
    """Whether this is a string with the marker in it."""
    return isinstance(value, str) and UNKNOWN in value


def holds_unknown(value: Any) -> bool:
    return UNKNOWN in value if isinstance(value, str) else any(UNKNOWN in text for text in strings(value))


def with_source(value: Any, source: list[Any]) -> Any:
    """If the value is the bare marker or a list with some, adds to each a digest of where it is going to come from."""
    if isinstance(value, list) and UNKNOWN in value:
        return [with_source(item, [*source, index]) for index, item in enumerate(value)]
    return f"{UNKNOWN}#{digest(source)[:16]}" if value == UNKNOWN else value


def has_source(value: Any) -> bool:
    """Whether this is an unknown value with a source, which distinguishes it from other unknown values."""
    return isinstance(value, str) and bool(SOURCE.search(value))


def holds_bare_marker(text: str) -> bool:
    return UNKNOWN in text and text.count(UNKNOWN) > len(SOURCE.findall(text))


def without_source(text: str) -> str:
    """Users see the bare marker."""
    return SOURCE.sub("", text) if UNKNOWN in text else text


def fits(foreseen: Any, actual: Any) -> bool:
    """Whether `actual` is what was foreseen, where the marker stands for any value."""
    if foreseen == actual:
        return True
    if is_unknown(foreseen):
        return _has_known_parts(without_source(foreseen), actual)
    if isinstance(foreseen, dict) and isinstance(actual, dict):
        return all(fits(foreseen.get(key), actual.get(key)) for key in foreseen.keys() | actual.keys())
    if not (isinstance(foreseen, list) and isinstance(actual, list) and holds_unknown(foreseen)):
        return False
    # A sorted list puts an item elsewhere once it is known, and drops one that turns out to be a repeat.
    rest = iter(actual)
    keeps_order = all(item in rest for item in foreseen if not holds_unknown(item))
    is_covered = all(any(fits(item, other) for item in foreseen) for other in actual)
    is_complete = all(any(fits(item, other) for other in actual) for item in foreseen)
    return keeps_order and is_covered and is_complete and len(actual) <= len(foreseen)


def _has_known_parts(foreseen: str, actual: Any) -> bool:
    """A value that is wholly known may be respelled in case, dots and quotes, and a single IP without its prefix."""
    text = str(actual)
    with suppress(ValueError):
        text += f"/{ip_address(text).max_prefixlen}"
    parts = (re.escape(part.strip(' ."')) for part in foreseen.split(UNKNOWN))
    return bool(re.search(".*".join(parts), text, re.IGNORECASE | re.DOTALL))


def is_empty(value: Any) -> bool:
    """Whether this is one of the spellings of "not set". False and 0 are values."""
    return value in (None, "", [], {})


def strip(value: Any) -> Any:
    """Text without the white space around it or a byte-order mark. Any other value stays as it is."""
    return value.lstrip("\ufeff").strip() if isinstance(value, str) else value


def without_empty(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if not is_empty(value)}


def as_json(value: Any) -> str:
    """One spelling for equal values: for messages, sorting and digests."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def listed(names: Sequence[str], separator: str = ", ") -> str:
    """For messages, which stay short however many names there are."""
    more = f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
    return separator.join(names[:MAX_LISTED]) + more
