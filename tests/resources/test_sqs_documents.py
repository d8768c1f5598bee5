"""A queue's policy, redrive policy and redrive-allow policy."""

import json
from datetime import date
from functools import reduce

import pytest

from tests.contract.test_promises import with_each_string_unknown
from tests.stack.stacks import queue, ref, reviewed_and_applied
from tests.support.aws_clients import client
from tests.support.dry_runs import DryRun
from tests.support.queues import stored_queues
from tests.support.sqs_wire import attributes_sent
from tests.support.tasks import UNKNOWN

ARN = "arn:aws:sqs:us-east-1:123456789012:"
SEND = {"Effect": "Allow", "Principal": {"AWS": "111122223333"}, "Action": "sqs:SendMessage"}
POLICY = {"Version": "2012-10-17", "Statement": [SEND | {"Sid": "Größe", "Condition": {"Bool": {"aws:a": "true"}}}]}
REDRIVE = {"deadLetterTargetArn": f"{ARN}dead", "maxReceiveCount": 5}
ALLOW = {"redrivePermission": "byQueue", "sourceQueueArns": [f"{ARN}a", f"{ARN}b"]}
DOCUMENTS = {"policy": POLICY, "redrive_policy": REDRIVE, "redrive_allow_policy": ALLOW}
GRANTS = ("Principal", "NotPrincipal", "NotAction", "Resource", "NotResource")
EMPTY = ([], None, "", {}, [""])
REWRITES = [
    "lists_lone_statement",
    "reorders_policy",
    "stringifies_conditions",
    "capitalises_effect",
    "drops_empty_policy_values",
    "expands_wildcard_principal",
]
OPEN_TO_REWRITING = [
    {"Sid": "", "Effect": "allow", "Principal": "*", "Action": ["sqs:B", "sqs:A"]},
    {
        "Effect": "Deny",
        "Principal": {"AWS": [111122223333, "444455556666"], "Service": ["sns.amazonaws.com", "s3.amazonaws.com"]},
        "Action": ["sqs:*"],
        "Condition": {"Bool": {"aws:a": False}, "NumericEquals": {"aws:b": [2, 1]}},
    },
]


def policy_with(**statement):
    return {"Statement": SEND | statement}


def on_condition(key, value, operator="StringEquals"):
    return policy_with(Condition={operator: {key: value}})


def redrive_to(arn, count=5):
    return {"deadLetterTargetArn": arn, "maxReceiveCount": count}


@pytest.mark.parametrize(
    ("region", "partition"),
    [("eu-west-1", "aws"), ("cn-north-1", "aws-cn"), ("us-gov-west-1", "aws-us-gov"), ("us-isob-east-1", "aws-iso-b")],
)
def test_an_account_is_its_root_arn_in_every_partition(task, region, partition):
    result = task.converge("sqs_queue", name="orders", region=region, policy={"Statement": SEND})
    root = {"Principal": {"AWS": f"arn:{partition}:iam::111122223333:root"}}
    assert result["policy"] == {"Version": "2008-10-17", "Statement": [SEND | root]}
    assert result["queue_arn"] == f"arn:{partition}:sqs:{region}:123456789012:orders"


@pytest.mark.parametrize("quirks", [[], *([quirk] for quirk in REWRITES), REWRITES], ids="+".join)
def test_no_rewriting_is_taken_for_drift(task, sandbox, quirks):
    for quirk in REWRITES:
        setattr(sandbox.aws.quirks, quirk, quirk in quirks)
    for statement in (OPEN_TO_REWRITING, OPEN_TO_REWRITING[0]):
        first, second = (task("sqs_queue", name="orders", policy={"Statement": statement}) for run in range(2))
        assert (first["changed"], first.warned, second["changed"], second.writes) == (True, "", False, [])
        assert isinstance(second["policy"]["Statement"], list)


@pytest.mark.parametrize(
    "other",
    [
        policy_with() | {"Version": "2012-10-17"},
        policy_with() | {"Id": "one"},
        policy_with(Sid="one"),
        policy_with(Action="SQS:SendMessage"),
        policy_with(Principal="*"),
        policy_with(Principal={"AWS": "AROAEXAMPLEDELETEDROLE"}),
        policy_with(Condition={"StringEquals": {"aws:SourceVpc": "vpc-1"}}),
    ],
)
def test_a_difference_in_meaning_is_a_change(task, other):
    task("sqs_queue", name="orders", policy=other)
    assert task.converge("sqs_queue", name="orders", policy=policy_with()).changes.keys() == {"policy"}


