"""The baseline, the split and the verdict fit the question that was asked."""

import re

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from torch import nn

import losses
from losses import lab
from losses.lab._compare.candidates import ORDINAL
from tests.lab.graded import GRADES, QUICK, patients, quick


def sentences(verdict):
    return len(re.findall(r"\.(?: [A-Z]|$)", verdict))


def test_classes_without_an_order(tmp_path):
    rng = np.random.default_rng(0)
    y = rng.choice(7, 700, p=np.arange(3, 10) / 42)
    x = 2.5 * np.eye(7)[y] + rng.normal(size=(700, 7))
    animals = np.array(["owl", "cat", "eel", "ant", "dog", "fox", "bee"])[y]
    result = lab.compare(x, animals, ordered=False, **QUICK | {"candidates": "all", "seeds": 3})
    tried, rules = (set(level) for level in result.table.index.levels)
    assert "logit_adjusted" in tried and not tried & set(ORDINAL)
    assert "cut_points" not in rules and "qwk" not in result.table
    assert result.table["cost"].values == pytest.approx(1 - result.table["accuracy"])
    assert "assumed" not in result.verdict and np.mean(result.predict(x) == animals) > 0.75
    page = result.to_html(tmp_path / "report.html").read_text(encoding="utf-8")
    assert "kappa" not in page and "cut-points" not in page


@pytest.mark.parametrize(
    ("metric", "rule"),
    [
        ("cost", "min_cost"),
        ("qwk", "cut_points"),
        ("balanced_accuracy", "prior_corrected"),
        ("accuracy", "argmax"),
        ("macro_f1", "f1_thresholds"),
        ("average_precision", "min_cost"),
    ],
)
def test_the_baseline_has_the_rule_that_suits_the_metric(metric, rule):
    result = quick(metric=metric, candidates="focal")
    assert result.choice == ("cross_entropy", rule) and result.table.columns[0] == metric
    assert result.table.loc[result.choice, ["gain_low", "gain_high"]].tolist() == [0, 0]
    assert "assumed to be ordered" in result.verdict and sentences(result.verdict) == 3
    names = {}
    exec(result.code, names)
    logits = torch.tensor(result.probabilities("cross_entropy")[0]).log()
    assert np.array_equal(names["decide"](logits), result._found.decisions[result.choice][0])


def test_outputs_are_calibrated_before_a_rule_that_needs_probabilities():
    mine = {"blurred": losses.FocalLoss(gamma=5), "tilted": losses.FocalLoss([1, 1, 30], gamma=0)}
    result = quick(patients(2000), candidates=mine, model=nn.Linear, epochs=5)
    log_loss, cost = result.table["log_loss"], result.table["cost"]
    for loss in mine:
        assert log_loss[loss, "argmax"] > 1.2 * log_loss["cross_entropy", "argmax"]
        assert log_loss[loss, "min_cost"] < 1.1 * log_loss["cross_entropy", "argmax"]
        raw = lab.score(result.labels, result.probabilities(loss)[0]).loc["min_cost", "cost"]
        assert cost[loss, "min_cost"] < raw


def test_a_split_of_your_own():
    table = patients().assign(part=np.repeat(["Train", "valid", "TEST"], [200, 80, 120]))
    result = quick(table, split="part")
    assert np.array(GRADES)[result.labels].tolist() == table["grade"][280:].tolist()
    table = table.set_axis([f"p{i}" for i in range(400)])
    beside = quick(table.drop(columns="part"), split=table["part"][::-1])
    assert beside.table.equals(result.table)


