"""A queue's attributes: which writes SQS accepts, what it stores for them, and what a read shows."""

import json
from collections.abc import Mapping

from moto.sqs.models import Queue

from ..quirks import Quirks
from ..wire import Action, AwsError
from .documents import compact
from .policy import stored_policy
from .redrive import find_queue, stored_allow_policy, stored_redrive_policy

Attributes = dict[str, str]

KEY, REUSE_PERIOD, MANAGED_SSE = "KmsMasterKeyId", "KmsDataKeyReusePeriodSeconds", "SqsManagedSseEnabled"
DEFAULT_REUSE_PERIOD = "300"
RANGES = {
    "DelaySeconds": (0, 900),
    "MaximumMessageSize": (1024, 1048576),
    "MessageRetentionPeriod": (60, 1209600),
    "ReceiveMessageWaitTimeSeconds": (0, 20),
    "VisibilityTimeout": (0, 43200),
    REUSE_PERIOD: (60, 86400),
}
CHOICES = {
    MANAGED_SSE: ("true", "false"),
    "FifoQueue": ("true",),
    "ContentBasedDeduplication": ("true", "false"),
    "DeduplicationScope": ("queue", "messageGroup"),
    "FifoThroughputLimit": ("perQueue", "perMessageGroupId"),
}
WRITABLE = {*RANGES, *CHOICES, KEY, "Policy", "RedrivePolicy", "RedriveAllowPolicy"}
READABLE = {"All", *WRITABLE, *Queue.BASE_ATTRIBUTES}


def unknown_attribute(name: str) -> AwsError:
    return AwsError("InvalidAttributeName", f"Unknown Attribute {name}.")


def read(queue: Queue) -> Attributes:
    shown = {name: str(value) for name, value in queue.attributes.items() if value is not None}
    for name in ("CreatedTimestamp", "LastModifiedTimestamp"):
        shown[name] = shown[name].partition(".")[0]
    for name in shown.keys() & ("Policy", "RedrivePolicy"):
        shown[name] = compact(json.loads(shown[name]))
    if allow_policy := getattr(queue, "redrive_allow_policy", ""):
        shown["RedriveAllowPolicy"] = allow_policy
    return shown


def write(queue: Queue, changes: Attributes) -> None:
    """moto erases a policy that a write omits, and looks for a dead-letter queue in the queue's own region only."""
    settings = {"Policy": queue.policy, **changes}
    redrive_policy = settings.pop("RedrivePolicy", None)
    queue._set_attributes(settings)
    if redrive_policy is not None:
        queue.redrive_policy = target = json.loads(redrive_policy or "null")
        queue.dead_letter_queue = find_queue(target["deadLetterTargetArn"]) if target else None


def accept(sent: Mapping[str, str], queue_name: str, current: Attributes, action: Action, quirks: Quirks) -> Attributes:
    """The changes that SQS makes when `sent` is written over `current`."""
    changes = {name: _stored_value(name, value, queue_name, action, quirks) for name, value in sent.items()}
    merged = current | changes
    if merged.get("FifoThroughputLimit") == "perMessageGroupId" and merged.get("DeduplicationScope") != "messageGroup":
        raise AwsError(
            "InvalidAttributeValue",
            "Invalid value for the parameter FifoThroughputLimit. "
            "Reason: perMessageGroupId requires the DeduplicationScope messageGroup.",
        )
    if changes.get(MANAGED_SSE) == "true" and merged.get(KEY):
        if KEY in changes or not quirks.sse_flag_drops_key:
            raise AwsError(
                "InvalidAttributeName",
                "You can use one type of server-side encryption (SSE) at one time. "
                "You can either enable KMS SSE or SQS SSE.",
            )
        changes[KEY] = merged[KEY] = ""
    if changes.get(KEY):
        changes[MANAGED_SSE] = "false"
    if not merged.get(KEY):
        changes[REUSE_PERIOD] = DEFAULT_REUSE_PERIOD
    return changes


def _stored_value(name: str, value: str, queue_name: str, action: Action, quirks: Quirks) -> str:
    if name not in WRITABLE or (name in Queue.FIFO_ATTRIBUTES and not queue_name.endswith(".fifo")):
        raise unknown_attribute(name)
    invalid = AwsError("InvalidAttributeValue", f"Invalid value for the parameter {name}.")
    if name in RANGES:
        low, high = RANGES[name]
        if not (value.isdecimal() and low <= int(value) <= high):
            raise invalid
        return str(int(value))
    if name in CHOICES:
        value = value.lower() if "true" in CHOICES[name] else value
        if value not in CHOICES[name]:
            raise invalid
    elif value and name == "Policy":
        return stored_policy(value, action.partition, quirks)
    elif value and name == "RedrivePolicy":
        return stored_redrive_policy(value, queue_name, action, quirks)
    elif value and name == "RedriveAllowPolicy":
        return stored_allow_policy(value, quirks)
    return value
