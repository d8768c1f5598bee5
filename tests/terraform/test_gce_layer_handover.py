"""The hand-over of Compute Engine's network layer in both directions, with OpenTofu and the real Google provider."""

import pytest

from tests.export.scenes import HOSTILE
from tests.resources.gce_scenes import add
from tests.stack.stacks import entry, ref
from tests.support.tofu import Tofu

ACCOUNT = "shop@demo-project.iam.gserviceaccount.com"
NET = {"network": ref("net.self_link")}
GLOBAL = {"region": "global"}
OPTIONS = {
    "net": (
        "gce_network",
        {
            "description": HOSTILE,
            "mtu": 1500,
            "routing_config": {"routing_mode": "GLOBAL"},
            "enable_ula_internal_ipv6": True,
        },
    ),
    "auto": ("gce_network", {"auto_create_subnetworks": True}),
    "nodes": (
        "gce_subnetwork",
        NET
        | {
            "ip_cidr_range": "10.8.0.0/24",
            "secondary_ip_ranges": [
                {"range_name": "pods", "ip_cidr_range": "10.12.0.0/16"},
                {"range_name": "services", "ip_cidr_range": "10.13.0.0/20"},
            ],
            "private_ip_google_access": True,
            "stack_type": "IPV4_IPV6",
            "ipv6_access_type": "INTERNAL",
            "log_config": {"flow_sampling": 0.1},
        },
    ),
    "envoys": (
        "gce_subnetwork",
        {"network": "net", "ip_cidr_range": "10.9.0.0/23", "purpose": "REGIONAL_MANAGED_PROXY", "role": "ACTIVE"},
    ),
    "ssh": (
        "gce_firewall",
        NET
        | {
            "allowed": [{"ip_protocol": "tcp", "ports": [22, "8000-8080"]}, {"ip_protocol": "icmp"}],
            "source_ranges": ["192.0.2.1", "198.51.100.0/24"],
            "target_tags": ["bastion"],
            "priority": 0,
            "log_config": {"enable": True},
        },
    ),
    "no-mail": (
        "gce_firewall",
        {
            "direction": "EGRESS",
            "denied": [{"ip_protocol": "tcp", "ports": [25]}],
            "target_service_accounts": [ACCOUNT],
            "disabled": True,
        },
    ),
    "legacy": (
        "gce_http_health_check",
        {"port": 3990, "request_path": "/healthz", "host": "a.example", "timeout_sec": 2},
    ),
    "pool": (
        "gce_target_pool",
        {
            "health_check": ref("legacy.self_link"),
            "instances": ["europe-west1-b/one"],
            "backup_pool": "web",
            "failover_ratio": 0.1,
        },
    ),
    "tcp": ("gce_health_check", {"type": "TCP"}),
    "https": (
        "gce_health_check",
        GLOBAL
        | {
            "https_health_check": {"port_specification": "USE_SERVING_PORT", "request_path": "/readyz"},
            "log_config": {"enable": True},
        },
    ),
    "inner": (
        "gce_backend_service",
        NET
        | {
            "health_checks": [ref("tcp.self_link")],
            "backends": [{"group": "europe-west1-b/api"}, {"group": "europe-west1-c/api", "failover": True}],
            "failover_policy": {"failover_ratio": 0.5},
            "session_affinity": "CLIENT_IP",
        },
    ),
    "managed": (
        "gce_backend_service",
        {
            "load_balancing_scheme": "INTERNAL_MANAGED",
            "health_checks": ["tcp"],
            "backends": [{"group": "europe-west1-b/api"}],
            "locality_lb_policy": "RING_HASH",
        },
    ),
    "site": (
        "gce_backend_service",
        GLOBAL
        | {
            "health_checks": ["https"],
            "backends": [
                {
                    "group": "europe-west1-b/api",
                    "balancing_mode": "RATE",
                    "max_rate_per_instance": 0.1,
                    "capacity_scaler": 0.5,
                }
            ],
            "protocol": "HTTPS",
            "connection_draining": {"draining_timeout_sec": 0},
            "custom_request_headers": ["X-From:site"],
            "security_policy": "shield",
            "enable_cdn": True,
            "log_config": {"sample_rate": 0.1},
        },
    ),
    "front": (
        "gce_forwarding_rule",
        {
            "backend_service": ref("inner.self_link"),
            "load_balancing_scheme": "INTERNAL",
            "subnetwork": "nodes",
            "ports": [443],
        },
    ),
}
ENTRIES = {name: entry(kind, name=name, **options) for name, (kind, options) in OPTIONS.items()}
BARE = {
    name: entry(kind, name=name, **{key: options[key] for key in options.keys() & {"region"}})
    for name, (kind, options) in OPTIONS.items()
}


CHANGES = {
    "net": {"mtu": 1460, "routing_config": {"routing_mode": "REGIONAL"}},
    "auto": {"network_firewall_policy_enforcement_order": "BEFORE_CLASSIC_FIREWALL"},
    "nodes": {"ip_cidr_range": "10.8.0.0/20", "private_ip_google_access": False, "log_config": {}},
    "ssh": {"source_ranges": [], "source_tags": ["admin"], "priority": 1000, "log_config": {}},
    "legacy": {"port": 80, "host": ""},
    "pool": {"health_check": "", "instances": ["europe-west1-b/two"]},
    "tcp": {"type": "SSL"},
    "site": {
        "timeout_sec": 10,
        "security_policy": "",
        "allow_widening": True,
        "custom_request_headers": [],
        "log_config": {},
    },
}


@pytest.fixture
def tofu(sandbox, tmp_path):
    for zone in "bc":
        add(sandbox, f"zones/europe-west1-{zone}/instanceGroups/api")
    add(sandbox, "global/securityPolicies/shield")
    tofu = Tofu(tmp_path, sandbox)
    tofu.init("google")
    return tofu


def export(task, tofu, entries):
    task("export", resources=entries, dest=str(tofu.folder / "main.tf"))
    tofu.check_format()


def ids_if_unchanged(task, entries):
    checked = task("stack", resources=entries, check=True)["resources"]
    assert {name: one["plan"]["changes"] for name, one in checked.items() if one["changed"]} == {}
    return {name: one["id"] for name, one in checked.items()}


def test_what_the_modules_made_is_imported_unchanged_and_then_changed_in_place(task, tofu):
    task("stack", resources=ENTRIES)
    ids = ids_if_unchanged(task, ENTRIES)
    export(task, tofu, BARE)  # These only name their resources, so all else has to come from the live ones.
    plan = tofu.plan()
    assert (tofu.differences(plan), len(plan["resource_changes"])) == ({}, len(ENTRIES))

    changed = {
        name: entry(kind, name=name, **options | CHANGES.get(name, {})) for name, (kind, options) in OPTIONS.items()
    }
    export(task, tofu, changed)
    tofu.apply()
    assert ids_if_unchanged(task, changed) == ids


def test_what_tofu_makes_from_an_export_is_what_the_modules_would_have_made(task, tofu):
    export(task, tofu, ENTRIES)
    tofu.apply()
    assert len(ids_if_unchanged(task, ENTRIES)) == len(ENTRIES)
    export(task, tofu, ENTRIES)
    assert tofu.differences(tofu.plan()) == {}
