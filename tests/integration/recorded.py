"""Runs plays verbosely, and keeps what a callback was told and which path each task took."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.playbooks import play

STAND_INS = Path(__file__).parent / "stand_ins"
IN_PROCESS = "runs in process, as nothing rules that out"
ORDINARY = "runs as an ordinary module, because "
SWITCHED_OFF = ORDINARY + "converge_in_process or CONVERGE_IN_PROCESS is off"
NOT_RUN = "does not run, because its options are not valid"


@dataclass
class Recording:
    output: str
    events: list

    def __getitem__(self, task):
        """The result of the task with this name."""
        (result,) = (e["result"] for e in self.events if e["task"] == task and e["event"] not in ("diff", "retry"))
        return result

    @property
    def failures(self):
        return {event["task"]: event["result"]["msg"] for event in self.events if event["event"] == "failed"}

    @property
    def paths(self):
        """For each of our tasks, what -vvv said of it."""
        sections = re.split(r"^TASK \[(?:\S+ : )?(.*)\] \*+$", self.output, flags=re.MULTILINE)[1:]
        said = [set(re.findall(r"^<\S+> converge\.cloud\.\w+ (.*)", text, re.MULTILINE)) for text in sections[1::2]]
        return {task: " / ".join(sorted(lines)) for task, lines in zip(sections[::2], said, strict=True) if lines}


def step(name, module, arguments, **keywords):
    return {"name": name, f"converge.cloud.{module}": arguments, **keywords}


def local_play(tasks, **keywords):
    return {"hosts": "localhost", "gather_facts": False, "ignore_errors": True, "tasks": tasks, **keywords}


def record(folder, plays, *arguments, env=None):
    """Starts outside the playbook's folder, so that a path taken from the wrong one shows."""
    playbook, events = folder / "play.yml", folder / "events.jsonl"
    playbook.write_text(yaml.safe_dump(plays, sort_keys=False))
    events.write_text("")
    settings = {
        "ANSIBLE_CALLBACK_PLUGINS": STAND_INS / "callback",
        "ANSIBLE_CONNECTION_PLUGINS": STAND_INS / "connection",
        "ANSIBLE_BECOME_PLUGINS": STAND_INS / "become",
        "ANSIBLE_COLLECTIONS_PATH": STAND_INS,
        "ANSIBLE_ASYNC_DIR": folder / "jobs",
        "RECORDED_EVENTS": events,
    }
    output = play(playbook, "-vvv", *arguments, env=settings | (env or {}), cwd=folder.parent)
    assert "DEPRECATION WARNING" not in output
    assert "Traceback" not in output
    return Recording(output, [json.loads(line) for line in events.read_text().splitlines()])


def open_accounts(sandbox, *keys):
    """Gives each access key an AWS account of its own."""
    sandbox.aws.accounts.update({key: str(number) * 12 for number, key in enumerate(keys, 1)})


def write_profiles(path, *names):
    """Profiles whose access keys are their names."""
    path.write_text("".join(f"[{n}]\naws_access_key_id={n}\naws_secret_access_key=secret-of-{n}\n" for n in names))


def whereabouts(sandbox, result):
    """The access key and the region under which a queue was made or planned."""
    region, account = result["queue_arn"].split(":")[3:5]
    return {number: key for key, number in sandbox.aws.accounts.items()}.get(account, "ambient"), region
