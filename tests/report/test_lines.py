"""Which results share a line, and what the totals and the verdict make of them."""

import sys

import pytest

from converge_sandbox.gce.seed import REGION
from converge_sandbox.scaleway import LB_ID
from tests.report.reports import Run, result_of
from tests.resources.scw_support import add_backend
from tests.support.accounts import SECOND, role
from tests.support.scaleway_client import Api
from tests.support.tasks import UNKNOWN

OTHER_KEYS = {"access_key": "other", "secret_key": "the-other-secret"}
both_ways = pytest.mark.parametrize("dry", [True, False])


def summary(run):
    return {name: count for name, count in run.report().summary().items() if count}


@pytest.fixture
def second_account(sandbox):
    sandbox.aws.accounts["other"] = "222222222222"


@both_ways
def test_frontends_of_one_name_on_three_load_balancers_have_three_lines(sandbox, task, dry):
    sandbox.scaleway.quirks.transient_polls = 0
    api, run = Api(sandbox), Run(task, dry)
    for name in ("one", "two", "three"):
        lb = api.ok("POST", "/lbs", {"name": name, "type": "LB-S"})["id"]
        api.ok("GET", f"/lbs/{lb}")
        backend = {"name": "web", "forward_protocol": "http", "forward_port": 80, "health_check": {"port": 80}}
        api.ok("POST", f"/lbs/{lb}/backends", backend | {"forward_port_algorithm": "first", "sticky_sessions": "none"})
        task("scw_lb_frontend", lb=name, name="https", backend="web", inbound_port=443)
        run.task("scw_lb_frontend", lb=name, name="https", state="absent")

    assert summary(run) == {"to_delete": 3}
    assert [line.partition(":")[0] for line in run.headings()] == [
        f"- scw_lb_frontend https (lb {name})" for name in ("one", "two", "three")
    ]


@both_ways
@pytest.mark.parametrize(("module", "options"), [("route53_zone", {"zone": "a.com"}), ("sqs_queue", {"name": "a"})])
def test_one_name_in_two_accounts_has_two_lines(second_account, task, dry, module, options):
    run = Run(task, dry)
    run.task(module, **options)
    run.task(module, **options, **OTHER_KEYS)

    assert [line[line.index("(") : line.index(")") + 1] for line in run.headings()] == [
        "(account 123456789012)",
        "(account 222222222222)",
    ]


@pytest.mark.parametrize(
    ("module", "named", "edit"),
    [
        ("sqs_queue", {"name": "a"}, {"delay_seconds": 1}),
        ("route53_zone", {"zone": "a.com"}, {"comment": "edited"}),
        ("gce_address", {"name": "a", "region": REGION}, {"labels": {"a": "b"}}),
        ("gce_router_nat", {"name": "a", "region": REGION, "network": "main"}, {"min_ports_per_vm": 128}),
        ("scw_lb_frontend", {"name": "a", "lb": "demo", "backend": "web", "inbound_port": 80}, {"inbound_port": 81}),
    ],
)
def test_a_resource_is_followed_through_its_life_whatever_becomes_of_its_key(task, module, named, edit):
    run = Run(task)
    run.task(module, **named, state="absent")
    run.task(module, rehearse=True, **named)
    for options in ({}, edit, {"state": "absent"}):
        run.task(module, **named | options)
        run.task(module, **named | options)

    assert summary(run) == {"to_create": 1, "to_update": 1, "to_delete": 1}
    assert [line.rpartition("done, ")[2] for line in run.headings()] == ["step 3 of 3", "step 2 of 3", "step 1 of 3"]


def test_a_change_that_is_taken_back_and_made_again_is_three_writes(task):
    task("sqs_queue", name="a")
    real, dry = Run(task), Run(dry=True)
    for seconds in (5, 0, 5):
        dry.add(real.task("sqs_queue", name="a", delay_seconds=seconds))

    assert real.text()[1::2] == [f"        delay_seconds: {change}" for change in ("0 -> 5", "5 -> 0", "0 -> 5")]
    assert dry.text()[:-1] == [line.replace("done", "planned") for line in real.text()[:-1]]
    assert real.text()[-1] == "0 created, 3 updated, 0 replaced, 0 deleted"
    assert dry.text()[-1] == "0 to create, 3 to update, 0 to replace, 0 to delete"


