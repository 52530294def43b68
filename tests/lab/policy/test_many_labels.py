import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from losses import lab

M = np.array([[0, 1], [4, 0]])
NAMES = ["joy", "anger", "pride", "grief"]
OFFSETS = np.array([-1, -3, -4, -7.5])


def comments(n, seed):
    """Labels, their true probabilities, and those of an over-confident, class-weighted model."""
    rng = np.random.default_rng(seed)
    logits = 2 * rng.standard_normal((n, 4)) + OFFSETS
    return 1 * (rng.random((n, 4)) < expit(logits)), expit(logits), expit(2 * (logits - OFFSETS))


LABELS, _, PROBS = comments(1500, 0)


def test_it_costs_about_as_little_as_the_true_probabilities():
    policy, (labels, true, probs) = fit(), comments(30_000, 1)
    assert M[labels, policy.predict(probs)].sum() < 1.03 * M[labels, 1 * (true > 0.2)].sum()
    assert policy.predict_proba(probs).mean(0) == pytest.approx(true.mean(0), abs=0.015)


def fit(labels=LABELS, probs=PROBS, M=M, **settings):
    return lab.fit_policy(labels, probs, M, multilabel=True, **settings)


def test_a_rare_label_takes_its_temperature_from_the_others():
    *common, rare = (policy.temperature for policy in fit().policies)
    assert LABELS[:, 3].sum() < 10 and rare == pytest.approx(np.median(common), rel=0.01)


def test_a_label_that_no_row_has_is_hardly_ever_given():
    with pytest.warns(UserWarning, match="No row has the label 'grief'"):
        policy = fit(LABELS * [1, 1, 1, 0], grades=NAMES)
    assert policy.predict(PROBS)[:, 3].mean() < 0.002


def test_each_label_may_have_its_own_costs():
    costs = [[[0, 1], [miss, 0]] for miss in (1, 4, 9, 99)]
    for given in (costs, np.array(costs), dict(zip(NAMES[::-1], costs[::-1], strict=True))):
        policy = fit(M=given, grades=NAMES)
        expected = policy.predict_proba(PROBS) > [0.5, 0.2, 0.1, 0.01]
        np.testing.assert_array_equal(policy.predict(PROBS), expected)


def test_named_columns_and_rows_are_matched_and_saved(tmp_path):
    ids = [f"c{i}" for i in range(len(LABELS))]
    labels, probs = (pd.DataFrame(values, ids, NAMES) for values in (LABELS == 1, PROBS))
    policy = lab.load_policy(fit(labels, probs.iloc[::-1, ::-1]).save(tmp_path / "policy.json"))
    np.testing.assert_array_equal(policy.predict(probs.iloc[:, ::-1]), fit().predict(PROBS))
    with pytest.raises(ValueError, match="are not the labels"):
        policy.predict(probs.rename(columns={"joy": "fear"}))


def test_a_review_sums_the_labels_costs_and_ships_the_same_policy(tmp_path):
    found = lab.review(LABELS, PROBS, M, multilabel=True)
    cost = found.table["cost"]
    assert cost["none", "argmax"] == pytest.approx(M[LABELS, 1 * (PROBS > 0.5)].sum(1).mean())
    assert cost["none", "constant"] == pytest.approx(M[LABELS, [1, 0, 0, 0]].sum(1).mean())
    assert cost[found.choice] < 0.75 * cost["none", "constant"] and "a saving" in found.verdict
    np.testing.assert_array_equal(found.policy.predict(PROBS), fit().predict(PROBS))
    page = found.to_html(tmp_path / "report.html").read_text("utf-8")
    assert "Labels missed" in page and "1,500 cases" in page


def test_models_are_compared_with_a_policy_each():
    true = comments(1500, 0)[1]
    blurred = expit(np.log(true / (1 - true)) + np.random.default_rng(1).normal(0, 2, true.shape))
    assert lab.review(LABELS, {"a": PROBS, "b": true}, M, multilabel=True).choice[0] == "a"
    assert lab.review(LABELS, {"a": blurred, "b": PROBS}, M, multilabel=True).choice[0] == "b"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"labels": LABELS[:, 0]}, r"shaped \(rows, labels\)"),
        ({"labels": 2 * LABELS}, "only 0 and 1"),
        ({"probs": np.log(PROBS)}, "sigmoid"),
        ({"probs": PROBS[:, :3]}, "each of the 4 labels"),
        ({"probs": PROBS[1:]}, "1,499"),
        ({"M": [M] * 3}, "one for each of the 4 labels"),
        ({"sensitivity": 0.9, "grades": NAMES}, "29 cases that have the label 'grief'"),
    ],
)
def test_refuses(settings, message):
    with pytest.raises(ValueError, match=message):
        fit(**settings)
