"""Builds and runs playbooks that use the roles."""

import re

import yaml

from tests.support.playbooks import ansible


def run(folder, *plays, arguments=(), status=0, callback="converge.cloud.plan", env=None):
    (folder / "play.yml").write_text(yaml.safe_dump([{"gather_facts": False} | play for play in plays]))
    env = {"ANSIBLE_CALLBACKS_ENABLED": callback, "CONVERGE_PLAN_FILE": "plan.json"} | (env or {})
    finished = ansible("ansible-playbook", "play.yml", *arguments, env=env, cwd=folder, timeout=600)
    assert finished.returncode == status, finished.stdout
    # ansible-core 2.16 warns of the way it writes its own validation task, for any role with an argument spec.
    assert not re.search("DEPRECATION WARNING.: (?!Using a mapping for `action`)", finished.stdout), finished.stdout
    return finished.stdout


def role(role_name, /, **variables):
    prefixed = {f"{role_name}_{key}": value for key, value in variables.items()}
    return {"include_role": {"name": f"converge.cloud.{role_name}"}, "vars": prefixed}


def holds(*conditions):
    return {"assert": {"that": list(conditions), "quiet": True}}


def fails(task, words):
    rescue = [holds(f"{words!r} in ansible_failed_result.msg")]
    return {"block": [task, {"fail": {"msg": "It passed."}}], "rescue": rescue}


def on_localhost(*tasks):
    return {"hosts": "localhost", "tasks": list(tasks)}
