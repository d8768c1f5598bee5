"""Record sets in an export. tests/terraform has the same scene with the real provider."""

import pytest
from cfnlint import api as cfn_lint

from tests.export.reading import imports_in, resources_in, zone
from tests.export.record_scenes import EVERY_SET, SITE, item, record, records
from tests.support.imports import entries_in
from tests.support.records import Zone, routed, rrset

TEMPLATE = {"format": "cloudformation", "import_existing": True}
ZONAL = {"location_type": "AvailabilityZone", "location_id": "use1-az1"}


def test_a_new_sites_sets_refer_to_its_zones(export):
    found = resources_in(export(SITE))
    assert len(found) == len(EVERY_SET) + 4
    delegation = found["aws_route53_record.delegation"]
    assert delegation["zone_id"] == "${aws_route53_zone.parent.zone_id}"
    assert delegation["records"] == "${flatten([aws_route53_zone.child.name_servers])}"
    [apex] = [one for one in found.values() if "alias" in one and one["name"] == "example.com"]
    assert sum("all_www_example_com_A_blue_1_" in address for address in apex["depends_on"]) == 2


@pytest.mark.parametrize("exists", [False, True], ids=["new", "existing"])
def test_a_template_passes_cfn_lint(task, export, exists):
    resources = SITE | {"zonal": record("zonal", "A", "192.0.2.1", identifier="a", az_affinity=ZONAL)}
    if exists:
        task("stack", resources=resources)
    result = export(resources, **TEMPLATE)
    assert cfn_lint.lint(result["content"]) == []
    assert len(result["resources_to_import"]) == exists * (len(EVERY_SET) + 5)
    found = resources_in(result)
    assert found["Note"]["Properties"]["HostedZoneId"] == {"Fn::GetAtt": ["Parent", "Id"]}
    if not exists:
        assert found["Delegation"]["Properties"]["ResourceRecords"] == {"Fn::GetAtt": ["Child", "NameServers"]}
        assert found["Note"]["Properties"]["ResourceRecords"] == [
            {"Fn::Join": ["", ['"', {"Fn::GetAtt": ["Child", "Id"]}, '"']]}
        ]


def test_only_the_sets_that_exist_are_imported_under_names_that_stay(export, sandbox):
    live = Zone(sandbox)
    live.add(routed("blue", Weight=1))
    result = export({"all": records(item("new"), {"record": "www", "type": "A", "identifier": "blue"})})
    assert imports_in(result) == {
        "aws_route53_record.all_www_example_com_A_blue_59b18128": f"{live.id}_www.example.com_A_blue"
    }
    assert {one["zone_id"] for one in resources_in(result).values()} == {live.id}


def test_a_new_zones_own_set_is_overwritten_by_terraform_and_refused_for_a_template(export, refusal):
    resources = {"zone": zone(), "ns": records(item("@", "NS", "ns.example.net"))}
    result = export(resources)
    assert ("allow_overwrite = true" in result["content"], imports_in(result)) == (True, {})
    assert "in a zone that it is creating" in refusal(resources, **TEMPLATE)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (records(purge_records=True, force=True), "an export cannot delete www.example.com. A"),
        (record("www", "CNAME", "a.example.net", allow_replace=True), "an export cannot delete www.example.com. A"),
        (record("www", "A", "192.0.2.1", state="get"), "only state: present"),
        (record("www", "A", "192.0.2.1", state="delete"), "state: absent cannot be exported"),
        (record("a", "A", "192.0.2.1", identifier="a", az_affinity=ZONAL), "no place for az_"),
        (records(item("www"), zone="example.org"), "the public zone example.org. does not exist"),
        (records(zone="example.org"), "the public zone example.org. does not exist"),
    ],
)
def test_what_cannot_be_handed_over_is_refused(refusal, sandbox, entry, words):
    Zone(sandbox).add(rrset("www"))
    assert words in refusal({"it": entry})


def test_a_stack_file_keeps_an_entry_that_has_neither_sets_nor_a_zone(export):
    assert entries_in(export({"it": records()}, format="stack")) == {"it": records()}


def test_without_lookup_the_zone_needs_its_id(export, refusal):
    assert "Give hosted_zone_id" in refusal({"it": records(item("www"))}, lookup=False)
    assert export({"it": records(item("www"), hosted_zone_id="ZONE")}, lookup=False).calls == []
