"""A review of several models, each with several runs."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from losses import lab
from tests.lab.policy.drawn import drawn
from tests.lab.simulation import equal_models

LABELS, MODELS, GROUPS = equal_models(np.random.default_rng(0), patients=500, edge=0.25)
OLD, NEW = MODELS.values()


@pytest.fixture(scope="module")
def found():
    return lab.review(LABELS, {"ce": OLD, "focal": NEW})


def test_a_better_model_is_named_with_its_own_policy(found):
    assert found.choice[0] == "focal" and found.verdict.startswith("Use focal with")
    assert found.table.loc[found.choice, "gain_low"] > 0
    assert found.table.loc[("ce", "min_cost"), ["gain_low", "gain_high"]].tolist() == [0, 0]
    assert found.policy.biases == lab.fit_policy(LABELS, NEW[0]).biases
    raw = np.mean([lab.score(LABELS, run)["cost"]["argmax"] for run in NEW])
    assert found.table["cost"]["focal", "argmax"] == pytest.approx(raw)
    assert pickle.loads(pickle.dumps(found)).verdict == found.verdict


def test_a_worse_model_is_called_worse():
    found = lab.review(LABELS, {"ce": OLD, "focal": NEW}, baseline="focal", metric="qwk")
    assert found.choice == ("focal", "cut_points") and found.policy.rule == "cut_points"
    assert found.verdict.startswith("No gain shown: keep focal")


def test_models_that_differ_only_by_a_shift_tie_and_the_report_says_why(tmp_path):
    labels, probs = drawn(2000, 1.0, (0.5, 0, -0.5))
    found = lab.review(labels, {"a": probs, "b": softmax(np.log(probs) + np.r_[3, 0, -3], axis=1)})
    cost = found.table["cost"]
    assert cost["b", "argmax"] > 1.3 * cost["a", "argmax"]
    assert cost["b", "min_cost"] == pytest.approx(cost["a", "min_cost"], rel=0.01)
    assert found.choice == ("a", "min_cost") and "one run of 'a', 'b'" in found.verdict
    page = found.to_html(tmp_path / "report.html").read_text("utf-8")
    assert "draw the lines between grades in different places" in page.split("<h2>")[0]


def width(labels, models, **settings):
    return lab.review(labels, models, **settings).table.eval("gain_high - gain_low")[
        "b", "min_cost"
    ]


def test_the_intervals_cover_patients_and_seeds():
    rows = np.arange(500).repeat(4)
    copies = {"a": OLD[0][rows], "b": NEW[0][rows]}
    assert width(LABELS[rows], copies, groups=rows) > 1.5 * width(
        LABELS[rows], copies, groups=False
    )
    steady = width(LABELS, {"a": OLD, "b": NEW})
    assert width(LABELS, {"a": OLD, "b": [*NEW[:2], OLD[0]]}) > 1.5 * steady
    assert width(LABELS, {"a": [*OLD[:2], NEW[0]], "b": NEW[1]}) > 3 * steady  # one run, no spread


def test_with_a_sensitivity_only_its_threshold_can_be_chosen():
    found = lab.review(LABELS, {"ce": OLD[:2], "focal": NEW}, sensitivity=0.9)
    assert found.choice[1] == "sensitivity" and found.policy.threshold is not None
    assert (found.table["sensitivity"][:, "sensitivity"] > 0.9).all()


def saved(path, labels, probs):
    pd.DataFrame(probs).add_prefix("p").assign(label=labels).to_csv(path, index=False)
    return path


def test_runs_come_as_files_frames_or_arrays(found, tmp_path):
    ids = [f"eye {i}" for i in range(500)]
    first, second = (saved(tmp_path / f"{i}.csv", LABELS, OLD[i]) for i in range(2))
    models = {
        "ce": [first, lab.read_predictions(second), pd.DataFrame(OLD[2], ids)[::-1]],
        "focal": np.array(NEW),
    }
    pd.testing.assert_frame_equal(lab.review(pd.Series(LABELS, ids), models).table, found.table)


def test_files_without_true_grades_are_matched_by_their_cases(found, tmp_path):
    ids, paths = [f"eye{i}" for i in range(500)], [tmp_path / f"{i}.csv" for i in range(3)]
    for run, path, step in zip(OLD, paths, (1, -1, 1), strict=True):
        pd.DataFrame(run, ids).add_prefix("p")[::step].to_csv(path, index_label="id")
    np.save(tmp_path / "run.npy", NEW[0])
    models = {"ce": paths, "focal": [tmp_path / "run.npy", *NEW[1:]]}
    pd.testing.assert_frame_equal(lab.review(pd.Series(LABELS, ids), models).table, found.table)
    with pytest.raises(ValueError, match="in another order"):
        lab.review(LABELS, models)


def test_two_grades_take_one_number_a_row():
    ill, risks = LABELS >= 2, [run[:, 2:].sum(1) for run in OLD]
    table = lab.review(ill, {"a": risks, "b": risks[0].tolist()}).table
    assert table["cost"]["b", "argmax"] == np.mean((risks[0] > 0.5) != ill)


def test_runs_whose_rows_do_not_match_are_refused(tmp_path):
    ids = np.arange(500) + 1000
    for run, message in [
        (NEW[0][1:], r"probs\['b'\]\[1\].*499 rows"),
        (pd.DataFrame(NEW[0], ids + 1), "different indexes"),
        (saved(tmp_path / "b.csv", LABELS[::-1], NEW[0][::-1]), "true grades differ"),
        (NEW[0][::-1], "another order.*index names the cases"),
    ]:
        with pytest.raises(ValueError, match=message):
            lab.review(pd.Series(LABELS, ids), {"a": OLD, "b": [NEW[1], run]})
    useless = {"a": OLD[0], "b": pd.DataFrame(NEW[0][::-1], ids), "c": np.full((500, 5), 0.2)}
    assert lab.review(pd.Series(LABELS, ids), useless).choice[0] == "a"


@pytest.mark.parametrize(
    ("models", "settings", "message"),
    [
        ({}, {}, "at least one model"),
        ({"a": []}, {}, "at least one run"),
        ({"constant": OLD}, {}, "none may be"),
        ({"a": OLD}, {"baseline": "b"}, "baseline must be"),
        ({"a": OLD}, {"metric": "auc"}, "metric must be"),
        ({"a": OLD}, {"rule": "cut_points", "ordered": False}, "needs ordered grades"),
    ],
)
def test_refuses(models, settings, message):
    with pytest.raises(ValueError, match=message):
        lab.review(LABELS, models, **settings)


def test_the_first_screen_gives_the_counts_in_plain_words(found, tmp_path):
    first_screen = found.to_html(tmp_path / "a.html").read_text("utf-8").split("<body>")[1]
    first_screen = first_screen.split("<h2>")[0]
    for column in ("missed", "needless"):
        for method in (("ce", "argmax"), found.choice):
            assert f">{found.table[column][method]:.0f}</td>" in first_screen
    assert "Use the model “focal”" in first_screen and "unlikely to be chance" in first_screen
    for word in ("argmax", "min_cost", "least-cost", "temperature", "calibrat", "policy", "seed"):
        assert word not in first_screen
