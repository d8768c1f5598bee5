"""A named stack's mark on a load balancer, and its roster of the frontends, backends and certificates there."""

import pytest

from converge_sandbox.scaleway import LB_ID
from tests.resources.scw_scenes import addresses, lbs
from tests.resources.scw_support import add_backend, add_lb
from tests.stack.scaleway_stacks import (
    BY_HAND,
    ELSEWHERE,
    PRUNING,
    SHOP,
    backend,
    issued,
    only,
    owners,
    retag,
    roster_tags,
    site,
    strays,
    with_options,
)
from tests.stack.stacks import entry, frontend, gone, reviewed_and_applied
from tests.stack.test_scaleway_layer import as_tasks, layer, rehearse_and_run, tls
from tests.support.certificates import RENEWED_CHAIN
from tests.support.dry_runs import DryRun
from tests.support.scaleway_client import LB, Api

PROJECT, OTHER_PROJECT = (f"5ca1e000-0000-4000-8000-00000000009{one}" for one in (1, 2))
TEARDOWN = PRUNING | {"resources": {}, "state": "absent"}


@pytest.fixture
def created(task):
    return task("stack", resources=site(), **SHOP)["resources"]


def test_the_stored_format_is_two_tags_in_the_call_that_creates_it(task, sandbox):
    entries = {"edge": entry("scw_lb", name="edge", tags=["live"], protect=True)}
    result = task("stack", resources=entries, **SHOP)
    assert (result.writes, result["resources"]["edge"]["tags"]) == (["CreateLb"], ["live"])
    assert lbs(sandbox)[0]["tags"] == ["converge-protect=true", "converge-stack=shop", "live"]
    assert '"converge-stack=shop"' in task("export", resources={"edge": entry("scw_lb", name="edge")})["content"]
    assert "cannot contain converge-stack" in task.refused("scw_lb", name="edge", tags=["converge-stack=other"])


def test_listed_parts_are_entered_whoever_owns_their_load_balancer(task):
    result = task.converge("stack", resources=site() | ELSEWHERE, **SHOP)
    assert owners(result) == dict.fromkeys(site() | ELSEWHERE, "shop")
    assert (result["unmarked"], result["strays"], result.warned) == ([], [], "")
    for kind in ("frontend", "backend", "certificate"):
        assert [one["owner"] for one in task(f"scw_lb_{kind}_info", lb="edge")[f"{kind}s"]] == ["shop"]
    assert task("scw_lb_info", name="demo")["lbs"][0]["owner"] is None


@pytest.mark.parametrize("former", [{}, {"name": "other"}], ids=["adopted", "taken over"])
def test_entering_a_part_writes_only_the_load_balancers_tags(task, sandbox, former):
    task("stack", resources=site(), **former)
    result = task.converge("stack", resources=site(), takeover=True, **SHOP)
    assert (result.writes, result.warned, result["unmarked"]) == (["UpdateLb"] * 4, "", [])
    assert owners(result) == dict.fromkeys(site(), "shop")
    assert "other" not in str(lbs(sandbox)[0]["tags"])


@pytest.mark.parametrize("tags", [[], ["converge-stack=shop"]], ids=["imported", "marked without a roster"])
def test_parts_that_the_stack_never_listed_are_left_alone(task, sandbox, tags):
    retag(sandbox, task("stack", resources=site())["resources"]["edge"]["id"], tags)
    result = reviewed_and_applied(task, resources=only("edge", "pool"), **PRUNING)
    assert (set(result.writes), result["strays"], result.warned) == ({"UpdateLb"}, [], "")
    assert owners(result) == {"edge": "shop", "pool": "shop"}


def test_only_what_was_listed_is_pruned_from_anothers_load_balancer(task, sandbox):
    task("stack", resources=ELSEWHERE | {"pool": backend("pool")}, **SHOP)
    Api(sandbox).frontend(name="by-hand", inbound_port=81)
    assert strays(reviewed_and_applied(task, resources=ELSEWHERE, **PRUNING)) == [("lb_backend", "pool")]
    assert strays(reviewed_and_applied(task, **TEARDOWN)) == [("lb_frontend", "www")]
    assert (Api(sandbox).names(f"{LB}/frontends"), Api(sandbox).names(f"{LB}/backends")) == (["by-hand"], BY_HAND)
    assert Api(sandbox).ok("GET", LB)["tags"] == []


