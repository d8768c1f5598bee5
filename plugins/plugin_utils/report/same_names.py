"""Finds the fewest words that tell resources of one kind and name apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from .histories import History
from .lines import PLACE_KEYS, Line

IDS = [name for name in PLACE_KEYS if name.endswith(("_id", "_arn"))]
NAMES = [*(name for name in PLACE_KEYS if name not in IDS), "lb"]
MOST_READABLE_FIRST = (*NAMES, "account", *IDS, "in", "as", "entry", "id")


def told_apart(histories: Iterable[History]) -> Iterator[Line]:
    """All lines, with `whereabouts` where several resources have one name, or a deletion is in another account."""
    by_name: dict[tuple[str, str], list[tuple[list[Line], dict[str, Any]]]] = defaultdict(list)
    for history in histories:
        lines = history.lines()
        by_name[lines[0].kind, lines[0].name].append((lines, _facts(history, lines[0])))
    for group in by_name.values():
        telling = _telling([facts for _lines, facts in group]) if len(group) > 1 else []
        for lines, facts in group:
            whereabouts = {name: facts[name] for name in telling if name in facts}
            if facts.get("in", "").startswith("private ") and "in" not in whereabouts:  # A record set's zone.
                whereabouts["in"] = "the private zone"
            for line in lines:
                is_elsewhere = line.plan and line.plan.get("other_account")
                account = {"account": facts["account"]} if is_elsewhere and "project" not in whereabouts else {}
                yield replace(line, whereabouts=whereabouts | account)


def _facts(history: History, line: Line) -> dict[str, Any]:
    key = history.key
    keyed = {"account": key.account, "in": key.place, "as": key.name} if key else {}
    # The result of a deletion or a failure has few keys, but its changes hold the settings.
    settings = {one["field"]: one["before"] or one["after"] for one in line.changes if one["field"] in NAMES}
    facts = settings | history.place | keyed | {"entry": line.entry, "id": history.own_id}
    return {name: value for name, value in facts.items() if value not in (None, "")}


def _telling(group: list[dict[str, Any]]) -> list[str]:
    """A fact that is known of all comes first, since the lack of one tells a reader little."""
    chosen: list[str] = []
    distinct = 1
    for name in sorted(MOST_READABLE_FIRST, key=lambda name: not all(name in facts for facts in group)):
        with_it = len({tuple(str(facts.get(one)) for one in (*chosen, name)) for facts in group})
        if with_it > distinct:
            chosen, distinct = [*chosen, name], with_it
    return chosen
