"""The JSON documents inside queue attributes."""

import json

from ..wire import AwsError, Json


def compact(document: Json) -> str:
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False)


def parse(text: str, refusal: AwsError) -> Json:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise refusal from None
    if not isinstance(document, dict):
        raise refusal
    return document
