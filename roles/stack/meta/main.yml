---
galaxy_info:
  author: converge.cloud contributors
  description: Plan a stack, apply it, or check it for drift
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
allow_duplicates: true
