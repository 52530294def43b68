import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from losses import lab
from losses.lab._scoring.metrics import METRIC_NAMES, Metric
from tests.lab.simulation import claim_rate, graders, in_folds, rare_loss


@pytest.mark.parametrize(
    ("metric", "settings"),
    [
        ("cost", {}),
        ("qwk", {"rows": 1500, "seeds": 1}),
        ("cost", {"rows": 60}),
        ("balanced_accuracy", {"rows": 600, "group_size": 40}),
        ("cost", {"rows": 800, "group_size": 8}),
        ("cost", {"rows": 1000, "seed_luck": 0.2, "seeds": 2}),
    ],
)
def test_with_no_true_gain_the_best_of_ten_seldom_wins(metric, settings):
    assert claim_rate(graders, metric, 100, **settings) <= 0.06


def test_with_folds_the_best_of_ten_unstable_learners_seldom_wins():
    assert claim_rate(in_folds, "cost", 100, neighbours=1) <= 0.06


def test_ignoring_groups_would_make_false_claims():
    assert claim_rate(graders, "cost", 40, rows=800, group_size=8, use_groups=False) > 0.2


@pytest.mark.parametrize("rows", [100, 200, 350])
def test_a_rare_large_loss_that_the_sample_lacks_makes_no_winner(rows):
    assert claim_rate(rare_loss, "cost", 200, rows=rows) <= 0.06


@pytest.mark.parametrize("metric", ["cost", "qwk"])
def test_a_planted_gain_is_found(metric):
    assert claim_rate(graders, metric, 40, edge=0.25, rival=1) >= 0.85


@pytest.mark.parametrize("name", [name for name in METRIC_NAMES if name != "average_precision"])
def test_width_is_that_of_resampling_the_groups(name):
    rng = np.random.default_rng(0)
    labels, decisions, groups, M = graders(rng, rows=12000, rivals=1, seeds=1, group_size=3)
    metric, gains = Metric(name, M), []
    for _ in range(400):
        rows = (3 * rng.integers(4000, size=(4000, 1)) + [0, 1, 2]).ravel()
        old, new = (metric.value(labels[rows], decisions[k][:, rows]) for k in (0, 1))
        gains.append(new - old)
    found = lab.paired_intervals(labels, decisions, 0, metric=name, groups=groups).loc[1]
    assert found["gain_high"] - found["gain"] == pytest.approx(1.96 * np.std(gains), rel=0.15)


def test_more_rivals_widen_a_gain_but_not_a_score():
    labels, decisions, _, _ = graders(np.random.default_rng(0), seeds=1)
    many = lab.paired_intervals(labels, decisions, 0).loc[1]
    one = lab.paired_intervals(labels, {k: decisions[k] for k in (0, 1)}, 0).loc[1]
    assert many["gain_high"] - many["gain"] > 1.3 * (one["gain_high"] - one["gain"])
    assert many["score_high"] == one["score_high"]


def test_less_cost_is_a_positive_gain_and_rows_are_truth():
    labels = np.arange(100) % 2
    tries = {"never": 0 * labels, "always": 0 * labels + 1, "same": 0 * labels}
    found = lab.paired_intervals(labels, tries, "never", M=[[0, 1], [9, 0]])
    assert found["score"].tolist() == [4.5, 0.5, 4.5]
    assert found.loc["always", "gain"] == 4 and found.loc["always", "gain_low"] > 0
    assert found.loc["same", ["gain_low", "gain_high"]].tolist() == [0, 0]


def test_a_perfect_score_is_still_uncertain():
    labels = np.arange(30) % 3
    found = lab.paired_intervals(labels, {"a": labels}, "a", metric="accuracy").loc["a"]
    assert 0.85 < found["score_low"] < 0.93 and found["score_high"] == 1


def test_erratic_seeds_give_no_impossible_bound():
    labels = np.arange(300) % 3
    tries = {"steady": np.minimum(labels, 1), "erratic": [labels, labels, (labels + 1) % 3]}
    found = lab.paired_intervals(labels, tries, "steady", metric="accuracy")
    steady, erratic = found.loc["steady"], found.loc["erratic"]
    assert (erratic["score_low"], erratic["score_high"]) == (0, 1)
    assert erratic["gain_low"] == -steady["score_high"]
    assert erratic["gain_high"] == 1 - steady["score_low"]


def test_costs_for_each_case():
    labels = np.arange(200) % 2
    tries = {"never": 0 * labels, "dear ones": labels * (np.arange(200) >= 100)}
    M = np.tile([[0, 1], [2, 0.0]], (200, 1, 1))
    each, shared = (lab.paired_intervals(labels, tries, "never", M=m) for m in (M, M[0]))
    pd.testing.assert_frame_equal(each, shared)
    M[100:, 1, 0] = 10
    found = lab.paired_intervals(labels, tries, "never", M=M)
    assert found["score"].tolist() == [3, 0.5] and 0 < found.loc["dear ones", "gain_low"] < 2.5


