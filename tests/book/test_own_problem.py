"""A reader pastes what "Copy arguments" gives into a chapter's own call, and runs on.

The cells run in this process, with training cut to one epoch or step and no figure drawn.
"""

import ast
import json
from functools import cache, partial

import matplotlib
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
import torch
from IPython.core.inputtransformer2 import TransformerManager

from losses import lab, widgets
from losses.widgets._traits import Matrix
from tools.notebooks import ROOT

GRADES = ["none", "très léger", 'so-called "mild"', "$5 or $6", "<b>worst"]
TABLE_OF = {
    name: trait
    for name in widgets.__all__
    for trait, kind in vars(getattr(widgets, name)).items()
    if isinstance(kind, Matrix)
}
# How many grades, and whether they have names. Two widgets have data that limit the number.
SHAPES = [(2, True), (3, True), (5, True), (8, False)]
SHAPES_OF = {"Playground": [(3, True), (5, False)], "EyesExplorer": [(5, True)]}


def parsed_cells(chapter):
    notebook = nbformat.read(ROOT / f"book/{chapter}.ipynb", as_version=4)
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    return [ast.parse(TransformerManager().transform_cell(source)) for source in sources]


def shown_call(cell):
    """The statement that makes a widget with a table to edit, if the cell has one."""
    for statement in cell.body:
        call = getattr(statement, "value", None)
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) in TABLE_OF:
            return statement
    return None


WIDGET_OF = {
    path.stem: statement.value.func.id
    for path in sorted(ROOT.glob("book/*.ipynb"))
    for statement in filter(None, map(shown_call, parsed_cells(path.stem)))
}
PROBLEMS = [
    (chapter, size, named)
    for chapter, widget in WIDGET_OF.items()
    for size, named in SHAPES_OF.get(widget, SHAPES)
]


def own_table(trait, size):
    """Whole numbers with no symmetry: costs in the thousands, or counts with many zeros."""
    if trait == "counts":
        return (40 * np.eye(size) + 9 * np.eye(size, k=1)).astype(int).tolist()
    under = np.subtract.outer(range(size), range(size))
    return np.where(under > 0, 15_000 * under, -88 * under).tolist()


def run_with(chapter, arguments):
    """Put the arguments in the widget's call, run the chapter, and return its variables."""
    pasted = ast.parse(f"widget({arguments})").body[0].value.keywords
    cells = parsed_cells(chapter)
    last, statement = next((i, s) for i, s in enumerate(map(shown_call, cells)) if s)
    call, names = statement.value, {keyword.arg for keyword in pasted}
    replaced = names | {"class_names"}
    call.keywords = [old for old in call.keywords if old.arg not in replaced] + pasted
    if not isinstance(statement, ast.Assign):  # no later cell can see a widget that has no name
        cells = cells[: last + 1]
    variables = {}
    for cell in cells:
        exec(compile(cell, chapter, "exec"), variables)
        if "STEPS" in variables:  # of a chapter that has a training loop of its own
            variables["STEPS"] = 1
    return variables


@cache
def few_diamonds(load=lab.load_diamonds):
    table, rows = load(), slice(None, None, 10)
    return lab.Table(table.features[rows], table.labels[rows], table.grades, table.groups[rows])


@pytest.fixture(autouse=True)
def as_a_hurried_reader(monkeypatch):
    monkeypatch.delenv("LOSSES_STRICT", raising=False)
    monkeypatch.setattr(lab, "fit", partial(lab.fit, epochs=1))
    monkeypatch.setattr(lab, "load_diamonds", few_diamonds)
    monkeypatch.setattr(plt, "show", partial(plt.close, "all"))
    monkeypatch.setattr(torch, "set_printoptions", lambda **options: None)  # it would stay set
    with matplotlib.rc_context():
        yield


def test_the_chapters_with_such_a_widget_are_found():
    assert {"cost-matrices", "observers", "playground", "your-predictions"} <= set(WIDGET_OF)


@pytest.mark.parametrize(("chapter", "size", "named"), PROBLEMS)
def test_a_readers_problem_runs_through_the_chapter(chapter, size, named):
    trait = TABLE_OF[WIDGET_OF[chapter]]
    names = f", class_names={json.dumps(GRADES[:size])}" if named else ""
    run_with(chapter, f"{trait}={own_table(trait, size)}{names}")


def test_later_cells_use_the_readers_costs(capsys):
    found = run_with("cost-matrices", 'M=[[0, 1], [88, 0]], class_names=["well", "ill"]')
    assert found["cost_loss"].tolist() == pytest.approx([88, 0], abs=0.01)
    assert "differs from the text: the editor holds" in capsys.readouterr().out


def test_later_cells_use_the_readers_counts(capsys):
    found = run_with("observers", "counts=[[90, 10], [30, 70]]")
    assert found["what_it_implies"][0].tolist() == [0.75, 0.25]
    assert "differs from the text: the counts are" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("chapter", "arguments", "claim"),
    [
        ("cost-matrices", "M=[[0, 1, 4], [1, 0, 1], [5, 1, 0]]", "the editor holds"),
        ("observers", "counts=[[90, 10], [30, 70]]", "the counts are"),
    ],
)
def test_under_the_tests_only_the_books_own_problem_passes(chapter, arguments, claim, monkeypatch):
    monkeypatch.setenv("LOSSES_STRICT", "1")
    with pytest.raises(AssertionError, match=claim):
        run_with(chapter, arguments)
