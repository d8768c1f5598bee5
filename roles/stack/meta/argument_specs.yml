---
argument_specs:
  main:
    short_description: Plan a stack, apply it, or check it for drift
    version_added: 1.0.0
    description:
      - Runs M(converge.cloud.stack) once, on the controller, with the variables of the play's first host.
      - Lists the changes by name, with their totals and the plan's id.
      - Publishes C(stack_summary) and the plan's id with M(ansible.builtin.set_stats), and sets C(stack_result).
    author: converge.cloud contributors (!UNKNOWN)
    options:
      stack_resources:
        description:
          - The entries by id, as for M(converge.cloud.stack).
          - An empty value is refused.
        type: dict
        required: true
      stack_mode:
        description:
          - V(plan) shows the changes and publishes their id. It never writes, and fails on unresolved references.
            Without C(--check), the play's other tasks still run for real.
          - V(apply) makes the changes. If the stack was planned, it applies that plan or nothing.
          - V(drift) is V(plan), but also fails when anything differs, is missing, is a stray or cannot be read.
          - An empty value is refused.
        type: str
        choices: [plan, apply, drift]
        default: plan
      stack_state:
        description:
          - The default state of the entries. V(absent) is a teardown, in any mode. V(released) lets go of them.
          - An empty value is refused.
        type: str
        choices: [present, absent, released]
        default: present
      stack_plan_id:
        description:
          - The id of the reviewed plan. V(apply) fails if the plan is different. The other modes ignore it.
          - An empty value is refused.
        type: str
      stack_plan_ids:
        description:
          - The id of each stack's plan, as an earlier job with several stacks published them.
          - An empty value is refused.
        type: dict
      stack_name:
        description:
          - The stack's key in O(stack_plan_ids), and its name in the plan report.
          - Needed only when two stacks have the same entry ids.
          - An empty value is refused.
        type: str
      stack_require_plan:
        description:
          - Fail mode V(apply) if no reviewed plan id is given.
          - An empty value is refused.
        type: bool
        default: false
        version_added: 1.1.0
      stack_per_host:
        description:
          - Run each host's own stack, still on the controller.
          - Without it, the role fails if a host's stack differs from the first host's.
          - An empty value is refused.
        type: bool
        default: false
        version_added: 1.1.0
      stack_lifecycle:
        description:
          - The default lifecycle of the entries.
          - An empty value is refused.
        type: str
      stack_parallelism:
        description:
          - How many entries are read or written at once.
          - Null counts as left out, and any other empty value is refused.
        type: int
      stack_owner:
        description:
          - The module's C(name), with which the stack marks its resources. O(stack_name) marks nothing.
          - An empty value is refused.
        type: str
        version_added: 1.1.0
      stack_prune:
        description:
          - What to do with strays, the resources that have the stack's mark and are no longer entries.
          - An empty value is refused.
        type: str
        choices: [report, delete, none]
        version_added: 1.1.0
      stack_prune_in:
        description:
          - More places to search for strays, by cloud.
          - Null counts as left out, and an empty mapping clears it.
        type: dict
        version_added: 1.1.0
      stack_takeover:
        description:
          - Whether the stack may take over resources that belong to another stack.
          - Null counts as left out, and any other empty value is refused.
        type: bool
        version_added: 1.1.0
      stack_max_deletes:
        description:
          - A plan with more deletions and replacements than this is refused.
          - An empty value is refused.
        type: int
        version_added: 1.1.0
      stack_targets:
        description:
          - Write only the entries with these ids, and those that they depend on.
          - An empty value is refused.
        type: list
        elements: str
        version_added: 1.1.0
      stack_omitted:
        description:
          - What to do about settings that an entry leaves out. Mode V(drift) fails on those that V(report) lists.
          - An empty value is refused.
        type: str
        choices: [keep, report, reset]
        version_added: 1.1.0
      stack_protect:
        description:
          - Whether the entries are protected from deletion, replacement and pruning.
          - An empty value is refused.
        type: bool
        version_added: 1.1.0
      stack_allow_widening:
        description:
          - Whether an entry's empty value, or O(stack_omitted=reset), may widen access.
          - Null counts as left out, and any other empty value is refused.
        type: bool
        version_added: 2.0.0
      stack_wait_timeout:
        description:
          - The default number of seconds that an entry has for waiting and retrying.
          - Null counts as left out, and any other empty value is refused.
        type: int
        version_added: 1.1.0
      # The module checks what is inside these three. Here, a message about a wrong value could quote a secret.
      stack_aws:
        description:
          - The connection options for AWS.
          - An empty value is refused.
        type: dict
      stack_gcp:
        description:
          - The connection options for Google Cloud.
          - An empty value is refused.
        type: dict
      stack_scaleway:
        description:
          - The connection options for Scaleway.
          - An empty value is refused.
        type: dict
