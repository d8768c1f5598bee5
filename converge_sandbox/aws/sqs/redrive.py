"""Checks the redrive and redrive-allow policies, and gives each the form in which SQS returns it."""

import json
import re

from moto.sqs.models import Queue, sqs_backends

from .. import stock
from ..quirks import Quirks
from ..wire import Action, AwsError
from .documents import compact, parse

QUEUE_ARN = re.compile(r"arn:[\w-]+:sqs:(?P<region>[\w-]+):(?P<account>\d{12}):[\w.-]+")


def find_queue(arn: str) -> Queue | None:
    *_, region, account, name = arn.split(":")
    return stock.backend(sqs_backends, account, region).queues.get(name)


def _invalid(attribute: str, text: str, reason: str) -> AwsError:
    return AwsError("InvalidParameterValue", f"Value {text} for parameter {attribute} is invalid. Reason: {reason}.")


def stored_redrive_policy(text: str, source: str, action: Action, quirks: Quirks) -> str:
    def invalid(reason: str) -> AwsError:
        return _invalid("RedrivePolicy", text, reason)

    policy = parse(text, invalid("Redrive policy is not a valid JSON map"))
    for key in ("deadLetterTargetArn", "maxReceiveCount"):
        if key not in policy:
            raise invalid(f"Redrive policy does not contain mandatory attribute: {key}")
    if len(policy) > 2:
        raise invalid("Only following attributes are supported: [deadLetterTargetArn, maxReceiveCount]")
    count = str(policy["maxReceiveCount"])
    if not (count.isdecimal() and 1 <= int(count) <= 1000):
        raise invalid(f"Invalid value for maxReceiveCount: {count}, valid values are from 1 to 1000 both inclusive")

    arn = QUEUE_ARN.fullmatch(str(policy["deadLetterTargetArn"]))
    if not arn:
        raise invalid("Invalid value for deadLetterTargetArn")
    if (arn["account"], arn["region"]) != (action.account, action.region) and not quirks.foreign_dead_letter_queues:
        raise invalid("Dead-letter target must be in the same region and account as the source")
    target = find_queue(arn[0])
    if target is None or target.queue_arn != arn[0]:
        raise invalid("Dead letter target does not exist")
    if target.fifo_queue != source.endswith(".fifo"):
        raise invalid("Dead-letter queue must be same type of queue as the source")
    allowed = json.loads(getattr(target, "redrive_allow_policy", "") or "{}")
    source_arn = f"arn:{action.partition}:sqs:{action.region}:{action.account}:{source}"
    is_open = allowed.get("redrivePermission", "allowAll") == "allowAll"
    if not is_open and source_arn not in allowed.get("sourceQueueArns", []):
        raise invalid(f"Queue {source_arn} does not have permission to use {arn[0]} as dead letter queue")
    return compact({"deadLetterTargetArn": arn[0], "maxReceiveCount": int(count)})


def stored_allow_policy(text: str, quirks: Quirks) -> str:
    def invalid(reason: str) -> AwsError:
        return _invalid("RedriveAllowPolicy", text, reason)

    policy = parse(text, invalid("Redrive allow policy is not a valid JSON map"))
    permission, sources = policy.get("redrivePermission"), policy.get("sourceQueueArns") or []
    if not policy.keys() <= {"redrivePermission", "sourceQueueArns"}:
        raise invalid("Only following attributes are supported: [redrivePermission, sourceQueueArns]")
    if permission not in ("allowAll", "denyAll", "byQueue"):
        raise invalid("redrivePermission must be one of allowAll, denyAll and byQueue")
    if permission != "byQueue":
        if sources:
            raise invalid("sourceQueueArns is only allowed when redrivePermission is byQueue")
        return compact({"redrivePermission": permission})
    if not (isinstance(sources, list) and 1 <= len(sources) <= 10):
        raise invalid("sourceQueueArns must list between 1 and 10 queues")
    if not all(QUEUE_ARN.fullmatch(str(arn)) for arn in sources):
        raise invalid("Invalid value for sourceQueueArns")
    ordered = sources[::-1] if quirks.reorders_source_queues else sources
    return compact({"redrivePermission": permission, "sourceQueueArns": ordered})
