"""The zone modules against moto as it comes, with the made-up VPC ids that people use there."""

ONE, TWO, THREE = ({"id": f"vpc-{number}", "region": "us-west-2"} for number in "123")


def test_zones_live_their_whole_lives(task, sandbox, moto_url):
    def converge(**options):
        result = task.converge("route53_zone", zone="Example.com", endpoint_url=moto_url, wait=True, **options)
        assert (result["changed"], result.warned) == (True, "")
        return result

    assert len(converge(comment="public", tags={"a": 1})["name_servers"]) == 4
    updated = converge(comment="", tags={"b": 2})
    assert (updated["comment"], updated["tags"]) == ("", {"b": "2"})
    private = converge(vpcs=[ONE])
    assert (private["private"], len(private["name_servers"])) == (True, 4)
    assert converge(vpcs=[ONE, TWO])["zone_id"] == private["zone_id"]
    assert converge(vpcs=[TWO], purge_vpcs=True)["vpcs"] == [TWO]
    other = converge(vpcs=[THREE], allow_duplicate=True)
    converge(vpcs=[TWO], state="absent")
    converge(state="absent", force=True)
    assert [zone["zone_id"] for zone in task("route53_zone_info", endpoint_url=moto_url)["zones"]] == [other["zone_id"]]
    assert sandbox.traffic.calls == []
