"""The modules against moto as it comes, which is what most users try them on."""

import re
import subprocess

import pytest

from tests.support.playbooks import BIN


@pytest.fixture
def moto_url(sandbox):
    command = [BIN / "moto_server", "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(url[0] for line in server.stderr if (url := re.search(r"http://127\.0\.0\.1:\d+", line)))
        finally:
            server.kill()


def test_a_queue_lives_its_whole_life(task, sandbox, moto_url):
    def converge(**options):
        assert task("sqs_queue", endpoint_url=moto_url, check=True, **options)["changed"]
        first, second = (task("sqs_queue", endpoint_url=moto_url, **options) for run in range(2))
        assert (first["changed"], first.warned, second["changed"]) == (True, "", False)
        return second

    dead = converge(name="dead")["queue_arn"]
    orders = {
        "name": "orders",
        "policy": {"Statement": {"Effect": "Allow", "Principal": {"AWS": ["111122223333"]}, "Action": "sqs:*"}},
        "redrive_policy": {"deadLetterTargetArn": dead, "maxReceiveCount": "5"},
        "tags": {"team": "billing"},
    }
    converge(**orders)
    updated = converge(**orders | {"kms_master_key_id": "alias/orders", "delay_seconds": 5, "tags": {"tier": "1"}})
    assert (updated["redrive_policy"]["maxReceiveCount"], updated["tags"]) == (5, {"tier": "1"})
    cleared = converge(name="orders", policy={}, redrive_policy={}, sqs_managed_sse_enabled=True)
    assert [cleared[key] for key in ("policy", "redrive_policy", "kms_master_key_id")] == [None] * 3
    converge(name="orders", state="absent")
    assert [queue["name"] for queue in task("sqs_queue_info", endpoint_url=moto_url)["queues"]] == ["dead"]
    assert sandbox.traffic.calls == []