def test_a_later_namesake_is_not_the_stacks(task, sandbox):
    made = task("stack", resources=ELSEWHERE | {"pool": backend("pool")}, **SHOP)["resources"]
    Api(sandbox).ok("DELETE", f"/backends/{made['pool']['id']}")
    add_backend(Api(sandbox), LB_ID, "pool")
    result = task("stack", resources=ELSEWHERE, **PRUNING)
    assert (result["strays"], result.writes) == ([], [])


def test_two_stacks_share_a_load_balancer(task, sandbox):
    admin = {"admin": frontend("admin", 8443, lb="edge", backend="pool")}
    first, second = PRUNING | {"resources": site()}, PRUNING | {"name": "ops", "resources": admin}
    results = rehearse_and_run(task, [("stack", first), ("stack", second), ("stack", first), ("stack", second)])
    assert [(one["changed"], one.warned) for one in results] == [(True, ""), (True, ""), (False, ""), (False, "")]
    assert owners(results[1]) == {"admin": "ops"}
    theirs = {"https": with_options(site()["https"], inbound_port=444)}
    assert "it belongs to the stack shop" in task.refused("stack", **second | {"resources": admin | theirs})
    assert strays(reviewed_and_applied(task, **TEARDOWN | {"name": "ops"})) == [("lb_frontend", "admin")]
    assert task("stack", **first).writes == []


def test_others_parts_stop_the_pruning_of_their_load_balancer(task, sandbox, created):
    late = {"late": backend("late", lb="edge")}
    task("stack", resources=late)
    kept = PRUNING | {"resources": ELSEWHERE, "takeover": True, "max_deletes": 5}
    message = task.refused("stack", **kept)
    assert "would have to be deleted first: the backend late." in message
    assert "with state: absent to delete it, or with state: released to keep it" in message
    reviewed_and_applied(task, **kept | {"resources": ELSEWHERE | {"late": gone(late["late"])}})
    assert lbs(sandbox) == []


def test_an_uploaded_key_goes_only_with_state_absent(task, sandbox):
    task("stack", resources=layer() | ELSEWHERE, **SHOP)
    for entries in (only("edge", "pool") | ELSEWHERE, ELSEWHERE):
        assert "never returns its private key" in task.refused("stack", resources=entries, max_deletes=4, **PRUNING)
    reviewed_and_applied(task, resources=ELSEWHERE | {"tls": gone(tls())}, max_deletes=4, **PRUNING)
    assert lbs(sandbox) == []


def test_a_backend_is_pruned_with_its_servers(task, sandbox):
    task("stack", resources=ELSEWHERE | {"pool": backend("pool", server_ips=["10.0.0.1"])}, **SHOP)
    reviewed_and_applied(task, resources=ELSEWHERE, **PRUNING)
    assert Api(sandbox).names(f"{LB}/backends") == BY_HAND


@pytest.mark.parametrize("as_task", [False, True], ids=["entry", "task"])
@pytest.mark.parametrize("entry_id", site())
def test_what_is_released_stays(task, sandbox, created, entry_id, as_task):
    released = {entry_id: with_options(site()[entry_id], state="released")}
    [(kind, options)] = as_tasks(released, entry_id)
    result = task.converge(kind, **options) if as_task else task.converge("stack", resources=site() | released, **SHOP)
    assert (result.writes, result.warned) == (["UpdateLb"], "")
    looked_up = task("stack", resources=site(), lifecycle="exists_and_validates")
    assert owners(looked_up) == dict.fromkeys(site(), "shop") | {entry_id: None}
    result = task("stack", resources=only(*site().keys() - {entry_id}), **PRUNING)
    assert (result["strays"], result.writes) == ([], [])


@pytest.mark.parametrize("name", ["admin ", " ", "\tadmin", "(known after apply)"])
def test_a_stray_is_pruned_whatever_it_is_called(task, sandbox, name):
    path = Api(sandbox).frontend(name=name, inbound_port=81)
    by_id = {"it": entry("scw_lb_frontend", frontend_id=path.rpartition("/")[2])}
    assert task("stack", resources=ELSEWHERE | by_id, **SHOP)["unmarked"] == []
    reviewed_and_applied(task, resources=ELSEWHERE, **PRUNING)
    assert Api(sandbox).names(f"{LB}/frontends") == ["www"]


