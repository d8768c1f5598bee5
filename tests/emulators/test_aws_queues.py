import json
from functools import partial

import pytest
from botocore.exceptions import ClientError

from tests.support.aws_clients import client, error_code

FIFO = {"FifoQueue": "true"}
KEY = {"KmsMasterKeyId": "alias/orders"}
SSE = "SqsManagedSseEnabled"
SEND = {"Effect": "Allow", "Action": "sqs:SendMessage"}
NOT_FOUND = "AWS.SimpleQueueService.NonExistentQueue"
BAD_NAME, BAD_VALUE, BAD_PARAMETER = "InvalidAttributeName", "InvalidAttributeValue", "InvalidParameterValue"


def arn(name, region="us-east-1"):
    return f"arn:aws:sqs:{region}:123456789012:{name}"


def policy(*statements):
    return {"Policy": json.dumps({"Statement": statements})}


def redrive(target, count=5):
    return {"RedrivePolicy": json.dumps({"deadLetterTargetArn": target, "maxReceiveCount": count})}


def allow(permission, sources=None):
    return {"RedriveAllowPolicy": json.dumps({"redrivePermission": permission, "sourceQueueArns": sources})}


def create(sqs, name="orders", attributes=None, **options):
    return sqs.create_queue(QueueName=name, Attributes=attributes or {}, **options)["QueueUrl"]


def read(sqs, url):
    return sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]


@pytest.fixture
def sqs(sandbox):
    sqs = client(sandbox, "sqs")
    create(sqs, "dlq")
    return sqs


@pytest.mark.parametrize(
    ("attributes", "code"),
    [
        ({"DelaySeconds": "901"}, BAD_VALUE),
        ({"MessageRetentionPeriod": "59"}, BAD_VALUE),
        ({"VisibilityTimeout": "soon"}, BAD_VALUE),
        ({"Colour": "red"}, BAD_NAME),
        ({"FifoQueue": "false"}, BAD_NAME),
        ({"ContentBasedDeduplication": "false"}, BAD_NAME),
        (KEY | {SSE: "true"}, BAD_NAME),
        ({"Policy": "not json"}, BAD_VALUE),
        ({"Policy": "{}"}, BAD_VALUE),
        (policy({"Colour": "red"}), BAD_VALUE),
        (policy(SEND | {"Principal": {"AWS": "bob"}}), BAD_VALUE),
        (policy(*[SEND] * 21), "OverLimit"),
        (policy(SEND | {"Sid": "x" * 8192}), "OverLimit"),
        ({"RedrivePolicy": "{}"}, BAD_PARAMETER),
        (redrive(arn("dlq"), 5000), BAD_PARAMETER),
        (redrive(arn("missing")), BAD_PARAMETER),
        (redrive(arn("dlq.fifo")), BAD_PARAMETER),
        (redrive(arn("closed")), BAD_PARAMETER),
        (allow("sometimes"), BAD_PARAMETER),
        (allow("byQueue"), BAD_PARAMETER),
        (allow("denyAll", [arn("a")]), BAD_PARAMETER),
        (allow("byQueue", [arn(n) for n in range(11)]), BAD_PARAMETER),
    ],
)
def test_bad_attributes_are_refused_on_create_and_update_alike(sqs, attributes, code):
    create(sqs, "dlq.fifo", FIFO)
    create(sqs, "closed", allow("byQueue", [arn("other")]))
    url = create(sqs)
    before = read(sqs, url)
    assert error_code(sqs.set_queue_attributes, QueueUrl=url, Attributes=attributes) == code
    assert error_code(create, sqs, "new", attributes) == code
    assert read(sqs, url) == before
    assert error_code(sqs.get_queue_url, QueueName="new") == NOT_FOUND


@pytest.mark.parametrize(
    ("name", "attributes", "code"),
    [
        ("jobs.fifo", {}, BAD_PARAMETER),
        ("jobs", FIFO, BAD_PARAMETER),
        ("bad name", {}, BAD_PARAMETER),
        ("x" * 76 + ".fifo", FIFO, BAD_PARAMETER),
        ("jobs.fifo", FIFO | {"FifoThroughputLimit": "perMessageGroupId"}, BAD_VALUE),
        ("dlq", {"DelaySeconds": "1"}, "QueueAlreadyExists"),
    ],
)
def test_create_is_refused(sqs, name, attributes, code):
    assert error_code(create, sqs, name, attributes) == code


def test_create_returns_an_existing_queue_when_what_is_sent_matches(sqs):
    url = create(sqs, attributes={"DelaySeconds": "5"} | policy(SEND))
    assert create(sqs, attributes=policy(SEND)) == url


def test_an_empty_update_is_refused(sqs):
    assert error_code(sqs.set_queue_attributes, QueueUrl=create(sqs), Attributes={}) == "MissingParameter"


