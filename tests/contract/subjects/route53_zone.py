from hypothesis import strategies as st

from tests.contract import subject
from tests.support.records import SUBJECTS_DOMAIN
from tests.support.zones import A, B, C, Zones


def read(sandbox):
    zones = Zones(sandbox)
    stored = [(zone_id, zones.api.get_hosted_zone(Id=zone_id)["HostedZone"]) for zone_id in zones.ids()]
    return [
        {"Name": zone["Name"], **zone["Config"], "VPCs": zones.vpcs(zone_id), "Tags": zones.tags(zone_id)}
        for zone_id, zone in stored
        if not zone["Name"].endswith(f".{SUBJECTS_DOMAIN}.")
    ]


def tamper(sandbox):
    zones = Zones(sandbox)
    for zone_id in zones.ids():
        zones.api.update_hosted_zone_comment(Id=zone_id, Comment="by hand")


SUBJECT = subject.Subject(
    module="route53_zone",
    identity={"zone": "corp.example.com", "vpcs": [A, B], "purge_vpcs": True},
    settings={"comment": "internal", "tags": {"team": "billing", "tier": "1"}},
    stored={
        "Name": "corp.example.com.",
        "PrivateZone": True,
        "Comment": "internal",
        "VPCs": [A, B],
        "Tags": {"team": "billing", "tier": "1"},
    },
    respelled={
        "zone": "Corp.Example.COM.\n",
        "vpcs": [B, {"id": A["id"]}, A],
        "tags": {"tier": "1", "team": "billing"},
    },
    update={"vpcs": [A, C], "comment": "shared", "tags": {"team": "shipping"}},
    stored_after_update={"Comment": "shared", "VPCs": [A, C], "Tags": {"team": "shipping"}},
    dangling={"vpcs": [A, A | {"id": "vpc-0deadbeef00000000"}]},
    unknown={"create": ["zone_id", "arn", "name_servers"]},
    info={},
    read=read,
    tamper=tamper,
    tasks=st.fixed_dictionaries(
        {},
        optional={
            # All share a VPC with the identity, so all mean the same zone.
            "vpcs": st.sampled_from([[A], [B, A], [A, C], [C, B, A]]),
            "purge_vpcs": st.booleans(),
            "comment": st.sampled_from(["", "one", "two <&>"]),
            "dnssec": st.booleans(),
            "tags": st.dictionaries(st.sampled_from(["a", "b", "c"]), st.sampled_from(["", "x", "1"])),
            "purge_tags": st.booleans(),
            "wait": st.booleans(),
        },
    ),
)
