"""Measures a whole command: its time, its processes' CPU and memory, and the API calls that it makes."""

import os
import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figures:
    wall: float
    cpu: float
    memory: float
    """MB, at the peak, of all the processes together, with pages that they share counted once."""
    largest: float
    """MB, at the peak, resident in the largest process."""
    calls: int


def measure(command, environment, sandbox, cwd=None):
    """The figures and the output of a command that must succeed."""
    sandbox.traffic.clear()
    samples, finished = [(0, 0)], threading.Event()
    with tempfile.TemporaryFile("w+") as log:
        start = time.monotonic()
        process = subprocess.Popen(command, env=environment, cwd=cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

        def watch():
            while not finished.wait(0.1):
                sizes = [_sizes(pid) for pid in _tree(process.pid)]
                samples.append((sum(size["Pss"] for size in sizes), max(size["Rss"] for size in sizes)))

        watcher = threading.Thread(target=watch)
        watcher.start()
        _pid, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - start
        finished.set()
        watcher.join()
        log.seek(0)
        output = log.read()
    assert status == 0, output
    memory, largest = (max(column) / 1024 for column in zip(*samples, strict=True))
    return Figures(wall, usage.ru_utime + usage.ru_stime, memory, largest, len(sandbox.traffic.calls)), output


def median(runs):
    return Figures(*(statistics.median(column) for column in zip(*map(astuple, runs), strict=True)))


def _tree(root):
    children = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It ended meanwhile.
            parent = int((process / "stat").read_text().rpartition(")")[2].split()[1])
            children.setdefault(parent, []).append(int(process.name))
    tree = [root]
    for pid in tree:
        tree += children.get(pid, [])
    return tree


def _sizes(pid):
    sizes = {"Pss": 0, "Rss": 0}
    with suppress(OSError):
        lines = [line.split() for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()]
        sizes |= {line[0][:-1]: int(line[1]) for line in lines if line[0] in ("Pss:", "Rss:")}
    return sizes
