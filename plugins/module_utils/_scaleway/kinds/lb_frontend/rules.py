"""What an access rule is made of. In a dry run, any part of one may be unknown."""

from __future__ import annotations

from typing import Any

Rule = dict[str, Any]

NO_FILTER = "acl_http_filter_none"
HEADER_FILTER = "http_header_match"
HTTP_FILTERS = ("path_begin", "path_end", "regex", HEADER_FILTER)
EVERY_IPV4 = "0.0.0.0/0"
EVERYONE = [EVERY_IPV4, "::/0"]
UNCONDITIONAL = {
    "ip_subnet": [],
    "ips_edge_services": False,
    "http_filter": NO_FILTER,
    "http_filter_value": [],
    "http_filter_option": None,
    "invert": False,
}


def match_of(rule: Rule) -> Rule:
    """Empty if the rule has none, or if it is not known yet."""
    match = rule.get("match") if isinstance(rule, dict) else None
    return match if isinstance(match, dict) else {}


def with_match(rule: Rule, **values: Any) -> Rule:
    return rule | {"match": match_of(rule) | values}


def keeps_out(rule: Rule) -> bool:
    """Whether what it matches never reaches the backend. Traffic that matches no rule is allowed."""
    return isinstance(rule["action"], dict) and rule["action"]["type"] in ("deny", "redirect")


def is_for_any_address(match: Rule) -> bool:
    return not match.get("ip_subnet") and not match.get("ips_edge_services")


def filters_on_http(rule: Rule) -> bool:
    return match_of(rule).get("http_filter") in HTTP_FILTERS
