"""Issuing and rotating certificates, and reading a chain."""

import json
from base64 import b64encode
from textwrap import indent

import pytest
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, PrivateFormat

from converge_sandbox.scaleway import SITE_CERTIFICATE_ID, TCP_BACKEND_ID
from tests.resources.scw_scenes import certificates
from tests.resources.scw_support import settings_of
from tests.support.certificates import (
    AUTHORITY,
    CHAIN,
    LEAF,
    OTHER_KEY,
    RENEWED_CHAIN,
    certificate_pem,
    key_lines,
    key_pem,
)
from tests.support.dry_runs import DryRun
from tests.support.scaleway_client import LB, Api

MODULE = "scw_lb_certificate"
NAMED = {"lb": "demo", "name": "shop"}


def issued(*others):
    return NAMED | {"letsencrypt": {"common_name": "a.example.com", "subject_alternative_name": list(others)}}


def custom(chain=CHAIN):
    return NAMED | {"custom_certificate": {"certificate_chain": chain}}


@pytest.fixture
def api(sandbox):
    return Api(sandbox)


def serve(task, api, options):
    """Creates the certificate, and two frontends that have it. Returns its id."""
    certificate = task(MODULE, **options)["id"]
    api.frontend(certificate_ids=[certificate], timeout_client=5000, enable_http3=True)
    api.frontend(name="both", inbound_port=8443, certificate_ids=[SITE_CERTIFICATE_ID, certificate])
    return certificate


def served(sandbox):
    """For each frontend, the status of its certificates other than the seeded one. It is no request."""
    records = sandbox.scaleway._account.records
    lists = [record.fields["certificate_ids"] for record in list(records.values()) if record.noun == "frontend"]
    return [[records[one].fields["status"] for one in ids if one != SITE_CERTIFICATE_ID] for ids in lists]


def test_another_name_is_replaced_or_refused_and_never_ignored(task, sandbox):
    task.converge(MODULE, **issued())
    assert "allow_replace" in task.refused(MODULE, **issued("b.example.com"))
    assert task.converge(MODULE, **issued("b.example.com"), allow_replace=True)["plan"]["action"] == "replace"
    assert [one["names"] for one in certificates(sandbox)] == [["a.example.com", "b.example.com"]]


def test_a_renewal_by_scaleway_and_the_old_spelling_of_the_type_are_no_change(task, sandbox):
    certificate = task(MODULE, **issued())["id"]
    sandbox.scaleway.set_certificate(certificate, type="letsencryt", not_valid_after="2099-01-01T00:00:00Z")
    assert task(MODULE, **issued()).writes == []


def test_a_renewed_chain_is_replaced_once(task, sandbox):
    task.converge(MODULE, **custom())
    task.converge(MODULE, **custom(RENEWED_CHAIN), allow_replace=True)
    assert [(one["name"], one["until"]) for one in certificates(sandbox)] == [("shop", "2091")]


@pytest.mark.parametrize("refused", [True, False])
@pytest.mark.parametrize("new", [issued("b.example.com"), custom()], ids=["letsencrypt", "custom"])
def test_a_rotation_never_lapses_and_ends_with_the_old_one_gone(task, sandbox, api, new, refused):
    sandbox.scaleway.quirks.duplicate_names_refused, sandbox.scaleway.quirks.transient_polls = refused, 3
    old, seen = serve(task, api, issued()), []
    before = [settings_of(one) for one in api.ok("GET", f"{LB}/frontends")["frontends"]]
    sandbox.traffic.inject(lambda: seen.append(served(sandbox)), times=None)
    result = task.converge(MODULE, **new, allow_replace=True)
    assert result.writes == ["CreateCertificate", *["UpdateFrontend"] * 2, "DeleteCertificate", "UpdateCertificate"]
    assert set(map(str, seen)) == {str([["ready"], ["ready"]])}
    for frontend in before:
        frontend["certificate_ids"] = sorted(result["id"] if one == old else one for one in frontend["certificate_ids"])
    assert [settings_of(one) for one in api.ok("GET", f"{LB}/frontends")["frontends"]] == before
    assert api.send("GET", f"/certificates/{old}")[0] == 404


