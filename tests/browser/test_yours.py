"""The reader's own matrix stays with them from page to page, and is never lost."""

import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from playwright.sync_api import expect

from losses import widgets
from losses.widgets import CostMatrixEditor, DecisionExplorer, ObserverExplorer
from tests.browser.chromium import write_page
from tests.browser.editor import NAMED, NAMES, PASTE, M, cell, table
from tests.browser.own_file import COSTS, GRADES, choose, costs, upload
from tests.browser.probe import picture, press, readout

# Written at version 1. What readers' browsers hold must go on opening.
STORED = (
    '{"version":1,"saved":1767225600000,"tables":['
    '{"values":[[0,1,3],[2,0,1.5],[9,4,0]],"names":["none","mild","severe"]},'
    '{"values":[[0,1],[5,0]],"names":null}]}'
)
LINK = "?costs.cells=0_7x6_0&costs=1"


def store(page, text):
    page.evaluate("(text) => localStorage.setItem('losses.costs', text)", text)
    page.reload()


def record(values, names=None):
    return json.dumps({"version": 1, "saved": 1, "tables": [{"values": values, "names": names}]})


def kept(page):
    text = page.evaluate("localStorage.getItem('losses.costs')")
    return [it["values"] for it in json.loads(text)["tables"]] if text else []


def whose(widget):
    return widget.locator(".lw-yours p")


def test_the_stored_format(show, page):
    widget = show(CostMatrixEditor())
    store(page, STORED)
    assert table(widget) == (M, NAMES)
    press(widget, "Your earlier one")
    assert table(widget)[0] == [[0, 1], [5, 0]]
    press(widget, "Your earlier one")
    written = json.loads(page.evaluate("localStorage.getItem('losses.costs')"))
    assert written.pop("saved") > 1e12 and written | {"saved": 1767225600000} == json.loads(STORED)


def test_a_damaged_record_is_ignored_and_a_newer_one_is_left_alone(show, page):
    widget = show(CostMatrixEditor())
    start = table(widget)
    for text in STORED[:40], "null", record([[0, "1"], [1, 0]]), record(M, ["a"]):
        store(page, text)
        assert table(widget) == start
    store(page, newer := STORED.replace('"version":1', '"version":2'))
    cell(widget, 2, 0).fill("88")
    expect(whose(widget)).to_contain_text("cannot keep yours")
    assert page.evaluate("localStorage.getItem('losses.costs')") == newer


@pytest.mark.parametrize("kind", [CostMatrixEditor, ObserverExplorer])
def test_typing_survives_leaving_the_page_until_it_is_forgotten(show, kind):
    widget = show(kind())
    start = table(widget)
    cell(widget, 2, 0).fill("88")
    press(widget, "Rename grades")
    widget.get_by_label("Name of grade 0").fill("fine")
    mine = table(widget)
    assert table(show(kind())) == mine != start
    expect(whose(widget)).to_contain_text("Your ")
    for label, shown in [
        ("Use the book’s", start),
        ("Use yours", mine),
        ("Forget yours", start),
        ("Bring yours back", mine),
        ("Forget yours", start),
    ]:
        press(widget, label)
        assert table(widget) == shown, label
        expect(whose(widget)).to_be_focused()
    assert table(show(kind())) == start


def test_a_served_book_keeps_it_too_and_tabs_follow_each_other(page, tmp_path):
    write_page(tmp_path / "first.html", CostMatrixEditor())
    write_page(tmp_path / "second.html", widgets.RegularizedMinimizerExplorer())
    (tmp_path / "favicon.ico").touch()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        other = page.context.new_page()
        try:
            other.goto(f"http://127.0.0.1:{server.server_port}/second.html")
            page.goto(f"http://127.0.0.1:{server.server_port}/first.html")
            cell(page.locator(".lw"), 0, 0).evaluate(PASTE, NAMED)
            press(other.locator(".lw"), "Use yours")
            assert "severe, the least-cost answer" in readout(other.locator(".lw"))
        finally:
            other.close()
            server.shutdown()


