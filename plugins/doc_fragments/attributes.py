"""What the modules support, and the action groups that they belong to."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Makes no write, reports the plan that a real run would apply, and fails where that run would.
    support: full
  diff_mode:
    description: Shows the fields that change.
    support: full
"""

    INFO = r"""
options: {}
attributes:
  check_mode:
    description: Only reads, so it runs the same in check mode.
    support: full
  diff_mode:
    description: Changes nothing, so it has no diff.
    support: N/A
"""

    AWS = r"""
options: {}
attributes:
  action_group:
    description: Takes its connection options from C(group/converge.cloud.aws) in C(module_defaults).
    support: full
    membership: [converge.cloud.aws]
"""

    GCP = r"""
options: {}
attributes:
  action_group:
    description: Takes its connection options from C(group/converge.cloud.gcp) in C(module_defaults).
    support: full
    membership: [converge.cloud.gcp]
"""

    SCALEWAY = r"""
options: {}
attributes:
  action_group:
    description: Takes its connection options from C(group/converge.cloud.scaleway) in C(module_defaults).
    support: full
    membership: [converge.cloud.scaleway]
"""
