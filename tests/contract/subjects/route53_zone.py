from hypothesis import strategies as st

from tests.contract import subject
from tests.support.aws_clients import client

A = {"id": "vpc-0a1b2c3d4e5f60001", "region": "us-east-1"}
B = {"id": "vpc-0a1b2c3d4e5f60002", "region": "us-east-1"}
C = {"id": "vpc-0a1b2c3d4e5f60003", "region": "eu-west-1"}


def read(sandbox):
    route53 = client(sandbox, "route53")
    zones = []
    for zone in route53.list_hosted_zones()["HostedZones"]:
        zone_id = zone["Id"].removeprefix("/hostedzone/")
        vpcs = route53.get_hosted_zone(Id=zone_id).get("VPCs", [])
        tags = route53.list_tags_for_resource(ResourceType="hostedzone", ResourceId=zone_id)["ResourceTagSet"]
        zones.append(
            {
                "Name": zone["Name"],
                **zone["Config"],
                "VPCs": sorted(vpc["VPCId"] for vpc in vpcs),
                "Tags": {tag["Key"]: tag["Value"] for tag in tags.get("Tags", [])},
            }
        )
    return zones


def tamper(sandbox):
    route53 = client(sandbox, "route53")
    for zone in route53.list_hosted_zones()["HostedZones"]:
        route53.update_hosted_zone_comment(Id=zone["Id"], Comment="by hand")


SUBJECT = subject.Subject(
    module="route53_zone",
    identity={"zone": "corp.example.com", "vpcs": [A, B], "purge_vpcs": True},
    settings={"comment": "internal", "tags": {"team": "billing", "tier": "1"}},
    stored={
        "Name": "corp.example.com.",
        "PrivateZone": True,
        "Comment": "internal",
        "VPCs": [A["id"], B["id"]],
        "Tags": {"team": "billing", "tier": "1"},
    },
    respelled={"zone": "Corp.Example.COM.\n", "vpcs": [B, {"id": A["id"]}, A], "tags": {"tier": 1, "team": "billing"}},
    update={"vpcs": [A, C], "comment": "shared", "tags": {"team": "shipping"}},
    stored_after_update={"Comment": "shared", "VPCs": [A["id"], C["id"]], "Tags": {"team": "shipping"}},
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
            "tags": st.dictionaries(st.sampled_from(["a", "b", "c"]), st.sampled_from(["", "x", 1])),
            "purge_tags": st.booleans(),
            "wait": st.booleans(),
        },
    ),
)
