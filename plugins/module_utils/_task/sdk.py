"""SDKs are imported where they are used, so that a module needs only its own."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ansible.module_utils.basic import missing_required_lib

from .._engine.errors import MissingSdk


@contextmanager
def importing(*requirements: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingSdk(missing_required_lib(" and ".join(requirements))) from error
