"""Reads an export back, with parsers that are not ours."""

import json

import hcl2


def parsed(content):
    options = hcl2.SerializationOptions(strip_string_quotes=True, explicit_blocks=False, with_comments=False)
    return hcl2.loads(content, serialization_options=options)


def resources_in(result):
    """The arguments by address, in either format."""
    if result["content"].startswith("{"):
        return json.loads(result["content"])["Resources"]
    declared = parsed(result["content"]).get("resource", [])
    return {f"{kind}.{name}": body for one in declared for kind, named in one.items() for name, body in named.items()}


def imports_in(result):
    return {one["to"].strip("${}"): one["id"] for one in parsed(result["content"]).get("import", [])}


def queue(name="orders", **options):
    return {"sqs_queue": {"name": name, **options}}


def zone(name="example.com", **options):
    return {"route53_zone": {"zone": name, **options}}


def rule(name="web", **options):
    return {"gce_forwarding_rule": {"name": name, **options}}


def nat(name="egress", **options):
    return {"gce_router_nat": {"name": name, **options}}


def frontend(name="www", **options):
    return {"scw_lb_frontend": {"lb": "demo", "name": name, "backend": "web", "inbound_port": 443, **options}}


def ref(path):
    return {"$ref": path}


def allowing(**condition):
    statement = {"Effect": "Allow", "Principal": "*", "Action": "sqs:SendMessage", "Resource": "*"}
    return {"Version": "2012-10-17", "Statement": [statement | {"Condition": {"StringLike": condition}}]}
