# Copyright: converge.cloud contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gce_forwarding_rule
short_description: Manage a Compute Engine forwarding rule
version_added: 1.0.0
description:
  - Creates, updates, replaces or deletes one regional or global rule. An option that is left out keeps its value.
  - Takes every option of C(google.cloud.gcp_compute_forwarding_rule) and, with O(region=global), of
    C(google.cloud.gcp_compute_global_forwarding_rule).
  - An option that refers to another resource takes its name, its relative or full link, or a registered result that has
    C(selfLink).
notes:
  - Most options cannot be changed in place. A replacement deletes the rule first, so traffic stops until the new one
    exists.
  - A replacement keeps a reserved IP and loses an ephemeral one. The task warns whenever a replacement changes the IP,
    in check mode too.
  - A replacement clears the old settings that conflict with the new ones. For example, setting O(backend_service)
    clears O(target). The diff shows this.
  - Before any write, the task checks that referenced resources exist, that the IP and ports are free, and that the
    scheme and protocol match the target or backend service. A check is skipped if permission to read that resource is
    denied.
  - If Google's documentation is unclear on whether a setting is accepted, a create or update only warns. A replacement
    fails before it deletes anything, unless the existing rule has that setting too.
  - Deleting or replacing a rule fails while something in its project depends on it. That can be a service attachment, a
    route, a packet mirroring or a steering rule (one with O(source_ip_ranges) on the same IP and ports).
  - Every run warns if the producer has not accepted a Private Service Connect endpoint's connection.
  - Google does not always return the description of a Private Service Connect endpoint. A change to it is then not
    detected.
requirements:
  - google-api-python-client
  - google-auth
  - requests
author:
  - converge.cloud contributors (!UNKNOWN)
extends_documentation_fragment:
  - converge.cloud.attributes
  - converge.cloud.attributes.gcp
  - converge.cloud.options.gce_forwarding_rule
seealso:
  - module: converge.cloud.gce_forwarding_rule_info
"""

EXAMPLES = r"""
- name: Send web traffic from a reserved address to a target pool
  converge.cloud.gce_forwarding_rule:
    name: web
    region: europe-west1
    ip_address: web-ip
    port_range: 80
    target: web
    labels:
      team: shop

- name: Balance an internal API, for clients in every region
  converge.cloud.gce_forwarding_rule:
    name: internal-api
    region: europe-west1
    load_balancing_scheme: INTERNAL
    backend_service: internal-api
    subnetwork: apps
    ports: [443, 8443]
    allow_global_access: true
  register: api

- name: Show its IP
  ansible.builtin.debug:
    var: api.ip_address

- name: Move the web traffic to another pool and port, which replaces the rule
  converge.cloud.gce_forwarding_rule:
    name: web
    region: europe-west1
    port_range: 443
    target: web-next
    allow_replace: true

- name: Remove the internal rule
  converge.cloud.gce_forwarding_rule:
    name: internal-api
    region: europe-west1
    state: absent
"""

# `make generate` writes the rest of this file.
RETURN = r"""
name:
  description: The resource's name.
  returned: success
  type: str
project:
  description: The project's id.
  returned: success
  type: str
region:
  description: The region's name, or V(global).
  returned: success
  type: str
description:
  description: Free text.
  returned: when the resource exists
  type: str
ip_address:
  description: The literal IP. A regional IPv6 one ends in its prefix length, such as C(/96).
  returned: when the resource exists
  type: str
ip_addresses:
  description: The IPs of a global passthrough rule.
  returned: when the resource exists
  type: list
  elements: str
ip_protocol:
  description: The protocol; null for a Private Service Connect endpoint.
  returned: when the resource exists
  type: str
ip_version:
  description: The version of the IP.
  returned: when the resource exists
  type: str
ip_collection:
  description: The link to a public delegated prefix that the IPv6 address comes from.
  returned: when the resource exists
  type: str
load_balancing_scheme:
  description: The kind of load balancer; null for a Private Service Connect endpoint.
  returned: when the resource exists
  type: str
port_range:
  description: The range of ports.
  returned: when the resource exists
  type: str
ports:
  description: The ports of a rule for a backend service or a target instance, in any order.
  returned: when the resource exists
  type: list
  elements: str
all_ports:
  description: Whether to forward every port.
  returned: when the resource exists
  type: bool
target:
  description: The target's link, or V(all-apis) or V(vpc-sc).
  returned: when the resource exists
  type: str
backend_service:
  description: The link of the backend service.
  returned: when the resource exists
  type: str
network:
  description: The link of the network.
  returned: when the resource exists
  type: str
subnetwork:
  description: The link of the subnetwork.
  returned: when the resource exists
  type: str
network_tier:
  description: The network tier.
  returned: when the resource exists
  type: str
allow_global_access:
  description: Whether other regions can reach an internal rule.
  returned: when the resource exists
  type: bool
allow_psc_global_access:
  description: Whether other regions can reach a Private Service Connect endpoint.
  returned: when the resource exists
  type: bool
