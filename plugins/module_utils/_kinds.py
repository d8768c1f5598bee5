"""Every kind of resource that the collection manages."""

from __future__ import annotations

from typing import Any

from ._aws.route53_zone import Route53Zones
from ._aws.sqs_queue import SqsQueues
from ._engine.resource import Listing, Resource
from ._gce.forwarding_rule import ForwardingRules
from ._gce.router_nat import RouterNats
from ._scaleway.lb_frontend import LbFrontends

LISTINGS: tuple[type[Listing[Any]], ...] = (SqsQueues, Route53Zones, ForwardingRules, RouterNats, LbFrontends)
KINDS: dict[str, type[Resource[Any]]] = {listing.resource.kind: listing.resource for listing in LISTINGS}
CLOUDS = tuple({kind.cloud.name: kind.cloud for kind in KINDS.values()}.values())
