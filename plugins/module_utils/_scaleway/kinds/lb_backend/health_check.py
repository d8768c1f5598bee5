"""A backend's health check: a dict of settings, with one kind of check among them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...._engine.fields import HARMLESS, Field, Option
from ...._engine.parse import BeyondRule
from ...._engine.values import Json, Params, State, is_unknown
from ...durations import milliseconds, seconds_text, tidy_seconds
from ...objects import without_nulls

SHORTEST_INTERVAL = 1000
DEFAULTS: State = {
    "check_delay": 3000,
    "check_timeout": 1000,
    "check_max_retries": 3,
    "check_send_proxy": False,
    "transient_check_delay": "0.5s",
}
HTTP_DEFAULTS = {"uri": "/", "method": "GET", "code": 200, "host_header": ""}
KINDS: dict[str, Json] = {
    "tcp_config": {},
    "http_config": HTTP_DEFAULTS,
    "https_config": HTTP_DEFAULTS | {"sni": ""},
    "mysql_config": {"user": ""},
    "pgsql_config": {"user": ""},
    "ldap_config": {},
    "redis_config": {},
}
"""Each kind of check, with the settings that it starts with."""


def kind_of(check: State) -> str | None:
    return next((kind for kind in KINDS if check.get(kind) is not None), None)


def with_defaults(check: State) -> State:
    kind = kind_of(check) or "tcp_config"
    return DEFAULTS | check | {kind: KINDS[kind] | check.get(kind, {})}


def from_api(check: Json) -> State:
    kind = kind_of(check) or "tcp_config"
    state = {name: default if check.get(name) is None else check[name] for name, default in DEFAULTS.items()}
    state["transient_check_delay"] = tidy_seconds(state["transient_check_delay"])
    own = {name: (check.get(kind) or {}).get(name) or default for name, default in KINDS[kind].items()}
    if "code" in own:  # What a check without one accepts is not documented, so it is not taken for 200.
        own["code"] = check[kind].get("code")
    return {"port": check["port"]} | state | {kind: own}


def to_api(check: State, live: Json) -> Json:
    """The call replaces the whole check, so the body repeats all that does not change, just as it was read."""
    kind, had = str(kind_of(check)), from_api(live) if live else {}
    rest = without_nulls({name: value for name, value in live.items() if name not in KINDS})
    own = without_nulls(live.get(kind) or {}) | _changed(had.get(kind, {}), check[kind])
    return rest | _changed(had, check) | {kind: own}


def _changed(old: State, new: State) -> State:
    return {name: value for name, value in new.items() if value != old.get(name)}


def _merge(current: Any, wanted: State, desired: Params) -> Any:
    """Another kind of check takes the place of the old one, and starts from its own defaults."""
    if is_unknown(current):
        return current
    kind = str(kind_of(wanted) or kind_of(current))
    had, given = current.get(kind, KINDS[kind]), wanted.get(kind, {})
    common = {name: value for name, value in (current | wanted).items() if name not in KINDS}
    return common | {kind: given if is_unknown(given) else had if is_unknown(had) else had | given}


def _one_kind(check: State) -> State:
    if len(kinds := [kind for kind in KINDS if kind in check]) > 1:
        raise ValueError(f"can have one kind of check, but has {' and '.join(kinds)}")
    return check


def _interval(value: Any) -> int:
    if (interval := milliseconds(value)) < SHORTEST_INTERVAL:
        raise BeyondRule(f"must be at least 1s, not {interval}ms; a bare number counts milliseconds", interval)
    return interval


def _or_default(name: str) -> Callable[[str], Any]:
    """An empty value stands for the default, as it does in a reply."""
    return lambda text: text or HTTP_DEFAULTS[name]


def _without_settings(config: Json) -> Json:
    if config:
        raise ValueError("has no settings, so it must be {}")
    return config


HTTP = (
    Option("uri", "The path to ask for. V(/) for a new check.", parse=_or_default("uri"), if_empty=HARMLESS),
    Option("method", "The HTTP method. V(GET) for a new check.", parse=_or_default("method"), if_empty=HARMLESS),
    Option(
        "code",
        "The status that a healthy server answers with. 200 for a new check.",
        type="int",
        limits=(100, 599),
        if_empty=HARMLESS,
    ),
    Option("host_header", "The C(Host) header to send.", if_empty=HARMLESS),
)
SNI = Option("sni", "The server name to send in the TLS handshake.", if_empty=HARMLESS)
USER = (Option("user", "The database user to connect as.", if_empty=HARMLESS),)
DURATION = "a duration such as V(5s), or a number of milliseconds"
HEALTH_CHECK = Field(
    "health_check",
    """How the servers are checked. A key that is left out keeps its value.

    It has one of the C(_config) keys, and giving another changes the kind of check. A new backend has a TCP check.""",
    type="dict",
    options=(
        Option(
            "port",
            "The port to check. If left out, a new check gets O(forward_port), and one on that port follows it.",
            type="int",
            limits=(1, 65535),
            if_empty=HARMLESS,
        ),
        Option(
            "check_delay",
            f"The time between checks: {DURATION}. 3s for a new check.",
            type="raw",
            parse=_interval,
            if_empty=HARMLESS,
        ),
        Option(
            "check_timeout",
            f"The time for a reply: {DURATION}. 1s for a new check.",
            type="raw",
            parse=_interval,
            if_empty=HARMLESS,
        ),
        Option(
            "check_max_retries",
            "Failures in a row that mark a server down. 3 for a new check.",
            type="int",
            limits=(1, 9999),
            if_empty=HARMLESS,
        ),
        Option(
            "check_send_proxy",
            "Whether checks use the PROXY protocol, which needs O(proxy_protocol).",
            type="bool",
            if_empty=HARMLESS,
        ),
        Option(
            "transient_check_delay",
            "The time between checks while a server is going up or down, with its unit. V(0.5s) for a new check.",
            type="raw",
            parse=seconds_text,
            if_empty=HARMLESS,
        ),
        Option(
            "tcp_config",
            "V({}) checks that a connection can be made.",
            type="dict",
            parse=_without_settings,
            if_empty=HARMLESS,
        ),
        Option("http_config", "Checks with an HTTP request.", type="dict", options=HTTP, if_empty=HARMLESS),
        Option("https_config", "Checks with an HTTPS request.", type="dict", options=(*HTTP, SNI), if_empty=HARMLESS),
        Option("mysql_config", "Checks a MySQL server.", type="dict", options=USER, if_empty=HARMLESS),
        Option("pgsql_config", "Checks a PostgreSQL server.", type="dict", options=USER, if_empty=HARMLESS),
        Option("ldap_config", "V({}) checks an LDAP server.", type="dict", parse=_without_settings, if_empty=HARMLESS),
        Option("redis_config", "V({}) checks a Redis server.", type="dict", parse=_without_settings, if_empty=HARMLESS),
    ),
    parse=_one_kind,
    initial=with_defaults({}),
    merge=_merge,
    returns="The health check, with C(check_delay) and C(check_timeout) in milliseconds.",
    if_empty=HARMLESS,
)
