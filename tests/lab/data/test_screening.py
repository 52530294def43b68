"""A score is never too good: patients, copies, identifiers and leaks. Honest tables pass."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

from losses import lab
from tests.lab.graded import GRADES, QUICK, patients
from tests.lab.saved import save
from tests.lab.tables import HONEST, clinic, coarse, screened, visits

VISITS, WHO = visits(np.random.default_rng(0))
NUMBERS = np.random.default_rng(0).integers(4 * 10**9, 5 * 10**9, 60)[WHO]
NAMES = [f"Secret{i}" for i in WHO]


def advice(data, argument, match, **arguments):
    """Expect a refusal, and return the value that it suggests for an argument."""
    with pytest.raises(ValueError, match=match) as error:
        screened(data, **arguments)
    value = re.search(rf"{argument}=(\[.*?\]|'.*?'|False|data\S*)", str(error.value))[1]
    return {argument: eval(value, {"data": data})}


def same_groups(found, expected=WHO):
    return pd.factorize(found.table.groups)[0].tolist() == pd.factorize(expected)[0].tolist()


def test_noise_scores_as_noise_and_the_predictor_holds_no_patient():
    table, who = visits(np.random.default_rng(0), 150)
    table = table.assign(patient=[f"Secret{i}" for i in who])
    result = lab.compare(table, "grade", **QUICK | {"epochs": 20})
    assert result.table["accuracy"].max() < 0.55 and "group 'patient'" in repr(result)
    assert b"secret" not in pickle.dumps(result.predictor).lower()
    assert len(result.predict(table.drop(columns="patient"))) == len(table)


@pytest.mark.parametrize("name", ["patient", "Patient #", "anon_subject_id", "NHS number", "id"])
@pytest.mark.parametrize("place", ["column", "ignored", "index"])
def test_a_column_named_as_patients_is_the_group(name, place):
    table = VISITS.assign(**{name: NUMBERS})
    table = table.set_index(name) if place == "index" else table
    found = screened(table, ignore=name if place == "ignored" else None)
    assert same_groups(found) and name not in found.columns.kinds and found.notes == []


@pytest.mark.parametrize("values", [WHO, NUMBERS, NAMES, WHO * 1.0])
@pytest.mark.parametrize("ignore", [None, "Akte"])
def test_any_other_column_of_patients_is_asked_about(tmp_path, values, ignore):
    table = VISITS.assign(Akte=values)
    for data in (table, save(tmp_path, table.to_csv(index=False))):
        answer = advice(data, "group", "'Akte' are so alike", ignore=ignore)
        assert same_groups(screened(data, ignore=ignore, **answer))


def test_patients_in_an_index_without_a_name(tmp_path):
    table = VISITS.set_axis(WHO)
    for data in (table, save(tmp_path, table.to_csv())):
        assert same_groups(screened(data, **advice(data, "group", "so alike")))
    table = patients(240).assign(grade=VISITS["grade"]).set_axis(WHO)
    assert screened(table, **advice(table, "trust", "so alike")).table.groups is None


def test_patients_who_were_numbered_grade_by_grade():
    table = VISITS.assign(n=VISITS["grade"] * 100 + WHO)
    assert advice(table, "group", "so alike", ignore="n") == {"group": "n"}


def test_a_category_that_fixes_the_grade_of_most_can_be_trusted():
    table = patients(240).assign(
        code=NAMES, grade=VISITS["grade"].mask(WHO < 4, np.arange(240) % 3)
    )
    found = screened(table, **advice(table, "trust", "'code' are so alike"))
    assert found.table.groups is None and "code" in found.columns.kinds


def test_patients_without_any_column_are_asked_about():
    assert screened(VISITS, **advice(VISITS, "group", "near copy")).table.groups is None
    assert same_groups(screened(VISITS, group=WHO))


@pytest.mark.parametrize("name", ["patient", "Akte"])
def test_a_group_that_divides_patients_is_refused(name):
    table = VISITS.assign(**{name: WHO, "eye": np.arange(240) // 2})
    answer = advice(table, "group", name, group="eye", ignore=name)
    assert same_groups(screened(table, ignore="eye", **answer))
    assert same_groups(screened(table, group=WHO // 2, ignore="eye"), WHO // 2)


def test_patient_numbers_that_restart_at_each_site():
    table = VISITS.assign(patient=WHO % 20, site=WHO // 20)
    answer = advice(table, "trust", "different people", group=WHO)
    found = screened(table, group=WHO, ignore="patient", **answer)
    assert same_groups(found) and "patient" not in found.table.features


@pytest.mark.filterwarnings("ignore:Columns left out")
@pytest.mark.parametrize("table", [VISITS.assign(patient=WHO), VISITS.iloc[WHO * 4]])
def test_the_callers_split_may_not_divide_patients_or_copies(table):
    table = table.reset_index(drop=True)
    with pytest.raises(ValueError, match=r"split divides 60 .*group=False"):
        lab.compare(table, "grade", split=["train", "val", "test"] * 80)
    split = np.array(["train", "val", "test"])
    assert len(set(lab.compare(table, "grade", split=split[WHO % 3], **QUICK).groups)) == 20
    result = lab.compare(table, "grade", split=np.tile(split, 80), group=False, **QUICK)
    assert result.groups is None


@pytest.mark.parametrize(
    "extra", [{}, {"row": range(600)}, {"scan": [f"s{i}" for i in range(600)]}]
)
def test_copies_stay_together(extra):
    table = pd.concat([patients(200)] * 3, ignore_index=True).assign(**extra)
    assert same_groups(screened(table, grades=GRADES), np.tile(np.arange(200), 3))


def test_copies_of_coarse_rows_stay_together():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(6, size=(200, 4))).assign(grade=rng.integers(3, size=200))
    groups = screened(pd.concat([table] * 3, ignore_index=True)).table.groups
    assert groups[:200].tolist() == groups[400:].tolist()


def test_a_loaded_table_is_screened_too():
    table = lab.Table(VISITS.drop(columns="grade").assign(n=WHO), VISITS["grade"].values, [0, 1, 2])
    with pytest.raises(ValueError, match="'n' are so alike"):
        lab.compare(table)


@pytest.mark.parametrize(
    "column",
    [
        {"n": np.arange(400)},
        {"X": [*range(200)] * 2},
        {"Unnamed: 0": np.random.default_rng(0).integers(50, size=400)},
        {"name": [f"P{i}" for i in range(400)]},
        {"ref": np.random.default_rng(0).integers(10**9, 10**10, 400)},
        {"PatientID": np.arange(400) * 977},
    ],
)
def test_an_identifier_is_left_out_unless_trusted(column):
    table, (name,) = patients().assign(**column), column
    found = screened(table, grades=GRADES)
    assert name not in found.table.features and f"repeat: {name!r}" in found.notes[0]
    assert name in screened(table, grades=GRADES, trust=[name]).table.features


@pytest.mark.parametrize("numbers", [np.arange(400), np.cumsum(np.arange(400) + 1)])
def test_rows_that_were_numbered_after_sorting(numbers):
    table = coarse(np.random.default_rng(0), 400).sort_values("grade")
    assert "id" not in screened(table.assign(id=numbers)).table.features
    table = table.assign(lfd=numbers)
    assert "lfd" not in screened(table, **advice(table, "ignore", "running number")).table.features
    assert "lfd" in screened(table, **advice(table, "trust", "running number")).table.features


@pytest.mark.parametrize(
    "codes", [(1, 2, 3), (0, 1, 1), (0.5, np.nan, 0.1), ("home", "drops", "surgery")]
)
def test_a_column_that_gives_the_grade_away(codes):
    table = coarse(np.random.default_rng(0), 400)
    table["action"] = table["grade"].map(dict(enumerate(codes)))
    for argument in ("ignore", "trust"):
        found = screened(table, **advice(table, argument, "by itself: 'action'"))
        assert ("action" in found.table.features) == (argument == "trust")


def test_free_text_is_refused_with_a_line_that_converts_it():
    from sklearn.feature_extraction.text import CountVectorizer

    data = patients().assign(note=lambda t: [f"Seen on day {i}, looks well" for i in t.index])
    answer = advice(data, "ignore", "'note' holds free text", grades=GRADES)
    assert screened(data, grades=GRADES, **answer).notes == []
    with pytest.raises(ValueError) as error:
        screened(data, grades=GRADES)
    line = re.search("CountVectorizer.*", str(error.value))[0]
    assert eval(line, {"data": data, "CountVectorizer": CountVectorizer}).shape == (400, 300)
    with pytest.raises(ValueError, match="identifiers or free text"):
        screened(data[["grade"]].assign(note=[f"well {i}" for i in range(400)]), grades=GRADES)


@pytest.mark.parametrize("make", HONEST)
@pytest.mark.parametrize("n", [100, 800])
def test_an_honest_table_is_taken_as_it_is(make, n):
    table = make(np.random.default_rng(0), n)
    found = screened(table)
    assert found.table.groups is None and found.table.features.shape[1] == table.shape[1] - 1


def test_what_the_grade_was_made_from_can_be_ignored():
    rng = np.random.default_rng(0)
    total = rng.integers(40, size=3000)
    table = patients(3000).assign(total=total, kind=[f"type {i // 2}" for i in total])
    assert screened(table.assign(grade=total // 10), ignore=["total", "kind"]).notes == []


def test_a_few_patients_with_many_rows():
    table, who = visits(np.random.default_rng(0), 9, 80)
    assert advice(table.assign(n=who), "group", "so alike", ignore="n") == {"group": "n"}


def test_fine_patterns_are_no_near_copies():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 2)))
    assert screened(table, (np.hypot(table[0], table[1]) * 2).astype(int) % 3).notes == []
    job = rng.integers(25, size=600)
    grade = np.where(rng.random(600) < 0.8, job % 3, rng.integers(3, size=600))
    assert screened(table.assign(job=[f"job {i}" for i in job]), grade).notes == []


def test_no_category_of_many_is_stored_as_text():
    with pytest.warns(UserWarning, match="many values: 'postcode'"):
        result = lab.compare(clinic(np.random.default_rng(0), 400), "grade", **QUICK)
    assert b" 4ab" not in pickle.dumps(result.predictor).lower()
