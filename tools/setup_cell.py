"""The source of a notebook's first cell, which installs the package and defines ``claim``."""

import tomllib
from pathlib import Path

import yaml
from nbformat import NotebookNode

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

FROM_GIT = """\
# @title Set-up: run this cell first. It installs the package if need be
import os
from importlib import metadata

if not any(metadata.distributions(name="losses-book")):
    %pip install -q "losses-book[{extras}] @ git+{address}"
"""
FROM_WHEEL = """\
# @title Set-up: run this cell first. It installs the package if need be
import os
import sys
from importlib import import_module, metadata

if not any(metadata.distributions(name="losses-book")):
    wheel = "losses_book-{version}-py3-none-any.whl"
    print(f"This needs {{wheel}}, from the page 'Running the book'.")
    if "google.colab" in sys.modules and not os.path.exists(wheel):
        import_module("google.colab.files").upload()
    %pip install -q "{{wheel}}[{extras}]"
"""
CLAIM = '''

def claim(holds, text):
    """Check a sentence of the text that depends on inputs or on training."""
    if not holds:
        assert not os.environ.get("LOSSES_STRICT"), text
        print(f"Inputs and luck vary; this run differs from the text: {text}")'''


def git_address() -> str:
    """The book's repository and branch as pip names them, or nothing if it has no address."""
    settings = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))["repository"]
    url = (settings.get("url") or "").removesuffix("/")
    return url and f"{url}@{settings['branch']}"


def extras_of(notebook: NotebookNode) -> list[str]:
    """The extras that every chapter needs, and those in the metadata's ``losses.extras``."""
    own = notebook.metadata.get("losses", {}).get("extras", [])
    known = list(PROJECT["optional-dependencies"])
    if not isinstance(own, list) or not set(own) <= set(known):
        raise ValueError(f"losses.extras must be a list of names from {known}, not {own!r}")
    return list(dict.fromkeys(["widgets", "lab", *own]))


def setup_source(notebook: NotebookNode, address: str) -> str:
    """The cell that installs from a git address or, without one, from the book's wheel."""
    address = address.replace("file:///", "file://localhost/")  # older pips want a host
    extras = ",".join(extras_of(notebook))
    install = FROM_GIT if address else FROM_WHEEL
    return install.format(extras=extras, address=address, version=PROJECT["version"]) + CLAIM
