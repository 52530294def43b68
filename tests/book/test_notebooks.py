"""What nbval cannot see in the stored notebooks."""

import copy
import re

import nbformat
import pytest
from pybtex.database import parse_file

from tools.notebooks import (
    FOLDED,
    ROOT,
    all_notebooks,
    tags,
    text_outputs,
    tidy,
)
from tools.refresh import SEED_LINE, failed_claims
from tools.setup_cell import extras_of, git_address, setup_source

PAGES = [*all_notebooks(), *sorted(ROOT.glob("book/**/*.md"))]
CHAPTERS = [path for path in sorted(ROOT.glob("book/*.ipynb")) if path.stem != "index"]
USES_OF_EXTRAS = {
    "photo": r"(from|import) skimage",
    "recipes": r"(from|import) (lightgbm|skorch|xgboost)",
}
each_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
each_notebook = pytest.mark.parametrize("path", all_notebooks(), ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


def prose(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    return "\n".join(cell.source for cell in cells(path, "markdown"))


def shows_something(cell):
    hidden = {"hide-cell", "remove-cell", "remove-output"}
    return bool(cell.get("outputs")) and not tags(cell) & hidden


def is_widget(cell):
    return "lw-placeholder" in str(cell.get("outputs"))


def is_figure(cell):
    """A picture or a widget. One inside a solution has its words before it."""
    picture = any(kind.startswith("image/") for kind in kinds_of_output(cell))
    return shows_something(cell) and (picture or is_widget(cell)) and "solution" not in tags(cell)


def kinds_of_output(cell):
    return {kind for output in cell.get("outputs", []) for kind in output.get("data", {})}


def assert_run_in_order(path):
    counts = [cell.execution_count for cell in cells(path, "code")]
    assert counts == list(range(1, len(counts) + 1)), f"run `make refresh` on {path.name}"


@each_notebook
def test_every_cell_was_run_in_order(path):
    assert_run_in_order(path)


@each_notebook
def test_outputs_are_stored_as_refresh_leaves_them(path):
    stored = nbformat.read(path, as_version=4)
    tidied = copy.deepcopy(stored)
    tidy(tidied)
    assert stored == tidied, f"run `make refresh` on {path.name}"


@each_notebook
def test_no_stored_output_names_a_folder_of_the_machine_that_ran_it(path):
    shown = "\n".join(map(text_outputs, cells(path, "code")))
    assert not re.findall(r"(?<![\w:/.])/[\w.-]+/[\w.-]+/\S*|\b[A-Z]:\\\S+|ipykernel_\d+", shown)


@each_notebook
def test_photographs_are_stored_as_jpeg(path):
    for cell in cells(path, "code"):
        assert ("image/jpeg" in kinds_of_output(cell)) == ("photograph" in tags(cell))


@each_notebook
def test_the_first_code_is_the_folded_setup_cell(path):
    notebook, first = nbformat.read(path, as_version=4), cells(path, "code")[0]
    assert first.source == setup_source(notebook, git_address()), "run `make book`"
    assert first.metadata.jupyter.source_hidden


@each_notebook
def test_figures_have_alt_text(path):
    for cell in cells(path, "code"):
        if any(kind.startswith("image/") for kind in kinds_of_output(cell)):
            alt = cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "")
            assert len(alt.split()) >= 10, f"say what this figure finds:\n{cell.source}"


@each_notebook
def test_results_that_are_not_compared_are_checked_there_or_in_the_next_cell(path):
    code = cells(path, "code")
    for index, cell in enumerate(code):
        if "training" in tags(cell) and cell.outputs:
            nearby = "\n".join(cell.source for cell in code[index : index + 2])
            assert re.search(r"assert|claim\(", nearby), f"nothing checks:\n{cell.source}"


@each_chapter
def test_a_chapter_that_trains_can_be_run_under_another_seed(path):
    code = cells(path, "code")
    if any("training" in tags(cell) for cell in code):
        assert sum(len(SEED_LINE.findall(cell.source)) for cell in code) == 1


@each_notebook
def test_the_metadata_asks_colab_for_what_the_code_uses(path):
    notebook = nbformat.read(path, as_version=4)
    code = "\n".join(cell.source for cell in cells(path, "code"))
    needed = {extra for extra, use in USES_OF_EXTRAS.items() if re.search(use, code)}
    assert needed <= set(extras_of(notebook))
    if re.search(r"Conv2d\(", code) and path in CHAPTERS:
        assert notebook.metadata.get("accelerator") == "GPU"


@each_notebook
def test_no_stored_output_disagrees_with_the_text(path):
    assert not failed_claims(nbformat.read(path, as_version=4))


@each_notebook
def test_every_figure_is_followed_by_its_caption(path):
    """Only cells that show nothing, such as folded checks, may come between the two."""
    waiting = []
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown" or shows_something(cell):
            assert not waiting or cell.source.startswith("**Figure.** "), waiting
            waiting = [f"no caption follows:\n{cell.source}"] if is_figure(cell) else []
    assert not waiting


@each_chapter
def test_a_chapter_ends_with_three_things_to_remember(path):
    _, found, rest = prose(path).partition("\n## Three things to remember\n")
    assert found
    summary, *later = re.split(r"^## ", rest, flags=re.M)
    assert len(re.findall(r"^(?:\d\.|[-*]) ", summary, re.M)) == 3
    assert [section.partition("\n")[0] for section in later] in ([], ["Exercises"])


@each_notebook
def test_no_code_shows_between_a_guess_and_its_widget(path):
    in_the_way = None
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            if re.search(r"\*\*[^*\n]*\bguess\b", cell.source, re.I):
                in_the_way = []
        elif in_the_way is not None:
            in_the_way += [] if tags(cell) & FOLDED else [cell.source]
            if shows_something(cell):
                assert not (is_widget(cell) and in_the_way), in_the_way
                in_the_way = None


@each_notebook
def test_text_needs_no_sphinx(path):
    assert not re.findall(r"(?:```|:::)\{\w+.*|\{[\w:-]+\}`|\[@\w+\]|^\(.+\)=$", prose(path), re.M)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_citations_agree_with_the_bibliography(path):
    entries = parse_file(ROOT / "book/references.bib").entries.values()
    by_url = {entry.fields.get("url"): entry for entry in entries}
    for text, year, url in re.findall(r"\[([^]]+?),? \(?(\d{4})\)?\]\((http[^)]+)\)", prose(path)):
        assert url in by_url, f"{text} ({year}) is not in references.bib"
        assert by_url[url].fields["year"] == year
        assert by_url[url].persons["author"][0].last_names[-1].strip("{}") in text


@pytest.mark.parametrize("path", [*PAGES, ROOT / "README.md"], ids=lambda path: path.stem)
def test_nobody_is_sent_to_a_strangers_package(path):
    text = path.read_text(encoding="utf-8")
    assert not re.findall(r"pip install\W+losses(?:-book)?(?![\w-])(?!\S* @)", text)
