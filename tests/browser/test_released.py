"""What readers stored with a release still opens, and shows what it showed.

Each release's ``browser.json`` holds placeholders and links made with that commit, each with the
sentence and the tables that it drew there. Never regenerate one.
"""

import json
import re
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from losses import widgets
from losses.widgets import GammaExplorer
from losses.widgets._base import STATE_VERSION
from tests.browser.probe import picture, readout

RELEASES = sorted(Path(__file__).parents[1].glob("release/*/browser.json"))


def each_stored(kind):
    """Run a test on what each release stored of one kind: a list, or a dictionary by name."""
    found = {}
    for path in RELEASES:
        entries = json.loads(path.read_text(encoding="utf-8")).get(kind, [])
        named = entries.items() if isinstance(entries, dict) else enumerate(entries)
        found |= {f"{path.parent.name}-{name}": entry for name, entry in named}
    return pytest.mark.parametrize("stored", found.values(), ids=found)


def saved(placeholder):
    """Stands in for the widget that left this output in a notebook."""
    return SimpleNamespace(_repr_mimebundle_=lambda: ({"text/html": placeholder}, {}))


def figures(text):
    """The numbers and grades of a sentence, whose wording is free to change."""
    return re.findall(r"\d+(?:[.,]\d+)*%?|\b(?:none|mild|severe)\b", text)


def cells(widget):
    return " ".join(cell.input_value() for cell in widget.locator("input.lw-cell").all())


@each_stored("placeholders")
def test_a_released_placeholder_shows_what_it_showed(show, stored):
    widget = show(saved(stored["html"]))
    assert not re.search("NaN|undefined", picture(widget))
    assert set(figures(stored["readout"])) <= set(figures(readout(widget)))
    assert cells(widget) == stored["cells"]


@each_stored("links")
def test_a_released_link_shows_what_it_showed(show, page, stored):
    widget = show(getattr(widgets, stored.get("widget", "Playground"))())
    page.goto(page.url + stored["query"])
    picture(widget)
    assert figures(readout(widget)) == figures(stored["readout"])
    assert cells(widget) == stored["cells"]
    assert " ".join(widget.locator("span.lw-cell").all_inner_texts()) == stored["confusions"]


@each_stored("matrix_links")
def test_a_released_link_to_a_matrix_shows_what_it_showed(show, page, stored):
    widget = show(getattr(widgets, stored["widget"])())
    page.goto(page.url + stored["query"])
    shown = picture(widget)
    assert set(figures(stored["readout"])) <= set(figures(readout(widget)))
    assert cells(widget) == stored["cells"]
    assert all(name in shown for key, name in parse_qsl(stored["query"]) if key.endswith(".name"))


@pytest.mark.parametrize(
    ("version", "reason"), [(STATE_VERSION + 1, "a newer version"), ("one", "is damaged")]
)
def test_a_placeholder_of_an_unknown_version_says_so_and_stops_no_other(
    show, page, version, reason
):
    good = GammaExplorer()._placeholder()
    widget = show(saved(good.replace(f'version="{STATE_VERSION}"', f'version="{version}"') + good))
    expect(widget).to_have_count(1)
    expect(page.locator(".lw-placeholder").first).to_contain_text(reason)
    expect(page.locator(".lw-placeholder").first).to_contain_text("as gamma rises")
