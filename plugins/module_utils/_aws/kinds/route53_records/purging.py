"""Which unlisted record sets may be deleted, and how many."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from ...._engine.errors import Refused
from ...._engine.ownership import SHARE_THAT_MAY_BE_PRUNED, is_too_much_to_prune
from ...._engine.values import State, is_unknown, listed
from ..route53_record.fields import record_type
from ..route53_record.names import APEX, record_name
from ..route53_record.sets import is_required, why_not_editable

GLOB_SIGNS = re.compile(r"[*?\[]")
ESCAPED_IN_A_NAME = re.compile(r"(\[[^]]*\])|[^a-z0-9_*?\\-]")  # The group skips a glob's [...].


def parse_patterns(typed: list[str]) -> list[str]:
    return [pattern if is_unknown(pattern) else _parse_pattern(pattern) for pattern in typed]


def _parse_pattern(typed: str) -> str:
    """Returns "GLOB TYPE", with the glob normalised like a record name, and `*` if no type is given."""
    words = typed.split() if isinstance(typed, str) else []
    try:
        if len(words) not in (1, 2):
            raise ValueError("must be a name, optionally followed by a type")
        glob = ".".join(map(_as_in_a_name, words[0].removesuffix(".").split(".")))
        return f"{glob} {record_type(words[1]) if words[1:] else '*'}"
    except ValueError as error:
        raise ValueError(f"contains {typed!r}, which {error}") from error


def _as_in_a_name(label: str) -> str:
    if label == APEX:
        return label
    if not GLOB_SIGNS.search(label):
        return record_name(label).removesuffix(".")
    if not label.isascii():
        raise ValueError("has a wildcard inside a Unicode label; give the label in Punycode (xn--)")
    return ESCAPED_IN_A_NAME.sub(lambda found: found[1] or f"\\{ord(found[0]):03o}", label.lower())


def is_spared(state: State, domain: str, patterns: Sequence[str]) -> bool:
    if is_required(state, domain) or why_not_editable(state):
        return True
    name = state["record"]
    spellings = (name.removesuffix("."), APEX if name == domain else name.removesuffix(f".{domain}"))
    return any(fnmatchcase(f"{one} {state['type']}", pattern) for pattern in patterns for one in spellings)


def check_not_emptied(purged: Sequence[str], kept: Iterable[State], domain: str) -> None:
    """`kept` has the listed sets that stay. A list without any has usually come out empty by mistake."""
    if purged and all(is_required(state, domain) for state in kept):
        raise Refused(
            f"purge_records would empty the zone, since records lists no set to keep. It would delete {listed(purged)}",
            advice="Check that records is complete, or set force: true.",
        )


def check_share(purged: Sequence[str], total: int) -> None:
    """Refuses a large purge, which usually means that the list of records is incomplete by mistake."""
    if is_too_much_to_prune(len(purged), total):
        raise Refused(
            f"purge_records would delete {len(purged)} of the zone's {total} sets, which is over "
            f"{SHARE_THAT_MAY_BE_PRUNED:.0%}: {listed(purged)}",
            advice="Check that records is complete, add to ignore_records, or set force: true.",
        )
