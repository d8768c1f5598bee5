---
- name: Check that the hosts have the same stack
  ansible.builtin.include_tasks: compare.yml
  when: stack_is_shared

# Only a host itself can render the role's parameters.
- name: Note the name of this host's stack
  ansible.builtin.set_fact:
    stack_owners: "{{ stack_owners | default({}) | combine({stack_play: [stack_owner]}, list_merge='append') }}"
  when: stack_has_name_per_host

# run_once would run in every batch of a serial play, and on every host under the free strategy.
- name: Run the stack
  ansible.builtin.include_tasks: run.yml
  when: inventory_hostname == stack_runner

- name: Give every host the result
  ansible.builtin.set_fact:
    stack_result: "{{ hostvars[stack_runner].stack_run | default({}) }}"
