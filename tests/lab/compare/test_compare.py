import dataclasses

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from torch import nn

import losses
from losses import lab
from losses.lab._compare import task
from losses.lab._data.from_user import user_table
from tests.lab.graded import GRADES, QUICK, patients, quick

M = np.array([[0, 1, 2], [4, 0, 1], [20, 6, 0.0]])
BASELINE = ("cross_entropy", "min_cost")


@pytest.fixture(scope="module")
def full():
    return quick(M=M, candidates="all", trials=3)


def test_every_loss_meets_every_rule_on_an_equal_budget(full):
    assert set(full.fits.query("stage != 'model'").groupby(["loss", "stage"]).size()) == {3}
    assert full.fits["loss"].nunique() == 12 and len(full.table) == 12 * 4 + 1
    tuning = full.fits[full.fits["stage"] == "tuning"]
    assert not tuning.duplicated(["loss", "setting", "lr"]).any()
    for loss, trials in tuning.groupby("loss"):
        best = trials.loc[trials["validation"].idxmin(), ["setting", "lr"]]
        assert full.table.loc[(loss, "argmax"), ["setting", "lr"]].tolist() == best.tolist()


def test_the_model_and_its_decay_are_those_with_the_least_validation_log_loss(full):
    tried = full.fits.query("stage == 'model'")
    assert len(tried.groupby(["model", "weight_decay"])) == 2 * 3
    best = tried.loc[tried["validation"].idxmin(), ["model", "weight_decay"]]
    assert full.table.loc[BASELINE, ["model", "weight_decay"]].tolist() == best.tolist()
    assert set(full.fits.query("stage != 'model'")["model"]) == {best["model"]}


def test_on_wide_features_it_matches_a_tuned_logistic_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 200))
    y = np.digitize(x.sum(1) / 14 + rng.normal(0, 0.5, 1000), [0, 0.8])
    result = lab.compare(x, y, candidates=[], trials=4, seeds=3, progress=False)
    task, row = result._study.task, result.table.loc["cross_entropy", "argmax"]
    rival = LogisticRegression(C=0.1).fit(task.train.x, task.train.y).predict_proba(task.test.x)
    assert row["weight_decay"] > 0
    assert row["log_loss"] < 1.05 * lab.score(task.test.y, rival)["log_loss"]["argmax"]


def test_a_network_is_chosen_where_no_line_will_do():
    x = np.random.default_rng(0).normal(size=(600, 2))
    result = quick(x, np.digitize(np.hypot(*x.T), [1, 1.7]), grades=None)
    assert result.table.loc[BASELINE, "model"] == "network"


def test_the_weight_decay_grows_with_the_loss():
    larger = {"larger": lambda z, y: 100 * F.cross_entropy(z, y)}
    table = quick(candidates=larger, weight_decay=0.1, model=nn.Linear).table
    assert table["weight_decay"][:, "argmax"].tolist() == [0.1, 10]
    assert np.ptp(table["log_loss"][:, "argmax"]) < 1e-3


def test_the_policy_is_the_one_that_fit_policy_gives_even_with_zeros():
    forest = RandomForestClassifier(20)
    result = quick(patients(1000), M=M, candidates={"forest": forest})
    result._found.choice = "forest", "min_cost"
    val, test, model = result._study.task.val, result._study.task.test, result.predictor.model
    policy = lab.fit_policy(val.y, model.predict_proba(val.x), M, grades=GRADES)
    assert result.policy.floor == policy.floor > 1e-4
    assert result.policy.temperature == pytest.approx(policy.temperature)
    given = [GRADES[i] for i in result._found.decisions[result.choice][0]]
    assert policy.predict(model.predict_proba(test.x)).tolist() == given


def test_every_choice_can_be_saved_as_a_policy(full, monkeypatch, tmp_path):
    found = full._found
    for loss, rule in found.ranked():
        monkeypatch.setattr(found, "choice", (loss, rule))
        policy = lab.load_policy(full.policy.save(tmp_path / "policy.json"))
        given = policy.predict(full.probabilities(loss)[0])
        assert given.tolist() == [GRADES[i] for i in found.decisions[loss, rule][0]]


def test_the_baseline_is_tuned_for_its_own_rule():
    """Under cut-points, the half-trained model of the lowest learning rate would win here."""
    rng = np.random.default_rng(18)
    x = rng.normal(size=(1000, 4))
    y = (x[:, :1] * [-1.5, 0, 1.5] + [1, 0, -1] + rng.gumbel(size=(1000, 3))).argmax(1)
    result = quick(x, y, grades=None, model=nn.Linear, trials=3, epochs=8, seed=18)
    assert result.choice == BASELINE and result.table.loc[BASELINE, "lr"] >= 0.02


