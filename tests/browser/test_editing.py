"""What the chapters' widgets draw and say, and dragging a distribution."""

import re
from importlib.resources import files

import numpy as np
import pytest
import torch
from playwright.sync_api import expect

import losses
from losses.widgets import (
    CostMatrixEditor,
    FocalMinimizerExplorer,
    GammaExplorer,
    LambdaExplorer,
    ObserverExplorer,
    RegularizedMinimizerExplorer,
)
from tests.browser.chromium import write_page
from tests.browser.probe import MARKUP, collisions, overflow, picture, press, readout


def run_code(widget):
    """The value that the Python on display assigns."""
    return eval(widget.locator("code").inner_text().partition(" = ")[2], {"losses": losses})


def shares(widget):
    return widget.locator(".lw-bar input").evaluate_all("(all) => all.map((it) => +it.value)")


def test_the_editor_takes_every_size_on_a_phone(show):
    widget = show(CostMatrixEditor(), width=390)
    press(widget, "Quadratic")
    for size in range(8, 1, -1):
        widget.get_by_label("Classes").select_option(str(size))
        assert "NaN" not in picture(widget)
        assert not overflow(widget)
        torch.testing.assert_close(run_code(widget).M, losses.distance_matrix(size, 2))


def test_two_classes_show_elkans_threshold(show):
    widget = show(CostMatrixEditor(M=[[0, 1], [4, 0]], class_names=["well", "ill"]))
    expect(widget.get_by_role("img")).to_have_accessible_name(
        "The cheapest answers. well: 0% to 20%; ill: 20% to 100%."
    )


@pytest.mark.parametrize("size", [4, 6])
def test_every_cell_changes_the_picture_of_decisions(show, size):
    widget = show(CostMatrixEditor(M=losses.distance_matrix(size, 2)))
    unchanged = widget.evaluate(
        """async (widget, markup) => {
          const drawn = () => markup(widget.querySelector(".lw-chart:not([hidden]) svg"));
          const send = (cell, event) => {
            cell.dispatchEvent(event);
            return new Promise((done) => setTimeout(done));
          };
          const [before, unchanged] = [drawn(), []];
          for (const cell of widget.querySelectorAll("input.lw-cell")) {
            cell.value = Number(cell.value) + 0.2;
            await send(cell, new Event("input"));
            if (drawn() === before) unchanged.push(cell.ariaLabel);
            await send(cell, new KeyboardEvent("keydown", { key: "Escape" }));
            if (drawn() !== before) throw new Error("Escape did not restore the picture");
          }
          return unchanged;
        }""",
        widget.evaluate_handle(f"() => {MARKUP}"),
    )
    assert unchanged == []


def test_the_strips_show_the_least_cost_decisions(show):
    M, probs = (
        [[0, 1, 3, 6], [2, 0, 1, 3], [9, 2, 0, 1], [20, 9, 2, 0]],
        np.array([4, 3, 2, 1]) / 10,
    )
    widget = show(CostMatrixEditor(M=M, probs=probs))
    strips = widget.get_by_role("img").get_attribute("aria-label").split("By the probability")[1:]
    assert len(strips) == 4
    for grade, strip in enumerate(strips):
        for answer, low, high in re.findall(r"grade (\d): (\d+)% to (\d+)%", strip):
            share = (int(low) + int(high)) / 200
            moved = probs * (1 - share) / (1 - probs[grade])
            moved[grade] = share
            assert losses.min_cost_decision(moved, M) == int(answer)


def test_the_observers_say_when_the_prevalence_has_left_the_counts(show):
    widget = show(ObserverExplorer(counts=[[70, 10], [5, 15]], conditional="truth_given_label"))
    expect(widget).to_contain_text("It follows the counts.")
    widget.get_by_label("Prevalence", exact=True).fill("0.5")
    widget.get_by_label("truth grade 1, label grade 1").fill("35")
    expect(widget).to_contain_text("no longer follows the counts, which give 33%")
    press(widget, "Follow the counts")
    expect(widget.get_by_label("Prevalence", exact=True)).to_have_value("0.33")


