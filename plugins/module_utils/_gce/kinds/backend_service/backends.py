"""The backends of a backend service: their keys, their defaults, and Google's rules for them."""

from __future__ import annotations

from functools import partial
from math import isfinite
from typing import Any

from ...._engine.errors import BrokenRule
from ...._engine.fields import HARMLESS, Field, Option
from ...._engine.values import State, holds_unknown, is_unknown, without_empty
from ...declarations import choice, free_text, ratio
from ...links import GLOBAL, link_in, shortened
from ...objections import Doubt, Objections
from ...spelling import as_stored_float, with_api_aliases
from ...zonal import zonal_reference

MODE, SCALER = "balancing_mode", "capacity_scaler"


def _group(given: Any) -> str:
    """Also accepts an instance group manager, whose group has the same name."""
    if not (text := zonal_reference("instanceGroups", "networkEndpointGroups", "instanceGroupManagers")(given)):
        raise ValueError("is empty")
    return text.replace("instanceGroupManagers/", "instanceGroups/")


def _rate(number: float) -> float:
    if not (isfinite(number) and number >= 0):
        raise ValueError(f"must be 0 or more, not {number}")
    return as_stored_float(number)


_Count = partial(Option, type="int", limits=(0, 2**31 - 1), if_empty=HARMLESS)
_Rate = partial(Option, type="float", parse=_rate, if_empty=HARMLESS)
TARGETS = (
    _Count("max_rate", "The requests per second that the group can take."),
    _Rate("max_rate_per_instance", "The requests per second that one VM can take."),
    _Rate("max_rate_per_endpoint", "The requests per second that one endpoint can take."),
    _Count("max_connections", "The connections that the group can take."),
    _Count("max_connections_per_instance", "The connections that one VM can take."),
    _Count("max_connections_per_endpoint", "The connections that one endpoint can take."),
)
TARGET_NAMES = tuple(target.name for target in TARGETS)
LIMITS = ("max_utilization", *TARGET_NAMES)
# The balancing modes that need a target, and those that each can have.
TARGETS_BY_MODE = {"RATE": TARGET_NAMES[:3], "CONNECTION": TARGET_NAMES[3:]}
KEYS = with_api_aliases(
    Option(
        "group",
        """A reference to an instance group, its manager or a network endpoint group. A bare name, or C(ZONE/NAME), is
        an instance group.""",
        type="raw",
        required=True,
        parse=_group,
        if_empty=HARMLESS,
    ),
    choice(
        MODE,
        """How a backend's load is measured. For a new backend it is V(CONNECTION) on a passthrough service, and
        otherwise V(UTILIZATION).""",
        *("UTILIZATION", "RATE", "CONNECTION", "CUSTOM_METRICS", "IN_FLIGHT"),
        if_empty=HARMLESS,
    ),
    ratio(
        SCALER,
        """The fraction of the backend's capacity to use; by default V(1). V(0) drains it. A passthrough service
        does not accept this.""",
    ),
    ratio("max_utilization", "The target CPU utilization."),
    *TARGETS,
    Option("failover", "Whether it is a failover backend of a passthrough service.", type="bool", if_empty=HARMLESS),
    free_text("description", "Free text."),
)
BACKENDS = Field(
    "backends",
    """The backends, in any order. A group that is not listed is removed, and V([]) removes them all. Leave this out
    if a controller attaches the backends.

    A key that an entry leaves out keeps its value, with two exceptions. Giving a C(max_rate*) or
    C(max_connections*) key removes the backend's other such keys, and changing C(balancing_mode) removes all its
    old C(max_*) keys. V(0) removes a limit, except the one that V(RATE) or V(CONNECTION) needs, which becomes 0.""",
    type="list",
    elements="dict",
    options=KEYS,
    normalise=lambda entries: sorted(shortened(entries), key=lambda entry: entry["group"]),
    initial=[],
    kept_if_omitted=True,
    if_empty=HARMLESS,
)


