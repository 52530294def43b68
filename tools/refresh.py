"""Run notebooks and store their outputs: ``python -m tools.refresh [notebook ...]``."""

import argparse
import base64
import os
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from tools.notebooks import all_notebooks, place_setup_cell, tags, text_outputs, tidy
from tools.setup_cell import git_address

SEED_LINE = re.compile(r"^SEED = 0\b", re.MULTILINE)
CLAIM_NOTE = re.compile(r"this run differs from the text: (.*)")  # printed by the set-up cell


def run(notebook: NotebookNode, folder: Path, *, strict: bool) -> None:
    """Run every cell. A failed ``claim`` is an error if ``strict``, and otherwise a note."""
    place_setup_cell(notebook, git_address())
    NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=None,
        coalesce_streams=True,
        store_widget_state=False,
        resources={"metadata": {"path": str(folder)}},
    ).execute(env={**os.environ, "LOSSES_STRICT": "1" if strict else ""})


def refresh(path: Path) -> None:
    """Run one notebook and rewrite it. If a cell fails, the file stays as it was."""
    notebook = nbformat.read(path, as_version=4)
    run(notebook, path.parent, strict=True)
    tidy(notebook)
    nbformat.write(notebook, path)
    for cell in notebook.cells:
        if "headline" in tags(cell):  # the README and the index show this figure too
            (png,) = (o.data["image/png"] for o in cell.outputs if "image/png" in o.get("data", {}))
            path.with_name("headline.png").write_bytes(base64.b64decode(png))


def failed_claims(notebook: NotebookNode) -> list[str]:
    return [text for cell in notebook.cells for text in CLAIM_NOTE.findall(text_outputs(cell))]


def try_seed(path: Path, seed: int) -> list[str]:
    """Run a notebook with another seed and print its outputs. Return whatever failed."""
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    lines = sum(len(SEED_LINE.findall(cell.source)) for cell in code)
    if lines != 1:
        return [f"it needs exactly one line `SEED = 0`, and has {lines}"]
    for cell in code:
        cell.source = SEED_LINE.sub(f"SEED = {seed}", cell.source)
        cell.outputs = []
    errors = []
    try:
        run(notebook, path.parent, strict=False)
    except CellExecutionError as error:
        errors.append(f"the run stopped early. {error}")
    for cell in code:
        if text := text_outputs(cell):
            print(f"--- [{cell.execution_count}] {cell.source.splitlines()[0]}\n{text}")
    return failed_claims(notebook) + errors


def try_seeds(paths: list[Path], seeds: list[int]) -> None:
    failures = []
    for path in paths:
        for seed in seeds:
            print(f"=== {path.name}, seed {seed}", flush=True)
            failures += [f"FAILED {path.name}, seed {seed}: {why}" for why in try_seed(path, seed)]
    if failures:
        sys.exit("\n".join(failures))
    print(f"No claim failed in {len(paths) * len(seeds)} run(s).")


def has_seed(path: Path) -> bool:
    return any(SEED_LINE.search(cell.source) for cell in nbformat.read(path, as_version=4).cells)


def update_setup_cell(path: Path) -> None:
    """Make the set-up cell follow ``_config.yml``, and touch nothing else."""
    notebook = nbformat.read(path, as_version=4)
    before = [cell.source for cell in notebook.cells]
    place_setup_cell(notebook, git_address())
    if [cell.source for cell in notebook.cells] != before:
        nbformat.write(notebook, path)
        print(f"{path.name}: its set-up cell was updated; commit it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: all of the book's")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--setup-only", action="store_true", help="only update the set-up cells")
    mode.add_argument(
        "--seed",
        type=int,
        action="append",
        help="run with this in place of `SEED = 0`, store nothing, and print the outputs and "
        "the claims that fail; may be repeated",
    )
    arguments = parser.parse_args()
    if arguments.seed:
        try_seeds(arguments.notebooks or list(filter(has_seed, all_notebooks())), arguments.seed)
        return
    for path in arguments.notebooks or all_notebooks():
        if arguments.setup_only:
            update_setup_cell(path)
        else:
            print(f"Running {path.name}", flush=True)
            refresh(path)


if __name__ == "__main__":
    main()
