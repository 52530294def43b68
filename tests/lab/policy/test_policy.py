import pickle

import numpy as np
import pandas as pd
import pytest
import torch

from losses import lab, min_cost_decision
from tests.lab.policy.drawn import drawn

pytestmark = pytest.mark.filterwarnings("error")
GRADES = ["none", "mild", "severe"]
M = np.array([[0, 1, 4], [2, 0, 1], [8, 2, 0]])
LABELS, PROBS = drawn(3000, 2.0)


@pytest.mark.parametrize("calibration", ["none", "temperature", "bias"])
def test_it_calibrates_and_then_takes_the_least_cost(calibration):
    policy = lab.fit_policy(LABELS, PROBS, M, calibration=calibration)
    assert policy.temperature == pytest.approx(1 if calibration == "none" else 2, rel=0.05)
    assert any(policy.biases) == (calibration == "bias")
    expected = min_cost_decision(policy.predict_proba(PROBS), M)
    assert policy.predict(PROBS).tolist() == expected.tolist()
    assert pickle.loads(pickle.dumps(policy)).predict(PROBS).tolist() == expected.tolist()


@pytest.mark.parametrize("grades", [GRADES, [1, 2, 3], [0.5, 1.0, 1.5]])
def test_answers_are_grades_as_the_caller_names_them(grades):
    policy = lab.fit_policy(np.array(grades)[LABELS], PROBS, M, grades=grades)
    assert policy.predict(np.eye(3)).tolist() == grades


@pytest.mark.parametrize(
    ("temperature", "biases", "kind"),
    [(1, (0, 0, 0), "none"), (2, (0, 0, 0), "temperature"), (1, (2, 0, -2), "bias")],
)
def test_the_default_calibration_is_the_one_needed_and_that_of_review(temperature, biases, kind):
    labels, probs = drawn(2000, temperature, biases)
    policy, found = lab.fit_policy(labels, probs, M), lab.review(labels, probs, M)
    named = lab.fit_policy(labels, probs, M, calibration=kind)
    assert found.choice == (kind, "min_cost")
    for other in (named, found.policy):
        assert (policy.temperature, policy.biases) == (other.temperature, other.biases)


def test_a_class_weighted_model_costs_no_more_than_the_true_probabilities():
    rng, costs = np.random.default_rng(0), np.array([[0, 1], [5, 0]])
    risk = rng.beta(0.5, 9, 20_000)
    ill, weighted = (rng.random(20_000) < risk).astype(int), 19 * risk / (19 * risk + 1 - risk)
    given = lab.fit_policy(ill[:2000], weighted[:2000], costs).predict(weighted)
    assert costs[ill, given].mean() < 1.02 * costs[ill, 1 * (risk > 1 / 6)].mean()


@pytest.mark.parametrize("rule", ["argmax", "prior_corrected", "cut_points", "constant"])
def test_every_rule_of_a_review_can_be_fitted(rule):
    policy, found = lab.fit_policy(LABELS, PROBS, M, rule=rule), lab.review(LABELS, PROBS, M)
    row = found.table.loc["none" if rule == "constant" else found.choice[0], rule]
    assert M[LABELS, policy.predict(PROBS)].mean() == pytest.approx(row["cost"], rel=0.04)
    shipped = lab.review(LABELS, PROBS, M, rule=rule).policy
    assert shipped.predict(PROBS).tolist() == policy.predict(PROBS).tolist()


def test_the_lowest_grade_wins_a_tie_whatever_the_rounding():
    for miss, risk in (4, 0.2), (9, 0.1), (19, 0.05), (3, 0.25), (99, 0.01):
        policy = lab.fit_policy([0, 1], [0.1, 0.9], [[0, 1], [miss, 0]], calibration="none")
        assert policy.predict([risk, risk + 1e-6]).tolist() == [0, 1]


def test_an_absent_grade_earns_a_warning():
    with pytest.warns(UserWarning, match="No row has the grade 'severe'"):
        lab.fit_policy(LABELS.clip(max=1), PROBS, grades=GRADES)


def test_pandas_inputs_are_matched_by_their_labels():
    ids = [f"eye {i}" for i in range(len(LABELS))]
    frame = pd.DataFrame(PROBS, ids, [f"prob_{grade}" for grade in GRADES]).iloc[::-1, [2, 0, 1]]
    costs = pd.DataFrame(M, GRADES, GRADES).iloc[[1, 2, 0], ::-1]
    policy = lab.fit_policy(pd.Series(np.array(GRADES)[LABELS], ids), frame, costs, grades=GRADES)
    plain = lab.fit_policy(LABELS, PROBS, M, grades=GRADES)
    assert policy.predict(frame).tolist() == plain.predict(PROBS[::-1]).tolist()


