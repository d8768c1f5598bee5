"""Turns declared options into the form that ansible-doc reads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._engine.fields import Field, OnChange, Option
from .._engine.values import without_empty

ON_CHANGE = {
    OnChange.REPLACE: "Fixed at creation: a change needs O(allow_replace).",
    OnChange.REFUSE: "Fixed at creation: a change is refused.",
}


def option_docs(options: Iterable[Option]) -> dict[str, Any]:
    return {option.name: _option_doc(option) for option in options}


def _option_doc(option: Option) -> dict[str, Any]:
    return without_empty(
        {
            "description": _paragraphs(option),
            "type": option.type,
            "elements": option.elements,
            "required": option.required or None,
            "default": option.default,
            "choices": list(option.choices),
            "aliases": list(option.aliases),
            "suboptions": option_docs(option.options),
        }
    )


def _paragraphs(option: Option) -> list[str]:
    paragraphs = [" ".join(paragraph.split()) for paragraph in option.doc.split("\n\n")]
    if option.limits:
        least, most = option.limits
        unit = {"int": "", "str": " characters"}.get(option.type, " entries")
        paragraphs.append(f"From {least} to {most}{unit}." if least or not unit else f"At most {most}{unit}.")
    if option.excludes:
        paragraphs.append(f"Excludes {', '.join(f'C({name})' for name in option.excludes)}.")
    if option.env:
        paragraphs.append(f"When left out, taken from {' or '.join(f'E({name})' for name in option.env)}.")
    if isinstance(option, Field) and isinstance(option.on_change, OnChange) and option.on_change in ON_CHANGE:
        paragraphs.append(ON_CHANGE[option.on_change])
    return paragraphs
