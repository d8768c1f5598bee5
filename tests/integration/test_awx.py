"""The playbook converge.cloud.stack through ansible-runner, AWX's engine, with what AWX's credentials inject."""

import json
import os
import re
import shutil
import subprocess
import sys
from unittest import mock

import ansible_runner
import pytest
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jinja2 import Template

from converge_sandbox import scaleway
from converge_sandbox.gce.seed import PROJECT, REGION
from converge_sandbox.sandbox import NO_REAL_CREDENTIALS
from tests.support.aws_clients import client
from tests.support.playbooks import BIN, ROOT
from tests.support.roles import fails, role
from tests.support.scaleway_client import LB, Api

AWS_SECRET, AWS_TOKEN = "the-aws-secret-key", "the-aws-session-token"
EMAIL = f"awx@{PROJECT}.iam.gserviceaccount.com"
LONGEST_EVENT_TEXT = 1024  # In AWX's job output, by default.

# No localhost, and an interpreter that the controller lacks.
INVENTORY = {
    "all": {
        "hosts": {name: {"ansible_connection": "local"} for name in ("web1", "web2")},
        "vars": {"ansible_python_interpreter": "/no/such/python", "stack_aws": {"region": "us-east-1"}},
    }
}
OUR_PLAYBOOK = {"import_playbook": "converge.cloud.stack"}
QUEUE = {"orders": {"sqs_queue": {"name": "orders", "visibility_timeout": 120}}}
THREE_CLOUDS = QUEUE | {
    "nat": {"gce_router_nat": {"name": "egress", "region": REGION, "network": "main"}},
    "www": {"scw_lb_frontend": {"name": "www", "lb": "demo", "backend": "web", "inbound_port": 80}},
}


def aws_credential():
    keys = {"AWS_ACCESS_KEY_ID": "awx-access-key", "AWS_SECRET_ACCESS_KEY": AWS_SECRET}
    return keys | dict.fromkeys(("AWS_SECURITY_TOKEN", "AWS_SESSION_TOKEN"), AWS_TOKEN)


def google_credential(path, token_uri):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"client_email": EMAIL, "project_id": PROJECT, "token_uri": token_uri}
    path.write_text(json.dumps({"type": "service_account", "private_key": key.decode()} | account))
    return (
        {"GCE_EMAIL": EMAIL, "GCP_AUTH_KIND": "serviceaccount", "GCP_ENV_TYPE": "tower"}
        | dict.fromkeys(("GCE_PROJECT", "GCP_PROJECT"), PROJECT)
        | dict.fromkeys(
            ("GOOGLE_APPLICATION_CREDENTIALS", "GCP_SERVICE_ACCOUNT_FILE", "GCE_CREDENTIALS_FILE_PATH"), str(path)
        )
    )


def scaleway_credential():
    """Our credential type, filled in and injected."""
    definition = yaml.safe_load((ROOT / "awx" / "scaleway-credential-type.yml").read_text())
    inputs = {"access_key": scaleway.ACCESS_KEY, "secret_key": scaleway.SECRET_KEY}
    inputs |= {"project_id": scaleway.PROJECT_ID, "zone": scaleway.ZONE}
    fields = {field["id"]: field.get("secret", False) for field in definition["inputs"]["fields"]}
    assert fields == {name: name == "secret_key" for name in inputs}
    return {name: Template(text).render(inputs) for name, text in definition["injectors"]["env"].items()}


class Job:
    def __init__(self, runner):
        self.status, self.events = runner.status, list(runner.events)
        self.log = "\n".join(event.get("stdout", "") for event in self.events)
        (stats,) = self.named("playbook_on_stats")
        self.artifacts = stats["event_data"]["artifact_data"]

    def named(self, name):
        return [event for event in self.events if event["event"] == name]


