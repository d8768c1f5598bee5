"""Lets a resource's whole result, as an _info module lists it, be given back as a task's options."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any

from .._engine.fields import HARMLESS, Field, Option
from .._engine.resource import Resource
from .._engine.slips import SLIPS, ReadOnlyKey, Slips
from .._engine.values import Params, is_empty, without_empty

Kind = type[Resource[Any, Any]]


def as_task(kind: Kind, arguments: Params) -> tuple[tuple[Option, ...], Params]:
    """The options to read the arguments with, and the arguments without the keys that only the cloud sets.

    Those keys are taken only all together, so that nobody can mistake one, such as `id`, for an option.
    """
    if not all(key in arguments for key in reversed(kind.result_keys())):
        return kind.all_options(), arguments
    options, read_only = _for_results(kind)
    # The cloud itself says that these are not set, so they are no slips.
    unset = {
        name
        for option in options
        if option.if_empty is not HARMLESS and (option.identity or not isinstance(option, Field))
        for name in (option.name, *option.aliases)
        if name in kind.result_keys() and is_empty(arguments[name])
    }
    repeated = {
        output.name
        for output in kind.outputs
        if output.same_as and _respelled(arguments[output.name]) == _respelled(arguments[output.same_as])
    }
    unreadable = {field.name for field in kind.fields() if _lacks_its_secret(field, arguments[field.name])}
    dropped = read_only | unset | repeated | unreadable
    kept = {key: value for key, value in arguments.items() if key not in dropped}
    slips = Slips(read_only=[ReadOnlyKey(one, arguments[one.name]) for one in kind.outputs if one.follows])
    return options, kind.naming(arguments) | kept | {SLIPS: slips}


def _lacks_its_secret(field: Field, value: Any) -> bool:
    """A result never has a secret, such as an uploaded key, so the setting that needs one cannot be given back."""
    return isinstance(value, dict) and any(
        one.secret and one.required and not value.get(one.name) for one in field.options
    )


def _respelled(value: Any) -> Any:
    """The same for a value whose nested keys are in snake case and for its repeat in camel case."""
    if isinstance(value, dict):
        return {key.replace("_", "").lower(): _respelled(item) for key, item in without_empty(value).items()}
    return list(map(_respelled, value)) if isinstance(value, list) else value


@cache
def _for_results(kind: Kind) -> tuple[tuple[Option, ...], set[str]]:
    """The options, with the result's other spellings of each field as its aliases, and the read-only keys."""

    def respelled(field: Field) -> Field:
        repeats = (output.name for output in kind.outputs if output.same_as == field.name)
        return replace(field, aliases=(*field.aliases, *repeats))

    fields = tuple(map(respelled, kind.fields()))
    writable = {name for field in fields for name in (field.name, *field.aliases)}
    writable |= {option.name for option in (*kind.common_options, *kind.cloud.options)}
    others = tuple(option for option in kind.all_options() if not isinstance(option, Field))
    return fields + others, set(kind.result_keys()) - writable
