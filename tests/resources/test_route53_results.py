"""Zones and record sets spell their identity and some settings differently in a result, which a task takes too."""

import pytest

from tests.support.records import Zone, alias, routed, rrset
from tests.support.zones import NAME, A, B, C

ZONE, RECORD = "route53_zone", "route53_record"


def listed(task, zone_id):
    return task(f"{ZONE}_info", hosted_zone_id=zone_id)["zones"][0]


@pytest.mark.parametrize("status", ["SIGNING", "NOT_SIGNING", "ACTION_NEEDED", "DELETING", "INTERNAL_FAILURE"])
def test_the_status_of_signing_is_kept(task, sandbox, zones, status):
    zone = sandbox.aws.zone(zones.create_signed())
    zone.signing = status
    assert task.converge(ZONE, **listed(task, zone.resource_id) | {"comment": "x"}).changes.keys() == {"comment"}
    assert zone.signing == status


@pytest.mark.parametrize("edited", [False, {"status": {"serve_signature": "NOT_SIGNING"}}])
def test_signing_can_be_edited_in_either_form(task, sandbox, zones, edited):
    zone_id = zones.create_signed()
    task.converge(ZONE, **listed(task, zone_id) | {"dnssec": edited})
    assert sandbox.aws.zone(zone_id).signing == "NOT_SIGNING"


@pytest.mark.parametrize(
    ("edit", "vpcs"),
    [({}, [A, C]), ({"vpcs": [A, B, C]}, [A, B, C]), ({"vpcs": [B], "purge_vpcs": True}, [B])],
    ids=["same", "more", "others"],
)
def test_the_vpcs_are_edited_in_their_list(task, zones, edit, vpcs):
    zone_id, namesake = zones.create(A, C), zones.create()
    task(ZONE, **listed(task, zone_id) | edit)
    assert (zones.vpcs(zone_id), zones.ids()) == (vpcs, {zone_id, namesake})


@pytest.mark.parametrize(
    ("edit", "words"),
    [({"vpc_id": B["id"]}, "Edit only vpcs"), ({"name": "example.org."}, "but zone is example.org.")],
)
def test_an_edit_of_what_a_zones_result_repeats_is_not_ignored(task, zones, edit, words):
    assert words in task.refused(ZONE, **listed(task, zones.create(A)) | edit)


def test_each_set_of_a_private_zone_is_unchanged_or_changes_as_edited(task, sandbox):
    public, private = Zone(sandbox), Zone(sandbox, A)
    private.add(
        rrset("*", "TXT", '"a" "b,c"', '"\\303\\251"'),
        rrset("mail", "MX", "10 relay"),
        routed("010", GeoLocation={"CountryCode": "US", "SubdivisionCode": "TX"}),
        alias("@", f"www.{NAME}.", private.id),
    )
    for found in task(f"{RECORD}_info", zone=NAME, private_zone=True)["records"]:
        assert not task(RECORD, **found)["changed"]
        edit = {"alias_evaluate_target_health": True} if found["alias"] else {"ttl": 5}
        assert task.converge(RECORD, **found | edit, overwrite=True).changes.keys() == edit.keys()
        assert "two names of one option" in task.refused(RECORD, **found | {"name": f"other.{NAME}."})
    assert public.sets() == []