@pytest.fixture
def launch(sandbox, tmp_path):
    # What is not a credential only keeps the SDKs on loopback.
    kept = ("HOME", "no_proxy", "AWS_ENDPOINT_URL", "GCP_ENDPOINT_URL", "SCW_API_URL", "GCE_METADATA_HOST")
    environment = (
        {name: os.environ[name] for name in kept}
        | NO_REAL_CREDENTIALS
        | {"PATH": f"{BIN}:{os.defpath}", "LC_ALL": "C.UTF-8", "ANSIBLE_NOCOLOR": "1"}
        | {"ANSIBLE_CALLBACKS_ENABLED": "converge.cloud.plan"}
        | aws_credential()
        | google_credential(tmp_path / "key.json", f"{sandbox.urls['gce']}/token")
        | scaleway_credential()
    )

    def launch(variables, options="", play=OUR_PLAYBOOK):
        (tmp_path / "project").mkdir(exist_ok=True)
        (tmp_path / "project" / "site.yml").write_text(yaml.safe_dump([play]))
        with mock.patch.dict(os.environ, environment, clear=True):
            runner = ansible_runner.run(
                private_data_dir=str(tmp_path),
                playbook="site.yml",
                inventory=INVENTORY,
                extravars=variables,
                cmdline=options,
                suppress_env_files=True,
                settings={"pexpect_timeout": 0.1},
                quiet=True,
            )
        job = Job(runner)
        secrets = (AWS_SECRET, AWS_TOKEN, scaleway.SECRET_KEY, "PRIVATE KEY")
        assert not [secret for secret in secrets if secret in json.dumps(job.events)]
        return job

    return launch


def test_a_plan_job_shows_its_diffs_and_its_artifacts_feed_the_apply_job(sandbox, launch):
    plan = launch({"stack_resources": THREE_CLOUDS}, "--check --diff")

    assert (plan.status, sandbox.traffic.writes) == ("successful", []), plan.log
    (diff,) = plan.named("runner_on_file_diff")
    assert all(title in diff["stdout"] for title in ("sqs_queue orders", "gce_router_nat egress", "frontend www"))
    assert "3 to create, 0 to update, 0 to replace, 0 to delete" in plan.log
    assert plan.artifacts["stack_summary"]["to_create"] == 3

    apply = launch({"stack_resources": THREE_CLOUDS, "stack_mode": "apply"} | plan.artifacts, "-vvvv")

    assert apply.status == "successful", apply.log
    assert apply.artifacts == {
        "stack_applied_plan_id": plan.artifacts["stack_plan_id"],
        "stack_summary": plan.artifacts["stack_summary"],
    }
    assert len(client(sandbox, "sqs").list_queues()["QueueUrls"]) == 1
    assert Api(sandbox).names(f"{LB}/frontends") == ["www"]

    drift = launch({"stack_resources": THREE_CLOUDS, "stack_mode": "drift"})

    assert (drift.status, drift.artifacts["stack_summary"]["unchanged"]) == ("successful", 3), drift.log


def test_a_change_after_the_plan_stops_the_apply_job_and_fails_the_drift_job(sandbox, launch):
    stacks = ({"mail": {"sqs_queue": {"name": "mail"}}}, QUEUE)
    roles = [{"role": "converge.cloud.stack", "stack_resources": resources} for resources in stacks]
    two_stacks = {"hosts": "all", "gather_facts": False, "roles": roles}
    plan = launch({}, play=two_stacks)
    client(sandbox, "sqs").create_queue(QueueName="orders")
    sandbox.traffic.clear()

    apply = launch({"stack_mode": "apply"} | plan.artifacts, play=two_stacks)
    [documented] = yaml.safe_load(re.search(r"# stack.yml\n(.*?)```", (ROOT / "docs/awx.md").read_text(), re.DOTALL)[1])
    drift = launch({"stack_mode": "drift", "stack_aws": {"region": "us-east-1"}}, "--limit web2", play=documented)

    assert (plan.status, apply.status, drift.status) == ("successful", "failed", "failed")
    assert "the plan has changed since it was reviewed" in apply.log
    assert "The stack has drifted: sqs_queue orders (differs)." in drift.log, drift.log
    assert drift.artifacts["stack_summary"]["to_update"] == 1
    assert [json.loads(call.body)["QueueName"] for call in sandbox.traffic.writes] == ["mail"]


def test_a_plan_too_large_for_one_event_can_be_read_in_the_job_output(sandbox, launch):
    statements = [
        {"Sid": f"S{n}", "Effect": "Allow", "Principal": {"AWS": f"{n:012}"}, "Action": "sqs:*", "Resource": "*"}
        for n in range(8)
    ]
    policy = {"Version": "2012-10-17", "Statement": statements}
    names = [f"queue-{number:03}" for number in range(400)]
    resources = {name: {"sqs_queue": {"name": name, "policy": policy}} for name in names}

    plan = launch({}, "--check", play=OUR_PLAYBOOK | {"vars": {"stack_resources": resources}})

    results = [event["event_data"] for event in plan.named("runner_on_ok")]
    assert [result["res"] for result in results if result["task_action"] == "converge.cloud.stack"] == [{}]
    shown = "\n".join(event.get("stdout", "")[:LONGEST_EVENT_TEXT] for event in plan.events)
    assert shown == plan.log
    assert (
        re.findall(r'"create sqs_queue (.*)"', shown) == re.findall(r"sqs_queue (.*): create planned", shown) == names
    )
    assert shown.count('policy.Statement[7].Sid: "S7"') == 400
    assert shown.count("400 to create") == shown.count(plan.artifacts["stack_plan_id"]) == 2