def test_two_zones_that_are_created_under_one_key_are_two_resources():
    run = Run()
    for zone_id in ("Z1", "Z2"):
        run.add(result_of("create", "a.com.", kind="route53_zone") | {"zone_id": zone_id})

    assert run.headings() == [f"+ route53_zone a.com. (zone_id {one}): create done" for one in ("Z1", "Z2")]


@both_ways
def test_the_deletions_of_two_identical_namesakes_are_two_lines(sandbox, task, dry):
    ids, run = [add_backend(Api(sandbox), LB_ID, "twin") for _twin in range(2)], Run(task, dry)
    for rehearse in (True, False):
        for one in ids:
            run.task("scw_lb_backend", rehearse=rehearse, backend_id=one, name="twin", state="absent")

    assert summary(run) == {"to_delete": 2}


def test_a_replacement_with_a_new_id_is_still_the_same_resource():
    run = Run()
    for action, one in (("none", "old"), ("replace", "new"), ("none", "new")):
        run.add(result_of(action, "www", kind="scw_lb_certificate") | {"certificate_id": one})

    assert summary(run) == {"to_replace": 1}


def test_hosts_that_say_the_same_share_a_line_and_its_warnings_but_writes_keeps_each():
    run = Run(dry=True)
    results = [result_of("create", "a", warnings=[f"sqs_queue a: {word}"]) for word in ("one", "one", "two")]
    for host, result in enumerate([*results, result_of("none", "a", warnings=["sqs_queue a: three"])]):
        run.add(result, host=host, item="same")

    [resource] = run.document()["resources"]
    assert resource["warnings"] == ["sqs_queue a: one", "sqs_queue a: two", "sqs_queue a: three"]
    assert run.document()["writes"] == [result["plan"] for result in results]


def test_resources_whose_identity_is_unknown_are_not_taken_for_one(task):
    run = Run(task, dry=True)
    for _lb in range(2):
        run.task("scw_lb_frontend", lb=UNKNOWN, name="https", backend="web", inbound_port=443)

    assert summary(run) == {"to_create": 2}


def test_an_applied_stack_takes_the_place_of_its_plan_though_a_key_was_unknown():
    run = Run()
    run.add({"plan_id": "abc", "resources": {"www": result_of("create", "a", key=None)}}, rehearse=True)
    run.add({"plan_id": "abc", "resources": {"www": result_of("create", "a")}, "name": "shop"})

    assert run.headings() == ["+ sqs_queue a: create done"]
    assert run.document()["stacks"] == [{"name": name, "plan_id": "abc"} for name in ("The task", "shop")]


def test_a_rehearsal_of_another_write_stays_and_is_totalled_apart(task):
    task("sqs_queue", name="a")
    run = Run(task)
    run.task("sqs_queue", rehearse=True, name="a", delay_seconds=1)
    run.task("sqs_queue", name="a", visibility_timeout=1)

    assert run.text()[-2:] == [
        "0 created, 1 updated, 0 replaced, 0 deleted",
        "0 to create, 1 to update, 0 to replace, 0 to delete",
    ]
    assert run.document()["writes"] == []


def test_failure_is_told_by_the_plan_and_not_by_the_message(sandbox, task):
    sandbox.traffic.inject("denied", "CreateQueue")
    run = Run()
    run.add(task.attempt("sqs_queue", name="denied") | {"msg": "Task failed: denied"})
    run.add(task.attempt("sqs_queue", name="made") | {"msg": "sqs_queue is what failed_when dislikes"})

    assert run.headings() == ["! sqs_queue denied: create failed", "+ sqs_queue made: create done"]
    assert run.report().verdict == "failed"


