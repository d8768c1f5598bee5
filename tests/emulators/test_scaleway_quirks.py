"""Each switch for an unverified behaviour changes what a client sees."""

import pytest

from converge_sandbox.scaleway import SITE_CERTIFICATE_ID, SITE_NEXT_CERTIFICATE_ID, TCP_BACKEND_ID
from tests.support.scaleway_client import FRONTEND, LB, RULE, Api

CERTIFICATES = [SITE_CERTIFICATE_ID, SITE_NEXT_CERTIFICATE_ID]
HOSTS = ["192.0.2.7", "2001:db8::7"]
OLD_MATCH = {"ip_subnet": ["10.0.0.0/8"], "http_filter": "path_begin", "http_filter_value": ["/"]}
REDIRECT = {"type": "redirect", "redirect": {"type": "scheme", "target": "https"}}
SUBNETS = "match.ip_subnet"


def seen(reply, keys):
    """The status of a refusal, or the value at the dotted `keys`."""
    status, value = reply
    if status != 200:
        return status
    for key in keys.split("."):
        value = value and value[key]
    return value


def listing(**query):
    def probe(api, frontend, acl):
        backends = seen(api.send("GET", f"{LB}/backends", **query), "backends")
        return [backend["name"] for backend in backends] if isinstance(backends, list) else backends

    return probe


def creating(keys="name", **fields):
    return lambda api, frontend, acl: seen(api.send("POST", f"{LB}/frontends", FRONTEND | fields), keys)


def updating(keys, **fields):
    return lambda api, frontend, acl: seen(api.send("PUT", frontend, FRONTEND | fields), keys)


def updating_acl(keys, **fields):
    return lambda api, frontend, acl: seen(api.send("PUT", f"/acls/{acl}", RULE | fields), keys)


def setting_acls(*rules):
    def probe(api, frontend, acl):
        api.send("PUT", f"{frontend}/acls", {"acls": [RULE | rule for rule in rules]})
        return [(rule["name"], rule["id"] == acl) for rule in api.ok("GET", f"{frontend}/acls")["acls"]]

    return probe


def error_keys(api, frontend, acl):
    return sorted(api.send("PUT", frontend)[1])


CASES = [
    ("name_filter_matches_infix", False, listing(name="next"), ["web-next"], []),
    ("name_filter_ignores_case", False, listing(name="TCP"), ["tcp"], []),
    ("default_page_size", 1, listing(name="web"), ["web", "web-next"], ["web"]),
    ("max_page_size", 1, listing(name="web", page_size=50), ["web", "web-next"], ["web"]),
    ("oversized_page_refused", True, listing(name="tcp", page_size=101), ["tcp"], 400),
    ("omitted_options_kept", True, updating("timeout_client"), None, 5000),
    ("duplicate_names_refused", True, creating(inbound_port=1), "www", 400),
    ("duration_text_accepted", True, updating("timeout_client", timeout_client="30s"), 400, 30000),
    ("zero_timeout_reads_null", False, updating("timeout_client", timeout_client=0), None, 0),
    (
        "certificates_reordered",
        False,
        updating("certificate_ids", certificate_ids=CERTIFICATES),
        CERTIFICATES[::-1],
        CERTIFICATES,
    ),
    (
        "both_certificate_forms_refused",
        False,
        updating("certificate.name", certificate_ids=[], certificate_id=SITE_CERTIFICATE_ID),
        400,
        "site",
    ),
    ("http_acls_block_tcp_backend", False, updating("backend.name", backend_id=TCP_BACKEND_ID), 400, "tcp"),
    ("default_redirect_code_shown", True, updating_acl("action.redirect.code", action=REDIRECT), None, 302),
    (
        "ipv6_host_prefix_dropped",
        False,
        updating_acl(SUBNETS, match={"ip_subnet": ["192.0.2.7/32", "2001:db8::7/128", "2001:db8::/32"]}),
        [*HOSTS, "2001:db8::/32"],
        ["192.0.2.7", "2001:db8::7/128", "2001:db8::/32"],
    ),
    ("null_subnets", "kept", updating_acl(SUBNETS, match={}), ["0.0.0.0/0"], ["10.0.0.0/8"]),
    ("null_subnets", "empty", updating_acl(SUBNETS, match={}), ["0.0.0.0/0"], []),
    ("subnets_reordered", True, updating_acl(SUBNETS, match={"ip_subnet": HOSTS}), HOSTS, HOSTS[::-1]),
    ("null_match_filled", True, updating_acl(SUBNETS), None, ["0.0.0.0/0"]),
    ("equal_indexes_refused", True, setting_acls({}, {}), [("rule", False)] * 2, [("old", True)]),
    ("set_acls_atomic", False, setting_acls({}, {"index": -1}), [("old", True)], [("rule", False)]),
    ("set_acls_keeps_ids", True, setting_acls({}), [("rule", False)], [("rule", True)]),
    ("port_clash_status", 409, creating(), 400, 409),
    ("missing_reference_status", 400, updating("name", backend_id="0" + TCP_BACKEND_ID[1:]), 404, 400),
    ("errors_typed", False, error_keys, ["details", "message", "type"], ["message"]),
]


@pytest.mark.parametrize(("quirk", "setting", "probe", "usual", "switched"), CASES, ids=[case[0] for case in CASES])
def test_a_switch_changes_the_answer(sandbox, quirk, setting, probe, usual, switched):
    api, answers = Api(sandbox), []
    for value in (getattr(sandbox.scaleway.quirks, quirk), setting):
        sandbox.scaleway.reset()
        setattr(sandbox.scaleway.quirks, quirk, value)
        frontend = api.frontend(timeout_client=5000)
        acl = api.ok("POST", f"{frontend}/acls", RULE | {"name": "old", "match": OLD_MATCH})["id"]
        answers.append(probe(api, frontend, acl))
    assert answers == [usual, switched]


def test_writes_may_be_let_through_while_the_lb_is_not_ready(sandbox):
    sandbox.scaleway.set_lb_status("migrating")
    sandbox.scaleway.quirks.writes_need_ready_lb = False
    assert Api(sandbox).ok("POST", f"{LB}/frontends", FRONTEND)["lb"]["status"] == "migrating"
