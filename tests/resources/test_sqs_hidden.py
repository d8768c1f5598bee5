"""SQS can answer a denied call as if the queue were missing."""

import pytest

from tests.support.queues import stored_queues

QUEUE = "sqs_queue"


@pytest.fixture
def deny(task, sandbox):
    task(QUEUE, name="orders")
    sandbox.aws.quirks.hides_denied_queues = True

    def deny(*operations):
        for operation in operations:
            sandbox.traffic.inject("denied", operation, times=None)

    return deny


@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_hidden_queue_that_the_list_shows_is_a_denial(task, deny, state):
    deny("GetQueueUrl")
    assert "GetQueueUrl is denied" in task.refused(QUEUE, name="orders", state=state)
    assert "access is denied" in task(QUEUE, name="orders", state=state, lifecycle="warn_if_insufficient_access").warned
    assert "GetQueueUrl is denied" in task.refused("sqs_queue_info", name="orders")


def test_a_queue_that_the_list_lacks_too_is_missing(task, deny):
    deny("GetQueueUrl")
    result = task.converge(QUEUE, name="order", state="absent")
    assert (result["changed"], result.warned) == (False, "")


def test_absence_that_cannot_be_confirmed_is_not_reported(task, deny):
    deny("GetQueueUrl", "ListQueues")
    assert "Grant sqs:GetQueueUrl or sqs:ListQueues" in task.refused(QUEUE, name="orders", state="absent")
    assert "Grant sqs:GetQueueUrl or sqs:ListQueues" in task.refused("sqs_queue_info", name="orders")
    assert "assumed not to exist" in task(QUEUE, check=True, name="orders").warned


def test_a_queue_whose_attributes_are_hidden_does_not_drop_out_of_a_listing(task, deny):
    deny("GetQueueAttributes")
    assert "do not have access" in task.refused("sqs_queue_info")


def test_a_denied_deletion_is_no_success(task, sandbox, deny):
    deny("DeleteQueue")
    result = task.attempt(QUEUE, name="orders", state="absent")
    assert (result["failed"], result["changed"], len(stored_queues(sandbox))) == (True, False, 1)


def test_a_hidden_dead_letter_queue_is_not_a_missing_one(task, sandbox, deny):
    redrive = {"deadLetterTargetArn": task(QUEUE, name="orders")["queue_arn"], "maxReceiveCount": 3}
    task(QUEUE, name="jobs")
    sandbox.traffic.inject("denied", "GetQueueUrl", skip=1)
    assert task(QUEUE, check=True, name="jobs", redrive_policy=redrive)["plan"]["unresolved"] == []
