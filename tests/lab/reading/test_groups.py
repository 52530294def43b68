import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from losses import lab
from losses.lab._reading.arguments import settle_cases

pytestmark = pytest.mark.filterwarnings("error")

PATIENT = np.repeat(np.arange(75), 8)


def predictions(patient, noise=0.2, seed=0):
    """A patient's rows share their grade, and differ a little in their probabilities."""
    rng = np.random.default_rng(seed)
    logits = 1.5 * rng.normal(size=(patient.max() + 1, 3))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    probs = softmax(logits[patient] + noise * rng.normal(size=(len(patient), 3)), 1)
    ages = rng.integers(30, 70, len(labels)) + 5 * labels
    return pd.DataFrame(probs).add_prefix("p").assign(label=labels[patient], age=ages[patient])


def assert_groups(found, wanted=PATIENT):
    assert found.tolist() == pd.factorize(wanted)[0].tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"patient": PATIENT},
        {"Fall": 4_000_000 + 37 * PATIENT},
        {"who": [f"x{p}" for p in PATIENT], "eye": np.arange(600) // 4},
        {"image": [f"{p}_{i % 8}.jpg" for i, p in enumerate(PATIENT)]},
        {"id": [f"Bootstrap{i % 25:02}" for i in range(600)], ".row": PATIENT},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_a_patient_column_is_found_under_any_name(tmp_path, columns):
    table = predictions(PATIENT).assign(**columns).sample(frac=1, random_state=0)
    table.to_csv(tmp_path / "saved.csv", index=False)
    for source in (table, tmp_path / "saved.csv"):
        found = lab.read_predictions(source)
        assert_groups(found.groups, PATIENT[table.index])
        assert "75 groups, by" in repr(found)


def test_a_dataframes_index_may_name_the_patients():
    assert_groups(lab.read_predictions(predictions(PATIENT).set_axis(PATIENT)).groups)


def test_a_review_is_grouped_even_if_groups_is_left_out():
    saved = lab.read_predictions(predictions(PATIENT).assign(nr=PATIENT))
    asked = lab.review(np.asarray(saved.labels), saved.probs, groups=PATIENT)
    assert lab.review(saved.labels, saved.probs, grades=saved.grades).table.equals(asked.table)


def test_labels_keep_their_groups():
    saved = lab.read_predictions(predictions(PATIENT).assign(nr=PATIENT))
    labels, rows = saved.labels, np.random.default_rng(0).permutation(600)[:100]
    stored = pickle.loads(pickle.dumps(saved)).labels
    for same in (labels.copy(), labels.astype("int8"), labels >= 1, stored, copy.deepcopy(labels)):
        assert_groups(settle_cases(same).groups)
    assert_groups(settle_cases(labels[rows], saved.probs[rows]).groups, PATIENT[rows])
    assert type(labels.mean()) is np.float64


def test_labels_keep_their_grades_for_a_matrix_that_names_them():
    words = ["none", "mild", "severe"]
    saved = lab.read_predictions(predictions(PATIENT), grades=words)
    costs = pd.DataFrame([[0, 1, 2], [4, 0, 1], [20, 6, 0]], words, words)
    cases = settle_cases(saved.labels, saved.probs, costs.iloc[::-1, ::-1])
    assert (cases.grades, cases.costs.tolist()) == (words, costs.to_numpy().tolist())


def test_the_caller_may_deny_the_groups():
    table = predictions(PATIENT, noise=0).assign(patient=PATIENT)
    saved = lab.read_predictions(table, group=False)
    assert saved.groups is None and settle_cases(saved.labels, saved.probs).groups is None
    saved = lab.read_predictions(table)
    assert settle_cases(saved.labels, saved.probs, groups=False).groups is None


def test_a_patients_label_serves_each_of_their_predictions():
    table = predictions(PATIENT).assign(id=PATIENT)
    found = lab.read_predictions(table.drop(columns="label"), table[["id", "label"]][::8])
    assert found.labels.tolist() == table["label"].tolist()
    assert_groups(found.groups)


def test_copies_of_a_row_are_a_group():
    table = predictions(PATIENT, noise=0).drop(columns="age")
    assert_groups(lab.read_predictions(table.assign(id=range(600))).groups)
    assert_groups(settle_cases(table.pop("label"), table.to_numpy()).groups)


@pytest.mark.parametrize("decimals", [1, 2, 8])
def test_columns_and_rows_that_only_coincide_are_no_groups(decimals):
    table = predictions(np.arange(1500)).sort_values("label")
    risk = table.pop("p2").round(decimals)
    table = pd.DataFrame(
        {
            "id": [f"Fold{i % 5}" for i in range(1500)],
            "label": table["label"] == 2,
            "risk": risk,
            "percent": (100 * risk).round(),
            "age": table["age"],
            "site": np.arange(1500) % 20,
        }
    )
    assert lab.read_predictions(table).groups is None


def test_easy_cases_that_coincide_do_not_make_one_huge_group():
    table = predictions(PATIENT, noise=0).drop(columns="age")
    table[:200] = [1, 0, 0, 0]
    assert_groups(lab.read_predictions(table).groups)


def test_a_column_that_is_mostly_0_names_no_patients():
    table = predictions(np.arange(1500))
    amounts = np.where(np.arange(1500) < 300, 3 * (np.arange(1500) % 15) + table["label"] + 1, 0)
    assert lab.read_predictions(table.assign(gain=amounts)).groups is None
