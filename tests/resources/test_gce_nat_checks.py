"""What a NAT's task is refused for, warned of and allowed, above all before a replacement's delete."""

from unittest.mock import patch

import pytest

from converge_sandbox.gce.nats import NatRequest
from tests.resources.gce_scenes import add, link

NAT = "gce_router_nat"
ROUTER = "routers/egress"
MAIN = link("global/networks/main")
AUTO = {"name": "egress", "network": "main"}
MANUAL = AUTO | {"nat_ips": ["nat-a"]}
RULE = {"rule_number": 1, "match": "destination.ip == '192.0.2.1'", "action": {"source_nat_active_ips": ["nat-b"]}}
WIDER = {"rule_number": 2, "match": "inIpRange(destination.ip, '192.0.2.0/24')"}
WIDER |= {"action": {"source_nat_active_ips": ["web-ip"]}}
HYBRID = {"rule_number": 1, "match": "nexthop.is_hybrid", "action": {"source_nat_active_ranges": ["pool"]}}
PRIVATE = AUTO | {"type": "PRIVATE", "rules": [HYBRID]}
PRIMARY = {"name": "apps", "source_ip_ranges_to_nat": ["PRIMARY_IP_RANGE"]}
REPLACING = {"endpoint_types": ["ENDPOINT_TYPE_SWG"], "allow_replace": True}


@pytest.fixture(autouse=True)
def neighbours(sandbox):
    add(sandbox, "subnetworks/pool", network=MAIN, ipCidrRange="10.7.0.0/24", purpose="PRIVATE_NAT")
    add(sandbox, "addresses/cheap", networkTier="STANDARD")
    add(sandbox, "addresses/six", ipVersion="IPV6", ipv6EndpointType="VM", subnetwork=link("subnetworks/apps"))


def live(sandbox):
    return sandbox.gce.read(ROUTER)["nats"][0]


REFUSED = [
    (AUTO | {"rules": [RULE]}, "MANUAL_ONLY"),
    (MANUAL | {"rules": [RULE], "enable_endpoint_independent_mapping": True}, "rules"),
    (MANUAL | {"rules": [RULE, WIDER]}, "overlap"),
    (MANUAL | {"rules": [RULE | {"match": "inIpRange(destination.ip, '0.0.0.0/0')"}]}, "0.0.0.0/0"),
    (MANUAL | {"rules": [RULE | {"match": "destination.ip == '192.0.2.999'"}]}, "192.0.2.999"),
    (MANUAL | {"rules": [RULE | {"action": {"source_nat_active_ips": ["nat-b", "cheap"]}}]}, "tier"),
    (AUTO | {"nat_ips": ["nat-a", "cheap"]}, "tier"),
    (AUTO | {"nat_ips": ["six"]}, "IPv4"),
    (PRIVATE | {"enable_dynamic_port_allocation": False, "enable_endpoint_independent_mapping": True}, "private"),
    (PRIVATE | {"rules": [HYBRID | {"action": {}}]}, "source_nat_active_ranges"),
]


@pytest.mark.parametrize(("options", "cause"), REFUSED)
def test_what_google_refuses_is_refused_for_a_new_nat_and_before_a_delete(task, options, cause):
    assert cause in task.refused(NAT, **options)
    result = task.attempt(NAT, **options, cloud_rules="warn")
    assert (cause in result.warned, result["error"]["code"]) == (True, "invalid")
    task(NAT, **AUTO)
    assert cause in task.refused(NAT, **options, **REPLACING, cloud_rules="warn")


