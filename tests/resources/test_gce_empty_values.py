"""Empty values and `omitted: reset` open nothing without allow_widening, and give up nothing for good."""

import pytest

from tests.resources.gce_scenes import add

RULE, NAT, SERVICE, SUBNETWORK = "gce_forwarding_rule", "gce_router_nat", "gce_backend_service", "gce_subnetwork"
POOL_RULE = {"name": "it", "target": "web"}
INTERNAL = {"name": "it", "load_balancing_scheme": "INTERNAL", "backend_service": "internal-api", "subnetwork": "apps"}
EGRESS = {"name": "it", "network": "main"}
SITE = {"name": "it", "region": "global"}
CLUSTER = EGRESS | {"ip_cidr_range": "10.8.0.0/24"}
EVERY_RANGE = "ALL_SUBNETWORKS_ALL_IP_RANGES"
SOURCES, SOURCES_64 = "source_subnetwork_ip_ranges_to_nat", "source_subnetwork_ip_ranges_to_nat64"
OFFICE = ["198.51.100.0/24"]
DROPPING = {"rule_number": 1, "match": "destination.ip == '192.0.2.1'"}
# The module, the other options, the restriction with a value, and a result key with its value once that is lifted.
RESTRICTIONS = [
    (RULE, POOL_RULE, "port_range", "80", "port_range", "1-65535"),
    (RULE, POOL_RULE | {"port_range": 80}, "source_ip_ranges", OFFICE, "source_ip_ranges", []),
    (RULE, INTERNAL, "ports", ["80"], None, None),
    (SERVICE, SITE, "security_policy", "shield", "security_policy", None),
    (NAT, EGRESS, "subnetworks", ["apps"], SOURCES, EVERY_RANGE),
    (NAT, EGRESS, "nat_ips", ["nat-a"], "nat_ip_allocate_option", "AUTO_ONLY"),
]


@pytest.fixture(autouse=True)
def policy(sandbox):
    add(sandbox, "global/securityPolicies/shield")


def stored(task, module, options):
    listing = task(f"{module}_info", **{key: options[key] for key in options.keys() & {"name", "region"}})
    [[found]] = [value for key, value in listing.items() if isinstance(value, list) and key != "warnings"]
    return found


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("is_null", [False, True])
@pytest.mark.parametrize("case", RESTRICTIONS, ids=lambda case: case[2])
def test_an_empty_restriction_needs_allow_widening(task, case, is_null, exists):
    module, options, name, value, key, lifted = case
    if exists:
        task(module, **options, **{name: value})
    emptied = options | {name: None if is_null else type(value)()} | {"allow_replace": True}
    assert "set allow_widening: true" in task.refused(module, **emptied)
    if key:
        task.converge(module, **emptied, allow_widening=True)
        assert stored(task, module, options)[key] == lifted
        assert not task(module, **emptied)["changed"]


@pytest.mark.parametrize(
    ("module", "options", "words"),
    [
        (RULE, POOL_RULE | {"load_balancing_scheme": None}, "make the rule EXTERNAL"),
        (RULE, POOL_RULE | {"ip_protocol": ""}, "forward TCP"),
        (RULE, POOL_RULE | {"network": None}, "could choose another"),
        (RULE, INTERNAL | {"ports": [80], "network": ""}, "could choose another"),
        (RULE, INTERNAL | {"ports": [80], "network_project": None}, "could choose another"),
        (RULE, POOL_RULE | {"target": True}, "quote it"),
        (SERVICE, SITE | {"security_policy": "{}"}, "is an empty dict"),
        (NAT, EGRESS | {SOURCES: None}, "serve every IPv4 range"),
        (NAT, EGRESS | {SOURCES: ""}, "serve every IPv4 range"),
        (NAT, EGRESS | {SOURCES_64: None}, "serve every IPv4 range"),
        (NAT, EGRESS | {"nat64_subnetworks": []}, "serve every IPv4 range"),
        (NAT, EGRESS | {"subnetworks": [{"name": "apps", "source_ip_ranges_to_nat": None}]}, "is empty"),
        (NAT, EGRESS | {"type": None}, "could choose another"),
        (NAT, EGRESS | {"router": ""}, "could choose another"),
        ("gce_address", {"name": "it", "address_type": "INTERNAL", "subnetwork": None}, "could choose another"),
        ("gce_address_info", {"name": ""}, "could choose another"),
        ("gce_address_info", {"filters": []}, "could choose another"),
        ("gce_address_info", {"filters": ["name = a", ""]}, "has an empty entry"),
        ("gce_router_nat_info", {"router": None}, "could choose another"),
    ],
)
def test_an_empty_value_does_not_choose_for_a_new_resource(task, module, options, words):
    assert words in task.refused(module, **options)


