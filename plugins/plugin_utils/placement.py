"""Decides whether a task would do just the same inside the controller's worker."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

SWITCH = "CONVERGE_IN_PROCESS"

# The SDKs read these when they connect. Others may be read only as Python starts or as a library is imported.
READ_ON_USE = ("AWS_", "GCP_", "GOOGLE_APPLICATION_CREDENTIALS", "SCW_", "REQUESTS_CA_BUNDLE", "CONVERGE_")
KEY_WORDS = ("KEY", "TOKEN", "SERVICE_ACCOUNT", "CREDENTIALS")


def holds_a_key(variable: str) -> bool:
    return variable.startswith(READ_ON_USE) and any(word in variable for word in KEY_WORDS)


def switched_off(variable: Any = None, environment: Mapping[str, str] = os.environ) -> bool:
    setting = environment.get(SWITCH, "") if variable is None else variable
    return setting != "" and not boolean(setting, strict=False)


@dataclass(frozen=True, kw_only=True)
class Placement:
    """Where and how Ansible would run the task's module."""

    switch: Any
    local: bool
    become: bool
    is_async: bool
    interpreter: str | None
    """None when it is left to discovery."""
    environment: dict[str, str]

    def obstacle(self) -> str | None:
        """Why the task needs the ordinary module, if it does."""
        early = [name for name, value in self.environment.items() if not _can_apply(name, value)]
        obstacles = {
            f"converge_in_process or {SWITCH} is off": switched_off(self.switch, {**os.environ, **self.environment}),
            "the controller does not run Linux": sys.platform != "linux",  # boto3 crashes forked workers on macOS.
            "the connection is not local": not self.local,
            "the task uses become": self.become,
            "the task uses async": self.is_async,
            f"the interpreter is {self.interpreter}": not _is_this_interpreter(self.interpreter or sys.executable),
            f"the task's environment sets {', '.join(early)}": bool(early),
        }
        return next((reason for reason, applies in obstacles.items() if applies), None)


def _can_apply(name: str, value: str) -> bool:
    return name.startswith(READ_ON_USE) or name.lower().endswith("_proxy") or os.environ.get(name) == value


def _is_this_interpreter(interpreter: str) -> bool:
    """Every virtual environment links to the same binary, so the folder has to match as well."""
    theirs, ours = Path(interpreter), Path(sys.executable)
    return theirs.parent.resolve() == ours.parent.resolve() and theirs.resolve() == ours.resolve()
