"""Checks a queue's policy, and rewrites it as SQS does between a write and a read."""

import json
import re
from collections.abc import Callable
from typing import Any

from ..quirks import Quirks
from ..wire import AwsError, Json
from .documents import compact, parse

VERSIONS = ("2008-10-17", "2012-10-17")
PRINCIPALS = ("Principal", "NotPrincipal")
ACTIONS = ("Action", "NotAction")
STATEMENT_KEYS = {"Sid", "Effect", "Resource", "NotResource", "Condition", *PRINCIPALS, *ACTIONS}
PRINCIPAL_KINDS = {"AWS", "Service", "Federated", "CanonicalUser"}
ACCOUNT_ID = re.compile(r"\d{12}")
# The last form is what remains of a role or user that was deleted.
AWS_PRINCIPAL = re.compile(r"\*|\d{12}|arn:[\w-]+:(iam|sts)::\w+:.+|A[A-Z0-9]{15,}")


def stored_policy(text: str, partition: str, quirks: Quirks) -> str:
    invalid = AwsError("InvalidAttributeValue", "Invalid value for the parameter Policy.")
    policy = parse(text, invalid)
    if not policy and quirks.empty_policy_clears:
        return ""
    if not _is_policy(policy):
        raise invalid
    _check_quotas(policy)
    statements = _listed(policy["Statement"])
    if quirks.unknown_role_writes and any(":role/" in str(name) for each in statements for name in _principals(each)):
        quirks.unknown_role_writes -= 1
        raise invalid

    rewritten = [_rewrite_statement(statement, partition, quirks) for statement in statements]
    if quirks.reorders_policy:
        rewritten.reverse()
    as_list = quirks.lists_lone_statement or isinstance(policy["Statement"], list)
    head = {"Version": VERSIONS[0]} | {key: policy[key] for key in ("Version", "Id") if key in policy}
    return compact(head | {"Statement": rewritten if as_list else rewritten[0]})


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _principals(statement: Json) -> list[Any]:
    blocks = [statement[key] for key in PRINCIPALS if isinstance(statement.get(key), dict)]
    return [name for block in blocks for names in block.values() for name in _listed(names)]


def _is_policy(policy: Json) -> bool:
    return (
        policy.keys() <= {"Version", "Id", "Statement"}
        and policy.get("Version", VERSIONS[0]) in VERSIONS
        and bool(policy.get("Statement"))
        and all(map(_is_statement, _listed(policy["Statement"])))
    )


def _is_statement(statement: Any) -> bool:
    """An effect and an action are enough: AWS asks for neither a principal nor a resource."""
    if not isinstance(statement, dict) or not statement.keys() <= STATEMENT_KEYS:
        return False
    actions = [action for key in ACTIONS for action in _listed(statement.get(key, []))]
    conditions = statement.get("Condition", {})
    return (
        str(statement.get("Effect")).lower() in ("allow", "deny")
        and bool(actions)
        and all(isinstance(action, str) and (action == "*" or ":" in action) for action in actions)
        and all(_is_principal(statement[key]) for key in PRINCIPALS if key in statement)
        and isinstance(conditions, dict)
        and all(isinstance(tests, dict) for tests in conditions.values())
    )


def _is_principal(principal: Any) -> bool:
    return principal == "*" or (
        isinstance(principal, dict)
        and principal.keys() <= PRINCIPAL_KINDS
        and all(AWS_PRINCIPAL.fullmatch(str(name)) for name in _listed(principal.get("AWS", [])))
    )


def _check_quotas(policy: Json) -> None:
    statements = _listed(policy["Statement"])
    conditions = [sum(map(len, statement.get("Condition", {}).values())) for statement in statements]
    for what, count, limit in (
        ("bytes", len(compact(policy).encode()), 8192),
        ("statements", len(statements), 20),
        ("principals", sum(len(_principals(statement)) for statement in statements), 50),
        ("conditions", max(conditions), 10),
    ):
        if count > limit:
            raise AwsError("OverLimit", f"{count} {what} were found in the policy, maximum allowed is {limit}.")


def _rewrite_statement(statement: Json, partition: str, quirks: Quirks) -> Json:
    def root_arn(name: Any) -> Any:
        return f"arn:{partition}:iam::{name}:root" if ACCOUNT_ID.fullmatch(str(name)) else name

    for key in statement.keys() & PRINCIPALS:
        principal = statement[key]
        if principal == "*":
            statement[key] = {"AWS": "*"} if quirks.expands_wildcard_principal else "*"
            continue
        if "AWS" in principal:
            principal["AWS"] = _map_values(principal["AWS"], root_arn)
        if "Service" in principal and not quirks.reorders_policy:
            principal["Service"] = _listed(principal["Service"])[::-1]
    if quirks.capitalises_effect:
        statement["Effect"] = statement["Effect"].capitalize()
    if quirks.stringifies_conditions and "Condition" in statement:
        statement["Condition"] = _map_values(statement["Condition"], _as_string)
    if quirks.drops_empty_policy_values and statement.get("Sid") == "":
        del statement["Sid"]
    return _rewrite_lists(statement, quirks)


def _as_string(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _map_values(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _map_values(item, change) for key, item in value.items()}
    return list(map(change, value)) if isinstance(value, list) else change(value)


def _rewrite_lists(block: Json, quirks: Quirks) -> Json:
    rewritten = {}
    for key, value in block.items():
        if isinstance(value, dict):
            value = _rewrite_lists(value, quirks)
        elif isinstance(value, list) and len(value) == 1:
            value = value[0]
        elif isinstance(value, list) and quirks.reorders_policy:
            value = value[::-1]
        if not (quirks.drops_empty_policy_values and value in ([], {})):
            rewritten[key] = value
    return rewritten
