"""`make bench`, or `make bench BENCH="queue tofu"` for some of the cases. Prints a Markdown table. Linux only."""

import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from converge_sandbox.sandbox import Sandbox
from tests.benchmarks.bench import PEERS, Bench, install_peers
from tests.benchmarks.cases import CASES

COLUMNS = ["Case", "Wall ratio", "CPU ratio", "Wall s", "CPU s", "All processes, MB", "Largest, MB", "API calls"]


def row(label, ours, other):
    ratios = [f"{getattr(other, name) / getattr(ours, name):.1f}x" if other else "" for name in ("wall", "cpu")]
    formats = {"wall": ".1f", "cpu": ".1f", "memory": ".0f", "largest": ".0f", "calls": ".0f"}
    sides = [ours, other] if other else [ours]
    return [
        label,
        *ratios,
        *(" / ".join(f"{getattr(side, n):{spec}}" for side in sides) for n, spec in formats.items()),
    ]


def show(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main(names):
    if unknown := set(names) - CASES.keys():
        sys.exit(f"There is no case {', '.join(unknown)}; there are {', '.join(CASES)}.")
    install_peers()
    versions = ", ".join(f"{package} {version(package)}" for package in ("ansible-core", "boto3"))
    print(f"Python {sys.version.split()[0]}, {versions}, {PEERS}, {os.cpu_count()} cores. Pairs are ours / theirs.\n")
    show(COLUMNS)
    show(["---"] * len(COLUMNS))
    with Sandbox() as sandbox, tempfile.TemporaryDirectory() as folder:
        environment = sandbox.environment(os.environ)
        os.environ.clear()
        os.environ.update(environment)
        for name in names:
            sandbox.reset()
            for cells in CASES[name](Bench(sandbox, Path(folder))):
                show(row(*cells))


main(sys.argv[1:] or list(CASES))
