"""The resources that the histories compete for, and the entries that mean them."""

from typing import NamedTuple

from tests.support.accounts import FIRST, SECOND, role
from tests.support.certificates import CHAIN
from tests.support.inventory import Key

VIRGINIA, IRELAND, BELGIUM, IOWA = "us-east-1", "eu-west-1", "europe-west1", "us-central1"
PARIS, AMSTERDAM = "fr-par-1", "nl-ams-1"
RECORD_VALUES = {"A": "192.0.2.1", "CNAME": "shop.example.info", "MX": "10 mail.example.info"}


class Resource(NamedTuple):
    options: dict
    """Those that a creation needs, besides its name and place."""
    needs: tuple = ()
    slot: str = ""
    """What it holds alone, such as a port. To rename it is to list another resource with the same slot."""


class Item(NamedTuple):
    """How a stack lists a resource."""

    state: str = "present"
    version: int = 0
    """Chooses the value of one setting, so that there is something to update."""
    protect: bool | None = None
    in_bulk: bool = False
    """A record set is then an item of route53_records."""


def _queues(region, account, *names):
    dead_letters = Key("sqs_queue", "orders-dlq", region, account)
    redrive = {"deadLetterTargetArn": f"arn:aws:sqs:{region}:{account}:orders-dlq", "maxReceiveCount": 5}
    return {Key("sqs_queue", name, region, account): Resource({}) for name in ("orders-dlq", *names)} | {
        Key("sqs_queue", "orders", region, account): Resource({"redrive_policy": redrive}, (dead_letters,))
    }


def _zone(name, account, *labels):
    zone = Key("route53_zone", name, "", account)
    return {zone: Resource({})} | {
        Key("route53_record", label, "", account, name): Resource(
            {"value": [RECORD_VALUES[label.split()[1]]]}, (zone,), f"{account} {label.split()[0]}.{name}"
        )
        for label in labels
    }


def _rule(name, address, *needs):
    options = {"target": "web", "ip_address": address, "port_range": 80}
    return {Key("gce_forwarding_rule", name, BELGIUM): Resource(options, needs, address)}


def _nat(name, subnetwork):
    options = {"network": "main", "subnetworks": [subnetwork]}
    return {Key("gce_router_nat", name, BELGIUM, on="edge"): Resource(options, slot=subnetwork)}


def _load_balancer(name, zone):
    lb, certificate = Key("scw_lb", name, zone), Key("scw_lb_certificate", "tls", zone, on=name)
    pool, spare = (Key("scw_lb_backend", one, zone, on=name) for one in ("pool", "spare"))
    frontends = {"http": (80, ()), "www": (80, ()), "https": (443, (certificate,)), "secure": (443, (certificate,))}
    return {
        lb: Resource({}),
        certificate: Resource({"custom_certificate": {"certificate_chain": CHAIN}}, (lb,)),
        **dict.fromkeys((pool, spare), Resource({"forward_protocol": "http", "forward_port": 80}, (lb,))),
    } | {
        Key("scw_lb_frontend", one, zone, on=name): Resource(
            {"backend": "pool", "inbound_port": port} | ({"certificate_ids": ["tls"]} if keys else {}),
            (lb, pool, *keys),
            f"{zone} {name} {port}",
        )
        for one, (port, keys) in frontends.items()
    }


