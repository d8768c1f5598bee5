"""A load balancer that is not ready, refusals, and rivals."""

import pytest

from converge_sandbox.scaleway import LB_ID, WEB_NEXT_BACKEND_ID
from tests.resources.scw_scenes import backends
from tests.resources.scw_support import DENY, MODULE, NAMED, WWW, read, set_quirks, stored, tamper
from tests.support.scaleway_client import LB, Api

CHANGES = {"create": WWW | {"name": "new", "inbound_port": 1}, "update": NAMED | {"inbound_port": 1}}
CHANGES["delete"] = NAMED | {"state": "absent"}


def instance_status(sandbox):
    return Api(sandbox).ok("GET", LB)["instances"][0]["status"]


@pytest.mark.parametrize("action", CHANGES)
@pytest.mark.parametrize(("wait", "status"), [(True, "ready"), (False, "pending")])
def test_a_write_waits_for_the_load_balancer_and_then_for_its_instances(task, sandbox, action, wait, status):
    Api(sandbox).frontend()
    sandbox.scaleway.quirks.pending_polls = 6
    sandbox.scaleway.set_lb_status("migrating", polls=4)
    result = task(MODULE, **CHANGES[action], wait=wait)
    assert (result["plan"]["action"], len(result.writes), instance_status(sandbox)) == (action, 1, status)


@pytest.mark.parametrize("status", ["error", "locked", "stopped"])
def test_a_load_balancer_out_of_service_fails_every_change(task, sandbox, status):
    Api(sandbox).frontend()
    sandbox.scaleway.set_lb_status(status)
    for options in CHANGES.values():
        assert f"demo has the status {status}" in task.refused(MODULE, **options)
    assert f"demo has the status {status}" in task(MODULE, **WWW).warned


def test_a_broken_instance_is_warned_of(task, sandbox):
    Api(sandbox).frontend()
    sandbox.scaleway.set_instance_status("error")
    for options in (WWW, *CHANGES.values()):
        assert (
            "an instance of the load balancer demo has the status error" in task(MODULE, check=True, **options).warned
        )


def test_an_error_after_the_write_is_a_failure(task, sandbox):
    sandbox.traffic.inject(lambda: sandbox.scaleway.set_lb_status("error"), "GetLb", skip=1)
    result = task.attempt(MODULE, **WWW)
    assert (result["failed"], result["changed"]) == (True, True)
    assert "status error" in result["msg"]


@pytest.mark.parametrize("status", ["migrating", "unknown"])
def test_waiting_ends_with_wait_timeout(task, sandbox, status):
    sandbox.scaleway.set_lb_status(status)
    result = task.attempt(MODULE, **WWW, wait_timeout=3)
    assert (f"waiting for the load balancer {LB_ID}" in result["msg"], result.writes) == (True, [])


def test_a_load_balancer_being_deleted_takes_no_frontend_and_loses_its_own(task, sandbox):
    Api(sandbox).frontend()
    sandbox.scaleway.set_lb_status("to_delete")
    assert "is being deleted" in task.refused(MODULE, **CHANGES["create"])
    sandbox.scaleway.set_lb_status("to_delete", polls=3)
    assert task(MODULE, **CHANGES["delete"])["changed"]


def test_a_change_made_during_the_wait_is_not_overwritten(task, sandbox):
    Api(sandbox).frontend()
    sandbox.scaleway.quirks.writes_need_ready_lb = False
    sandbox.scaleway.set_lb_status("migrating", polls=3)
    sandbox.traffic.inject(lambda: tamper(sandbox), "GetLb", skip=1)
    task(MODULE, **CHANGES["update"])
    assert (stored(sandbox)["inbound_port"], stored(sandbox)["timeout_client"]) == (1, 7000)


@pytest.mark.parametrize("typed", [True, False])
def test_throttling_and_a_transient_state_are_retried_and_a_quota_is_not(task, sandbox, typed):
    set_quirks(sandbox, {"errors_typed": typed, "max_frontends": 1})
    sandbox.traffic.inject("throttle", "CreateFrontend", times=2)
    sandbox.traffic.inject(lambda: sandbox.scaleway.set_lb_status("migrating"), "CreateFrontend")
    sandbox.traffic.inject(lambda: sandbox.scaleway.set_lb_status("ready"), "CreateFrontend")
    assert task(MODULE, **WWW).writes == ["CreateFrontend"] * 4
    result = task.attempt(MODULE, **CHANGES["create"])
    assert (result.writes, result["changed"]) == (["CreateFrontend"], False)
    assert "quota" in result["msg"]
    assert "permission" not in result["msg"]


