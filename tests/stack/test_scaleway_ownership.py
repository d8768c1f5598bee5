"""A named stack's mark on a load balancer, and what it means for the frontends, backends and certificates there."""

import pytest

from converge_sandbox.scaleway import SITE_CERTIFICATE_ID
from tests.resources.scw_scenes import addresses, lbs
from tests.resources.scw_support import DENY, OFFICE, WWW, add_backend, add_lb, stored
from tests.stack.stacks import entry, frontend, reviewed_and_applied
from tests.stack.test_scaleway_layer import POOL, https, layer, rehearse_and_run, tls
from tests.support.certificates import RENEWED_CHAIN
from tests.support.dry_runs import DryRun
from tests.support.scaleway_client import LB, Api
from tests.support.tasks import assert_foretold

SHOP = {"name": "shop", "scaleway": {"zone": "fr-par-1"}}
PRUNING = SHOP | {"prune": "delete"}
ELSEWHERE = {"www": frontend("www", 443)}
PROJECT, OTHER_PROJECT = (f"5ca1e000-0000-4000-8000-00000000009{one}" for one in (1, 2))


def only(*ids):
    return {entry_id: layer()[entry_id] for entry_id in ids}


def with_options(body, **options):
    return {kind: given | options for kind, given in body.items()}


def owners(result):
    return {entry_id: one["owner"] for entry_id, one in result["resources"].items()}


def strays(result):
    return [(one["kind"].removeprefix("scw_"), one["name"]) for one in result["strays"]]


def retag(sandbox, lb_id, tags):
    lb = Api(sandbox).ok("GET", f"/lbs/{lb_id}")
    settings = {name: lb[name] for name in ("name", "description", "ssl_compatibility_level")}
    Api(sandbox).ok("PUT", f"/lbs/{lb_id}", settings | {"tags": tags})


@pytest.fixture
def created(task):
    return task("stack", resources=layer(), **SHOP)["resources"]


def test_the_stored_format_is_two_tags_in_the_call_that_creates_it(task, sandbox):
    entries = {"edge": entry("scw_lb", name="edge", tags=["live"], protect=True)}
    result = task("stack", resources=entries, **SHOP)
    assert (result.writes, result["resources"]["edge"]["tags"]) == (["CreateLb"], ["live"])
    assert lbs(sandbox)[0]["tags"] == ["converge-protect=true", "converge-stack=shop", "live"]
    assert '"converge-stack=shop"' in task("export", resources={"edge": entry("scw_lb", name="edge")})["content"]
    assert "cannot contain converge-stack" in task.refused("scw_lb", name="edge", tags=["converge-stack=other"])


def test_parts_have_the_owner_of_their_load_balancer(task):
    result = task.converge("stack", resources=layer() | ELSEWHERE, **SHOP)
    assert owners(result) == dict.fromkeys(layer(), "shop") | {"www": None}
    assert (result["unmarked"], result["strays"], result.warned) == (["www"], [], "")
    for kind in ("frontend", "backend", "certificate"):
        assert [one["owner"] for one in task(f"scw_lb_{kind}_info", lb="edge")[f"{kind}s"]] == ["shop"]


@pytest.mark.parametrize("former", [{}, {"name": "other"}], ids=["adopted", "taken over"])
def test_parts_follow_their_load_balancer_to_a_stack(task, former):
    task("stack", resources=layer(), **former)
    result = task.converge("stack", resources=layer(), takeover=True, **SHOP)
    assert (result.writes, result.warned, result["unmarked"]) == (["UpdateLb"], "", [])
    assert owners(result) == dict.fromkeys(layer(), "shop")


def test_adoption_names_the_parts_that_are_no_entries_and_does_not_prune_them_yet(task):
    task("stack", resources=layer())
    result = task("stack", resources=only("edge", "pool"), **PRUNING)
    assert result.warned.endswith("unless they are entries there: the frontend https, the certificate tls.")
    assert result.writes == ["UpdateLb"]


