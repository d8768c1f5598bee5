"""What the tests of named stacks on Scaleway share."""

from converge_sandbox.scaleway import LB_ID
from tests.stack.stacks import entry, frontend
from tests.stack.test_scaleway_layer import POOL, layer
from tests.support.scaleway_client import Api

SHOP = {"name": "shop", "scaleway": {"zone": "fr-par-1"}}
PRUNING = SHOP | {"prune": "delete"}
ELSEWHERE = {"www": frontend("www", 443)}
BY_HAND = ["web", "web-next", "tcp"]
"""The backends of the sandbox's own load balancer."""


def issued(domain="shop.example.com", lb="edge", name="tls"):
    return entry("scw_lb_certificate", lb=lb, name=name, letsencrypt={"common_name": domain}, allow_replace=True)


def backend(name, lb="demo", **options):
    return entry("scw_lb_backend", lb=lb, **POOL | {"name": name} | options)


def site():
    """A load balancer with one part of each kind, all of which can be made again."""
    return layer() | {"tls": issued()}


def only(*ids):
    return {entry_id: site()[entry_id] for entry_id in ids}


def with_options(body, **options):
    return {kind: given | options for kind, given in body.items()}


def owners(result):
    return {entry_id: one["owner"] for entry_id, one in result["resources"].items()}


def strays(result):
    return [(one["kind"].removeprefix("scw_"), one["name"]) for one in result["strays"]]


def roster_tags(sandbox, lb_id=LB_ID):
    return [tag for tag in Api(sandbox).ok("GET", f"/lbs/{lb_id}")["tags"] if tag.startswith("converge-roster=")]


def retag(sandbox, lb_id, tags):
    lb = Api(sandbox).ok("GET", f"/lbs/{lb_id}")
    settings = {name: lb[name] for name in ("name", "description", "ssl_compatibility_level")}
    Api(sandbox).ok("PUT", f"/lbs/{lb_id}", settings | {"tags": tags})
