"""Every page of the built book, opened from disk. The ``page`` fixture watches the console."""

import re
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import CONTENT, serious_faults
from tests.browser.chromium import book_folder
from tests.browser.examples import NAMES
from tests.browser.probe import operate, overflow, picture

TOC = (Path(__file__).parents[2] / "_toc.yml").read_text()
PAGES = re.findall(r"^[ -]*(?:root|file): (\S+)", TOC, re.MULTILINE)
PHONE = {"width": 390, "height": 844}
CUT_TABLES = """() => [...document.querySelectorAll(".bd-article table:not(.lw table)")]
  .filter((table) => [...table.querySelectorAll("tbody :is(td, th)")].some((cell) =>
    cell.getBoundingClientRect().right > table.parentElement.getBoundingClientRect().right + 2))
  .map((table) => table.innerText.slice(0, 80))"""


def built(name):
    path = book_folder() / f"{name}.html"
    assert path.exists(), f"{path} is missing: run `make book`, or set LOSSES_BOOK_HTML"
    return path.resolve()


def own_weight(page):
    """The bytes of the page, its figures and the widgets, leaving out the theme and MathJax."""
    parts = page.locator("img[src], script[src], link[rel=stylesheet]")
    addresses = [page.url, *parts.evaluate_all("(all) => all.map((it) => it.src ?? it.href)")]
    files = {Path(url2pathname(urlparse(it).path)) for it in addresses if it.startswith("file:")}
    own = [it for it in files if "_static" not in it.parts or "live-widgets" in it.stem]
    return sum(it.stat().st_size for it in own)


@pytest.mark.parametrize("name", PAGES)
def test_page_on_a_phone(page, name):
    """One visit serves all of a page's checks, as loading and typesetting are most of the cost."""
    page.set_viewport_size(PHONE)
    page.goto(built(name).as_uri())
    page.evaluate("async () => { await window.mathsTypeset; }")
    page.locator(f"{CONTENT} details").evaluate_all("(all) => all.forEach((it) => it.open = true)")
    # The detection chapter carries photographs and the maps of twelve detectors.
    assert own_weight(page) < (1_600_000 if name == "book/detection" else 1_000_000)
    assert page.locator(".math:not(:has(svg)), .math [data-mjx-error]").all_text_contents() == []

    widgets = page.locator(".lw").all()
    assert len(widgets) == page.locator(".lw-placeholder").count()
    faults = []
    for widget in widgets:
        if (example := widget.get_by_role("button", name="Try an example")).count():
            example.click()
            widget.locator("input[type=range]:enabled:visible").first.wait_for()
        before = picture(widget)
        sliders = widget.locator("input[type=range]:enabled:visible")
        operate((sliders if sliders.count() else widget.locator("select:enabled:visible")).first)
        assert picture(widget) != before
        faults += [f"too wide: {part}" for part in overflow(widget)]
    if (width := page.evaluate("document.documentElement.scrollWidth")) > PHONE["width"]:
        faults.append(f"the page is {width} px wide")
    faults += [f"a table hides a column: {text}" for text in page.evaluate(CUT_TABLES)]
    faults += serious_faults(page)
    assert not faults, "\n".join(faults)


def test_the_accessibility_check_sees_a_fault_in_either_theme(page):
    page.goto("about:blank")
    page.set_content(
        "<style>[data-theme=dark] .k { color: #ddd }</style><article class=bd-article><img src>"
        "<div class=highlight><pre><span class=k>for</span> <span class=k>in</span></pre></div>"
    )
    found = [fault.split(": ")[:2] for fault in serious_faults(page)]
    assert found == [["light", "image-alt"], ["dark", "color-contrast"]]


def test_without_scripts_every_widget_leaves_a_sentence(browser):
    context = browser.new_context(java_script_enabled=False)
    page = context.new_page()
    seen = set()
    for path in map(built, PAGES):
        if 'class="lw-placeholder"' in path.read_text(encoding="utf-8"):
            page.goto(path.as_uri())
            for placeholder in page.locator(".lw-placeholder").all():
                expect(placeholder).to_be_visible()
                expect(placeholder).to_have_text(re.compile(r"Interactive figure: .{40,}"))
                seen.add(placeholder.get_attribute("data-widget"))
    context.close()
    assert seen == set(NAMES)


def test_the_start_page_opens_on_the_result_and_has_one_control_and_no_formula(page):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(built(PAGES[0]).as_uri())
    photograph = page.locator(".tag_photograph img")
    result = page.locator("img[src$='headline.png']")
    expect(result).to_be_in_viewport(ratio=0.9)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    expect(photograph).to_have_css("filter", "none")
    expect(result).to_have_css("filter", re.compile("invert"))
    expect(page.locator(".lw-control")).to_have_count(1)
    expect(page.locator(f"{CONTENT} .math")).to_have_count(0)


def test_the_sidebar_opens_on_a_phone(page):
    page.set_viewport_size(PHONE)
    page.goto(built(PAGES[0]).as_uri())
    link = page.locator(f"nav.bd-links a[href='{Path(PAGES[1]).name}.html']")
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    expect(link).to_be_in_viewport()
    link.click()
    expect(page).to_have_url(built(PAGES[1]).as_uri())
