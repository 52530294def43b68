"""What every widget promises, checked from disk with no kernel."""

import pytest

import losses.widgets
from tests.browser.examples import NAMES, example
from tests.browser.probe import CONTROLS, operate, overflow, picture, press, readout

# Cells of one table share their code, so the first one off the diagonal stands for them all.
CELL = "tr:nth-of-type(3) > td:nth-of-type(2) > input"
# The boxes beside the sliders have test_exact_values.py.
INPUTS = f":is(select, input:not(td > input, .lw-value > input), {CELL})"
DESCRIBE = "(all) => all.map((it) => [it.ariaLabel ?? it.labels[0].textContent, it.disabled])"
RESTORE = """(widget, preset) => {
  const buttons = [...widget.querySelectorAll("button")];
  for (const label of ["Reset", preset]) buttons.find((it) => it.textContent === label).click();
}"""
HOSTILE = ["<img src=x onerror=alert(1)>", "</div><script>1</script>", "$x$ \"&amp;' " + "W" * 60]


def assert_tab_visits_every_control_in_order(page, widget):
    stops = widget.locator(f"{CONTROLS}, summary:visible, a[href]:visible")
    page.evaluate("visited = []; addEventListener('focusin', (it) => visited.push(it.target))")
    page.evaluate("document.body.append(document.createElement('button'))")
    for _ in range(stops.count() + 1):
        page.keyboard.press("Tab")
    assert stops.evaluate_all("(all) => all.every((it, i) => it === visited[i])")
    assert page.evaluate("document.activeElement === document.body.lastChild"), "Tab is trapped"


@pytest.mark.parametrize("name", NAMES)
def test_on_a_phone_by_keyboard_every_control_changes_the_picture(show, page, name):
    widget = show(example(name), width=390)
    start = picture(widget)
    assert readout(widget).endswith(".")
    assert_tab_visits_every_control_in_order(page, widget)
    inputs = widget.locator(f"{INPUTS}:visible")
    offered, tried, pictures = set(), set(), []
    # Some controls apply, and are enabled, only under some presets.
    for preset in ["Reset", *widget.locator(".lw-presets button").all_inner_texts()]:
        widget.evaluate(RESTORE, "Reset")
        press(widget, preset)
        pictures.append(picture(widget))
        assert "NaN" not in pictures[-1] and not overflow(widget), preset
        assert preset in ["Reset", *widget.locator("[aria-pressed=true]").all_inner_texts()]
        for i, (label, disabled) in enumerate(inputs.evaluate_all(DESCRIBE)):
            offered.add(label)
            if not disabled and label not in tried:
                tried.add(label)
                operate(inputs.nth(i))
                assert picture(widget) != pictures[-1], f"{label!r} changes nothing"
                widget.evaluate(RESTORE, preset)
    assert tried and tried == offered
    assert len(set(pictures[1:])) == len(pictures[1:]), "two presets give one picture"
    press(widget, "Reset")
    assert picture(widget) == start


@pytest.mark.parametrize(
    "name", [n for n in NAMES if "class_names" in getattr(losses.widgets, n).class_trait_names()]
)
def test_class_names_stay_text(show, page, name):
    fitting = {
        "ObserverExplorer": {"counts": [[5, 1, 0], [1, 5, 1], [0, 2, 5]]},
        "RegularizedMinimizerExplorer": {"eta": [0.5, 0.1, 0.4]},
        "EyesExplorer": {"class_names": [*HOSTILE, "3", "4"], "lambd": 0},
    }
    widget = show(example(name, **{"class_names": HOSTILE} | fitting.get(name, {})), width=390)
    picture(widget)
    assert all(text in widget.text_content() for text in HOSTILE)
    assert page.locator("main img, main script").count() == 0
    assert not overflow(widget)


@pytest.mark.parametrize(
    "host",
    [
        "document.documentElement.dataset.theme = 'dark'",  # the book
        "document.documentElement.setAttribute('theme', 'dark')",  # Colab
        "document.body.dataset.jpThemeLight = 'false'",  # JupyterLab
    ],
)
def test_the_theme_follows_the_host_page(show, page, host):
    widget = show(example("GammaExplorer"))
    red = "(it) => Number(getComputedStyle(it).backgroundColor.match(/\\d+/)[0])"
    assert widget.evaluate(red) > 200
    page.evaluate(host)
    assert widget.evaluate(red) < 50
