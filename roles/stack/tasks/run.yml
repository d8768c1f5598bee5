---
- name: Work on the controller, whatever the inventory says of localhost
  delegate_to: localhost
  any_errors_fatal: true
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  block:
    - name: Run the stack in mode {{ stack_mode }}
      converge.cloud.stack:
        resources: "{{ stack_resources }}"
        state: "{{ stack_state }}"
        lifecycle: "{{ stack_lifecycle | default(omit) }}"
        parallelism: "{{ stack_parallelism | default(omit) }}"
        aws: "{{ stack_aws | default(omit) }}"
        gcp: "{{ stack_gcp | default(omit) }}"
        scaleway: "{{ stack_scaleway | default(omit) }}"
        expect_plan: "{{ stack_expected_id if stack_mode == 'apply' and stack_was_planned | bool else omit }}"
      # false would overrule a check_mode that the play or a block has set.
      check_mode: "{{ omit if stack_mode == 'apply' else true }}"
      # The last task fails for it. With an always section, ansible-core 2.16 would let the other hosts go on.
      failed_when: false
      register: stack_run

    - name: Publish the summary and the plan's id
      ansible.builtin.set_stats:
        data: "{{ stack_apply_artifacts if stack_mode == 'apply' and not ansible_check_mode else stack_plan_artifacts }}"
        aggregate: false

    - name: Keep a plan's id until this playbook has applied it
      ansible.builtin.set_fact:
        stack_unapplied_ids: >-
          {{ stack_own_ids | combine({stack_key: stack_new_id}) if stack_mode == 'plan'
             else stack_own_ids | dict2items | rejectattr('key', 'eq', stack_key) | items2dict }}
      delegate_facts: true
      when: stack_mode == 'plan' or (stack_mode == 'apply' and stack_run.msg is undefined)

    - name: Stop if the stack failed
      ansible.builtin.fail:
        msg: "{{ stack_run.msg | default(stack_unresolved_message) }}"
      when: stack_run.msg is defined or (stack_mode != 'apply' and stack_unresolved | length > 0)

    - name: Stop if the stack has drifted
      ansible.builtin.fail:
        msg: >-
          The stack has drifted: {% for plan in stack_drifted %}{{ plan.kind }} {{ plan.name }} ({{ plan.status }}).
          {% endfor %}Run it in mode plan with --diff to see the changes.
      when: stack_mode == 'drift' and stack_drifted | length > 0
