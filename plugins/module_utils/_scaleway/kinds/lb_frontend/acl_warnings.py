"""Warns of access rules that are valid, and may admit more than was meant."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...._engine.plan import Plan
from ...._engine.values import is_unknown
from .acls import new_in
from .rules import HEADER_FILTER, Rule, is_for_any_address, match_of


def rules_as_typed(given: Any) -> list[Rule]:
    """Parsing loses what these warnings are about: host bits, and whether a list was empty or left out."""
    return [rule for rule in given if isinstance(rule, dict)] if isinstance(given, list) else []


def openings(typed: list[Rule], plan: Plan) -> Iterator[str]:
    """Only for what the plan changes, so that a result that is pasted back stays quiet."""
    if not plan.changed("acls") or is_unknown(plan.after["acls"]):
        return
    rules = plan.after["acls"]
    new = {rule["name"] for rule in new_in(plan)}
    for rule in typed:
        match = match_of(rule)
        if str(rule["name"]).strip() not in new or not (_action(rule) == "allow" or match.get("invert")):
            continue
        if match.get("ip_subnet") == [] and is_for_any_address(match):
            yield f"the acl {rule['name']} has an empty ip_subnet, which stands for any address."
        values = match.get("http_filter_value")
        if match.get("http_filter") == HEADER_FILTER and values is not None and not (values and all(values)):
            yield f"the acl {rule['name']} has an empty http_filter_value, which may match any value of the header."
    for index, rule in enumerate(rules):
        if _action(rule) == "allow" and not rule.get("match"):
            if denying := [later["name"] for later in rules[index:] if _action(later) == "deny"]:
                yield f"the acl {rule['name']} allows everyone, so these never apply: {', '.join(denying)}."
            return


def _action(rule: Rule) -> str | None:
    return rule["action"]["type"] if isinstance(rule["action"], dict) else None
