"""Short ways to write entries."""

from tests.support.aws_clients import client


def ref(path):
    return {"$ref": path}


def queue(name, depends_on=None, **options):
    return {"sqs_queue": {"name": name, **options}} | ({"depends_on": depends_on} if depends_on else {})


def redrive_to(arn):
    return {"deadLetterTargetArn": arn, "maxReceiveCount": 5}


def queue_names(sandbox, region="us-east-1"):
    return sorted(url.rpartition("/")[2] for url in client(sandbox, "sqs", region).list_queues().get("QueueUrls", []))


def summary(**counts):
    return dict.fromkeys(["to_create", "to_update", "to_replace", "to_delete", "unchanged"], 0) | counts


PAIR = {"orders": queue("orders", redrive_policy=redrive_to(ref("dlq.queue_arn"))), "dlq": queue("orders-dlq")}
