---
stack_runner: "{{ ansible_play_hosts | first }}"
stack_key: "{{ stack_name | default(stack_resources | map('string') | sort | to_json | hash('sha256') | truncate(12, true, ''), true) }}"

# Plan ids by stack: those that an earlier job published, and those that this playbook has made and not yet applied.
stack_earlier_ids: "{{ stack_plan_ids | default({}) }}"
stack_own_ids: "{{ hostvars['localhost'].stack_unapplied_ids | default({}) }}"

# stack_plan_id is that of the earlier job's last stack, unless someone has set it to something else.
stack_given_id: "{{ stack_plan_id | default('', true) }}"
stack_expected_id: >-
  {{ stack_given_id if stack_plan_id is defined and stack_given_id not in stack_earlier_ids.values()
     else stack_earlier_ids.get(stack_key, stack_given_id) if stack_earlier_ids
     else stack_own_ids[stack_key] }}
stack_was_planned: "{{ stack_plan_id is defined or stack_earlier_ids | length > 0 or stack_key in stack_own_ids }}"

stack_plans: "{{ (stack_run.resources | default({})).values() | selectattr('plan', 'defined') | map(attribute='plan') | list }}"
stack_unresolved: "{{ stack_plans | map(attribute='unresolved') | flatten | unique | list }}"
stack_unresolved_message: >-
  The stack refers to {{ stack_unresolved | join(', ') }}, which does not exist. Create it first or, if another entry
  does, refer to that one with $ref or depends_on.
stack_drifted: "{{ stack_plans | rejectattr('status', 'in', ['in_sync', 'ignored']) | list }}"

# A plan that failed has an empty id, so that no later apply can take it for approval, or for no plan at all.
stack_new_id: "{{ '' if stack_run.msg is defined or stack_unresolved else stack_run.plan_id }}"
stack_plan_artifacts:
  stack_plan_id: "{{ stack_new_id }}"
  stack_plan_ids: "{{ stack_earlier_ids | combine(stack_own_ids, {stack_key: stack_new_id}) }}"
  stack_summary: "{{ stack_run.summary | default({}) }}"
stack_apply_artifacts:
  stack_applied_plan_id: "{{ stack_new_id }}"
  stack_summary: "{{ stack_run.summary | default({}) }}"