def test_others_parts_are_refused_or_warned_of(task, created):
    spare = POOL | {"lb": "edge", "name": "spare"}
    for body in (entry("scw_lb_backend", **spare), with_options(layer()["https"], inbound_port=8443)):
        assert "it belongs to the stack shop" in task.refused("stack", name="other", resources={"it": body})
    assert "it will belong to the stack shop" in task.converge("scw_lb_backend", **spare).warned
    assert strays(task("stack", resources=layer(), **SHOP)) == [("lb_backend", "spare")]


@pytest.mark.parametrize("place", [SHOP, {"name": "shop", "prune_in": {"scaleway": ["fr-par-1"]}}], ids=["dict", "in"])
def test_a_whole_load_balancer_is_pruned_users_first(task, sandbox, created, place):
    options = place | {"prune": "delete", "resources": {}, "state": "absent"}
    assert "replace 4 resources" in task.refused("stack", max_deletes=3, **options)
    dry, real = task("stack", check=True, **options), reviewed_and_applied(task, **options)
    assert strays(dry) == [("lb", "edge"), ("lb_backend", "pool"), ("lb_certificate", "tls"), ("lb_frontend", "https")]
    first, *middle, last = real.writes
    assert (first, sorted(middle), last) == ("DeleteFrontend", ["DeleteBackend", "DeleteCertificate"], "DeleteLb")
    assert (lbs(sandbox), real["searched"]) == ([], {"scaleway": ["fr-par-1"]})
    [kept] = addresses(sandbox)
    assert f"{kept['ip_address']} stays reserved" in real.warned
    assert Api(sandbox).names(f"{LB}/backends") == ["web", "web-next", "tcp"]


def test_another_zone_is_searched_only_when_it_is_named(task, sandbox):
    task("stack", name="shop", resources={"far": entry("scw_lb", name="far", zone="nl-ams-1")})
    assert task("stack", resources=ELSEWHERE, **PRUNING)["strays"] == []
    result = reviewed_and_applied(task, resources=ELSEWHERE, prune_in={"scaleway": ["nl-ams-1"]}, **PRUNING)
    assert [(one["name"], one["place"]) for one in result["strays"]] == [("far", "nl-ams-1")]
    assert Api(sandbox, "nl-ams-1").names("/lbs") == []


def test_a_project_narrows_the_search(task):
    def run(project, name):
        place = {"zone": "fr-par-1", "project_id": project}
        return task("stack", name="shop", scaleway=place, resources={"it": entry("scw_lb", name=name)})

    run(PROJECT, "staging")
    assert strays(run(OTHER_PROJECT, "production")) == []
    assert strays(run(PROJECT, "renamed")) == [("lb", "staging")]


@pytest.mark.parametrize("lifecycle", ["sync", "ignore"])
def test_an_entry_is_no_stray_however_it_names_its_load_balancer(task, created, lifecycle):
    edge = created["edge"]
    for naming in ({"lb_id": edge["id"]}, {"name": "edge"}, {"name": "edge", "project_id": edge["project_id"]}):
        entries = layer() | {"edge": entry("scw_lb", lifecycle=lifecycle, **naming)}
        assert task("stack", resources=entries, **PRUNING).writes == []


def test_a_stray_that_is_found_with_and_without_a_project_is_one(task, created):
    entries = {"new": entry("scw_lb", name="new", project_id=created["edge"]["project_id"])}
    assert len(reviewed_and_applied(task, resources=entries, **PRUNING)["strays"]) == 4


@pytest.mark.parametrize("tags", [["converge-stack=shop-2"], ["converge-stack=shop", "converge-stack=other"], ["shop"]])
def test_only_the_exact_mark_counts(task, sandbox, tags):
    retag(sandbox, add_lb(sandbox, "theirs")[0], tags)
    assert task("stack", resources=ELSEWHERE, **PRUNING)["strays"] == []


