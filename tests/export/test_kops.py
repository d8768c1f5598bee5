"""For each resource that kops renders, the same input gives the same type and arguments."""

import re

from converge_sandbox.scaleway import LB_ID, WEB_BACKEND_ID
from tests.export.reading import frontend, nat, parsed, queue, resources_in, rule, zone
from tests.support.recordings import recording

# Ours say where a resource is, and mark a router, where kops leaves that to the provider.
OURS_ALONE = {"project", "region", "vpc_region"}
SCALEWAY_IDS = {"lb_id": LB_ID, "backend_id": WEB_BACKEND_ID}


def by_last_names(value):
    """Naming aside: kops refers to a neighbour by an expression, and we by a link, an id or an expression."""
    if isinstance(value, dict):
        return {key: item if key in ("policy", "tags") else by_last_names(item) for key, item in value.items()}
    if isinstance(value, list):
        return [by_last_names(item) for item in value]
    if isinstance(value, str) and (named := re.fullmatch(r"\$\{\w+\.(?:[\w-]+_(?=nat-))?([\w-]+)\.\w+\}", value)):
        return named[1]
    return value.rpartition("/")[2] if isinstance(value, str) else value


def equivalent_entry(kind, given):
    match kind:
        case "aws_sqs_queue":
            retention = given["message_retention_seconds"]
            return queue(given["name"], message_retention_period=retention, policy=given["policy"], tags=given["tags"])
        case "aws_route53_zone_association":
            return zone(hosted_zone_id=given["zone_id"], vpc_id=given["vpc_id"], lifecycle="exists_and_validates")
        case "google_compute_forwarding_rule":
            return rule(**given)
        case "google_compute_router":
            return nat(**given)
        case "google_compute_router_nat":
            options = {name: value for name, value in given.items() if name != "subnetwork"}
            return nat(**options, subnetworks=given["subnetwork"], network="main")
        case "scaleway_lb_frontend":
            return frontend(given["name"], inbound_port=given["inbound_port"], lb=LB_ID, backend=WEB_BACKEND_ID)


def test_every_recorded_resource_comes_out_the_same(export, refusal):
    recorded = recording("kops_terraform")
    assert len({theirs["type"] for theirs in recorded}) == 6
    for theirs in recorded:
        kind, expected = theirs["type"], by_last_names(theirs["arguments"])
        if any(len(value) > 63 for value in expected.get("labels", {}).values()):  # Google would refuse it too.
            assert "at most 63" in refusal({"it": rule(**expected)}, lookup=False)
            expected["labels"] = {key: value[:63] for key, value in expected["labels"].items()}
        result = export({"it": equivalent_entry(kind, expected)}, lookup=False, gcp={"region": "us-test1"})
        [ours] = [body for address, body in resources_in(result).items() if address.startswith(f"{kind}.")]
        if "policy" in ours:
            document = result["content"].partition("jsonencode(")[2].partition("\n  })")[0]
            ours["policy"] = parsed(f"policy = {document}\n}}\n")["policy"]
        extra = OURS_ALONE | ({"description"} if kind == "google_compute_router" else set())
        ours = {name: value for name, value in by_last_names(ours).items() if name in expected or name not in extra}
        assert ours == expected | (SCALEWAY_IDS if kind == "scaleway_lb_frontend" else {}), theirs["name"]
