"""Walks a module's options as ansible-doc shows them, and edits arguments at any depth.

A path is a tuple of keys and list positions.
"""

import json
from functools import cache

import pytest

from ansible_collections.converge.cloud.plugins.doc_fragments.options import ModuleDocFragment

as_task_and_entry = pytest.mark.parametrize("form", ["task", "entry"])


@cache
def documented(module):
    return json.loads(getattr(ModuleDocFragment, module.upper()))["options"]


def paths_in(options, given, above=()):
    """Each documented option, and each key and item within the given values, with its documentation if it has any."""
    for name in {**options, **given}:
        yield from _paths_at((*above, name), options.get(name, {}), given.get(name))


def _paths_at(path, option, value):
    yield path, option
    inner = option.get("suboptions", {})
    if isinstance(value, list) or (inner and option.get("type") == "list"):
        for position, item in enumerate(value or [None]):
            yield from _paths_at((*path, position), {"suboptions": inner}, item)
    else:
        yield from paths_in(inner, value if isinstance(value, dict) else {}, path)


def value_at(arguments, path):
    """None where nothing is given."""
    for step in path:
        try:
            arguments = arguments[step]
        except (LookupError, TypeError):
            return None
    return arguments


def with_value(arguments, path, value):
    """A copy with the value at the path. What leads there is added if it is missing."""
    if not path:
        return value
    step, *rest = path
    inner = with_value(value_at(arguments, [step]), rest, value)
    if isinstance(step, int):
        return [*(arguments or [])[:step], inner, *(arguments or [])[step + 1 :]]
    return (arguments or {}) | {step: inner}


def without(arguments, path):
    parent = value_at(arguments, path[:-1])
    return with_value(arguments, path[:-1], {key: value for key, value in parent.items() if key != path[-1]})


def dotted(path):
    return ".".join(map(str, path))


def run_as(form, task, module, arguments, **more):
    """As a task, or as the one entry of a stack, which then takes `more`."""
    if form == "task":
        return task.attempt(module, **arguments, **more)
    return task.attempt("stack", resources={"it": {module: arguments}}, **more)