source_ip_ranges:
  description: Restricts a regional V(EXTERNAL) rule to traffic from these ranges.
  returned: when the resource exists
  type: list
  elements: str
labels:
  description: The labels.
  returned: when the resource exists
  type: dict
service_label:
  description: The first label of an internal rule's DNS name.
  returned: when the resource exists
  type: str
is_mirroring_collector:
  description: Whether an V(INTERNAL) rule collects mirrored packets.
  returned: when the resource exists
  type: bool
no_automate_dns_zone:
  description: Whether no DNS zone is created for the endpoint; null if Google does not return it.
  returned: when the resource exists
  type: bool
service_directory_registrations:
  description: Where to register the rule in Service Directory.
  returned: when the resource exists
  type: list
  elements: dict
metadata_filters:
  description: Which xDS clients get an V(INTERNAL_SELF_MANAGED) rule's configuration.
  returned: when the resource exists
  type: list
  elements: dict
external_managed_backend_bucket_migration_state:
  description: The stage of the migration of a global rule's backend buckets to V(EXTERNAL_MANAGED).
  returned: when the resource exists
  type: str
external_managed_backend_bucket_migration_testing_percentage:
  description: The percentage of traffic to migrate under V(TEST_BY_PERCENTAGE), from 0 to 100.
  returned: when the resource exists
  type: float
self_link:
  description: The resource's link.
  returned: when the resource exists
  type: str
selfLink:
  description: The same as RV(self_link).
  returned: when the resource exists
  type: str
id:
  description: The resource's numeric id.
  returned: when the resource exists
  type: str
creation_timestamp:
  description: When it was created.
  returned: when the resource exists
  type: str
service_name:
  description: The internal DNS name.
  returned: when the resource exists
  type: str
psc_connection_id:
  description: The endpoint's connection id.
  returned: when the resource exists
  type: str
psc_connection_status:
  description: Whether the producer has accepted the endpoint.
  returned: when the resource exists
  type: str
base_forwarding_rule:
  description: For a rule with O(source_ip_ranges), the rule that gets the traffic from all other sources.
  returned: when the resource exists
  type: str
IPAddress:
  description: The same as RV(ip_address).
  returned: when the resource exists
  type: str
IPProtocol:
  description: The same as RV(ip_protocol).
  returned: when the resource exists
  type: str
ipVersion:
  description: The same as RV(ip_version).
  returned: when the resource exists
  type: str
loadBalancingScheme:
  description: The same as RV(load_balancing_scheme).
  returned: when the resource exists
  type: str
portRange:
  description: The same as RV(port_range).
  returned: when the resource exists
  type: str
allPorts:
  description: The same as RV(all_ports).
  returned: when the resource exists
  type: bool
backendService:
  description: The same as RV(backend_service).
  returned: when the resource exists
  type: str
networkTier:
  description: The same as RV(network_tier).
  returned: when the resource exists
  type: str
allowGlobalAccess:
  description: The same as RV(allow_global_access).
  returned: when the resource exists
  type: bool
serviceLabel:
  description: The same as RV(service_label).
  returned: when the resource exists
  type: str
serviceName:
  description: The same as RV(service_name).
  returned: when the resource exists
  type: str
isMirroringCollector:
  description: The same as RV(is_mirroring_collector).
  returned: when the resource exists
  type: bool
metadataFilters:
  description: The same as RV(metadata_filters).
  returned: when the resource exists
  type: list
  elements: dict
pscConnectionId:
  description: The same as RV(psc_connection_id).
  returned: when the resource exists
  type: str
pscConnectionStatus:
  description: The same as RV(psc_connection_status).
  returned: when the resource exists
  type: str
creationTimestamp:
  description: The same as RV(creation_timestamp).
  returned: when the resource exists
  type: str
owner:
  description: The name of the stack that it belongs to, or null.
  returned: when the resource exists
  type: str
protect:
  description: Whether a mark in the cloud protects it. Null if that could not be read.
  returned: when the resource exists
  type: bool
plan:
  description: What was found, and the write that was made or, in check mode, would be. It has the resource's
    C(kind) and C(name), its C(key) (account, place and name), its C(status) before the task, the C(action)
    with its C(changes), and C(unresolved), the references to resources that do not exist yet. A replacement
    has the old settings in C(replaces). With O(omitted=report), C(unmanaged) lists the settings that
    the task leaves out and that differ from the defaults. C(other_account) marks a deletion in an account
    or project that the task's options choose. C(failed) is present, and true, only if the module failed.
  returned: always
  type: dict
error:
  description: The C(code) and C(message) of the cloud's error.
  returned: when the cloud returned an error
  type: dict
"""

from ..module_utils._gce.kinds.forwarding_rule.adapter import ForwardingRule
from ..module_utils._task.module import run_module
from ..module_utils._task.operation import Manage


def main() -> None:
    run_module(Manage(ForwardingRule))


if __name__ == "__main__":
    main()