def test_folds_test_every_row_once_and_narrow_the_intervals():
    table, options = patients(300).assign(patient=np.arange(300) // 2), {"group": "patient"}
    options["candidates"] = {"logistic": LogisticRegression()}
    single, folded = quick(table, **options), quick(table, folds=5, **options)
    assert "folds=5 would test every row" in single.verdict and "folds" not in folded.verdict
    assert np.array(GRADES)[folded.labels].tolist() == table["grade"].tolist()
    assert set(folded.fits.groupby(["loss", "stage", "fold"]).size()) == {1, 2, 3}
    for task in folded._study.tasks:
        groups = [np.unique(part.groups) for part in (task.train, task.val, task.test)]
        assert sorted(np.concatenate(groups)) == list(range(150))
    assert folded.table.loc[folded.choice, "accuracy"] > 0.65  # so answers meet their own rows
    narrow, wide = (r.table.eval("gain_high - gain_low").median() for r in (folded, single))
    assert narrow < 0.6 * wide


def test_a_loaded_table_takes_a_split_and_folds():
    frame = patients()
    table = lab.Table(frame, pd.Index(GRADES).get_indexer(frame.pop("grade")), GRADES)
    assert (
        len(lab.compare(table, split=["train", "val", "test", "test"] * 100, **QUICK).labels) == 200
    )
    assert len(lab.compare(table, folds=2, **QUICK).labels) == 400


def test_when_seeds_hide_a_gain_the_verdict_says_what_to_raise():
    class Erratic(LogisticRegression):
        """Far better than the baseline, but by how much depends on the seed."""

        def fit(self, x, y):
            self.noise_ = np.random.default_rng(self.random_state).uniform(0, 0.5)
            return super().fit(np.abs(x), y)

        def predict_proba(self, x):
            noise = np.random.default_rng(0).normal(0, self.noise_, x.shape)
            return super().predict_proba(np.abs(x) + noise)

    x = np.random.default_rng(0).normal(size=(4000, 2))
    y = np.digitize(np.abs(x).sum(1), [1.3, 2.2])
    options = {"grades": None, "model": nn.Linear, "candidates": {"erratic": Erratic()}}
    few = quick(x, y, **options)
    assert few.verdict.startswith("No difference") and "closest rival, erratic" in few.verdict
    assert "the seeds, not the rows" in few.verdict and "raise seeds= from 3 to 10" in few.verdict
    assert few.table["gain_low"].min() >= -1 and sentences(few.verdict) == 3
    assert quick(x, y, seeds=10, **options).choice[0] == "erratic"


def test_when_rows_make_an_interval_wide_the_seeds_are_not_blamed():
    assert "seeds" not in quick(candidates={"prior": DummyClassifier()}, epochs=10).verdict


def test_folds_are_not_advised_where_they_would_be_refused():
    verdict = quick(split=np.repeat(["train", "validation", "test"], [250, 100, 50])).verdict
    assert "on only 50 test rows" in verdict and "folds" not in verdict


def test_a_rival_that_cannot_differ_is_given_no_interval():
    verdict = quick(metric="average_precision").verdict  # no rule changes a ranking
    assert "scored exactly the same" in verdict and "interval" not in verdict


def test_of_two_classes_no_order_is_assumed_and_the_rarer_is_positive():
    table = patients().replace({"none": "ok", "mild": "ok", "severe": "fraud"})
    assert "assumed" not in quick(table, grades=["ok", "fraud"]).verdict
    options = {"grades": None, "ordered": False, "metric": "average_precision"}
    result = quick(table, **options)
    assert "precision for 'fraud'" in result.verdict and not result.notes


def test_failures_share_one_clause_of_the_verdict():
    def blank(logits, target):
        return logits.sum() * np.nan

    with pytest.warns(UserWarning, match="'c' raised"):
        verdict = quick(candidates={"a": blank, "b": blank, "c": nn.BCELoss()}).verdict
    assert "'a' and 'b' diverged, 'c' raised ValueError, and all were left out" in verdict


def with_rare(grade, rows, others="mild"):
    table = patients().replace(grade, others)
    table.loc[rows, "grade"] = grade
    return table


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (None, {"split": 0.2}, "takes no shares"),
        (None, {"split": (0.6, 0.2, 0.2)}, "takes no shares"),
        (
            with_rare("severe", [0, 1]),
            {"metric": "average_precision", "referral_grade": "severe"},
            "looks for 'severe', but the test part has no such row",
        ),
        (
            with_rare("severe", [0, 399]),
            {
                "metric": "average_precision",
                "referral_grade": "severe",
                "split": np.repeat(["train", "validation", "test"], [200, 100, 100]),
            },
            "the validation part has no such row",
        ),
        (
            with_rare("severe", [0, 1]).replace("mild", "none"),
            {"folds": 5},
            "the validation part would have only the grade 'none'",
        ),
        (None, {"device": "gpu"}, "such as 'cpu', 'cuda' or 'mps'"),
        (None, {"device": "cuda:99"}, "'cuda:99' cannot be used on this machine"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_the_reason(table, options, message):
    with pytest.raises(ValueError, match=message):
        quick(table, **options)


@pytest.mark.parametrize("model", ["linear", LogisticRegression()])
def test_a_model_that_is_no_network_is_sent_to_candidates(model):
    with pytest.raises(TypeError, match="in candidates="):
        quick(model=model)
