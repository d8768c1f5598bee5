"""A user with AWS keys of their own, whom anyone may become."""

from ansible.plugins.become import BecomeBase

DOCUMENTATION = """
name: other_user
short_description: Stands in for sudo
description: Runs commands as the same user.
author: converge.cloud contributors (!UNKNOWN)
options:
  become_user: {description: Ignored., keyword: [{name: become_user}], default: root}
  become_pass: {description: Ignored.}
"""


class BecomeModule(BecomeBase):
    name = "other_user"

    def build_become_command(self, cmd, shell):
        super().build_become_command(cmd, shell)
        return f"env AWS_ACCESS_KEY_ID=other {self._build_success_command(cmd, shell)}"
