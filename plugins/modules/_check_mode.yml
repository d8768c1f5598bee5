---
DOCUMENTATION:
  module: _check_mode
  short_description: Private to the collection's roles
  version_added: 2.0.0
  description:
    - Tells whether the task is in check mode, through C(--check) or a C(check_mode) keyword around it.
  author:
    - converge.cloud contributors (!UNKNOWN)

EXAMPLES: |
  - name: Find out whether this is a dry run
    converge.cloud._check_mode:
    register: check_mode

RETURN:
  is_on:
    description: Whether the task is in check mode.
    returned: always
    type: bool
