"""The zone and record modules against moto as it comes."""

import boto3


def test_zones_live_their_whole_lives(task, sandbox, moto_url):
    ec2 = boto3.client("ec2", "us-west-2", endpoint_url=moto_url)
    ids = [ec2.create_vpc(CidrBlock=f"10.{number}.0.0/16")["Vpc"]["VpcId"] for number in range(3)]
    one, two, three = ({"id": vpc_id, "region": "us-west-2"} for vpc_id in ids)

    def converge(**options):
        result = task.converge("route53_zone", zone="Example.com", endpoint_url=moto_url, wait=True, **options)
        assert (result["changed"], result.warned) == (True, "")
        return result

    assert len(converge(comment="public", tags={"a": "1"})["name_servers"]) == 4
    updated = converge(comment="", tags={"b": "2"})
    assert (updated["comment"], updated["tags"]) == ("", {"b": "2"})
    private = converge(vpcs=[one])
    assert (private["private"], len(private["name_servers"])) == (True, 4)
    assert converge(vpcs=[one, two])["zone_id"] == private["zone_id"]
    assert converge(vpcs=[two], purge_vpcs=True)["vpcs"] == [two]
    other = converge(vpcs=[three], allow_duplicate=True)
    converge(vpcs=[two], state="absent")
    converge(state="absent", force=True)
    assert [zone["zone_id"] for zone in task("route53_zone_info", endpoint_url=moto_url)["zones"]] == [other["zone_id"]]
    assert sandbox.traffic.calls == []


def test_record_sets_live_their_whole_lives(task, sandbox, moto_url):
    zone = {"zone": "records.example.com", "endpoint_url": moto_url}
    wildcard = zone | {"record": "*.records.example.com", "type": "A", "overwrite": True}
    records = [{"record": "a", "type": "TXT", "value": "text"}, {"record": "a-b", "type": "A", "value": "192.0.2.1"}]
    task("route53_zone", **zone)
    steps = [
        ("route53_record", wildcard | {"value": "192.0.2.1", "wait": True}),
        ("route53_record", wildcard | {"ttl": 60}),
        ("route53_records", zone | {"records": records}),
        ("route53_record", wildcard | {"state": "absent"}),
        ("route53_records", zone | {"records": [], "purge_records": True, "force": True}),
        ("route53_zone", zone | {"state": "absent"}),
    ]
    assert [task.converge(module, **options)["changed"] for module, options in steps] == [True] * len(steps)
    assert sandbox.traffic.calls == []