def tidied(entry: State) -> State:
    """Drops the keys that are empty or false, which equal unset ones. Google stores 0 as a value."""
    return {key: value for key, value in without_empty(entry).items() if value is not False}


def merged(live: State, given: State, *, is_passthrough: bool) -> State:
    """The backend that results from a task's entry. It starts from the defaults if `live` has no settings."""
    given = {key: value for key, value in given.items() if value or key != MODE}
    is_new_mode = given.get(MODE, live.get(MODE)) != live.get(MODE)
    dropped = LIMITS if is_new_mode else TARGET_NAMES if given.keys() & TARGET_NAMES else ()
    entry = tidied({key: value for key, value in live.items() if key not in dropped} | given)
    if not live.keys() - {"group"}:
        entry = ({MODE: "CONNECTION"} if is_passthrough else {MODE: "UTILIZATION", SCALER: 1.0}) | entry
    new_zeros = [key for key in LIMITS if given.get(key) == 0 and (is_new_mode or live.get(key) != 0)]
    needed = () if is_passthrough else TARGETS_BY_MODE.get(entry.get(MODE, ""), ())
    has_target = any(key in entry and key not in new_zeros for key in needed)
    kept = None if has_target else next((key for key in needed if key in new_zeros), None)
    return {key: value for key, value in entry.items() if key not in new_zeros or key == kept}


def rebalanced(entry: State, is_passthrough: bool) -> State:
    """What a backend turns into when its service becomes, or stops being, a passthrough one."""
    kept = {key: value for key, value in entry.items() if key in ("group", "description")}
    return merged({}, kept, is_passthrough=is_passthrough)


def backend_objections(service: State, region: str, *, is_passthrough: bool) -> Objections:
    entries = service["backends"]
    for entry in entries:
        name = f"the backend {shortened(entry['group'])}"
        if is_passthrough and entry.get(MODE) != "CONNECTION" and not is_unknown(entry.get(MODE)):
            yield BrokenRule(f"{name} must have the {MODE} CONNECTION, since the service is a passthrough one")
        for key in (SCALER, *LIMITS) if is_passthrough else ("failover",):
            if entry.get(key) or (key == SCALER and key in entry):
                yield BrokenRule(
                    f"{name} takes no {key}, since the service is {'a' if is_passthrough else 'not a'} passthrough one"
                )
        if not is_unknown(scaler := entry.get(SCALER, 1)) and (0 < scaler < 0.1 or (scaler == 0 and len(entries) == 1)):
            yield BrokenRule(
                f"the {SCALER} of {name} must be from 0.1 to 1; 0 is allowed only if there are other backends"
            )
        if len(targets := [key for key in TARGET_NAMES if entry.get(key)]) > 1:
            yield Doubt(f"{name} should have only one of {' and '.join(targets)}")
        if entry.get(MODE) in TARGETS_BY_MODE and not (is_passthrough or entry.keys() & TARGET_NAMES):
            yield Doubt(f"{name} should have a max_rate or max_connections limit for its {MODE}, {entry[MODE]}")
        if (group := link_in(entry["group"])) and region not in (GLOBAL, group.region) and group.scope != GLOBAL:
            yield BrokenRule(f"backends must be in the service's region, {region}, but {group} is not")
    yield from _health_check_objections(service)


def _health_check_objections(service: State) -> Objections:
    if holds_unknown(checks := service["health_checks"]) or "haPolicy" in service.get("_raw", {}):
        return
    for group in filter(None, (link_in(entry["group"]) for entry in service["backends"])):
        is_probed = group.collection == "instanceGroups" or group.scope.startswith("zones/")
        if is_probed and not checks:
            yield BrokenRule(f"health_checks is needed for the backend {group}")
        if checks and not is_probed:
            yield Doubt(f"a service with a serverless or internet backend, such as {group}, takes no health_checks")
