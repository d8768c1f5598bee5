"""Discovery leaves alone what another tool manages."""

import yaml

from tests.resources.gce_scenes import add

TERRAFORMS = {"goog-terraform-provisioned": "true"}


def discovered(task, kind, **criteria):
    result = task("export", format="stack", discover={"kinds": [kind], **criteria})
    entries = yaml.safe_load(result["content"])["stack_resources"] or {}
    return {entry[kind]["name"] for entry in entries.values()}, result.warned


def test_a_firewall_rule_of_kubernetes_is_left_out(task, sandbox):
    rule = {"allowed": [{"IPProtocol": "tcp"}], "sourceTags": ["a"]}
    add(sandbox, "global/firewalls/k8s-fw-1", description='{"kubernetes.io/service-name":"default/web"}', **rule)
    add(sandbox, "global/firewalls/ours", description="For kubernetes.io/ nodes", **rule)
    names, warned = discovered(task, "gce_firewall")
    assert ("ours" in names, "k8s-fw-1" in names) == (True, False)
    assert "belongs to Kubernetes" in warned


def test_an_address_of_terraform_is_taken_only_if_its_label_is_asked_for(task):
    task("gce_address", name="theirs", labels=TERRAFORMS)
    task("gce_address", name="ours")
    names, warned = discovered(task, "gce_address")
    assert ("ours" in names, "theirs" in names, "belongs to Terraform" in warned) == (True, False, True)
    assert discovered(task, "gce_address", tags=TERRAFORMS) == ({"theirs"}, "")
