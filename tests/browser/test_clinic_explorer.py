"""The start page's clinic: its counts against the package's decision, and its marks."""

import numpy as np

import losses
from losses.widgets import ClinicExplorer
from tests.browser.probe import readout
from tests.browser.test_threshold_explorer import sample

COSTS = [1, 2, 3, 5, 10, 20, 50]  # the slider's stops
MARKS = "(svg) => Object.values(Object.groupBy(svg.children, (it) => it.style.cssText))"
COUNT_MARKS = f"(all) => all.map((svg) => ({MARKS})(svg).map((alike) => alike.length))"


def test_the_counts_are_those_of_the_least_cost_decision(js):
    labels, _, weights = sample(prevalence=0.1)
    joint = weights.reshape(2, -1).T
    probs = joint / joint.sum(1, keepdims=True)
    shown = []
    for cost in COSTS:
        referred = np.tile(losses.min_cost_decision(probs, [[0, 1], [cost, 0]]), 2)
        expected = [500 * weights[wrong].sum() for wrong in (labels > referred, labels < referred)]
        found = js("clinic.js", "mistakes", cost)
        shown.append([found["missed"], found["needless"]])
        np.testing.assert_allclose(shown[-1], expected, atol=0.6)
    # A reader who adds up the rounded counts must not find another stop cheaper.
    totals = np.array([[cost, 1] for cost in COSTS]) @ np.transpose(shown)
    assert (totals.diagonal() == totals.min(1)).all()


def test_one_slider_gives_the_figures_of_the_start_pages_caption(show):
    widget = show(ClinicExplorer())
    for cost, missed, needless, right in (1, 23, 8, 94), (20, 4, 104, 78):
        widget.get_by_role("slider").fill(str(COSTS.index(cost)))
        assert readout(widget).endswith(
            f"{missed} of the 50, and {right}% of its decisions are right."
        )
        marks = widget.get_by_role("img").evaluate_all(COUNT_MARKS)
        assert marks == [[missed, 50 - missed], [needless, 450 - needless]]
