"""Which account a task reaches, given module_defaults. The action settles that before it picks a path."""

from ansible_collections.converge.cloud.plugins.plugin_utils.action import BEFORE_2_19
from converge_sandbox.gce.auth import ACCESS_TOKEN
from converge_sandbox.scaleway import SECRET_KEY
from tests.integration.recorded import local_play, open_accounts, record, step, whereabouts, write_profiles
from tests.support.aws_clients import client

OURS, THEIRS, THEIRS_IN_FULL = "group/converge.cloud.aws", "group/aws", "group/amazon.aws.aws"
MODULE = "converge.cloud.sqs_queue"
HOME, WEST, SOUTH = "us-east-1", "eu-west-1", "ap-south-1"
OMIT = "{{ omit }}"


def keys(name):
    return {"access_key": name, "secret_key": f"secret-of-{name}"}


def aliased(name):
    return {"aws_access_key_id": name, "aws_secret_key": f"secret-of-{name}"}


# The defaults, the task's own options, and the access key and region that it must use or a part of its error.
LAYERS = {
    "ours": ({OURS: keys("a") | {"region": WEST}}, {}, ("a", WEST)),
    "theirs": ({THEIRS: {"profile": "b", "region": WEST}}, {}, ("b", WEST)),
    "theirs_in_full": ({THEIRS_IN_FULL: aliased("b")}, {}, ("b", HOME)),
    "later_name_wins": ({THEIRS: {"profile": "a"}, THEIRS_IN_FULL: {"profile": "b"}}, {}, ("b", HOME)),
    "later_name_wins_too": ({THEIRS_IN_FULL: {"profile": "b"}, THEIRS: {"profile": "a"}}, {}, ("a", HOME)),
    "their_other_options": ({THEIRS: {"region": WEST, "state": "absent", "ami": "x"}}, {}, ("ambient", WEST)),
    "ours_over_theirs": ({OURS: {"profile": "a"}, THEIRS: keys("b") | {"region": WEST}}, {}, ("a", WEST)),
    "module_over_ours": ({MODULE: {"profile": "c"}, OURS: keys("a")}, {}, ("c", HOME)),
    "task_over_module": ({MODULE: {"profile": "a", "region": WEST}}, keys("c"), ("c", WEST)),
    "task_profile": ({OURS: keys("a") | {"region": WEST}}, {"profile": "c"}, ("c", WEST)),
    "task_keys": ({OURS: {"profile": "a"}}, keys("c") | {"region": SOUTH}, ("c", SOUTH)),
    "task_aliases": ({OURS: keys("a") | {"region": WEST}}, aliased("c") | {"aws_region": SOUTH}, ("c", SOUTH)),
    "group_aliases": ({OURS: aliased("a") | {"aws_region": WEST}}, keys("c") | {"region": SOUTH}, ("c", SOUTH)),
    "blank_alias": ({THEIRS: {"profile": "b"}}, {"aws_profile": ""}, "profile is empty"),
    "null": ({OURS: {"profile": "a"}}, {"profile": None}, "profile is null"),
    "null_in_group": ({THEIRS: {"region": None}}, {}, "region is null"),
    "harmless_null": ({OURS: keys("a") | {"aws_config": {"connect_timeout": 5}}}, {"aws_config": None}, ("a", HOME)),
    "repeats_access_key": ({OURS: keys("a")}, keys("a") | {"secret_key": "rotated-secret"}, ("a", HOME)),
    "repeats_secret_key": ({OURS: keys("a")}, keys("a") | {"access_key": "c"}, ("c", HOME)),
    "repeats_without_token": ({OURS: keys("a") | {"session_token": "bad\ttoken"}}, keys("a"), ("a", HOME)),
    "repeats_profile": ({OURS: {"profile": "a"}}, keys("c") | {"profile": "a"}, "both a profile and access_key"),
    "half_in_task": ({OURS: keys("a")}, {"access_key": "c"}, "access_key is set without secret_key"),
    "half_in_each": ({OURS: {"access_key": "a"}, THEIRS: keys("b")}, {}, "access_key is set without secret_key"),
    "templated_group": ({OURS: "{{ of_a }}", THEIRS: {"region": "{{ west }}"}}, {}, ("a", WEST)),
    "volatile_group": ({OURS: keys("a") | {"secret_key": "{{ (10 ** 20) | random }}"}}, {"profile": "c"}, ("c", HOME)),
    "omit_in_task": ({OURS: keys("a")}, {"access_key": OMIT, "profile": OMIT}, ("a", HOME)),
    "omit_beside_profile": ({OURS: keys("a")}, {"access_key": OMIT, "profile": "c"}, ("c", HOME)),
    "omit_in_group": ({OURS: {"profile": OMIT}, THEIRS: {"profile": "b", "region": OMIT}}, {}, ("b", HOME)),
}


