"""The callback converge.cloud.plan, through ansible-playbook."""

import json
import os
import re

import pytest

from tests.support.aws_clients import client
from tests.support.playbooks import ansible, play, shell, write_play

ENABLED = {"ANSIBLE_CALLBACKS_ENABLED": "converge.cloud.plan"}

DRY_RUN = """
- name: Queues
  hosts: all
  gather_facts: false
  serial: 1
  collections: [converge.cloud]
  tasks:
    - sqs_queue: {name: new}
      notify: follow up
    - converge.cloud.sqs_queue: {name: new, region: eu-west-3}
    - converge.cloud.sqs_queue: {name: "{{ item }}"}
      loop: [old, not-this-one, classified-item]
      when: item != 'not-this-one'
      no_log: "{{ item is search('classified') }}"
    - name: A classified task
      converge.cloud.stack: {resources: {classified: {sqs_queue: {name: classified}}}}
      no_log: true
    - converge.cloud.stack:
        resources:
          doomed: {sqs_queue: {name: doomed, state: absent}}
          theirs: {sqs_queue: {name: theirs, delay_seconds: 1, lifecycle: exists_and_warn_if_changes}}
    - converge.cloud.sqs_queue: {name: ignored, lifecycle: ignore}
    - action: "{{ 'converge' }}.cloud.sqs_queue name=never"
      when: false
  handlers:
    - name: follow up
      converge.cloud.sqs_queue: {name: old, visibility_timeout: 60}
- name: Nothing of ours
  hosts: localhost
  gather_facts: false
  tasks:
    - stack:
      check_mode: false
"""
NAMESAKE_MODULE = """#!/bin/sh
echo '{"plan": {"kind": "sqs_queue", "name": "foreign", "action": "delete"}}'
"""

REAL_RUN = """
- name: Writes
  hosts: localhost
  gather_facts: false
  tasks:
    - converge.cloud.sqs_queue: {name: excused}
      failed_when: false
    - converge.cloud.stack:
        resources:
          first: {sqs_queue: {name: denied}}
          second: {sqs_queue: {name: waiting}, depends_on: first}
      ignore_errors: true
    - converge.cloud.sqs_queue: {name: retried}
      register: attempt
      until: attempt is not failed and attempt is not changed
      delay: 0
    - converge.cloud.sqs_queue: {name: rehearsed}
      check_mode: true
    - converge.cloud.sqs_queue: {name: rehearsed}
      failed_when: true
      ignore_errors: true
    - name: Bad entry
      converge.cloud.stack: {resources: {odd: {bucket: {}}}}
      ignore_errors: true
    - name: In the background
      converge.cloud.sqs_queue: {name: background}
      async: 60
      poll: 0
      register: job
- name: Later
  hosts: localhost
  gather_facts: false
  tasks:
    - async_status: {jid: "{{ job.ansible_job_id }}"}
      register: status
      until: status is finished
      retries: 100
      delay: 0.3
"""

ONE_UPDATE = """
- name: Shop
  hosts: localhost
  gather_facts: false
  tasks:
    - converge.cloud.stack:
        resources:
          main: {sqs_queue: {name: orders, visibility_timeout: 120}}
"""

WRITES = """
- hosts: localhost
  gather_facts: false
  collections: [converge.cloud]
  tasks:
    - sqs_queue: {name: first}
      register: first
    - copy: {content: "{{ first.plan | to_json }}", dest: "{{ playbook_dir }}/first.json"}
      check_mode: false
    - stack: {resources: {a: {sqs_queue: {name: entry}}, b: {sqs_queue: {name: gone, state: absent}}}}
    - sqs_queue: {name: "{{ item }}"}
      loop: [omitted, own-item]
      check_mode: "{{ true if item == 'own-item' else omit }}"
    - sqs_queue: {name: follows-the-run}
      check_mode: "{{ ansible_check_mode }}"
    - sqs_queue: {name: own}
      check_mode: true
    - check_mode: true
      block:
        - sqs_queue: {name: own-block}
        - include_role: {name: queue}
          vars: {queue: own-include}
    - sqs_queue: {name: for-real}
      check_mode: false
    - sqs_queue: {name: hidden}
      no_log: true
    - sqs_queue: {name: left-out}
      vars: {converge_plan_report: false}
- hosts: localhost
  gather_facts: false
  roles:
    - {role: queue, queue: own-role, check_mode: true}
    - {role: queue, queue: in-a-role}
- hosts: localhost
  gather_facts: false
  check_mode: true
  tasks:
    - converge.cloud.sqs_queue: {name: own-play}
"""

