"""Where a stack searches for strays: where its entries could have left a mark, and where its options say."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from .._engine.cloud import Cloud
from .._engine.errors import InvalidInput
from .._engine.rosters import OnRoster
from .._engine.values import Params, State, as_json, is_unknown, without_empty
from .._task.arguments import by_own_names
from .planning import Planned, Planner

Complete = Callable[[Cloud[Any], Params], Params]
"""Gives the place and the area that a connection takes from the environment or a profile."""


@dataclass
class Place:
    """An AWS region, a Google project or a Scaleway zone, with the options that connect to it."""

    cloud: Cloud[Any]
    connection: Params
    areas: set[str] | None = field(default_factory=set)
    """The values of the cloud's `area` in which strays may be deleted. None for all."""
    only_rosters: bool = False
    """The entries here cannot bear a mark, so a mark here is another deployment's."""

    @property
    def name(self) -> str:
        return str(self.connection.get(self.cloud.place, ""))

    def holds(self, state: State) -> bool:
        return not self.cloud.area or self.areas is None or state.get(self.cloud.area) in {*self.areas, "global"}


def places_to_search(cloud: Cloud[Any], planner: Planner, params: Params, complete: Complete) -> list[Place]:
    """The environment's place and area count only if no entry is on that cloud.

    The same stack may well be deployed there too, from another run.
    """
    own = params.get(cloud.name, {})
    places = _distinct(_of_entries(cloud, planner, own))
    if own and not places:
        places.append(stacks_own_place(cloud, own, complete))
    elif cloud.place in own:
        places.append(Place(cloud, own, {own[cloud.area]} if cloud.area in own else set()))
    if further := params.get("prune_in", {}).get(cloud.name):
        # A project holds all its regions. A zone is shared by all projects, of which only the stack's own count.
        areas = None
        if cloud.area and cloud.area not in cloud.parts_of_place:
            areas = {area for place in (*places, stacks_own_place(cloud, own, complete)) for area in place.areas or ()}
        places += [Place(cloud, own | {cloud.place: name}, areas) for name in further]
    return places


def stacks_own_place(cloud: Cloud[Any], own: Params, complete: Complete) -> Place:
    connection = complete(cloud, own) | own
    return Place(cloud, connection, {connection[cloud.area]} if cloud.area in connection else set())


def is_in_environment(cloud: Cloud[Any]) -> bool:
    """Whether the environment gives credentials or a place for it."""
    with suppress(InvalidInput):
        return not cloud.settings({}).keys().isdisjoint((*cloud.credentials, cloud.place))
    return True  # The listing reports what is wrong.


def connection_of(planned: Planned, cloud: Cloud[Any]) -> Params:
    given = by_own_names(cloud.options, planned.arguments)
    return without_empty({option.name: given.get(option.name) for option in cloud.options})


def _of_entries(cloud: Cloud[Any], planner: Planner, own: Params) -> Iterator[Place]:
    """Someone else's resource may well be in a place that the stack may not list."""
    for planned in planner.planned.values():
        resource = planned.outcome.resource
        if not (resource and resource.cloud is cloud and resource.lifecycle.writes and resource.can_connect):
            continue
        connection = connection_of(planned, cloud)
        is_elsewhere = any(connection.get(name) != own.get(name) for name in (cloud.place, *cloud.account_options))
        known = [planned.outcome.plan.before, resource.settings]
        if (state := planned.outcome.state) and not is_unknown(state.get(cloud.area)):
            known.append(state)  # A new part is in the area of its parent.
        yield Place(
            cloud,
            connection | without_empty({cloud.place: resource.place_to_search()}),
            {values[cloud.area] for values in known if values.get(cloud.area)},
            only_rosters=is_elsewhere and isinstance(resource, OnRoster),
        )


def _distinct(places: Iterator[Place]) -> list[Place]:
    by_connection: dict[str, Place] = {}
    for place in places:
        first = by_connection.setdefault(as_json([place.connection, place.only_rosters]), place)
        first.areas = {*(first.areas or ()), *(place.areas or ())}
    return list(by_connection.values())
