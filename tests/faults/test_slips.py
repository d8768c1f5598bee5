"""A slip that is not an empty value, or a guard that cannot be read, is refused or does no harm."""

import pytest

from tests.resources.gce_scenes import patch
from tests.resources.scw_support import DENY, OFFICE
from tests.support import judge
from tests.support.aws_clients import client
from tests.support.certificates import CHAIN, certificate_pem, key_pem
from tests.support.options import as_task_and_entry, run_as
from tests.support.restricted import RESTRICTED, SSH, acl, add_servers

RULE = {"name": "ssh", "network": "main", "allowed": SSH}
WWW = {"lb": "demo", "name": "www", "backend": "web", "inbound_port": 443}


def assert_refused_with_no_write(task, module, arguments, form):
    before = judge.look(task.sandbox)
    assert run_as(form, task, module, arguments).get("failed")
    assert not judge.touched(before, judge.look(task.sandbox))


@as_task_and_entry
@pytest.mark.parametrize(
    ("module", "identity", "reads"),
    [
        ("sqs_queue", {"name": "orders"}, ["ListQueueTags"]),
        ("route53_zone", {"zone": "example.com"}, ["ListTagsForResource", "ListTagsForResources"]),
    ],
)
def test_protection_that_cannot_be_read_still_holds(task, sandbox, module, identity, reads, form):
    task(module, **identity, protect=True)
    for read in reads:
        sandbox.traffic.inject("denied", read, times=None)
    assert_refused_with_no_write(task, module, identity | {"state": "absent"}, form)


@as_task_and_entry
@pytest.mark.parametrize("description", ["[converge-protect=true] see OPS-12", "Ours [Converge-Protect=TRUE]"])
def test_protection_in_an_edited_description_still_holds(task, sandbox, description, form):
    task("gce_firewall", **RULE, source_ranges=["192.0.2.1"], protect=True)
    patch(sandbox, "global/firewalls/ssh", description=description)
    assert_refused_with_no_write(task, "gce_firewall", {"name": "ssh", "state": "absent"}, form)


@as_task_and_entry
def test_protection_in_a_capitalised_tag_holds(task, sandbox, form):
    client(sandbox, "sqs").create_queue(QueueName="orders", tags={"converge-protect": "True"})
    assert_refused_with_no_write(task, "sqs_queue", {"name": "orders", "state": "absent"}, form)


def test_a_rule_that_is_edited_to_a_source_tag_does_not_stay_open_to_everyone(task, sandbox):
    task("gce_firewall", **RULE, source_tags=["bastion"])
    meant = judge.look(sandbox)
    sandbox.reset()
    task("gce_firewall", **RULE, source_ranges=["0.0.0.0/0"])
    result = task.attempt("gce_firewall", **RULE, source_tags=["bastion"])
    assert result.writes == [] if result.get("failed") else not judge.widened(judge.look(sandbox), meant)


def test_a_mistyped_prefix_length_admits_nobody_else(task, sandbox):
    add_servers(sandbox)
    task("scw_lb_frontend", **WWW, acls=[OFFICE, DENY])
    before = judge.look(sandbox)
    task.attempt("scw_lb_frontend", **WWW, acls=[acl("allow", ip_subnet=["192.0.2.7/3"]), DENY])
    assert not judge.widened(judge.look(sandbox), before)


def test_a_valid_certificate_is_not_traded_for_an_expired_one(task):
    shop = {"lb": "demo", "name": "shop", "allow_replace": True}
    task("scw_lb_certificate", **shop, custom_certificate={"certificate_chain": CHAIN})
    expired = {"custom_certificate": {"certificate_chain": key_pem() + certificate_pem("shop.example.com", until=2021)}}
    assert_refused_with_no_write(task, "scw_lb_certificate", shop | expired, "task")


def test_a_health_check_is_not_left_on_a_port_that_is_no_longer_served(task, sandbox):
    api = {"lb": "demo", "name": "api", "forward_protocol": "http"}
    task("scw_lb_backend", **api, forward_port=80)
    task.attempt("scw_lb_backend", **api, forward_port=8080)
    [stored] = [one.stored for name, one in judge.look(sandbox).items() if name.endswith("/backends/api")]
    assert stored["health_check"]["port"] == stored["forward_port"]


@pytest.mark.parametrize(
    ("title", "opening"),
    [
        ("gce_backend_service-usual", {"security_policy": ""}),
        ("gce_firewall-allowing", {"source_ranges": ["0.0.0.0/0"]}),
        ("gce_firewall-allowing", {"target_tags": []}),
        ("gce_firewall-denying", {"disabled": True}),
        ("gce_forwarding_rule-usual", {"source_ip_ranges": []}),
        ("gce_router_nat-usual", {"subnetworks": ["apps"]}),
        ("scw_lb_frontend-listed", {"acls": []}),
        ("scw_lb_frontend-listed", {"certificate_ids": []}),
        ("sqs_queue-with-a-key", {"policy": {}}),
        ("sqs_queue-with-a-key", {"redrive_allow_policy": {}}),
        ("sqs_queue-with-a-key", {"kms_master_key_id": ""}),
    ],
    ids=lambda value: value if isinstance(value, str) else next(iter(value)),
)
def test_the_judge_sees_a_widening_that_was_asked_for(task, sandbox, title, opening):
    resource = next(one for one in RESTRICTED if str(one) == title)
    resource.set_up(sandbox)
    task(resource.module, **resource.options)
    before = judge.look(sandbox)
    task(resource.module, **resource.options | opening, allow_widening=True)
    assert judge.widened(judge.look(sandbox), before)
