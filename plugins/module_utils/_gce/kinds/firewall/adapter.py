"""The adapters for VPC firewall rules."""

from __future__ import annotations

from typing import ClassVar

from ...._engine.errors import BrokenRule, Refused
from ...._engine.plan import Action, Plan
from ...._engine.values import Params, State, is_unknown
from ...._engine.view import View
from ...addresses import block_of
from ...compute import ComputeKind
from ...declarations import in_provider, names_of
from ...listing import ComputeListing
from ...objections import Objections, project_objections
from . import exposure
from .fields import ACTIONS, OPTIONS, OUTPUTS
from .openings import SOURCES, far_ends

RANGE_FIELDS = ("source_ranges", "destination_ranges")


class Firewall(ComputeKind[None]):
    kind, collection, noun = "gce_firewall", "firewalls", "firewall rule"
    is_global = True
    options = OPTIONS
    outputs = OUTPUTS
    not_clearable = ("network", "direction")
    displaces: ClassVar = {"direction": (*SOURCES, "destination_ranges")}
    cost_of_replacing = "Until the new rule exists, the traffic is neither allowed nor denied by it."
    terraform = in_provider(
        "google_compute_firewall", *names_of(OPTIONS), renamed={"allowed": "allow", "denied": "deny"}
    )

    def desired(self, view: View, actual: State | None) -> Params:
        desired = super().desired(view, actual)
        if any(desired.get(action) for action in ACTIONS):
            desired = {action: [] for action in ACTIONS} | desired
        desired |= self._everywhere_if_emptied((actual or {"direction": None}) | desired)
        if actual:
            return desired
        return {"network": self.here("networks", "default").url} | self._everywhere_if_denied(desired) | desired

    def cloud_defaults(self, view: View, state: State) -> State:
        return super().cloud_defaults(view, state) | self._everywhere_if_denied(state)

    def _everywhere_if_emptied(self, rule: State) -> State:
        """Spells out what Google makes of a rule whose task empties its remote side on purpose."""
        ends = far_ends(rule)
        is_emptied = not self.params.keys().isdisjoint(ends) and not any(map(rule.get, ends))
        return {ends[0]: [exposure.EVERYWHERE]} if is_emptied and self.params["allow_widening"] else {}

    def _everywhere_if_denied(self, rule: State) -> State:
        """Applies Google's default of 0.0.0.0/0 to a deny rule whose task gives no source or destination.

        An allow rule never gets this default, since it would open the network.
        """
        ends = far_ends({"direction": None} | rule)
        applies = rule.get("denied") and self.params.keys().isdisjoint(ends) and not is_unknown(rule.get("direction"))
        return {ends[0]: [exposure.EVERYWHERE]} if applies else {}

    def vet(self, view: View, plan: Plan) -> None:
        if plan.action is Action.DELETE:
            return
        if not any(plan.after[action] for action in ACTIONS):
            raise Refused("a firewall rule needs allowed or denied, with at least one entry")
        if plan.action is not Action.UPDATE or plan.changed(*far_ends(plan.after)):
            exposure.refuse_blank(plan.after)
        exposure.refuse_inherited_opening(plan, self.params)
        for warning in exposure.warnings_for(plan):
            self.activity.warn(warning)

    def objections(self, view: View, state: State) -> Objections:
        yield from project_objections(self.link, state, "network")
        blocks = [block_of(text) for name in RANGE_FIELDS if not is_unknown(state[name]) for text in state[name]]
        if len({block.version for block in blocks if block}) > 1:
            yield BrokenRule("a rule cannot have both IPv4 and IPv6 ranges", advice="Make a rule for each.")
        tags = [name for name in ("source_tags", "target_tags") if state[name]]
        accounts = [name for name in ("source_service_accounts", "target_service_accounts") if state[name]]
        if tags and accounts:
            yield BrokenRule(f"a rule cannot have both {tags[0]} and {accounts[0]}", advice="Set one of them to [].")
        if state["direction"] == "EGRESS":
            yield from (BrokenRule(f"an EGRESS rule takes no {name}") for name in SOURCES[1:] if state[name])


class Firewalls(ComputeListing):
    """Reads the firewall rules of a project, in all its networks."""

    resource, result_key = Firewall, "firewalls"
    example: ClassVar = {"filters": ["direction = INGRESS"]}
