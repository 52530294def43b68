"""A short test of every widget in Firefox. The other tests use Chromium."""

import os
import shutil

import pytest

from tests.browser.chromium import write_page
from tests.browser.examples import NAMES, example
from tests.browser.firefox import CONTROL, END, ENTER, open_firefox
from tests.browser.probe import collisions, overflow, picture


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("No Firefox is on PATH.")
    with open_firefox(program, tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def show(firefox, tmp_path):
    def show(widget):
        firefox.open(write_page(tmp_path / "page.html", widget))
        return firefox

    firefox.errors.clear()
    yield show
    firefox.evaluate("() => localStorage.clear()")  # under WebDriver, all files share one
    assert not firefox.errors


@pytest.mark.parametrize("name", NAMES)
def test_it_draws_and_follows_the_keyboard(show, name):
    widget = show(example(name))
    start = picture(widget)
    assert "NaN" not in start and not overflow(widget) and not collisions(widget)
    widget.press("input[type=range]:enabled, .lw:not(:has([type=range])) select", END)
    assert picture(widget) != start
    widget.press(".lw-reset", ENTER)
    assert picture(widget) == start


def test_a_table_is_copied_pasted_and_reloaded(show):
    widget = show(example("CostMatrixEditor", M=[[0, 1], [25, 0]], class_names=["well", "ill"]))
    copied = picture(widget)
    widget.press(".lw-editor .lw-copy button", ENTER)
    assert picture(show(example("CostMatrixEditor"))) != copied
    widget.press("input.lw-cell", CONTROL, "v")
    widget.open(widget.evaluate("() => location.href"))
    assert picture(widget) == copied
