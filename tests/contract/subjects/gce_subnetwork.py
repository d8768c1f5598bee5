from hypothesis import strategies as st

from tests.contract import subject
from tests.faults.random_resources.drawing import one_of, options
from tests.resources.gce_scenes import PROJECT, link, patch, settings_of_all

SEEDED = ("default", "apps", "data", "proxies", "global-proxies")
PODS = {"range_name": "pods", "ip_cidr_range": "10.12.0.0/16"}
MOVED_PODS = PODS | {"ip_cidr_range": "10.13.0.0/16"}
SERVICES = {"range_name": "services", "ip_cidr_range": "10.14.0.0/20"}
STORED = {
    "network": link("global/networks/main"),
    "ipCidrRange": "10.8.0.0/24",
    "secondaryIpRanges": [{"rangeName": "pods", "ipCidrRange": "10.12.0.0/16"}],
    "privateIpGoogleAccess": True,
}
PREFIXES = ["internal_ipv6_prefix", "external_ipv6_prefix"]

SUBJECT = subject.Subject(
    module="gce_subnetwork",
    identity={"name": "cluster"},
    settings={
        "network": "main",
        "ip_cidr_range": "10.8.0.0/24",
        "secondary_ip_ranges": [PODS],
        "private_ip_google_access": True,
    },
    stored=STORED,
    respelled={
        "network": {"selfLink": f"https://compute.googleapis.com/compute/beta/{PROJECT}/global/networks/main"},
        "ip_cidr_range": " 10.8.0.0/255.255.255.0",
        "private_ip_google_access": "yes",
        "purpose": "private",
        "stack_type": "IPV4_ONLY",
        "log_config": {},
    },
    update={
        "ip_cidr_range": "10.8.0.0/20",
        "secondary_ip_ranges": [MOVED_PODS],
        "private_ip_google_access": False,
        "log_config": {"enable": True},
    },
    stored_after_update=STORED
    | {
        "ipCidrRange": "10.8.0.0/20",
        "secondaryIpRanges": [{"rangeName": "pods", "ipCidrRange": "10.13.0.0/16"}],
        "privateIpGoogleAccess": False,
        "enableFlowLogs": True,
    },
    fixed={"network": "default"},
    dangling={"network": "gone"},
    unknown={"create": ["id", "creation_timestamp", *PREFIXES], "update": PREFIXES},
    never_reset=frozenset({"secondary_ip_ranges"}),
    info={"name": "cluster"},
    read=lambda sandbox: settings_of_all(sandbox, "subnetworks", *SEEDED),
    tamper=lambda sandbox: patch(sandbox, "subnetworks/cluster", secondaryIpRanges=[]),
    tasks=options(
        {"network": "main"},
        {"network": "main", "stack_type": "IPV4_ONLY"},
        {"network": "main", "stack_type": "IPV4_IPV6", "ipv6_access_type": "EXTERNAL"},
        {"stack_type": "IPV4_IPV6", "ipv6_access_type": "INTERNAL"},
        ip_cidr_range=one_of("10.8.0.0/24", "10.8.0.0/20", "10.8.0.0/13", "10.0.0.0/24"),
        secondary_ip_ranges=one_of([], [PODS], [SERVICES, PODS], [MOVED_PODS, SERVICES]),
        private_ip_google_access=st.booleans(),
        log_config=one_of({}, {"enable": True}, {"flow_sampling": 0, "filter_expr": "true"}, {"filter_expr": ""}),
    ),
)
