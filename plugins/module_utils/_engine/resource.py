"""The two things that an adapter implements: a resource, and a listing of its kind."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar, Generic

from .activity import Activity
from .cloud import C, Cloud
from .fields import Field, Option, Output, fields_among
from .lifecycle import LIFECYCLE, STATE, WAIT_TIMEOUT, Lifecycle
from .parse import parse
from .plan import Change, Plan
from .values import Params, State, holds_unknown


class Adapter(ABC, Generic[C]):
    cloud: ClassVar[Cloud[Any]]
    options: ClassVar[tuple[Option, ...]]
    common_options: ClassVar[tuple[Option, ...]] = (WAIT_TIMEOUT,)

    def __init__(self, params: Params, activity: Activity) -> None:
        """Extend this to refuse options that do not fit together. It makes no API call."""
        self.params = parse(self.all_options(), params)
        self.activity = activity

    @classmethod
    def all_options(cls) -> tuple[Option, ...]:
        return cls.options + cls.common_options + cls.cloud.options

    @classmethod
    @abstractmethod
    def warm_up(cls) -> None:
        """Imports the SDK and loads its models, or raises MissingSdk. Opens no socket and keeps no credential."""

    @cached_property
    def settings(self) -> Params:
        return self.cloud.settings(self.params)

    @cached_property
    def connection(self) -> C:
        cloud: Cloud[C] = self.cloud
        return self.activity.context.connections.get(cloud, self.settings, self.activity.deadline.request_timeout)


class Resource(Adapter[C]):
    """One resource, as a task describes it. It never diffs, and never learns whether the run is a dry one."""

    kind: ClassVar[str]
    outputs: ClassVar[tuple[Output, ...]]
    common_options = (STATE, LIFECYCLE, WAIT_TIMEOUT)
    reads_lag: ClassVar[bool] = False
    """Whether the cloud may go on showing the old state for a while after a write."""

    def __init__(self, params: Params, activity: Activity) -> None:
        self.absent = params["state"] == "absent"
        self.lifecycle = Lifecycle(params["lifecycle"])
        unneeded = {field.name for field in self.fields() if self.absent and not field.identity}
        super().__init__({name: value for name, value in params.items() if name not in unneeded}, activity)
        self.name = self.name_in(self.params)

    @classmethod
    def fields(cls) -> tuple[Field, ...]:
        return fields_among(cls.options)

    @classmethod
    def naming_options(cls) -> tuple[Option, ...]:
        """The options that have a say in which resource is meant."""
        return (*(option for option in cls.options if option.identity), *cls.cloud.options)

    @classmethod
    def result_keys(cls) -> list[str]:
        return [field.name for field in cls.fields()] + [output.name for output in cls.outputs]

    @classmethod
    def name_in(cls, params: Params) -> str:
        """What to call the resource in plans and messages, even when the options are wrong."""
        return str(params["name"])

    @property
    def findable(self) -> bool:
        """False in a dry run in which the resource's identity is itself known only after apply."""
        return not holds_unknown([self.params.get(option.name) for option in self.naming_options()])

    # The four verbs. After a write the engine calls `find` again, to verify it and to get the result.

    @abstractmethod
    def find(self) -> State | None:
        """Every field and output, with the cloud's default where it leaves one out. None if it does not exist."""

    @abstractmethod
    def create(self, plan: Plan) -> None:
        """Makes `plan.new`. In a replacement `plan.old` is the resource that has just been deleted."""

    @abstractmethod
    def update(self, plan: Plan) -> None: ...

    @abstractmethod
    def delete(self, plan: Plan) -> None: ...

    # What goes into a plan, and what follows from it.

    def desired(self, actual: State | None) -> Params:
        """The options with references resolved, and with the values that they imply for other fields."""
        return dict(self.params)

    def check(self, plan: Plan) -> None:
        """Raises Refused where the write can be known to fail, and warns of what it would cost."""

    def side_effects(self, plan: Plan) -> Iterable[Change]:
        """What else the write creates or destroys, to be shown with its changes."""
        return ()

    def predict(self, plan: Plan) -> State:
        """What can be said of the state after a write, beyond the planned fields. New outputs are else unknown."""
        return {}

    # How the resource stands among others.

    @property
    @abstractmethod
    def lock_key(self) -> str:
        """The same for all tasks that must not write at the same time. Needs no API call."""

    @abstractmethod
    def claims(self, state: State) -> set[str]:
        """Names for all that only one resource can have, such as its identity or a port."""

    def brings(self, plan: Plan) -> set[str]:
        """Names for what the write creates on the side, which other resources may then share."""
        return set()

    @abstractmethod
    def account(self) -> str:
        """Whose resource this is. A reviewed plan holds only for the same account."""

    # The result.

    def identity(self) -> State:
        """The result keys that hold whether or not the resource exists."""
        return {"name": self.name}

    @classmethod
    def describe(cls, state: State) -> dict[str, Any]:
        """The result keys. Whatever else an adapter keeps in its state stays out."""
        described = {field.name: state.get(field.name) for field in cls.fields()}
        return described | {output.name: state.get(output.same_as or output.name) for output in cls.outputs}

    def result(self, state: State | None) -> dict[str, Any]:
        return self.identity() if state is None else self.describe(self.identity() | state)


class Listing(Adapter[C]):
    """Reads many resources of one kind, for its _info module."""

    resource: ClassVar[type[Resource[Any]]]
    result_key: ClassVar[str]

    @abstractmethod
    def fetch(self) -> Iterable[State]: ...
