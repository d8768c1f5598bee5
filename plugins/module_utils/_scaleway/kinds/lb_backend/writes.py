"""Changes a backend's settings, health check and servers, which are three calls."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ...._engine.plan import Plan
from ...._engine.values import State
from ...service import ScalewayAdapter
from ...steps import Step, all_or_nothing
from . import health_check
from .fields import SETTING_NAMES, from_api

CONNECTION_SETTINGS = ("forward_port", "ssl_bridging", "ignore_ssl_server_verify")
"""What is reached on a server, and how safely."""


def update(adapter: ScalewayAdapter, plan: Plan) -> None:
    """No server is reached on a port, or without TLS, unless that is so before the change or after it."""
    before, after = plan.before, plan.after
    path = f"backends/{before['id']}"

    def live() -> State:
        return from_api(adapter.read("GetBackend", backend_id=before["id"]))

    def settings(backend: State) -> State:
        return {name: backend[name] for name in SETTING_NAMES if plan.changed(name)}

    def send_settings(values: State) -> None:
        # Every setting is repeated as it was read, since a PUT may reset what it leaves out.
        adapter.write_json("UpdateBackend", "PUT", path, before["_body"] | values)

    def send_check(check: State) -> None:
        body = health_check.to_api(check, before["_health_check"])
        adapter.write_json("UpdateHealthCheck", "PUT", f"{path}/healthcheck", body)

    def send_servers(servers: list[str]) -> None:
        adapter.write_json("SetBackendServers", "PUT", f"{path}/servers", {"server_ip": servers})

    check: Callable[[State, State], Step[Any]] = partial(Step, send_check, lambda: live()["health_check"])
    servers: Callable[[Any, Any], Step[Any]] = partial(Step, send_servers, lambda: live()["server_ips"])
    staying, early_check = _staying_servers(plan), _early_check(plan)
    steps = [
        servers(before["server_ips"], staying),
        check(before["health_check"], early_check),
        Step(send_settings, lambda: settings(live()), settings(before), settings(after)),
        check(early_check, after["health_check"]),
        servers(staying, after["server_ips"]),
    ]
    steps = [step for step in steps if step.old != step.new]
    if plan.changed(*CONNECTION_SETTINGS) and len(steps) > 1:  # Half-way, it may have no server that answers.
        all_or_nothing(adapter.activity, "settings, health check and servers", steps)
    else:
        for step in steps:
            step.send(step.new)


def _staying_servers(plan: Plan) -> list[str]:
    """The servers to have while the settings change."""
    old, new = plan.before["server_ips"], plan.after["server_ips"]
    return [one for one in old if one in new or not plan.changed(*CONNECTION_SETTINGS)]


def _early_check(plan: Plan) -> State:
    """The check to have while the settings change.

    It gives up the PROXY protocol before the backend does, and takes it up afterwards. It moves to a new forward_port
    first, since a later run could no longer tell that it had the old one.
    """
    old, new = plan.before["health_check"], plan.after["health_check"]
    follows_port = plan.changed("forward_port") and old["port"] != new["port"]
    if not (follows_port or old["check_send_proxy"] > new["check_send_proxy"]):
        return dict(old)
    return dict(new, check_send_proxy=old["check_send_proxy"] and new["check_send_proxy"])
