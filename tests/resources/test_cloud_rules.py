"""Our copies of AWS's and Scaleway's rules: held only against changes, and lifted by cloud_rules: warn."""

import json

import pytest

from converge_sandbox.aws.sqs import policy as emulated_policy
from converge_sandbox.scaleway import SITE_CERTIFICATE_ID
from converge_sandbox.scaleway import acls as emulated_acls
from tests.resources.scw_support import ADMIN, DENY, TO_HTTPS, WWW, stored
from tests.support.aws_clients import client
from tests.support.scaleway_client import Api
from tests.support.tasks import UNKNOWN
from tests.support.zones import NAME, A, B, record

QUEUE, ZONE, FRONTEND = "sqs_queue", "route53_zone", "scw_lb_frontend"
USUAL = {QUEUE: {"name": "orders"}, ZONE: {"zone": NAME}, FRONTEND: WWW}
LEFT_TO_THE_CLOUD = "the request is sent anyway"
ARN = "arn:aws:sqs:us-east-1:123456789012:"
SEND = {"Effect": "Allow", "Principal": {"AWS": "111122223333"}, "Action": "sqs:SendMessage"}
LONG_POLICY = {"Statement": [SEND | {"Sid": f"s{number}"} for number in range(21)]}
MANY_TAGS = dict.fromkeys(map(str, range(51)), "")
MANY_SUBNETS = DENY | {"match": {"ip_subnet": [f"10.0.0.{number}" for number in range(61)]}}
SEE_OTHER = TO_HTTPS | {"action": {"type": "redirect", "redirect": {"type": "scheme", "target": "https", "code": 300}}}
TLS_ON_80 = {"inbound_port": 80, "certificate_ids": [SITE_CERTIFICATE_ID]}

RULES = [
    (QUEUE, {"name": "q" * 81}),
    (QUEUE, {"delay_seconds": 901}),
    (QUEUE, {"maximum_message_size": 2**21}),
    (QUEUE, {"content_based_deduplication": True}),
    (QUEUE, {"queue_type": "fifo", "fifo_throughput_limit": "perMessageGroupId"}),
    (QUEUE, {"policy": LONG_POLICY}),
    (QUEUE, {"policy": {"Version": "2030-01-01", "Statement": SEND}}),
    (QUEUE, {"policy": {"Statement": SEND | {"Action": "SendMessage"}}}),
    (QUEUE, {"redrive_policy": {"deadLetterTargetArn": f"{ARN}dead", "maxReceiveCount": 1001}}),
    (QUEUE, {"redrive_policy": {"deadLetterTargetArn": f"{ARN}dead"}}),
    (QUEUE, {"queue_type": "fifo", "redrive_policy": {"deadLetterTargetArn": f"{ARN}dead", "maxReceiveCount": 1}}),
    (QUEUE, {"redrive_allow_policy": {"redrivePermission": "byQueue", "sourceQueueArns": [f"{ARN}q"] * 11}}),
    *((QUEUE, {"tags": tags}) for tags in (MANY_TAGS, {"a": "b,c"}, {"a": "x" * 257}, {"aws:a": "b"})),
    (ZONE, {"zone": "com"}),
    (ZONE, {"comment": "x" * 257}),
    (ZONE, {"dnssec": True}),
    (ZONE, {"vpcs": [A], "dnssec": True}),
    (ZONE, {"tags": MANY_TAGS}),
    (FRONTEND, {"inbound_port": 65536}),
    (FRONTEND, TLS_ON_80),
    (FRONTEND, {"backend": "tcp", "acls": [ADMIN]}),
    (FRONTEND, {"acls": [MANY_SUBNETS]}),
    (FRONTEND, {"acls": [SEE_OTHER]}),
]
SAFETY = [
    (QUEUE, {"policy": LONG_POLICY | {"Statement": [*LONG_POLICY["Statement"], SEND | {"Resource": []}]}}),
    (QUEUE, {"policy": {"Statement": SEND | {"Conditions": {}}}}),
    (QUEUE, {"redrive_allow_policy": {"redrivePermission": "byQueue", "sourceQueueArns": []}}),
    (QUEUE, {"redrive_allow_policy": {"redrivePermission": "allowAll", "sourceQueueArns": [f"{ARN}q"]}}),
    (QUEUE, {"kms_master_key_id": "False"}),
    (ZONE, {"vpcs": []}),
    (ZONE, {"zone": "full.example.com", "state": "absent"}),
    (ZONE, {"zone": "linked.example.com", "state": "absent", "force": True}),
    (ZONE, {"zone": "full.example.com", "delegation_set_id": "NOTHER"}),
    (FRONTEND, {"acls": [DENY | {"match": {"ip_subnet": []}}]}),
    (FRONTEND, {"inbound_port": 1}),
]


