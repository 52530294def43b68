"""The matrix editor: typing, pasting, names, undo and links, in every widget that has one."""

import numpy as np
import pytest
from playwright.sync_api import expect

from losses.widgets import CostMatrixEditor, ObserverExplorer
from tests.browser.chromium import write_page
from tests.browser.editor import DEFAULT, NAMED, NAMES, PASTE, M, cell, copied, message, table
from tests.browser.examples import example
from tests.browser.probe import overflow, picture, press

EDITORS = {
    "CostMatrixEditor": {},
    "DecisionExplorer": {},
    "ObserverExplorer": {"counts": [[50, 4, 1], [9, 20, 2], [1, 6, 12]]},
    "Playground": {"model": "linear"},
}


@pytest.fixture(scope="module", autouse=True)
def _clipboard(context):
    context.grant_permissions(["clipboard-read", "clipboard-write"])


@pytest.mark.parametrize("name", EDITORS)
def test_a_table_is_pasted_renamed_copied_reloaded_and_never_lost(show, page, name):
    widget = show(example(name, **EDITORS[name]))
    start, drawn = table(widget), picture(widget)
    page.evaluate("(text) => navigator.clipboard.writeText(text)", NAMED)
    cell(widget, 1, 1).press("ControlOrMeta+v")
    assert table(widget) == (M, NAMES) and picture(widget) != drawn

    press(widget, "Rename grades")
    widget.get_by_label("Name of grade 1").select_text()
    page.keyboard.type("a & b")
    mine = (M, ["none", "a & b", "severe"])
    assert table(widget) == mine and "a & b" in picture(widget)
    assert copied(page, widget, "Copy table").endswith(NAMED.replace("mild", "a & b"))
    assert copied(page, widget, "Copy code") == widget.locator("code").inner_text()

    for label in [*widget.locator(".lw-presets button").all_inner_texts(), "Reset"]:
        press(widget, label)
        if table(widget) != mine:
            press(widget, "Undo")
        assert table(widget) == mine, label

    link, drawn = copied(page, widget, "Copy link"), table(widget)
    page.reload()
    assert table(widget) == drawn
    press(widget, "Reset")
    assert table(widget) == start
    page.goto(link)
    assert table(widget) == drawn


@pytest.mark.parametrize("name", EDITORS)
def test_a_half_typed_number_never_stays_in_use(show, page, name):
    widget = show(example(name, **EDITORS[name]))
    before = table(widget), picture(widget), widget.locator("code").inner_text()
    for typed, advice in ("10,000", "10000 or 10"), ("1,500", "1500 or 1.5"), ("1/3", "0.3333"):
        cell(widget, 2, 0).select_text()
        page.keyboard.type(typed)
        expect(message(widget)).to_contain_text(f"Type {advice}. It is back at")
        assert (picture(widget), widget.locator("code").inner_text()) == before[1:]
        page.keyboard.press("Tab")
        assert table(widget) == before[0]


def test_a_bad_cell_is_marked_with_its_reason(show):
    widget = show(CostMatrixEditor())
    box, before = cell(widget, 2, 0), picture(widget)
    for typed, reason in {
        "": "is empty",
        "-1": "is negative",
        "two": "is not a number",
        "0x10": "is not a number",
        "Infinity": "is not a number",
        "1/0": "is not a number. Type digits alone",
        "1 000 000": "is not a number. Type 1000000",
        "1e999": "is above",
        "15.000": "is ambiguous with a point. Type 15000 or 15",
    }.items():
        box.fill(typed)
        expect(box).to_have_attribute("aria-invalid", "true")
        expect(box).to_have_accessible_description(message(widget).inner_text())
        expect(message(widget)).to_contain_text(f"“grade 2”, column “grade 0” {reason}")
        assert picture(widget) == before
    expect(widget.get_by_role("button", name="Undo")).to_be_disabled()
    box.fill("2,5")
    expect(message(widget)).to_be_empty()
    expect(widget.locator("code")).to_contain_text("[2.5, 0.5, 0]")


