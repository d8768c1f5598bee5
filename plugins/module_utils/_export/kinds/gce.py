"""What the Compute Engine kinds have in common."""

from __future__ import annotations

from typing import ClassVar, TypeVar

from ..._engine.fields import Field
from ..._engine.values import State
from ..._gce.errors import Json
from ..._gce.links import Link, shortened
from ..._gce.service import GceResource
from ..._gce.spelling import api_name, undeclared
from ..hcl import Body
from ..mapping import Exported

R = TypeVar("R", bound=GceResource)


class ExportedGce(Exported[R]):
    fields: ClassVar[tuple[Field, ...]]
    not_settings: ClassVar[tuple[str, ...]]
    """The other keys that the API is known to return."""

    def settings(self) -> State:
        """Only what Google stores. A default that it leaves out would be a change to the provider, and stays anyway."""
        stored: Json = self.plan.old.get("_raw", {})
        if strangers := undeclared(self.fields, stored, *self.not_settings):
            self.warn(f"these settings are not in the export, so Terraform may remove them: {', '.join(strangers)}.")
        names = {field.name for field in self.fields if api_name(field) in stored or self.plan.changed(field.name)}
        return {name: value for name, value in super().settings().items() if name in names}


def place(link: Link) -> Body:
    return {"project": link.project, "region": link.region if link.scope != "global" else None}


def with_short_links(values: State, *names: str) -> State:
    return values | {name: shortened(values[name]) for name in names if name in values}
