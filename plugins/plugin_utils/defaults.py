"""Applies module_defaults to the connection options.

Ansible merges our group into the task's arguments key by key, which could mix two sets of credentials, and it
never passes on group/aws or group/gcp, so a playbook that only swapped module names would reach another account.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils._engine.cloud import Cloud
from ..module_utils._engine.values import Params
from ..module_utils._task.arguments import by_own_names
from ..module_utils._task.operation import Operation

GroupDefaults = Callable[[str], Params]
"""From a group's full name to its templated defaults for this task."""


def with_defaults(operation: Operation, arguments: Params, group: GroupDefaults) -> Params:
    if len(operation.clouds) == 1:
        return _for_own_options(operation.clouds[0], arguments, group)
    completed = dict(arguments)
    for cloud in operation.clouds:
        given = arguments.get(cloud.name) or {}
        if isinstance(given, dict) and (connection := _layered(cloud, given, group)):
            completed[cloud.name] = connection
    return completed


def _for_own_options(cloud: Cloud[Any], arguments: Params, group: GroupDefaults) -> Params:
    ours = group(f"converge.cloud.{cloud.name}")
    names = {option.name for option in cloud.options}
    inherited = {key for key, value in ours.items() if arguments.get(key) == value and _own_name(cloud, key) in names}
    return _layered(cloud, {key: value for key, value in arguments.items() if key not in inherited}, group)


def _layered(cloud: Cloud[Any], given: Params, group: GroupDefaults) -> Params:
    """`given`, plus the connection options that it leaves to the groups."""
    groups = [group(name) for name in (f"converge.cloud.{cloud.name}", *cloud.peer_groups)]
    own, *layers = [by_own_names(cloud.options, layer) for layer in (given, *groups)]
    chosen = cloud.choose(own, *layers)
    return given | {name: value for name, value in chosen.items() if own.get(name) in (None, "")}


def _own_name(cloud: Cloud[Any], key: str) -> str:
    return next(iter(by_own_names(cloud.options, {key: None})))
