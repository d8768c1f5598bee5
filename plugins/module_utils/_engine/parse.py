"""Holds well-typed options to their declared limits, and cleans them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from .errors import InvalidInput
from .fields import Option
from .values import UNKNOWN, Params, is_empty, is_unknown


def parse(options: Iterable[Option], given: Params, prefix: str = "") -> Params:
    """The clean options, without those left out. Reports every fault at once."""
    params: Params = {}
    faults = []
    for option in options:
        if given.get(option.name) is None:
            continue
        try:
            params[option.name] = _parse(option, given[option.name], prefix)
        except ValueError as error:
            faults.append(f"{prefix}{option.name} {error}")
        except InvalidInput as error:
            faults.append(error.message)
        faults += [
            f"{prefix}{option.name} and {prefix}{other} are mutually exclusive; give one of them"
            for other in option.excludes
            if given[option.name] and given.get(other)
        ]
    if faults:
        raise InvalidInput("; ".join(faults))
    return params


def _parse(option: Option, value: Any, prefix: str) -> Any:
    if is_unknown(value) and not (option.type == "raw" and value.lstrip("\ufeff \t\r\n").startswith("{")):
        return value  # Of all such values, only JSON text has parts that can still be checked.
    if not option.verbatim:
        value = [_strip(item) for item in value] if isinstance(value, list) else _strip(value)
    if option.limits and (option.limits[0] or not is_empty(value)):
        _check_limits(value, *option.limits)
    if option.options and isinstance(value, list):
        if any(map(is_unknown, value)):
            return UNKNOWN  # Ansible cannot check the dicts in a list that also holds a string.
        value = [parse(option.options, item, f"{prefix}{option.name}[{index}].") for index, item in enumerate(value)]
    elif option.options:
        value = parse(option.options, value, f"{prefix}{option.name}.")
    return option.parse(value)


def _strip(value: Any) -> Any:
    return value.lstrip("\ufeff").strip() if isinstance(value, str) else value


def _check_limits(value: Any, least: int, most: int) -> None:
    if isinstance(value, int):
        if isinstance(value, bool) or not least <= value <= most:
            raise ValueError(f"must be from {least} to {most}, not {value}")
    elif not least <= len(value) <= most:
        unit = "characters" if isinstance(value, str) else "entries"
        span = f"{least} to {most}" if least else f"at most {most}"
        raise ValueError(f"must have {span} {unit}, not {len(value)}")


def matching(pattern: str, rule: str) -> Callable[[str], str]:
    """A parser for strings of one form. `rule` says that form in words."""

    def check(text: str) -> str:
        if not is_unknown(text) and not re.fullmatch(pattern, text):
            raise ValueError(f"must be {rule}, not {text!r}")
        return text

    return check


def text_values(mapping: dict[Any, Any]) -> dict[str, str]:
    """For tags and labels, whose values YAML may have read as numbers, booleans or null."""
    for key, value in mapping.items():
        if isinstance(value, dict | list):
            raise ValueError(f"must have text as values, but {key!r} holds a {type(value).__name__}")
    return {str(key): "" if value is None else str(value) for key, value in mapping.items()}