def test_a_stray_gives_up_its_port_first_and_its_backend_goes_last(task, sandbox, created):
    entries = only("edge", "tls") | {
        "next": entry("scw_lb_backend", lb="edge", **POOL | {"name": "next"}),
        "www": frontend("www", 443, lb="edge", backend="next"),
    }
    writes = reviewed_and_applied(task, resources=entries, **PRUNING).writes
    assert writes[-2:] == ["CreateFrontend", "DeleteBackend"]
    assert (https(sandbox)["name"], https(sandbox)["backend"]["name"]) == ("www", "next")


def test_a_stray_gives_up_its_address_first(task, sandbox, created):
    entries = {"new": entry("scw_lb", name="new", ip_ids=created["edge"]["ip_ids"])}
    result = reviewed_and_applied(task, resources=entries, **PRUNING)
    assert result.writes[-2:] == ["DeleteLb", "CreateLb"]
    assert result["resources"]["new"]["ip_address"] == created["edge"]["ip_address"]


@pytest.mark.parametrize("removed", ["edge", "pool", "tls"])
def test_a_stray_that_an_entry_uses_stays(task, created, removed):
    assert "in use" in task.refused("stack", resources=only(*layer().keys() - {removed}), **PRUNING)


@pytest.mark.parametrize("lifecycle", ["sync", "exists_and_validates", "ignore"])
def test_a_stray_never_takes_an_entrys_resource_along(task, created, lifecycle):
    message = task.refused("stack", resources={"pool": with_options(layer()["pool"], lifecycle=lifecycle)}, **PRUNING)
    assert ("would also delete the backend pool" if lifecycle == "ignore" else "pool still names it") in message


def test_a_stray_takes_along_no_part_that_came_after_the_review(task, sandbox, created):
    options = PRUNING | {"resources": {}, "state": "absent"}
    plan_id = task("stack", check=True, **options)["plan_id"]
    sandbox.traffic.inject(lambda: add_backend(Api(sandbox), created["edge"]["id"], "late"), "DeleteFrontend")
    assert "not reviewed" in task.attempt("stack", expect_plan=plan_id, **options)["msg"]
    assert Api(sandbox).names(f"/lbs/{created['edge']['id']}/backends") == ["late"]


def test_a_protected_load_balancer_stops_the_pruning_of_all_of_it(task, created):
    task("scw_lb", name="edge", protect=True)
    assert "it is protected" in task.refused("stack", resources=ELSEWHERE, **PRUNING)


def test_the_mark_is_read_again_before_each_part_goes(task, sandbox, created):
    sandbox.traffic.inject(lambda: retag(sandbox, created["edge"]["id"], []), "DeleteFrontend")
    result = task.attempt("stack", resources=only("edge"), **PRUNING)
    assert "no longer has the mark" in result["msg"]
    assert [one for one in result.writes if one.startswith("Delete")] == ["DeleteFrontend"]


@pytest.mark.parametrize("step", ["DeleteCertificate", "UpdateCertificate"])
def test_a_successor_is_no_stray_and_goes_with_its_certificate(task, sandbox, created, step):
    rotated = layer() | {"tls": tls(chain=RENEWED_CHAIN)}
    sandbox.traffic.inject("denied", step)
    assert task.attempt("stack", resources=rotated, **SHOP)["failed"]
    assert task("stack", check=True, resources=rotated, **PRUNING)["strays"] == []
    reviewed_and_applied(task, resources=only("edge"), **PRUNING)
    assert Api(sandbox).names(f"/lbs/{created['edge']['id']}/certificates") == []


@pytest.mark.parametrize("listing", ["ListLbs", "ListCertificates"])
def test_a_denied_listing_is_never_taken_for_no_strays(task, sandbox, created, listing):
    sandbox.traffic.inject("denied", listing, times=None)
    entries = {"edge": entry("scw_lb", lb_id=created["edge"]["id"])}
    assert "search for strays failed" in task.refused("stack", resources=entries, **PRUNING)


