"""All that a Compute Engine write sends is in its plan, and what a failed one loses is in its message."""

import pytest

from tests.resources.gce_scenes import add, link, sent

RULE, NAT = "gce_forwarding_rule", "gce_router_nat"
ATTACHMENT = "projects/producer/regions/europe-west1/serviceAttachments/db"


def plan_ids(task, module, options, *variants):
    return {task("stack", check=True, resources={"it": {module: options | one}})["plan_id"] for one in variants}


def test_an_endpoints_replacement_shows_the_options_that_do_not_read_back(task, sandbox):
    sandbox.gce.quirks.no_automate_dns_zone_is_returned = False
    add(sandbox, ATTACHMENT)
    add(sandbox, f"{ATTACHMENT}2")
    add(sandbox, "addresses/inside", addressType="INTERNAL", subnetwork=link("subnetworks/apps"))
    task(RULE, name="db", target=ATTACHMENT, network="main", ip_address="inside")
    change = {"name": "db", "target": f"{ATTACHMENT}2", "allow_replace": True}
    variants = [{}, {"description": "a"}, {"description": "b"}, {"no_automate_dns_zone": True}]
    assert len(plan_ids(task, RULE, change, *variants)) == len(variants)
    changes = task.converge(RULE, **change, description="b", no_automate_dns_zone=True).changes
    assert (changes["description"], changes["no_automate_dns_zone"]) == (("", "b"), (None, True))
    body = sent(sandbox, "forwardingRules.insert")[-1]
    assert (body["description"], body["noAutomateDnsZone"]) == ("b", True)


def test_a_replacement_shows_whether_it_asks_for_its_ephemeral_ip_again(task):
    options = {"name": "a", "load_balancing_scheme": "INTERNAL", "backend_service": "internal-api"}
    ip = task(RULE, **options, subnetwork="apps", ports=[80])["ip_address"]
    change = {"name": "a", "ports": [81], "allow_replace": True}
    assert len(plan_ids(task, RULE, change, {}, {"ip_address": ip})) == 2
    assert task.converge(RULE, **change, ip_address=ip).changes["requested_ip"] == ("", ip)


def test_an_address_that_cannot_be_read_is_not_taken_for_the_rules(task, sandbox):
    ip = task(RULE, name="a", target="web", port_range=80, ip_address="web-ip")["ip_address"]
    sandbox.traffic.inject("denied", "addresses.get", times=None)
    assert "Grant compute.addresses.get, or give the IP" in task.refused(RULE, name="a", ip_address="nat-a")
    assert not task(RULE, name="a", ip_address=ip)["changed"]


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"enable_dynamic_port_allocation": True}, "min_ports_per_vm"),
        ({"endpoint_types": ["ENDPOINT_TYPE_SWG"], "allow_replace": True}, "tcp_time_wait_timeout_sec"),
    ],
)
def test_a_nat_shows_the_default_that_it_pins(task, change, name):
    options = {"name": "egress", "network": "main"}
    default = task(NAT, **options)[name]
    assert len(plan_ids(task, NAT, options | change, {}, {name: default})) == 2
    assert task.converge(NAT, **options | change | {name: default}).changes[name] == (None, default)


@pytest.mark.parametrize(
    ("module", "options", "operation"),
    [(RULE, {"target": "web"}, "forwardingRules.setLabels"), ("gce_address", {}, "addresses.setLabels")],
)
def test_a_replacement_that_may_not_label_says_what_another_run_leaves_out(task, sandbox, module, options, operation):
    task(module, name="a", labels={"team": "shop"}, **options)
    sandbox.traffic.inject("denied", operation)
    change = {"description": "new", "allow_replace": True, "labels": {"tier": "web"}, "purge_labels": False}
    message = task.attempt(module, name="a", **change)["msg"]
    assert 'may lack its labels, {"team": "shop", "tier": "web"}' in message
    assert "does not bring back team unless" in message
    assert "again to complete" not in message
