from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.aws_clients import client, error_code


@pytest.mark.parametrize(
    ("service", "method", "options", "operation", "is_write"),
    [
        ("sqs", "create_queue", {"QueueName": "a"}, "CreateQueue", True),
        ("sqs", "list_queues", {}, "ListQueues", False),
        ("route53", "list_hosted_zones_by_name", {}, "ListHostedZonesByName", False),
        ("route53", "create_hosted_zone", {"Name": "a.com", "CallerReference": "a"}, "CreateHostedZone", True),
        ("sts", "get_caller_identity", {}, "GetCallerIdentity", False),
        ("iam", "create_user", {"UserName": "a"}, "CreateUser", True),
    ],
)
def test_a_call_is_recorded_under_its_api_name(sandbox, service, method, options, operation, is_write):
    getattr(client(sandbox, service), method)(**options)
    recorded = [(call.cloud, call.operation, call.is_write) for call in sandbox.traffic.calls]
    assert recorded == [("aws", operation, is_write)]


@pytest.mark.parametrize(
    ("service", "method", "refusal", "code"),
    [
        ("sqs", "list_queues", "throttle", "RequestThrottled"),
        ("sqs", "list_queues", "unavailable", "ServiceUnavailable"),
        ("sqs", "list_queues", "denied", "AccessDenied"),
        ("route53", "list_hosted_zones", "throttle", "Throttling"),
        ("route53", "list_hosted_zones", "unavailable", "ServiceUnavailable"),
        ("route53", "list_hosted_zones", "denied", "AccessDenied"),
        ("sts", "get_caller_identity", "denied", "AccessDenied"),
    ],
)
def test_a_refusal_is_in_the_services_own_words(sandbox, service, method, refusal, code):
    sandbox.traffic.inject(refusal)
    assert error_code(getattr(client(sandbox, service), method)) == code


def test_a_key_can_have_an_account_of_its_own(sandbox):
    sandbox.aws.accounts["other"] = "111122223333"
    assert client(sandbox, "sts", key="other").get_caller_identity()["Account"] == "111122223333"
    assert "/111122223333/" in client(sandbox, "sqs", key="other").create_queue(QueueName="a")["QueueUrl"]
    assert "QueueUrls" not in client(sandbox, "sqs").list_queues()


def test_reset_forgets_resources_accounts_and_quirks(sandbox):
    sqs = client(sandbox, "sqs")
    sqs.create_queue(QueueName="a")
    sandbox.aws.accounts["other"], sandbox.aws.quirks.delayed_reads = "111122223333", 3
    sandbox.aws.reset()
    assert "QueueUrls" not in sqs.list_queues()
    assert (sandbox.aws.accounts, sandbox.aws.quirks.delayed_reads) == ({}, 0)


def test_ec2_shows_the_demo_vpcs_and_makes_more_for_zones(sandbox):
    ec2 = client(sandbox, "ec2", "eu-west-1")
    assert "vpc-0a1b2c3d4e5f60003" in [vpc["VpcId"] for vpc in ec2.describe_vpcs()["Vpcs"]]
    vpc = {"VPCRegion": "eu-west-1", "VPCId": ec2.create_vpc(CidrBlock="10.9.0.0/16")["Vpc"]["VpcId"]}
    assert client(sandbox, "route53").create_hosted_zone(Name="a.com", CallerReference="a", VPC=vpc)["VPC"] == vpc


def test_of_racing_creates_with_one_reference_one_wins(sandbox):
    route53 = client(sandbox, "route53")
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(route53.create_hosted_zone, Name="a.com", CallerReference="a") for _ in range(8)]
    assert [attempt.exception() for attempt in attempts].count(None) == 1
    assert route53.get_hosted_zone_count()["HostedZoneCount"] == 1


def test_route53_throttles_past_its_rate_limit(sandbox, clock):
    route53 = client(sandbox, "route53")
    sandbox.aws.quirks.route53_rate_limit = 1
    route53.list_hosted_zones()
    clock.sleep(-60)  # However slow the machine, the next request falls within the second.
    code = error_code(route53.list_hosted_zones)
    clock.sleep(61)
    assert code == "Throttling"
    assert route53.list_hosted_zones()["HostedZones"] == []
