---
- name: Plan, apply or check a stack
  # localhost needs no inventory. With localhost alone, a job's limit would leave no host, and the job would pass unrun.
  hosts: localhost,all
  gather_facts: false
  tasks:
    - name: Run the stack role
      ansible.builtin.include_role:
        name: converge.cloud.stack
      when: inventory_hostname == ansible_play_hosts_all | first
