"""A host that is not local as far as Ansible can tell, and that has AWS keys of its own."""

from ansible.plugins.connection import local

DOCUMENTATION = """
name: far_away
short_description: Stands in for a remote connection
description: Runs commands on this machine.
author: converge.cloud contributors (!UNKNOWN)
extends_documentation_fragment: [connection_pipelining]
"""


class Connection(local.Connection):
    transport = "far_away"

    def exec_command(self, cmd, in_data=None, sudoable=True):
        return super().exec_command(f"export AWS_ACCESS_KEY_ID=far; {cmd}", in_data, sudoable)
