"""The adapters for backend services, regional and global."""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import sha256
from typing import Any, ClassVar

from ...._engine.errors import BrokenRule, Refused
from ...._engine.fields import Field
from ...._engine.footprint import Footprint, Key
from ...._engine.plan import Action, Plan
from ...._engine.values import UNKNOWN, Json, Params, State, holds_unknown, is_unknown
from ...._engine.view import View
from ...compute import Call, ComputeKind
from ...declarations import in_provider, names_of
from ...links import GLOBAL, Link, canonical, link_in, links_in
from ...listing import ComputeListing
from ...objections import Doubt, Objections
from ...users import linking_to
from ...zonal import zonal_url
from . import backends
from .fields import COOKIE_TTL, OPTIONS, OUTPUTS, SCHEME

IAP_DIGEST = "oauth2ClientSecretSha256"
IN_PROVIDER = {"connection_draining": "connection_draining_timeout_sec", "backends": "backend"}
HEADERS = ("custom_request_headers", "custom_response_headers")
# What a new service gets only once its security policies are attached. A failover policy needs its backends.
BEHIND_POLICIES = ("backends", "failoverPolicy")


class BackendService(ComputeKind[None]):
    kind, collection, noun = "gce_backend_service", "backendServices", "backend service"
    options = OPTIONS
    outputs = OUTPUTS
    output_only = ("usedBy", "port")
    setters: ClassVar = {"security_policy": "setSecurityPolicy"}
    attached: ClassVar = {"securityPolicy": "setSecurityPolicy", "edgeSecurityPolicy": "setEdgeSecurityPolicy"}
    not_clearable = (SCHEME, "protocol", "port_name", "network", "session_affinity")
    used_by = ("forwardingRules", "urlMaps", "targetTcpProxies", "targetSslProxies")
    cost_of_replacing = "The service then has another id, and loses the IAM grants on it."
    terraform = in_provider("google_compute_region_backend_service", *names_of(OPTIONS, *HEADERS), renamed=IN_PROVIDER)
    global_terraform = in_provider(
        "google_compute_backend_service", *names_of(OPTIONS, "network", "failover_policy"), renamed=IN_PROVIDER
    )

    @classmethod
    def state_of(cls, resource: Json) -> State:
        """Drops the hash of the IAP secret. `_secrets` lists the service's secrets, which Google never returns."""
        iap = dict(resource.get("iap", {}))
        secrets = {
            "its IAP client secret": iap.pop(IAP_DIGEST, None) not in (None, "", sha256().hexdigest()),
            "its signed URL keys": resource.get("cdnPolicy", {}).get("signedUrlKeyNames"),
            "its AWS access key": resource.get("securitySettings", {}).get("awsV4Authentication"),
        }
        service = super().state_of(resource | {"iap": iap} if "iap" in resource else resource)
        entries = [backends.tidied(one | {"group": canonical(one["group"])}) for one in service["backends"]]
        protocol = service["protocol"] or "TCP"  # Google may omit an INTERNAL service's default protocol.
        held = [name for name, is_held in secrets.items() if is_held]
        return service | {"backends": entries, "protocol": protocol, "_secrets": held}

    def is_passthrough(self, scheme: str) -> bool:
        return scheme in ("INTERNAL", "EXTERNAL_PASSTHROUGH") or (scheme == "EXTERNAL" and self.level != GLOBAL)

    # Planning.

    def desired(self, view: View, actual: State | None) -> Params:
        desired = super().desired(view, actual)
        if desired.get("locality_lb_policy") == "":
            desired["locality_lb_policy"] = None
        usual = "EXTERNAL" if self.level == GLOBAL else "INTERNAL"
        scheme: str = ({SCHEME: usual} | (actual or {}) | desired)[SCHEME]
        if scheme == "INTERNAL":
            for name in ("port_name", COOKIE_TTL):
                if desired.pop(name, None):
                    self.activity.warn(f"{name} is ignored, since an INTERNAL service has none.")
        implied = self._implied_by(view, scheme, actual)
        if isinstance(desired.get("backends"), list):
            live = ((actual or {}) | implied).get("backends", [])
            desired["backends"] = self._backends(view, desired["backends"], live, scheme)
        return implied | desired

    def _implied_by(self, view: View, scheme: str, actual: State | None) -> Params:
        """The scheme and protocol of a new service or, when the scheme changes, the settings that must change too."""
        start = {SCHEME: scheme, "protocol": self.defaults(view, {SCHEME: scheme})["protocol"]}
        if not actual:
            return start
        if scheme == actual[SCHEME] or holds_unknown([scheme, actual["backends"]]):
            return {}
        implied: Params = {"port_name": None, COOKIE_TTL: 0} if scheme == "INTERNAL" else {"network": None}
        if (is_passthrough := self.is_passthrough(scheme)) != self.is_passthrough(actual[SCHEME]):
            implied |= start | {"backends": [backends.rebalanced(one, is_passthrough) for one in actual["backends"]]}
        return implied

    def cloud_defaults(self, view: View, state: State) -> State:
        return super().cloud_defaults(view, state) | self.defaults(view, state)

    def resets(self, view: View, state: State) -> Params:
        """Also resets the keys that the task's backends leave out."""
        resets = super().resets(view, state)
        if isinstance(given := self.params.get("backends"), list):
            groups = [{"group": link.url} for link in _groups(state)]
            resets["backends"] = self._backends(view, given, groups, state[SCHEME])
        return resets

    def _backends(self, view: View, given: list[State], live: Any, scheme: str) -> list[State]:
        by_group = {} if is_unknown(live) else {entry["group"]: entry for entry in live}
        home, is_passthrough = self.here("instanceGroups"), self.is_passthrough(scheme)
        members = links_in(list(by_group))
        groups = [zonal_url(self, view, "backends", entry["group"], home, members) for entry in given]
        if repeated := [link for link in links_in(groups) if groups.count(link.url) > 1]:
            raise Refused(f"backends has the group {repeated[0]} more than once")
        return [
            backends.merged(by_group.get(group, {}), entry | {"group": group}, is_passthrough=is_passthrough)
            for group, entry in zip(groups, given, strict=True)
        ]

    def resolved_list(self, view: View, field: Field, given: list[str], current: list[Link]) -> list[str]:
        return [text if is_unknown(text) else self._places_of(view, text, current)[-1].url for text in given]

    def _places_of(self, view: View, text: str, current: list[Link]) -> list[Link]:
        """The links at which a health check was looked for. The last is where it was found, or else the default."""
        first = self.link_to(text, self.home_of(Link.of(text).collection or "healthChecks", {}))
        if Link.of(text).collection or first in current:
            return [first]
        shared = first._replace(scope=GLOBAL)
        places = list(dict.fromkeys([first, shared, shared._replace(collection="httpHealthChecks")]))
        found = next((index for index, place in enumerate(places) if self.peek(view, place)), None)
        return [*places[1:], first] if found is None else places[: found + 1]

    def named_keys(self, view: View) -> list[Key]:
        """In a stack, it is planned after every health check that a bare name could refer to."""
        checks = self.params.get("health_checks", [])
        places = [] if holds_unknown(checks) else [one for text in checks for one in self._places_of(view, text, [])]
        return [*super().named_keys(view), *(place.key for place in places)]

    def vet(self, view: View, plan: Plan) -> None:
        secrets = plan.before.get("_secrets")
        if plan.action is Action.DELETE and secrets:
            self.activity.spare_if_stray(f"it holds {' and '.join(secrets)}, which Google never returns")
        if plan.action is Action.REPLACE and secrets:
            raise Refused(
                f"replacing it would lose {' and '.join(secrets)}, which Google never returns",
                advice="Create a second service under another name, or delete this one first with state: absent.",
            )
        if plan.action is Action.UPDATE and plan.changed("protocol") and plan.after["protocol"] in ("TCP", "UDP"):
            for rule in linking_to(self, view, self.link, "forwardingRules"):
                if rule["IPProtocol"] != plan.after["protocol"]:
                    self.activity.warn(
                        f"its forwarding rule {rule['name']} has the protocol {rule['IPProtocol']}, so Google may "
                        f"refuse the protocol {plan.after['protocol']}."
                    )

    def check_references(self, view: View, plan: Plan, after: State) -> None:
        super().check_references(view, plan, after)
        self.check_links(view, plan, "backends", _groups(after), _groups(plan.before))

    def defaults(self, view: View, new: State) -> State:
        if is_unknown(new[SCHEME]):
            return {"protocol": UNKNOWN, "port_name": UNKNOWN}
        protocol = "TCP" if self.is_passthrough(new[SCHEME]) else "HTTP"
        return {"protocol": protocol, "port_name": None if new[SCHEME] == "INTERNAL" else "http"}

    def objections(self, view: View, state: State) -> Objections:
        if is_unknown(state[SCHEME]):
            return
        yield from self._scheme_objections(state)
        yield from self._place_objections(state)
        if not is_unknown(state["backends"]):
            yield from backends.backend_objections(
                state, self.link.region, is_passthrough=self.is_passthrough(state[SCHEME])
            )
        policy = state["locality_lb_policy"] or ("ROUND_ROBIN" if state["session_affinity"] == "NONE" else "MAGLEV")
        if state.get("_raw", {}).get("consistentHash") and policy not in ("MAGLEV", "RING_HASH"):
            yield Doubt(
                "the service has consistent hash settings, which need the locality_lb_policy MAGLEV or RING_HASH"
            )

    def _scheme_objections(self, service: State) -> Objections:
        scheme, protocol, is_passthrough = service[SCHEME], service["protocol"], self.is_passthrough(service[SCHEME])
        sort = f"a {self.level} {scheme} service"
        if scheme in (("INTERNAL",) if self.level == GLOBAL else ("INTERNAL_SELF_MANAGED", "EXTERNAL_PASSTHROUGH")):
            yield BrokenRule(f"a {self.level} service cannot have the {SCHEME} {scheme}")
        fits = protocol in ("TCP", "UDP", "UNSPECIFIED") if is_passthrough else protocol not in ("UDP", "UNSPECIFIED")
        if not fits and not is_unknown(protocol):
            yield BrokenRule(f"{sort} cannot have the protocol {protocol}")
        has_failover = isinstance(policy := service["failover_policy"], dict) and any(policy.values())
        stray = {
            "network": service["network"] and scheme != "INTERNAL" and "haPolicy" not in service.get("_raw", {}),
            "failover_policy": has_failover and not is_passthrough,
            "enable_cdn": service["enable_cdn"] is True
            and not (self.level == GLOBAL and scheme in ("EXTERNAL", "EXTERNAL_MANAGED")),
        }
        yield from (BrokenRule(f"{sort} takes no {name}") for name, is_stray in stray.items() if is_stray)

    def _place_objections(self, service: State) -> Objections:
        region = self.link.region
        if (policy := link_in(service["security_policy"])) and policy.region != region:
            yield BrokenRule(f"security_policy must be in the service's region, {region}, but {policy} is not")
        for check in links_in(service["health_checks"]):
            if check.region not in (region, GLOBAL):
                yield BrokenRule(f"health_checks must be in the service's region, {region}, but {check} is not")
            elif check.region != region and (service[SCHEME], check.collection) != ("INTERNAL", "healthChecks"):
                yield Doubt(
                    f"a regional {service[SCHEME]} service should have a regional health check, but {check} is global"
                )

    # Writing.

    def body(self, state: State, old: State) -> Json:
        body, later = super().body(state, old), self._behind_policies(state, old)
        return {key: value for key, value in body.items() if key not in later}

    def calls_after_insert(self, state: State, old: State) -> Iterator[Call]:
        yield from self.policy_calls(state, old)
        if later := self._behind_policies(state, old):
            yield Call("patch", later)

    def _behind_policies(self, state: State, old: State) -> Json:
        whole = super().body(state, old) if self.policy_calls(state, old) else {}
        return {key: whole[key] for key in BEHIND_POLICIES if key in whole}

    def calls(self, plan: Plan) -> Iterator[Call]:
        """A security policy is attached before the other changes, and removed after them."""
        calls = list(super().calls(plan))
        return reversed(calls) if plan.after["security_policy"] else iter(calls)

    def users(self, view: View, state: State) -> Iterator[Footprint]:
        """Google also lists the URL maps of other projects."""
        yield from super().users(view, state)
        for user in links_in([one.get("reference") for one in state.get("_raw", {}).get("usedBy", [])]):
            yield Footprint(user.key, str(user))


def _groups(service: State) -> list[Link]:
    entries = service.get("backends", [])
    return [] if is_unknown(entries) else links_in([entry["group"] for entry in entries])


class BackendServices(ComputeListing):
    """Reads the backend services of one region, the global ones or, when no region is set, all those of the project."""

    resource, result_key = BackendService, "backend_services"
    example: ClassVar = {"filters": ["loadBalancingScheme = INTERNAL"]}
