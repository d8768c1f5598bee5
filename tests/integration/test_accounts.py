"""A playbook that spans accounts, through module_defaults, a stack and the role, reviewed and then applied."""

import json

import pytest

from tests.integration.recorded import local_play, record, step
from tests.support.accounts import DEPLOYER, FIRST, IMPERSONATING, SECOND, X, authorized, queues_in, role
from tests.support.zones import NAME, A, Zones

THIRD = "333333333333"
OURS = "group/converge.cloud.aws"
DEFAULTS = {
    OURS: {"assume_role": role(external_id="the-external-id"), "allowed_account_ids": [FIRST, int(SECOND), THIRD]},
    "group/converge.cloud.gcp": IMPERSONATING,
}
ENTRIES = {
    "jobs": {"sqs_queue": {"name": "jobs"}},
    "far": {"sqs_queue": {"name": "orders", "assume_role": role(THIRD)}},
    "zone": {"route53_zone": {"zone": NAME, "assume_role": role(FIRST), "vpcs": [A, X | {"assume_role": role()}]}},
    "edge": {"gce_address": {"name": "edge"}},
}
BY_ROLE = {
    "stack_resources": {"mail": {"sqs_queue": {"name": "mail"}}},
    "stack_aws": {"assume_role": role(THIRD)},
    "stack_mode": "apply",
}
TASKS = [
    step("queue", "sqs_queue", {"name": "orders"}),
    step("stack", "stack", {"resources": ENTRIES}),
    # ansible-core 2.16 gives a deprecation warning about its own task that validates a role's arguments.
    {"ansible.builtin.include_role": {"name": "converge.cloud.stack", "rolespec_validate": False}, "vars": BY_ROLE},
]


@pytest.mark.parametrize("in_process", [True, False], ids=["fast", "ordinary"])
def test_three_accounts_are_reviewed_and_applied_as_reviewed(sandbox, tmp_path, in_process):
    report = tmp_path / "plan.json"
    reporting = {"ANSIBLE_CALLBACKS_ENABLED": "converge.cloud.plan", "CONVERGE_PLAN_FILE": report}
    plays = [local_play(TASKS, module_defaults=DEFAULTS, vars={"converge_in_process": in_process})]

    dry = record(tmp_path, plays, "--check", env=reporting)

    assert (dry.failures, sandbox.traffic.writes) == ({}, [])
    assert all(f"sqs_queue orders (account {account})" in dry.output for account in (SECOND, THIRD))
    assert "the-external-id" not in json.dumps(json.loads(report.read_text()))

    real = record(tmp_path, plays, env={"CONVERGE_EXPECT_PLAN": report})

    assert real.failures == {}
    queues = [queues_in(sandbox, account) for account in (FIRST, SECOND, THIRD)]
    assert queues == [[], ["jobs", "orders"], ["mail", "orders"]]
    [zone_id] = Zones(sandbox).ids()
    assert (Zones(sandbox).vpcs(zone_id), authorized(sandbox, zone_id)) == ([A, X], [])
    assert set(sandbox.gce.tokens.impersonated.values()) == {DEPLOYER}


def test_a_default_that_is_wrong_or_came_out_empty_stops_every_kind_of_task(sandbox, tmp_path):
    causes = {
        "other": ({"allowed_account_ids": [SECOND]}, "not among allowed_account_ids"),
        "empty": ({"allowed_account_ids": "{{ [] }}"}, "is empty"),
        "null": ({"allowed_account_ids": None}, "is null"),
        "no_arn": ({"assume_role": {}}, "assume_role is empty"),
    }
    whole = {"resources": {"jobs": ENTRIES["jobs"]}}
    modules = {"sqs_queue": {"name": "jobs", "access_key": "own", "secret_key": "own"}, "stack": whole, "export": whole}
    tasks = [
        step(f"{name} {module}", module, arguments, module_defaults={OURS: defaults})
        for name, (defaults, _cause) in causes.items()
        for module, arguments in modules.items()
    ]

    run = record(tmp_path, [local_play(tasks)])

    for task in tasks:
        assert causes[task["name"].split()[0]][1] in run.failures.get(task["name"], ""), task["name"]
    assert sandbox.traffic.writes == []
