"""The adapter for many record sets of one zone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

from ...._engine.activity import Activity
from ...._engine.errors import BrokenRule, InvalidInput, Refused
from ...._engine.fields import Output
from ...._engine.footprint import Footprint, Hold, Key
from ...._engine.parse import parse
from ...._engine.plan import Plan
from ...._engine.resource import Prepared
from ...._engine.values import UNKNOWN, Params, State, holds_unknown, is_unknown, without_empty
from ...._engine.view import View
from ..route53_record import counterparts, keys
from ..route53_record.base import APEX_SET_IS_KEPT, RecordResource, Write, located
from ..route53_record.batches import Swap
from ..route53_record.checks import check_hosts_are_full, check_in_zone
from ..route53_record.fields import ZONE_OUTPUTS
from ..route53_record.names import in_full, shortest_name
from ..route53_record.reads import all_sets, sets_named
from ..route53_record.results import WAIT_ID
from ..route53_record.sets import Sets, by_label, is_required, label, settings_of
from ..route53_record.wanted import reset_set, stated_set, wanted_set, without_defaults
from ..route53_zone.names import check_zone_is_named
from .fields import NAMING_OPTIONS, OPTIONS, RECORDS
from .purging import check_not_emptied, check_share, is_spared

Listed = dict[str, Params | None]
"""The task's options for each set, by label. None for a set with state: absent."""