def test_only_an_edit_changes_what_is_kept_and_undo_takes_it_back(show, page):
    widget = show(CostMatrixEditor())
    cell(widget, 2, 0).fill("7")
    cell(widget, 2, 0).press("Escape")
    assert kept(page) == []
    store(page, record(M))
    for label in "Quadratic", "Undo", "Reset", "Use yours", "Undo", "Redo":
        press(widget, label)
        assert kept(page) == [M], label
    cell(widget, 2, 0).fill("88")
    cell(widget, 2, 1).fill("77")
    for label, row in ("Undo", [88, 4, 0]), ("Undo", [9, 4, 0]), ("Redo", [88, 4, 0]):
        press(widget, label)
        assert kept(page) == [[*M[:2], row]]


def test_a_link_takes_nothing_away_even_if_it_is_edited(show, page):
    widget = show(CostMatrixEditor())
    store(page, record(M, NAMES))
    page.goto(page.url + LINK)
    expect(whose(widget)).to_contain_text("The link’s matrix is in use. Yours is safe.")
    assert kept(page) == [M] and table(widget)[0] == [[0, 7], [6, 0]]
    cell(widget, 1, 0).fill("8")
    assert table(show(CostMatrixEditor()))[0] == [[0, 7], [8, 0]]
    press(widget, "Your earlier one")
    assert table(widget) == (M, NAMES)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("EyesExplorer", {"lambd": 0}),
        ("Playground", {"model": "linear"}),
        ("DecisionExplorer", {}),
        ("RegularizedMinimizerExplorer", {}),
    ],
)
def test_a_later_widget_opens_with_the_books_and_offers_yours(show, page, name, settings):
    mine = (3 * np.tri(5, k=-1) + np.tri(5, k=-1).T).tolist(), [f"mine {k}" for k in "abcde"]
    widget = show(getattr(widgets, name)(**settings))
    store(page, record(*mine))
    expect(whose(widget)).to_contain_text("The book’s matrix is in use.")
    start = table(widget), picture(widget)
    press(widget, "Use yours")
    expect(whose(widget)).to_contain_text("Your matrix is in use.")
    assert "mine e" in widget.text_content() and table(widget) in (mine, ([], []))
    press(widget, "Use the book’s")
    assert (table(widget), picture(widget)) == start


def test_a_later_widget_says_why_yours_does_not_fit_and_replaces_it_only_if_asked(show, page):
    widget = show(widgets.Playground(model="linear"))
    store(page, record(COSTS))
    expect(whose(widget)).to_contain_text("Yours does not fit here. It has 4 grades")
    cell(widget, 2, 0).fill("88")
    expect(whose(widget)).to_contain_text("These edits are not kept.")
    assert kept(page) == [COSTS]
    press(widget, "Keep as yours")
    assert kept(page) == [table(widget)[0], COSTS]


def test_yours_follows_the_order_of_a_files_grades(show, page):
    widget = show(DecisionExplorer())
    store(page, record(np.flip(COSTS).tolist(), GRADES[::-1]))
    press(widget, "Try an example")
    press(widget, "Use yours")
    assert table(widget) == (COSTS, GRADES)
    expect(whose(widget)).to_contain_text("Your matrix is in use.")


def test_what_is_tried_on_the_example_is_not_the_readers_after_a_reload(show, page):
    widget = show(DecisionExplorer())
    rows = "label,p0,p1,p2,p3\n" + "0,1,0,0,0\n1,0,1,0,0\n2,0,0,1,0\n3,0,0,0,1\n" * 5
    upload(widget, rows)
    expected = costs(widget)
    show(DecisionExplorer())
    press(widget, "Try an example")
    choose(widget, "Refer from", "severe")
    cell(widget, 3, 0).fill("88")
    expect(whose(widget)).to_contain_text("These edits stay with the example.")
    page.reload()
    upload(widget, rows)
    assert costs(widget) == expected and kept(page) == []
    expect(widget.get_by_label("Refer from").locator(":checked")).to_have_text("grade 2")