def test_a_search_takes_one_listing_of_each_kind_and_reads_no_part(task, sandbox, created):
    searching, plain = (task("stack", resources=only("edge"), prune=mode, **SHOP) for mode in ("report", "none"))
    calls = sorted(searching.calls[len(plain.calls) :])
    assert calls[:3] == ["ListBackends", "ListCertificates", "ListFrontends"]
    assert calls[3:] in (["ListLbs"] * count for count in range(1, 5))  # The kinds that ask at once share a request.


def test_a_dry_run_finds_the_strays_that_earlier_tasks_only_plan(task, sandbox):
    steps = [("stack", SHOP | {"resources": layer()}), ("stack", PRUNING | {"resources": only("edge", "pool")})]
    dry_run = DryRun(task)
    foreseen = [dry_run(module, **options) for module, options in steps]
    pruned = rehearse_and_run(task, steps)[1]
    assert strays(foreseen[1]) == strays(pruned) == [("lb_certificate", "tls"), ("lb_frontend", "https")]


def test_a_reset_never_opens_a_frontend(task, sandbox):
    task("scw_lb_frontend", **WWW, acls=[OFFICE, DENY], certificate_ids=["site"], enable_access_logs=True)
    reported = task("scw_lb_frontend", **WWW, omitted="report")
    assert sorted(reported["plan"]["unmanaged"]) == ["acls", "certificate_ids", "enable_access_logs"]
    assert "allow_widening" in task.refused("scw_lb_frontend", **WWW, omitted="reset")
    left = stored(sandbox)
    assert (left["acl_names"], left["certificate_ids"]) == (["office", "closed"], [SITE_CERTIFICATE_ID])


@pytest.mark.parametrize(
    ("module", "named", "restriction", "words"),
    [
        ("scw_lb_frontend", WWW, {"acls": [DENY]}, "admit every client"),
        ("scw_lb_frontend", WWW, {"certificate_ids": ["site"]}, "without TLS"),
        ("scw_lb_frontend", WWW, {"connection_rate_limit": 5}, "at any rate"),
        ("scw_lb_backend", {"lb": "demo", "name": "web"}, {"ssl_bridging": True}, "without TLS"),
        ("scw_lb", {"name": "demo"}, {"ssl_compatibility_level": "modern"}, "older TLS versions"),
    ],
)
def test_a_restriction_that_is_reset_or_null_needs_allow_widening(task, module, named, restriction, words):
    [name] = restriction
    task(module, **named, **restriction)
    for options in ({"omitted": "reset"}, {name: None}):
        assert words in task.refused(module, **named, **options)
    assert list(task.converge(module, **named, omitted="reset", allow_widening=True).changes) == [name]
    assert task(module, **named, **{name: None}).writes == []


def test_a_reset_removes_rules_that_keep_nobody_out(task, sandbox):
    task("scw_lb_frontend", **WWW, acls=[OFFICE])
    task.converge("scw_lb_frontend", **WWW, omitted="reset")
    assert stored(sandbox)["acls"] == []


def test_a_reset_reaches_into_the_health_check_and_leaves_the_servers(task, sandbox):
    check = {"port": 81, "check_delay": "9s", "check_max_retries": 7, "http_config": {"uri": "/up", "code": 204}}
    pool = POOL | {"lb": "demo"}
    backend_id = task("scw_lb_backend", **pool, health_check=check, server_ips=["10.0.0.1"])["id"]
    fewer = pool | {"health_check": {"check_max_retries": 7, "http_config": {"uri": "/up"}}}
    assert task("scw_lb_backend", **fewer, omitted="report")["plan"]["unmanaged"] == ["health_check"]
    dry, real = (task("scw_lb_backend", check=is_dry, **fewer, omitted="reset") for is_dry in (True, False))
    assert_foretold(dry, real)
    backend = Api(sandbox).ok("GET", f"/backends/{backend_id}")
    left = backend["health_check"]
    assert (left["port"], left["check_delay"], left["check_max_retries"]) == (80, 3000, 7)
    assert (left["http_config"]["uri"], left["http_config"]["code"], backend["pool"]) == ("/up", 200, ["10.0.0.1"])