@pytest.mark.parametrize(
    "change", [{"nat_ip_allocate_option": "AUTO_ONLY"}, {"enable_endpoint_independent_mapping": True}]
)
def test_the_rules_that_stay_are_held_to_a_change(task, change):
    task(NAT, **MANUAL, rules=[RULE])
    assert "rules" in task.refused(NAT, name="egress", **change)
    assert task.converge(NAT, name="egress", **change, rules=[])["changed"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (AUTO | {"endpoint_types": ["ENDPOINT_TYPE_VM", "ENDPOINT_TYPE_SWG"]}, "endpoint_types"),
        (PRIVATE | {"subnetworks": [PRIMARY]}, "all ranges"),
        (PRIVATE | {"rules": [HYBRID | {"match": RULE["match"]}]}, "next hop"),
        (MANUAL | REPLACING | {"rules": [RULE | {"action": None}]}, "no IPs"),
    ],
)
def test_weak_evidence_stops_a_replacement_and_otherwise_warns(task, sandbox, options, cause):
    task(NAT, **AUTO)
    assert cause in task.refused(NAT, **options | {"allow_replace": True})
    task(NAT, name="egress", state="absent")
    sandbox.gce.quirks.doubtful_settings_are_refused = True
    assert task.attempt(NAT, **options)["error"]["code"] == "invalid"
    sandbox.gce.quirks.doubtful_settings_are_refused = False
    assert cause in task.converge(NAT, **options).warned
    assert task.converge(NAT, name="egress", udp_idle_timeout_sec=9).warned == ""


def test_a_nat_is_not_replaced_by_one_that_may_clash_with_a_nat_of_another_kind(task):
    task(NAT, **PRIVATE | {"name": "private", "router": "other"})
    assert "may refuse" in task.converge(NAT, **AUTO).warned
    task(NAT, **AUTO | {"name": "second", "router": "egress"}, endpoint_types=["ENDPOINT_TYPE_MANAGED_PROXY_LB"])
    assert "already serves" in task.refused(NAT, name="egress", **REPLACING)


def test_a_maximum_without_dynamic_allocation_is_stored(task, sandbox):
    result = task.converge(NAT, **AUTO, enable_dynamic_port_allocation=False, max_ports_per_vm=1000)
    assert ("no effect" in result.warned, live(sandbox)["maxPortsPerVm"]) == (True, 1000)


def test_switching_dynamic_allocation_off_keeps_a_maximum_that_the_task_gives(task, sandbox):
    task(NAT, **AUTO, enable_dynamic_port_allocation=True)
    task.converge(NAT, name="egress", enable_dynamic_port_allocation=False, max_ports_per_vm=65536)
    assert live(sandbox)["maxPortsPerVm"] == 65536


def test_a_rule_may_have_only_draining_ips(task, sandbox):
    task(NAT, **MANUAL, rules=[RULE])
    draining = RULE | {"action": {"source_nat_drain_ips": ["nat-b"]}}
    assert "drops new connections" in task.converge(NAT, name="egress", rules=[draining]).warned
    assert task.converge(NAT, name="egress", udp_idle_timeout_sec=9).warned == ""
    assert live(sandbox)["rules"][0]["action"] == {"sourceNatDrainIps": [link("addresses/nat-b")]}
    assert "no IPs" in task.refused(NAT, name="egress", **REPLACING)


def test_a_router_without_a_network_is_no_obstacle_and_takes_no_nat(task, sandbox):
    add(sandbox, "routers/gateway", nccGateway="spokes/gateway")
    assert task.converge(NAT, **AUTO)["changed"]
    assert [nat["name"] for nat in task(f"{NAT}_info")["nats"]] == ["egress"]
    assert "has no network" in task.refused(NAT, name="second", router="gateway")
    assert "has no network" in task.refused(NAT, name="second", router="gateway", network="main")
    assert not task(NAT, name="second", router="gateway", state="absent")["changed"]


def test_a_nat_of_another_network_is_not_deleted(task):
    task(NAT, **AUTO)
    assert "networks/main" in task.refused(NAT, name="egress", network="default", state="absent", cloud_rules="warn")
    assert task.converge(NAT, **AUTO, state="absent")["changed"]
    task(NAT, **AUTO)
    assert task.converge(NAT, name="egress", network={"changed": False}, state="absent")["changed"]