def test_pandas_arguments_are_matched_by_their_index():
    labels = pd.Series(np.arange(90) % 3, index=[f"p{i}" for i in range(90)])
    tries, groups = (
        {"a": labels.clip(0, 1), "b": labels},
        labels.index.str[:2].to_series(labels.index),
    )
    plain = lab.paired_intervals(labels, tries, "a", groups=groups)
    shuffled = {name: d.sample(frac=1, random_state=0) for name, d in tries.items()}
    assert lab.paired_intervals(labels, shuffled, "a", groups=groups[::-1]).equals(plain)


@pytest.mark.parametrize("grades", [["none", "mild", "severe"], [1, 2, 3], [0.0, 1.0, 2.0]])
def test_decisions_may_name_the_grades_as_predict_does(grades):
    labels, names = np.arange(90) % 3, np.array(grades)
    tries = {"a": np.minimum(labels, 1), "b": labels}
    named = {name: names[d] for name, d in tries.items()}
    found = lab.paired_intervals(names[labels], named, "a", grades=grades)
    assert found.equals(lab.paired_intervals(labels, tries, "a"))


def test_decisions_that_could_count_or_name_get_advice_that_works():
    labels, given = np.array([1, 2, 3, 1]), np.array([1, 2, 2, 1])
    options = {"metric": "accuracy", "grades": [1, 2, 3]}
    with pytest.raises(ValueError, match=r"2 could mean the grade 2 or 3.*astype\(str\)"):
        lab.paired_intervals(labels, {"a": given}, "a", **options)
    advised = {"a": given.astype(str), "b": np.take([1, 2, 3], given).astype(str)}
    assert lab.paired_intervals(labels, advised, "a", **options)["score"].tolist() == [0.75, 0.25]


def test_methods_may_have_different_numbers_of_seeds():
    rng, labels = np.random.default_rng(0), np.arange(2000) % 2
    skill = rng.normal(0.8, 0.05, (8, 1))
    given = np.where(rng.random((8, 2000)) < skill, labels, 1 - labels)
    found = lab.paired_intervals(labels, {"a": given[:3], "b": given[3:]}, "a").loc["b"]
    assert found["gain"] == pytest.approx(
        (given[3:] == labels).mean() - (given[:3] == labels).mean()
    )
    assert found["gain_low"] < 0 < found["gain_high"]


def test_classes_without_an_order_and_boolean_labels():
    labels = np.array(["cat", "dog", "eel", "eel"])
    found = lab.paired_intervals(labels, {"a": ["eel", "dog", "eel", "eel"]}, "a", ordered=False)
    assert found["score"].item() == 0.25
    found = lab.paired_intervals(labels == "eel", {"a": labels != "cat"}, "a")
    assert found["score"].item() == 0.25


def test_average_precision_has_the_spread_of_a_bootstrap():
    rng = np.random.default_rng(0)
    risk = rng.beta(1, 3, 600)
    labels = rng.random(600) < risk
    found = lab.paired_intervals(labels, {"a": risk}, "a", metric="average_precision").loc["a"]
    assert found["score"] == pytest.approx(average_precision_score(labels, risk))
    draws = [average_precision_score(labels[r], risk[r]) for r in rng.choice(600, (200, 600))]
    assert found["score_high"] - found["score"] == pytest.approx(1.96 * np.std(draws), rel=0.15)


@pytest.mark.parametrize(
    ("decisions", "options", "message"),
    [
        ({"b": [0, 1, 0, 1]}, {}, "baseline"),
        ({"a": [0.2, 0.9, 0.1, 0.8]}, {}, "whole grades"),
        ({"a": [0, 1, 0]}, {}, "shaped"),
        ({"a": [0, 1, 0, -1]}, {}, "from -1"),
        ({"a": ["0", "1", "0", "maybe"]}, {}, "maybe"),
        ({"a": [0, 1, 0, 2]}, {"grades": [0, 1]}, "only 2 grades"),
        ({"a": [0, 1, 0, 1]}, {"groups": [7, 7, 7, 7]}, "two groups"),
        ({"a": [0, 1, 0, 1]}, {"metric": "auc"}, "metric"),
    ],
)
def test_refuses(decisions, options, message):
    with pytest.raises(ValueError, match=message):
        lab.paired_intervals([0, 1, 1, 0], decisions, "a", **options)


def test_average_precision_without_a_positive_label_is_refused():
    labels, probs = np.arange(30) % 2, np.full((30, 3), 1 / 3)
    with pytest.raises(ValueError, match="counts as positive"):
        lab.paired_intervals(
            labels, {"a": probs}, "a", metric="average_precision", referral_grade=2
        )
