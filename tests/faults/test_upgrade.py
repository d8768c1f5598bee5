"""Release 1.1.0 itself marks a cloud and writes a stack file, and today's code takes over from there."""

import pytest

from tests.faults.owners.person import Person
from tests.faults.owners.resources import BELGIUM, PARIS, SSH, VIRGINIA
from tests.stack.stacks import address, entry, frontend, gone, nat, queue, redrive_to, ref, rule, zone
from tests.support.accounts import FIRST
from tests.support.certificates import CHAIN
from tests.support.dry_runs import assert_same_verdict
from tests.support.imports import assert_plans_clean, entries_in
from tests.support.inventory import Key, inventory
from tests.support.releases import released

PLACES = {"aws": {"region": VIRGINIA}, "gcp": {"project": "demo-project"}, "scaleway": {"zone": PARIS}}
SHOP = {"name": "shop", "prune": "delete", **PLACES}


def backend(name, lb):
    return entry("scw_lb_backend", name=name, lb=lb, forward_protocol="http", forward_port=80)


def record(label, zone_name):
    return entry("route53_record", zone=zone_name, record=f"{label}.{zone_name}", type="A", value="192.0.2.1")


def sets(*labels):
    records = [{"record": label, "type": "A", "value": "192.0.2.2"} for label in labels]
    return entry("route53_records", zone="example.com", records=records)


PROTECTED = {
    "ledger": queue("ledger", protect=True),
    "org": zone("example.org", protect=True),
    "kept_ip": address("kept", protect=True),
    "kept_rule": rule("kept", "nat-b", protect=True),
    "kept_firewall": entry("gce_firewall", name="kept", description="The office", protect=True, **SSH),
    "inner": entry("scw_lb", name="inner", protect=True),
}
MARKED = {
    "orders": queue("orders", redrive_policy=redrive_to(ref("dead_letters.queue_arn"))),
    "dead_letters": queue("orders-dlq", tags={"team": "shop"}),
    "com": zone(),
    "info": zone("example.info"),
    "ip": address("ip"),
    "rule": rule("http", "ip"),
    "firewall": entry("gce_firewall", name="ssh", **SSH),
    "legacy_check": entry("gce_http_health_check", name="legacy"),
    "pool": entry("gce_target_pool", name="pool", health_check="legacy"),
    "check": entry("gce_health_check", name="tcp", type="TCP", tcp_health_check={"port": 443}),
    "service": entry("gce_backend_service", name="api", load_balancing_scheme="INTERNAL", protocol="TCP"),
    "network": entry("gce_network", name="core", auto_create_subnetworks=False),
    "subnetwork": entry("gce_subnetwork", name="core", network="core", ip_cidr_range="10.9.0.0/24"),
    "edge": entry("scw_lb", name="edge", tags=["shop"]),
    "spare_lb": entry("scw_lb", name="spare"),
}
PARTS = {
    "egress": nat("egress", "apps"),
    "edge_pool": backend("pool", "edge"),
    "edge_old": backend("old", "edge"),
    "tls": entry("scw_lb_certificate", lb="edge", name="tls", custom_certificate={"certificate_chain": CHAIN}),
    "https": frontend("https", 443, lb="edge", backend="pool", certificate_ids=["tls"]),
    "inner_pool": backend("pool", "inner"),
    "www": record("www", "example.com"),
    "org_www": record("www", "example.org"),
    "sets": sets("one", "two"),
}
ENTRIES = PROTECTED | MARKED | PARTS
MADE_BY_HAND = (
    Key("gce_router_nat", "updates", BELGIUM, on="edge"),
    Key("scw_lb_backend", "spare", PARIS, on="edge"),
    Key("scw_lb_frontend", "http", PARIS, on="edge"),
    Key("route53_record", "api A", "", FIRST, "example.com"),
)
PRUNABLE = {
    "orders": Key("sqs_queue", "orders", VIRGINIA, FIRST),
    "info": Key("route53_zone", "example.info", "", FIRST),
    "rule": Key("gce_forwarding_rule", "http", BELGIUM),
    "firewall": Key("gce_firewall", "ssh"),
    "legacy_check": Key("gce_http_health_check", "legacy"),
    "pool": Key("gce_target_pool", "pool", BELGIUM),
    "check": Key("gce_health_check", "tcp", BELGIUM),
    "service": Key("gce_backend_service", "api", BELGIUM),
    "spare_lb": Key("scw_lb", "spare", PARIS),
    "egress": Key("gce_router_nat", "egress", BELGIUM, on="edge"),
    "edge_old": Key("scw_lb_backend", "old", PARIS, on="edge"),
    "https": Key("scw_lb_frontend", "https", PARIS, on="edge"),
    "www": Key("route53_record", "www A", "", FIRST, "example.com"),
}


