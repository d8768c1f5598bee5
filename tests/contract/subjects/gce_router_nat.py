from hypothesis import strategies as st

from tests.contract import subject
from tests.resources.gce_scenes import HERE, everything, link


def read(sandbox):
    """A router without a NAT shows as an entry too, so that one left behind is noticed."""
    routers = everything(sandbox, "routers")
    return [nat | {"router": router["name"]} for router in routers for nat in router.get("nats", [{}])]


def tamper(sandbox):
    if nats := (sandbox.gce.read("routers/egress") or {}).get("nats"):
        sandbox.gce.write("patch", "routers/egress", {"nats": [nat | {"udpIdleTimeoutSec": 7} for nat in nats]})


STORED = {
    "router": "egress",
    "natIpAllocateOption": "MANUAL_ONLY",
    "natIps": [link("addresses/nat-a")],
    "subnetworks": [{"name": link("subnetworks/apps"), "sourceIpRangesToNat": ["PRIMARY_IP_RANGE"]}],
    "udpIdleTimeoutSec": 60,
    "logConfig": {"enable": True, "filter": "ERRORS_ONLY"},
}
NEW = ["tcp_time_wait_timeout_sec", "auto_network_tier"]

SUBJECT = subject.Subject(
    module="gce_router_nat",
    identity={"name": "egress"},
    settings={
        "network": "main",
        "nat_ips": ["nat-a"],
        "subnetworks": [{"name": "apps", "source_ip_ranges_to_nat": ["PRIMARY_IP_RANGE"]}],
        "udp_idle_timeout_sec": 60,
        "log_config": {"enable": True, "filter": "ERRORS_ONLY"},
    },
    stored=STORED,
    respelled={
        "router": f"{HERE}/routers/egress",
        "network": {"selfLink": link("global/networks/main")},
        "nat_ips": ["203.0.113.21"],
        "subnetworks": [{"name": f"{HERE}/subnetworks/apps", "source_ip_ranges_to_nat": "PRIMARY_IP_RANGE"}],
        "udp_idle_timeout_sec": "60",
        "icmp_idle_timeout_sec": 30,
        "log_config": {"enable": "yes"},
    },
    update={"nat_ips": ["nat-a", "nat-b"], "udp_idle_timeout_sec": 120},
    stored_after_update=STORED
    | {"natIps": [link("addresses/nat-a"), link("addresses/nat-b")], "udpIdleTimeoutSec": 120},
    fixed={"endpoint_types": ["ENDPOINT_TYPE_SWG"]},
    stored_after_replace=STORED | {"endpointTypes": ["ENDPOINT_TYPE_SWG"]},
    dangling={"nat_ips": ["gone"]},
    unknown={"create": NEW, "replace": NEW, "update": ["auto_network_tier"]},
    never_reset=frozenset({"nat_ips"}),
    info={},
    read=read,
    tamper=tamper,
    tasks=st.fixed_dictionaries(
        {"network": st.just("main")},
        optional={
            "nat_ip_allocate_option": st.sampled_from(["AUTO_ONLY", "MANUAL_ONLY"]),
            "nat_ips": st.sampled_from([["nat-a"], ["nat-b", "nat-a"]]),
            "drain_nat_ips": st.sampled_from([[], ["nat-b"]]),
            "auto_network_tier": st.sampled_from(["PREMIUM", "STANDARD"]),
            "subnetworks": st.sampled_from([["apps"], ["data", "apps"]]),
            "endpoint_types": st.sampled_from([["ENDPOINT_TYPE_VM"], ["ENDPOINT_TYPE_SWG"]]),
            "enable_dynamic_port_allocation": st.booleans(),
            "min_ports_per_vm": st.sampled_from([32, 64, 100]),
            "max_ports_per_vm": st.sampled_from([64, 65536]),
            "tcp_time_wait_timeout_sec": st.sampled_from([30, 120]),
            "log_config": st.sampled_from([{}, {"enable": True}, {"filter": "ERRORS_ONLY"}]),
            "allow_replace": st.booleans(),
        },
    ),
)