def queue(name, options=None, **keywords):
    return step(name, "sqs_queue", {"name": name, **(options or {})}, **keywords)


def test_aws_tasks_reach_the_account_that_the_nearest_layer_names(sandbox, tmp_path):
    open_accounts(sandbox, "a", "b", "c")
    write_profiles(tmp_path / "credentials", "a", "b", "c")
    role = tmp_path / "roles/queues/tasks/main.yml"
    role.parent.mkdir(parents=True)
    role.write_text("- {name: role, converge.cloud.sqs_queue: {name: role}}")
    layered = [queue(name, own, module_defaults=defaults) for name, (defaults, own, _) in LAYERS.items()]
    as_a = {"module_defaults": {OURS: keys("a")}}
    spelled = [
        queue("args", args=keys("a") | {"access_key": "c"}, **as_a),
        queue("templated_args", args="{{ of_a | combine({'access_key': 'c'}) }}", **as_a),
        step("templated_dict", "sqs_queue", "{{ of_a | combine({'access_key': 'c', 'name': 'whole'}) }}", **as_a),
        step("free_form", "sqs_queue", "name=free access_key=c secret_key=secret-of-a", **as_a),
        {"name": "local", "local_action": f"{MODULE} name=local profile=c", **as_a},
        queue("loop", {"profile": "{{ item or omit }}"}, with_items=["c", ""], **as_a),
    ]
    scoped = [
        queue("play"),
        {"block": [queue("block")], "module_defaults": {THEIRS: {"profile": "b"}}},
        queue("task", module_defaults={THEIRS: {"profile": "{{ 'c' }}"}}),
        queue("cleared", module_defaults={THEIRS: {}}),
        queue("ordinary", vars={"converge_in_process": False}),
    ]
    plays = [
        local_play(layered + spelled, vars={"of_a": keys("a"), "west": WEST}),
        local_play(
            scoped,
            module_defaults={THEIRS: {"profile": "a", "region": WEST}},
            roles=[{"role": "queues", "module_defaults": {OURS: {"profile": "c"}}}],
        ),
    ]

    run = record(tmp_path, plays, env={"AWS_SHARED_CREDENTIALS_FILE": tmp_path / "credentials"})

    expected = {name: outcome for name, (*_, outcome) in LAYERS.items()}
    expected |= dict.fromkeys(["args", "templated_args", "templated_dict", "free_form", "local", "task"], ("c", HOME))
    expected |= {"play": ("a", WEST), "ordinary": ("a", WEST), "role": ("c", WEST), "block": ("b", HOME)}
    expected |= {"cleared": ("ambient", HOME)}
    refusals = {name: expected.pop(name) for name in list(expected) if isinstance(expected[name], str)}
    assert run.failures.keys() == refusals.keys(), run.failures
    assert all(part in run.failures[name] for name, part in refusals.items()), run.failures
    assert {name: whereabouts(sandbox, run[name]) for name in expected} == expected
    assert [whereabouts(sandbox, item) for item in run["loop"]["results"]] == [("c", HOME), ("a", HOME)]
    for name, (key, region) in expected.items():
        assert run[name]["queue_url"] in client(sandbox, "sqs", region, key).list_queues()["QueueUrls"]
    assert "alias" not in run.output.replace("_alias", "")