def test_table_is_the_mean_score_of_the_seeds(full):
    for rule in ("argmax", "min_cost"):
        seeds = full.probabilities("corn", calibrated=rule != "argmax")
        scores = sum(lab.score(full.labels, p, M, grades=GRADES) for p in seeds) / 3
        expected, row = scores.loc[rule].drop("average_precision"), full.table.loc["corn", rule]
        assert row[expected.index].tolist() == pytest.approx(expected.tolist())
    assert row["average_precision"] == pytest.approx(scores["average_precision"].iloc[0])
    assert full.table.loc[BASELINE, ["gain_low", "gain_high"]].tolist() == [0, 0]
    assert row["gain"] == pytest.approx(full.table.loc[BASELINE, "cost"] - row["cost"])


def test_code_runs_and_repeats_the_decisions_for_every_possible_choice(full, monkeypatch):
    found = full._found
    for loss, rule in found.ranked():
        monkeypatch.setattr(found, "choice", (loss, rule))
        names = {}
        exec(full.code, names)
        probs = torch.tensor(found.probs[loss][0])
        logits = probs.log()
        if loss == "corn":
            logits = probs.flip(1).cumsum(1).flip(1)[:, 1:].log() - logits[:, :-1]
        assert np.array_equal(names["decide"](logits), found.decisions[loss, rule][0])
        trained, y = found.study.variant(found.jobs[loss]).subject, torch.tensor(full.labels)
        assert names["criterion"](logits.float(), y) == trained(logits.float(), y)
        if loss == "oversampling":
            assert len(list(names["sampler"](y))) == len(y)


def test_nothing_is_chosen_on_the_test_part():
    table = user_table(patients(), "grade", grades=GRADES).table
    train, val, test = table.split()

    @dataclasses.dataclass
    class Fixed:
        test: object
        grades = GRADES

        def split(self, seed):
            return train, val, self.test

    first, second = (
        lab.compare(Fixed(part), **QUICK | {"candidates": "focal", "trials": 3})
        for part in (test, dataclasses.replace(test, y=2 - test.y))
    )
    pd.testing.assert_frame_equal(first.fits, second.fits)
    assert first.table["validation"].equals(second.table["validation"])
    for rule, policy in first._found.policies["focal"].items():
        np.testing.assert_equal(vars(policy), vars(second._found.policies["focal"][rule]))
    assert not first.table["cost"].equals(second.table["cost"])


def test_seed_decides_the_result_whatever_the_workers():
    before = torch.get_rng_state()
    options = {"candidates": ["focal", {"own": lambda z, y: F.cross_entropy(z, y)}]}
    first = quick(**options)
    assert torch.equal(before, torch.get_rng_state())
    pd.testing.assert_frame_equal(first.table, quick(n_jobs=2, **options).table, check_exact=True)
    assert not first.table.equals(quick(seed=1, **options).table)
    assert first.table.loc[("own", "min_cost"), "gain"] == 0


def test_costs_in_another_unit_or_order_change_nothing():
    named = pd.DataFrame(M * 1000, GRADES, GRADES).iloc[::-1, [1, 0, 2]]
    first, second = (quick(M=each, candidates="cost_regularized").table for each in (M, named))
    assert (first["cost"] * 1000).tolist() == pytest.approx(second["cost"].tolist())


def test_a_planted_winner_is_named():
    """A linear model cannot see a ring; the forest can."""
    x = np.random.default_rng(0).normal(size=(600, 2))
    y = np.digitize(np.hypot(*x.T), [1, 1.7])
    forest = {"forest": RandomForestClassifier(10)}
    result = quick(x, y, grades=None, model=nn.Linear, candidates=["corn", forest])
    assert result.choice[0] == "forest" and result.verdict.startswith("Use forest")
    assert result.table.loc[result.choice, "gain_low"] > 0
    exec(result.code, {})


def test_a_gain_that_comes_from_the_rule_goes_to_cross_entropy():
    """Training lacks most of the mild cases, so argmax is poor and calibration mends it."""
    table = patients(2000)
    split = np.array(["train", "validation", "test"])[np.arange(2000) % 3]
    kept = (split != "train") | (table["grade"] != "mild") | (np.arange(2000) % 30 == 0)
    result = quick(
        table[kept],
        split=split[kept],
        M=1 - np.eye(3),
        metric="accuracy",
        candidates=["focal", {"logistic": LogisticRegression()}],
        epochs=5,
    )
    plain = result.table.loc["cross_entropy"]
    assert result.choice == ("cross_entropy", plain["validation"].idxmax())
    assert plain.loc[result.choice[1], "gain_low"] > 0 == plain.loc["argmax", "gain"]
    assert (result.table.loc["focal", "gain_low"] > 0).any()


