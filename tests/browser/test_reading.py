"""Finding one's way in the book, opened from disk: downloads, search, the drawer, focus, folds."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import book_folder
from tests.browser.test_pages import CUT_TABLES, PHONE, built
from tools.notebooks import ROOT


def saved_by(page, link):
    address = page.url
    with page.expect_download() as download:
        link.click()
    assert page.url == address
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_the_header_button_saves_the_notebook(page):
    page.goto(built("book/observers").as_uri())
    page.get_by_label("Download this page").click()
    saved = saved_by(page, page.locator(".btn-download-source-button"))
    assert saved == ("observers.ipynb", (ROOT / "book/observers.ipynb").read_bytes())


def test_the_list_of_downloads_saves_a_notebook_and_the_wheel(page):
    page.goto(built("book/reference/running").as_uri())
    links = page.locator("a.download")
    saved = saved_by(page, links.filter(has_text="focal-loss.ipynb"))
    assert saved == ("focal-loss.ipynb", (ROOT / "book/focal-loss.ipynb").read_bytes())
    name, content = saved_by(page, links.first)
    assert name.endswith("-any.whl")
    assert content.startswith(b"PK")


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("libomp brew", "brew install libomp"),
        ("recovering", "(?i)recover"),
        ("manual_seed", "_seed"),
    ],
    ids=["two words", "another form of a word", "code"],
)
def test_a_search_result_quotes_its_passage_and_leads_to_it(page, query, words):
    page.goto(f"{built('search').as_uri()}?q={query}")
    result = page.locator("ul.search > li:has(a[href*='#passage-'])").first
    assert re.search(words, result.locator(".context").inner_text())
    result.locator("a").click()
    page.wait_for_url(re.compile("#passage-"))
    page.evaluate("async () => { await window.mathsTypeset; }")
    expect(page.locator(":target")).to_be_in_viewport()
    assert re.search(words, page.locator(":target").inner_text())


def test_the_contents_drawer_closes_on_the_chosen_section(page):
    page.set_viewport_size(PHONE)
    page.goto(built("book/reference/running").as_uri())
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name="On Colab").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#on-colab > h2")).to_be_in_viewport()
    page.keyboard.press("Tab")
    expect(page.locator("#on-colab :focus")).to_have_count(1)


def test_the_header_buttons_keep_the_focus(page):
    page.goto(built("book/reference/running").as_uri())
    theme = page.locator(".theme-switch-button:visible")
    theme.focus()
    for mode in ("dark", "light", "auto"):
        page.keyboard.press("Enter")
        expect(page.locator("html")).to_have_attribute("data-mode", mode)
        expect(theme).to_be_focused()
    page.set_viewport_size(PHONE)  # where the header has a search button
    search = page.locator(".bd-header-article .search-button")
    search.press("Enter")
    page.keyboard.press("Escape")
    expect(search).to_be_focused()


def test_the_keyboard_sees_where_it_is(page):
    page.goto(built("book/reference/running").as_uri())
    page.keyboard.press("Tab")
    for button, style, value in [
        (page.locator(".copybtn").first, "opacity", "1"),
        (page.get_by_label("Download this page"), "outline-style", "solid"),
    ]:
        button.focus()
        expect(button).to_have_css(style, value)


def test_typed_costs_follow_the_reader_where_each_file_has_its_own_storage(page):
    def follow(name):
        """As in Firefox, the next page finds nothing that this one has stored."""
        link = page.locator(f"nav.bd-links a[href$='{name}.html']")
        with page.expect_navigation():
            link.evaluate("(link) => { link.click(); localStorage.clear(); }")

    page.goto(built("book/cost-matrices").as_uri())
    cell = page.locator("input.lw-cell").nth(6)
    cell.fill("88")
    follow("references")  # which has no widget
    follow("cost-matrices")
    expect(cell).to_have_value("88")
    assert page.url == built("book/cost-matrices").as_uri()


def test_a_wide_table_is_stacked_on_a_phone_under_the_right_names(page):
    page.goto(built("book/reference/running").as_uri())
    page.locator("article").evaluate(
        """(article, wide) => article.innerHTML = `<table><thead>
          <tr><th><th><th colspan=2>test<tr><th><th><th>${wide}<th>cost
          <tbody><tr><th rowspan=2>focal<th>argmax<td>1<td>2<tr><th>least cost<td>3<td>4`""",
        "sensitivity" * 6,
    )
    last = page.get_by_role("cell").last
    page.set_viewport_size(PHONE)
    expect(last).to_have_attribute("data-label", "test, cost")
    assert page.evaluate(CUT_TABLES) == []
    page.locator("article table").evaluate("(table) => table.className = ''")
    assert page.evaluate(CUT_TABLES), "the check should see a table that is not stacked"


def test_a_printed_result_is_not_cut_on_a_phone(page):
    page.set_viewport_size(PHONE)
    page.goto(built("book/which-loss").as_uri())
    printed = page.locator(".cell_output pre", has_text="a false winner")
    assert printed.evaluate("(it) => it.scrollWidth <= it.clientWidth")


def test_another_library_s_name_is_not_linked_to_our_api(page):
    page.goto(built("book/reference/differences").as_uri())
    theirs = page.locator("#other-libraries td:first-child")
    assert "SORDLoss" in " ".join(theirs.all_inner_texts())
    expect(theirs.locator("a")).to_have_count(0)


def test_a_figure_comes_first_then_its_caption_then_a_quiet_fold(page):
    captioned = 'class="figure-finding"'
    path = next(p for p in book_folder().glob("book/*.html") if captioned in p.read_text("utf-8"))
    page.goto(path.resolve().as_uri())
    cell = page.locator(".cell.tag_hide-input:has(> .figure-finding)").first
    parts = cell.evaluate("(cell) => [...cell.children].map((part) => part.classList[0])")
    assert parts[:2] == ["cell_output", "figure-finding"]
    fold = cell.locator("> details")
    assert fold.bounding_box()["height"] < 45
    expect(fold.locator("pre")).to_be_hidden()
    fold.locator("summary").click()
    expect(fold.locator("pre")).to_be_visible()
