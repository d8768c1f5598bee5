"""What a record set points at: a host name is a full one, and an alias keeps its target."""

import re

import pytest

from tests.stack.stacks import entry, gone
from tests.support.dry_runs import DryRun
from tests.support.records import LOAD_BALANCERS, Zone, alias, routed, rrset
from tests.support.tasks import UNKNOWN
from tests.support.zones import NAME

RECORD, RECORDS = "route53_record", "route53_records"
WWW = {"record": f"www.{NAME}", "type": "A"}
APEX = {"record": NAME, "type": "A"}
ABSENT = {"state": "absent"}
PLAIN = {"value": "192.0.2.1", "overwrite": True}
CNAME = {"type": "CNAME", "value": "a.example.net", "allow_replace": True}
STAYS = "target of an alias that stays: the record set example.com. A."
FORMS = {
    "CNAME": "{}",
    "NS": "{}",
    "PTR": "{}",
    "MX": "10 {}",
    "SRV": "1 2 443 {}",
    "HTTPS": "1 {} alpn=h2",
    "SVCB": "0 {}",
    "NAPTR": '1 2 "s" "SIP+D2U" "" {}',
}


@pytest.fixture
def zone(sandbox):
    return Zone(sandbox)


def with_apex_alias(zone, *targets):
    zone.add(*targets, alias("@", f"www.{NAME}.", zone.id))


@pytest.mark.parametrize("kind", FORMS)
def test_a_host_of_one_label_needs_a_final_dot(task, zone, kind):
    relative, explicit = (WWW | {"type": kind, "value": [FORMS[kind].format(host)]} for host in ("mail", "mail."))
    assert "points at mail, which" in task.refused(RECORD, zone=NAME, **relative)
    assert "points at mail, which" in task.refused(RECORDS, zone=NAME, records=[relative], cloud_rules="warn")
    task.converge(RECORD, zone=NAME, **explicit)
    assert zone.sets()[0]["ResourceRecords"] == [{"Value": explicit["value"][0]}]


@pytest.mark.parametrize(
    "options",
    [
        {"alias": True, "alias_hosted_zone_id": LOAD_BALANCERS, "value": "lb"},
        {"type": "CNAME", "value": "b\u00fccher"},
        {"type": "CNAME", "value": "mail", "record": UNKNOWN},
    ],
    ids=["alias", "unicode", "unknown name"],
)
def test_other_forms_of_one_label_are_refused_too(task, zone, options):
    assert "top-level name" in task.attempt(RECORD, check=True, zone=NAME, **WWW | options)["msg"]


def test_the_root_is_a_full_name(task, zone):
    task.converge(RECORD, zone=NAME, **WWW | {"type": "MX", "value": "0 ."})
    assert zone.sets() == [rrset("www", "MX", "0 .", TTL=3600)]


def test_a_live_host_of_one_label_may_stay_and_is_exported_with_its_dot(task, zone):
    zone.add(rrset("www", "MX", "10 mail"))
    task.converge(RECORDS, zone=NAME, records=[WWW | {"type": "MX", "value": ["10 mail", "20 a.example.net"]}])
    assert zone.sets() == [rrset("www", "MX", "10 mail", "20 a.example.net")]
    assert "10 mail." in task("export", discover={"kinds": ["route53_zone", RECORDS]}, format="stack")["content"]


@pytest.mark.parametrize(
    ("module", "options"),
    [
        (RECORD, WWW | ABSENT),
        (RECORD, WWW | CNAME),
        (RECORDS, {"records": [WWW | ABSENT]}),
        (RECORDS, {"records": [WWW], "state": "absent"}),
        (RECORDS, {"records": [APEX], "purge_records": True, "force": True}),
        (RECORDS, {"records": [], "purge_records": True, "force": True, "ignore_records": ["@"]}),
    ],
)
def test_the_target_of_an_alias_that_stays_is_not_deleted(task, zone, module, options):
    with_apex_alias(zone, rrset("www"))
    assert STAYS in task.refused(module, zone=NAME, cloud_rules="warn", **options)


def test_only_the_last_set_of_a_target_has_to_stay(task, zone):
    with_apex_alias(zone, routed("a", Weight=1), routed("b", Weight=1), rrset("www", "TXT", '"x"'))
    first, second = ({"zone": NAME, "identifier": name} | WWW | ABSENT for name in "ab")
    dry_run = DryRun(task)
    assert (dry_run(RECORD, **first)["changed"], STAYS in dry_run(RECORD, **second)["msg"]) == (True, True)
    task.converge(RECORD, **first)
    assert STAYS in task.refused(RECORD, **second)
    task.converge(RECORD, zone=NAME, **WWW | ABSENT | {"type": "TXT"})
    assert zone.sets() == [alias("@", f"www.{NAME}.", zone.id), routed("b", Weight=1)]


@pytest.mark.parametrize(
    ("other", "left"),
    [
        (APEX | ABSENT, []),
        (APEX | {"value": "192.0.2.1"}, [f"{NAME}."]),
        (WWW | {"identifier": "a", "weight": 1, "value": "192.0.2.1"}, [f"{NAME}.", f"www.{NAME}."]),
    ],
    ids=["alias deleted", "alias changed", "target replaced"],
)
def test_a_target_may_go_if_the_same_task_leaves_no_alias_without_one(task, zone, other, left):
    with_apex_alias(zone, rrset("www"))
    task.converge(RECORDS, zone=NAME, records=[WWW | ABSENT, other])
    assert [one["Name"] for one in zone.sets()] == left


@pytest.mark.parametrize(
    ("apex", "target"),
    [
        (ABSENT, gone(entry(RECORD, zone=NAME, **WWW))),
        (ABSENT, gone(entry(RECORDS, zone=NAME, records=[WWW]))),
        (PLAIN, gone(entry(RECORD, zone=NAME, **WWW))),
        (PLAIN, entry(RECORDS, zone=NAME, records=[WWW | ABSENT]) | {"depends_on": ["z"]}),
    ],
)
def test_a_stack_deletes_a_target_after_its_alias_has_left_it(task, sandbox, zone, apex, target):
    with_apex_alias(zone, rrset("www"))
    task.converge("stack", resources={"a": target, "z": entry(RECORD, zone=NAME, **APEX | apex)})
    assert [b"<Name>www." in call.body for call in sandbox.traffic.writes[-2:]] == [False, True]
    assert rrset("www") not in zone.sets()


@pytest.mark.parametrize(
    ("module", "options"), [(RECORDS, {"records": [], "purge_records": True}), ("route53_zone", ABSENT)]
)
def test_across_batches_no_target_goes_before_its_alias(task, sandbox, zone, module, options):
    many = [alias(f"h{number}", f"a.{NAME}.", zone.id) for number in range(1000)]
    zone.plant(alias("a", f"b.{NAME}.", zone.id), rrset("b"), *many)
    task(module, zone=NAME, force=True, **options)
    deleted = re.findall(rb"<Name>(\w+)", b"".join(call.body for call in sandbox.traffic.writes[1:]))
    assert (len(deleted), deleted[-2:]) == (1002, [b"a", b"b"])
