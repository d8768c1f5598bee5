# Copyright: converge.cloud contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gce_target_pool
short_description: Manage a Compute Engine target pool
version_added: 1.1.0
description:
  - Creates, updates, replaces or deletes one target pool. An option that is left out keeps its value.
  - Takes every option of C(google.cloud.gcp_compute_target_pool).
  - An option that refers to another resource takes its name, its relative or full link, or a registered result that has
    C(selfLink).
notes:
  - The members, the health check and the backup pool are changed in place. While the health check is being swapped, the
    pool briefly has none. If the new one cannot be added, the old one is put back.
  - A replacement keeps the members and the security policy. Deleting or replacing a pool that is in use fails.
requirements:
  - google-api-python-client
  - google-auth
  - requests
author:
  - converge.cloud contributors (!UNKNOWN)
extends_documentation_fragment:
  - converge.cloud.attributes
  - converge.cloud.attributes.gcp
  - converge.cloud.options.gce_target_pool
seealso:
  - module: converge.cloud.gce_target_pool_info
  - module: converge.cloud.gce_http_health_check
  - module: converge.cloud.gce_forwarding_rule
"""

EXAMPLES = r"""
- name: Create the health check
  converge.cloud.gce_http_health_check:
    name: shop
    request_path: /healthz
  register: check

- name: Create a pool of two VMs
  converge.cloud.gce_target_pool:
    name: shop
    region: europe-west1
    health_check: "{{ check }}"
    instances:
      - europe-west1-b/shop-1
      - europe-west1-c/shop-2

- name: Fail over to another pool when half of them are down
  converge.cloud.gce_target_pool:
    name: shop
    region: europe-west1
    backup_pool: web
    failover_ratio: 0.5

- name: Delete the pool
  converge.cloud.gce_target_pool:
    name: shop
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
instances:
  description: The links of the VMs.
  returned: when the resource exists
  type: list
  elements: str
health_check:
  description: The link of the health check.
  returned: when the resource exists
  type: str
backup_pool:
  description: The link of the backup pool.
  returned: when the resource exists
  type: str
failover_ratio:
  description: Traffic goes to O(backup_pool) when the fraction of healthy VMs is at or below this.
  returned: when the resource exists
  type: float
session_affinity:
  description: How a client's connections are kept on the same VM.
  returned: when the resource exists
  type: str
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
healthCheck:
  description: The same as RV(health_check).
  returned: when the resource exists
  type: str
healthChecks:
  description: The link of the health check, as the API lists it.
  returned: when the resource exists
  type: list
  elements: str
backupPool:
  description: The same as RV(backup_pool).
  returned: when the resource exists
  type: str
failoverRatio:
  description: The same as RV(failover_ratio).
  returned: when the resource exists
  type: float
sessionAffinity:
  description: The same as RV(session_affinity).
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

from ..module_utils._gce.kinds.target_pool import TargetPool
from ..module_utils._task.module import run_module
from ..module_utils._task.operation import Manage


def main() -> None:
    run_module(Manage(TargetPool))


if __name__ == "__main__":
    main()
