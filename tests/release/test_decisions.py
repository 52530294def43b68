"""Stored policies, reviews and predictors give the answers that they gave at their release."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from losses import lab

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/policies"))
POLICIES = ["plain", "temperature", "biases", "referral", "biases_and_referral", "two_grades"]
RULES = ["argmax", "min_cost", "prior_corrected", "cut_points", "f1_thresholds"]

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def load(release, name):
    return pickle.loads(gzip.decompress((release / f"{name}.pickle.gz").read_bytes()))


def assert_answers_as_it_did(decider, stored, atol=1e-9):
    assert decider.predict(stored["rows"]).tolist() == stored["answers"]
    probabilities = decider.predict_proba(stored["rows"])
    np.testing.assert_allclose(probabilities, stored["probabilities"], rtol=0, atol=atol)


def assert_holds(table, stored):
    """A table may have gained rows and columns."""
    pd.testing.assert_frame_equal(table.loc[stored.index, stored.columns], stored)


@pytest.mark.parametrize("name", POLICIES)
def test_a_policy_file(release, name, tmp_path):
    path = release / "policies" / f"{name}.json"
    policy = lab.load_policy(path)
    stored = json.loads((release / "policy_answers.json").read_text())[name]
    assert_answers_as_it_did(policy, stored)
    # Other people's services read the file, so saving it again must not change its format.
    again = policy.save(tmp_path / "again.json")
    assert json.loads(again.read_text()) == json.loads(path.read_text())


@pytest.mark.parametrize("name", POLICIES)
def test_a_pickled_policy(release, name, tmp_path):
    policy, stored = load(release, "policies")[name]
    assert_answers_as_it_did(policy, stored)
    assert str(policy.grades[-1]) in repr(policy)
    saved = policy.save(tmp_path / "policy.json").read_text()
    assert json.loads(saved) == json.loads((release / "policies" / f"{name}.json").read_text())


def test_predictions(release):
    read, *stored = load(release, "predictions")
    assert [read.labels.tolist(), read.probs.tolist(), read.groups.tolist()] == stored
    assert read.grades == ["none", "mild", "severe"]
    assert "200 rows" in repr(read)


@pytest.mark.parametrize("name", ["least_cost", "sensitivity", "unordered"])
def test_a_review(release, name, tmp_path):
    found, table, notes, stored = load(release, "reviews")[name]
    assert_holds(found.table, table)
    assert found.notes == notes
    assert_answers_as_it_did(found.policy, stored)
    assert found.verdict in repr(found)
    assert "cost" in found.verdict
    assert "cost" in found._repr_html_()
    assert "severe" in found.to_html(tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [*RULES, "corn", "classifier", "array", "image"])
def test_a_predictor(release, name):
    predictor, choice, stored = load(release, "predictors")[name]
    assert predictor.choice == choice
    assert choice[0] in repr(predictor)
    assert_answers_as_it_did(predictor, stored, atol=1e-5)
    assert_answers_as_it_did(pickle.loads(pickle.dumps(predictor)), stored, atol=1e-5)


def test_the_stored_rows_tell_the_rules_apart(release):
    stored = load(release, "predictors")
    assert len({tuple(stored[rule][2]["answers"]) for rule in RULES}) == len(RULES)


@pytest.mark.parametrize("name", ["finished", "in_tuning", "in_final_fits"])
def test_a_comparison_predicts_and_resumes(release, name):
    everything = load(release, "comparisons")
    stored = everything[name]
    result = stored["result"]
    assert_holds(result.table, stored["table"])
    assert_holds(result.fits, stored["fits"])
    assert result.choice == stored["choice"]
    assert result.verdict in repr(result)
    calibrated = result.probabilities("focal", calibrated=True)
    np.testing.assert_allclose(calibrated, stored["calibrated"], rtol=0, atol=1e-9)
    assert_answers_as_it_did(result, stored["new"], atol=1e-4)

    fits = result.resume(progress=False).fits
    assert len(fits.merge(stored["fits"])) == len(stored["fits"])  # none was lost or done again
    assert len(fits) == len(everything["finished"]["fits"])
    assert result.choice in result.table.index