def test_no_signal_is_said_plainly():
    table = patients().assign(grade=patients(seed=1)["grade"])
    result = quick(table, candidates=["focal", "class_weights"])
    assert result.choice == BASELINE and result.verdict.startswith("No difference")
    assert "not shown to beat always answering 'mild'" in result.verdict
    assert "never predicts 'severe'" in result.verdict


def test_collapse_and_divergence_are_named():
    broken = {"stuck": lambda z, y: F.cross_entropy(z, 0 * y), "nan": lambda z, y: z.sum() * np.nan}
    result = quick(candidates=broken)
    assert "'stuck' gave a single grade under argmax" in result.verdict
    assert "'nan' diverged and was left out" in result.verdict
    row = result.table.loc["stuck", "argmax"]
    assert (row["collapsed"], row["never_predicted"]) == (3, "mild, severe")


def test_a_candidate_that_raises_costs_no_other_fit(tmp_path):
    def broken(logits, target):
        raise KeyError("patient 4711")

    class Blank(LogisticRegression):
        def predict_proba(self, x):
            return super().predict_proba(x) * np.nan

    with pytest.warns(UserWarning, match="'broken' raised KeyError: 'patient 4711'"):
        result = quick(candidates=[broken, {"blank": Blank()}, "focal"])
    assert "'broken' raised KeyError, 'blank' diverged, and all were left out" in result.verdict
    assert result.table.equals(quick(candidates="focal").table)
    assert "4711" not in result.to_html(tmp_path / "report.html").read_text(encoding="utf-8")


def test_corn_as_a_function_is_decoded_as_corn():
    table = quick(candidates=["corn", {"own": losses.corn_loss}]).table
    assert table.loc["own", "accuracy"].equals(table.loc["corn", "accuracy"])


def test_a_ready_made_model_also_serves_corn():
    result = quick(model=nn.Linear(4, 3), candidates="corn")
    assert result.probabilities("corn").shape == (3, len(result.labels), 3)


@pytest.mark.parametrize(("finished", "seeds"), [(1, 1), (3, 1), (4, 1), (9, 2)])
def test_interrupt_keeps_the_finished_fits(monkeypatch, finished, seeds):
    options = {"candidates": "focal", "trials": 2, "model": nn.Linear, "weight_decay": 0}
    unbroken, calls = quick(**options), []

    def fit(*args, **kwargs):
        calls.append(1)
        if len(calls) == finished + 1:
            raise KeyboardInterrupt
        return lab.fit(*args, **kwargs)

    monkeypatch.setattr(task, "fit", fit)
    with pytest.warns(UserWarning, match="resume"):
        result = quick(**options)
    assert len(result.fits) == finished and result.verdict.startswith("Interrupted")
    assert len(result.probabilities("cross_entropy")) == seeds
    result.resume(progress=False)
    assert len(calls) == len(unbroken.fits) + 1
    assert result.table.equals(unbroken.table) and result.verdict == unbroken.verdict


def test_progress_counts_fits(capsys):
    quick(progress=True)
    assert "6/6" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"candidates": ["focall"]}, ValueError, "the names are"),
        ({"candidates": [losses.FocalLoss]}, TypeError, r"FocalLoss\(\)"),
        ({"candidates": {"cross_entropy": F.cross_entropy}}, ValueError, "taken"),
        ({"candidates": {"a": [F.cross_entropy] * 2}}, ValueError, "raise trials"),
        ({"metric": "auc"}, ValueError, "metric"),
        ({"M": np.zeros((3, 3))}, ValueError, "same cost"),
        ({"M": pd.DataFrame(M, list("abc"), list("abc"))}, ValueError, "M is labelled"),
        ({"seeds": 0}, ValueError, "seeds"),
        ({"folds": 1}, ValueError, "folds"),
        ({"folds": 300}, ValueError, "at least 600 rows"),
        ({"folds": 5, "split": "site"}, ValueError, "not both"),
        ({"split": "site"}, ValueError, "split must say 'train'"),
        ({"split": ["train", "test"] * 200}, ValueError, "no row as 'validation'"),
        ({"split": ["train", "val", "test", "train"] * 100, "group": "site"}, ValueError, "groups"),
        ({"ordered": False, "metric": "qwk"}, ValueError, "needs an order"),
        ({"ordered": False, "candidates": "corn"}, ValueError, "needs ordered grades"),
        ({"referral_grade": "bad"}, ValueError, "referral_grade"),
        ({"n_seeds": 2}, TypeError, "n_seeds"),
    ],
)
def test_refuses(options, error, message):
    with pytest.raises(error, match=message):
        quick(**options)


def test_a_loaded_table_takes_no_target():
    with pytest.raises(TypeError, match="target="):
        lab.compare(lab.load_health(), target="grade")