def test_the_other_clouds_and_stack_take_the_same_defaults(sandbox, tmp_path):
    open_accounts(sandbox, "a", "b")
    token = {"auth_kind": "accesstoken", "access_token": ACCESS_TOKEN}
    stale_token = {"auth_kind": "accesstoken", "access_token": "stale-token"}
    key, stale_key = {"secret_key": SECRET_KEY}, {"secret_key": "00000000-0000-4000-8000-00000000dead"}
    their_scaleway = "group/scaleway.scaleway.scaleway"
    resources = {
        "queue": {"sqs_queue": {"name": "orders"}},
        "nat": {"gce_router_nat": {"name": "egress", "network": "main"}},
        "frontend": {"scw_lb_frontend": {"name": "www", "lb": "demo", "backend": "web", "inbound_port": 80}},
    }
    everything = {THEIRS: keys("a") | {"region": WEST}, "group/gcp": token, "group/converge.cloud.scaleway": key}

    def rules(name, defaults, **own):
        return step(name, "gce_forwarding_rule_info", own, module_defaults=defaults)

    def frontends(name, defaults, **own):
        return step(name, "scw_lb_frontend_info", {"lb": "demo", **own}, module_defaults=defaults)

    def stack(name, **own):
        return step(name, "stack", {"resources": resources, **own}, module_defaults=everything, check_mode=True)

    tasks = [
        rules("gcp", {"group/gcp": token}),
        rules("gcp_in_full", {"group/google.cloud.gcp": token}),
        rules("gcp_ours", {"group/converge.cloud.gcp": token, "group/gcp": stale_token}),
        rules("gcp_task", {"group/converge.cloud.gcp": stale_token}, **token),
        rules("gcp_other_kind", {"group/gcp": {"auth_kind": "serviceaccount"}}, access_token=ACCESS_TOKEN),
        rules("gcp_ambient", {THEIRS: keys("a")}),
        frontends("scaleway", {their_scaleway: key}),
        frontends("scaleway_ours", {"group/converge.cloud.scaleway": key, their_scaleway: stale_key}),
        frontends("scaleway_task", {"group/converge.cloud.scaleway": {"profile": "unknown"}}, **key),
        frontends("scaleway_ambient", {"group/gcp": token}),
        stack("stack"),
        stack("stack_own", aws=aliased("b")),
        stack("stack_text", aws=f"region={SOUTH}"),
        stack("stack_null", aws=None),
        stack("stack_null_region", aws={"region": None}),
        stack("stack_half", aws={"access_key": "b"}),
    ]
    stale = {"GCP_ACCESS_TOKEN": stale_token["access_token"], "SCW_SECRET_KEY": stale_key["secret_key"]}

    run = record(tmp_path, [local_play(tasks)], env=stale)

    refused = {"stack_null", "stack_null_region", "stack_half"}
    assert run.failures.keys() == {"gcp_ambient", "scaleway_ambient", *refused}, run.failures
    assert "access_key is set without secret_key" in run.failures["stack_half"]
    planned = [whereabouts(sandbox, run[name]["resources"]["queue"]) for name in ("stack", "stack_own", "stack_text")]
    assert planned == [("a", WEST), ("b", WEST), ("a", SOUTH)]


def test_only_the_defaults_in_use_are_rendered_and_each_once(sandbox, tmp_path):
    def counted(name, value):
        return f"{{{{ lookup('pipe', 'echo {name} >>{tmp_path}/look-ups; echo {value}') }}}}"

    open_accounts(sandbox, "a", "b")
    # Before 2.19, Ansible itself renders every default for every task.
    undefined = {"project": "x" if BEFORE_2_19 else "{{ not_defined }}"}
    tasks = [
        queue("ours", module_defaults={OURS: keys("a") | {"secret_key": counted("ours", "secret-of-a")}}),
        queue("theirs", module_defaults={THEIRS: {"region": counted("theirs", WEST)}}),
        queue("overridden", {"region": SOUTH}, module_defaults={OURS: {"region": counted("overridden", WEST)}}),
        queue("outranked", keys("b"), module_defaults={THEIRS: {"profile": counted("outranked", "a")}}),
        step(
            "stack",
            "stack",
            {"resources": {"a": {"sqs_queue": {"name": "a"}}}},
            module_defaults={"group/gcp": undefined},
        ),
    ]

    run = record(tmp_path, [local_play(tasks)])

    assert run.failures == {}
    places = [whereabouts(sandbox, run[name]) for name in ("ours", "theirs", "overridden", "outranked")]
    assert places == [("a", HOME), ("ambient", WEST), ("ambient", SOUTH), ("b", HOME)]
    look_ups = (tmp_path / "look-ups").read_text().split()
    assert look_ups == ["ours", "theirs", *["overridden", "outranked"] * BEFORE_2_19]
