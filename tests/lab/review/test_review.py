import pickle
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from losses import lab
from losses.lab._review.findings import deal_folds
from tests.lab.policy.drawn import drawn

pytestmark = pytest.mark.filterwarnings("error")
M = np.array([[0, 1, 2], [6, 0, 1], [12, 6, 0]])
LABELS, PROBS = drawn(2000, 2.0, (1, 0, -1))
BASELINE = ("none", "argmax")


@pytest.fixture(scope="module")
def found():
    return lab.review(LABELS, PROBS, M, grades=["none", "mild", "severe"], sensitivity=0.9)


def test_the_baseline_agrees_with_scikit_learn(found):
    given, row = PROBS.argmax(1), found.table.loc[BASELINE]
    (cleared, needless), (missed, caught) = metrics.confusion_matrix(LABELS > 0, given > 0)
    expected = {
        "cost": M[LABELS, given].mean(),
        "qwk": metrics.cohen_kappa_score(LABELS, given, weights="quadratic"),
        "sensitivity": caught / (caught + missed),
        "specificity": cleared / (cleared + needless),
        "missed": missed,
        "needless": needless,
        "log_loss": metrics.log_loss(LABELS, PROBS),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("score", ["cost", "qwk", "sensitivity", "specificity"])
def test_a_gain_is_over_the_baseline_and_inside_its_interval(found, score):
    table = found.table
    gain = (table[score] - table[score][BASELINE]) * (-1 if score == "cost" else 1)
    np.testing.assert_allclose(table[f"{score}_gain"], gain, atol=1e-12)
    assert (
        table[f"{score}_gain"].between(*(table[f"{score}_gain_{e}"] for e in ("low", "high"))).all()
    )


def test_the_policy_has_the_best_calibration_and_is_fitted_to_all_rows(found):
    alone = lab.fit_policy(LABELS, PROBS, M, calibration="bias", sensitivity=0.9)
    assert (found.policy.biases, found.policy.threshold) == (alone.biases, alone.threshold)
    assert found.table["sensitivity"]["bias", "sensitivity"] == pytest.approx(0.915, abs=0.005)
    assert "a threshold for 90% sensitivity" in found.verdict
    assert pickle.loads(pickle.dumps(found)).verdict == repr(found)


def test_for_kappa_the_policy_is_cut_points():
    found = lab.review(LABELS, PROBS, M, metric="qwk")
    assert found.choice == ("bias", "cut_points") and "Its kappa is" in found.verdict
    alone = lab.fit_policy(LABELS, PROBS, M, rule="cut_points")
    np.testing.assert_array_equal(found.policy.setting, alone.setting)


def test_held_out_scores_foretell_those_of_new_rows():
    found = lab.review(LABELS, PROBS, M, calibration="temperature")
    labels, probs = drawn(50_000, 2.0, (1, 0, -1), seed=1)
    row = found.table.loc["temperature", "min_cost"]
    assert row["cost_low"] < M[labels, found.policy.predict(probs)].mean() < row["cost_high"]
    assert not any(found.policy.biases)


def test_a_row_is_scored_by_what_was_fitted_without_its_group():
    # Each group has a grade of its own, which can be learned from that group alone.
    labels, probs = np.arange(500) // 100, np.full((500, 5), 0.2)
    grouped = lab.review(labels, probs, groups=labels, ordered=False).table
    assert grouped["cost"]["bias", "argmax"] == 1
    assert grouped["cost"]["none", "constant"] == 1
    assert lab.review(labels, probs, ordered=False).table["cost"]["bias", "argmax"] == 0.8


def test_folds_keep_groups_whole_and_share_out_a_rare_grade():
    groups, labels = np.arange(400) // 2, (np.arange(400) % 40 == 0).astype(int)
    fold = deal_folds(labels, groups, seed=0)
    assert (fold[::2] == fold[1::2]).all()
    assert np.bincount(fold, labels).tolist() == [2] * 5
    assert (fold != deal_folds(labels, groups, seed=1)).any()


def test_copies_of_a_row_do_not_narrow_the_intervals_if_they_are_a_group():
    labels, probs, groups = LABELS[:300].repeat(4), PROBS[:300].repeat(4, 0), np.arange(1200) // 4
    widths = [
        lab.review(labels, probs, M, groups=g).table.eval("cost_high - cost_low")[BASELINE]
        for g in (groups, False)
    ]
    assert widths[0] / widths[1] == pytest.approx(2, rel=0.1)


def test_it_says_when_cost_is_saved_by_missing_more_referrals(tmp_path):
    labels, probs = drawn(2000, biases=(0, 0))
    warning = "saves cost but misses more referrals"
    cautious = lab.review(labels, probs, [[0, 5], [1, 0]])
    assert warning in cautious.verdict
    assert warning in cautious.to_html(tmp_path / "a.html").read_text("utf-8")
    assert "More are missed than today:" in (tmp_path / "a.html").read_text("utf-8")
    assert warning not in lab.review(labels, probs, [[0, 1], [5, 0]]).verdict


def test_a_useless_model_is_not_praised():
    found = lab.review(LABELS, PROBS[::-1], M)
    assert "not shown to beat giving every case the same answer" in found.verdict


def test_no_gain_is_claimed_where_argmax_is_the_best_rule():
    assert "no difference is shown" in lab.review(*drawn(1000), ordered=False).verdict


def test_classes_with_no_order_get_no_ordinal_rule_or_score(tmp_path):
    names = np.array(["pear", "fig", "plum"])
    found = lab.review(names[LABELS], pd.DataFrame(PROBS, columns=names), ordered=False)
    assert not {"qwk", "sensitivity", "missed"} & set(found.table.columns)
    assert "cut_points" not in found.table.index.get_level_values("rule")
    assert found.table["cost"][BASELINE] == pytest.approx((PROBS.argmax(1) != LABELS).mean())
    page = found.to_html(tmp_path / "a.html").read_text("utf-8")
    assert "Kappa" not in page and "referral" not in page
    assert "taken to be in order" in lab.review(LABELS, PROBS).verdict


def test_one_class_of_several_can_be_the_one_to_find():
    settings = {"ordered": False, "sensitivity": 0.9}
    with pytest.raises(ValueError, match="list it last"):
        lab.review(LABELS, PROBS, referral_grade=0, **settings)
    policy = lab.review(LABELS, PROBS, referral_grade=2, **settings).policy
    assert 0.9 < (policy.predict(PROBS[LABELS == 2]) == 2).mean() < 0.93
    table = lab.review(LABELS, PROBS, ordered=False, referral_grade=0).table
    assert table["missed"][BASELINE] == (PROBS[LABELS == 0].argmax(1) != 0).sum()


def test_rows_with_no_referral_get_a_note_in_place_of_sensitivity(tmp_path):
    with pytest.warns(UserWarning, match="No row"):
        found = lab.review(LABELS.clip(max=1), PROBS, referral_grade=2)
    assert "sensitivity" not in found.table and np.isfinite(found.table["cost_gain_low"]).all()
    assert "No row needs referral" in found.to_html(tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize("n", [2, 3, 12])
def test_a_handful_of_rows_shows_no_gain(n, tmp_path):
    labels = np.arange(n) % 2
    found = lab.review(labels, labels * 0.5 + 0.25)
    assert (found.table["cost_gain_low"] <= 0).all()
    assert "nan" not in found.verdict
    assert found.to_html(tmp_path / "a.html").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"groups": 0 * LABELS}, "at least two groups"),
        ({"labels": 0 * LABELS}, "labels of two grades"),
        ({"groups": LABELS > 0, "sensitivity": 0.9}, "there are 1 .* a group counts once"),
        ({"groups": LABELS > 0, "sensitivity": 0.9, "confidence": None}, "only one of the groups"),
        ({"calibration": "isotonic"}, "calibration must be one of"),
        ({"seed": -1}, "seed"),
    ],
)
def test_what_cannot_be_reviewed_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        lab.review(**{"labels": LABELS, "probs": PROBS} | settings)


