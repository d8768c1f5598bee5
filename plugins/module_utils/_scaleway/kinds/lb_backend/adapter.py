"""The adapters for a load balancer's backends."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from ...._engine.counterpart import Counterpart, same_names
from ...._engine.errors import BrokenRule
from ...._engine.plan import Plan
from ...._engine.values import Json, Params, State, holds_unknown, is_unknown, listed
from ...._engine.view import View
from ...declarations import filter_options
from ...kind import Lb
from ...listing import ScalewayListing
from ...objects import BACKENDS, FRONTENDS
from ...part import LbPart
from ...reads import Reader
from ..lb_frontend.rules import filters_on_http
from . import health_check, writes
from .fields import NO_PROXY, OPTIONS, OUTPUTS, SETTING_NAMES, body_to_create, from_api


class Backends(Reader):
    collection = BACKENDS
    references = ("lb", "backend_id")

    def state_of(self, item: Json) -> State:
        return from_api(item)


class LbBackend(Backends, LbPart):
    kind = "scw_lb_backend"
    options = OPTIONS
    outputs = OUTPUTS
    needed_to_create = ("forward_protocol", "forward_port")
    terraform = Counterpart(
        "scaleway_lb_backend",
        arguments={"name": "name", "lb": "lb_id"} | same_names(*SETTING_NAMES, "server_ips"),
        attributes=same_names("name", "forward_port"),
    )

    def desired(self, view: View, actual: State | None) -> Params:
        desired = super().desired(view, actual)
        check = desired.get("health_check", {})
        is_elsewhere = actual and _checked_port(actual) != actual["forward_port"]
        if is_elsewhere or is_unknown(check) or "forward_port" not in desired:
            return desired
        return desired | {"health_check": {"port": desired["forward_port"]} | check}

    def resets(self, view: View, state: State) -> Params:
        resets, given = super().resets(view, state), self.params.get("health_check", {})
        if holds_unknown(given):
            return resets
        return resets | {"health_check": health_check.with_defaults({"port": state["forward_port"]} | given)}

    def objections(self, view: View, plan: Plan, lb: Lb) -> Iterator[BrokenRule]:
        after = plan.after
        if (
            plan.changed("health_check", "proxy_protocol")
            and _checks_by_proxy(after)
            and after["proxy_protocol"] == NO_PROXY
        ):
            yield BrokenRule(
                "health_check.check_send_proxy needs a proxy_protocol",
                advice="Set one, or set check_send_proxy: false.",
            )
        if plan.before and plan.changed("forward_protocol") and after["forward_protocol"] == "tcp":
            for frontend in self.parts_of(view, FRONTENDS, after["lb"]).values():
                if self.is_used_by(after, frontend) and (names := self._filtering_rules(view, frontend)):
                    yield BrokenRule(
                        f"the frontend {frontend['name']} has acls with an http_filter, which needs an HTTP backend: "
                        f"{listed(names)}",
                        advice="First remove those rules, or give that frontend another backend.",
                    )
        if plan.before.get("server_ips") and after["server_ips"] == []:
            self.activity.warn("it is left without servers.")

    def _filtering_rules(self, view: View, frontend: State) -> list[str]:
        """A frontend that is only listed has no acls yet, and one that is planned has."""
        read = partial(self.read_all, "ListAcls", frontend_id=frontend["id"])
        rules = frontend["acls"] if "acls" in frontend else view.recall(("acls", frontend["id"]), read)
        return [rule["name"] for rule in rules if filters_on_http(rule)]

    def send_creation(self, plan: Plan) -> Json:
        return self.write_json("CreateBackend", "POST", f"lbs/{plan.after['lb']}/backends", body_to_create(plan))

    def send_restoration(self, old: State, lb: State) -> Json:
        check = health_check.to_api(old["health_check"], old["_health_check"])
        body = old["_body"] | {"health_check": check, "server_ip": old["_pool"]}
        return self.write_json("CreateBackend", "POST", f"lbs/{old['lb']}/backends", body)

    def send_changes(self, plan: Plan) -> None:
        writes.update(self, plan)

    def as_options(self, view: View, state: State) -> Params:
        check = dict(state["health_check"])
        if check["port"] == state["forward_port"]:
            del check["port"]
        return super().as_options(view, state) | {"health_check": check}

    def is_used_by(self, state: State, frontend: State) -> bool:
        return bool(frontend["backend"] == state["id"])


def _checks_by_proxy(backend: State) -> bool:
    return isinstance(check := backend["health_check"], dict) and check["check_send_proxy"] is True


def _checked_port(backend: State) -> object:
    return check.get("port") if isinstance(check := backend["health_check"], dict) else None


class LbBackends(Backends, ScalewayListing):
    """Reads one backend, those of a load balancer, or all those of a zone.

    A load balancer or backend that does not exist gives an empty list.
    """

    resource, result_key = LbBackend, "backends"
    example: ClassVar = {"lb": "demo"}
    options = filter_options(BACKENDS)
