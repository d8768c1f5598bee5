"""Searches for strays: resources that bear a stack's name but are not among its entries."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .._engine.cloud import Cloud
from .._engine.errors import ConvergeError, PartlyDenied, as_converge_error
from .._engine.footprint import Key
from .._engine.lifecycle import WAIT_TIMEOUT
from .._engine.resource import Listing, Resource
from .._engine.rosters import OnRoster
from .._engine.threads import side_by_side
from .._engine.values import Params, State, as_json, holds_unknown, without_empty
from .._kinds import CLOUDS, listings
from .._task.arguments import validate
from .._task.listing import ListingActivity
from .places import Place, connection_of, is_in_environment, places_to_search, stacks_own_place
from .planning import Planner
from .spoken_for import SpokenFor


@dataclass(frozen=True)
class Stray:
    kind: type[Resource[Any, Any]]
    name: str
    place: str
    account: str
    """Empty if it is reached with the stack's own connection options."""
    arguments: Params
    """Those that connect to it and name it."""
    is_outside: bool
    """It is in a region or project that the stack does not use, and so is never deleted."""
    is_possible: bool
    """Only in a dry run: it is no stray if an entry whose identity is not known yet turns out to mean it."""

    @property
    def title(self) -> str:
        where = ", ".join(filter(None, [self.place, self.account and f"account {self.account}"]))
        return f"{self.kind.kind} {self.name}" + (f" ({where})" if where else "")


@dataclass
class Look:
    """The search for one kind in the places that one listing covers."""

    listing: type[Listing[Any]]
    places: list[Place]
    states: list[State] = field(default_factory=list)
    error: ConvergeError | None = None

    @property
    def connection(self) -> Params:
        return self.places[-1].connection

    @property
    def place(self) -> str:
        return self.places[-1].name

    @property
    def title(self) -> str:
        return self.listing.resource.kind + (f" in {self.place}" if self.place else "")


