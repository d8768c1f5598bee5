"""What the sandbox holds of queues, read without our modules."""

from tests.support.aws_clients import client

VOLATILE = ("CreatedTimestamp", "LastModifiedTimestamp")


def stored_queues(sandbox):
    sqs = client(sandbox, "sqs")
    queues = []
    for url in sqs.list_queues().get("QueueUrls", []):
        attributes = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]
        tags = sqs.list_queue_tags(QueueUrl=url).get("Tags", {})
        queues.append({name: value for name, value in attributes.items() if name not in VOLATILE} | {"Tags": tags})
    return queues
