"""Every slider takes a typed value."""

import pytest
from playwright.sync_api import expect

from losses.widgets import ClinicExplorer, FocalMinimizerExplorer, ThresholdExplorer
from tests.browser.examples import NAMES, example
from tests.browser.probe import picture, readout

# Types in each box a value that is far too large, and then the values that the refusal names.
TYPE_THE_ENDS = r"""async (widget) => {
  const taken = {};
  for (const slider of widget.querySelectorAll("input[type=range]:enabled")) {
    if (!slider.checkVisibility()) continue;
    const label = slider.ariaLabel ?? slider.labels[0].textContent;
    const box = widget.querySelector(`[aria-label^="${label}, exact value"]`);
    const type = async (text) => {
      box.value = text;
      box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
      await null;
      return [text, box.value, /NaN|undefined/.test(widget.textContent)];
    };
    const before = box.value;
    await type("1e15");
    const refusal = document.getElementById(box.getAttribute("aria-describedby")).textContent;
    taken[label] = [];
    for (const text of refusal.match(/\d+(\.\d+)?/g)) taken[label].push(await type(text));
    await type(before);
  }
  return taken;
}"""


def enter(widget, label, text):
    box = widget.get_by_label(f"{label}, exact value")
    box.fill(text)
    box.press("Enter")
    return box


@pytest.mark.parametrize("name", [name for name in NAMES if name != "AtlasExplorer"])
def test_every_slider_takes_the_ends_of_its_range(show, name):
    taken = show(example(name)).evaluate(TYPE_THE_ENDS)
    assert taken
    for label, tries in taken.items():
        assert len(tries) > 1 and all(text == shown and not bad for text, shown, bad in tries), (
            label
        )


def test_a_value_between_the_stops_is_used_and_a_bad_one_is_not(show):
    widget = show(ThresholdExplorer())
    enter(widget, "Threshold", "0,0625")
    enter(widget, "Prevalence", "1.25")
    assert "125 are positive" in readout(widget)
    before = picture(widget)
    for text, reason in ("2", "from 0.001 to 0.99"), ("", "from"), ("1,500", "ambiguous"):
        expect(enter(widget, "Threshold", text)).to_have_value("0.0625")
        expect(widget.get_by_role("alert")).to_contain_text(reason)
        assert picture(widget) == before
    expect(enter(widget, "Threshold", "5%")).to_have_value("0.05")
    expect(widget.get_by_role("alert")).to_have_count(0)

    widget = show(ClinicExplorer())
    widget.get_by_label("exact value").fill("24")
    widget.get_by_label("exact value").press("Tab")
    assert "above 4%" in readout(widget)


def test_a_whole_distribution_can_be_typed(show):
    widget = show(FocalMinimizerExplorer(eta=[0.25] * 4))
    boxes = widget.locator(".lw-bars .lw-value input")
    for k, text in enumerate(["62.5", "7", "30"]):
        enter(widget, f"True probability of class {k}", text)
    assert [box.input_value() for box in boxes.all()] == ["62.5", "7", "30", "0.5"]
    enter(widget, "True probability of class 3", "50")  # the oldest gives way
    assert [box.input_value() for box in boxes.all()] == ["13", "7", "30", "50"]
