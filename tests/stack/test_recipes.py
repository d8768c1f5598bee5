"""The recipes in docs/ownership.md, each run after the stack that the page begins with."""

import re

import pytest
import yaml

from tests.stack.stacks import queue_names
from tests.support.playbooks import ROOT

PAGE = (ROOT / "docs" / "ownership.md").read_text()


def tasks_under(heading):
    block = re.search(rf"^#+ {heading}.*?```yaml\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE)[1]
    return [(name.removeprefix("converge.cloud."), one[name]) for one in yaml.safe_load(block) for name in one]


def owners(task):
    found = [*task("sqs_queue_info")["queues"], *task("gce_network_info", name="shop")["networks"]]
    return {one["name"]: one["owner"] for one in found}


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("Move a resource", {"orders": "shop", "mail": "post", "shop": "shop"}),
        ("Split a stack", {"orders": "shop", "mail": "shop", "shop": "shop"}),
        ("Hand a resource to Terraform", {"orders": "shop", "mail": None, "shop": "shop"}),
        ("Tear down", {}),
    ],
)
def test_a_recipe_does_what_it_says_and_a_second_run_nothing(task, monkeypatch, tmp_path, recipe, expected):
    monkeypatch.chdir(tmp_path)
    for module, options in [*tasks_under("Ownership"), *tasks_under(recipe)]:
        task(module, **options)
    assert owners(task) == expected
    assert [task(module, **options)["changed"] for module, options in tasks_under(recipe)].count(True) == 0


def test_a_resource_that_was_handed_over_outlasts_its_entry(task, sandbox, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    [(_, stack)] = tasks_under("Ownership")
    release, (_, export) = tasks_under("Hand a resource")
    task("stack", **stack)
    assert "Release it first" in task("export", **export).warned
    task(release[0], **release[1])
    assert task("export", **export).warned == ""
    assert "converge-stack" not in (tmp_path / "mail.tf").read_text()
    del stack["resources"]["mail"]
    assert not task("stack", **stack)["changed"]
    assert queue_names(sandbox) == ["mail", "orders"]
