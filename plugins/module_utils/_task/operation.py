"""The entry point: from validated options to a result, wherever it runs."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from .._engine.activity import Context
from .._engine.approval import ReviewedWrites
from .._engine.cloud import Cloud, Connections
from .._engine.errors import as_converge_error
from .._engine.fields import Option
from .._engine.outcome import Outcome, failure
from .._engine.reconcile import reconcile, refuse_unknown
from .._engine.record import edited
from .._engine.rehearsal import Rehearsal
from .._engine.resource import Adapter, Listing, Resource
from .._engine.stop import Stop
from .._engine.values import Params, holds_unknown
from .._engine.view import View
from .listing import ListingActivity
from .masking import given_secrets, masked, plausible, without_secrets
from .results import as_task


@dataclass(frozen=True, kw_only=True)
class Run:
    check_mode: bool = False
    diff: bool = False
    connections: Connections = field(default_factory=Connections)
    progress: Callable[[str], None] = lambda line: None
    stop: Stop = field(default_factory=Stop)
    rehearsal: Rehearsal | None = None
    """Only in a run with --check."""
    reviewed: ReviewedWrites | None = None
    """If set, no other write is allowed."""

    def context(self) -> Context:
        return Context(self.connections, self.stop, self.progress, self.rehearsal)

    def carry_on(self, outcomes: Iterable[Outcome]) -> None:
        """Leaves a task's planned writes for the later tasks. One that really ran cancels what was planned before."""
        for outcome in outcomes:
            if not (self.rehearsal and outcome.resource and outcome.resource.lifecycle.writes):
                continue
            if self.check_mode:
                self.rehearsal.add(() if outcome.error else outcome.effects)
            elif outcome.key and (outcome.changed or not outcome.error):
                own = outcome.key.within(outcome.key.account or outcome.resource.account())
                written = [name for effect in outcome.effects for name in effect.names]
                self.rehearsal.cancel({own, *written, *outcome.keys_without_id()})


class Operation(ABC):
    """What one module does."""

    name: str
    options: tuple[Option, ...]
    clouds: tuple[Cloud[Any], ...]
    """With one cloud its connection options are the module's own; with more, each has a dict."""
    manages_resources = False

    def execute(self, params: Params, run: Run) -> dict[str, Any]:
        """The task's result, with its warnings under `warnings`. Never exits, prints or raises."""

        def secrets() -> list[str]:
            return [*given_secrets(self.options, params), *plausible(run.connections.secrets())]

        def show(line: str) -> None:
            run.progress(masked({"msg": line}, secrets())["msg"])

        try:
            result = self.perform(params, replace(run, progress=show))
        except Exception as error:
            result = {"changed": False} | failure(self.name, as_converge_error(error))
        if not result.get("warnings"):
            result.pop("warnings", None)
        if run.rehearsal:
            run.rehearsal.finish(partial(_line_without, list(plausible(secrets()))))
        return masked(result, secrets())

    def interpret(self, arguments: Params) -> tuple[tuple[Option, ...], Params]:
        """The options to validate a task's arguments with, and those of the arguments that count."""
        return self.options, arguments

    def warm_up(self, params: Params) -> None:
        """Loads the SDKs that a task with these options needs, or raises MissingSdk."""
        for adapter in self.adapters(params):
            adapter.warm_up()

    @abstractmethod
    def kinds(self, params: Params) -> list[type[Adapter[Any]]]:
        """Those that a task with these options deals with. The options may not be valid."""

    def adapters(self, params: Params) -> list[type[Adapter[Any]]]:
        """Those of them that it connects through."""
        return self.kinds(params)

    @abstractmethod
    def perform(self, params: Params, run: Run) -> dict[str, Any]: ...


def _line_without(secrets: list[str], line: str) -> str:
    """A key gets into a dry run's record only if a task puts it into a setting, so few lines need parsing."""
    is_clean = not any(json.dumps(secret.strip())[1:-1] in line for secret in secrets)
    return line if is_clean else edited(line, lambda value: without_secrets(value, secrets))


class Manage(Operation):
    """A resource module."""

    manages_resources = True

    def __init__(self, kind: type[Resource[Any, Any]]) -> None:
        self.kind = kind
        self.name, self.options, self.clouds = kind.kind, kind.all_options(), (kind.cloud,)

    def kinds(self, params: Params) -> list[type[Adapter[Any]]]:
        return [self.kind]

    def interpret(self, arguments: Params) -> tuple[tuple[Option, ...], Params]:
        return as_task(self.kind, arguments)

    def perform(self, params: Params, run: Run) -> dict[str, Any]:
        guards = [run.reviewed.approver()] if run.reviewed else []
        outcome = reconcile(self.kind, params, run.context(), dry_run=run.check_mode, guards=guards)
        run.carry_on([outcome])
        result = outcome.result() | {"warnings": outcome.warnings}
        if run.diff and outcome.changed:
            result["diff"] = outcome.diff()
        return result


class Inspect(Operation):
    """An _info module."""

    def __init__(self, listing: type[Listing[Any]]) -> None:
        self.listing = listing
        self.name, self.options, self.clouds = f"{listing.resource.kind}_info", listing.all_options(), (listing.cloud,)

    def kinds(self, params: Params) -> list[type[Adapter[Any]]]:
        return [self.listing]

    def perform(self, params: Params, run: Run) -> dict[str, Any]:
        if not run.check_mode:
            refuse_unknown(params)
        elif holds_unknown(params):
            return {"changed": False, self.listing.result_key: []}
        activity = ListingActivity(run.context(), params["wait_timeout"])
        listing = self.listing(params, activity)
        found = [
            self.listing.resource.describe(state) for state in listing.fetch(View(listing, rehearsal=run.rehearsal))
        ]
        return {"changed": False, self.listing.result_key: found, "warnings": activity.warnings}
