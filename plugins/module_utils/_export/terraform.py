"""Puts resources together as a Terraform configuration."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .hcl import Blocks, Body, Expression, block
from .providers import Provider

HEADER = "# Written by converge.cloud.export. It needs a default configuration for each of these providers:"
# A module can have only one required_providers block, and that is the user's.
PROVIDERS = {
    "aws": "hashicorp/aws, version 6 or later",
    "google": "hashicorp/google, version 6.40 or later",
    "scaleway": "scaleway/scaleway, which required_providers must name",
}


@dataclass
class TerraformResource:
    type: str
    name: str
    arguments: Body
    """Those that are None are left out."""
    import_id: str | None = None
    ignored: tuple[str, ...] = ()
    """The arguments whose changes Terraform is to ignore."""
    note: str = ""
    is_common: bool = False
    """Several entries may render it, as NATs do their router, so it gets none of their dependencies."""
    depends_on: tuple[str, ...] = ()
    provider: Provider | None = None
    """If None, the entry's provider is used."""
    is_protected: bool = False

    @property
    def address(self) -> str:
        return f"{self.type}.{self.name}"


def check_text(text: str, is_key: bool) -> None:
    if not unicodedata.is_normalized("NFC", text):
        raise ValueError(f"holds {text!a}, which Terraform would convert to Unicode's normal form C")


def configuration(resources: Iterable[TerraformResource]) -> str:
    resources = list(resources)
    used = {resource.type.partition("_")[0] for resource in resources}
    header = "\n".join([HEADER, *(f"#   {source}" for name, source in PROVIDERS.items() if name in used)])
    parts = [header if resources else "# Written by converge.cloud.export, which found nothing to hand over."]
    providers = {one.provider.address: one.provider for one in reversed(resources) if one.provider}
    parts += [text for address in sorted(providers) for text in providers[address].blocks()]
    for resource in resources:
        note = resource.note and f"# {resource.note}\n"
        parts.append(note + block(f'resource "{resource.type}" "{resource.name}"', _body(resource)))
        if resource.import_id:
            parts.append(block("import", {"to": Expression(resource.address), "id": resource.import_id}))
    return "\n\n".join(parts) + "\n"


def _body(resource: TerraformResource) -> Body:
    body: dict[str, Any] = {"provider": Expression(resource.provider.address)} if resource.provider else {}
    body |= {name: value for name, value in resource.arguments.items() if value is not None}
    if resource.depends_on:
        body["depends_on"] = [Expression(address) for address in resource.depends_on]
    lifecycle: dict[str, Any] = {"prevent_destroy": True} if resource.is_protected else {}
    if resource.ignored:
        lifecycle["ignore_changes"] = [Expression(name) for name in resource.ignored]
    if lifecycle:
        body["lifecycle"] = Blocks([lifecycle])
    return body
