"""The package as strangers get it: from the wheel or a git address, outside the checkout."""

import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder
from nbformat.v4 import new_notebook

from tests.install.environments import Environment, with_requirements
from tools.notebooks import ROOT, place_setup_cell
from tools.setup_cell import setup_source

SHIPPED = dict(re.findall(r"(\S+)==(.+)", (ROOT / "requirements-colab.txt").read_text()))
# The rest are too large to fetch on every run; the weekly job has them.
COLAB = {name: SHIPPED[name] for name in ("anywidget", "ipywidgets", "numpy")}
CHAPTER = ROOT / "book/cost-matrices.ipynb"
ATLAS_IN_WHEEL = "losses/widgets/atlas.csv"
# Stands in for Colab's upload dialog, with a reader who picks the wheel.
UPLOAD = """
import shutil, sys, types
sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab.files"] = types.SimpleNamespace(upload=lambda: shutil.copy({!r}, "."))
"""
USE = """
import losses
from losses import lab, widgets
print(losses.focal.__file__, widgets.AtlasExplorer(), len(lab.load_health().labels))
print(len(lab.load_eyes().labels), "photographs")
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return Path(next(WheelBuilder(str(ROOT)).build(directory=tmp_path_factory.mktemp("dist"))))


@pytest.fixture(scope="module")
def colab_versions(tmp_path_factory):
    extras = [
        "beautifulsoup4",
        "clevercsv",
        "jinja2",
        "joblib",
        "openpyxl",
        "plotnine",
        "pooch",
        "scikit-learn",
        "tqdm",
    ]
    borrowed = with_requirements("torch", "ipykernel", "nbclient", *extras) - COLAB.keys()
    environment = Environment(tmp_path_factory.mktemp("colab"), borrowed)
    environment.download(*(f"{name}=={version}" for name, version in COLAB.items()))
    return environment


@pytest.fixture
def colab(colab_versions):
    torch = colab_versions.versions("torch")
    yield colab_versions
    assert colab_versions.versions("torch", *COLAB) == [*torch, *COLAB.values()]
    colab_versions.run("-m", "pip", "uninstall", "--yes", "losses-book")
    for wheel in colab_versions.folder.glob("*.whl"):
        wheel.unlink()


def test_the_wheel_holds_the_whole_package(wheel):
    files = [p for p in (ROOT / "losses").rglob("*") if p.is_file() and p.suffix != ".pyc"]
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    assert packed == {file.relative_to(ROOT).as_posix() for file in files} | {ATLAS_IN_WHEEL}
    assert "losses/py.typed" in packed


def test_the_core_needs_only_torch_and_numpy(tmp_path, wheel):
    environment = Environment(tmp_path, with_requirements("torch", "numpy"))
    environment.run("-m", "pip", "install", "--no-index", wheel)
    call = "losses.FocalLoss(gamma=0)(torch.ones(1, 2), torch.eye(1, 2))"
    use = f"import losses, torch; print({call})"
    assert "0.6931" in environment.run("-c", use).stdout
    for extra in ("widgets", "lab"):
        error = environment.run("-c", f"import losses.{extra}", check=False).stderr
        assert f'pip install ".[{extra}]"' in error


def test_a_chapter_installs_from_a_git_address_and_runs(tmp_path, colab):
    shutil.copytree(ROOT / "losses", tmp_path / "losses")
    (tmp_path / "book").mkdir()
    for name in ("pyproject.toml", "README.md", ".gitignore", "book/atlas.csv"):
        shutil.copy(ROOT / name, tmp_path / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    commit = [*author, "commit", "--no-gpg-sign", "-m", "Test"]
    # The package is on another branch than the one that a clone would get.
    empty, branch = [*commit, "--allow-empty"], ["switch", "--create", "stable"]
    for command in (["init"], empty, branch, ["add", "."], commit, ["switch", "-"]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True, capture_output=True)

    notebook = nbformat.read(CHAPTER, as_version=4)
    place_setup_cell(notebook, f"{tmp_path.as_uri()}@stable")
    notebook.cells.append(
        nbformat.v4.new_code_cell(f"{USE}assert {str(colab.folder)!r} in losses.__file__")
    )
    nbformat.write(notebook, colab.folder / CHAPTER.name)
    colab.run("-c", f"from nbclient.cli import main; main([{CHAPTER.name!r}])")


def test_without_an_address_the_cell_asks_for_the_wheel(colab, wheel):
    def run(cell):
        return colab.run("-m", "IPython", "-c", cell).stdout

    (colab.folder / "losses").mkdir(exist_ok=True)  # where a reader keeps training curves
    cell = setup_source(new_notebook(), "")
    assert f"This needs {wheel.name}" in run(cell)
    output = run(UPLOAD.format(str(wheel)) + cell + USE)
    assert str(colab.folder / "venv") in output
    assert "1600 photographs" in output

    # Once installed it does nothing: an address that leads nowhere goes unused.
    assert run(setup_source(new_notebook(), (colab.folder / "nowhere").as_uri())) == ""