def test_the_report_is_one_file_with_no_identifier_and_names_as_text(tmp_path):
    grades = ["<script>1</script>", "$\\nosuch$", "{{ 7 * 7 }}"]
    ids = pd.Index([f"secret{i // 2}" for i in range(len(LABELS))])
    found = lab.review(pd.Series(LABELS, ids), PROBS, M, grades=grades, groups=ids, sensitivity=0.9)
    page = found.to_html(tmp_path / "review.html").read_text("utf-8")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(page)
    assert "secret" not in page and "1,000 groups" in page
    assert {found.verdict, *grades} <= set(texts)
    assert not {"script", "link", "a"} & {tag for tag, _ in tags}
    assert [it["src"][:14] for tag, it in tags if tag == "img"] == ["data:image/png"] * 3
    assert (
        "<script>"
        not in lab.review(LABELS, PROBS, grades=grades[::-1], referral_grade=2)._repr_html_()
    )
    with pytest.raises(ValueError, match=r"\.html"):
        found.to_html(tmp_path / "predictions.csv")


def test_a_policy_that_changes_no_answer_says_so_and_names_the_default_costs():
    labels, probs = drawn(1000, 2.0, biases=(0, 0))
    (_, needless), (missed, _) = metrics.confusion_matrix(labels, probs.argmax(1))
    verdict = lab.review(labels, probs, calibration="temperature").verdict
    assert "the same answers as the model's likeliest grade" in verdict
    assert f"it misses {missed}; of the others, it refers {needless}." in verdict
    assert "A miss was taken to cost the same" in verdict
    assert "same" not in lab.review(labels, probs, [[0, 1], [3, 0]]).verdict


def test_the_rarer_of_two_classes_is_the_one_to_find():
    risk = np.linspace(0.01, 0.4, 1000)
    labels = np.where(np.random.default_rng(0).random(1000) < risk, "fraud", "ok")
    probs = pd.DataFrame({"fraud": risk, "ok": 1 - risk})
    for named, sought in [(None, "fraud"), ("ok", "ok")]:
        found = lab.review(labels, probs, ordered=False, referral_grade=named)
        assert f"Of the {(labels == sought).sum()} cases" in found.verdict


def test_the_report_writes_large_costs_in_full(tmp_path):
    found = lab.review(LABELS, PROBS, [[0, 1 / 3, 120], [4500, 0, 1], [125_000, 6, 0]])
    page = found.to_html(tmp_path / "a.html").read_text("utf-8")
    assert all(f">{cost}</td>" in page for cost in ("0.3333", "120", "4,500", "125,000"))