WARNINGS_AND_OTHERS = """
- name: Ours
  hosts: localhost
  gather_facts: false
  collections: [converge.cloud]
  tasks:
    - sqs_queue: {name: alone, lifecycle: exists_and_warn_if_changes}
    - sqs_queue: {name: "{{ msg }}", lifecycle: exists_and_warn_if_changes}
      loop: [first, second]
      loop_control: {loop_var: msg}
    - sqs_queue: {name: as-a-module, lifecycle: exists_and_warn_if_changes}
      vars: {converge_in_process: false}
    - sqs_queue: {name: gone, state: absent}
- name: Theirs
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Delete a record
      debug: {}
      changed_when: true
      loop: [1, 2]
    - debug: {}
      changed_when: true
      vars: {converge_plan_report: false}
"""


def run(folder, text, *arguments, env=ENABLED):
    (folder / "play.yml").write_text(text)
    output = play("play.yml", *arguments, env=env, cwd=folder)
    assert not re.search("DEPRECATION|Failure using method|resolved_action", output), output
    return output


def reports(output):
    """Each report's lines, by the name of its play."""
    sections = re.findall(r"^PLAN \[(.*)\] \*+\n((?:.+\n)+)", output, re.MULTILINE)
    named = {name: [line.strip() for line in text.splitlines()] for name, text in sections}
    assert len(named) == len(sections), "a play was reported twice"
    return named


def test_a_dry_run_on_two_hosts_is_one_plan_without_what_is_hidden_or_foreign(sandbox, tmp_path):
    for name in ("old", "doomed", "theirs"):
        client(sandbox, "sqs").create_queue(QueueName=name)
    (tmp_path / "library").mkdir()
    (tmp_path / "library" / "stack").write_text(NAMESAKE_MODULE)
    file = tmp_path / "new folder" / "plan.json"

    output = run(
        tmp_path, DRY_RUN, "--check", "-i", "a,b", "-c", "local", env=ENABLED | {"CONVERGE_PLAN_FILE": str(file)}
    )

    assert reports(output) == {
        "Queues": [
            "- sqs_queue doomed: delete planned",
            "~ sqs_queue old: update (visibility_timeout) planned",
            "visibility_timeout: 30 -> 60",
            "+ sqs_queue new (region us-east-1): create planned",
            "+ sqs_queue new (region eu-west-3): create planned",
            "sqs_queue theirs: differs, left alone",
            "sqs_queue ignored: ignored, left alone",
            "Warnings:",
            "sqs_queue theirs: it differs from the task, which would change delay_seconds from 0 to 1.",
            "Plan ids:",
            f"converge.cloud.stack: {json.loads(file.read_text())['stacks'][0]['plan_id']}",
            "2 to create, 1 to update, 0 to replace, 1 to delete, 2 unchanged",
            "Not in these totals: 2 tasks hidden by no_log",
        ]
    }
    assert "classified" not in file.read_text()
    assert json.loads(file.read_text())["summary"]["hidden_tasks"] == 2


def test_a_real_run_tells_what_was_done_from_what_was_not(sandbox, tmp_path):
    sandbox.traffic.inject("denied", "CreateQueue", times=3)
    env = {"CONVERGE_PLAN_FILE": "plan.json", "ANSIBLE_ASYNC_DIR": str(tmp_path)}

    output = run(tmp_path, REAL_RUN, env=ENABLED | env)

    without_details = re.sub(r"^( {4}|Plan ids:).*\n", "", output, flags=re.MULTILINE)
    assert reports(without_details) == {
        "Writes": [
            "! sqs_queue excused: create failed",
            "! sqs_queue denied: create failed",
            "! stack entry odd: failed",
            "! sqs_queue waiting: create not started",
            "! sqs_queue In the background: with no result yet",
            "+ sqs_queue retried: create done",
            "+ sqs_queue rehearsed: create done",
            "2 created, 0 updated, 0 replaced, 0 deleted",
            "Not in these totals: 3 failed, 1 not started, 1 with no result yet",
        ],
        "Later": ["+ sqs_queue background: create done", "1 created, 0 updated, 0 replaced, 0 deleted"],
    }
    assert re.search(r"PLAN RECAP \*+\n3 created, 0 updated", output)
    saved = json.loads((tmp_path / "plan.json").read_text())
    existing = {url.rpartition("/")[2] for url in client(sandbox, "sqs").list_queues()["QueueUrls"]}
    assert {line["name"] for line in saved["resources"] if line["outcome"] == "done"} == existing
    assert (saved["summary"]["to_create"], saved["summary"]["unknown"]) == (3, 0)
    assert (saved["verdict"], saved["summary"]["other_changes"], saved["writes"]) == ("failed", 0, [])


