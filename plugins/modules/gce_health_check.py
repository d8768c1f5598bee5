# Copyright: converge.cloud contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gce_health_check
short_description: Manage a Compute Engine health check
version_added: 1.1.0
description:
  - Creates, updates or deletes one regional or global health check. An option that is left out keeps its value.
  - Takes every option of C(google.cloud.gcp_compute_region_health_check) and, with O(region=global), of
    C(google.cloud.gcp_compute_health_check).
notes:
  - Every option can be changed in place, including O(type). After a change of type, the probe's settings start from
    their defaults.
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
  - converge.cloud.options.gce_health_check
seealso:
  - module: converge.cloud.gce_health_check_info
  - module: converge.cloud.gce_backend_service
"""

EXAMPLES = r"""
- name: Probe a TCP port
  converge.cloud.gce_health_check:
    name: api
    region: europe-west1
    tcp_health_check:
      port: 443

- name: Ask the server whether it is ready instead
  converge.cloud.gce_health_check:
    name: api
    region: europe-west1
    https_health_check:
      request_path: /readyz

- name: Create a global check that probes each backend's own port
  converge.cloud.gce_health_check:
    name: site
    region: global
    http_health_check:
      port_specification: USE_SERVING_PORT

- name: Delete the regional check
  converge.cloud.gce_health_check:
    name: api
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
type:
  description: The protocol.
  returned: when the resource exists
  type: str
http_health_check:
  description: The settings of the HTTP probe.
  returned: when the resource exists
  type: dict
https_health_check:
  description: The settings of the HTTPS probe.
  returned: when the resource exists
  type: dict
http2_health_check:
  description: The settings of the HTTP/2 probe.
  returned: when the resource exists
  type: dict
tcp_health_check:
  description: The settings of the TCP probe.
  returned: when the resource exists
  type: dict
ssl_health_check:
  description: The settings of the TLS probe.
  returned: when the resource exists
  type: dict
grpc_health_check:
  description: The settings of the gRPC probe.
  returned: when the resource exists
  type: dict
grpc_tls_health_check:
  description: The settings of the gRPC with TLS probe.
  returned: when the resource exists
  type: dict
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
source_regions:
  description: The three regions that a global check probes from.
  returned: when the resource exists
  type: list
  elements: str
log_config:
  description: The logging of health state changes.
  returned: when the resource exists
  type: dict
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
httpHealthCheck:
  description: The same as RV(http_health_check).
  returned: when the resource exists
  type: dict
httpsHealthCheck:
  description: The same as RV(https_health_check).
  returned: when the resource exists
  type: dict
http2HealthCheck:
  description: The same as RV(http2_health_check).
  returned: when the resource exists
  type: dict
tcpHealthCheck:
  description: The same as RV(tcp_health_check).
  returned: when the resource exists
  type: dict
sslHealthCheck:
  description: The same as RV(ssl_health_check).
  returned: when the resource exists
  type: dict
grpcHealthCheck:
  description: The same as RV(grpc_health_check).
  returned: when the resource exists
  type: dict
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
logConfig:
  description: The same as RV(log_config).
  returned: when the resource exists
  type: dict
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

from ..module_utils._gce.kinds.health_check import HealthCheck
from ..module_utils._task.module import run_module
from ..module_utils._task.operation import Manage


def main() -> None:
    run_module(Manage(HealthCheck))


if __name__ == "__main__":
    main()