class Search:
    def __init__(self, planner: Planner, params: Params) -> None:
        self.strays: list[Stray] = []
        self.listed: dict[Key, str] = {}
        """The entries' resources that bear the stack's name already, each with its account as in `Stray`."""
        self.looks: list[Look] = []
        self.warnings: list[str] = []
        self._planner, self._params = planner, params

    def run(self, spoken_for: SpokenFor) -> None:
        self.looks = list(self._looks())
        for look in self.looks:  # Threads must not import an SDK at the same time.
            self._attempt(look, look.listing.warm_up)
        side_by_side(*(partial(self._attempt, look, partial(self._list, look, spoken_for)) for look in self.looks))
        found: dict[Key, Stray] = {}
        for look in self.looks:
            self._attempt(look, partial(self._sort_out, look, spoken_for, found), despite=PartlyDenied)
        self.strays = sorted(found.values(), key=lambda stray: (stray.title, as_json(stray.arguments)))
        if self.strays:
            self._note_marked_entries()

    @property
    def failed(self) -> list[Look]:
        """Those that failed as a whole. Being denied a few of the account's resources is no such failure."""
        return [look for look in self.looks if look.error and not isinstance(look.error, PartlyDenied)]

    @property
    def searched(self) -> dict[str, list[str]]:
        """By cloud, the places in which every kind was searched completely."""
        places: dict[str, set[str]] = {look.listing.cloud.name: set() for look in self.looks}
        for look in self.looks:
            if look.place and not issubclass(look.listing.resource, OnRoster):
                places[look.listing.cloud.name].add(look.place)
        for look in self.looks:
            if look.error:
                places[look.listing.cloud.name].discard(look.place)
        return {cloud: sorted(names) for cloud, names in places.items()}

    def _looks(self) -> Iterator[Look]:
        clouds: tuple[Cloud[Any], ...] = CLOUDS
        places = {cloud.name: places_to_search(cloud, self._planner, self._params, self._complete) for cloud in clouds}
        if self._params["state"] == "absent" and not any(places.values()):
            places = {
                one.name: [stacks_own_place(one, {}, self._complete)] for one in filter(is_in_environment, clouds)
            }
        for cloud in (cloud for cloud in clouds if places.get(cloud.name)):
            if not any(place.name for place in places[cloud.name]) and self._params.get(cloud.name):
                self.warnings.append(f"{cloud.name} names no {cloud.place}, so none was searched for strays.")
            for listing in listings(cloud.name):
                yield from _looks_with(listing, places[cloud.name])

    def _complete(self, cloud: Cloud[Any], connection: Params) -> Params:
        with suppress(ConvergeError):  # A search that has a place reports what is wrong with its connection.
            adapter = self._adapter(listings(cloud.name)[-1], connection)
            return without_empty({cloud.area: adapter.settings.get(cloud.area), cloud.place: adapter.place_to_search()})
        return {}

    def _adapter(self, listing: type[Listing[Any]], connection: Params) -> Listing[Any]:
        if holds_unknown(connection):
            raise ConvergeError("its connection options are known only after apply")
        seconds = self._params.get("wait_timeout", WAIT_TIMEOUT.default)
        return listing(validate(listing.all_options(), connection), ListingActivity(self._planner.context, seconds))

    def _list(self, look: Look, spoken_for: SpokenFor) -> None:
        listing = self._adapter(look.listing, look.connection)
        for state in listing.owned_by(self._planner.view_for(listing), self._params["name"], spoken_for.__contains__):
            look.states.append(state)  # One at a time, since an error may follow.
        self.warnings += listing.activity.warnings

    def _sort_out(self, look: Look, spoken_for: SpokenFor, found: dict[Key, Stray]) -> None:
        kind = look.listing.resource
        for state in look.states:
            arguments = look.connection | kind.naming(state) | {"state": "absent"}
            resource = kind(
                validate(kind.all_options(), arguments), self._adapter(look.listing, look.connection).activity
            )
            if (footprint := resource.identify(self._planner.view_for(resource), state)) is None:
                continue
            account = self._foreign_account(resource, look.connection)
            if spoken_for.covers(kind.kind, footprint):
                self.listed[footprint.key._replace(account=account)] = account
                continue
            entry_id = spoken_for.entry_that_may_mean(kind.kind, resource.name)
            is_outside = not any(place.holds(state) for place in look.places)
            stray = Stray(kind, resource.name, resource.place(), account, arguments, is_outside, bool(entry_id))
            if hands_off := spoken_for.entry_that_leaves_alone(footprint.key):
                self.warnings.append(
                    f"{stray.title} is not pruned while the entry {hands_off} does not manage its list."
                )
            elif entry_id and not spoken_for.awaits_earlier_task(entry_id):
                self.warnings.append(
                    f"{stray.title} is not treated as a stray, since it may be the resource of the entry {entry_id}: "
                    "that entry's resource could not be read, or is known only after apply."
                )
            elif footprint.key not in found or found[footprint.key].is_outside:
                found[footprint.key] = stray

    def _note_marked_entries(self) -> None:
        """A listing may leave the entries out. One that only looks its resource up does not count."""
        for planned in self._planner.planned.values():
            outcome = planned.outcome
            if not (resource := outcome.resource) or not outcome.key:
                continue
            account = self._foreign_account(resource, connection_of(planned, resource.cloud))
            if resource.lifecycle.shared:
                for claim in planned.claims.found:
                    self.listed.pop(claim.key._replace(account=account), None)
            elif resource.carrier and resource.marks_in(outcome.plan.before).owner == self._params["name"]:
                self.listed[outcome.key._replace(account=account)] = account

    def _foreign_account(self, resource: Resource[Any, Any], connection: Params) -> str:
        own = self._params.get(resource.cloud.name, {})
        is_foreign = any(connection.get(name) != own.get(name) for name in resource.cloud.account_options)
        return resource.account() if is_foreign else ""

    @staticmethod
    def _attempt(look: Look, step: Any, despite: type[ConvergeError] | tuple[()] = ()) -> None:
        try:
            if look.error is None or isinstance(look.error, despite):
                step()
        except Exception as error:
            look.error = as_converge_error(error)


def _looks_with(listing: type[Listing[Any]], places: Iterable[Place]) -> Iterable[Look]:
    cloud, looks = listing.cloud, dict[str, Look]()
    left_out = {*cloud.parts_of_place, *([cloud.place] if listing.spans_places else [])}
    for place in places if listing.resource.can_be_owned() else ():
        if (listing.spans_places or place.name) and (issubclass(listing.resource, OnRoster) or not place.only_rosters):
            covered = as_json({key: place.connection[key] for key in place.connection.keys() - left_out})
            looks.setdefault(covered, Look(listing, [])).places.append(place)
    return looks.values()
