"""plan_id and expect_plan."""

import pytest

from tests.resources.scw_support import DENY
from tests.resources.scw_support import read as frontends
from tests.stack.stacks import PAIR, frontend, gone, nat, queue, queue_names, ref, rule, zone
from tests.support.aws_clients import client
from tests.support.queues import stored_queues
from tests.support.zones import A, B, Zones, record

SLOWER = {"orders": queue("orders", visibility_timeout=120)}


def plan_id(task, resources, **options):
    return task("stack", check=True, resources=resources, **options)["plan_id"]


def set_timeout(sandbox, seconds):
    sqs = client(sandbox, "sqs")
    url = sqs.get_queue_url(QueueName="orders")["QueueUrl"]
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"VisibilityTimeout": str(seconds)})


def test_the_reviewed_plan_is_applied_once(task, sandbox):
    reviewed = plan_id(task, PAIR)
    assert task("stack", resources=PAIR, expect_plan=f"{reviewed}\n")["plan_id"] == reviewed
    assert queue_names(sandbox) == ["orders", "orders-dlq"]
    assert "has changed" in task.refused("stack", resources=PAIR, expect_plan=reviewed)


def test_order_and_spelling_leave_the_id_alone(task):
    assert plan_id(task, PAIR) == plan_id(task, dict(reversed(PAIR.items())))
    assert plan_id(task, SLOWER) == plan_id(task, {"orders": queue("orders", default_visibility_timeout="120")})


def test_another_account_region_or_value_gives_another_id(task, sandbox):
    sandbox.aws.accounts["AKIAOTHER"] = "999999999999"
    ids = [
        plan_id(task, SLOWER),
        plan_id(task, SLOWER, aws={"region": "eu-west-1"}),
        plan_id(task, SLOWER, aws={"access_key": "AKIAOTHER", "secret_key": "another-secret"}),
        plan_id(task, {"orders": queue("orders", visibility_timeout=121)}),
    ]
    assert len(set(ids)) == 4


def test_a_change_since_the_review_stops_the_run(task, sandbox):
    task("sqs_queue", name="orders")
    reviewed = plan_id(task, SLOWER)
    set_timeout(sandbox, 7)
    assert "nothing was written" in task.refused("stack", resources=SLOWER, expect_plan=reviewed)


def test_a_change_during_the_run_stops_that_entry(task, sandbox):
    task("sqs_queue", name="orders")
    entries = {"first": queue("first"), "orders": queue("orders", depends_on=["first"], visibility_timeout=120)}
    reviewed = plan_id(task, entries)
    sandbox.traffic.inject(lambda: set_timeout(sandbox, 7), "CreateQueue")
    result = task.attempt("stack", resources=entries, expect_plan=reviewed)
    assert "not reviewed: update visibility_timeout from 7 to 120" in result["msg"]
    assert task("sqs_queue", name="orders")["visibility_timeout"] == 7


def test_a_reviewed_update_does_not_become_a_creation(task, sandbox):
    url = task("sqs_queue", name="orders")["queue_url"]
    entries = {"first": queue("first"), "orders": queue("orders", depends_on=["first"], visibility_timeout=120)}
    reviewed = plan_id(task, entries)
    sandbox.traffic.inject(lambda: client(sandbox, "sqs").delete_queue(QueueUrl=url), "CreateQueue")
    assert "not reviewed: create" in task.attempt("stack", resources=entries, expect_plan=reviewed).get("msg", "")
    assert queue_names(sandbox) == ["first"]


def test_another_source_of_an_unknown_value_gives_another_id(task):
    zones = {name: {"route53_zone": {"zone": f"{name}.example.org"}} for name in "ab"}
    sources = ["a.zone_id", "b.zone_id", "a.arn"]
    ids = {plan_id(task, zones | {"orders": queue("orders", tags={"zone": ref(source)})}) for source in sources}
    assert len(ids) == len(sources)


@pytest.mark.parametrize("empty", ["", " \n"])
def test_an_empty_id_is_refused(task, empty):
    assert "expect_plan is empty" in task.refused("stack", resources=PAIR, expect_plan=empty)


@pytest.mark.parametrize("purge_tags", [True, False])
@pytest.mark.parametrize("theirs", [{"tags": {"owner": "them"}}, {"Attributes": {"DelaySeconds": "5"}}, {}])
def test_a_queue_that_someone_else_creates_meanwhile_is_left_alone(task, sandbox, theirs, purge_tags):
    entries = {"orders": queue("orders", delay_seconds=0, tags={"owner": "us"}, purge_tags=purge_tags)}
    reviewed = plan_id(task, entries)
    sandbox.traffic.inject(lambda: client(sandbox, "sqs").create_queue(QueueName="orders", **theirs), "CreateQueue")
    result = task.attempt("stack", resources=entries, expect_plan=reviewed)
    assert "not reviewed: update" in result["msg"]
    assert (set(result.writes), stored_queues(sandbox)[0]["Tags"]) == ({"CreateQueue"}, theirs.get("tags", {}))