SSH = {"allowed": [{"ip_protocol": "tcp", "ports": ["22"]}], "source_ranges": ["192.0.2.0/24"]}
AWS = (
    _queues(VIRGINIA, FIRST, "jobs", "mail")
    | _queues(IRELAND, FIRST, "jobs")
    | _queues(VIRGINIA, SECOND, "jobs")
    | _zone("example.com", FIRST, "www A", "www CNAME", "api A", "mail MX", "cdn CNAME")
    | _zone("example.org", FIRST, "www A", "api A")
    | _zone("example.com", SECOND, "www A", "api A")
    | _zone("example.net", SECOND, "www A", "www CNAME", "api A")
)
GOOGLE = (
    {Key("gce_address", name, region): Resource({}) for name in ("ip", "spare") for region in (BELGIUM, IOWA)}
    | {Key("gce_firewall", name): Resource(SSH) for name in ("ssh", "office", "bastion", "backup", "monitor")}
    | _rule("http", "nat-a")
    | _rule("www", "nat-a")
    | _rule("api", "ip", Key("gce_address", "ip", BELGIUM))
    | _rule("rest", "ip", Key("gce_address", "ip", BELGIUM))
    | _nat("egress", "apps")
    | _nat("outbound", "apps")
    | _nat("updates", "data")
    | {Key("gce_router_nat", "egress", IOWA, on="edge"): Resource({"network": "default"})}
)
SCALEWAY = _load_balancer("edge", PARIS) | _load_balancer("inner", PARIS) | _load_balancer("edge", AMSTERDAM)
RESOURCES = AWS | GOOGLE | SCALEWAY
VERSIONS = {
    "sqs_queue": ("delay_seconds", 0, 5),
    "route53_zone": ("comment", "First", "Second"),
    "route53_record": ("ttl", 60, 300),
    "gce_address": ("labels", {}, {"team": "web"}),
    "gce_firewall": ("priority", 1000, 900),
    "gce_forwarding_rule": ("labels", {}, {"team": "web"}),
    "gce_router_nat": ("min_ports_per_vm", 64, 128),
    "scw_lb": ("description", "First", "Second"),
    "scw_lb_backend": ("forward_port", 80, 8080),
    "scw_lb_frontend": ("timeout_client", 30000, 60000),
}


def cloud_of(key):
    return "aws" if key.account else "scaleway" if key.kind.startswith(("scw", "flexible")) else "gcp"


def connection_to(key, own_account):
    if cloud_of(key) == "scaleway":
        return {"zone": key.region}
    elsewhere = {"assume_role": role(key.account)} if key.account not in ("", own_account) else {}
    return elsewhere | ({"region": key.region} if key.region else {})


def entries_for(listing, own_account):
    entries = {}
    for key, item in listing.items():
        place, settings = connection_to(key, own_account), {"state": item.state}
        if item.state == "present":
            settings |= RESOURCES[key].options
            if key.kind in VERSIONS:
                option, *values = VERSIONS[key.kind]
                settings[option] = values[item.version]
        if item.protect is not None:
            settings["protect"] = item.protect
        if key.kind != "route53_record":
            entries[_id_of(key)] = {key.kind: place | _naming(key) | settings}
            continue
        label, record_type = key.name.split()
        place, settings = place | {"zone": key.on}, settings | {"record": f"{label}.{key.on}", "type": record_type}
        if item.in_bulk and item.state != "released" and item.protect is None:
            bulk = entries.setdefault(f"{_id_of(key.parent)}_sets", {"route53_records": place | {"records": []}})
            bulk["route53_records"]["records"].append(settings)
        else:
            entries[_id_of(key)] = {key.kind: place | settings | {"overwrite": True}}
    return entries


def _id_of(key):
    return "_".join(filter(None, key)).replace(" ", "_").replace(".", "_").replace("-", "_").lower()


def _naming(key):
    parent = {"router" if key.kind == "gce_router_nat" else "lb": key.on} if key.on else {}
    return parent | {"zone" if key.kind == "route53_zone" else "name": key.name}


def keys_in(entries, account):
    """The resources that the entries of a discovered stack file mean."""

    def name_of(value):
        if isinstance(value, str):
            return value.rstrip(".")
        [(kind, options)] = entries[value["$ref"].partition(".")[0]].items()
        return name_of(options["zone" if kind == "route53_zone" else "name"])

    for [(kind, options)] in (entry.items() for entry in entries.values()):
        if kind == "route53_zone":
            yield Key(kind, name_of(options["zone"]), "", account)
        elif kind.startswith("route53_record"):
            zone = name_of(options.get("zone") or options["hosted_zone_id"])
            for one in options.get("records", [options]):
                label = one["record"].rstrip(".").removesuffix(f".{zone}")
                yield Key("route53_record", f"{label} {one['type']}", "", account, zone)
        else:
            region = options.get("region") or options.get("zone", "")
            parent = name_of(options.get("lb") or options.get("router", ""))
            yield Key(kind, options["name"], region, account if kind == "sqs_queue" else "", parent)
