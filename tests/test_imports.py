"""Imports run one way, so that each part can be read knowing only the parts below it."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "losses"
MAY_IMPORT = {
    "core": set(),
    "widgets": set(),
    "plots": set(),
    "_reading": set(),
    "_data": {"_reading"},
    "_scoring": {"_reading"},
    "_training": {"_data"},
    "_images": {"_training", "_data", "_reading"},
    "_policy": {"_scoring", "_reading"},
    "_verdict": {"_policy", "_scoring", "_reading", "plots"},
    "_review": {"_verdict", "_policy", "_scoring", "_reading"},
    "_compare": {"_verdict", "_policy", "_training", "_scoring", "_data", "_reading"},
}


def part_of(module):
    """``losses.lab._data.table`` is in ``_data``, and ``losses.focal`` in ``core``."""
    found = re.match(r"losses\.(?:lab\.(\w+)|(widgets|lab)\b)", module)
    return found[1] or found[2] if found else "core"


def imports(path):
    """Every name that a file imports from the package, in full."""
    here = path.relative_to(PACKAGE.parent).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = here[: len(here) - node.level + 1] if node.level else ()
            module = ".".join([*start, *filter(None, [node.module])])
            yield from (f"{module}.{alias.name}" for alias in node.names)


def files_by_part():
    parts = {}
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        parts.setdefault(part_of(module), []).append(path)
    return parts


def test_every_part_has_its_place():
    assert files_by_part().keys() == {*MAY_IMPORT, "__init__", "_old_names"}


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_from_below(part):
    allowed = {"core", part, *MAY_IMPORT[part]}
    upward = [
        f"{path.name} imports {name}"
        for path in files_by_part()[part]
        for name in imports(path)
        if part_of(name) not in allowed
    ]
    assert upward == []
