from __future__ import annotations

from ..module_utils._export.export import Export
from ..plugin_utils.action import CloudAction


class ActionModule(CloudAction):
    operation = Export()
