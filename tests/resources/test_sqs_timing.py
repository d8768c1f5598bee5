"""What SQS does late: reads that lag, names that stay blocked, roles that are too new."""

import pytest

from tests.support.aws_clients import client
from tests.support.queues import stored_queues

ROLE = {"Statement": {"Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::123456789012:role/new"}, "Action": "*"}}
WRITES = {
    "create": lambda sqs, url: sqs.create_queue(QueueName="orders"),
    "set": lambda sqs, url: sqs.set_queue_attributes(QueueUrl=url, Attributes={"KmsMasterKeyId": "alias/new"}),
    "tag": lambda sqs, url: sqs.tag_queue(QueueUrl=url, Tags={"new": "tag"}),
    "delete": lambda sqs, url: sqs.delete_queue(QueueUrl=url),
}


def test_a_name_that_is_blocked_for_seventy_seconds_is_waited_for(task, sandbox):
    sandbox.aws.quirks.name_blocked_seconds = 70
    task("sqs_queue", name="orders")
    task("sqs_queue", name="orders", state="absent")
    impatient = task.attempt("sqs_queue", name="orders", wait_timeout=3)
    assert (impatient["failed"], impatient["changed"]) == (True, False)
    assert "QueueDeletedRecently" in impatient["error"]["code"]
    assert "wait_timeout" in impatient["msg"]
    assert task("sqs_queue", name="orders")["changed"]
    assert len(stored_queues(sandbox)) == 1


@pytest.mark.parametrize("reads", [1, 2, 7])
def test_each_of_our_writes_is_seen_by_the_next_task(task, sandbox, reads):
    sandbox.aws.quirks.delayed_reads = reads
    for options in ({"delay_seconds": 1}, {"delay_seconds": 2}, {"tags": {"a": "b"}}, {"tags": {}}):
        result = task.converge("sqs_queue", name="orders", **options)
        assert (len(result.writes), result.warned) == (1, "")
    assert task.converge("sqs_queue", name="orders", state="absent").writes == ["DeleteQueue"]


@pytest.mark.parametrize("reads", [1, 3, 6])
@pytest.mark.parametrize("write", WRITES)
def test_a_task_right_after_anothers_write_reaches_its_state(task, sandbox, write, reads):
    sqs = client(sandbox, "sqs")
    url = write != "create" and sqs.create_queue(QueueName="orders")["QueueUrl"]
    sandbox.aws.quirks.delayed_reads = reads
    WRITES[write](sqs, url)
    task("sqs_queue", name="orders", delay_seconds=5, sqs_managed_sse_enabled=True, tags={"a": "b"})
    [queue] = stored_queues(sandbox)
    assert (queue["DelaySeconds"], queue["SqsManagedSseEnabled"], queue["Tags"]) == ("5", "true", {"a": "b"})


def test_a_change_that_reads_never_show_is_a_warning(task, sandbox):
    task("sqs_queue", name="orders")
    sandbox.aws.quirks.delayed_reads = 1000
    result = task("sqs_queue", name="orders", message_retention_period=60)
    assert (result["message_retention_period"], result.writes) == (60, ["SetQueueAttributes"])
    assert "reads do not show it" in result.warned


def test_a_deleted_queue_may_keep_its_url_for_a_minute(task, sandbox):
    task("sqs_queue", name="orders")
    sandbox.traffic.inject("stale", "GetQueueUrl", times=18)
    assert task("sqs_queue", name="orders", state="absent")["changed"]
    assert stored_queues(sandbox) == []


def test_a_dead_letter_queue_that_is_not_yet_visible_is_waited_for(task, sandbox):
    sandbox.aws.quirks.delayed_reads = 3
    client(sandbox, "sqs").create_queue(QueueName="dead")
    redrive = {"deadLetterTargetArn": "arn:aws:sqs:us-east-1:123456789012:dead", "maxReceiveCount": 5}
    assert task("sqs_queue", name="orders", redrive_policy=redrive)["redrive_policy"] == redrive


@pytest.mark.parametrize(("refusals", "queues"), [(3, 1), (1000, 0)])
def test_a_new_role_is_retried_briefly(task, sandbox, refusals, queues):
    sandbox.aws.quirks.unknown_role_writes = refusals
    result = task.attempt("sqs_queue", name="orders", policy=ROLE)
    assert (len(stored_queues(sandbox)), "failed" in result) == (queues, not queues)
    assert len(result.writes) < 20


@pytest.mark.parametrize("attributes", [{}, {"DelaySeconds": "5"}, {"DelaySeconds": "9"}])
def test_a_queue_that_a_rival_creates_first_is_updated(task, sandbox, attributes):
    sqs = client(sandbox, "sqs")
    sandbox.traffic.inject(lambda: sqs.create_queue(QueueName="orders", Attributes=attributes), "CreateQueue")
    task("sqs_queue", name="orders", delay_seconds=5, tags={"a": "b"})
    assert [(queue["DelaySeconds"], queue["Tags"]) for queue in stored_queues(sandbox)] == [("5", {"a": "b"})]
