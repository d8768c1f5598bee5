"""A backend's options and outputs, and their form in the API."""

from __future__ import annotations

from collections.abc import Iterator
from ipaddress import ip_address
from typing import Any

from ...._engine.compare import as_set
from ...._engine.fields import HARMLESS, Field, Widens
from ...._engine.plan import Plan
from ...._engine.values import Json, State, is_unknown
from ...declarations import WAIT, naming_options, outputs_of, prefixed_choice
from ...durations import milliseconds, seconds_text, tidy_seconds
from ...objects import BACKENDS, without_nulls
from . import health_check

NO_PROXY, NO_ACTION = "proxy_protocol_none", "on_marked_down_action_none"
NOT_SETTINGS = ("id", "lb", "pool", "health_check", "send_proxy_v2", "created_at", "updated_at")
"""The keys of a reply that a PUT does not take. `send_proxy_v2` is deprecated, and follows `proxy_protocol`."""


def _server(text: Any) -> str:
    try:
        return text if is_unknown(text) else str(ip_address(str(text)))
    except ValueError:
        raise ValueError(f"must hold IP addresses, without a port or a prefix length, not {text!r}") from None


def _servers(texts: list[Any]) -> list[str]:
    return as_set(list(map(_server, texts)))


def _host_alone(text: str) -> str:
    if "://" in text:
        raise ValueError(f"must be a host name without its scheme, not {text!r}")
    return text


def _without_tls(backend: State) -> Iterator[str]:
    if not backend["ssl_bridging"]:
        yield "send traffic to the servers without TLS"


def _timeout(name: str, what: str, initial: int, in_words: str) -> Field:
    return Field(
        name,
        f"How long {what}: a duration such as V(30s), or a number of milliseconds. V({in_words}) for a new backend.",
        type="raw",
        parse=milliseconds,
        initial=initial,
        returns=f"How long {what}, in milliseconds.",
        result_type="int",
        if_empty=HARMLESS,
    )


SETTINGS = (
    Field(
        "forward_protocol",
        "The protocol towards the servers. Needed to create it.",
        choices=("tcp", "http"),
        if_empty=HARMLESS,
    ),
    Field("forward_port", "The servers' port. Needed to create it.", type="int", limits=(1, 65535), if_empty=HARMLESS),
    Field(
        "forward_port_algorithm",
        "How a server is chosen. V(roundrobin) for a new backend.",
        choices=("roundrobin", "leastconn", "first"),
        initial="roundrobin",
        if_empty=HARMLESS,
    ),
    Field(
        "sticky_sessions",
        "What keeps a client on one server. V(table) goes by its address. V(none) for a new backend.",
        choices=("none", "cookie", "table"),
        initial="none",
        if_empty=HARMLESS,
    ),
    Field(
        "sticky_sessions_cookie_name",
        "The name of the cookie, for O(sticky_sessions=cookie).",
        initial="",
        if_empty=HARMLESS,
    ),
    prefixed_choice(
        "proxy_protocol",
        "The version of the PROXY protocol, which tells servers the client's address.",
        *("none", "v1", "v2", "v2_ssl", "v2_ssl_cn"),
        if_empty=HARMLESS,
    ),
    _timeout("timeout_server", "a server may take over a request", 300_000, "5m"),
    _timeout("timeout_connect", "connecting to a server may take", 5000, "5s"),
    _timeout("timeout_tunnel", "a WebSocket may be idle", 900_000, "15m"),
    Field(
        "timeout_queue",
        "How long a request may wait for a free connection, with its unit, such as V(5s). V(0s) unsets it.",
        type="raw",
        parse=seconds_text,
        initial="0s",
        returns="How long a request may wait for a free connection, in seconds, such as V(5s).",
        if_empty=HARMLESS,
    ),
    Field(
        "max_connections",
        "The most connections to each server. V(0) removes the limit.",
        type="int",
        limits=(0, 2**31 - 1),
        initial=0,
        if_empty=HARMLESS,
    ),
    Field(
        "max_retries",
        "How often a failed connection is retried. 3 for a new backend.",
        type="int",
        limits=(0, 32),
        initial=3,
        if_empty=HARMLESS,
    ),
    Field(
        "redispatch_attempt_count",
        "V(1) retries on another server each time, and V(0) on the same one.",
        type="int",
        limits=(0, 2**31 - 1),
        initial=0,
        if_empty=HARMLESS,
    ),
    Field(
        "on_marked_down_action",
        "What happens to the sessions of a server that is marked down. V(none) for a new backend.",
        choices=("none", NO_ACTION, "shutdown_sessions"),
        parse=lambda action: NO_ACTION if action == "none" else action,
        initial=NO_ACTION,
        if_empty=HARMLESS,
    ),
    Field(
        "ssl_bridging",
        "Whether to use TLS towards the servers.",
        type="bool",
        initial=False,
        if_empty=Widens(_without_tls),
    ),
    Field(
        "ignore_ssl_server_verify",
        "Whether to accept any certificate from them.",
        type="bool",
        initial=False,
        if_empty=HARMLESS,
    ),
    Field(
        "failover_host",
        "The bucket website to serve while all servers are down, without a scheme. An empty string removes it.",
        parse=_host_alone,
        initial="",
        if_empty=HARMLESS,
    ),
    Field("host", "The C(Host) header or TLS server name to send to the servers.", initial="", if_empty=HARMLESS),
)
"""The fields, beside the name, that one write sets together."""
OPTIONS = (
    *naming_options(BACKENDS),
    *SETTINGS,
    health_check.HEALTH_CHECK,
    Field(
        "server_ips",
        "The addresses of the servers, in any order, replaced whole. V([]) removes them all.",
        type="list",
        elements="str",
        aliases=("server_ip",),
        parse=_servers,
        initial=[],
        kept_if_omitted=True,
        normalise=as_set,
        returns="The addresses of the servers, sorted.",
        if_empty=HARMLESS,
    ),
    WAIT,
)
OUTPUTS = outputs_of(BACKENDS)
SETTING_NAMES = ("name", *(field.name for field in SETTINGS))


def from_api(backend: Json) -> State:
    """A setting that was never sent reads as null, and stands for its default."""
    body = without_nulls({name: value for name, value in backend.items() if name not in NOT_SETTINGS})
    state = {field.name: body.get(field.name, field.initial) for field in SETTINGS}
    if state["proxy_protocol"] == "proxy_protocol_unknown":
        state["proxy_protocol"] = body["proxy_protocol"] = (
            "proxy_protocol_v2" if backend.get("send_proxy_v2") else NO_PROXY
        )
    return (
        BACKENDS.outline(backend)
        | state
        | {
            "timeout_queue": tidy_seconds(state["timeout_queue"]),
            "health_check": health_check.from_api(backend["health_check"]),
            "server_ips": _servers(backend["pool"]),
            "_body": body,
            "_pool": backend["pool"],
            "_health_check": backend["health_check"],
        }
    )


def body_to_create(plan: Plan) -> Json:
    new = plan.after
    unset = ("failover_host", "host", "max_connections", "redispatch_attempt_count")
    body = {name: new[name] for name in SETTING_NAMES if new[name] or name not in unset}
    return body | {"health_check": health_check.to_api(new["health_check"], {}), "server_ip": new["server_ips"]}
