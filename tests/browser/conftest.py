import json
import re

import pytest
from playwright.sync_api import sync_playwright

from losses.widgets._base import SCRIPTS
from losses.widgets._join import join
from tests.browser.chromium import SWITCHES, require_chromium, write_page

DESKTOP = {"width": 1280, "height": 900}
OUTSIDE = re.compile(r"^https?://(?!127\.0\.0\.1[:/])")


# Not for the session: Playwright holds an event loop, which notebook tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=require_chromium(playwright), args=SWITCHES
        )
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def context(browser):
    context = browser.new_context(viewport=DESKTOP)
    context.set_default_timeout(20_000)
    yield context
    context.close()


@pytest.fixture(scope="module")
def tab(context):
    """One tab for a module's tests, since a new one is a new process, and what went wrong in it."""
    page, faults = context.new_page(), []
    page.on("request", lambda it: OUTSIDE.match(it.url) and faults.append(f"outside: {it.url}"))
    page.on("pageerror", lambda error: faults.append(f"uncaught: {error.stack}"))
    page.on("console", lambda it: it.type == "error" and faults.append((it.text, it.location)))
    return page, faults


@pytest.fixture
def page(tab):
    """A page that fails its test on a console error or a request that would leave the machine."""
    page, faults = tab
    faults.clear()
    page.set_viewport_size(DESKTOP)
    yield page
    # What a test has typed is kept for the next page, and must not reach the next test.
    page.evaluate("() => { try { localStorage.clear(); } catch {} }")
    assert not faults


@pytest.fixture
def show(page, tmp_path):
    """Open a widget from disk with no kernel, and return its locator."""

    def show(widget, *, theme="light", width=1280):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(write_page(tmp_path / "page.html", widget, theme=theme))
        return page.locator(".lw")

    return show


@pytest.fixture(scope="module")
def js(context):
    """Call an exported function: ``js("maths/focal.js", "focalLoss", 0.5, 2)``."""
    page = context.new_page()
    loaded = set()

    def call(module, function, *arguments):
        if module not in loaded:
            script, (exports,) = join([SCRIPTS / module])
            page.evaluate(f"() => {{ {script} window[{json.dumps(module)}] = {exports}; }}")
            loaded.add(module)
        return page.evaluate(
            "([module, name, values]) => window[module][name](...values)",
            [module, function, list(arguments)],
        )

    yield call
    page.close()