@pytest.mark.parametrize("place", [SHOP, {"name": "shop", "prune_in": {"scaleway": ["fr-par-1"]}}], ids=["dict", "in"])
def test_a_whole_load_balancer_is_pruned_users_first(task, sandbox, created, place):
    options = place | {"prune": "delete", "resources": {}, "state": "absent", "max_deletes": 4}
    assert "replace 4 resources" in task.refused("stack", **options | {"max_deletes": 3})
    dry, real = task("stack", check=True, **options), reviewed_and_applied(task, **options)
    assert strays(dry) == [("lb", "edge"), ("lb_backend", "pool"), ("lb_certificate", "tls"), ("lb_frontend", "https")]
    first, *middle, last = [one for one in real.writes if one != "UpdateLb"]
    assert (first, sorted(middle), last) == ("DeleteFrontend", ["DeleteBackend", "DeleteCertificate"], "DeleteLb")
    assert (lbs(sandbox), real["searched"]) == ([], {"scaleway": ["fr-par-1"]})
    [kept] = addresses(sandbox)
    assert f"{kept['ip_address']} stays reserved" in real.warned
    assert Api(sandbox).names(f"{LB}/backends") == ["web", "web-next", "tcp"]


def test_another_zone_is_searched_only_when_it_is_named(task, sandbox):
    task("stack", name="shop", resources=ELSEWHERE | {"far": entry("scw_lb", name="far", zone="nl-ams-1")})
    assert task("stack", resources=ELSEWHERE, **PRUNING)["strays"] == []
    result = reviewed_and_applied(task, resources=ELSEWHERE, prune_in={"scaleway": ["nl-ams-1"]}, **PRUNING)
    assert [(one["name"], one["place"]) for one in result["strays"]] == [("far", "nl-ams-1")]
    assert Api(sandbox, "nl-ams-1").names("/lbs") == []


def test_a_project_narrows_the_search(task):
    def run(project, name):
        place = {"zone": "fr-par-1", "project_id": project}
        return task("stack", name="shop", scaleway=place, takeover=True, resources={"it": entry("scw_lb", name=name)})

    run(PROJECT, "staging")
    assert strays(run(OTHER_PROJECT, "production")) == []
    assert strays(run(PROJECT, "renamed")) == [("lb", "staging")]


def test_with_no_project_set_another_projects_stack_is_never_pruned(task, sandbox, monkeypatch):
    monkeypatch.delenv("SCW_DEFAULT_PROJECT_ID")
    task("stack", resources=site(), **SHOP | {"scaleway": {"zone": "fr-par-1", "project_id": OTHER_PROJECT}})
    assert "another deployment" in task.refused("stack", resources=ELSEWHERE, **PRUNING)
    result = reviewed_and_applied(task, resources=ELSEWHERE, takeover=True, max_deletes=9, **PRUNING)
    assert [one.get("outside") for one in result["strays"]] == [True] * 4
    renamed = {"new": frontend("new", 443)}
    result = reviewed_and_applied(task, resources=renamed, takeover=True, max_deletes=9, **PRUNING)
    assert [one["name"] for one in result["strays"] if one.get("changed")] == ["www"]
    assert owners(task("stack", resources=site())) == dict.fromkeys(site(), "shop")


@pytest.mark.parametrize("lifecycle", ["sync", "ignore"])
def test_an_entry_is_no_stray_however_it_names_its_load_balancer(task, created, lifecycle):
    edge = created["edge"]
    for naming in ({"lb_id": edge["id"]}, {"name": "edge"}, {"name": "edge", "project_id": edge["project_id"]}):
        entries = site() | {"edge": entry("scw_lb", lifecycle=lifecycle, **naming)}
        assert task("stack", resources=entries, **PRUNING).writes == []


def test_a_stray_that_is_found_with_and_without_a_project_is_one(task, created):
    entries = {"new": entry("scw_lb", name="new", project_id=created["edge"]["project_id"])}
    assert len(reviewed_and_applied(task, resources=entries, takeover=True, max_deletes=4, **PRUNING)["strays"]) == 4


@pytest.mark.parametrize("tags", [["converge-stack=shop-2"], ["converge-stack=shop", "converge-stack=other"], ["shop"]])
def test_only_the_exact_mark_counts(task, sandbox, tags):
    retag(sandbox, add_lb(sandbox, "theirs")[0], tags)
    assert task("stack", resources=ELSEWHERE, **PRUNING)["strays"] == []


@pytest.mark.parametrize("removed", ["edge", "pool", "tls"])
def test_a_stray_that_an_entry_uses_stays(task, created, removed):
    message = task.refused("stack", resources=only(*site().keys() - {removed}), **PRUNING)
    assert ("has parts that are not pruned" if removed == "edge" else "in use by the frontend https") in message


