"""The threshold explorer's closed forms against scikit-learn, on a fine grid of scores."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics

from losses.widgets._threshold import ThresholdExplorer
from tests.browser.probe import markup, press, readout

MATHS = "maths/threshold.js"


def sample(prevalence, n=20_000):
    """Labels, the model's probabilities, and weights that give this prevalence."""
    scores, labels = np.tile(np.linspace(-6, 8, n), 2), np.repeat([0, 1], n)
    evidence = stats.norm.logpdf(scores, 2.2) - stats.norm.logpdf(scores)
    weights = np.where(labels, prevalence, 1 - prevalence) * stats.norm.pdf(scores - 2.2 * labels)
    return labels, special.expit(evidence + special.logit(0.03)), weights / weights.sum()


@pytest.mark.parametrize("prevalence", [0.003, 0.03, 0.5])
def test_rates_and_areas(js, prevalence):
    labels, probs, weights = sample(prevalence)
    for threshold in 0.001, 0.05, 0.5:
        rates = js(MATHS, "ratesAt", threshold, prevalence)
        cells = metrics.confusion_matrix(labels, probs >= threshold, sample_weight=weights)
        (_, false_alarms), (missed, found) = cells
        expected = {
            "recall": found / prevalence,
            "falseAlarmRate": false_alarms / (1 - prevalence),
            "precision": found / (found + false_alarms),
            "falseAlarms": false_alarms,
            "missed": missed,
        }
        assert rates == pytest.approx(expected, rel=0.005, abs=1e-4)
    area = metrics.average_precision_score(labels, probs, sample_weight=weights)
    assert js(MATHS, "averagePrecision", prevalence) == pytest.approx(area, abs=1e-3)
    area = metrics.roc_auc_score(labels, probs, sample_weight=weights)
    assert js(MATHS, "rocArea") == pytest.approx(area, abs=1e-3)


@pytest.mark.parametrize(("prevalence", "miss_cost"), [(0.03, 19), (0.003, 19), (0.5, 2)])
def test_no_threshold_is_cheaper_than_the_cheapest(js, prevalence, miss_cost):
    best = js(MATHS, "cheapestThreshold", prevalence, miss_cost)
    rates = [js(MATHS, "ratesAt", best * factor, prevalence) for factor in (0.99, 1, 1.01)]
    assert np.argmin([miss_cost * it["missed"] + it["falseAlarms"] for it in rates]) == 1


def test_prevalence_moves_precision_and_cost_but_not_the_roc_curve(show):
    widget = show(ThresholdExplorer())
    press(widget, "The cheapest threshold")
    assert readout(widget).endswith("at a threshold of 0.05.")
    assert widget.locator(".lw-why").inner_text() == ""
    before = markup(widget.locator("svg"))
    press(widget, "Ten times rarer")
    why = widget.locator(".lw-why").inner_text()
    assert "= 0.05" in why and "too high, so the cheapest threshold moves up" in why
    after = markup(widget.locator("svg"))
    assert [a == b for a, b in zip(before, after, strict=True)] == [False, False, True]
