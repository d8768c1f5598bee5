"""Load balancers and their parts as HCL, and kops' Scaleway cluster from its dry run to its teardown."""

import re

import pytest

from converge_sandbox.scaleway import LB_ID, WEB_BACKEND_ID
from tests.export.reading import imports_in, ref, resources_in
from tests.resources.scw_scenes import addresses, lbs
from tests.resources.scw_support import GATE, WWW
from tests.stack.stacks import entry, reviewed_and_applied
from tests.stack.test_scaleway_layer import layer, tls
from tests.support.certificates import RENEWED_CHAIN
from tests.support.recordings import recording
from tests.support.scaleway_client import Api

SERVER = "10.0.0.5"
OURS_ALONE = ("zone", "project_id")


@pytest.mark.parametrize("lookup", [True, False])
@pytest.mark.parametrize("references", [(), (ref("edge.lb_id"), ref("pool.backend_id"), ref("tls.id"))])
def test_entries_are_linked_by_expressions(export, references, lookup):
    result = export(layer(*references), lookup=lookup)
    rendered = resources_in(result)
    assert rendered["scaleway_lb_frontend.https"] == {
        "name": "https",
        "lb_id": "${scaleway_lb.edge.id}",
        "backend_id": "${scaleway_lb_backend.pool.id}",
        "inbound_port": 443,
        "certificate_ids": ["${scaleway_lb_certificate.tls.id}"],
    }
    assert rendered["scaleway_lb_certificate.tls"]["lifecycle"] == [{"create_before_destroy": True}]
    assert "tls.pem" in result.warned
    assert imports_in(result) == {}


def test_what_exists_is_imported_with_the_values_that_the_provider_would_change(task, sandbox, export, refusal):
    created = task("stack", resources=layer())["resources"]
    result = export(layer())
    rendered, [ip] = resources_in(result), addresses(sandbox)
    assert sorted(imports_in(result).values()) == sorted(f"fr-par-1/{one['id']}" for one in [ip, *created.values()])
    assert rendered["scaleway_lb.edge"]["ip_ids"] == ["${scaleway_lb_ip.edge.id}"]
    check = {"health_check_delay": "3s", "health_check_timeout": "1s", "health_check_max_retries": 3}
    assert rendered["scaleway_lb_backend.pool"].items() >= check.items()
    assert "custom_certificate" in str(rendered["scaleway_lb_certificate.tls"]["lifecycle"][0]["ignore_changes"])
    assert "would have to be replaced" in refusal({"tls": tls(chain=RENEWED_CHAIN)})


def test_a_reserved_address_stays_outside_and_servers_keep_their_order(sandbox, export):
    servers = ["10.0.0.2", "10.0.0.1"]
    Api(sandbox).ok("PUT", f"/backends/{WEB_BACKEND_ID}/servers", {"server_ip": servers})
    ip = Api(sandbox).ok("POST", "/ips")["id"]
    entries = {"edge": entry("scw_lb", name="edge", ip_ids=[ip]), "web": entry("scw_lb_backend", lb="demo", name="web")}
    lb, backend = resources_in(export(entries)).values()
    assert (lb["ip_id"], backend["lb_id"], backend["server_ips"]) == (f"fr-par-1/{ip}", f"fr-par-1/{LB_ID}", servers)


def test_a_check_that_the_provider_lacks_is_refused(refusal):
    backend = entry("scw_lb_backend", lb="demo", name="tcp", health_check={"redis_config": {}})
    assert "no place for health_check.redis_config" in refusal({"it": backend})


@pytest.mark.parametrize("is_live", [True, False])
def test_an_inverted_filter_is_exported_as_the_two_rules_that_are_sent(sandbox, export, is_live):
    api = Api(sandbox)
    if is_live:
        api.ok("POST", api.frontend() + "/acls", GATE | {"index": 1})
    frontend = entry("scw_lb_frontend", **WWW, **{} if is_live else {"acls": [GATE]})
    rules = resources_in(export({"it": frontend}))["scaleway_lb_frontend.it"]["acl"]
    everyone = {"ip_subnet": ["0.0.0.0/0", "::/0"]}
    assert [(rule["action"][0]["type"], rule["match"][0]) for rule in rules] == [
        ("allow", everyone | {"http_filter": "path_begin", "http_filter_value": ["/open"]}),
        ("deny", everyone),
    ]


def test_kops_cluster(task, sandbox, export):
    recorded = recording("kops_layers")["clusters"]["minimal_scaleway"]
    names = {f"{one['type']}.{one['name']}": one["arguments"].get("name") for one in recorded}
    expected = {f"{one['type']}.{one['name']}": dict(one["arguments"]) for one in recorded}
    entries = {}
    for address, arguments in expected.items():
        kind, entry_id = address.replace("scaleway", "scw").split(".")
        arguments |= {"server_ips": [SERVER]} if "server_ips" in arguments else {}
        options = {
            name: names[link[1]] if (link := re.fullmatch(r"\$\{(.*)\.id\}", str(value))) else value
            for name, value in arguments.items()
            if name != "ip_id"
        }
        if kind != "scw_lb_ip":  # A load balancer allocates its own address.
            entries[entry_id] = {kind: options | ({"release_ip": True} if kind == "scw_lb" else {})}

    def exported():
        rendered = resources_in(export(entries))
        return {
            one: {name: value for name, value in rendered[one].items() if name not in OURS_ALONE} for one in rendered
        }

    assert task("stack", check=True, resources=entries).warned == ""
    assert exported() == expected
    assert reviewed_and_applied(task, resources=entries)["summary"]["to_create"] == 5
    lb_id = task("scw_lb_info", tags=expected["scaleway_lb.api-scw-minimal-k8s-local"]["tags"])["lbs"][0]["id"]
    live = Api(sandbox).ok("GET", f"/lbs/{lb_id}/frontends")["frontends"]
    assert sorted((one["inbound_port"], one["backend"]["forward_port"], one["backend"]["pool"]) for one in live) == [
        (port, port, [SERVER]) for port in (443, 3988)
    ]
    assert exported().keys() == expected.keys()
    reviewed_and_applied(task, resources=entries, state="absent")
    assert lbs(sandbox) == addresses(sandbox) == []
