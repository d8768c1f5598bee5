"""Applies module_defaults to the connection options.

Ansible merges defaults into the task's arguments key by key, which could mix two sets of credentials, and it
never passes on group/aws or group/gcp, so a playbook that only swapped module names would reach another account.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ansible.module_utils.common.validation import check_type_dict
from ansible.parsing.mod_args import ModuleArgsParser

from ..module_utils._engine.cloud import Cloud
from ..module_utils._engine.values import Params
from ..module_utils._task.arguments import by_own_names
from ..module_utils._task.operation import Operation
from .plain import plain

# Where Ansible's parser puts a template that stands for a whole dict of arguments.
WHOLE_DICTS = ("_variable_params", "_raw_params")


class Defaults:
    """The module_defaults of one task. `render` templates a dict, and drops what is omitted."""

    def __init__(self, task: Any, render: Callable[[Any], Params]) -> None:
        self._task = task
        self._render = render
        # As in Ansible, the innermost entry under a name replaces the outer ones whole.
        self._entries = {name: entry for scope in task.module_defaults or [] for name, entry in scope.items()}

    def arguments(self, operation: Operation) -> Params:
        arguments: Params = plain(self._task.args)
        if not self._entries:
            return arguments
        if len(operation.clouds) == 1:
            return self._for_own_options(operation.name, operation.clouds[0], arguments)
        for cloud in operation.clouds:
            with suppress(TypeError):  # Validation reports it.
                given = check_type_dict(arguments.get(cloud.name) or {})
                if connection := _layered(cloud, given, [self._ours(cloud), *self._theirs(cloud)]):
                    arguments[cloud.name] = connection
        return arguments

    def _for_own_options(self, module: str, cloud: Cloud[Any], arguments: Params) -> Params:
        merged = [self._entry(f"converge.cloud.{module}"), self._ours(cloud)]
        spellings = {name for option in cloud.options for name in (option.name, *option.aliases)}
        defaulted = {key for layer in merged for key in layer} & spellings
        inherited = defaulted - self._stated(defaulted) if defaulted else set()
        given = {key: value for key, value in arguments.items() if key not in inherited}
        return _layered(cloud, given, [*merged, *self._theirs(cloud)])

    def _stated(self, keys: set[str]) -> set[str]:
        """Those of the keys that the task itself gives. Its arguments no longer tell, so its source has to."""
        source = ModuleArgsParser(self._task.get_ds()).parse(skip_action_validation=True)[1]
        stated = self._render({key: source[key] for key in source if key in keys})
        return set(stated).union(*(self._render(source[key]) for key in WHOLE_DICTS if key in source))

    def _ours(self, cloud: Cloud[Any]) -> Params:
        return self._entry(f"group/converge.cloud.{cloud.name}")

    def _theirs(self, cloud: Cloud[Any]) -> list[Params]:
        """Where a group appears under two of its names, Ansible lets the later one win."""
        names = [f"group/{group}" for group in cloud.peer_groups]
        return [self._entry(name) for name in reversed(self._entries) if name in names]

    def _entry(self, name: str) -> Params:
        return self._render(self._entries[name]) if self._entries.get(name) else {}


def _layered(cloud: Cloud[Any], given: Params, layers: list[Params]) -> Params:
    """`given`, plus the connection options that it leaves to the layers."""
    own, *others = [by_own_names(cloud.options, layer) for layer in (given, *layers)]
    added = {name: value for name, value in cloud.choose(own, *others).items() if own.get(name) in (None, "")}
    blank_aliases = {alias for option in cloud.options if option.name in added for alias in option.aliases}
    return {key: value for key, value in given.items() if key not in blank_aliases} | added