def test_a_nat_that_lacks_ips_is_reported(task, sandbox):
    assert task.converge(NAT, **MANUAL).warned == ""
    sandbox.gce.quirks.extra_nat_ips_needed = 2
    assert "2 more" in task(NAT, **MANUAL, check=True).warned
    sandbox.traffic.inject("denied", "routers.getRouterStatus", times=None)
    assert task(NAT, **MANUAL).warned == ""


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        *({"subnetworks": value} for value in ([], "", [""], [None], [{}], False, {})),
        *({"subnetworks": [PRIMARY | {"source_ip_ranges_to_nat": value}]} for value in ([], "", None, False, [""])),
        {"source_subnetwork_ip_ranges_to_nat": ""},
    ],
)
def test_a_value_that_came_out_blank_does_not_serve_every_range(task, options, exists):
    if exists:
        task(NAT, **AUTO, subnetworks=["apps"])
    assert next(iter(options)) in task.refused(NAT, **AUTO, **options, cloud_rules="warn")


@pytest.mark.parametrize("options", [{"nat64_subnetworks": []}, {"source_subnetwork_ip_ranges_to_nat64": ""}])
def test_a_new_nat_whose_only_sources_are_blank_needs_consent_to_serve_every_range(task, options):
    assert "serve every IPv4 range" in task.refused(NAT, **AUTO, **options)
    widened = task.converge(NAT, **AUTO, **options, allow_widening=True)
    assert widened["source_subnetwork_ip_ranges_to_nat"] == "ALL_SUBNETWORKS_ALL_IP_RANGES"
    task(NAT, name="egress", state="absent")
    assert task.converge(NAT, **AUTO, **options, subnetworks=["apps"]).warned == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (AUTO | {"enable_dynamic_port_allocation": True, "min_ports_per_vm": 100}, "power of two"),
        (AUTO | {"min_ports_per_vm": 1}, "from 2 to 65536"),
        (AUTO | {"subnetworks": ["default"]}, "router's network"),
        (AUTO | {"nat_ip_allocate_option": "MANUAL_ONLY"}, "at least one entry in nat_ips"),
    ],
)
def test_google_has_the_last_word_when_its_rules_only_warn(task, options, cause):
    result = task.attempt(NAT, **options, cloud_rules="warn")
    assert (cause in result.warned, result.writes, result["error"]["code"]) == (True, ["routers.insert"], "invalid")


def test_a_rule_that_the_live_nat_breaks_stops_only_a_replacement(task, sandbox):
    """The router's NATs are stored as they are sent, as by a Google that has dropped the rule."""
    task(NAT, **MANUAL, rules=[RULE])
    with patch.object(NatRequest, "read_back", lambda request: request.sent):
        result = task(NAT, name="egress", enable_endpoint_independent_mapping=True, cloud_rules="warn")
        assert ("sent anyway" in result.warned, live(sandbox)["enableEndpointIndependentMapping"]) == (True, True)
        assert task.converge(NAT, name="egress", udp_idle_timeout_sec=9).warned == ""
    assert "rules" in task.refused(NAT, name="egress", **REPLACING)


def test_a_nat_is_put_back_without_a_rule_that_only_drained(task, sandbox):
    task(NAT, **MANUAL, rules=[RULE])
    task(NAT, name="egress", rules=[RULE | {"action": {"source_nat_drain_ips": ["nat-b"]}}])
    sandbox.gce.quirks.doubtful_settings_are_refused = True
    sandbox.gce.quirks.fail_operations = sandbox.gce.quirks.fail_operations_after = 1
    assert "was put back" in task.attempt(NAT, name="egress", rules=[], allow_widening=True, **REPLACING)["msg"]
    assert (live(sandbox)["natIps"], "rules" in live(sandbox)) == ([link("addresses/nat-a")], False)


@pytest.mark.parametrize("reworded", [False, True])
def test_a_drain_that_google_refuses_fails_once_in_any_words(task, sandbox, reworded):
    sandbox.gce.quirks.reword_unverified_errors = reworded
    task(NAT, **MANUAL)
    result = task.attempt(NAT, name="egress", drain_nat_ips=["nat-b"], cloud_rules="warn")
    assert (result["error"]["code"], result.writes) == ("invalid", ["routers.patch"])
    assert "drainNatIps" not in live(sandbox)
