"""Someone who works by hand, through the clouds' own APIs."""

import json
import uuid

from tests.faults.owners.resources import RESOURCES
from tests.resources.gce_scenes import PROJECT, link, patch
from tests.support.accounts import client_in
from tests.support.inventory import COLLECTIONS, ROSTER, ROSTER_SET, inventory
from tests.support.records import sets_in
from tests.support.scaleway_client import Api


class Person:
    def __init__(self, sandbox):
        self._sandbox = sandbox

    def make(self, key):
        """What it needs exists."""
        options, gce = RESOURCES[key].options, self._sandbox.gce
        match key.kind:
            case "sqs_queue":
                redrive = {"RedrivePolicy": json.dumps(options["redrive_policy"])} if options else {}
                self._sqs(key).create_queue(QueueName=key.name, Attributes=redrive)
            case "route53_zone":
                self._route53(key).create_hosted_zone(Name=key.name, CallerReference=uuid.uuid4().hex)
            case "route53_record":
                label, record_type = key.name.split()
                values = [{"Value": value} for value in options["value"]]
                record_set = {"Name": f"{label}.{key.on}", "Type": record_type, "TTL": 60, "ResourceRecords": values}
                self._change(key.parent, "CREATE", record_set)
            case "gce_address":
                gce.write("insert", _path(key), {})
            case "gce_firewall":
                allowed = [{"IPProtocol": "tcp", "ports": ["22"]}]
                gce.write("insert", _path(key), {"allowed": allowed, "sourceRanges": options["source_ranges"]})
            case "gce_forwarding_rule":
                address = link(f"addresses/{options['ip_address']}")
                body = {"target": link("targetPools/web"), "IPAddress": address, "portRange": "80"}
                gce.write("insert", _path(key), body)
            case "gce_router_nat":
                self._add_nat(key, options)
            case "scw_lb":
                self._scaleway(key, "POST", "/lbs", {"name": key.name, "type": "LB-S"})
            case _:
                body = {"name": key.name} | self._part(key, options)
                self._scaleway(key, "POST", f"/lbs/{self._id(key.parent)}/{_noun(key)}", body)

    def delete(self, key):
        """Nothing uses it."""
        match key.kind:
            case "sqs_queue":
                self._sqs(key).delete_queue(QueueUrl=self._url(key))
            case "route53_zone":
                for roster in sets_in(self._route53(key), self._id(key)):
                    self._change(key, "DELETE", roster)
                self._route53(key).delete_hosted_zone(Id=self._id(key))
            case "route53_record":
                self._change(key.parent, "DELETE", inventory(self._sandbox)[key].settings)
            case "gce_router_nat":
                nats = self._sandbox.gce.read(_path(key.parent))["nats"]
                patch(self._sandbox, _path(key.parent), nats=[nat for nat in nats if nat["name"] != key.name])
            case kind if kind in COLLECTIONS:
                self._sandbox.gce.write("delete", _path(key))
            case _:
                self._scaleway(key, "DELETE", f"/{_noun(key)}/{self._id(key)}")

    def send_message(self, key):
        self._sqs(key).send_message(QueueUrl=self._url(key), MessageBody="An order")

    def edit_rosters(self, parent, edit):
        """`edit` takes the match of one roster's text, and gives another text."""
        match parent.kind:
            case "router":
                description = self._sandbox.gce.read(_path(parent))["description"]
                patch(self._sandbox, _path(parent), description=ROSTER.sub(edit, description))
            case "route53_zone":
                for one in sets_in(self._route53(parent), self._id(parent)):
                    if one["Name"].startswith(ROSTER_SET):
                        values = [{"Value": ROSTER.sub(edit, value["Value"])} for value in one["ResourceRecords"]]
                        self._change(parent, "UPSERT", one | {"ResourceRecords": values})
            case "scw_lb":
                path = f"/lbs/{self._id(parent)}"
                lb = self._scaleway(parent, "GET", path)
                settings = {name: lb[name] for name in ("name", "description", "ssl_compatibility_level")}
                self._scaleway(parent, "PUT", path, settings | {"tags": [ROSTER.sub(edit, tag) for tag in lb["tags"]]})

    def _add_nat(self, key, options):
        gce, path = self._sandbox.gce, _path(key.parent)
        network = {"network": link(f"global/networks/{options['network']}")}
        router = gce.read(path) or gce.write("insert", path, network | {"description": "Made by hand"})
        subnetworks = [
            {"name": link(f"subnetworks/{name}"), "sourceIpRangesToNat": ["ALL_IP_RANGES"]}
            for name in options.get("subnetworks", [])
        ]
        served = "LIST_OF_SUBNETWORKS" if subnetworks else "ALL_SUBNETWORKS_ALL_IP_RANGES"
        nat = {"name": key.name, "natIpAllocateOption": "AUTO_ONLY", "sourceSubnetworkIpRangesToNat": served}
        patch(self._sandbox, path, nats=[*router.get("nats", []), nat | {"subnetworks": subnetworks}])

    def _part(self, key, options):
        if key.kind == "scw_lb_frontend":
            _lb, backend, *certificates = map(self._id, RESOURCES[key].needs)
            return {"inbound_port": options["inbound_port"], "backend_id": backend, "certificate_ids": certificates}
        if key.kind == "scw_lb_backend":
            check = {"port": 80, "check_delay": 3000, "check_timeout": 1000, "check_max_retries": 3}
            return options | {"forward_port_algorithm": "roundrobin", "sticky_sessions": "none", "health_check": check}
        return options

    def _scaleway(self, key, method, path, body=None):
        self._await_load_balancers(key)
        reply = Api(self._sandbox, key.region).ok(method, path, body)
        self._await_load_balancers(key)
        return reply

    def _await_load_balancers(self, key):
        """The emulator's time passes by reads."""
        for _read in range(2):
            Api(self._sandbox, key.region).ok("GET", "/lbs")

    def _change(self, zone, action, record_set):
        batch = {"Changes": [{"Action": action, "ResourceRecordSet": record_set}]}
        self._route53(zone).change_resource_record_sets(HostedZoneId=self._id(zone), ChangeBatch=batch)

    def _id(self, key):
        return inventory(self._sandbox)[key].id

    def _url(self, key):
        return self._sqs(key).get_queue_url(QueueName=key.name)["QueueUrl"]

    def _sqs(self, key):
        return client_in(self._sandbox, key.account, "sqs", key.region)

    def _route53(self, key):
        return client_in(self._sandbox, key.account, "route53")


def _path(key):
    scope = f"regions/{key.region}" if key.region else "global"
    return f"{PROJECT}/{scope}/{COLLECTIONS.get(key.kind, 'routers')}/{key.name}"


def _noun(key):
    return f"{key.kind.rpartition('_')[2]}s"
