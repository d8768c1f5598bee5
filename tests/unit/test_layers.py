"""Who may import whom."""

import ast
import sys

import pytest

from tests.support.playbooks import ROOT

UTILS = ROOT / "plugins" / "module_utils"
CLOUDS = sorted(path.parent.name for path in UTILS.glob("*/connection.py"))


def imported_by(package):
    """The outside libraries and the sibling packages that a package's files import."""
    files = list((UTILS / package).rglob("*.py"))
    assert files
    names = set()
    for file in files:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not 0 < node.level < len(file.relative_to(UTILS).parts):
                names |= {node.module} if node.module else {alias.name for alias in node.names}
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names


def test_the_engine_imports_only_the_standard_library():
    assert imported_by("_engine") == set()


@pytest.mark.parametrize("cloud", CLOUDS)
def test_a_cloud_imports_no_other_cloud(cloud):
    assert {name for name in imported_by(cloud) if name.startswith("_")} == {"_engine", "_task"}