def as_read_by(older, newer):
    """What a reader that knows only the keys of `older` gets from `newer`."""
    if isinstance(older, dict):
        return {key: as_read_by(value, newer[key]) for key, value in older.items()}
    return [as_read_by(*pair) for pair in zip(older, newer, strict=True)] if isinstance(older, list) else newer


def test_the_file_has_all_that_release_1_0_0_wrote(sandbox, tmp_path):
    client(sandbox, "sqs").create_queue(QueueName="orders")
    (tmp_path / "ansible.cfg").write_text(
        "[defaults]\ncallbacks_enabled = converge.cloud.plan\n[callback_converge_plan]\nfile = plan.json\n"
    )

    run(tmp_path, ONE_UPDATE, "--check", env={})

    writes = {"to_create": 0, "to_update": 1, "to_replace": 0, "to_delete": 0}
    summary = writes | {"unchanged": 0, "failed": 0, "not_started": 0, "unknown": 0, "hidden_tasks": 0}
    written_by_1_0_0 = {
        "format_version": 1,
        "complete": True,
        "summary": summary,
        "resources": [
            {
                "kind": "sqs_queue",
                "name": "orders",
                "place": {"region": "us-east-1", "queue_arn": "arn:aws:sqs:us-east-1:123456789012:orders"},
                "entry": "main",
                "status": "differs",
                "action": "update",
                "outcome": "planned",
                "changes": [{"field": "visibility_timeout", "before": 30, "after": 120, "forces_replacement": False}],
                "unresolved": [],
                "msg": None,
            }
        ],
        "plays": [{"name": "Shop", "summary": summary}],
    }
    assert as_read_by(written_by_1_0_0, json.loads((tmp_path / "plan.json").read_text())) == written_by_1_0_0
    assert {path.name for path in tmp_path.iterdir()} == {"ansible.cfg", "play.yml", "plan.json"}


def test_writes_are_the_plans_of_the_tasks_that_would_write_without_check(sandbox, tmp_path):
    (tmp_path / "roles/queue/tasks").mkdir(parents=True)
    (tmp_path / "roles/queue/tasks/main.yml").write_text("- converge.cloud.sqs_queue: {name: '{{ queue }}'}")

    run(tmp_path, WRITES, "--check", env=ENABLED | {"CONVERGE_PLAN_FILE": "plan.json"})

    writes = json.loads((tmp_path / "plan.json").read_text())["writes"]
    assert [plan["name"] for plan in writes] == ["first", "entry", "omitted", "follows-the-run", "in-a-role"]
    assert writes[0] == json.loads((tmp_path / "first.json").read_text())


@pytest.mark.parametrize(
    ("arguments", "env"),
    [(["-e", "converge_expect_plan=./plan.json"], {}), ([], {"CONVERGE_EXPECT_PLAN": "plan.json"})],
)
def test_the_reviewed_report_is_not_overwritten(sandbox, tmp_path, arguments, env):
    (tmp_path / "plan.json").write_text("reviewed")
    nothing = "- {hosts: localhost, gather_facts: false}"

    output = run(tmp_path, nothing, *arguments, env=ENABLED | env | {"CONVERGE_PLAN_FILE": "plan.json"})

    assert (tmp_path / "plan.json").read_text() == "reviewed"
    assert "does not overwrite" in output


