"""The operations on queues, acting on moto's backend."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from moto.sqs.exceptions import QueueDoesNotExist
from moto.sqs.models import Queue, SQSBackend, sqs_backends

from ...emulator import Clock
from .. import stock
from ..quirks import Quirks
from ..tags import MAX_TAGS, check_tags
from ..wire import Action, AwsError, Json, Operations
from . import attributes

QUEUE_NAME = re.compile(r"[A-Za-z0-9_-]{1,80}|[A-Za-z0-9_-]{1,75}\.fifo")


@dataclass
class Echo:
    """A queue as it was before a write (no attributes: not there), which some more reads will show."""

    attributes: attributes.Attributes
    tags: dict[str, str]
    reads_left: int


class Queues:
    def __init__(self, quirks: Quirks, clock: Clock) -> None:
        self._quirks = quirks
        self._clock = clock
        self._deleted_at: dict[tuple[SQSBackend, str], float] = {}
        self._echoes: dict[tuple[SQSBackend, str], Echo] = {}
        self.operations: Operations = {
            "CreateQueue": self.create,
            "GetQueueUrl": self.get_url,
            "ListQueues": self.list_urls,
            "GetQueueAttributes": self.get_attributes,
            "SetQueueAttributes": self.set_attributes,
            "DeleteQueue": self.delete,
            "ListQueueTags": self.list_tags,
            "TagQueue": self.tag,
            "UntagQueue": self.untag,
        }

    def create(self, action: Action) -> Json:
        backend, name = _backend(action), action.params["QueueName"]
        sent, tags = action.params.get("Attributes", {}), action.params.get("tags", {})
        if not QUEUE_NAME.fullmatch(name) or name.endswith(".fifo") != (sent.get("FifoQueue", "").lower() == "true"):
            raise AwsError(
                "InvalidParameterValue",
                "Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length. "
                "The name of a FIFO queue, and of no other, must end with the .fifo suffix.",
            )
        if tags and not self._quirks.tags_on_create:
            raise AwsError("InvalidParameterValue", "Tagging on queue creation is not supported in this region.")
        self._check_tags(name, {}, tags)
        changes = attributes.accept(sent, name, {}, action, self._quirks)
        deleted_at = self._deleted_at.get((backend, name))
        if deleted_at is not None and self._clock() < deleted_at + self._quirks.name_blocked_seconds:
            raise AwsError(
                "AWS.SimpleQueueService.QueueDeletedRecently",
                "You must wait 60 seconds after deleting a queue before you can create another with the same name.",
            )
        if name in backend.queues:
            _check_same(attributes.read(backend.queues[name]), {key: changes[key] for key in sent})
        else:
            with self._delaying_reads(backend, name):
                attributes.write(backend.create_queue(name, dict(tags)), changes)
        return {"QueueUrl": _url(action, name)}

    def get_url(self, action: Action) -> Json:
        name, owner = action.params["QueueName"], action.params.get("QueueOwnerAWSAccountId", action.account)
        if owner != action.account or not self._is_shown(_backend(action), name):
            raise QueueDoesNotExist
        return {"QueueUrl": _url(action, name)}

    def list_urls(self, action: Action) -> Json:
        backend, params = _backend(action), action.params
        known = {*backend.queues, *(name for place, name in self._echoes if place is backend)}
        prefix, start = params.get("QueueNamePrefix", ""), params.get("NextToken", "")
        matches = (name for name in sorted(known) if name.startswith(prefix) and name >= start)
        names = [name for name in matches if self._is_shown(backend, name)]
        # Without MaxResults the list stops at 1,000, with no sign that there is more.
        size = min(params["MaxResults"], self._quirks.page_size) if "MaxResults" in params else 1000
        return {
            "QueueUrls": [_url(action, name) for name in names[:size]] or None,
            "NextToken": names[size] if "MaxResults" in params and len(names) > size else None,
        }

    def get_attributes(self, action: Action) -> Json:
        echo = self._echo(action)
        shown = echo.attributes if echo else attributes.read(_queue(action))
        asked = action.params.get("AttributeNames", [])
        for name in asked:
            if name not in attributes.READABLE:
                raise attributes.unknown_attribute(name)
        return {"Attributes": {name: value for name, value in shown.items() if "All" in asked or name in asked} or None}

    def set_attributes(self, action: Action) -> Json:
        queue, sent = _queue(action), _required(action, "Attributes")
        changes = attributes.accept(sent, queue.name, attributes.read(queue), action, self._quirks)
        with self._delaying_reads(_backend(action), queue.name):
            attributes.write(queue, changes)
        return {}

    def delete(self, action: Action) -> Json:
        backend, name = _backend(action), _queue(action).name
        with self._delaying_reads(backend, name):
            backend.delete_queue(name)
        self._deleted_at[backend, name] = self._clock()
        return {}

    def list_tags(self, action: Action) -> Json:
        return {"Tags": (self._echo(action) or _queue(action)).tags or None}

    def tag(self, action: Action) -> Json:
        queue, tags = _queue(action), _required(action, "Tags")
        self._check_tags(queue.name, queue.tags, tags)
        with self._delaying_reads(_backend(action), queue.name):
            queue.tags.update(tags)
        return {}

    def untag(self, action: Action) -> Json:
        backend, name, keys = _backend(action), _queue(action).name, action.params.get("TagKeys", [])
        check_tags({}, keys, self._quirks, "InvalidParameterValue")
        with self._delaying_reads(backend, name):
            backend.untag_queue(name, keys)
        return {}

    def _check_tags(self, name: str, current: Mapping[str, str], added: Mapping[str, str]) -> None:
        check_tags(added, [], self._quirks, "InvalidParameterValue")
        if sum(not key.startswith("aws:") for key in {*current, *added}) > MAX_TAGS:
            raise AwsError("InvalidParameterValue", f"Too many tags added for queue {name}.")

    @contextmanager
    def _delaying_reads(self, backend: SQSBackend, name: str) -> Iterator[None]:
        queue, reads = backend.queues.get(name), self._quirks.delayed_reads
        echo = Echo(attributes.read(queue), dict(queue.tags), reads) if queue else Echo({}, {}, reads)
        yield
        self._echoes[backend, name] = echo

    def _spend_echo(self, backend: SQSBackend, name: str) -> Echo | None:
        echo = self._echoes.get((backend, name))
        if echo is None or echo.reads_left <= 0:
            return None
        echo.reads_left -= 1
        return echo

    def _is_shown(self, backend: SQSBackend, name: str) -> bool:
        echo = self._spend_echo(backend, name)
        return bool(echo.attributes) if echo else name in backend.queues

    def _echo(self, action: Action) -> Echo | None:
        echo = self._spend_echo(_backend(action), _name(action))
        if echo and not echo.attributes:
            raise QueueDoesNotExist
        return echo


def _backend(action: Action) -> SQSBackend:
    return stock.backend(sqs_backends, action.account, action.region)


def _url(action: Action, name: str) -> str:
    return f"{action.request.host_url}{action.account}/{name}"


def _name(action: Action) -> str:
    path, _, name = str(action.params.get("QueueUrl", action.request.path)).rpartition("/")
    if path and not path.endswith(f"/{action.account}"):
        raise QueueDoesNotExist
    return name


def _queue(action: Action) -> Queue:
    return _backend(action).get_queue(_name(action))


def _required(action: Action, parameter: str) -> dict[str, str]:
    if not action.params.get(parameter):
        raise AwsError("MissingParameter", f"The request must contain the parameter {parameter}.")
    return dict(action.params[parameter])


def _check_same(current: attributes.Attributes, sent: attributes.Attributes) -> None:
    current = {attributes.REUSE_PERIOD: attributes.DEFAULT_REUSE_PERIOD} | current
    for name, value in sent.items():
        if current.get(name, "") != value:
            message = f"A queue already exists with the same name and a different value for attribute {name}"
            raise AwsError("QueueAlreadyExists", message)