def test_a_conflict_does_not_widen_a_reviewed_update(task, sandbox):
    task("stack", resources={"web": rule("web", "web-ip")})
    entries = {"web": rule("web", "web-ip", labels={"owner": "us"})}
    reviewed = plan_id(task, entries)
    rival = {"labels": {"rival": "1"}, "labelFingerprint": sandbox.gce.read("forwardingRules/web")["labelFingerprint"]}
    sandbox.traffic.inject(
        lambda: sandbox.gce.write("setLabels", "forwardingRules/web", rival), "forwardingRules.setLabels"
    )
    assert "not reviewed" in task.attempt("stack", resources=entries, expect_plan=reviewed)["msg"]
    assert sandbox.gce.read("forwardingRules/web")["labels"] == {"rival": "1"}


def test_a_router_is_not_deleted_unless_that_was_reviewed(task, sandbox):
    task("stack", resources={"a": nat("a", "apps"), "b": nat("b", "data")})
    entries = {"first": queue("first"), "a": gone(nat("a", depends_on="first"))}
    reviewed = plan_id(task, entries)
    only_a = [one for one in sandbox.gce.read("routers/edge")["nats"] if one["name"] == "a"]
    sandbox.traffic.inject(lambda: sandbox.gce.write("patch", "routers/edge", {"nats": only_a}), "CreateQueue")
    assert "not reviewed: delete router" in task.attempt("stack", resources=entries, expect_plan=reviewed)["msg"]
    assert sandbox.gce.read("routers/edge")


@pytest.mark.parametrize(("known", "before"), [([], "DeleteHostedZone"), (["old"], "ChangeResourceRecordSets")])
def test_a_record_that_is_added_before_a_forced_deletion_stays(task, sandbox, known, before):
    zones = Zones(sandbox)
    zone_id = zones.create()
    zones.add_records(zone_id, *map(record, known))
    entries = {"zone": zone(state="absent", force=True)}
    reviewed = plan_id(task, entries)
    sandbox.traffic.inject(lambda: zones.add_records(zone_id, record("new")), before)
    assert "not reviewed: delete records" in task.attempt("stack", resources=entries, expect_plan=reviewed)["msg"]
    left = zones.api.list_resource_record_sets(HostedZoneId=zone_id)["ResourceRecordSets"]
    assert "new.example.com." in [one["Name"] for one in left]


def test_a_creation_whose_reply_is_lost_is_still_completed(task, sandbox):
    entries = {"www": frontend("www", 80, acls=[DENY]), "zone": zone(vpcs=[A, B], tags={"a": "b"})}
    reviewed = plan_id(task, entries)
    for operation in ("CreateFrontend", "CreateHostedZone", "AssociateVPCWithHostedZone"):
        sandbox.traffic.inject("drop_reply", operation)
    zone_id = task("stack", resources=entries, expect_plan=reviewed)["resources"]["zone"]["zone_id"]
    assert (frontends(sandbox)[0]["acl_names"], Zones(sandbox).tags(zone_id)) == (["closed"], {"a": "b"})


def test_swapping_two_unknown_values_gives_another_id(task):
    def guarded(allowed, denied):
        acls = [
            {"name": action, "action": {"type": action}, "match": {"ip_subnet": [ref(f"{source}.ip_address")]}}
            for action, source in (("allow", allowed), ("deny", denied))
        ]
        return {"x": rule("x", None), "y": rule("y", None), "www": frontend("www", 80, acls=acls)}

    swapped_ids = guarded("x", "y") | {"x": rule("y", None), "y": rule("x", None)}
    assert plan_id(task, guarded("x", "y")) not in (plan_id(task, guarded("y", "x")), plan_id(task, swapped_ids))


def test_the_known_part_of_a_document_that_shows_as_unknown_counts(task):
    def entries(effect):
        statement = {"Effect": effect, "Principal": "*", "Action": "sqs:*"}
        return {"z": zone(), "q": queue("q", policy={"Statement": [statement, ref("z.arn")]})}

    assert plan_id(task, entries("Allow")) != plan_id(task, entries("Deny"))


@pytest.mark.parametrize("other", [record("zz"), record("r59", value="192.0.2.2"), record("r59") | {"TTL": 61}])
def test_every_record_of_a_forced_deletion_counts(task, sandbox, other):
    zones = Zones(sandbox)
    zone_id = zones.create()
    zones.add_records(zone_id, *(record(f"r{number:02}") for number in range(60)))
    entries = {"zone": zone(state="absent", force=True)}
    before = plan_id(task, entries)
    changes = [
        {"Action": "DELETE", "ResourceRecordSet": record("r59")},
        {"Action": "CREATE", "ResourceRecordSet": other},
    ]
    zones.api.change_resource_record_sets(HostedZoneId=zone_id, ChangeBatch={"Changes": changes})
    assert plan_id(task, entries) != before


def test_what_a_replacement_carries_over_counts(task):
    entries = {"web": rule("web", "web-ip", 443, allow_replace=True)}
    task("stack", resources={"web": rule("web", "web-ip")})
    before = plan_id(task, entries)
    task("gce_forwarding_rule", name="web", labels={"a": "b"})
    assert plan_id(task, entries) != before
