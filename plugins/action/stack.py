from __future__ import annotations

from ..plugin_utils.action import CloudAction  # First, so that the other imports use cached bytecode.

# isort: split
from ..module_utils._stack.stack import Stack


class ActionModule(CloudAction):
    operation = Stack()