def test_typing_keeps_the_digits_of_other_cells_and_is_undone_cell_by_cell(show):
    widget = show(CostMatrixEditor(M=[[0, 0.123456], [1, 0]]))
    for row, column, typed in (1, 0, "0.05"), (1, 1, "25"):
        cell(widget, row, column).clear()
        cell(widget, row, column).press_sequentially(typed)
    for label, last_row in ("Undo", "0.05, 0"), ("Undo", "1, 0"), ("Redo", "0.05, 0"):
        press(widget, label)
        expect(widget.locator("code")).to_contain_text(f"[[0, 0.123456], [{last_row}]]")


def test_counts_may_not_lose_a_whole_row_or_column(show):
    widget = show(ObserverExplorer(counts=[[5, 1], [2, 0]]))
    before = picture(widget)
    cell(widget, 1, 0).fill("0")
    expect(message(widget)).to_contain_text("Row “grade 1” is all 0")
    cell(widget, 0, 1).fill("0")
    expect(message(widget)).to_contain_text("Column “grade 1” is all 0")
    assert picture(widget) == before


def test_part_of_a_table_fills_from_its_cell_and_names_from_theirs(show):
    widget = show(CostMatrixEditor(M=M))
    cell(widget, 2, 0).evaluate(PASTE, "20\t10\n")
    cell(widget, 0, 2).evaluate(PASTE, "7\n2,5")
    press(widget, "Rename grades")
    widget.get_by_label("Name of grade 0").evaluate(PASTE, "no, none\r\nmild\r\nsevere\r\n")
    assert table(widget) == ([[0, 1, 7], [2, 0, 2.5], [20, 10, 0]], ["no, none", "mild", "severe"])
    widget.get_by_label("Name of grade 2").fill("mild")
    expect(message(widget)).to_contain_text("Give each its own name. It is back at “severe”.")


def test_grades_that_belong_to_data_are_matched_by_name_and_keep_their_number(show):
    widget = show(example("DecisionExplorer", class_names=NAMES[::-1]))
    cell(widget, 0, 0).evaluate(PASTE, NAMED)
    assert table(widget) == (np.flip(M).tolist(), NAMES[::-1])
    cell(widget, 0, 0).evaluate(PASTE, "0\t1\n5\t0")
    expect(message(widget)).to_contain_text("It has 2 grades, and this widget’s matrix has 3")


def test_a_copied_name_is_no_formula_and_comes_back_whole(show, page):
    names = ["=1+1", '"a"', "'@b"]
    widget = show(CostMatrixEditor(M=M, class_names=names))
    text = copied(page, widget, "Copy table")
    assert text.splitlines()[0].split("\t")[1:] == ["'=1+1", '"""a"""', "''@b"]
    widget = show(CostMatrixEditor())
    cell(widget, 0, 0).evaluate(PASTE, text)
    assert table(widget) == (M, names)


@pytest.mark.parametrize("kind", [CostMatrixEditor, ObserverExplorer])
def test_the_number_of_grades_changes_and_changes_back(show, kind):
    widget = show(kind(), width=390)
    cell(widget, 0, 0).evaluate(PASTE, NAMED)
    for size in 8, 2:
        widget.get_by_label("Classes").select_option(str(size))
        values, names = table(widget)
        assert len(values) == size and names[:2] == NAMES[:2] and values[1][:2] == M[1][:2]
        assert "NaN" not in picture(widget) and not overflow(widget)
        press(widget, "Undo")
        assert table(widget) == (M, NAMES)


def test_another_data_set_can_be_undone(show):
    widget = show(example("Playground", model="linear", M=M, class_names=NAMES))
    widget.get_by_label("Data set").select_option("grades")
    assert len(table(widget)[0]) == 5
    press(widget, "Undo")
    assert table(widget) == (M, NAMES)


