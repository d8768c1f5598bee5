"""The kinds that can be exported. Any other is refused by name."""

from __future__ import annotations

from typing import Any

from ..mapping import Exported
from .gce_forwarding_rule import ExportedRule
from .gce_router_nat import ExportedNat
from .route53_zone import ExportedZone
from .scw_lb_frontend import ExportedFrontend
from .sqs_queue import ExportedQueue

_KINDS: tuple[type[Exported[Any]], ...] = (ExportedQueue, ExportedZone, ExportedRule, ExportedNat, ExportedFrontend)
EXPORTED = {exported.adapter.kind: exported for exported in _KINDS}
