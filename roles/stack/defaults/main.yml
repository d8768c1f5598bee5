---
stack_mode: plan
stack_state: present