def counts_on_display(widget):
    cells = widget.locator("td > input").evaluate_all("(all) => all.map((it) => +it.value)")
    return np.reshape(cells, (round(len(cells) ** 0.5), -1))


def test_the_tweets_counts_are_those_of_the_packaged_votes(show):
    expected = np.zeros((5, 5))
    for votes in np.load(files("losses") / "vader.npz")["votes"]:
        expected[2 + int(np.median(np.repeat(range(-2, 3), votes)))] += votes
    widget = show(ObserverExplorer(), width=360)
    widget.get_by_label("Graders", exact=True).select_option(label="Tweets (VADER)")
    expect(widget).to_contain_text("Hutto and Gilbert")
    np.testing.assert_array_equal(counts_on_display(widget), expected)
    cut_short = "(all) => all.some((it) => it.scrollWidth > it.clientWidth)"
    assert not overflow(widget) and not widget.locator("td > input").evaluate_all(cut_short)


def test_loading_a_study_drops_the_old_prior_and_can_be_undone(show):
    widget = show(ObserverExplorer(counts=[[70, 10], [5, 15]], prior=[1, 1]))
    start, graders = picture(widget), widget.get_by_label("Graders", exact=True)
    graders.select_option(label="Breast cancers")
    expect(widget).to_contain_text("It follows the counts.")
    assert counts_on_display(widget).sum() == 9 * 100
    press(widget, "Undo")
    assert picture(widget) == start
    expect(widget).not_to_contain_text("Cserni")
    graders.select_option(label="Eyes")
    expect(widget).to_contain_text("Krause")
    np.testing.assert_array_equal(counts_on_display(widget), losses.KRAUSE_2018)


@pytest.mark.parametrize(
    ("widget", "settings", "label"),
    [
        (LambdaExplorer, {"lambd": 0}, "Exponent"),
        (LambdaExplorer, {"class_names": ["a", "b"]}, "Exponent"),
        (ObserverExplorer, {"mix": 1}, "Distances"),
        (ObserverExplorer, {"counts": [[5, 1], [2, 4]]}, "Distances"),
    ],
)
def test_a_control_with_no_effect_is_disabled(show, widget, settings, label):
    expect(show(widget(**settings)).get_by_label(label, exact=True)).to_be_disabled()


def test_a_tie_that_the_weights_break_is_not_called_right(show):
    widget = show(FocalMinimizerExplorer(eta=[0.5, 0.5], gamma=0, alpha=[1, 100]))
    assert "reported as 1%. The weights have put class 1 on top" in readout(widget)


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize(
    ("widget", "settings"),
    [
        (LambdaExplorer, {"lambd": 100}),
        (LambdaExplorer, {"lambd": 100, "label": 2, "confidence": 0.3}),
        (FocalMinimizerExplorer, {"gamma": 0, "alpha": [1, 1, 100]}),
    ],
)
def test_no_labels_collide(show, widget, settings, width):
    assert not collisions(show(widget(**settings), width=width))


@pytest.mark.parametrize("preset", ["Referral clinic", "What graders do"])
def test_the_observers_python_line_makes_the_matrix_on_display(show, preset):
    widget = show(ObserverExplorer(normalize=True, exp=1))
    press(widget, preset)
    widget.get_by_label("Mix", exact=True).fill("0.7")
    widget.get_by_label("Distances").select_option("true")
    shown = widget.locator("table").last.locator(".lw-cell").all_inner_texts()
    np.testing.assert_allclose(np.array(shown, float), run_code(widget).flatten(), atol=0.0051)


def test_a_bar_dragged_to_the_end_and_back_keeps_the_others_in_proportion(show):
    widget = show(FocalMinimizerExplorer(eta=[0.2, 0.6, 0.2]))
    bar = widget.get_by_label("True probability of class 0", exact=True)
    bar.press("End")
    assert shares(widget) == [1, 0, 0]
    bar.fill("0.6")
    assert shares(widget) == [0.6, 0.3, 0.1]


