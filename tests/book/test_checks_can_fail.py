"""The notebook checks on a small notebook: right, then with a changed number, then never run."""

import subprocess
import sys

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from tests.book.test_notebooks import assert_run_in_order
from tools.notebooks import ROOT
from tools.refresh import refresh, try_seed

WIDGET = "from losses.widgets import GammaExplorer\nGammaExplorer()"
PROGRESS = """import tqdm.auto, warnings
for _ in tqdm.auto.trange(3): pass
for _ in tqdm.tqdm(iter("ab"), "no total"): pass
for _ in tqdm.trange(2):
    for _ in tqdm.trange(2, leave=False): pass
    warnings.warn("too few rows")"""


def write(path, *sources):
    cells = [nbformat.v4.new_markdown_cell("# A page"), *map(nbformat.v4.new_code_cell, sources)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    return path


def nbval(path):
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", path.name]
    command += ["--nbval-sanitize-with", ROOT / "tools/nbval.cfg"]
    return subprocess.run(command, cwd=path.parent, capture_output=True, text=True)


def test_a_changed_number_or_warning_fails(tmp_path):
    path = write(tmp_path / "page.ipynb", "print(1 / 8)", "import warnings\nwarnings.warn('few')")
    refresh(path)
    assert nbval(path).returncode == 0
    path.write_text(path.read_text().replace("0.125", "0.126").replace(": few", ": many"))
    result = nbval(path)
    assert result.returncode == 1
    assert "0.126" in result.stdout
    assert "UserWarning: many" in result.stdout


def test_a_cell_that_was_never_run_fails(tmp_path):
    with pytest.raises(AssertionError, match="make refresh"):
        assert_run_in_order(write(tmp_path / "page.ipynb", "print(1 / 8)"))


def test_two_refreshes_give_the_same_bytes(tmp_path):
    path = write(tmp_path / "page.ipynb", WIDGET, PROGRESS)
    refresh(path)
    first = path.read_bytes()
    refresh(path)
    assert path.read_bytes() == first
    assert b"text/html" in first
    assert b"widget-view" not in first
    (stored,) = nbformat.read(path, as_version=4).cells[-1].outputs
    assert (stored.name, stored.text) == ("stderr", "UserWarning: too few rows\n")


def test_another_seed_lists_every_failed_claim_and_stores_nothing(tmp_path, capsys):
    claims = "claim(SEED == 0, 'lucky')\nclaim(SEED < 9, 'sound')\nclaim(SEED < 2, 'weak')"
    path = write(tmp_path / "page.ipynb", "SEED = 0  # of everything\nSEED * 7", claims, "1 / 0")
    before = path.read_bytes()
    *failed, error = try_seed(path, 3)
    assert failed == ["lucky", "weak"]
    assert "ZeroDivisionError" in error
    assert "\n21\n" in capsys.readouterr().out
    assert path.read_bytes() == before


def test_another_seed_needs_a_line_to_change(tmp_path):
    assert "exactly one line" in try_seed(write(tmp_path / "page.ipynb", "seed = 0"), 1)[0]


def test_a_refresh_stops_at_a_failed_claim(tmp_path, monkeypatch):
    monkeypatch.delenv("LOSSES_STRICT", raising=False)
    with pytest.raises(CellExecutionError, match=r"AssertionError.*: lucky"):
        refresh(write(tmp_path / "page.ipynb", "claim(False, 'lucky')"))