def test_the_new_one_takes_the_old_ones_position(task, sandbox, api):
    sandbox.scaleway.quirks.certificates_reordered = False
    frontend = api.frontend(certificate_ids=[task(MODULE, **custom())["id"], SITE_CERTIFICATE_ID])
    new = task(MODULE, **custom(RENEWED_CHAIN), allow_replace=True)["id"]
    assert api.ok("GET", frontend)["certificate_ids"] == [new, SITE_CERTIFICATE_ID]


@pytest.mark.parametrize(
    ("step", "skip"), [("UpdateFrontend", 0), ("UpdateFrontend", 1), ("DeleteCertificate", 0), ("UpdateCertificate", 0)]
)
@pytest.mark.parametrize(
    ("chain", "until"),
    [(RENEWED_CHAIN, "2091"), (CHAIN, "2090"), (key_pem() + certificate_pem("c.example.com", until=2092), "2092")],
    ids=["again", "reverted", "another"],
)
def test_the_run_after_an_interrupted_rotation_leaves_only_what_it_asks_for(
    task, sandbox, api, step, skip, chain, until
):
    serve(task, api, custom())
    sandbox.traffic.inject("denied", step, skip=skip)
    assert task.attempt(MODULE, **custom(RENEWED_CHAIN), allow_replace=True)["failed"]
    assert "a rotation was interrupted" in task(MODULE, **NAMED).warned
    assert task("scw_lb_frontend", lb="demo", name="www", certificate_ids=["shop"]).writes == []
    seen = []
    sandbox.traffic.inject(lambda: seen.append(served(sandbox)), times=None)
    result = task.converge(MODULE, **custom(chain), allow_replace=True)
    assert chain != RENEWED_CHAIN or "CreateCertificate" not in result.writes
    assert [(one["name"], one["until"]) for one in certificates(sandbox)] == [("shop", until)]
    assert set(map(str, seen)) == {str([["ready"], ["ready"]])}


def test_a_deletion_takes_the_successor_too(task, sandbox):
    task(MODULE, **custom())
    sandbox.traffic.inject("denied", "DeleteCertificate")
    assert task.attempt(MODULE, **custom(RENEWED_CHAIN), allow_replace=True)["failed"]
    task.converge(MODULE, **NAMED, state="absent")
    assert certificates(sandbox) == []


def test_a_frontend_that_takes_the_old_one_meanwhile_is_swapped_too(task, sandbox, api):
    old = task(MODULE, **custom())["id"]
    sandbox.traffic.inject(lambda: api.frontend(certificate_ids=[old]), "DeleteCertificate")
    new = task(MODULE, **custom(RENEWED_CHAIN), allow_replace=True)["id"]
    assert [one["certificate_ids"] for one in api.ok("GET", f"{LB}/frontends")["frontends"]] == [[new]]


@pytest.mark.parametrize("exists", [False, True])
def test_a_failure_to_issue_is_quoted_and_the_next_run_tries_again(task, sandbox, api, exists):
    if exists:
        serve(task, api, custom())
    before = certificates(sandbox)
    sandbox.scaleway.quirks.issuing_error = "no A record"
    assert "could not issue it: no A record" in task.attempt(MODULE, **issued(), allow_replace=True)["msg"]
    assert certificates(sandbox) == before
    sandbox.scaleway.quirks.issuing_error = None
    assert task.converge(MODULE, **issued(), allow_replace=True)["status"] == "ready"


def test_one_that_failed_unwatched_is_issued_again_without_allow_replace(task, sandbox):
    sandbox.scaleway.quirks.issuing_error = "no A record"
    task.attempt(MODULE, **issued(), wait=False)
    assert certificates(sandbox)[0]["status"] == "error"
    assert "has the status error: no A record" in task(MODULE, **NAMED).warned
    sandbox.scaleway.quirks.issuing_error = None
    task.converge(MODULE, **issued())
    assert [one["status"] for one in certificates(sandbox)] == ["ready"]


