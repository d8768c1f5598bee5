---
requires_ansible: ">=2.16.0"
action_groups:
  scaleway: []
