"""Reduces Ansible's values to what a module would receive as JSON."""

from __future__ import annotations

import datetime
import json
from collections.abc import Mapping, Set
from typing import Any


def plain(value: Any) -> Any:
    """Drops Ansible's tags and decrypts vaulted values. Dates become text, as keys too."""
    return json.loads(json.dumps(_with_text_keys(value), default=_text))


def _with_text_keys(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_text(key): _with_text_keys(item) for key, item in value.items()}
    return [_with_text_keys(item) for item in value] if isinstance(value, list | tuple | Set) else value


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return value.isoformat() if isinstance(value, datetime.date) else str(value)
