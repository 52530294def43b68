import numpy as np
import pytest

from losses import lab
from tests.lab.policy.drawn import drawn
from tests.lab.simulation import promise_rate

LABELS, PROBS = drawn(3000, 2.0)


@pytest.mark.parametrize("sensitivity", [0.55, 0.9, 1])
@pytest.mark.parametrize("first", [1, 2])
def test_without_a_confidence_it_is_just_reached_and_binds_the_answer(sensitivity, first):
    settings = {"sensitivity": sensitivity, "referral_grade": first, "confidence": None}
    policy = lab.fit_policy(LABELS, PROBS, **settings)
    referred, needed = policy.predict(PROBS) >= first, first <= LABELS
    assert sensitivity <= referred[needed].mean() < sensitivity + 1 / needed.sum()
    risk = policy.predict_proba(PROBS)[:, first:].sum(1)
    np.testing.assert_array_equal(referred, risk >= policy.threshold)


def test_rounded_probabilities_with_many_ties_still_reach_the_sensitivity():
    policy = lab.fit_policy(LABELS, PROBS.round(2), sensitivity=0.99)
    assert (policy.predict(PROBS.round(2))[LABELS > 0] > 0).mean() >= 0.99


# The sample sizes for one-sided tolerance limits of 90% with 95% confidence.
@pytest.mark.parametrize(("cases", "missed"), [(29, 0), (45, 0), (46, 1), (61, 2), (76, 3)])
@pytest.mark.parametrize("copies", [1, 3])
def test_the_threshold_is_the_highest_that_keeps_the_promise(cases, missed, copies):
    ill, risk = np.arange(500) < cases, np.linspace(0.9, 0.1, 500)
    rows = np.arange(500).repeat(copies)
    policy = lab.fit_policy(ill[rows], risk[rows], sensitivity=0.9, groups=rows)
    assert policy.predict(risk).sum() == cases - missed


@pytest.mark.parametrize("fit", [lab.fit_policy, lab.review])
def test_too_few_cases_are_refused_with_the_confidence_that_they_allow(fit):
    ill, risk = np.arange(1000) < 28, np.linspace(0.9, 0.1, 1000)
    with pytest.raises(ValueError, match=r"needs 29 cases.* there are 28\..* confidence of 94%"):
        fit(ill, risk, sensitivity=0.9)
    found = fit(ill, risk, sensitivity=0.9, confidence=0.94)
    assert getattr(found, "policy", found).predict(risk).sum() == 28


def test_the_promise_holds_on_new_cases_and_needs_the_groups():
    assert promise_rate(40, patients=300, confidence=None) < 0.75
    assert promise_rate(40, patients=150, rows_each=8) >= 0.9
    assert promise_rate(40, patients=150, rows_each=8, use_groups=False) < 0.9
