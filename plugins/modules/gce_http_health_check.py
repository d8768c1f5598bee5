# Copyright: converge.cloud contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gce_http_health_check
short_description: Manage a legacy Compute Engine HTTP health check
version_added: 1.1.0
description:
  - Creates, updates or deletes one legacy HTTP health check, the only kind that a target pool takes. An option that is
    left out keeps its value.
  - Takes every option of C(google.cloud.gcp_compute_http_health_check).
  - The resource is global, so O(region) is ignored.
notes:
  - Every option can be changed in place.
  - Deleting a check that is in use fails, and the error names what uses it.
requirements:
  - google-api-python-client
  - google-auth
  - requests
author:
  - converge.cloud contributors (!UNKNOWN)
extends_documentation_fragment:
  - converge.cloud.attributes
  - converge.cloud.attributes.gcp
  - converge.cloud.options.gce_http_health_check
seealso:
  - module: converge.cloud.gce_http_health_check_info
  - module: converge.cloud.gce_target_pool
  - module: converge.cloud.gce_health_check
"""

EXAMPLES = r"""
- name: Probe a path every ten seconds
  converge.cloud.gce_http_health_check:
    name: shop
    port: 8080
    request_path: /healthz
    check_interval_sec: 10

- name: Delete the check
  converge.cloud.gce_http_health_check:
    name: shop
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
port:
  description: The port to probe.
  returned: when the resource exists
  type: int
request_path:
  description: The path to request.
  returned: when the resource exists
  type: str
host:
  description: The Host header.
  returned: when the resource exists
  type: str
check_interval_sec:
  description: Seconds between probes.
  returned: when the resource exists
  type: int
timeout_sec:
  description: Seconds to wait for a response, at most O(check_interval_sec).
  returned: when the resource exists
  type: int
healthy_threshold:
  description: How many consecutive successes mark a VM healthy.
  returned: when the resource exists
  type: int
unhealthy_threshold:
  description: How many consecutive failures mark a VM unhealthy.
  returned: when the resource exists
  type: int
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
requestPath:
  description: The same as RV(request_path).
  returned: when the resource exists
  type: str
checkIntervalSec:
  description: The same as RV(check_interval_sec).
  returned: when the resource exists
  type: int
timeoutSec:
  description: The same as RV(timeout_sec).
  returned: when the resource exists
  type: int
healthyThreshold:
  description: The same as RV(healthy_threshold).
  returned: when the resource exists
  type: int
unhealthyThreshold:
  description: The same as RV(unhealthy_threshold).
  returned: when the resource exists
  type: int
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

from ..module_utils._gce.kinds.http_health_check import HttpHealthCheck
from ..module_utils._task.module import run_module
from ..module_utils._task.operation import Manage


def main() -> None:
    run_module(Manage(HttpHealthCheck))


if __name__ == "__main__":
    main()
