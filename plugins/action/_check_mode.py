"""Tells a role whether its tasks are in check mode. `ansible_check_mode` ignores the keyword `check_mode`."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from .. import plugin_utils  # noqa: F401  # pylint: disable=unused-import  # It checks the version of Python.


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        return {"changed": False, "is_on": bool(self._task.check_mode)}
