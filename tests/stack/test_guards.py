"""protect, max_deletes and targets."""

import pytest

from tests.resources.gce_scenes import everything
from tests.stack.stacks import PAIR, address, entry, gone, nat, queue, queue_names, ref, summary, zone
from tests.support.zones import Zones, record

THREE = {name: queue(name) for name in "abc"}


def test_max_deletes_counts_deletions_replacements_and_strays(task):
    task("stack", name="shop", resources=THREE | {"ip": address("ip")})
    resources = {"a": queue("a"), "b": gone(queue("b")), "ip": address("ip", description="new", allow_replace=True)}
    options = {"name": "shop", "prune": "delete", "resources": resources}
    message = task.refused("stack", max_deletes=2, **options)
    assert "would delete or replace 3 resources" in message
    assert "but max_deletes is 2" in message
    assert "gce_address ip, sqs_queue b, sqs_queue c" in message
    assert task("stack", max_deletes=3, **options)["summary"] == summary(to_delete=2, to_replace=1, unchanged=1)


@pytest.mark.parametrize(
    ("sets", "count"),
    [
        (entry("route53_records", zone="example.com", records=[{"record": "a", "type": "A"}], purge_records=True), 2),
        (
            entry(
                "route53_record",
                zone="example.com",
                record="a.example.com",
                type="CNAME",
                value="x.net",
                allow_replace=True,
            ),
            1,
        ),
    ],
)
def test_purged_and_displaced_record_sets_are_deletions(task, sandbox, sets, count):
    Zones(sandbox).add_records(Zones(sandbox).create(), *map(record, "abc"))
    assert f"replace {count} resource" in task.refused("stack", resources={"sets": sets}, max_deletes=0)
    assert "protect is true" in task.refused("stack", resources={"sets": sets}, protect=True)


def test_a_protected_stack_cannot_be_torn_down_by_one_variable(task, sandbox):
    task("stack", resources=THREE | {"c": queue("c", protect=False)}, protect=True)
    message = task.refused("stack", resources=THREE, state="absent")
    assert "2 of 3 entries" in message
    assert queue_names(sandbox) == ["a", "b", "c"]


def test_a_protected_stack_prunes_nothing_even_where_no_mark_can_say_so(task):
    task("stack", name="shop", resources={"a": nat("a", "apps"), "b": nat("b", "data")}, protect=True)
    assert "protect is true" in task.refused(
        "stack", name="shop", resources={"a": nat("a", "apps")}, protect=True, prune="delete"
    )


def test_targets_write_only_themselves_and_what_they_need(task, sandbox):
    options = {"resources": PAIR | THREE | {"z": zone(), "user": queue("user", tags={"z": ref("z.zone_id")})}}
    result = task.converge("stack", targets=["orders", "a"], **options)
    assert queue_names(sandbox) == ["a", "orders", "orders-dlq"]
    assert result["summary"] == summary(to_create=3)
    assert [name for name, one in result["resources"].items() if one.get("skipped")] == ["b", "c", "z", "user"]
    assert "no target needs them: b, c, z, user" in result.warned


def test_targets_prune_nothing_and_pass_over_faults_elsewhere(task, sandbox):
    task("stack", name="shop", resources={"old": queue("old"), "ip": address("ip")})
    resources = THREE | {"ip": address("ip", description="fixed")}
    result = task("stack", name="shop", prune="delete", targets=["a"], resources=resources)
    assert queue_names(sandbox) == ["a", "old"]
    assert "cannot change description" in result.warned
    assert "cannot change description" in task.refused("stack", targets=["ip"], resources=resources)


def test_a_targeted_deletion_leaves_its_siblings_and_their_parent(task, sandbox):
    resources = {"a": nat("a", "apps"), "b": nat("b", "data")}
    task("stack", resources=resources)
    task.converge("stack", resources=resources, state="absent", targets=["b"])
    assert [one["name"] for router in everything(sandbox, "routers") for one in router.get("nats", [])] == ["a"]


@pytest.mark.parametrize(("targets", "words"), [([], "targets is empty"), (["a", "x"], "no entry has: x")])
def test_bad_targets_are_refused(task, targets, words):
    assert words in task.refused("stack", resources=THREE, targets=targets)


def test_an_entry_that_no_target_needs_does_not_warn_of_its_write(task):
    entries = {"lb": entry("scw_lb", name="edge"), "kept": queue("kept")}
    task("stack", resources=entries)
    assert "stays reserved" in task("stack", check=True, resources=entries, state="absent").warned
    assert "stays reserved" not in task("stack", resources=entries, state="absent", targets=["kept"]).warned


@pytest.mark.parametrize("empty", [None, "", [], {}], ids=repr)
@pytest.mark.parametrize("guard", ["targets", "max_deletes", "expect_plan", "protect", "lifecycle", "name", "aws"])
def test_an_empty_guard_is_refused(task, guard, empty):
    task("stack", name="shop", resources={"a": queue("a"), "b": queue("b")})
    options = {"name": "shop", "prune": "delete", "resources": {"a": queue("a")}, guard: empty}
    assert task.refused("stack", **options).startswith(f"{guard} is ")


@pytest.mark.parametrize("option", ["region", "aws_region", "state", "lifecycle", "protect", "allow_widening"])
def test_an_entrys_null_does_not_fall_back_to_the_stacks_default(task, option):
    defaults = {"aws": {"region": "us-east-1"}, "protect": False, "allow_widening": True}
    assert " is null" in task.refused("stack", **defaults, resources={"a": queue("a", **{option: None})})


def test_entries_inherit_allow_widening(task):
    wide = {"name": "f", "allowed": [{"ip_protocol": "tcp", "ports": []}], "source_tags": ["web"]}
    assert "allow_widening" in task.refused("stack", resources={"f": {"gce_firewall": wide}})
    own = {"f": {"gce_firewall": wide | {"allow_widening": False}}}
    assert "every tcp port" in task.refused("stack", allow_widening=True, resources=own)
    assert task("stack", allow_widening=True, resources={"f": {"gce_firewall": wide}})["changed"]
