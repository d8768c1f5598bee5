"""An empty value or a reset never picks another zone, opens a queue or loses what it holds."""

import json

import pytest
import yaml

from tests.support.aws_clients import client
from tests.support.queues import stored_queues
from tests.support.records import Zone, rrset
from tests.support.zones import NAME, A, B

QUEUE, ZONE, RECORD, RECORDS = "sqs_queue", "route53_zone", "route53_record", "route53_records"
ORDERS = {"name": "orders"}
ALLOW = {"Effect": "Allow", "Principal": {"AWS": "111122223333"}, "Action": "sqs:SendMessage"}
DENY = {"Effect": "Deny", "Principal": "*", "Action": "sqs:*", "Condition": {"Bool": {"aws:SecureTransport": "false"}}}
REDRIVE = {"deadLetterTargetArn": "arn:aws:sqs:us-east-1:123456789012:dead", "maxReceiveCount": 5}
RESTRICTIONS = {
    "policy": ("Policy", {"Statement": [ALLOW, DENY]}),
    "redrive_allow_policy": ("RedriveAllowPolicy", {"redrivePermission": "denyAll"}),
    "kms_master_key_id": ("KmsMasterKeyId", "alias/orders"),
}
WWW = {"record": f"www.{NAME}", "type": "A"}
EMPTY = [None, "", [], {}]


@pytest.mark.parametrize("empty", EMPTY, ids=repr)
@pytest.mark.parametrize(
    ("module", "options", "names"),
    [
        (ZONE, {"state": "absent", "force": True}, ["vpc_id", "vpcs", "vpc_region", "private", "hosted_zone_id"]),
        (RECORD, WWW | {"state": "absent"}, ["vpc_id", "private_zone", "hosted_zone_id", "identifier"]),
        (RECORDS, {"records": [], "purge_records": True, "force": True}, ["vpc_id", "private_zone", "ignore_records"]),
        (f"{ZONE}_info", {}, ["zone", "vpc_id", "private", "hosted_zone_id"]),
        (f"{RECORD}_info", {}, ["vpc_id", "record", "type", "identifier"]),
    ],
)
def test_an_empty_value_does_not_reach_the_public_zone(task, sandbox, module, options, names, empty):
    public = Zone(sandbox)
    public.add(rrset("www"))
    for name in names:
        assert f"{name} is " in task.refused(module, **{"zone": NAME} | options | {name: empty})
    assert public.sets() == [rrset("www")]


@pytest.mark.parametrize(
    ("option", "empty"),
    [
        *((option, empty) for option in RESTRICTIONS for empty in EMPTY),
        ("policy", "{ }"),
        ("redrive_allow_policy", "{}"),
    ],
    ids=repr,
)
def test_a_restriction_is_emptied_only_with_allow_widening(task, sandbox, option, empty):
    attribute, value = RESTRICTIONS[option]
    assert "allow_widening" in task.refused(QUEUE, **ORDERS, **{option: empty})
    task(QUEUE, **ORDERS, **{option: value})
    assert "allow_widening" in task.refused(QUEUE, **ORDERS, **{option: empty})
    task.converge(QUEUE, **ORDERS, **{option: empty}, allow_widening=True)
    assert attribute not in stored_queues(sandbox)[0]
    assert not task(QUEUE, **ORDERS, **{option: empty})["changed"]


@pytest.mark.parametrize("option", RESTRICTIONS)
def test_a_restriction_is_reset_only_with_allow_widening(task, sandbox, option):
    attribute, value = RESTRICTIONS[option]
    task(QUEUE, **ORDERS, **{option: value})
    assert f"would reset {option}" in task.refused(QUEUE, **ORDERS, omitted="reset")
    task.converge(QUEUE, **ORDERS, omitted="reset", allow_widening=True)
    assert attribute not in stored_queues(sandbox)[0]


@pytest.mark.parametrize(("option", "value"), [("policy", {"Statement": ALLOW}), ("redrive_policy", REDRIVE)])
def test_a_document_that_denies_nothing_is_removed_by_braces_and_not_by_an_empty_file(task, sandbox, option, value):
    task(QUEUE, name="dead")
    task(QUEUE, **ORDERS, **{option: value})
    for blank in ("", "\ufeff\r\n"):
        assert f"{option} is empty, as from an empty file" in task.refused(QUEUE, **ORDERS, **{option: blank})
    assert not task(QUEUE, **ORDERS, **{option: None})["changed"]
    task.converge(QUEUE, **ORDERS, **{option: {}})
    assert not [name for name in stored_queues(sandbox)[1] if name.endswith("Policy")]


def test_a_new_comparison_with_empty_text_needs_allow_widening(task, sandbox):
    statement = ALLOW | {"Condition": {"StringNotEquals": {"aws:PrincipalTag/team": ["", "a"]}}}
    assert "StringNotEquals aws:PrincipalTag/team" in task.refused(QUEUE, **ORDERS, policy={"Statement": statement})
    task.converge(QUEUE, **ORDERS, policy={"Statement": statement}, allow_widening=True)
    task.converge(QUEUE, **ORDERS, policy={"Statement": [statement, DENY]})
    assert len(json.loads(stored_queues(sandbox)[0]["Policy"])["Statement"]) == 2


@pytest.mark.parametrize(
    ("days", "has_messages", "is_refused"), [(14, True, True), (14, False, False), (1, True, False)]
)
def test_a_reset_does_not_shorten_the_life_of_messages(task, sandbox, days, has_messages, is_refused):
    url = task(QUEUE, **ORDERS, message_retention_period=days * 86400)["queue_url"]
    if has_messages:
        client(sandbox, "sqs").send_message(QueueUrl=url, MessageBody="order")
    if is_refused:
        assert "Write the value" in task.refused(QUEUE, **ORDERS, omitted="reset", allow_widening=True)
    task.converge(QUEUE, **ORDERS, omitted="reset", **({"message_retention_period": 345600} if is_refused else {}))
    assert stored_queues(sandbox)[0]["MessageRetentionPeriod"] == "345600"


def test_a_reset_keeps_signing_and_vpcs(task, sandbox, zones):
    signed, private = zones.create_signed(), zones.create(A, B)
    for zone_id in (signed, private):
        task.converge(ZONE, hosted_zone_id=zone_id, omitted="reset", allow_widening=True, purge_vpcs=True)
    assert (sandbox.aws.zone(signed).signing, zones.vpcs(private)) == ("SIGNING", [A, B])


def test_discovered_queues_can_be_created_on_an_empty_account(task, sandbox):
    condition = {"Condition": {"StringEquals": {"aws:SourceVpc": ""}}}
    task(QUEUE, name="plain")
    task(QUEUE, name="bare", sqs_managed_sse_enabled=False)
    task(QUEUE, name="strict", **{option: value for option, (_attribute, value) in RESTRICTIONS.items()})
    task(QUEUE, name="blank", policy={"Statement": ALLOW | condition}, allow_widening=True)
    resources = yaml.safe_load(task("export", discover={"kinds": [QUEUE]}, format="stack")["content"])[
        "stack_resources"
    ]
    task("stack", resources=resources, state="absent")
    task.converge("stack", resources=resources)
    assert len(stored_queues(sandbox)) == 4
