from hypothesis import strategies as st

from tests.contract import subject
from tests.resources.gce_scenes import HERE, everything, link

SEEDED = ("web-ip", "nat-a", "nat-b")


def read(sandbox):
    ours = [address for address in everything(sandbox, "addresses") if address["name"] not in SEEDED]
    return [{key: one[key] for key in one.keys() - {"id", "creationTimestamp"}} for one in ours]


def tamper(sandbox):
    if address := sandbox.gce.read("addresses/inside"):
        labels = {"labels": {"team": "intruders"}, "labelFingerprint": address["labelFingerprint"]}
        sandbox.gce.write("setLabels", "addresses/inside", labels)


STORED = {
    "address": "10.0.0.9",
    "addressType": "INTERNAL",
    "subnetwork": link("subnetworks/apps"),
    "description": "The API",
    "labels": {"team": "shop", "tier": "1"},
}
NEW = ["id", "creation_timestamp", "address", "status", "users"]

SUBJECT = subject.Subject(
    module="gce_address",
    identity={"name": "inside"},
    settings={
        "address": "10.0.0.9",
        "address_type": "INTERNAL",
        "subnetwork": "apps",
        "description": "The API",
        "labels": {"team": "shop", "tier": "1"},
    },
    stored=STORED,
    respelled={
        "name": "inside\n",
        "address": "10.0.0.9/32",
        "address_type": "internal",
        "purpose": "gce_endpoint",
        "network_tier": "PREMIUM",
        "ip_version": "ipv4",
        "subnetwork": {"selfLink": f"https://compute.googleapis.com/compute/beta/{HERE}/subnetworks/apps"},
        "labels": {"tier": "1", "team": "shop"},
    },
    update={"labels": {"team": "web"}},
    stored_after_update=STORED | {"labels": {"team": "web"}},
    fixed={"purpose": "SHARED_LOADBALANCER_VIP"},
    stored_after_replace=STORED | {"purpose": "SHARED_LOADBALANCER_VIP"},
    dangling={"subnetwork": "gone"},
    unknown={"create": NEW, "replace": NEW, "update": ["status", "users"]},
    info={"name": "inside"},
    read=read,
    tamper=tamper,
    tasks=st.builds(
        lambda kind, rest: kind | rest,
        st.sampled_from(
            [
                {},
                {"address_type": "EXTERNAL"},
                {"address_type": "EXTERNAL", "network_tier": "STANDARD"},
                {"address_type": "INTERNAL", "subnetwork": "data"},
                {"address_type": "INTERNAL", "subnetwork": "apps", "purpose": "SHARED_LOADBALANCER_VIP"},
                {"address_type": "INTERNAL", "subnetwork": "apps", "address": "10.0.16.5"},
            ]
        ),
        st.fixed_dictionaries(
            {},
            optional={
                "description": st.sampled_from(["", "one"]),
                "labels": st.dictionaries(st.sampled_from(["a", "b", "c"]), st.sampled_from(["", "x", "1"])),
                "purge_labels": st.booleans(),
                "allow_replace": st.booleans(),
            },
        ),
    ),
)