@pytest.mark.parametrize("lifecycle", ["sync", "exists_and_validates", "ignore"])
def test_a_stray_never_takes_an_entrys_resource_along(task, created, lifecycle):
    entries = {"pool": with_options(site()["pool"], lifecycle=lifecycle)}
    assert "deleted first: the backend pool" in task.refused("stack", resources=entries, takeover=True, **PRUNING)


def test_a_stray_takes_along_no_part_that_came_during_the_run(task, sandbox, created):
    sandbox.traffic.inject(lambda: add_backend(Api(sandbox), created["edge"]["id"], "late"), "DeleteFrontend")
    assert "deleted first: the backend late" in task.attempt("stack", max_deletes=4, **TEARDOWN)["msg"]
    assert Api(sandbox).names(f"/lbs/{created['edge']['id']}/backends") == ["late"]


@pytest.mark.parametrize("is_protected_yet", [True, False], ids=["protected", "about to be"])
def test_a_protected_load_balancers_parts_go_only_with_state_absent(task, sandbox, created, is_protected_yet):
    if is_protected_yet:
        task("scw_lb", name="edge", protect=True)
    entries = only("pool", "tls") | {"edge": with_options(site()["edge"], protect=True)}
    message = task.refused("stack", resources=entries, **PRUNING)
    assert "the load balancer edge is protected, so its parts are not pruned. List this one again" in message
    reviewed_and_applied(task, resources=entries | {"https": gone(site()["https"])}, **PRUNING)
    assert Api(sandbox).names(f"/lbs/{created['edge']['id']}/frontends") == []


def test_the_roster_is_read_again_before_each_part_goes(task, sandbox, created):
    sandbox.traffic.inject(lambda: retag(sandbox, created["edge"]["id"], []), "DeleteFrontend")
    result = task.attempt("stack", resources=only("edge"), **PRUNING)
    assert "no longer belongs to the stack shop" in result["msg"]
    assert [one for one in result.writes if one.startswith("Delete")] == ["DeleteFrontend"]


@pytest.mark.parametrize("by", [SHOP, {}], ids=["the stack", "a task"])
def test_a_rotated_certificate_stays_entered(task, sandbox, by):
    old = task("stack", resources=layer(), **SHOP)["resources"]
    length = len(roster_tags(sandbox, old["edge"]["id"])[0])
    new = task.converge("stack", resources=layer(chain=RENEWED_CHAIN), **by)["resources"]["tls"]
    assert (new["id"] != old["tls"]["id"], new["owner"]) == (True, "shop")
    assert len(roster_tags(sandbox, old["edge"]["id"])[0]) == length


@pytest.mark.parametrize("step", ["UpdateLb", "UpdateFrontend", "DeleteCertificate", "UpdateCertificate"])
def test_a_successor_is_no_stray_and_goes_with_its_certificate(task, sandbox, created, step):
    rotated = site() | {"tls": issued("www.example.com")}
    sandbox.traffic.inject("denied", step)
    assert task.attempt("stack", resources=rotated, **SHOP)["failed"]
    assert task("stack", check=True, resources=rotated, **PRUNING)["strays"] == []
    reviewed_and_applied(task, resources=only("edge"), **PRUNING)
    assert Api(sandbox).names(f"/lbs/{created['edge']['id']}/certificates") == []
    assert roster_tags(sandbox, created["edge"]["id"]) == []


@pytest.mark.parametrize("listing", ["ListLbs", "ListCertificates"])
def test_a_denied_listing_is_never_taken_for_no_strays(task, sandbox, created, listing):
    sandbox.traffic.inject("denied", listing, times=None)
    entries = {"edge": entry("scw_lb", lb_id=created["edge"]["id"])}
    assert "search for strays failed" in task.refused("stack", resources=entries, **PRUNING)


def test_a_search_takes_one_listing_of_each_kind_and_reads_no_part(task, sandbox, created):
    searching, plain = (task("stack", resources=only("edge"), prune=mode, **SHOP) for mode in ("report", "none"))
    calls = sorted(searching.calls[len(plain.calls) :])
    assert calls == ["ListBackends", "ListCertificates", "ListFrontends", "ListLbs"]


def test_a_dry_run_finds_the_strays_that_earlier_tasks_only_plan(task, sandbox):
    steps = [("stack", SHOP | {"resources": site()}), ("stack", PRUNING | {"resources": only("edge", "pool")})]
    dry_run = DryRun(task)
    foreseen = [dry_run(module, **options) for module, options in steps]
    pruned = rehearse_and_run(task, steps)[1]
    assert strays(foreseen[1]) == strays(pruned) == [("lb_certificate", "tls"), ("lb_frontend", "https")]
