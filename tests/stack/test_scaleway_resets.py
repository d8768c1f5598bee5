"""What omitted: reset does to a frontend and a backend."""

import pytest

from converge_sandbox.scaleway import SITE_CERTIFICATE_ID
from tests.resources.scw_support import DENY, OFFICE, WWW, stored
from tests.stack.test_scaleway_layer import POOL
from tests.support.scaleway_client import Api
from tests.support.tasks import assert_foretold


def test_a_reset_never_opens_a_frontend(task, sandbox):
    task("scw_lb_frontend", **WWW, acls=[OFFICE, DENY], certificate_ids=["site"], enable_access_logs=True)
    reported = task("scw_lb_frontend", **WWW, omitted="report")
    assert sorted(reported["plan"]["unmanaged"]) == ["acls", "certificate_ids", "enable_access_logs"]
    assert "allow_widening" in task.refused("scw_lb_frontend", **WWW, omitted="reset")
    left = stored(sandbox)
    assert (left["acl_names"], left["certificate_ids"]) == (["office", "closed"], [SITE_CERTIFICATE_ID])


@pytest.mark.parametrize(
    ("module", "named", "restriction", "words"),
    [
        ("scw_lb_frontend", WWW, {"acls": [DENY]}, "admit every client"),
        ("scw_lb_frontend", WWW, {"certificate_ids": ["site"]}, "without TLS"),
        ("scw_lb_frontend", WWW, {"connection_rate_limit": 5}, "at any rate"),
        ("scw_lb_backend", {"lb": "demo", "name": "web"}, {"ssl_bridging": True}, "without TLS"),
        ("scw_lb", {"name": "demo"}, {"ssl_compatibility_level": "modern"}, "older TLS versions"),
    ],
)
def test_a_restriction_that_is_reset_or_null_needs_allow_widening(task, module, named, restriction, words):
    [name] = restriction
    task(module, **named, **restriction)
    for options in ({"omitted": "reset"}, {name: None}):
        assert words in task.refused(module, **named, **options)
    assert list(task.converge(module, **named, omitted="reset", allow_widening=True).changes) == [name]
    assert task(module, **named, **{name: None}).writes == []


def test_a_reset_removes_rules_that_keep_nobody_out(task, sandbox):
    task("scw_lb_frontend", **WWW, acls=[OFFICE])
    task.converge("scw_lb_frontend", **WWW, omitted="reset")
    assert stored(sandbox)["acls"] == []


def test_a_reset_reaches_into_the_health_check_and_leaves_the_servers(task, sandbox):
    check = {"port": 81, "check_delay": "9s", "check_max_retries": 7, "http_config": {"uri": "/up", "code": 204}}
    pool = POOL | {"lb": "demo"}
    backend_id = task("scw_lb_backend", **pool, health_check=check, server_ips=["10.0.0.1"])["id"]
    fewer = pool | {"health_check": {"check_max_retries": 7, "http_config": {"uri": "/up"}}}
    assert task("scw_lb_backend", **fewer, omitted="report")["plan"]["unmanaged"] == ["health_check"]
    dry, real = (task("scw_lb_backend", check=is_dry, **fewer, omitted="reset") for is_dry in (True, False))
    assert_foretold(dry, real)
    backend = Api(sandbox).ok("GET", f"/backends/{backend_id}")
    left = backend["health_check"]
    assert (left["port"], left["check_delay"], left["check_max_retries"]) == (80, 3000, 7)
    assert (left["http_config"]["uri"], left["http_config"]["code"], backend["pool"]) == ("/up", 200, ["10.0.0.1"])
