"""The base of every action plugin: prepares the arguments, then runs in the worker or as an ordinary module."""

# mypy: disable-error-code="no-untyped-call"
from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any, ClassVar

from ansible import constants
from ansible.plugins.action import ActionBase
from ansible.release import __version__ as ansible_version
from ansible.utils.display import Display

from ..module_utils._engine.errors import InvalidInput, MissingSdk
from ..module_utils._engine.values import Params
from ..module_utils._task.arguments import by_own_names, validate
from ..module_utils._task.operation import Operation
from .defaults import with_defaults
from .placement import Placement, switched_off
from .plain import plain
from .worker import run_in_worker

Variables = dict[str, Any]

display = Display()

# Before 2.19, any text is templated again unless it is marked unsafe.
TRUSTS_RESULTS = ansible_version.startswith(("2.16.", "2.17.", "2.18."))


class CloudAction(ActionBase):
    operation: ClassVar[Operation]

    _supports_check_mode = True
    _supports_async = True

    def __init_subclass__(cls) -> None:
        """Ansible imports an action before it forks its workers, so each of them inherits the loaded SDK."""
        if sys.platform == "linux" and not switched_off():
            with suppress(Exception):  # The task itself reports it.
                cls.operation.warm_up({})

    def run(self, tmp: str | None = None, task_vars: Variables | None = None) -> Params:
        task_vars = task_vars or {}
        self._omit = task_vars.get("omit")
        arguments = with_defaults(self.operation, plain(self._task.args), self._group_defaults)
        placement = self._placement(task_vars)
        try:
            if not (obstacle := placement.obstacle()):
                params = self._validated(arguments)
                self.operation.warm_up(params)
        except InvalidInput:
            obstacle = "Ansible has something to say about the options"
        except MissingSdk:
            obstacle = "the controller lacks the SDK"
        path = f"as an ordinary module, because {obstacle}" if obstacle else "in process, as nothing rules that out"
        display.vvv(f"converge.cloud.{self.operation.name} runs {path}", host=task_vars.get("inventory_hostname"))
        if obstacle:
            return self._run_module(arguments, placement, task_vars)
        return self._run_in_worker(params, placement)

    def _validated(self, arguments: Params) -> Params:
        """Errors and warnings about options are left to the module, so that they read the same on both paths."""
        if len(by_own_names(self.operation.options, arguments)) < len(arguments):
            raise InvalidInput("an option is set together with its alias")
        return validate(self.operation.options, arguments)

    def _run_in_worker(self, params: Params, placement: Placement) -> Params:
        result = run_in_worker(
            self.operation,
            params,
            placement.environment,
            self._loader.get_basedir(),
            check_mode=bool(self._task.check_mode),
            diff=bool(self._task.diff),
            progress=lambda line: display.display(line, stderr=True),
        )
        if TRUSTS_RESULTS:
            from ansible.utils.unsafe_proxy import wrap_var

            return dict(wrap_var(result))
        return result

    def _run_module(self, arguments: Params, placement: Placement, task_vars: Variables) -> Params:
        if placement.local and not placement.interpreter and not placement.become:
            with suppress(MissingSdk):
                self.operation.warm_up(arguments)
                task_vars = self._with_this_interpreter(task_vars)
        wrap_async = placement.is_async and not self._connection.has_native_async
        result: Params = self._execute_module(
            f"converge.cloud.{self.operation.name}", arguments, task_vars=task_vars, wrap_async=wrap_async
        )
        if not wrap_async:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        result.pop("invocation", None)
        return result

    def _with_this_interpreter(self, task_vars: Variables) -> Variables:
        """Discovery could pick a Python without the SDK, and fail a task that works in process."""
        host_vars = {**self._host_vars(task_vars), "ansible_python_interpreter": sys.executable}
        if self._task.delegate_to:
            return task_vars | {"ansible_delegated_vars": {self._task.delegate_to: host_vars}}
        return host_vars

    def _host_vars(self, task_vars: Variables) -> Variables:
        host_vars: Variables = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to, task_vars)
        return host_vars

    def _placement(self, task_vars: Variables) -> Placement:
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        setting = constants.config.get_config_value("INTERPRETER_PYTHON", variables=self._host_vars(task_vars))
        interpreter = str(self._templar.template(setting) or "auto").strip()
        return Placement(
            switch=self._templar.template(task_vars.get("converge_in_process")),
            local=self._connection.transport == "local",
            become=bool(self._connection.become),
            is_async=bool(self._task.async_val),
            interpreter=None if interpreter.startswith("auto") else interpreter,
            environment={name: str(value) for name, value in plain(environment).items()},
        )

    def _group_defaults(self, group: str) -> Params:
        # As in Ansible, the innermost entry for a group replaces the outer ones whole.
        entries = {key: value for scope in self._task.module_defaults or [] for key, value in scope.items()}
        if f"group/{group}" not in entries:
            return {}
        defaults = plain(self._templar.template(entries[f"group/{group}"])) or {}
        return {key: value for key, value in defaults.items() if not (TRUSTS_RESULTS and value == self._omit)}
