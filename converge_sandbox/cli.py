"""The converge-sandbox command."""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import threading

from .sandbox import Sandbox

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="converge-sandbox", description="Run a command against AWS, Compute Engine and Scaleway on loopback."
    )
    parser.add_argument("--latency", type=int, default=0, metavar="MS", help="delay every API call by MS milliseconds")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="without one, print the settings and keep serving")
    arguments = parser.parse_args()
    if arguments.latency < 0:
        parser.error("--latency cannot be negative")
    command = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    with Sandbox(arguments.latency / 1000) as sandbox:
        return run(command, sandbox) if command else serve(sandbox)


def run(command: list[str], sandbox: Sandbox) -> int:
    try:
        process = subprocess.Popen(command, env=sandbox.environment(os.environ))
    except OSError as error:
        print(f"converge-sandbox: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    for stop in STOP_SIGNALS:
        signal.signal(stop, lambda number, frame: process.send_signal(number))
    status = process.wait()
    return status if status >= 0 else 128 - status  # The shell's status for death by a signal.


def serve(sandbox: Sandbox) -> int:
    stopped = threading.Event()
    for stop in STOP_SIGNALS:
        signal.signal(stop, lambda number, frame: stopped.set())
    environment = sandbox.environment(os.environ)
    for name in sorted(os.environ.keys() - environment.keys()):
        print(f"unset {name}")
    for name, value in environment.items():
        if name in sandbox.variables() or os.environ.get(name) != value:
            print(f"export {name}={shlex.quote(value)}")
    sys.stdout.flush()
    stopped.wait()
    return 0