def test_a_report_keeps_its_mode_and_its_link_and_a_pipe_stays_a_pipe(sandbox, tmp_path):
    (report := tmp_path / "private.json").touch(0o600)
    (link := tmp_path / "plan.json").symlink_to(report)
    os.mkfifo(pipe := tmp_path / "plan.md")
    files = {"CONVERGE_PLAN_FILE": "plan.json", "CONVERGE_PLAN_MARKDOWN": "plan.md"}

    output = run(tmp_path, "- {hosts: localhost, gather_facts: false}", env=ENABLED | files)

    assert json.loads(report.read_text())["complete"] is True
    assert (report.stat().st_mode & 0o777, link.is_symlink(), pipe.is_fifo()) == (0o600, True, True)
    assert "it is not a regular file" in " ".join(output.split())


def test_the_report_does_not_replace_the_log_of_the_run(sandbox, tmp_path):
    write_play(tmp_path, [{"debug": {"msg": "in the log"}}])

    shell("ansible-playbook play.yml >log 2>&1", env=ENABLED | {"CONVERGE_PLAN_FILE": "log"}, cwd=tmp_path)

    assert "in the log" in (tmp_path / "log").read_text()


def test_nothing_runs_if_an_earlier_report_cannot_be_replaced(sandbox, tmp_path):
    write_play(tmp_path, [{"converge.cloud.sqs_queue": {"name": "orders"}}])
    (tmp_path / "plan.json").write_text("earlier")
    # The limit stands for a full disk, and unlike a folder's mode it also holds for root.
    with_full_disk = "prlimit --fsize=100 ansible-playbook play.yml"

    finished = shell(with_full_disk, env=ENABLED | {"CONVERGE_PLAN_FILE": "plan.json"}, cwd=tmp_path)

    assert "would pass for this run's" in " ".join(finished.stdout.split())
    assert (finished.returncode, sandbox.traffic.calls, (tmp_path / "plan.json").read_text()) == (1, [], "earlier")


@pytest.mark.parametrize(
    ("tasks", "next_playbook", "verdict"),
    [
        ("[{fail: {}, ignore_errors: true}, {block: [{fail: {}}], rescue: [{debug: {}}]}]", "[]", "no_changes"),
        ("[{fail: {}}]", "[]", "failed"),
        ("[{converge.cloud.sqs_queue: {name: a}, no_log: true}]", "[]", "changes"),
        ("[{converge.cloud.sqs_queue: {name: '?'}, no_log: true, ignore_errors: true}]", "[]", "failed"),
        ("[{include_tasks: no_such_file.yml}]", "[]", "failed"),
        ("[{include_role: {name: no_such_role}}]", "[]", "failed"),
        ("[{debug: {}}]", "[{no_such_module: {}}]", "failed"),
    ],
)
def test_the_verdict_is_failed_whenever_the_run_is(sandbox, tmp_path, tasks, next_playbook, verdict):
    for name, listed in (("one.yml", tasks), ("two.yml", next_playbook)):
        (tmp_path / name).write_text(f"- {{hosts: localhost, gather_facts: false, tasks: {listed}}}")

    env = ENABLED | {"CONVERGE_PLAN_FILE": "plan.json"}
    finished = ansible("ansible-playbook", "one.yml", "two.yml", env=env, cwd=tmp_path)

    assert json.loads((tmp_path / "plan.json").read_text())["verdict"] == verdict, finished.stdout


def test_warnings_and_the_changes_of_other_modules_reach_all_three_forms(sandbox, tmp_path):
    files = {"CONVERGE_PLAN_FILE": "plan.json", "CONVERGE_PLAN_MARKDOWN": "plan.md"}

    output = run(tmp_path, WARNINGS_AND_OTHERS, "--check", env=ENABLED | files | {"CONVERGE_PLAN_SHOW_UNCHANGED": "1"})

    saved, markdown = json.loads((tmp_path / "plan.json").read_text()), (tmp_path / "plan.md").read_text()
    warned = {name: [f"sqs_queue {name}: it does not exist."] for name in ("alone", "first", "second", "as-a-module")}
    assert {line["name"]: line["warnings"] for line in saved["resources"]} == warned | {"gone": []}
    assert (saved["verdict"], saved["check_mode"], saved["summary"]["other_changes"]) == ("changes", True, 1)
    assert {"sqs_queue gone: unchanged", *warned["second"]} <= {*reports(output)["Ours"]}
    assert "Not in these totals: 1 changed task of other modules (Delete a record)" in output
    assert "1 changed task of other modules (`Delete a record`)" in markdown and "### Warnings (4)" in markdown
