"""Makes an editable install find the checkout as the collection converge.cloud."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LinkCheckout(BuildHookInterface):  # type: ignore[misc]
    """Links what the wheel would hold into .collections, which the install puts on sys.path."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            return
        root = Path(self.root)
        wheel = self.build_config.target_config
        for entry in wheel["only-include"]:
            link = root / ".collections" / wheel["sources"].get(entry, entry)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(root / entry)
