"""Runs an operation as an ordinary Ansible module."""

from __future__ import annotations

from ansible.module_utils import basic

from .arguments import argument_spec
from .operation import Operation, Run


def run_module(operation: Operation) -> None:
    # The spec depends on which arguments are unknown, and this is the documented way to see them beforehand.
    module = basic.AnsibleModule(argument_spec(operation.options, [basic._load_params()]), supports_check_mode=True)
    result = operation.execute(module.params, Run(check_mode=module.check_mode, diff=module._diff))
    for warning in result.pop("warnings", []):
        module.warn(warning)
    result["invocation"] = {}  # Ansible would repeat the arguments, with any secret that was put in the wrong one.
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)
