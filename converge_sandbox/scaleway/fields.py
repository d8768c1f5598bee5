"""Reads the fields of a request body by type. As in protobuf's JSON, null is the same as left out."""

import re
from collections.abc import Collection
from typing import Any

from .errors import invalid

Json = dict[str, Any]

REQUIRED: Any = object()
INT32 = 2**31 - 1
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
SECONDS = re.compile(r"[0-9]+(\.[0-9]{1,9})?s")


class Fields:
    def __init__(self, values: Json, path: str = "") -> None:
        self.values = {name: value for name, value in values.items() if value is not None}
        self.path = path

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def require(self, name: str, holds: object, help_message: str) -> None:
        if not holds:
            raise invalid(self.path + name, help_message)

    def text(self, name: str, default: Any = REQUIRED) -> Any:
        value = self._read(name, str, default)
        self.require(name, value or default is not REQUIRED, "must not be empty")
        return value

    def flag(self, name: str, default: bool | None = False) -> Any:
        return self._read(name, bool, default)

    def number(self, name: str, default: Any = REQUIRED, low: int = 0, high: int = INT32) -> Any:
        value = self._read(name, int, default)
        self.require(name, value is None or low <= value <= high, f"must be between {low} and {high}")
        return value

    def port(self, name: str) -> Any:
        return self.number(name, low=1, high=65535)

    def choice(self, name: str, choices: Collection[str], default: Any = REQUIRED) -> Any:
        value = self._read(name, str, default)
        self.require(name, value in choices, f"must be one of {', '.join(choices)}")
        return value

    def seconds(self, name: str, default: str | None = None) -> str | None:
        """A duration such as "0.5s", respelled with 0, 3, 6 or 9 decimals."""
        value = self._read(name, str, default)
        if value is None:
            return None
        self.require(name, SECONDS.fullmatch(value), "must be a duration in seconds")
        return re.sub(r"\.?(000)+$", "", f"{float(value[:-1]):.9f}") + "s"

    def texts(self, name: str) -> list[str]:
        values = self._read(name, list, [])
        self.require(name, all(isinstance(value, str) for value in values), "must be a list of strings")
        return list(values)

    def nested(self, name: str) -> "Fields":
        return Fields(self._read(name, dict, REQUIRED), f"{self.path}{name}.")

    def each(self, name: str) -> list["Fields"]:
        values = self._read(name, list, REQUIRED)
        self.require(name, all(isinstance(value, dict) for value in values), "must be a list of objects")
        return [Fields(value, f"{self.path}{name}.{position}.") for position, value in enumerate(values)]

    def _read(self, name: str, kind: type, default: Any) -> Any:
        if name not in self.values:
            if default is REQUIRED:
                raise invalid(self.path + name, "value is required", "required")
            return default
        if type(self.values[name]) is not kind:
            raise invalid(self.path + name, "value has the wrong type", "format")
        return self.values[name]