def test_fifo_settings_are_checked_as_merged(sqs):
    url = create(sqs, "jobs.fifo", FIFO | {"DeduplicationScope": "messageGroup"})
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"FifoThroughputLimit": "perMessageGroupId"})
    assert error_code(sqs.set_queue_attributes, QueueUrl=url, Attributes={"DeduplicationScope": "queue"}) == BAD_VALUE


@pytest.mark.parametrize(
    ("quirk", "start", "update", "expected"),
    [
        (None, {}, KEY, KEY | {SSE: "false", "KmsDataKeyReusePeriodSeconds": "300"}),
        (None, KEY, {"KmsMasterKeyId": ""}, {"KmsMasterKeyId": None, SSE: "false"}),
        (None, KEY, {"KmsMasterKeyId": "", SSE: "true"}, {"KmsMasterKeyId": None, SSE: "true"}),
        (None, {"KmsDataKeyReusePeriodSeconds": "60"}, KEY, {"KmsDataKeyReusePeriodSeconds": "300"}),
        (
            None,
            policy(SEND),
            {"DelaySeconds": "1"},
            {"Policy": '{"Version":"2008-10-17","Statement":[{"Effect":"Allow","Action":"sqs:SendMessage"}]}'},
        ),
        (None, policy(SEND), {"Policy": ""}, {"Policy": None}),
        (
            None,
            redrive(arn("dlq"), "5"),
            {"DelaySeconds": "1"},
            {"RedrivePolicy": f'{{"deadLetterTargetArn":"{arn("dlq")}","maxReceiveCount":5}}'},
        ),
        (None, redrive(arn("dlq")), {"RedrivePolicy": ""}, {"RedrivePolicy": None}),
        (None, {}, allow("denyAll"), {"RedriveAllowPolicy": '{"redrivePermission":"denyAll"}'}),
        (None, allow("denyAll"), {"RedriveAllowPolicy": ""}, {"RedriveAllowPolicy": None}),
        ("sse_flag_drops_key", KEY, {SSE: "true"}, {"KmsMasterKeyId": None, SSE: "true"}),
        ("empty_policy_clears", policy(SEND), {"Policy": "{}"}, {"Policy": None}),
        (
            "reorders_source_queues",
            {},
            allow("byQueue", [arn("a"), arn("b")]),
            {"RedriveAllowPolicy": f'{{"redrivePermission":"byQueue","sourceQueueArns":["{arn("b")}","{arn("a")}"]}}'},
        ),
    ],
)
def test_an_update_reads_back_as_on_aws(sandbox, sqs, quirk, start, update, expected):
    if quirk:
        setattr(sandbox.aws.quirks, quirk, True)
    url = create(sqs, attributes=start)
    sqs.set_queue_attributes(QueueUrl=url, Attributes=update)
    attributes = read(sqs, url)
    assert {name: attributes.get(name) for name in expected} == expected
    assert attributes["CreatedTimestamp"].isdigit() and attributes["LastModifiedTimestamp"].isdigit()


def test_the_sse_flag_alone_does_not_replace_a_key(sqs):
    url = create(sqs, attributes=KEY)
    assert error_code(sqs.set_queue_attributes, QueueUrl=url, Attributes={SSE: "true"}) == BAD_NAME


@pytest.mark.parametrize(
    ("quirk", "sent", "stored"),
    [
        (None, {"Resource": ["*"]}, {"Resource": "*"}),
        (None, {"Principal": {"Service": ["a", "b"]}}, {"Principal": {"Service": ["b", "a"]}}),
        (None, {"Principal": {"AWS": [111122223333]}}, {"Principal": {"AWS": "arn:aws-cn:iam::111122223333:root"}}),
        (None, {"Principal": "*", "Sid": ""}, {"Principal": "*", "Sid": ""}),
        ("expands_wildcard_principal", {"Principal": "*"}, {"Principal": {"AWS": "*"}}),
        ("reorders_policy", {"Resource": ["a", "b"]}, {"Resource": ["b", "a"]}),
        ("capitalises_effect", {"Effect": "allow"}, {}),
        ("drops_empty_policy_values", {"Sid": "", "Condition": {"StringLike": {"k": []}}}, {}),
        ("stringifies_conditions", {"Condition": {"Bool": {"k": [False]}}}, {"Condition": {"Bool": {"k": "false"}}}),
    ],
)
def test_a_policy_is_rewritten(sandbox, quirk, sent, stored):
    if quirk:
        setattr(sandbox.aws.quirks, quirk, True)
    sqs = client(sandbox, "sqs", "cn-north-1")
    url = create(sqs, attributes={"Policy": json.dumps({"Statement": SEND | sent})})
    assert json.loads(read(sqs, url)["Policy"]) == {"Version": "2008-10-17", "Statement": [SEND | stored]}


