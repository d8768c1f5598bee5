"""The set-ups that the Google Terraform provider documents and tests against Google, as tasks."""

import pytest

from tests.resources.gce_scenes import HERE, add, link

RULE, NAT, ADDRESS = "gce_forwarding_rule", "gce_router_nat", "gce_address"
APPS, MAIN = link("subnetworks/apps"), link("global/networks/main")
ATTACHMENT = "projects/producer/regions/europe-west1/serviceAttachments/db"
SCHEME = "load_balancing_scheme"
INSIDE = {"network": "main", "subnetwork": APPS}
PASSTHROUGH = INSIDE | {SCHEME: "INTERNAL", "backend_service": "internal-api"}
ENDPOINT = {SCHEME: "", "target": ATTACHMENT, "network": "main", "ip_address": "inside"}
GLOBAL = {"region": "global", "target": "targetHttpProxies/site", "port_range": "80"}
ANYCAST = GLOBAL | {SCHEME: "EXTERNAL", "ip_protocol": "TCP", "ip_address": "anycast"}
APIS = {"region": "global", SCHEME: "", "target": "all-apis", "network": "main", "ip_address": "apis"}
PARENT = {SCHEME: "EXTERNAL", "backend_service": "edge", "ip_address": "web-ip"}
VPN = {"target": "targetVpnGateways/vpn", "ip_address": "web-ip"}
MIGRATION = "external_managed_backend_bucket_migration"


@pytest.fixture(autouse=True)
def neighbours(sandbox):
    for path, body in {
        ATTACHMENT: {},
        "targetVpnGateways/vpn": {},
        "targetHttpProxies/site": {},
        "backendServices/edge": {},
        "backendServices/any": {"protocol": "UNSPECIFIED"},
        **{f"global/target{kind}Proxies/site": {} for kind in ("Http", "Tcp", "Ssl")},
        "global/addresses/anycast": {},
        "global/addresses/apis": {
            "addressType": "INTERNAL",
            "purpose": "PRIVATE_SERVICE_CONNECT",
            "address": "100.100.1.1",
            "network": MAIN,
        },
        "addresses/inside": {"addressType": "INTERNAL", "subnetwork": APPS},
        "addresses/cheap": {"networkTier": "STANDARD"},
        "addresses/spare": {},
        "addresses/six": {"ipVersion": "IPV6", "ipv6EndpointType": "NETLB", "subnetwork": APPS},
        "subnetworks/pool": {"network": MAIN, "ipCidrRange": "10.7.0.0/24", "purpose": "PRIVATE_NAT"},
    }.items():
        add(sandbox, path, **body)


def nat_rule(number, ip, **action):
    return {"rule_number": number, "match": f"destination.ip == '{ip}'", "action": action or None}


ALL = {"nat_ip_allocate_option": "AUTO_ONLY", "source_subnetwork_ip_ranges_to_nat": "ALL_SUBNETWORKS_ALL_IP_RANGES"}
LISTED = {
    "source_subnetwork_ip_ranges_to_nat": "LIST_OF_SUBNETWORKS",
    "subnetworks": [{"name": "apps", "source_ip_ranges_to_nat": ["ALL_IP_RANGES"]}],
}
MANUAL = LISTED | {"nat_ip_allocate_option": "MANUAL_ONLY", "nat_ips": ["nat-a"]}
MAPPING, DYNAMIC = "enable_endpoint_independent_mapping", "enable_dynamic_port_allocation"
HUB = 'nexthop.hub == "//networkconnectivity.googleapis.com/projects/demo-project/locations/global/hubs/hub"'

