"""Settings that a task leaves out, where one default depends on another setting."""

import json

import pytest

from tests.support.aws_clients import client
from tests.support.queues import stored_queues
from tests.support.zones import Zones, record

EVERYONE = {"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sqs:*", "Resource": "*"}]}
NAT = {"name": "out", "network": "main"}


def test_a_queue_that_was_opened_and_decrypted_by_hand(task, sandbox):
    url = task("sqs_queue", name="q", delay_seconds=5)["queue_url"]
    by_hand = {"Policy": json.dumps(EVERYONE), "SqsManagedSseEnabled": "false"}
    client(sandbox, "sqs").set_queue_attributes(QueueUrl=url, Attributes=by_hand)
    assert "unmanaged" not in task("sqs_queue", name="q")["plan"]

    reported = task("sqs_queue", name="q", omitted="report")
    assert reported["plan"]["unmanaged"] == ["delay_seconds", "policy", "sqs_managed_sse_enabled"]
    assert (reported["changed"], "delay_seconds is 5, not 0" in reported.warned) == (False, True)

    task.converge("sqs_queue", name="q", omitted="reset")
    [stored] = stored_queues(sandbox)
    assert (stored["DelaySeconds"], stored["SqsManagedSseEnabled"], stored.get("Policy")) == ("0", "true", None)


@pytest.mark.parametrize(
    ("module", "identity", "old", "new"),
    [
        ("sqs_queue", {"name": "q"}, {"kms_master_key_id": "alias/a", "kms_data_key_reuse_period_seconds": 60}, {}),
        (
            "sqs_queue",
            {"name": "q"},
            {"kms_master_key_id": "alias/a", "kms_data_key_reuse_period_seconds": 60},
            {"kms_master_key_id": "alias/a"},
        ),
        ("sqs_queue", {"name": "q"}, {}, {"kms_master_key_id": "alias/a"}),
        (
            "sqs_queue",
            {"name": "q.fifo"},
            {"deduplication_scope": "messageGroup", "fifo_throughput_limit": "perMessageGroupId"},
            {},
        ),
        ("gce_router_nat", NAT, {"enable_dynamic_port_allocation": True, "max_ports_per_vm": 1024}, {}),
        ("gce_router_nat", NAT, {"min_ports_per_vm": 128}, {"enable_dynamic_port_allocation": True}),
        ("gce_router_nat", NAT, {"subnetworks": ["apps"]}, {"allow_widening": True}),
        ("gce_router_nat", NAT, {"nat_ips": ["nat-a"], "udp_idle_timeout_sec": 9}, {"nat_ips": ["nat-a"]}),
        ("gce_router_nat", NAT, {"tcp_time_wait_timeout_sec": 9}, {}),
        (
            "gce_router_nat",
            NAT,
            {"log_config": {"enable": True, "filter": "ERRORS_ONLY"}},
            {"log_config": {"enable": True}},
        ),
    ],
)
def test_a_reset_gives_what_a_new_resource_would_have(task, sandbox, module, identity, old, new):
    fresh = task(module, **identity, **new)
    sandbox.reset()
    task(module, **identity, **old)
    reset = task(module, **identity, **new | {"allow_widening": True}, omitted="reset")
    assert {key for key in fresh if fresh[key] != reset[key]} <= {
        "plan",
        "diff",
        "created_timestamp",
        "last_modified_timestamp",
    }
    assert task(module, **identity, **new, omitted="reset").writes == []


def test_a_record_set_keeps_its_values_and_gets_the_default_ttl(task, sandbox):
    Zones(sandbox).add_records(Zones(sandbox).create(), record("a"), record("b"))
    one = {"zone": "example.com", "record": "a.example.com", "type": "A", "overwrite": True}
    assert task("route53_record", **one, omitted="report")["plan"]["unmanaged"] == ["ttl"]
    assert task.converge("route53_record", **one, omitted="reset").changes == {"ttl": (60, 3600)}
    both = {"zone": "example.com", "records": [{"record": name, "type": "A"} for name in "ab"]}
    assert task("route53_records", **both, omitted="report")["plan"]["unmanaged"] == ["b.example.com. A"]
    assert task.converge("route53_records", **both, omitted="reset")["changed"]


def test_fixed_fields_are_never_reset(task):
    task("gce_forwarding_rule", name="r", target="web", port_range=80, description="Mine", labels={"a": "b"})
    assert task.converge("gce_forwarding_rule", name="r", omitted="reset", allow_replace=True).changes.keys() == {
        "labels"
    }
