"""Runs ansible-playbook as a user would, in the sandbox's environment."""

import os
import subprocess
import sys
from pathlib import Path

import yaml

BIN = Path(sys.executable).parent
ROOT = Path(__file__).resolve().parents[2]


def ansible(command, *arguments, env=None, cwd=None, timeout=240):
    """The finished process, with its standard error merged into `stdout`."""
    return subprocess.run(
        [BIN / command, *map(str, arguments)],
        env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", "ANSIBLE_NOCOLOR": "1", **(env or {})},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
    )


def write_play(folder, tasks, **keywords):
    path = folder / "play.yml"
    path.write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, **keywords, "tasks": tasks}]))
    return path


def play(playbook, *arguments, **how):
    """The output of a playbook that must succeed."""
    finished = ansible("ansible-playbook", playbook, *arguments, **how)
    assert finished.returncode == 0, finished.stdout
    return finished.stdout