def test_a_new_role_is_refused_for_a_while(sandbox, sqs):
    sandbox.aws.quirks.unknown_role_writes = 1
    attributes = policy(SEND | {"Principal": {"AWS": "arn:aws:iam::123456789012:role/new"}})
    assert error_code(create, sqs, attributes=attributes) == BAD_VALUE
    assert "role/new" in read(sqs, create(sqs, attributes=attributes))["Policy"]


def test_a_dead_letter_queue_in_another_region_needs_its_quirk(sandbox, sqs):
    europe = client(sandbox, "sqs", "eu-west-1")
    assert error_code(create, europe, attributes=redrive(arn("dlq"))) == BAD_PARAMETER
    sandbox.aws.quirks.foreign_dead_letter_queues = True
    assert "RedrivePolicy" in read(europe, create(europe, attributes=redrive(arn("dlq"))))


def test_messages_and_dead_letter_sources_are_motos(sqs):
    url, dlq = create(sqs, attributes=redrive(arn("dlq"))), create(sqs, "dlq")
    sqs.send_message(QueueUrl=url, MessageBody="hello")
    assert read(sqs, url)["ApproximateNumberOfMessages"] == "1"
    assert sqs.receive_message(QueueUrl=url)["Messages"][0]["Body"] == "hello"
    assert sqs.list_dead_letter_source_queues(QueueUrl=dlq)["queueUrls"] == [url]


def test_a_deleted_name_is_blocked_for_a_while(sandbox, sqs, clock):
    sandbox.aws.quirks.name_blocked_seconds = 60
    url = create(sqs)
    sqs.delete_queue(QueueUrl=url)
    clock.sleep(30)
    with pytest.raises(ClientError) as raised:
        create(sqs)
    assert raised.value.response["Error"]["Code"] == "AWS.SimpleQueueService.QueueDeletedRecently"
    assert raised.value.response["Error"]["QueryErrorCode"] == "QueueDeletedRecently"
    clock.sleep(30)
    assert create(sqs) == url


def test_delayed_reads_show_the_state_before_each_write(sandbox, sqs):
    sandbox.aws.quirks.delayed_reads = 2
    url = create(sqs)
    assert [error_code(sqs.get_queue_url, QueueName="orders"), error_code(read, sqs, url)] == [NOT_FOUND] * 2
    assert read(sqs, url)["DelaySeconds"] == "0"
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"DelaySeconds": "7"})
    assert [read(sqs, url)["DelaySeconds"] for _ in range(3)] == ["0", "0", "7"]
    sqs.tag_queue(QueueUrl=url, Tags={"a": "b"})
    assert [sqs.list_queue_tags(QueueUrl=url).get("Tags") for _ in range(3)] == [None, None, {"a": "b"}]
    sqs.delete_queue(QueueUrl=url)
    assert url in sqs.list_queues()["QueueUrls"]
    assert read(sqs, url)["DelaySeconds"] == "7"
    assert error_code(read, sqs, url) == NOT_FOUND


@pytest.mark.parametrize(
    "tags",
    [{"aws:owner": "x"}, {"k" * 129: "x"}, {"k": "v" * 257}, {"k": "a,b"}, {f"k{n}": "" for n in range(51)}],
)
def test_bad_tags_are_refused(sqs, tags):
    assert error_code(create, sqs, tags=tags) == BAD_PARAMETER
    assert error_code(sqs.tag_queue, QueueUrl=create(sqs), Tags=tags) == BAD_PARAMETER


def test_reserved_tags_cannot_be_removed_and_unknown_ones_can(sandbox, sqs):
    sandbox.aws.quirks.reserves_aws_tags = False
    url = create(sqs, tags={"aws:stack": "x", "team": "a"})
    sandbox.aws.quirks.reserves_aws_tags = True
    untag = partial(sqs.untag_queue, QueueUrl=url)
    assert error_code(untag, TagKeys=["aws:stack"]) == BAD_PARAMETER
    untag(TagKeys=["team", "unknown"])
    assert sqs.list_queue_tags(QueueUrl=url)["Tags"] == {"aws:stack": "x"}


def test_tags_on_create_can_be_unsupported(sandbox, sqs):
    sandbox.aws.quirks.tags_on_create = False
    assert error_code(create, sqs, tags={"a": "b"}) == BAD_PARAMETER


def test_queues_are_listed_by_prefix_in_pages(sandbox, sqs):
    sandbox.aws.quirks.page_size = 2
    urls = [create(sqs, f"job-{n}") for n in range(3)]
    pages = sqs.get_paginator("list_queues").paginate(QueueNamePrefix="job", PaginationConfig={"PageSize": 1000})
    assert [page["QueueUrls"] for page in pages] == [urls[:2], urls[2:]]
