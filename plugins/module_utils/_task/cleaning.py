"""Settles the empty values and repeated spellings in a task's arguments, which Ansible's validation would lose."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ansible.module_utils.common.validation import check_type_dict

from .._engine.fields import HARMLESS, PICKS_ANOTHER, Field, Option, Widens
from .._engine.slips import NO_SLIPS, SLIPS, EmptyValue, Slips, TwoSpellings
from .._engine.values import Params, is_unknown, strip

Spellings = Mapping[str, Option]
"""Options by their names and aliases."""


def spellings_of(options: Collection[Option]) -> Spellings:
    return {name: option for option in options for name in (option.name, *option.aliases)}


class Cleaned:
    """`arguments` has each option once, under its own name, and no null. Unknown keys stay as they are."""

    def __init__(self, options: Collection[Option], arguments: Params) -> None:
        self.faults: list[str] = []
        arguments = dict(arguments)
        self._slips = arguments.pop(SLIPS) if isinstance(arguments.get(SLIPS), Slips) else Slips()
        self.arguments = self._mapping(spellings_of(options), arguments, prefix="", within=None)

    def with_slips(self, params: Params) -> Params:
        """The validated options, with what is left for the engine to judge."""
        return params if self._slips == NO_SLIPS else params | {SLIPS: self._slips}

    def _mapping(self, spellings: Spellings, given: Params, prefix: str, within: Option | None) -> Params:
        """`within` is the module's own option that the mapping is nested in."""
        cleaned = {}
        for name, value in self._once_each(spellings, given, prefix, within).items():
            option = spellings.get(name)
            settled = self._value(option, value, f"{prefix}{name}", within) if option else value
            if settled is not None or option is None:
                cleaned[name] = settled
        return cleaned

    def _value(self, option: Option, value: Any, path: str, within: Option | None) -> Any:
        if option.options and isinstance(value, str) and strip(value) and not is_unknown(value):
            value = _read_as_ansible_does(option, value)
        if option.from_result and isinstance(value, dict):
            value = option.from_result(value)
        if option.if_empty is not HARMLESS and (spelling := _spelling_if_empty(value)):
            return self._empty(EmptyValue(option, path, (within or option).name, spelling), value, within)
        if value is None and option.required:
            self.faults.append(f"{path} is null, but it is required")
        if not option.options:
            return value
        spellings, within = spellings_of(option.options), within or option

        def nested(item: Any, its_path: str) -> Any:
            item = as_mapping(item) if isinstance(item, str) else item
            return self._mapping(spellings, item, f"{its_path}.", within) if isinstance(item, dict) else item

        if isinstance(value, list):
            return [nested(item, f"{path}[{index}]") for index, item in enumerate(value)]
        return nested(value, path)

    def _empty(self, empty: EmptyValue, value: Any, within: Option | None) -> Any:
        """What to go on with. None leaves the option out."""
        option = empty.option
        is_placing_field = option.if_empty is PICKS_ANOTHER and within is None and _is_setting(option)
        if not (isinstance(option.if_empty, Widens) or is_placing_field):
            self.faults.append(empty.fault)
            return None
        self._slips.empty_values.append(empty)
        if empty.is_null_field or option.choices or option.type in ("bool", "int", "float"):
            return value
        return value if option.type == "raw" and value == {} else option.empty_value

    def _once_each(self, spellings: Spellings, given: Params, prefix: str, within: Option | None) -> Params:
        if all(name not in spellings or spellings[name].name == name for name in given):
            return given
        settled: Params = {}
        rivals: dict[str, str] = {}
        for name in sorted(given, key=lambda name: name in spellings and spellings[name].name != name):
            own, value = spellings[name].name if name in spellings else name, given[name]
            if settled.get(own) is None:
                settled[own] = value
            elif value is not None and value != settled[own]:
                rivals[own] = name
        identifying = {name: value for name, value in settled.items() if name in spellings and spellings[name].required}
        unedited = (identifying if within else {}) | {own: given[other] for own, other in rivals.items()}
        for own, other in rivals.items():
            slip = TwoSpellings(f"{prefix}{own}", other, within.name if within else None, unedited)
            if _is_setting(within or spellings[own]):
                self._slips.two_spellings.append(slip)
            else:
                self.faults.append(slip.fault)
        return settled


def _is_setting(option: Option) -> bool:
    return isinstance(option, Field) and not option.identity


def _spelling_if_empty(value: Any) -> str | None:
    if value is None:
        return "null"
    is_empty = not strip(value) if isinstance(value, str | list | dict) else False
    return "empty" if is_empty or (isinstance(value, list) and all(map(_is_blank, value))) else None


def _is_blank(item: Any) -> bool:
    return item is None or strip(item) == ""


def _read_as_ansible_does(option: Option, text: str) -> Any:
    if option.type != "list":
        return as_mapping(text)
    items = [as_mapping(item) for item in text.split(",")]
    return items if all(isinstance(item, dict) for item in items) else text


def as_mapping(text: str) -> Any:
    """What Ansible makes of JSON or key=value text. Any other text comes back as it is."""
    try:
        return check_type_dict(text)
    except (TypeError, ValueError, RecursionError):
        return text
