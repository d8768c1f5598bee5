---
# run_once would run in every batch of a serial play, and on every host under the free strategy.
- name: Run the stack for the first host only
  ansible.builtin.include_tasks: run.yml
  when: inventory_hostname == stack_runner

- name: Give every host the result
  ansible.builtin.set_fact:
    stack_result: "{{ hostvars[stack_runner].stack_run | default({}) }}"