def test_half_precision_and_one_number_a_row_are_accepted():
    labels, probs = drawn(2000, 2.0, (0, 0))
    expected = lab.fit_policy(labels, probs).temperature
    assert lab.fit_policy(labels == 1, probs[:, 1]).temperature == pytest.approx(expected)
    half = torch.tensor(probs, dtype=torch.bfloat16, requires_grad=True)
    assert lab.fit_policy(labels, half).temperature == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"calibration": "platt"}, "calibration must be one of"),
        ({"rule": "best"}, "rule must be one of"),
        ({"rule": "cut_points", "sensitivity": 0.9}, "sets the rule"),
        ({"referral_grade": 2}, "needs sensitivity="),
        ({"sensitivity": 0.9, "confidence": 95}, "such as 0.95"),
        ({"sensitivity": 1}, "confidence=None"),
        ({"labels": np.eye(3)[LABELS]}, "multilabel=True"),
        ({"sensitivity": 90}, "such as 0.9"),
        ({"sensitivity": 0}, "above 0"),
        ({"sensitivity": np.nan}, "sensitivity"),
        ({"sensitivity": 0.9, "referral_grade": 0}, "above the lowest"),
        ({"sensitivity": 0.9, "labels": 0 * LABELS}, "no row has the grade 1 or worse"),
        ({"probs": np.log(PROBS)}, "logits"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        lab.fit_policy(**{"labels": LABELS, "probs": PROBS} | settings)


def test_predict_refuses_another_number_of_grades():
    with pytest.raises(ValueError, match="each of the 3 grades"):
        lab.fit_policy(LABELS, PROBS).predict([0.2, 0.3, 0.5])


@pytest.mark.parametrize("temperature", [1.0, 1.5])
def test_zeros_from_rounding_barely_move_the_temperature(temperature):
    labels, probs = drawn(10_000, temperature)
    exact, rounded = (lab.fit_policy(labels, p) for p in (probs, probs.round(2)))
    assert rounded.temperature == pytest.approx(exact.temperature, rel=0.1)
    assert (rounded.predict(probs.round(2)) == exact.predict(probs)).mean() > 0.98


@pytest.mark.parametrize("fit", [lab.fit_policy, lab.review, lab.score])
def test_columns_in_another_order_are_refused_unless_they_are_named(fit):
    words = np.array(GRADES)[LABELS]
    alphabetical = PROBS[:, np.argsort(GRADES)]  # as scikit-learn's predict_proba gives them
    with pytest.raises(ValueError, match=r"columns=\['mild', 'none', 'severe'\]"):
        fit(words, alphabetical, grades=GRADES)
    with pytest.raises(ValueError, match="mixed up"):
        fit(words, pd.DataFrame(alphabetical).add_prefix("p"), grades=GRADES)
    named = fit(words, pd.DataFrame(alphabetical, columns=sorted(GRADES)), grades=GRADES)
    assert repr(named) == repr(fit(words, PROBS, grades=GRADES))
    fit(words, pd.DataFrame(alphabetical, columns=GRADES), grades=GRADES)  # the caller knows best


def test_the_probability_of_the_wrong_one_of_two_grades_is_refused():
    risk = np.random.default_rng(0).beta(1, 12, 2000)  # hardly ever above one half
    ill = np.random.default_rng(1).random(2000) < risk
    with pytest.raises(ValueError, match=r"mixed up.*stands for 'ill'"):
        lab.fit_policy(ill, 1 - risk, grades=["well", "ill"])


def test_neither_chance_nor_a_lopsided_model_is_taken_for_mixed_up_columns():
    for seed in range(40):
        labels, probs = drawn(200, biases=(0,) * (2 + seed % 4), seed=seed)
        lab.fit_policy(labels, probs[::-1])
    rows = np.arange(12).repeat(50)  # twelve patients, half of whom the model gets badly wrong
    labels, probs = np.arange(12) % 3, (0.1 + 0.7 * np.eye(3))[[1, 0, 2] * 3 + [0, 1, 2]]
    lab.fit_policy(labels[rows], probs[rows], groups=rows)
    lab.fit_policy(*drawn(3000, 3.0, biases=(4, 0, -4)))


@pytest.mark.parametrize("fit", [lab.fit_policy, lab.review])
@pytest.mark.parametrize("shape", [(3, 4), (len(LABELS), 3, 3), (len(LABELS), 3, 4)])
def test_costs_that_a_policy_cannot_hold_are_sent_to_min_cost_decision(fit, shape):
    with pytest.raises(ValueError, match=r"call losses\.min_cost_decision"):
        fit(LABELS, PROBS, np.ones(shape))


def test_nothing_is_called_worse_than_the_highest_grade():
    options = {"grades": GRADES, "sensitivity": 0.9}
    assert "'mild' or worse from" in repr(lab.fit_policy(LABELS, PROBS, **options))
    assert "'severe' from" in repr(lab.fit_policy(LABELS, PROBS, referral_grade=2, **options))
