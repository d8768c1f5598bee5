"""One bad entry means no write at all."""

import pytest

from tests.stack.stacks import address, frontend, queue, queue_names, redrive_to, ref, zone
from tests.support.tasks import UNKNOWN

GOOD = {"good": queue("good")}
BAD = {
    "kind": ({"bad": {"sqs_queu": {"name": "x"}}}, "unknown kind 'sqs_queu'"),
    "no kind": ({"bad": {"depends_on": ["good"]}}, "must have one kind"),
    "not a mapping": ({"bad": "sqs_queue"}, "must have one kind"),
    "options beside the kind": ({"bad": {"sqs_queue": None, "name": "x"}}, "has sqs_queue, name"),
    "option": ({"bad": queue("x", visibility=3)}, "Unsupported parameters: visibility"),
    "missing option": ({"bad": {"sqs_queue": {}}}, "missing required arguments: name"),
    "limit": ({"bad": queue("x", delay_seconds=901)}, "delay_seconds must be from 0 to 900"),
    "id with a dot": ({"b.ad": queue("x")}, "without a dot"),
    "id in depends_on": ({"bad": queue("x", depends_on="god")}, "unknown id 'god'"),
    "id in a reference": ({"bad": queue("x", tags={"a": ref("god.name")})}, "unknown id 'god'"),
    "field": ({"bad": queue("x", tags={"a": ref("good.arn")})}, "unknown field 'arn'; try queue_arn"),
    "deeper": ({"bad": queue("x", tags={"a": ref("good.tags.team")})}, "there is no 'team'"),
    "assigned text as a number": (
        {"z": zone(), "bad": queue("x", delay_seconds=ref("z.zone_id"))},
        "delay_seconds must be a number, but $ref z.zone_id is text",
    ),
    "assigned text as a mapping": (
        {"ip": address("ip"), "bad": queue("x", tags=ref("ip.address"))},
        "tags must be a mapping, but $ref ip.address is text",
    ),
    "assigned text in a nested option": (
        {"z": zone(), "bad": frontend("x", 81, acls=[{"name": "a", "action": ref("z.zone_id")}])},
        "acls.action must be a mapping, but $ref z.zone_id is text",
    ),
    "part of assigned text": (
        {"z": zone(), "bad": queue("x", tags={"a": ref("z.zone_id.0")})},
        "zone_id is text, so it has no '0'",
    ),
    "reference without a field": ({"bad": queue("x", tags={"a": ref("good")})}, "must read {$ref: id.field}"),
    "reference among keys": ({"bad": queue("x", tags=ref("good.tags") | {"a": "b"})}, "no other key"),
    "cycle": (
        {"a": queue("a", depends_on=["b"]), "b": queue("b", tags={"a": ref("a.delay_seconds")})},
        "cycle: a -> b -> a",
    ),
    "itself": ({"a": queue("a", depends_on=["a"])}, "cycle: a -> a"),
    "twice": ({"again": queue("good")}, "good and again both claim the queue good"),
    "twice, respelled": ({"a": queue("a.fifo"), "b": queue("a", queue_type="fifo")}, "a and b both claim"),
    "present and absent": ({"again": queue("good", state="absent")}, "good and again both claim"),
    "credentials": ({"bad": queue("x", aws_secret_key="hunter2-hunter2")}, "cannot have secret_key"),
    "endpoint from a reply": ({"bad": queue("x", endpoint_url=ref("good.queue_url"))}, "credentials are sent there"),
    "ignored target": (
        {"off": queue("off", lifecycle="ignore"), "bad": queue("x", tags={"a": ref("off.name")})},
        "off was not read",
    ),
    "absent target": (
        {"off": queue("off", state="absent"), "bad": queue("x", tags={"a": ref("off.name")})},
        "off is to be absent",
    ),
    "missing shared resource": ({"bad": queue("x", lifecycle="exists_and_validates")}, "does not exist"),
}


@pytest.mark.parametrize(("entries", "words"), BAD.values(), ids=BAD)
def test_the_fault_is_named_and_nothing_is_written(task, sandbox, entries, words):
    message = task.refused("stack", resources=GOOD | entries)
    assert words in message
    assert "hunter2" not in message
    assert queue_names(sandbox) == []


def test_all_bad_entries_are_reported_together(task):
    entries = {
        "kind": {"bucket": {}},
        "limit": queue("a", delay_seconds=901),
        "behind_a_bad_one": queue("b", tags={"a": ref("limit.name")}, visibility_timeout=-1),
        "loop": queue("c", depends_on=["loop"]),
        "innocent": queue("d", tags={"a": ref("kind.name")}),
    }
    result = task.attempt("stack", resources=entries)
    bad = [entry_id for entry_id, entry in result["resources"].items() if entry.get("failed")]
    assert bad == ["kind", "limit", "behind_a_bad_one", "loop"]
    assert all(f"- {entry_id}: " in result["msg"] for entry_id in bad)
    assert result["resources"]["innocent"]["skipped"]
    assert result["summary"]["unchanged"] == 0


def test_an_outside_reference_that_is_missing_warns_when_dry_and_stops_a_real_run(task):
    arn = "arn:aws:sqs:us-east-1:123456789012:gone"
    entries = GOOD | {"orders": queue("orders", redrive_policy=redrive_to(arn))}
    assert task("stack", check=True, resources=entries)["resources"]["orders"]["plan"]["unresolved"] == [arn]
    result = task.attempt("stack", resources=entries)
    assert (arn in result["msg"], result.writes) == (True, [])


def test_a_value_from_an_earlier_dry_run_stops_a_real_run(task):
    entries = GOOD | {"orders": queue("orders", tags={"zone": UNKNOWN})}
    assert task("stack", check=True, resources=entries)["summary"]["to_create"] == 2
    result = task.attempt("stack", resources=entries)
    assert (UNKNOWN in result["msg"], result.writes) == (True, [])


def test_too_many_entries_are_refused_without_a_call(task):
    result = task.attempt("stack", resources={f"q{n}": queue(f"q{n}") for n in range(10_001)})
    assert ("at most 10000 entries" in result["msg"], result.calls) == (True, [])


def test_a_number_from_another_entry_may_stand_for_text(task):
    resources = {"a": queue("a", visibility_timeout=45), "b": queue("b", tags={"t": ref("a.visibility_timeout")})}
    assert task.converge("stack", resources=resources)["resources"]["b"]["tags"] == {"t": "45"}