def test_the_policy_is_sent_as_it_was_written(task, sandbox):
    policy = {"Statement": OPEN_TO_REWRITING[0]}
    task("sqs_queue", name="orders", policy=policy)
    assert json.loads(attributes_sent(sandbox.traffic.writes[0])["Policy"]) == policy


@pytest.mark.parametrize(
    "spell",
    [json.dumps, str, lambda document: "\ufeff" + json.dumps(document, indent=2).replace("\n", "\r\n") + "\r\n"],
    ids=["json", "jinja", "windows"],
)
def test_text_is_the_same_as_a_mapping(task, spell):
    task("sqs_queue", name="dead")
    assert task("sqs_queue", name="orders", **{name: spell(each) for name, each in DOCUMENTS.items()})["changed"]
    assert not task("sqs_queue", name="orders", **DOCUMENTS)["changed"]


def test_a_version_that_yaml_read_as_a_date_and_a_bare_statement_are_accepted(task, sandbox):
    statement = {"Effect": "Allow", "Action": "*"}
    task.converge("sqs_queue", name="orders", policy={"Version": date(2012, 10, 17), "Statement": statement})
    assert json.loads(stored_queues(sandbox)[0]["Policy"]) == {"Version": "2012-10-17", "Statement": [statement]}


@pytest.mark.parametrize(("empty", "braces_clear"), [({}, False), ({}, True), ("", False), ([], False), ("{}", False)])
def test_an_empty_value_clears_a_document(task, sandbox, empty, braces_clear):
    sandbox.aws.quirks.empty_policy_clears = braces_clear
    task("sqs_queue", name="dead", allow_widening=True, **dict.fromkeys(DOCUMENTS, empty))
    task("sqs_queue", name="orders", **DOCUMENTS)
    result = task.converge("sqs_queue", name="orders", allow_widening=True, **dict.fromkeys(DOCUMENTS, empty))
    assert [result[name] for name in DOCUMENTS] == [None] * 3
    assert not [name for queue in stored_queues(sandbox) for name in queue if name.endswith("Policy")]


