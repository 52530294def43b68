"""The built book: its links, its downloads and the buttons that depend on ``repository.url``."""

import functools
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup

from book._ext.live_widgets import page_script
from losses.widgets._base import stylesheet
from tests.browser.chromium import book_folder
from tools.notebooks import ROOT, all_notebooks

HTML = book_folder()
CHAPTERS = "cost-matrices focal-loss guide index observers ordinal playground probabilities"
CHAPTERS += " regularisation retinopathy which-loss"
REFERENCE = "api compare conventions differences files numerics recipes references running speed"
REFERENCE += " widgets"
RELEASED_PAGES = [
    *("index", "genindex", "py-modindex", "search"),
    *(f"book/{name}" for name in CHAPTERS.split()),
    *(f"book/reference/{name}" for name in REFERENCE.split()),
]


@functools.cache
def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@functools.cache
def anchors(path):
    return {element["id"] for element in parse(path).find_all(id=True)}


@pytest.fixture(scope="module")
def pages():
    found = sorted(HTML.glob("book/**/*.html"))
    assert found, "build the book first: make book"
    return found


def test_internal_links_lead_somewhere(pages):
    dead = []
    for page in pages:
        for element in parse(page).select("a[href], img[src], script[src], link[href]"):
            link = urlsplit(element.get("href", element.get("src")))
            if link.scheme:
                continue
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            anchor = unquote(link.fragment)
            if not target.is_file() or (anchor and anchor not in anchors(target)):
                dead.append((page.name, link.geturl()))
    assert not dead


def test_the_wheel_and_every_notebook_are_offered():
    links = parse(HTML / "book/reference/running.html").select("article a.download")
    wheel, *notebooks = [link["href"].rpartition("/")[2] for link in links]
    assert Path(wheel).match("losses_book-*-any.whl")
    assert sorted(notebooks) == sorted(path.name for path in all_notebooks())


def test_solutions_hold_their_code_and_nothing_more(pages):
    solutions = [cell for page in pages for cell in parse(page).select(".cell.tag_solution")]
    assert solutions
    for cell in solutions:
        assert cell.parent.name == "details"
        assert not cell.parent.has_attr("open")
        assert not cell.parent.select("h2, h3, details:not([class])")


def test_a_folds_label_is_its_cells_title_as_written():
    labels = {p.get_text() for p in parse(HTML / "book/regularisation.html").select("summary p")}
    assert "Code: Check it against the package's defaults" in labels


@pytest.mark.parametrize("address", RELEASED_PAGES)
def test_a_released_address_still_works(address):
    assert (HTML / f"{address}.html").is_file()


def test_the_pages_script_and_styles_are_those_of_the_real_package():
    static = HTML / "_static"
    script = (static / "live-widgets-GammaExplorer.js").read_text(encoding="utf-8")
    assert script == page_script(["GammaExplorer"])
    assert (static / "live-widgets.css").read_text(encoding="utf-8").startswith(stylesheet())


@pytest.mark.parametrize("url", ["", "https://github.com/owner/name"])
def test_one_setting_drives_buttons_and_setup_cell(tmp_path, url):
    for folder in ("book/_ext", "losses", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("book/references.bib", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "book/page.ipynb").write_text(
        '{"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": {"name": "python3",'
        '"display_name": "Python 3"}}, "cells": [{"cell_type": "markdown", "id": "a",'
        '"metadata": {}, "source": "# A page"}]}'
    )
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/page\n")
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    config["repository"] = {"branch": "stable"} | ({"url": url} if url else {})
    (tmp_path / "_config.yml").write_text(yaml.safe_dump(config, sort_keys=False))

    run = functools.partial(subprocess.run, cwd=tmp_path, check=True)
    run([sys.executable, "-m", "tools.refresh", "--setup-only"])
    run([Path(sys.executable).with_name("jupyter-book"), "build", "--quiet", "."])

    page = parse(tmp_path / "_build/html/book/page.html")
    outside = {a["href"] for a in page.select(".article-header-buttons a[href^=http]")}
    colab = "https://colab.research.google.com/github/owner/name/blob/stable/book/page.ipynb"
    assert outside == ({url, f"{url}/blob/stable/book/page.ipynb?plain=1", colab} if url else set())
    offered = nbformat.read(tmp_path / "_build/html/_sources/book/page.ipynb", as_version=4)
    assert (f'git+{url}@stable"' if url else ".whl") in offered.cells[1].source