def test_the_point_in_the_triangle_follows_the_mouse_and_stays_inside(show, page):
    widget = show(CostMatrixEditor())
    widget.locator(".lw-handle").hover()
    box = widget.locator(".lw-triangle").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] - 50, steps=3)
    assert shares(widget) == [0, 1, 0]
    page.mouse.move(box["x"] + box["width"] + 90, box["y"] + box["height"], steps=3)
    page.mouse.up()
    assert shares(widget) == [0, 0, 1]
    page.mouse.move(box["x"], box["y"])
    assert shares(widget) == [0, 0, 1]


def test_a_finger_drags_the_point_and_a_bar(browser, tmp_path):
    phone = browser.new_context(viewport={"width": 390, "height": 1200}, has_touch=True)
    page = phone.new_page()
    page.goto(write_page(tmp_path / "page.html", CostMatrixEditor(probs=[0.5, 0.25, 0.25])))
    widget, screen = page.locator(".lw"), phone.new_cdp_session(page)

    def swipe(part, right, down):
        box = part.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind, t in ("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1), ("touchEnd", 1):
            points = [] if kind == "touchEnd" else [{"x": x + t * right, "y": y + t * down}]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        picture(widget)

    swipe(widget.get_by_label("Probability of grade 0", exact=True), -60, 0)
    assert shares(widget)[0] < 0.3
    swipe(widget.locator(".lw-handle"), 0, -110)
    assert shares(widget)[1] > 0.75
    phone.close()


@pytest.mark.parametrize(
    ("widget", "preset", "finding"),
    [
        (GammaExplorer, "The paper’s γ = 2", "7% of the gradient under cross-entropy and 76%"),
        (CostMatrixEditor, "Linear", "likeliest answer is grade 0, but the cheapest is grade 1"),
        (CostMatrixEditor, "Under-grading costs more", "the cheapest is grade 2"),
        (CostMatrixEditor, "One penalty", "cannot choose between grade 1 and grade 2"),
        (LambdaExplorer, "Cross-entropy alone", "a far miss (grade 0) the same"),
        (LambdaExplorer, "Confidently wrong", "gradient of 1 and the cost term 0.000"),
        (ObserverExplorer, "The blend", "97 of the 113 disagreements are under-grades"),
        (FocalMinimizerExplorer, "Cross-entropy is honest", "reports the truth"),
        (FocalMinimizerExplorer, "Weights change the answer", "put class 2 on top"),
        (RegularizedMinimizerExplorer, "A 5% grade receives 44%", "receives 44% of the output"),
    ],
)
def test_a_preset_tells_its_story(show, widget, preset, finding):
    shown = show(widget())
    press(shown, preset)
    assert finding in readout(shown)


@pytest.mark.parametrize(
    ("widget", "settings"),
    [
        (GammaExplorer, {"gamma": 10, "n_easy": 1e6, "p_easy": 0.999, "p_hard": 0.001}),
        (CostMatrixEditor, {"M": np.zeros((3, 3)), "probs": [1, 0, 0]}),
        (CostMatrixEditor, {"M": 1e9 * np.tri(8), "probs": np.eye(8)[0]}),
        (
            LambdaExplorer,
            {"lambd": 1000, "exp": 0, "base_loss": "focal_loss", "class_names": ["a", "b"]},
        ),
        (ObserverExplorer, {"counts": np.eye(8), "exp": 8, "conditional": "truth_given_label"}),
        (
            FocalMinimizerExplorer,
            {"eta": np.eye(8)[3], "gamma": 10, "alpha": np.logspace(-6, 6, 8)},
        ),
        (
            RegularizedMinimizerExplorer,
            {"eta": [0.5, 0, 0.5], "lambd": 1000, "M": np.zeros((3, 3))},
        ),
    ],
)
def test_the_extremes_that_python_accepts_are_drawn(show, widget, settings):
    shown = show(widget(**settings), width=390)
    drawn = picture(shown)
    assert not any(word in drawn for word in ("NaN", "Infinity", "undefined"))
    assert not overflow(shown)
