"""The real Google provider, which was written against Google, is content with the emulator."""

from string import Template

from tests.support.tofu import Tofu

CONFIGURATION = Template("""\
resource "google_compute_address" "egress" {
  name = "egress"
}

resource "google_compute_router" "edge" {
  name    = "edge"
  network = "main"
  bgp {
    asn = 64514
  }
}

resource "google_compute_router_nat" "apps" {
  name                               = "apps"
  router                             = google_compute_router.edge.name
  nat_ip_allocate_option             = "MANUAL_ONLY"
  nat_ips                            = [google_compute_address.egress.self_link]
  source_subnetwork_ip_ranges_to_nat = "LIST_OF_SUBNETWORKS"
  min_ports_per_vm                   = $ports
  subnetwork {
    name                     = "projects/demo-project/regions/europe-west1/subnetworks/apps"
    source_ip_ranges_to_nat  = ["PRIMARY_IP_RANGE", "LIST_OF_SECONDARY_IP_RANGES"]
    secondary_ip_range_names = ["pods"]
  }
}

resource "google_compute_forwarding_rule" "web" {
  name       = "web"
  target     = "projects/demo-project/regions/europe-west1/targetPools/$pool"
  port_range = "80"
  labels     = { pool = "$pool" }
}

resource "google_compute_forwarding_rule" "api" {
  name                  = "api"
  load_balancing_scheme = "INTERNAL"
  backend_service       = "projects/demo-project/regions/europe-west1/backendServices/internal-api"
  subnetwork            = "data"
  ports                 = ["443", "80"]
  allow_global_access   = $everywhere
}
""")


def test_the_provider_applies_updates_replans_clean_and_destroys(sandbox, tmp_path):
    gce, tofu = sandbox.gce, Tofu(tmp_path, sandbox)
    main = tmp_path / "main.tf"
    main.write_text(CONFIGURATION.substitute(ports=64, pool="web", everywhere="false"))
    tofu.check_format()
    tofu.init("google")

    tofu.apply()
    web = gce.read("forwardingRules/web")
    assert (web["portRange"], web["labels"]) == ("80-80", {"pool": "web"})
    assert gce.read("routers/edge")["nats"][0]["natIps"] == [gce.read("addresses/egress")["selfLink"]]
    assert tofu.changes() == {}

    main.write_text(CONFIGURATION.substitute(ports=128, pool="web-next", everywhere="true"))
    tofu.apply()
    updated, router = gce.read("forwardingRules/web"), gce.read("routers/edge")
    assert (updated["id"], updated["target"]) == (web["id"], gce.read("targetPools/web-next")["selfLink"])
    assert (router["bgp"]["asn"], router["nats"][0]["minPortsPerVm"]) == (64514, 128)
    assert gce.read("forwardingRules/api")["allowGlobalAccess"] is True
    assert tofu.changes() == {}

    tofu.destroy()
    for path in ("forwardingRules/web", "forwardingRules/api", "routers/edge", "addresses/egress"):
        assert gce.read(path) is None