def test_one_in_use_is_not_deleted_and_can_be_renamed(task, sandbox, api):
    certificate = serve(task, api, custom())
    assert "in use by the frontend both, the frontend www" in task.refused(MODULE, **NAMED, state="absent")
    by_id = {"certificate_id": certificate}
    assert "another id" in task.refused(MODULE, **by_id | custom(RENEWED_CHAIN), allow_replace=True)
    assert task.converge(MODULE, **by_id, name="store").writes == ["UpdateCertificate"]
    assert certificates(sandbox)[0]["name"] == "store"


def test_lets_encrypt_needs_a_public_address_and_port_80(task, api):
    task("scw_lb", name="inside", assign_flexible_ip=False)
    assert "needs a public address" in task.refused(MODULE, **issued() | {"lb": "inside"})
    api.frontend(inbound_port=80, backend_id=TCP_BACKEND_ID)
    assert "the frontend www leads to a TCP backend" in task.refused(MODULE, **issued())
    dry_run = DryRun(task)
    dry_run("scw_lb_backend", backend_id=TCP_BACKEND_ID, forward_protocol="http")
    assert dry_run(MODULE, **issued())["changed"]
    assert task(MODULE, **custom())["changed"]


@pytest.mark.parametrize("stands_in", [True, False])
def test_a_certificate_without_dns_names_settles(task, sandbox, stands_in):
    sandbox.scaleway.quirks.subject_stands_in_for_names = stands_in
    bare = custom(key_pem() + certificate_pem(subject="old.example.com"))
    assert [task(MODULE, **bare)["changed"] for _run in range(2)] == [True, False]


def test_an_expired_chain_is_uploaded_with_a_warning(task):
    expired = custom(key_pem() + certificate_pem("shop.example.com", until=2021))
    assert "expired on 2021-01-01" in task.converge(MODULE, **expired).warned


OUT_OF_DATE = [({"until": 2021}, "expired on 2021-01-01"), ({"since": 2085}, "is not valid before 2085-01-01")]


@pytest.mark.parametrize("live", [custom(), issued()], ids=["custom", "letsencrypt"])
@pytest.mark.parametrize(("dates", "words"), OUT_OF_DATE)
def test_a_chain_that_is_not_valid_now_never_replaces_one_that_is(task, api, live, dates, words):
    serve(task, api, live)
    worse = custom(key_pem() + certificate_pem("shop.example.com", **dates))
    assert f"{words}" in task.refused(MODULE, **worse, allow_replace=True)
    task(MODULE, **worse | {"name": "worse"})
    message = task.refused("scw_lb_frontend", lb="demo", name="www", certificate_ids=["worse"])
    assert (words in message, "would take the place of shop, which is valid" in message) == (True, True)


def test_an_interrupted_renewal_is_not_reverted_to_the_expired_chain(task, sandbox, api):
    expired = custom(key_pem() + certificate_pem("shop.example.com", until=2021))
    serve(task, api, expired)
    sandbox.traffic.inject("denied", "DeleteCertificate")
    assert task.attempt(MODULE, **custom(), allow_replace=True)["failed"]
    assert "would replace one that is valid" in task.refused(MODULE, **expired, allow_replace=True)


def test_a_review_is_of_one_chain_and_not_of_its_names_and_dates(task):
    twin = key_pem(OTHER_KEY) + certificate_pem("shop.example.com", "www.example.com", key=OTHER_KEY)
    ids = {task("stack", check=True, resources={"tls": {MODULE: custom(chain)}})["plan_id"] for chain in (CHAIN, twin)}
    assert len(ids) == 2