def test_the_playbook_notices_hosts_with_stacks_of_their_own_and_can_run_them(sandbox, launch):
    per_host = {"stack_resources": {"main": {"sqs_queue": {"name": "of-{{ inventory_hostname }}"}}}}

    for_all = launch(per_host | {"stack_mode": "apply"})
    per_host |= {"stack_per_host": True, "stack_require_plan": True}
    plan = launch(per_host, "--check")
    apply = launch(per_host | {"stack_mode": "apply"} | plan.artifacts)

    assert for_all.status == "failed" and "The stack of web1, web2 differs from that of localhost" in for_all.log
    assert sorted(key.partition("@")[2] for key in plan.artifacts["stack_plan_ids"]) == ["web1", "web2"]
    assert apply.status == "successful", apply.log
    assert sorted(json.loads(call.body)["QueueName"] for call in sandbox.traffic.writes) == ["of-web1", "of-web2"]


def from_awx(path, variables):
    """The options that pass these as AWX passes artifacts and a survey's answers: each text, keys too, as !unsafe."""

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))
    path.write_text(yaml.dump(variables, Dumper=Dumper))
    return f"-e @{path}"


def test_stacks_whose_names_look_like_numbers_are_planned_and_applied(sandbox, launch, tmp_path):
    names = {"2024": "stack_owner", "010": "stack_owner", "1.10": "stack_name", "no": "stack_name"}
    roles = [
        {"role": "converge.cloud.stack", variable: name, "stack_resources": {"q": {"sqs_queue": {"name": f"q{n}"}}}}
        for n, (name, variable) in enumerate(names.items())
    ]
    stacks = {"hosts": "localhost", "gather_facts": False, "roles": roles}
    plan = launch({}, play=stacks)

    apply = launch({"stack_mode": "apply"}, from_awx(tmp_path / "awx.yml", plan.artifacts), play=stacks)

    assert (plan.artifacts["stack_plan_ids"].keys(), apply.status) == (names.keys(), "successful"), apply.log
    sqs = client(sandbox, "sqs")
    tags = [sqs.list_queue_tags(QueueUrl=url).get("Tags", {}) for url in sorted(sqs.list_queues()["QueueUrls"])]
    assert [one.get("converge-stack") for one in tags] == ["2024", "010", None, None]


def test_an_answer_that_is_empty_or_misread_writes_nothing(sandbox, launch, tmp_path):
    guards = ["targets", "max_deletes", "require_plan", "plan_id", "plan_ids", "protect", "lifecycle", "owner", "name"]
    answers = [(name, "") for name in (*guards, "state", "mode", "aws", "gcp", "scaleway", "per_host")]
    answers += [("plan_id", "1" * 64), ("owner", 8), ("name", 1.1), ("owner", False)]
    options = from_awx(tmp_path / "awx.yml", {f"answer_{n}": value for n, (_name, value) in enumerate(answers)})
    tasks = [
        fails(role("stack", **{"mode": "apply", "resources": QUEUE, name: f"{{{{ answer_{n} }}}}"}), name.split("_")[0])
        for n, (name, _value) in enumerate(answers)
    ]

    job = launch({}, options, play={"hosts": "localhost", "gather_facts": False, "tasks": tasks})

    assert (job.status, sandbox.traffic.writes) == ("successful", []), job.log


def test_ansible_builder_accepts_the_definition_and_finds_the_sdks(tmp_path):
    shutil.copytree(ROOT / "awx", tmp_path / "awx")
    tarball = f"converge-cloud-{yaml.safe_load((ROOT / 'galaxy.yml').read_text())['version']}.tar.gz"
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / tarball).touch()

    def builder(*arguments):
        command = [sys.executable, "-m", "ansible_builder", *arguments]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    builder("create", "--file", "awx/execution-environment.yml")

    build = tmp_path / "context" / "_build"
    (collection,) = yaml.safe_load((build / "requirements.yml").read_text())["collections"]
    assert (build / collection["name"]).is_file()
    found = builder("introspect", ROOT / ".collections")
    assert all(line in found for line in (ROOT / "requirements.txt").read_text().split())