@pytest.mark.parametrize("costs", [M, [[0, 1], [50, 0]], [[0, 1, 1], [1, 0, 1], [20, 20, 0]]])
def test_new_costs_follow_the_readers_scale(js, costs):
    grown = np.array(js("maths/resize.js", "resizeCosts", costs, len(costs) + 1))
    assert grown[:-1, :-1].tolist() == costs
    for side in grown, grown.T:
        assert side[-1, 0] > np.tril(side[:-1, :-1]).max()
        assert (np.diff(side[-1]) <= 0).all() and (side[-1, :-1] >= side[-2, :-1]).all()


def test_long_names_stay_distinguishable(show, js):
    kinds = ("very mild", "mild", "moderate", "severe")
    names = ["None", *(f"Non-proliferative, {kind}" for kind in kinds), "Proliferative", "Other"]
    widget = show(CostMatrixEditor(class_names=names), width=390)
    headings = widget.locator("th[scope=row], .lw-bar-name")
    assert headings.evaluate_all("(all) => all.every((it) => it.scrollWidth <= it.clientWidth)")
    assert js("ui/format.js", "shortNames", names, 9)[2:4] == ["…mild", "…moderate"]
    one_begins_another = ["Proliferative", "Proliferative high risk"]
    assert js("ui/format.js", "shortNames", one_begins_another, 12)[1] == "…high risk"
    for length in 4, 8, 12:
        for given in names, ["a" * 20 + "1", "a" * 20 + "2"], ["same", "same"]:
            assert len(set(js("ui/format.js", "shortNames", given, length))) == len(given)


@pytest.mark.parametrize("size", [7, 8])
def test_a_large_table_of_shares_is_not_cut_on_a_phone(show, size):
    names = [f"Non-proliferative {i}" for i in range(size)]
    counts = 1 + 500 * np.eye(size)
    cells = show(ObserverExplorer(counts=counts, class_names=names), width=390).locator("td > span")
    assert "<1%" in cells.all_inner_texts()
    assert cells.evaluate_all("(all) => all.every((it) => it.scrollWidth <= it.clientWidth)")


def test_back_and_forward_move_the_matrix_and_each_widget_has_its_own(page, tmp_path):
    page.goto(write_page(tmp_path / "page.html", CostMatrixEditor(), CostMatrixEditor()))
    first, second = page.locator(".lw").all()
    start = table(first)
    page.evaluate("location.hash = 'heading'")
    cell(second, 0, 0).evaluate(PASTE, "0\t1\n5\t0")
    cell(first, 0, 0).evaluate(PASTE, NAMED)
    edited = [(M, NAMES), ([[0, 1], [5, 0]], DEFAULT[:2])]
    for move, shown in (
        (page.go_back, [start] * 2),
        (page.go_forward, edited),
        (page.reload, edited),
    ):
        move()
        assert [table(first), table(second)] == shown


# Written at version 1. Links that readers have shared must go on working.
SHARED = (
    "?graders.cells=9_1x2_8&graders.name=well&graders.name=ill"
    "&graders.conditional=%22truth_given_label%22&graders.mix=0.75&graders.exp=2"
    "&graders.normalize=false&graders.prior=%5B0.9%2C0.1%5D&graders=1"
)


def test_a_link_brings_its_settings_or_says_why_not(show, page):
    widget = show(ObserverExplorer())
    address, start = page.url, table(widget)
    page.goto(address + SHARED)
    assert table(widget) == ([[9, 1], [2, 8]], ["well", "ill"])
    expect(widget.locator("code")).to_contain_text(
        'mix=0.75, conditional="truth_given_label", prior=[0.9, 0.1]'
    )
    for good, bad, reason in [
        ("graders=1", "graders=2", "its version is not known here"),
        ("&graders=1", "", "it is cut short"),
        ("2_8", "2_-8", "its matrix is damaged"),
        ("2_8", "0_0", "row “ill” is all 0"),
        ("&graders.name=ill", "", "one name for each grade"),
        ("0.75", "7", "its mix is damaged"),
        ("%2C0.1", "", "its prior is damaged"),
    ]:
        page.goto(address + SHARED.replace(good, bad))
        expect(widget.get_by_role("alert").first).to_contain_text(reason)
        assert table(widget) == start
