---
# Only a host itself can render the role's parameters, so each one keeps a digest of every stack that it was given.
- name: Note this host's stack
  ansible.builtin.set_fact:
    stack_digests: "{{ stack_digests | default({}) | combine({stack_play: [stack_digest]}, list_merge='append') }}"
  no_log: true # The digest covers the credentials.
  # A host that cannot render the variables has no stack to compare.
  ignore_errors: true # noqa: ignore-errors

- name: Stop if this host's stack is not the one that is run
  ansible.builtin.fail:
    msg: "{{ stack_passed_over_message }}"
  any_errors_fatal: true
  when: inventory_hostname != stack_runner and stack_passed_over | length > 0