def test_a_stack_that_is_refused_with_nothing_to_do_has_failed(task):
    run = Run(task)
    run.task("stack", resources={"a": {"sqs_queue": {"name": "a", "state": "absent"}}}, expect_plan="another")

    assert (run.headings(), run.report().verdict) == (["! stack The task: failed"], "failed")
    assert "the plan has changed since it was reviewed" in run.text()[1]


def test_a_refused_stray_and_an_invalid_entry_are_called_so(task):
    task("stack", name="shop", resources={"old": {"sqs_queue": {"name": "old", "protect": True}}})
    run = Run(task, dry=True)
    run.task("stack", name="shop", prune="delete", takeover=True, resources={"new": {"sqs_queue": {"name": "new"}}})
    run.task("stack", resources={"typo": {"sqs_queu": {"name": "new"}}})

    assert {"! sqs_queue old: failed, as a stray", "! stack entry typo: failed"} <= set(run.headings())


def test_a_warning_in_a_stack_goes_to_the_namesake_that_it_is_about(task):
    shared = {"name": "a", "region": "eu-west-1", "lifecycle": "exists_and_warn_if_changes"}
    run = Run(task, dry=True)
    run.task("stack", resources={"ours": {"sqs_queue": {"name": "a"}}, "theirs": {"sqs_queue": shared}})

    assert [one["warnings"] for one in run.document()["resources"]] == [[], ["sqs_queue a: it does not exist."]]
    assert "    sqs_queue a (region eu-west-1): it does not exist." in run.text()


def test_unchanged_resources_are_counted_and_listed_only_on_request():
    run = Run(dry=True)
    run.add(result_of("none", "a"))

    assert run.text() == ["0 to create, 0 to update, 0 to replace, 0 to delete, 1 unchanged"]
    assert run.text(show_unchanged=True)[0] == "    sqs_queue a: unchanged"
    assert "`a`" not in run.markdown() and "`a`: unchanged" in run.markdown(show_unchanged=True)
    assert (run.report().verdict, len(run.document()["resources"])) == ("no_changes", 1)


@pytest.mark.parametrize("shape", ["namesakes", "accounts", "one resource"])
def test_the_work_grows_in_step_with_the_lines(shape):
    def steps_for(size):
        run, steps = Run(dry=True), 0
        for number in map(str, range(size)):
            key = {"account": number if shape == "accounts" else "1", "place": number * (shape == "namesakes")}
            run.add(result_of("update", "a", {"tags": (None, number)}, key=key | {"name": "a"}, warnings=[number]))

        def count(frame, event, argument):
            nonlocal steps
            steps += 1

        sys.setprofile(count)
        try:
            run.text(), run.markdown(), run.document()
        finally:
            sys.setprofile(None)
        return steps

    assert steps_for(400) < 4.2 * steps_for(100)


def test_a_deletion_in_another_account_names_it(task):
    far = {"assume_role": role()}
    for name, options in (("near", {}), ("far", far)):
        task("sqs_queue", name=name, **options)
    run = Run(task, dry=True)
    run.task("sqs_queue", name="near", state="absent")
    run.task("sqs_queue", name="far", state="absent", **far)
    assert run.headings() == ["- sqs_queue near: delete planned", f"- sqs_queue far (account {SECOND}): delete planned"]


def test_a_deletion_that_depends_on_an_unknown_value_is_counted_and_called_possible(task):
    def stack(name):
        resources = {"kept": {"sqs_queue": {"name": "kept"}}, "q": {"sqs_queue": {"name": name}}}
        return {"name": "shop", "prune": "delete", "resources": resources}

    task("stack", **stack("jobs-1"))
    run = Run(task, dry=True)
    run.task("stack", **stack(f"jobs-{UNKNOWN}"))
    assert summary(run)["to_delete"] == 1
    assert run.headings()[0] == "- sqs_queue jobs-1: delete planned, as a possible stray"
