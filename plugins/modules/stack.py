# Copyright: converge.cloud contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: stack
short_description: Plan and apply many resources as one
version_added: 1.0.0
description:
  - Takes any mix of the collection's resources, plans them all, and then applies them in parallel. There is no state
    file.
  - A stack that has a O(name) marks its resources. It then notices one whose entry was taken off the list, and deletes
    it under O(prune=delete). A stack without a name leaves such a resource alone.
  - One bad entry means no write at all, and all bad entries are reported together.
  - Entries are ordered by their references to each other, whether by C($ref), name, link or ARN. A resource is created
    before those that use it and deleted after them, and a port or address is released before another entry takes it.
    Use C(depends_on) only for an order that no reference gives.
  - If an entry fails, those that depend on it are skipped and the others are applied. A new run completes the job.
  - If the run is interrupted, or two entries time out without an answer, no further entry is started.
notes:
  - Many entries of one kind in one place are planned from a listing, if the credentials may list them.
  - Calls keep to the clouds' request limits, and NATs on one router are written one at a time.
  - An entry's C(wait_timeout) applies once to its planning and again to its write.
  - When the task runs in the controller's worker, a long run reports its progress on standard error.
requirements:
  - The SDK of each cloud that the entries use
author:
  - converge.cloud contributors (!UNKNOWN)
extends_documentation_fragment:
  - converge.cloud.attributes
  - converge.cloud.options.stack
"""

EXAMPLES = r"""
- name: Describe the resources once
  ansible.builtin.set_fact:
    shop:
      dead_letters:
        sqs_queue: {name: shop-dlq}
      orders:
        sqs_queue:
          name: shop
          redrive_policy:
            deadLetterTargetArn: {$ref: dead_letters.queue_arn}
            maxReceiveCount: 5
      nat:
        gce_router_nat: {name: shop, region: us-central1, network: main}
        depends_on: [orders]

- name: Plan
  converge.cloud.stack:
    aws: {region: eu-west-1}
    resources: "{{ shop }}"
  check_mode: true
  register: reviewed

- name: Apply that plan and no other
  converge.cloud.stack:
    aws: {region: eu-west-1}
    resources: "{{ shop }}"
    expect_plan: "{{ reviewed.plan_id }}"
  register: applied

- name: Use a result
  ansible.builtin.debug:
    var: applied.resources.orders.queue_url

- name: Own the resources, and delete those whose entries have been removed
  converge.cloud.stack:
    name: shop
    prune: delete
    max_deletes: 3
    omitted: reset
    aws: {region: eu-west-1}
    resources: "{{ shop }}"

- name: Tear it all down
  converge.cloud.stack:
    aws: {region: eu-west-1}
    resources: "{{ shop }}"
    state: absent
"""

RETURN = r"""
resources:
  description:
    - Each entry's result by id, as its module returns it, with its C(plan) and any C(warnings).
    - An entry that failed has C(failed) and C(msg). One that was not started has C(skipped) and C(msg).
  returned: unless the stack's own options are refused
  type: dict
  sample:
    orders:
      changed: true
      queue_arn: arn:aws:sqs:eu-west-1:123456789012:shop
summary:
  description: How many entries and pruned strays have each action in their plan.
  returned: unless the stack's own options are refused
  type: dict
  sample: {to_create: 2, to_update: 1, to_replace: 0, to_delete: 0, unchanged: 7}
overview:
  description:
    - The result as lines for a log, with control characters and line breaks escaped.
    - C(writes) names each write, deletions first. C(drift) names what differs, is missing, is a stray or could not be
      read. C(unresolved) has the references to things that do not exist.
  returned: unless the stack's own options are refused
  type: dict
  version_added: 2.0.0
  sample: {writes: [create sqs_queue shop (orders)], drift: [sqs_queue shop (missing)], unresolved: []}
plan_id:
  description: A digest of the planned changes and of the accounts that they apply to, for O(expect_plan).
  returned: when every entry could be planned
  type: str
name:
  description: The stack's name.
  returned: when it has one
  type: str
strays:
  description:
    - The resources that have the stack's mark but are not entries, each with C(kind), C(name) and C(place).
    - Under O(prune=delete), each also has the result of its deletion, with its C(plan).
    - C(account) is present if an entry's own options reach it. C(outside) is present, and true, if it is in a region or
      project that the stack does not use, and so is not deleted. C(possible) is present, and true, if a dry run cannot
      tell it from an entry whose name is known only after apply.
  returned: when the stack has a name
  type: list
  elements: dict
  sample: [{kind: sqs_queue, name: old-orders, place: eu-west-1}]
searched:
  description: By cloud, the regions, projects or zones that were searched completely. Empty if there was no search.
  returned: when the stack has a name
  type: dict
  sample: {aws: [eu-west-1], gcp: [shop]}
unsearched:
  description: The C(kind), C(place) and C(msg) of each part of the search that failed, where there may be more strays.
  returned: when the stack has a name
  type: list
  elements: dict
unmarked:
  description: The ids of the entries whose resources do not have the stack's mark, and so can never be pruned.
  returned: when the stack has a name
  type: list
  elements: str
error:
  description: The C(code) and C(message) of the first error from a cloud.
  returned: when a cloud returned an error
  type: dict
"""

from ..module_utils._stack.stack import Stack
from ..module_utils._task.module import run_module


def main() -> None:
    run_module(Stack())


if __name__ == "__main__":
    main()