AS_SAVED = {
    "crlf": CHAIN.replace("\n", "\r\n"),
    "cr": CHAIN.replace("\n", "\r"),
    "boms": "\ufeff" + key_pem() + "\ufeff" + LEAF + AUTHORITY,
    "key last": LEAF + AUTHORITY + key_pem(),
    "authority first": AUTHORITY + key_pem() + LEAF,
    "leaf twice": key_pem() + LEAF + LEAF + AUTHORITY,
    "text between": f"Bag Attributes\n  name: shop\n{key_pem()}subject=CN = Shop\n\n{LEAF}# the CA\n{AUTHORITY}end",
    "parameters": f"-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n{CHAIN}",
    "no final newlines": key_pem().strip() + LEAF.strip() + AUTHORITY.strip(),
    "indented": indent(CHAIN, "    "),
    "folded by YAML": CHAIN.replace("\n", " "),
    "escaped": CHAIN.replace("\n", "\\n"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_chain_is_sent_clean_however_it_was_saved(task, sandbox, form):
    task(MODULE, **custom(AS_SAVED[form]))
    assert json.loads(sandbox.traffic.writes[0].body)["custom_certificate"] == {"certificate_chain": CHAIN}


def test_a_key_in_openssls_traditional_form_is_taken(task, sandbox):
    task.converge(MODULE, **custom(LEAF + key_pem(form=PrivateFormat.TraditionalOpenSSL)))
    assert certificates(sandbox)[0]["names"] == ["shop.example.com", "www.example.com"]


LOCKED = BestAvailableEncryption(b"passphrase")
BROKEN = {
    "it is empty": " ",
    "rather than a path": "/etc/ssl/shop.pem",
    "b64decode": b64encode(CHAIN.encode()).decode(),
    "UTF-16": CHAIN.encode("utf-16").decode("latin-1"),
    "five plain hyphens": CHAIN.replace("-----", "\u2014\u2013"),
    "no PRIVATE KEY block": LEAF,
    "no CERTIFICATE block": key_pem(),
    "without its END line": CHAIN[:-100],
    "needs a passphrase": LEAF + key_pem(encryption=LOCKED),
    "decrypt it first": LEAF + key_pem(form=PrivateFormat.TraditionalOpenSSL, encryption=LOCKED),
    "2 private keys": CHAIN + key_pem(OTHER_KEY),
    "belongs to none": LEAF + key_pem(OTHER_KEY),
    "2 certificates for its private key": CHAIN + certificate_pem("other.example.com"),
    "key that is damaged": CHAIN.replace(key_lines()[1], key_lines()[1][8:]),
    "damaged: number 2": CHAIN.replace(AUTHORITY.splitlines()[2], ""),
}


@pytest.mark.parametrize("words", BROKEN)
def test_a_broken_chain_is_refused_by_its_cause(task, words):
    assert words in task.refused(MODULE, **custom(BROKEN[words]))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (NAMED, "creating it needs letsencrypt or custom_certificate"),
        (issued() | custom(), "mutually exclusive"),
        (issued("https://b.example.com"), "must be a domain name"),
        (issued("*.example.com"), "cannot be a wildcard"),
        (issued("caf\u00e9.example.com"), "xn-- labels"),
        (issued() | {"name": "shop-converge-next"}, "marks a rotation"),
    ],
)
def test_bad_options_are_refused(task, options, words):
    assert words in task.refused(MODULE, **options)


def test_the_key_is_in_no_result_export_or_record(task, sandbox):
    dry_run, rotated = DryRun(task), custom(RENEWED_CHAIN) | {"allow_replace": True}
    entries = {"tls": {MODULE: custom()}}
    misplaced = [NAMED | {option: CHAIN} for option in ("custom_certificate", "letsencrypt", "name", "lb", "wait")]
    misplaced.append(NAMED | {"custom_certificate": {"chain": CHAIN}})
    results = [
        dry_run("stack", resources=entries),
        dry_run(MODULE, **rotated),
        *(dry_run("stack", resources={"tls": {MODULE: options}}) for options in misplaced),
        task("export", resources=entries),
        task("stack", resources=entries),
        task("export", resources=entries),
        task(MODULE, **rotated),
        task(f"{MODULE}_info"),
    ]
    shown = json.dumps([results, [result.shown for result in results]]) + dry_run.text
    assert "shop.example.com" in dry_run.text
    assert [line for line in key_lines() + key_lines(OTHER_KEY) if line in shown] == []
