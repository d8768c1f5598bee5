# Copyright: converge.cloud contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gce_router_nat
short_description: Manage a Cloud NAT, and its router
version_added: 1.0.0
description:
  - Creates, updates, replaces or deletes one NAT. An option that is left out keeps its value.
  - A missing router is created, with a mark in its description that says so. Other NATs, BGP and interfaces are never
    changed.
  - With O(state=absent) the router is deleted too, if it has that mark and no other NATs, BGP settings or interfaces.
  - An option that refers to another resource takes its name, its relative or full link, or a registered result that has
    C(selfLink).
notes:
  - Google's API writes all of a router's NATs at once and does not detect concurrent changes. Tasks on one machine
    therefore take turns. To guard against other clients, the task reads the router just before it writes, checks the
    result, and writes again if its change was overwritten. Another client can still overwrite the change after that
    check.
  - Before any write, the task checks that referenced resources exist, that the addresses are free, and that no other
    NAT serves the same ranges. A check is skipped if permission to read that resource is denied.
  - If Google's documentation is unclear on whether a setting is accepted, a create or update only warns. A replacement
    fails before it deletes anything, unless the existing NAT has that setting too.
  - With O(state=absent) and no O(router), the task fails if the only NAT of that name is on another router.
  - Every run warns if Google reports that a NAT with O(nat_ips) needs more of them.
  - A replacement removes the NAT and adds it again, which ends its connections. The router stays.
requirements:
  - google-api-python-client
  - google-auth
  - requests
author:
  - converge.cloud contributors (!UNKNOWN)
extends_documentation_fragment:
  - converge.cloud.attributes
  - converge.cloud.attributes.gcp
  - converge.cloud.options.gce_router_nat
seealso:
  - module: converge.cloud.gce_router_nat_info
"""

EXAMPLES = r"""
- name: Give the default network internet access, through a new router
  converge.cloud.gce_router_nat:
    name: default-egress
    region: europe-west1
    network: default

- name: Send nodes and pods out through two fixed IPs
  converge.cloud.gce_router_nat:
    name: apps
    router: main
    region: europe-west1
    network: main
    nat_ips: [nat-a, nat-b]
    subnetworks:
      - name: apps
        source_ip_ranges_to_nat: [PRIMARY_IP_RANGE, LIST_OF_SECONDARY_IP_RANGES]
        secondary_ip_range_names: [pods]
    enable_dynamic_port_allocation: true
    max_ports_per_vm: 4096
    log_config:
      enable: true
      filter: ERRORS_ONLY

- name: Add a second NAT to that router
  converge.cloud.gce_router_nat:
    name: data
    router: main
    region: europe-west1
    subnetworks: [data]

- name: Remove the first NAT, and with it its router
  converge.cloud.gce_router_nat:
    name: default-egress
    region: europe-west1
    state: absent
"""

# `make generate` writes the rest of this file.
RETURN = r"""
name:
  description: The NAT's name.
  returned: success
  type: str
project:
  description: The project's id.
  returned: success
  type: str
region:
  description: The region's name.
  returned: success
  type: str
router:
  description: The router's name.
  returned: success
  type: str
network:
  description: The link of the router's network.
  returned: when the resource exists
  type: str
type:
  description: V(PUBLIC) or V(PRIVATE).
  returned: when the resource exists
  type: str
endpoint_types:
  description: The type of endpoint that the NAT serves.
  returned: when the resource exists
  type: list
  elements: str
nat_ip_allocate_option:
  description: How the IPs are allocated; null for a private NAT.
  returned: when the resource exists
  type: str
nat_ips:
  description: The links of the addresses in use.
  returned: when the resource exists
  type: list
  elements: str
drain_nat_ips:
  description: The links of the addresses that are draining.
  returned: when the resource exists
  type: list
  elements: str
auto_network_tier:
  description: The network tier of automatically allocated IPs.
  returned: when the resource exists
  type: str
source_subnetwork_ip_ranges_to_nat:
  description: Which IPv4 ranges the NAT serves.
  returned: when the resource exists
  type: str
subnetworks:
  description: Each has C(name), a link, C(source_ip_ranges_to_nat) and C(secondary_ip_range_names).
  returned: when the resource exists
  type: list
  elements: dict
source_subnetwork_ip_ranges_to_nat64:
  description: Which subnetworks get NAT64.
  returned: when the resource exists
  type: str
nat64_subnetworks:
  description: The links of the subnetworks that get NAT64.
  returned: when the resource exists
  type: list
  elements: str
min_ports_per_vm:
  description: The minimum number of ports for each VM.
  returned: when the resource exists
  type: int
max_ports_per_vm:
  description: The maximum number of ports for each VM, a power of two.
  returned: when the resource exists
  type: int
enable_dynamic_port_allocation:
  description: Whether a VM gets more ports as it needs them.
  returned: when the resource exists
  type: bool
enable_endpoint_independent_mapping:
  description: Whether a VM's port keeps its mapping for every destination.
  returned: when the resource exists
  type: bool
udp_idle_timeout_sec:
  description: Seconds until an idle UDP mapping ends.
  returned: when the resource exists
  type: int
icmp_idle_timeout_sec:
  description: Seconds until an idle ICMP mapping ends.
  returned: when the resource exists
  type: int
tcp_established_idle_timeout_sec:
  description: Seconds until the mapping of an idle, open TCP connection ends.
  returned: when the resource exists
  type: int
tcp_transitory_idle_timeout_sec:
  description: Seconds until the mapping of a half-open TCP connection ends.
  returned: when the resource exists
  type: int
tcp_time_wait_timeout_sec:
  description: Seconds until the mapping of a closed TCP connection ends.
  returned: when the resource exists
  type: int
log_config:
  description: Has C(enable) and C(filter).
  returned: when the resource exists
  type: dict
rules:
  description: The rules in order of number, with links in their actions.
  returned: when the resource exists
  type: list
  elements: dict
router_self_link:
  description: The router's link.
  returned: when the resource exists
  type: str
router_managed:
  description: Whether this collection created the router, as a mark in its description shows, and so
    deletes it with its last NAT.
  returned: when the resource exists
  type: bool
effective_tcp_time_wait_timeout_sec:
  description: The same as RV(tcp_time_wait_timeout_sec).
  returned: when the resource exists
  type: int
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

from ..module_utils._gce.kinds.router_nat.adapter import RouterNat
from ..module_utils._task.module import run_module
from ..module_utils._task.operation import Manage


def main() -> None:
    run_module(Manage(RouterNat))


if __name__ == "__main__":
    main()