def brief(value):
    return str(value)[:50]


@pytest.mark.parametrize(("module", "options"), RULES, ids=brief)
def test_a_rule_refuses_or_is_left_to_the_cloud(task, module, options):
    task(QUEUE, name="dead")
    options = USUAL[module] | options | {"wait_timeout": 2}
    task.refused(module, **options)
    assert LEFT_TO_THE_CLOUD in task(module, check=True, **options, cloud_rules="warn").warned
    refused = task.attempt(module, **options, cloud_rules="warn")
    is_withdrawn = "The new frontend was deleted again" in refused["msg"] and "DeleteFrontend" in refused.writes
    assert is_withdrawn or f"{refused.writes[-1]} failed" in refused["msg"]
    assert refused["failed"]


def test_every_broken_rule_has_its_warning(task):
    result = task(ZONE, check=True, zone="com", dnssec=True, tags={"a": "b,c"}, cloud_rules="warn")
    assert result.warned.count(LEFT_TO_THE_CLOUD) == 3


def test_a_vpc_in_another_partition_is_left_to_the_cloud(task):
    options = {"zone": NAME, "vpcs": [A, B | {"region": "cn-north-1"}], "cloud_rules": "warn"}
    assert LEFT_TO_THE_CLOUD in task(ZONE, check=True, **options).warned


def test_a_rule_that_the_cloud_has_dropped_no_longer_stands_in_the_way(task, sandbox, zones):
    sandbox.aws.quirks.limits_zone_tags = sandbox.scaleway.quirks.certificates_on_port_80_refused = False
    assert zones.tags(task.converge(ZONE, zone=NAME, tags=MANY_TAGS, cloud_rules="warn")["zone_id"]) == MANY_TAGS
    task.converge(FRONTEND, **WWW | TLS_ON_80, timeout_client=2**31 - 1, cloud_rules="warn")
    assert stored(sandbox).items() >= TLS_ON_80.items()


@pytest.mark.parametrize(("module", "options"), SAFETY, ids=brief)
def test_warn_lifts_no_safety_refusal(task, sandbox, zones, module, options):
    zones.add_records(zones.create(name="full.example.com"), record("www.full"))
    sandbox.aws.zone(zones.create(name="linked.example.com")).linked_service = "servicediscovery.amazonaws.com"
    Api(sandbox).frontend(name="other", inbound_port=1)
    options = USUAL[module] | options
    assert task.refused(module, **options, cloud_rules="warn") == task.refused(module, **options)


def test_what_a_queue_already_has_breaks_no_rule(task, sandbox, monkeypatch):
    monkeypatch.setattr(emulated_policy, "_check_quotas", lambda policy: None)
    sandbox.aws.quirks.reserves_aws_tags = False
    tags = {"aws:cloudformation:stack-name": "shop"}
    client(sandbox, "sqs").create_queue(QueueName="orders", Attributes={"Policy": json.dumps(LONG_POLICY)}, tags=tags)
    result = task.converge(QUEUE, name="orders", policy=LONG_POLICY, tags=tags | {"team": "shop"})
    assert (result.changes.keys(), result.warned) == ({"tags"}, "")


def test_what_a_frontend_already_has_breaks_no_rule(task, monkeypatch):
    monkeypatch.setattr(emulated_acls, "MAX_SUBNETS", 100)
    task(FRONTEND, **WWW, acls=[MANY_SUBNETS], cloud_rules="warn")
    assert task.converge(FRONTEND, **WWW, acls=[MANY_SUBNETS, ADMIN]).warned == ""


@pytest.mark.parametrize(
    ("module", "options"),
    [
        (QUEUE, {"name": UNKNOWN, "policy": LONG_POLICY}),
        (ZONE, {"zone": UNKNOWN, "tags": MANY_TAGS}),
        (FRONTEND, {"lb": UNKNOWN} | TLS_ON_80),
    ],
    ids=brief,
)
def test_a_rule_holds_for_a_resource_whose_name_is_not_known_yet(task, module, options):
    assert task.attempt(module, check=True, **USUAL[module] | options)["failed"]
    assert LEFT_TO_THE_CLOUD in task(module, check=True, **USUAL[module] | options, cloud_rules="warn").warned