class Route53Records(RecordResource):
    """Its state has only the sets that the task manages: the listed ones, and the unlisted ones that it deletes."""

    kind = "route53_records"
    options = OPTIONS
    outputs = (
        Output("name", "The same as RV(zone). It can be null if the task gives only O(hosted_zone_id).", always=True),
        *ZONE_OUTPUTS,
    )
    extra_results = (replace(WAIT_ID, doc="The id of the last Route 53 change, with its C(/change/) prefix."),)
    terraform, cloudformation = counterparts.TERRAFORM, counterparts.CLOUDFORMATION

    def __init__(self, params: Params, activity: Activity) -> None:
        super().__init__(params, activity)
        check_zone_is_named(self.params)
        if self.absent:
            self.params |= parse([replace(RECORDS, options=NAMING_OPTIONS)], params)
        items = self.params["records"]
        self._is_list_known = not is_unknown(items)
        self._items = [self._stated(index, item) for index, item in enumerate(items if self._is_list_known else [])]
        if self._is_list_known and not self.findable:
            listed = self._listed(self.params.get("zone", UNKNOWN))
            self.params["records"] = [wanted_set(given, None) for given in listed.values() if given]
            for wanted in self.params["records"]:
                check_hosts_are_full(wanted, None)

    def _stated(self, index: int, item: Params) -> tuple[Params, bool]:
        """The item's options, and whether its set is to exist."""
        if self.absent or item.get("state") == "absent":
            return {option.name: item[option.name] for option in NAMING_OPTIONS if option.name in item}, False
        try:
            return stated_set(item, self.activity), True
        except (InvalidInput, BrokenRule) as error:
            raise type(error)(f"records[{index}] ({label(item)}): {error.message}", advice=error.advice) from error

    @classmethod
    def name_in(cls, params: Params) -> str:
        return str(params.get("zone") or params.get("hosted_zone_id") or "")

    def stated_sets(self) -> list[Params]:
        return [given for given, is_present in self._items if is_present]

    def full_names(self) -> list[str]:
        return [given["record"] for given, _is_present in self._items if given["record"].endswith(".")]

    def find(self, view: View) -> State | None:
        if (zone := self.zone_to_write_in(view) if self._wants_sets else self.find_zone(view)) is None:
            return None if self.absent else self._without_a_zone()
        listed = self._listed(zone["name"])
        if self.params["purge_records"]:
            sets = all_sets(self, view, zone)
        else:
            names = (in_full(given["record"], zone["name"]) for given, _is_present in self._items)
            sets = sets_named(self, view, zone, dict.fromkeys(names))
        unlisted = [state for name, state in sets.items() if name not in listed]
        to_delete = self._to_delete(zone, unlisted, listed, sets)
        managed = [sets[name] for name in listed if name in sets] + to_delete
        if not managed and (self.absent or self._wants_sets):
            return None
        found = {
            "name": zone["name"],
            "records": managed,
            "_unlisted": sorted(map(label, to_delete)),
            "_sets_seen": len(sets),
        }
        return located(zone) | self.with_aliases(view, zone, managed) | found

    def desired(self, view: View, actual: State | None) -> Params:
        if not self._is_list_known:
            return {"records": self.params["records"]}
        if not self._wants_sets:
            return {"records": []}
        listed = self._listed(self.zone_to_write_in(view)["name"])
        found = by_label(actual["records"]) if actual else {}
        return {"records": [wanted_set(given, found.get(name)) for name, given in listed.items() if given]}

    def resets(self, view: View, state: State) -> Params:
        if not (self._is_list_known and self._wants_sets):
            return {}
        listed = self._listed(self.zone_to_write_in(view)["name"])
        return {"records": [reset_set(listed[label(one)] or {}, one) for one in state["records"]]}

    def removals(self, plan: Plan) -> int:
        return sum(change.after is None for change in plan.changes)

    def prepare(self, view: View, plan: Plan) -> Prepared[Write]:
        zone = self.zone_to_write_in(view)
        predicted = located(zone) | {"name": zone["name"], "_is_planned": True}
        if not self._is_list_known:
            return Prepared(Write(zone["zone_id"], ()), predicted)
        before, after = (by_label(state.get("records", [])) for state in (plan.before, plan.after))
        swaps = [Swap(before.get(change.field), after.get(change.field)) for change in plan.changes]
        if self.params["purge_records"] and not self.params["force"] and plan.before:
            check_not_emptied(plan.before["_unlisted"], after.values(), zone["name"])
            check_share(plan.before["_unlisted"], plan.before["_sets_seen"])
        self.activity.report_broken(_clashes(zone, after.values(), {swap.either["record"] for swap in swaps}))
        write = self.prepare_swaps(view, zone, swaps)
        return Prepared(write, predicted, other_effects=tuple(self.effects_of(view, swaps)))

    def identify(self, view: View, state: State) -> Footprint | None:
        if (zone := self.keyed_zone(view)) is None:
            return None
        key = keys.sets_of(zone)._replace(kind=self.kind, name=zone["name"])
        return Footprint(key, f"the records of {zone['name']}")

    def also_claimed(self, view: View, state: State) -> list[Footprint]:
        if (zone := self.keyed_zone(view)) is None:
            return []
        labels = {*self._listed(zone["name"]), *state.get("_unlisted", [])}
        return [keys.named(zone, name) for name in sorted(labels) if not is_unknown(name)]

    def named_keys(self, view: View) -> list[Key]:
        """A purge is planned after the entries that add sets to the zone, so that it sees their sets."""
        zone = self.keyed_zone(view) if self.params["purge_records"] else None
        return super().named_keys(view) + ([keys.members_of(zone).within(self.account())] if zone else [])

    def as_options(self, view: View, state: State) -> Params:
        domain = state["zone"]
        sets = [without_defaults(one) | {"record": shortest_name(one["record"], domain)} for one in state["records"]]
        return self.naming(state) | {"zone": domain.removesuffix("."), "records": sets}

    def stated_identity(self) -> State:
        return {"name": self.params.get("zone")}

    @classmethod
    def describe(cls, state: State) -> dict[str, Any]:
        described = super().describe(state)
        if is_unknown(state["records"]):
            return described
        return described | {"records": [_as_options(one) for one in sorted(state["records"], key=label)]}

    def result(self, identity: State, state: State | None, deleted: State) -> dict[str, Any]:
        result = super().result(identity, state, deleted)
        is_changed = self.activity.wrote or deleted or (state and (state.get("_is_planned") or not self.findable))
        return result | {"wait_id": self.wait_id} if is_changed else result

    @property
    def _wants_sets(self) -> bool:
        return not self.absent and (not self._is_list_known or bool(self.stated_sets()))

    def _without_a_zone(self) -> State:
        if not self.is_zone_unknown:
            self.activity.warn(f"{self.zone_in_words()} does not exist, so it has no sets to delete.")
        return {"records": []}

    def _listed(self, domain: str) -> Listed:
        listed: Listed = {}
        for given, is_present in self._items:
            full = given | {"record": in_full(given["record"], domain)}
            check_in_zone(full["record"], domain)
            name = label(full)
            if name in listed and not is_unknown(name):
                raise Refused(f"records lists {name} twice", advice="Put all the values of a set in one item.")
            if not is_present and is_required(full, domain):
                self.activity.warn(f"{name} {APEX_SET_IS_KEPT}")
            else:
                listed[name] = full if is_present else None
        return listed

    def _to_delete(self, zone: State, unlisted: list[State], listed: Listed, sets: Sets) -> list[State]:
        patterns = self.params.get("ignore_records", [])
        if not (self.params["purge_records"] or self.params["allow_replace"]) or holds_unknown(patterns):
            return []
        removable = [state for state in unlisted if not is_spared(state, zone["name"], patterns)]
        if self.params["purge_records"] or not removable:
            return removable
        wanted = _by_name(wanted_set(given, sets.get(name)) for name, given in listed.items() if given)
        return [state for state in removable if any(keys.displaces(one, state) for one in wanted[state["record"]])]


def _as_options(state: State) -> State:
    return without_empty({name: state[name] for name in ("record", "type", "identifier")}) | settings_of(state)


def _by_name(states: Iterable[State]) -> defaultdict[str, list[State]]:
    by_name = defaultdict(list)
    for state in states:
        by_name[state["record"]].append(state)
    return by_name


def _clashes(zone: State, states: Iterable[State], names: set[str]) -> Iterator[BrokenRule]:
    """Conflicts among the task's own sets with these names. The engine finds conflicts with other sets."""
    for sharing in _by_name(state for state in states if state["record"] in names).values():
        if len(sharing) == 1:
            continue
        holds = [(label(one), held) for one in sharing for held in keys.holds_of(zone, one) if isinstance(held, Hold)]
        for (first, one), (second, other) in combinations(holds, 2):
            if one.overlaps(other):
                yield BrokenRule(f"records lists both {first} and {second}, but {keys.RULES[one.part[0]]}")
                break