# Each is a series of tasks for one resource, unless a task names another.
RULES = {
    "target pool": [{"target": "web", "port_range": "80"}],
    "new pool for UDP": [{"target": "web", "ip_protocol": "UDP", "port_range": "80-81"}, {"target": "web-next"}],
    "standard tier": [{"target": "web", "port_range": "80-81", "network_tier": "STANDARD"}],
    "external backend service": [{"backend_service": "edge", "port_range": 80}],
    "every protocol": [{"backend_service": "any", "ip_protocol": "L3_DEFAULT", "all_ports": True}],
    "steering": [
        PARENT | {"name": "parent"},
        PARENT | {"source_ip_ranges": ["192.0.2.0/24", "198.51.100.7"]},
        {"source_ip_ranges": ["192.0.2.0/25", "198.51.100.8"]},
    ],
    "reserved IPv6 without a subnetwork": [PARENT | {"ip_address": "six"}],
    "own IPv6 prefix": [
        PARENT
        | {"ip_address": "2001:db8:4457:1::/96", "ip_version": "IPV6", "port_range": 80, "network_tier": "PREMIUM"}
        | {"ip_collection": f"{HERE}/publicDelegatedPrefixes/ours"}
    ],
    "internal": [PASSTHROUGH | {"all_ports": True}, {"allow_global_access": True}],
    "internal IPv6": [PASSTHROUGH | {"all_ports": True, "subnetwork": "data", "ip_version": "IPV6"}],
    "internal HTTP": [
        INSIDE
        | {SCHEME: "INTERNAL_MANAGED", "target": "targetHttpProxies/site", "port_range": 80, "network_tier": "PREMIUM"}
    ],
    "regional external HTTP": [
        {SCHEME: "EXTERNAL_MANAGED", "target": "targetHttpProxies/site", "port_range": 80, "network": "main"}
        | {"ip_address": "cheap", "network_tier": "STANDARD"}
    ],
    "endpoint": [
        ENDPOINT | {"allow_psc_global_access": True},
        {"allow_psc_global_access": False, "labels": {"a": "b"}},
    ],
    "endpoint without DNS": [ENDPOINT | {"no_automate_dns_zone": True}],
    "VPN": [
        VPN | {"ip_protocol": "ESP"},
        *(VPN | {"name": f"udp{port}", "ip_protocol": "UDP", "port_range": port} for port in (500, 4500)),
    ],
    "global HTTP": [GLOBAL | {"ip_version": "IPV6", "labels": {"a": "b"}}],
    "global SSL proxy": [ANYCAST | {"target": "targetSslProxies/site", "port_range": 443}],
    "global TCP proxy": [ANYCAST | {"target": "targetTcpProxies/site", "port_range": 110}],
    "global managed": [GLOBAL | {SCHEME: "EXTERNAL_MANAGED", "network_tier": "PREMIUM"}],
    "migration": [
        GLOBAL | step
        for step in (
            {},
            {f"{MIGRATION}_state": "PREPARE"},
            {f"{MIGRATION}_state": "TEST_BY_PERCENTAGE", f"{MIGRATION}_testing_percentage": 50},
            {f"{MIGRATION}_state": "TEST_ALL_TRAFFIC"},
            {SCHEME: "EXTERNAL_MANAGED"},
        )
    ],
    "cross-region internal": [GLOBAL | INSIDE | {SCHEME: "INTERNAL_MANAGED"}],
    "service mesh": [
        GLOBAL
        | {SCHEME: "INTERNAL_SELF_MANAGED", "ip_address": "0.0.0.0"}
        | {"metadata_filters": [{"filter_match_criteria": "MATCH_ANY", "filter_labels": [{"name": "a", "value": "b"}]}]}
    ],
    "Google APIs": [
        APIS | {"service_directory_registrations": [{"namespace": "shop", "service_directory_region": "europe-west3"}]}
    ],
    "Google APIs without DNS": [APIS | {"no_automate_dns_zone": False}],
}
NATS = {
    "every range": [ALL | {"log_config": {"enable": True, "filter": "ERRORS_ONLY"}}, MANUAL, ALL],
    "automatic tier": [ALL | {"auto_network_tier": "STANDARD"}],
    "fewer addresses": [MANUAL | {"nat_ips": ["nat-a", "nat-b"], "min_ports_per_vm": 1024}, {"nat_ips": ["nat-a"]}],
    "draining": [
        MANUAL | {"nat_ips": ["nat-a", "nat-b"]},
        {"nat_ips": ["nat-b"], "drain_nat_ips": ["nat-a"]},
        {"nat_ips": ["nat-a", "nat-b"], "drain_nat_ips": []},
    ],
    "port allocation": [
        MANUAL | {MAPPING: False, DYNAMIC: True},
        {MAPPING: True, DYNAMIC: False},
        {MAPPING: False, DYNAMIC: True, "min_ports_per_vm": 256, "max_ports_per_vm": 8192},
    ],
    "rules": [
        MANUAL | {MAPPING: False},
        {"rules": [nat_rule(0, "192.0.2.1", source_nat_active_ips=["nat-b", "spare"])]},
        {"rules": [nat_rule(65000, "192.0.2.1", source_nat_active_ips=["nat-b", "spare"])]},
        {"rules": [nat_rule(65000, "192.0.2.1", source_nat_active_ips=["nat-b"], source_nat_drain_ips=["spare"])]},
        {"rules": [nat_rule(65000, "192.0.2.1", source_nat_drain_ips=["nat-b"])]},
        {"rules": [nat_rule(n, f"192.0.2.{n}", source_nat_active_ips=[ip]) for n, ip in ((9, "spare"), (3, "nat-b"))]},
        {"rules": [nat_rule(100, "192.0.2.1")]},
        {"rules": [], "allow_widening": True},
    ],
    "endpoint types": [
        ALL | {"endpoint_types": [f"ENDPOINT_TYPE_{kind}"], "allow_replace": True}
        for kind in ("VM", "SWG", "MANAGED_PROXY_LB")
    ],
    "private": [
        {"type": "PRIVATE", "subnetworks": ["pool"], DYNAMIC: False, MAPPING: False, "min_ports_per_vm": 32},
        {"rules": [{"rule_number": 100, "match": HUB, "action": {"source_nat_active_ranges": ["pool"]}}]},
    ],
    "NAT64": [ALL | {"source_subnetwork_ip_ranges_to_nat64": "ALL_IPV6_SUBNETWORKS"}, {"nat64_subnetworks": ["apps"]}],
}
INTERNAL = {"address_type": "INTERNAL"}
ADDRESSES = {
    "regional": [{}, {"labels": {"a": "b"}}],
    "standard tier": [{"network_tier": "STANDARD"}],
    "chosen internal IP": [INTERNAL | {"subnetwork": "apps", "address": "10.0.4.2"}],
    "default subnetwork": [INTERNAL | {"purpose": "GCE_ENDPOINT"}],
    "shared by balancers": [INTERNAL | {"purpose": "SHARED_LOADBALANCER_VIP"}],
    "interconnect": [
        INTERNAL | {"purpose": "IPSEC_INTERCONNECT", "address": "192.168.1.0", "prefix_length": 29, "network": "main"}
    ],
    "external IPv6": [{"ip_version": "IPV6", "ipv6_endpoint_type": "NETLB", "subnetwork": "apps"}],
    "internal IPv6": [INTERNAL | {"ip_version": "IPV6", "subnetwork": "data"}],
    "global": [{"region": "global"}],
    "global IPv6": [{"region": "global", "ip_version": "IPV6"}],
    "peering": [INTERNAL | {"region": "global", "purpose": "VPC_PEERING", "prefix_length": 16, "network": "main"}],
    "Google APIs": [
        INTERNAL
        | {"region": "global", "purpose": "PRIVATE_SERVICE_CONNECT", "network": "main", "address": "100.100.1.2"}
    ],
}


@pytest.mark.parametrize(
    ("module", "steps"),
    [
        pytest.param(module, steps, id=f"{module}: {title}")
        for module, examples in ((RULE, RULES), (NAT, NATS), (ADDRESS, ADDRESSES))
        for title, steps in examples.items()
    ],
)
def test_each_step_is_accepted_and_converges(task, module, steps):
    common = {"name": "example", "network": "main"} if module == NAT else {"name": "example"}
    for step in steps:
        result = task.converge(module, **common | step)
        assert result["changed"], step
        assert module == NAT or not result.warned
