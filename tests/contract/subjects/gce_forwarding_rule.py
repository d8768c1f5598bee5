from hypothesis import strategies as st

from tests.contract import subject
from tests.resources.gce_scenes import HERE, everything, link

VOLATILE = ("id", "creationTimestamp", "selfLinkWithId", "fingerprint")


def read(sandbox):
    rules = everything(sandbox, "forwardingRules")
    return [{key: value for key, value in rule.items() if key not in VOLATILE} for rule in rules]


def tamper(sandbox):
    if rule := sandbox.gce.read("forwardingRules/web"):
        labels = {"labels": {"team": "intruders"}, "labelFingerprint": rule["labelFingerprint"]}
        sandbox.gce.write("setLabels", "forwardingRules/web", labels)


STORED = {
    "IPAddress": "203.0.113.10",
    "description": "The shop",
    "portRange": "80-80",
    "target": link("targetPools/web"),
    "sourceIpRanges": ["198.51.100.0/24"],
    "labels": {"team": "shop", "tier": "1"},
}


def unknown_when_new(rule):
    places = ["id", "creation_timestamp", "ip_address", "ip_addresses", "service_name", "base_forwarding_rule"]
    if rule["load_balancing_scheme"] is None:  # Google completes a Private Service Connect endpoint, or drops parts.
        places += ["psc_connection_id", "psc_connection_status", "service_directory_registrations"]
        places += ["description", "subnetwork", "no_automate_dns_zone"]
    return places


SUBJECT = subject.Subject(
    module="gce_forwarding_rule",
    identity={"name": "web"},
    settings={
        "description": "The shop",
        "ip_address": "web-ip",
        "port_range": "80",
        "target": "web",
        "source_ip_ranges": ["198.51.100.0/24"],
        "labels": {"team": "shop", "tier": "1"},
    },
    stored=STORED,
    respelled={
        "name": "web\n",
        "ip_address": "203.0.113.10",
        "ip_protocol": "tcp",
        "port_range": "80-80",
        "target": {"selfLink": f"https://compute.googleapis.com/compute/beta/{HERE}/targetPools/web"},
        "labels": {"tier": "1", "team": "shop"},
    },
    update={"target": "web-next", "source_ip_ranges": ["192.0.2.0/24"], "labels": {"team": "web"}},
    stored_after_update=STORED
    | {"target": link("targetPools/web-next"), "sourceIpRanges": ["192.0.2.0/24"], "labels": {"team": "web"}},
    fixed={"port_range": "443"},
    stored_after_replace=STORED | {"portRange": "443-443"},
    dangling={"target": "gone"},
    unknown={"create": unknown_when_new, "replace": unknown_when_new, "update": ["base_forwarding_rule"]},
    info={},
    read=read,
    tamper=tamper,
    tasks=st.builds(
        lambda kind, rest: kind | rest,
        st.sampled_from(
            [
                {},
                {"target": "web"},
                {"target": "web-next", "load_balancing_scheme": "EXTERNAL", "port_range": "80"},
                {"target": "web", "ip_address": "web-ip", "port_range": "8000-8080"},
                {"backend_service": "internal-api", "load_balancing_scheme": "INTERNAL", "all_ports": True},
                {
                    "backend_service": "internal-api",
                    "load_balancing_scheme": "INTERNAL",
                    "subnetwork": "apps",
                    "ports": [443, 80],
                },
            ]
        ),
        st.fixed_dictionaries(
            {},
            optional={
                "description": st.sampled_from(["", "one"]),
                "ip_protocol": st.sampled_from(["TCP", "UDP"]),
                "network_tier": st.sampled_from(["PREMIUM", "STANDARD"]),
                "allow_global_access": st.booleans(),
                "source_ip_ranges": st.sampled_from([[], ["192.0.2.0/24"]]),
                "labels": st.dictionaries(st.sampled_from(["a", "b", "c"]), st.sampled_from(["", "x", "1"])),
                "purge_labels": st.booleans(),
                "allow_replace": st.booleans(),
                "allow_widening": st.booleans(),
            },
        ),
    ),
)