@pytest.fixture(scope="module")
def old_task(running_sandbox, tmp_path_factory):
    with released("1.1.0", tmp_path_factory.mktemp("release")) as task:
        yield task


@pytest.fixture
def marked_cloud(old_task, sandbox):
    """1.1.0 would prune most of what is then made by hand, since it is on that stack's router and load balancer."""
    old_task("stack", resources=ENTRIES, **SHOP)
    for key in MADE_BY_HAND:
        Person(sandbox).make(key)
    cloud = inventory(sandbox)
    assert "[converge-stack=shop]" in cloud[Key("router", "edge", BELGIUM)].settings["description"]
    assert not any(stored.rosters for stored in cloud.values())
    return cloud


def without(*entry_ids):
    return {entry_id: body for entry_id, body in ENTRIES.items() if entry_id not in entry_ids}


def applied(task, resources, **options):
    dry = task("stack", check=True, resources=resources, **SHOP, **options)
    real = task("stack", resources=resources, expect_plan=dry["plan_id"], **SHOP, **options)
    assert_same_verdict(dry, real)
    again = task("stack", resources=resources, **SHOP, **options)
    assert (again["changed"], again.writes, again["strays"]) == (False, [], [])
    return real


def apart_from_rosters(cloud):
    """A router's description is left out, since the stack's mark means nothing there any more."""
    return {key: (stored.id, key.kind == "router" or stored.settings) for key, stored in cloud.items()}


def test_the_first_run_only_enters_the_parts_and_later_ones_prune_what_leaves_the_list(task, sandbox, marked_cloud):
    first = applied(task, ENTRIES)
    changed = {entry_id: one["plan"] for entry_id, one in first["resources"].items() if one["changed"]}
    assert {entry_id: plan["action"] for entry_id, plan in changed.items()} == dict.fromkeys(PARTS, "update")
    assert {change["field"] for entry_id in changed.keys() - {"sets"} for change in changed[entry_id]["changes"]} == {
        "owner"
    }
    assert (first["strays"], first["unmarked"]) == ([], [])
    assert apart_from_rosters(inventory(sandbox)) == apart_from_rosters(marked_cloud)

    applied(task, without(*PRUNABLE) | {"sets": sets("one")}, max_deletes=len(PRUNABLE) + 1)
    pruned = {*PRUNABLE.values(), Key("route53_record", "two A", "", FIRST, "example.com")}
    assert pruned <= marked_cloud.keys()
    left = {key: stored for key, stored in marked_cloud.items() if key not in pruned}
    assert apart_from_rosters(inventory(sandbox)) == apart_from_rosters(left)


def test_parts_that_left_the_list_before_the_first_run_are_left_alone(task, sandbox, marked_cloud):
    first = applied(task, without("egress", "edge_old", "https", "tls", "www", "sets"))
    assert first["strays"] == []
    assert apart_from_rosters(inventory(sandbox)) == apart_from_rosters(marked_cloud)
    parent_and_parts = ("edge", "edge_pool", "edge_old", "https", "tls")
    assert "stray.scw_lb.edge" in task.refused("stack", resources=without(*parent_and_parts), **SHOP)


def test_protection_holds_and_what_cannot_be_made_again_stays(task, sandbox, marked_cloud):
    for entry_id, body in PROTECTED.items():
        [(kind, options)] = gone(body).items()
        del options["protect"]
        assert "it is protected" in task.refused(kind, **options), entry_id

    applied(task, ENTRIES)
    kept = {
        "is protected": [*PROTECTED, "inner_pool", "org_www"],
        "state: released": ["ip", "network", "subnetwork", "tls"],
    }
    for words, entry_ids in kept.items():
        resources = without(*entry_ids, "rule", "https")
        strays = task.attempt("stack", resources=resources, max_deletes=50, **SHOP)["strays"]
        assert sum(words in stray.get("msg", "") for stray in strays) == len(entry_ids), strays
    for part in ("inner_pool", "org_www"):
        assert "is protected" in task.refused("stack", resources=without(part), **SHOP)
    assert apart_from_rosters(inventory(sandbox)) == apart_from_rosters(marked_cloud)


def test_a_discovered_stack_file_plans_no_change_and_builds_its_resources_again(task, old_task, sandbox, marked_cloud):
    entries = entries_in(old_task("export", format="stack", discover={}, **PLACES))
    assert_plans_clean(task, entries, **PLACES)

    # No file holds a key, so this is the one edit that 1.1.0 asked for.
    [uploaded] = [one for body in entries.values() if (one := body.get("scw_lb_certificate", {})).get("name") == "tls"]
    uploaded["custom_certificate"] = {"certificate_chain": CHAIN}
    sandbox.reset()
    task("stack", resources=entries, **PLACES)
    assert_plans_clean(task, entries, **PLACES)
    names = [{key for key in cloud if key.kind != "flexible IP"} for cloud in (inventory(sandbox), marked_cloud)]
    assert names[0] == names[1]
