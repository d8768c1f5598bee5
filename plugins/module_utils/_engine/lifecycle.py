"""The five lifecycles, and the options that every resource module takes."""

from __future__ import annotations

from enum import StrEnum

from .fields import Option


class Lifecycle(StrEnum):
    SYNC = "sync"
    WARN_IF_INSUFFICIENT_ACCESS = "warn_if_insufficient_access"
    EXISTS_AND_VALIDATES = "exists_and_validates"
    EXISTS_AND_WARN_IF_CHANGES = "exists_and_warn_if_changes"
    IGNORE = "ignore"

    @property
    def writes(self) -> bool:
        return self in (Lifecycle.SYNC, Lifecycle.WARN_IF_INSUFFICIENT_ACCESS)

    @property
    def shared(self) -> bool:
        """The resource is someone else's, so it is only looked at."""
        return self in (Lifecycle.EXISTS_AND_VALIDATES, Lifecycle.EXISTS_AND_WARN_IF_CHANGES)


STATE = Option(
    "state",
    "Whether the resource should exist. V(absent) needs only the options that identify it.",
    choices=("present", "absent"),
    default="present",
)
LIFECYCLE = Option(
    "lifecycle",
    """What to do about a resource that is missing or differs.

    V(sync) creates, updates or deletes it.

    V(warn_if_insufficient_access) does the same, but only warns when the cloud denies the read.

    V(exists_and_validates) never writes, and fails with the differences.

    V(exists_and_warn_if_changes) never writes, and warns with the differences.

    V(ignore) skips the resource without an API call.""",
    choices=tuple(lifecycle.value for lifecycle in Lifecycle),
    default=Lifecycle.SYNC.value,
)
WAIT_TIMEOUT = Option(
    "wait_timeout", "Seconds allowed for all waiting and retrying.", type="int", default=300, limits=(0, 86400)
)
ALLOW_REPLACE = Option(
    "allow_replace",
    """Whether a change to a fixed field may delete the resource and create it again. Otherwise it fails.

    The new resource is the live one plus the task's changes. If it cannot be created, the old one is put back.""",
    type="bool",
    default=False,
)