@pytest.mark.parametrize(
    ("option", "document", "cause"),
    [
        ("policy", "{not json", "not valid JSON"),
        ("policy", '{"Statement": {"Condition": {"Bool": {"a": true}, "Bool": {"b": true}}}}', "key 'Bool' twice"),
        ("policy", json.dumps(on_condition("aws:a", float("nan"), "NumericEquals")), "NaN is not a JSON number"),
        ("policy", [SEND], "not a list"),
        *((option, text, "give {} to remove it") for option in DOCUMENTS for text in ('""', "null", "None", False)),
        ("policy", json.dumps(json.dumps(POLICY)), "leave out the filter to_json"),
        *(("policy", policy_with(**{key: empty}), f"empty value in {key}") for key in GRANTS for empty in EMPTY),
        *(("policy", policy_with(Principal={"AWS": empty}), "empty value in Principal") for empty in EMPTY),
        *(("policy", on_condition("aws:SourceArn", empty), "needs a value") for empty in ([], None, {}, [None], [[]])),
        ("policy", policy_with(Condition={"ArnEquals": {}}), "restrict nothing"),
        ("policy", policy_with(Condition={"ArnEquals": None}), "each Condition"),
        ("policy", policy_with(Condition={}, Principal="*"), 'allows Principal "*" with an empty Condition'),
        ("policy", policy_with(Condition={None: {"aws:SourceArn": False}}), 'quote "Null"'),
        *(("policy", on_condition("aws:sourceaccount", id_), "octal") for id_ in (0o12345670123, "1402433619", False)),
        ("policy", on_condition("aws:SourceArn", "", "ArnNotEquals"), "empty value for the condition"),
        ("policy", on_condition("aws:SourceAccount", [""], "StringNotEquals"), "empty value for the condition"),
        *(
            ("policy", on_condition(key, "", operator), "empty value for the condition")
            for operator, key in [
                ("Bool", "aws:SecureTransport"),
                ("Null", "aws:SourceVpc"),
                ("NumericLessThan", "aws:MultiFactorAuthAge"),
                ("DateGreaterThan", "aws:CurrentTime"),
                ("StringNotEquals", "aws:PrincipalOrgID"),
                ("ForAnyValue:StringNotLike", "aws:PrincipalOrgPaths"),
                ("StringNotLike", "aws:PrincipalArn"),
            ]
        ),
        ("policy", on_condition("aws:SourceArn", False, "ArnNotEquals"), "must have text"),
        ("policy", {"Version": "2012-10-18", "Statement": SEND}, "Version"),
        ("policy", {"Statement": []}, "no Statement"),
        ("policy", {"Statements": [SEND]}, "unknown key 'Statements'"),
        ("policy", {"Statement": ["Allow"]}, "mappings as statements"),
        ("policy", policy_with(Effect="Permit"), "Allow or Deny"),
        ("policy", policy_with(Action=[]), "an Action"),
        ("policy", policy_with(Action="SendMessage"), "with its service"),
        ("policy", policy_with(Resource=[{"arn": "aws"}]), "as each Resource"),
        ("policy", policy_with(Principal=111122223333), "each Principal"),
        ("policy", policy_with(Principal={"Aws": "*"}), "unknown key 'Aws'"),
        ("policy", policy_with(Principal={"AWS": 11122223333}), "leading zeros"),
        ("policy", policy_with(Condition={"Bool": True}), "each Condition"),
        ("policy", policy_with(Condition=None), "each Condition"),
        ("policy", policy_with(Sid="é" * 4096), "allows 8192"),
        ("policy", {"Statement": [SEND] * 21}, "21 statements"),
        ("policy", policy_with(Principal={"AWS": [f"{n:012}" for n in range(51)]}), "51 principals"),
        ("policy", policy_with(Condition={"Null": dict.fromkeys("abcdefghijk", True)}), "11 conditions"),
        ("policy", reduce(lambda inner, _: {"Statement": inner}, range(150), {}), "levels deep"),
        ("policy", '{"a":' * 15000 + "1" + "}" * 15000, "levels deep"),
        ("policy", json.dumps(policy_with(Sid="x" * 200_000)), "far past"),
        ("redrive_policy", {"deadLetterTargetArn": f"{ARN}dead"}, "maxReceiveCount"),
        *(("redrive_policy", redrive_to(f"{ARN}dead", count), "1 to 1000") for count in (0, 1001, "x", True)),
        ("redrive_policy", redrive_to("dead"), "by its ARN"),
        ("redrive_policy", redrive_to("arn:aws:sns:us-east-1:123456789012:dead"), "by its ARN"),
        ("redrive_policy", redrive_to(ARN), "by its ARN"),
        ("redrive_policy", redrive_to(f"{ARN}dead.fifo"), "same type"),
        ("redrive_allow_policy", {"redrivePermission": "some"}, "allowAll, denyAll, byQueue"),
        ("redrive_allow_policy", {"redrivePermission": "byQueue"}, "1 to 10"),
        ("redrive_allow_policy", ALLOW | {"sourceQueueArns": [f"{ARN}{n}" for n in range(11)]}, "1 to 10"),
        ("redrive_allow_policy", ALLOW | {"redrivePermission": "denyAll"}, "only with byQueue"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_document_is_refused_before_any_write(task, option, document, cause):
    message = task.refused("sqs_queue", name="orders", **{option: document})
    assert option in message
    assert cause in message


def test_white_space_around_an_action_resource_or_principal_is_not_sent(task, sandbox):
    padded = {"Action": ["sqs:SendMessage "], "Resource": f"{ARN}orders\n", "Principal": {"AWS": " 111122223333"}}
    task("sqs_queue", name="orders", policy=policy_with(**padded))
    sent = json.loads(attributes_sent(sandbox.traffic.writes[0])["Policy"])
    assert sent == policy_with(Action=["sqs:SendMessage"], Resource=f"{ARN}orders")


def test_twenty_statements_may_each_have_the_same_kind_of_condition(task, sandbox):
    topics = [SEND | {"Condition": {"ArnEquals": {"aws:SourceArn": f"arn:aws:sns:::{n}"}}} for n in range(20)]
    task.converge("sqs_queue", name="orders", policy={"Statement": topics})
    assert len(json.loads(stored_queues(sandbox)[0]["Policy"])["Statement"]) == 20


@pytest.mark.parametrize("option", DOCUMENTS)
def test_any_part_of_a_document_may_be_unknown_in_a_dry_run(task, sandbox, option):
    task("sqs_queue", name="dead")
    for document in with_each_string_unknown(DOCUMENTS[option]):
        for given in (document, json.dumps(document).replace(f'"{UNKNOWN}"', UNKNOWN)):
            assert UNKNOWN in str(task("sqs_queue", name="dead", check=True, **{option: given}).changes[option][1])
    assert not any(UNKNOWN.encode() in call.body for call in sandbox.traffic.calls)


@pytest.mark.parametrize("reorders", [False, True])
@pytest.mark.parametrize(
    "documents",
    [
        {"redrive_policy": redrive_to(f"{ARN}dead\n", "5")},
        {"redrive_allow_policy": {"redrivePermission": "denyAll", "sourceQueueArns": None}},
        {"redrive_allow_policy": {"redrivePermission": "allowAll", "sourceQueueArns": []}},
        {"redrive_allow_policy": ALLOW},
    ],
)
def test_redrive_documents_settle_however_they_are_read_back(task, sandbox, reorders, documents):
    sandbox.aws.quirks.reorders_source_queues = reorders
    for name in ("dead", "orders"):
        task("sqs_queue", name=name)
    assert task.converge("sqs_queue", name="orders", **documents).changes.keys() == documents.keys()


@pytest.mark.parametrize("allowed", [False, True])
@pytest.mark.parametrize(("region", "account"), [("eu-west-1", "123456789012"), ("us-east-1", "444455556666")])
def test_sqs_decides_on_a_dead_letter_queue_elsewhere(task, sandbox, allowed, region, account):
    sandbox.aws.quirks.foreign_dead_letter_queues = allowed
    sandbox.aws.accounts["owner"] = account
    client(sandbox, "sqs", region, "owner").create_queue(QueueName="dead")
    options = {"name": "orders", "redrive_policy": redrive_to(f"arn:aws:sqs:{region}:{account}:dead")}
    assert "SQS may refuse" in task("sqs_queue", check=True, **options).warned
    result = task.attempt("sqs_queue", **options)
    assert (result["changed"], "failed" in result, len(stored_queues(sandbox))) == (allowed, not allowed, int(allowed))


def test_a_lost_dead_letter_queue_does_not_stop_another_change(task, sandbox):
    task("sqs_queue", name="dead")
    task("sqs_queue", name="orders", redrive_policy=REDRIVE)
    task("sqs_queue", name="dead", state="absent")
    task.converge("sqs_queue", name="orders", redrive_policy=REDRIVE, delay_seconds=5)
    assert stored_queues(sandbox)[0]["DelaySeconds"] == "5"


def test_harmless_spellings_are_not_taken_for_empty_or_retyped(task):
    conditions = {"StringEquals": {"aws:SourceAccount": [111122223333, "012345670123", "${aws:PrincipalAccount}"]}}
    statements = [SEND | {"Condition": each} for each in ({}, conditions, {"Null": {"aws:SourceAccount": False}})]
    assert task.converge("sqs_queue", name="orders", policy={"Statement": statements})["changed"]


def test_a_stored_condition_without_values_is_a_difference(task, sandbox):
    stored = json.dumps(on_condition("aws:SourceArn", []))
    client(sandbox, "sqs").create_queue(QueueName="orders", Attributes={"Policy": stored})
    assert task.converge("sqs_queue", name="orders", policy=policy_with()).changes.keys() == {"policy"}


@pytest.mark.parametrize("key", [False, True, "False", "None", "no", 0], ids=repr)
def test_a_kms_key_that_is_no_key_leaves_the_encryption_alone(task, key):
    task("sqs_queue", name="orders")
    assert "kms_master_key_id must be" in task.refused("sqs_queue", name="orders", kms_master_key_id=key)


@pytest.mark.parametrize(
    "arn", ["yrn:yc:ymq:ru-central1:b1g8ad42m6he1ooql78r:dead", "arn:scw:sqs:fr-par:project-1:dead"]
)
def test_a_compatible_service_may_have_arns_of_its_own(task, sandbox, arn):
    sources = {"redrivePermission": "byQueue", "sourceQueueArns": [arn]}
    options = {"name": "orders", "redrive_policy": redrive_to(arn), "redrive_allow_policy": sources}
    assert task("sqs_queue", check=True, **options)["changed"]
    task.attempt("sqs_queue", **options, wait_timeout=0)  # The sandbox is AWS, and refuses it.
    assert arn in attributes_sent(sandbox.traffic.writes[0])["RedrivePolicy"]


@pytest.mark.parametrize(("count", "is_warned"), [(7, False), (8, True)])
def test_more_than_seven_actions_in_a_statement_give_a_warning(task, count, is_warned):
    policy = policy_with(Action=[f"sqs:Action{number}" for number in range(count)])
    assert ("8 actions" in task.converge("sqs_queue", name="orders", policy=policy).warned) == is_warned
    assert task.converge("sqs_queue", name="orders", policy=policy, delay_seconds=1).warned == ""


@pytest.mark.parametrize(
    ("allowed", "is_admitted"),
    [
        ({"redrivePermission": "allowAll"}, True),
        (ALLOW | {"sourceQueueArns": [f"{ARN}orders"]}, True),
        (ALLOW | {"sourceQueueArns": [f"{ARN}other-orders"]}, False),
        ({"redrivePermission": "denyAll"}, False),
    ],
)
def test_a_dry_run_says_when_the_dead_letter_queue_will_not_have_it(task, allowed, is_admitted):
    task("sqs_queue", name="dead", redrive_allow_policy=allowed)
    options = {"name": "orders", "redrive_policy": REDRIVE, "wait_timeout": 1}
    if not is_admitted:
        assert "does not allow" in task.refused("sqs_queue", **options)
    left_to_sqs = task.attempt("sqs_queue", **options, cloud_rules="warn")
    assert ("does not allow" in left_to_sqs.warned, left_to_sqs["changed"]) == (not is_admitted, is_admitted)


def test_a_redrive_that_is_in_place_outlasts_its_admission(task):
    task("sqs_queue", name="dead")
    task("sqs_queue", name="orders", redrive_policy=REDRIVE)
    task("sqs_queue", name="dead", redrive_allow_policy={"redrivePermission": "denyAll"})
    assert task.converge("sqs_queue", name="orders", redrive_policy=REDRIVE, delay_seconds=1)["changed"]


def test_a_stack_is_refused_whole_if_its_dead_letter_queue_admits_nobody(task):
    dead = queue("dead", redrive_allow_policy={"redrivePermission": "denyAll"})
    resources = {"dead": dead, "orders": queue("orders", redrive_policy=redrive_to(ref("dead.queue_arn")))}
    assert "does not allow" in task.refused("stack", resources=resources)


@pytest.mark.parametrize("source", [f"{ARN}orders", ref("orders.queue_arn")], ids=["arn", "ref"])
@pytest.mark.parametrize("target", [f"{ARN}dead", ref("dead.queue_arn")], ids=["arn", "ref"])
def test_a_stack_admits_a_queue_before_it_sets_the_redrive(task, source, target):
    task("sqs_queue", name="dead", redrive_allow_policy=ALLOW)
    resources = {
        "orders": queue("orders", redrive_policy=redrive_to(target)),
        "dead": queue("dead", redrive_allow_policy=ALLOW | {"sourceQueueArns": [source]}),
    }
    assert reviewed_and_applied(task, resources=resources).writes == ["SetQueueAttributes", "CreateQueue"]


@pytest.mark.parametrize("exist", [False, True])
def test_a_dry_run_sees_that_an_earlier_task_admits_the_queue(task, exist):
    if exist:
        task("sqs_queue", name="dead", redrive_allow_policy=ALLOW)
    dry_run = DryRun(task)
    dry_run("sqs_queue", name="dead", redrive_allow_policy=ALLOW | {"sourceQueueArns": [f"{ARN}orders"]})
    assert dry_run("sqs_queue", name="orders", redrive_policy=REDRIVE)["changed"]
    assert "does not allow" in dry_run("sqs_queue", name="other", redrive_policy=REDRIVE)["msg"]