@pytest.mark.parametrize("rules", [[], [DENY]])
def test_a_create_whose_reply_is_lost_is_not_repeated(task, sandbox, rules):
    sandbox.scaleway.quirks.pending_polls = 6
    sandbox.traffic.inject("drop_reply", "CreateFrontend")
    result = task(MODULE, **WWW, acls=rules, allow_widening=not rules)
    assert (result["changed"], result.writes.count("CreateFrontend")) == (True, 1)
    assert (len(stored(sandbox)["acls"]), instance_status(sandbox)) == (len(rules), "ready")


@pytest.mark.parametrize("quirks", [{}, {"port_clash_status": 409, "errors_typed": False}])
@pytest.mark.parametrize("operation", ["ListBackends", "CreateFrontend"])
def test_a_frontend_that_a_rival_creates_first_is_taken_over(task, sandbox, quirks, operation):
    set_quirks(sandbox, quirks)
    sandbox.traffic.inject(Api(sandbox).frontend, operation)
    task(MODULE, **WWW, timeout_client="9s")
    assert stored(sandbox)["timeout_client"] == 9000


def test_a_port_that_a_rival_takes_first_is_named(task, sandbox):
    sandbox.traffic.inject(lambda: Api(sandbox).frontend(name="rival"), "CreateFrontend")
    result = task.attempt(MODULE, **WWW)
    assert ("in use by the frontend rival" in result["msg"], result["changed"]) == (True, False)


@pytest.mark.parametrize("status", [400, 404])
def test_a_backend_deleted_meanwhile_fails_the_write_once(task, sandbox, status):
    sandbox.scaleway.quirks.missing_reference_status = status
    sandbox.traffic.inject(lambda: Api(sandbox).ok("DELETE", f"/backends/{WEB_NEXT_BACKEND_ID}"), "CreateFrontend")
    result = task.attempt(MODULE, **WWW | {"backend": "web-next"})
    assert (result["failed"], result.writes.count("CreateFrontend"), read(sandbox)) == (True, 1, [])
    assert "backend" in result["msg"]


@pytest.mark.parametrize("operation", ["ListAcls", "SetAcls", "UpdateFrontend"])
def test_a_frontend_deleted_meanwhile_is_created_again(task, sandbox, operation):
    path = Api(sandbox).frontend(inbound_port=1)
    sandbox.traffic.inject(lambda: Api(sandbox).ok("DELETE", path), operation)
    task(MODULE, **WWW, acls=[DENY])
    assert (stored(sandbox)["inbound_port"], stored(sandbox)["acl_names"]) == (443, ["closed"])


def test_after_a_lost_reply_one_read_comes_before_the_rules(task, sandbox):
    sandbox.traffic.inject("drop_reply", "CreateFrontend")
    calls = task(MODULE, **WWW, timeout_client="9s", acls=[DENY]).calls
    assert calls[calls.index("CreateFrontend") :][:3] == ["CreateFrontend", "ListFrontends", "SetAcls"]


def test_after_a_lost_reply_a_frontend_whose_rules_fail_is_withdrawn(task, sandbox):
    sandbox.traffic.inject("drop_reply", "CreateFrontend")
    sandbox.traffic.inject("denied", "SetAcls", times=None)
    result = task.attempt(MODULE, **WWW, acls=[DENY])
    assert (result["failed"], read(sandbox), backends(sandbox)) == (True, [], [])
    assert "deleted again" in result["msg"]


def test_a_new_frontend_that_the_first_look_misses_stays_closed_if_its_rules_fail(task, sandbox):
    reads_before = task(MODULE, check=True, **WWW, acls=[DENY]).calls.count("ListFrontends")
    sandbox.traffic.inject("drop_reply", "CreateFrontend")
    sandbox.traffic.inject("denied", "SetAcls", times=None)
    sandbox.traffic.inject("stale", "ListFrontends", skip=reads_before)
    assert task.attempt(MODULE, **WWW, acls=[DENY])["failed"]
    [frontend] = Api(sandbox).ok("GET", f"{LB}/frontends")["frontends"]
    assert (frontend["backend"]["name"], frontend["backend"]["pool"]) == ("www-converge-closed", [])


def test_after_a_lost_request_a_rivals_frontend_is_not_withdrawn(task, sandbox):
    reads_before = task(MODULE, check=True, **WWW, acls=[DENY]).calls.count("ListFrontends")
    sandbox.traffic.inject("drop_request", "CreateFrontend")
    sandbox.traffic.inject(lambda: Api(sandbox).frontend(inbound_port=1), "ListFrontends", skip=reads_before)
    sandbox.traffic.inject("denied", "SetAcls", times=None)
    result = task.attempt(MODULE, **WWW, acls=[DENY])
    assert (result["failed"], stored(sandbox)["inbound_port"]) == (True, 1)
