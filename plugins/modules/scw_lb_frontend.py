# Copyright: converge.cloud contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: scw_lb_frontend
short_description: Manage a frontend of a Scaleway Load Balancer
version_added: 1.0.0
description:
  - Creates, updates or deletes one frontend, with its access rules. An option that is left out keeps its value.
  - The frontend is found by O(frontend_id), or else by O(lb) and its exact O(name). Its name and zone are fixed.
notes:
  - A write waits until the load balancer is ready. The statuses C(error), C(locked) and C(stopped) fail the task.
  - The task warns of a certificate that has expired or has the status C(error), and of an instance out of service.
  - With O(state=absent), a load balancer that is not found gives a warning, since the zone or project may be wrong.
  - The diff names the backend, the certificates and the load balancer, and adds the id where two have one name.
  - Scaleway cannot create a frontend together with its rules. So one that denies or redirects anything starts on a
    temporary backend without servers, C(NAME-converge-closed), and gets its own backend once it has its rules.
  - While the port or the backend changes together with the rules, only what both the old and the new rules admit gets
    in.
  - A certificate that has failed or is not valid now is refused in place of one that is valid.
  - A redirect target may hold Scaleway's placeholders in double braces. Tag it C(!unsafe), so that Ansible leaves them.
requirements:
  - scaleway
author:
  - converge.cloud contributors (!UNKNOWN)
extends_documentation_fragment:
  - converge.cloud.attributes
  - converge.cloud.attributes.scaleway
  - converge.cloud.options.scw_lb_frontend
seealso:
  - module: converge.cloud.scw_lb_frontend_info
"""

EXAMPLES = r"""
- name: Serve the site over TLS, with its admin pages for the office only
  converge.cloud.scw_lb_frontend:
    lb: demo
    name: https
    inbound_port: 443
    backend: web
    certificate_ids: [site]
    timeout_client: 30s
    acls:
      - name: office
        action: {type: allow}
        match:
          ip_subnet: [192.0.2.0/24]
      - name: admin
        action: {type: deny}
        match:
          http_filter: path_begin
          http_filter_value: [/admin]
  register: site

- name: Send plain HTTP to HTTPS
  converge.cloud.scw_lb_frontend:
    lb: demo
    name: http
    inbound_port: 80
    backend: web
    acls:
      - name: to-https
        action:
          type: redirect
          redirect: {type: scheme, target: https, code: 301}

- name: Move the site to the next release, and keep its other settings
  converge.cloud.scw_lb_frontend:
    frontend_id: "{{ site.id }}"
    backend: web-next

- name: Delete a frontend
  converge.cloud.scw_lb_frontend:
    lb: demo
    name: legacy
    state: absent
"""

# `make generate` writes the rest of this file.
RETURN = r"""
name:
  description: The frontend's name. Null if the task gives only an id, and that frontend no longer exists.
  returned: success
  type: str
zone:
  description: The frontend's zone.
  returned: success
  type: str
lb:
  description: The load balancer's id.
  returned: when the resource exists
  type: str
backend:
  description: The backend's id.
  returned: when the resource exists
  type: str
inbound_port:
  description: The port to listen on, which no other frontend of the load balancer may have.
  returned: when the resource exists
  type: int
timeout_client:
  description: Milliseconds for which a client may be idle, or null if that is not set.
  returned: when the resource exists
  type: int
certificate_ids:
  description: The ids of its certificates, sorted.
  returned: when the resource exists
  type: list
  elements: str
enable_http3:
  description: Whether to offer HTTP/3, which takes a certificate and an HTTP backend.
  returned: when the resource exists
  type: bool
enable_access_logs:
  description: Whether to log each access.
  returned: when the resource exists
  type: bool
connection_rate_limit:
  description: New connections allowed each second, or 0 for no limit.
  returned: when the resource exists
  type: int
acls:
  description: The access rules, replaced whole.
  returned: when the resource exists
  type: list
  elements: dict
id:
  description: The frontend's id, without its zone.
  returned: when the resource exists
  type: str
frontend_id:
  description: The same as RV(id).
  returned: when the resource exists
  type: str
lb_id:
  description: The same as RV(lb).
  returned: when the resource exists
  type: str
lb_name:
  description: The load balancer's name.
  returned: when the resource exists
  type: str
backend_id:
  description: The same as RV(backend).
  returned: when the resource exists
  type: str
backend_name:
  description: The backend's name.
  returned: when the resource exists
  type: str
created_at:
  description: When the frontend was created, in ISO 8601.
  returned: when the resource exists
  type: str
updated_at:
  description: When its settings were last written, in ISO 8601.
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

from ..module_utils._scaleway.kinds.lb_frontend.adapter import LbFrontend
from ..module_utils._task.module import run_module
from ..module_utils._task.operation import Manage


def main() -> None:
    run_module(Manage(LbFrontend))


if __name__ == "__main__":
    main()