@pytest.mark.parametrize("consent", [{}, {"allow_widening": True}], ids=str)
@pytest.mark.parametrize(
    ("module", "options", "key", "value"),
    [
        (RULE, POOL_RULE | {"port_range": 80, "ports": []}, "port_range", "80-80"),
        (RULE, INTERNAL | {"ports": [80], "port_range": None, "source_ip_ranges": []}, "ports", ["80"]),
        (RULE, INTERNAL | {"all_ports": True, "ports": []}, "all_ports", True),
        (NAT, EGRESS | {SOURCES: None, "subnetworks": ["apps"], "rules": []}, SOURCES, "LIST_OF_SUBNETWORKS"),
        (NAT, EGRESS | {SOURCES: EVERY_RANGE, "subnetworks": []}, SOURCES, EVERY_RANGE),
        (NAT, EGRESS | {"nat_ip_allocate_option": "AUTO_ONLY", "nat_ips": []}, "nat_ips", []),
    ],
)
def test_an_empty_value_is_harmless_where_another_option_decides(task, module, options, key, value, consent):
    assert task.converge(module, **options, **consent)[key] == value


def test_another_external_scheme_does_not_drop_the_sources(task, sandbox):
    task(RULE, **POOL_RULE, port_range=80, source_ip_ranges=OFFICE)
    proxy = add(sandbox, "targetHttpProxies/front")["selfLink"]
    change = {"load_balancing_scheme": "EXTERNAL_MANAGED", "target": proxy, "network": "main", "allow_replace": True}
    assert "source_ip_ranges is only for" in task.refused(RULE, name="it", **change)
    assert "admit every source" in task.refused(RULE, name="it", **change, source_ip_ranges=[])


@pytest.mark.parametrize(
    ("module", "options", "restriction"),
    [
        (RULE, POOL_RULE, {"source_ip_ranges": OFFICE}),
        (SERVICE, SITE, {"security_policy": "shield"}),
        (SERVICE, SITE, {"protocol": "HTTPS"}),
        (NAT, EGRESS, {"subnetworks": ["apps"]}),
        (NAT, EGRESS, {SOURCES: "ALL_SUBNETWORKS_ALL_PRIMARY_IP_RANGES"}),
        (NAT, EGRESS, {"nat64_subnetworks": ["apps"]}),
        (NAT, EGRESS | {"nat_ips": ["nat-a"]}, {"rules": [DROPPING]}),
        ("gce_network", {"name": "it"}, {"network_firewall_policy_enforcement_order": "BEFORE_CLASSIC_FIREWALL"}),
    ],
    ids=str,
)
def test_a_reset_that_widens_needs_allow_widening(task, module, options, restriction):
    task(module, **options, **restriction)
    assert "set allow_widening: true" in task.refused(module, **options, omitted="reset")
    assert restriction.keys() <= task.converge(module, **options, omitted="reset", allow_widening=True).changes.keys()


@pytest.mark.parametrize(
    ("module", "options", "scarce"),
    [
        (SUBNETWORK, CLUSTER, {"secondary_ip_ranges": [{"range_name": "a", "ip_cidr_range": "10.9.0.0/24"}]}),
        (SUBNETWORK, CLUSTER, {"stack_type": "IPV4_IPV6", "ipv6_access_type": "EXTERNAL"}),
        (NAT, EGRESS, {"nat_ips": ["nat-a"]}),
    ],
    ids=str,
)
def test_a_reset_keeps_what_cannot_be_had_again(task, module, options, scarce):
    task(module, **options, **scarce)
    name, result = next(iter(scarce)), task(module, **options, omitted="reset", allow_widening=True)
    assert (result.writes, f"{name} is not reset" in result.warned) == ([], True)
    assert f"{name} is " in task(module, **options, omitted="report").warned
