"""EyesExplorer as a reader uses it. What every widget promises is in test_every_widget.py."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from losses import lab
from losses.widgets import EyesExplorer
from tests.browser.playground import open_modules
from tests.browser.probe import collisions, overflow, picture, press, readout

UNUSUAL = {
    "base_loss": "gls",
    "gamma": 0.25,
    "lambd": 7.5,
    "M": np.arange(25.0).reshape(5, 5).tolist(),
    "oversampling": "authors",
    "decision": "cut_points",
    "class_names": ["a&b", "=", "é", "3", "x y"],
}

# Moves a slider, and then notes what the reader is told at each frame until training ends.
WATCH = """async (input) => {
  const body = input.closest(".lw-body");
  input.stepUp();
  input.dispatchEvent(new Event("input"));
  const seen = [];
  do {
    await new Promise(requestAnimationFrame);
    const [chart, finding] = [".lw-chart", ".lw-readout"].map((it) => body.querySelector(it));
    seen.push({
      pale: [chart, finding].every((it) => getComputedStyle(it).opacity < 1),
      status: body.querySelector(".lw-eyes-status").textContent,
      chart: chart.textContent,
    });
  } while (body.ariaBusy === "true");
  return seen;
}"""


@pytest.fixture(scope="module")
def evaluate(context):
    return open_modules(context, "settings", "compare", folder="eyes").evaluate


def test_the_page_and_python_allow_the_same_settings(evaluate):
    traits = EyesExplorer.class_traits()
    assert sorted(evaluate("FIELDS")) == EyesExplorer()._setting_names() == sorted(UNUSUAL)
    for name, options in evaluate("CHOICES").items():
        assert set(options) == set(traits[name].options)
    for name, limits in evaluate("RANGES").items():
        assert limits == [traits[name].low, traits[name].high]
    assert evaluate("GRADES") == lab.load_eyes().grades


@pytest.mark.parametrize("settings", [{"M": np.eye(3)}, {"class_names": ["well", "ill"]}])
def test_another_number_of_grades_is_refused(settings):
    with pytest.raises(ValueError, match="grades, but the eyes have 5"):
        EyesExplorer(**settings)


def test_a_link_keeps_every_setting_and_is_refused_if_cut_short_or_newer(evaluate):
    link = evaluate("(it) => LINK.write('file:///page.html?gamma=1', it)", UNUSUAL)
    assert link.startswith("file:///page.html?gamma=1&eyes=1&")
    assert evaluate("(link) => LINK.read(link)", link) == {"settings": UNUSUAL}
    damaged = [link[:end] for end in range(link.index("eyes=") + 4, len(link))]
    damaged += [link.replace("eyes=1", "eyes=2"), link.replace("lambd=7.5", "lambd=-1")]
    assert all("fault" in it for it in evaluate("(links) => links.map(LINK.read)", damaged))


@pytest.mark.parametrize(
    ("yours", "better", "word"),
    [(1.2, 1, "better"), (1.2, -1, "worse"), (0.8, -1, "better"), (1.05, 1, "within noise")],
)
def test_only_a_difference_beyond_its_interval_is_called_better_or_worse(
    evaluate, yours, better, word
):
    assert evaluate(f"judge({{ base: 1, yours: {yours}, margin: 0.1 }}, {better})") == word


def test_a_reader_slides_watches_copies_and_reloads(show, page):
    widget = show(EyesExplorer(lambd=0), width=390)
    start = picture(widget)
    assert readout(widget).startswith("Your loss is plain cross-entropy.")
    expect(widget).to_contain_text("tuning on the test set")

    *during, end = widget.get_by_label("Focusing γ", exact=True).evaluate(WATCH)
    assert during and all(it["pale"] and it["status"].startswith("Training") for it in during)
    assert len({it["chart"] for it in during}) > 1, "the chart did not move during training"
    assert not end["pale"] and end["status"] == "400 held-out patients"
    expect(widget.get_by_label("Base loss")).to_have_value("focal")
    trained = picture(widget)
    assert trained != start and not collisions(widget)

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(widget, "Copy code")
    expect(widget).to_contain_text("Copied")
    assert "FocalLoss(gamma=0.5," in page.evaluate("navigator.clipboard.readText()")

    widget.get_by_label("true proliferative, answer none").focus()
    expect(widget.locator(".lw-sticky")).to_be_in_viewport(ratio=0.9)
    page.reload()
    assert picture(widget) == trained


@pytest.mark.parametrize("cost", [0, 1e9])
def test_extreme_costs_are_drawn_on_a_small_phone(show, cost):
    M = cost * np.tri(5, k=-1)
    widget = show(EyesExplorer(M=M, lambd=1000, base_loss="focal", gamma=10), width=320)
    assert not re.search("NaN|undefined|∞", picture(widget))
    assert not overflow(widget) and not collisions(widget)
