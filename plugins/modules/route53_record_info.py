# Copyright: converge.cloud contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

# `make generate` writes the rest of this file.
DOCUMENTATION = r"""
module: route53_record_info
short_description: List records, in the form that route53_record returns
description:
  - Returns the record sets of one zone that match all the given options. The list is empty if there is
    no such zone.
  - With O(record) it makes one listing call, however large the zone is. Otherwise it makes one per 300
    record sets. Only without O(record) does it return each set's C(owner), and only with O(record) a
    stack's C(_converge) roster.
version_added: 1.1.0
requirements:
  - boto3
author:
  - converge.cloud contributors (!UNKNOWN)
extends_documentation_fragment:
  - converge.cloud.attributes.info
  - converge.cloud.attributes.aws
  - converge.cloud.options.route53_record_info
seealso:
  - module: converge.cloud.route53_record
"""

EXAMPLES = r"""
- name: Read some records
  converge.cloud.route53_record_info:
    zone: example.com
    type: A
  register: found
- name: Show their names
  ansible.builtin.debug:
    msg: '{{ found.records | map(attribute="name") | list }}'
"""

RETURN = r"""
records:
  description: The records that were found, each with the keys that M(converge.cloud.route53_record) returns.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._aws.kinds.route53_record.adapter import Route53RecordListing
from ..module_utils._task.module import run_module
from ..module_utils._task.operation import Inspect


def main() -> None:
    run_module(Inspect(Route53RecordListing))


if __name__ == "__main__":
    main()
