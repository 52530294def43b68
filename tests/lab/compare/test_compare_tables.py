"""Tables as people have them."""

import numpy as np
import pandas as pd
import pytest
import torch

from losses.lab._data.from_user import user_table
from tests.lab.graded import GRADES, patients, quick

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def noted(table, message, **options):
    with pytest.warns(UserWarning) as caught:
        result = quick(table, **options)
    assert [str(warning.message) for warning in caught] == result.notes
    assert any(message in note for note in result.notes), result.notes
    return result


def test_file_frame_and_arrays_agree(tmp_path):
    table = patients().drop(columns="site").round(4)
    expected = quick(table).table
    messy = table.assign(grade=" " + table["grade"].str.upper()).rename(columns=str.title)
    messy.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    messy.to_excel(tmp_path / "t.xlsx", index=False)
    x, y = table[["sugar", "pressure"]].to_numpy(), table["grade"]
    numbered = torch.tensor(y.map(GRADES.index).to_numpy())
    for given in [
        [tmp_path / "t.csv"],
        [tmp_path / "t.xlsx"],
        [x, list(y)],
        [torch.tensor(x), numbered],
    ]:
        pd.testing.assert_frame_equal(quick(*given).table, expected)


def test_columns_may_be_called_grades_and_split():
    table = patients().rename(columns={"grade": "grades", "site": "split"})
    assert quick(table, "grades").table.equals(quick().table)


def test_every_kind_of_column():
    days = pd.to_timedelta(np.arange(400) * 7 % 300, unit="D")
    dates = pd.Timestamp("2020-01-01") + days
    table = patients().assign(
        seen=dates,
        written=dates.strftime("%Y-%m-%dT%H:%M"),
        waited=days,
        smoker=np.arange(400) % 3 == 0,
        visits=pd.array(np.arange(400) % 4, dtype="Int64"),
        treated=pd.array(np.arange(400) % 5 == 0, dtype="boolean"),
        ward=pd.Categorical(np.arange(400) % 3),
    )
    for i, name in enumerate(table.columns.drop(["grade", "smoker"])):
        table.loc[i::17, name] = None
    before = table.copy()
    features = user_table(table, "grade", grades=GRADES).table.features
    for name in ("seen", "written", "waited"):
        assert np.ptp(features[name].dropna()) == 299
    assert quick(table).table.loc[("cross_entropy", "argmax"), "qwk"] > 0.5
    pd.testing.assert_frame_equal(table, before)


def test_groups_stay_whole_and_reach_the_intervals():
    eyes = patients(200).assign(pair=range(200))
    table = pd.concat([eyes, eyes], ignore_index=True)
    for options in (
        {"ignore": "pair"},
        {"group": "pair"},
        {"group": table["pair"], "ignore": "pair"},
        {"group_repeats": True, "ignore": ["pair"]},
        {"group_repeats": True, "group": np.arange(400), "ignore": "pair"},
    ):
        result = quick(table, **options)
        assert set(pd.Series(result.groups).value_counts()) == {2}
        assert result._found.evidence("cost").effective_sample_size == len(result.labels) / 2


def test_useless_columns_are_named():
    noted(patients().assign(empty=np.nan, same="x"), "constant: 'empty', 'same'")
    noted(patients().assign(town=[f"t{i % 90}" for i in range(400)]), "many values: 'town'")
    noted(patients().assign(ratio=[np.inf, *range(3)] * 100), "'ratio' has infinite or huge values")


def test_rows_without_a_grade_are_named_as_the_file_numbers_them(tmp_path):
    table = patients()
    table.loc[[3, 10], "grade"] = None
    table.to_csv(tmp_path / "t.csv", index=False)
    result = noted(tmp_path / "t.csv", "(2 in all): 5, 12.")
    assert result.table.equals(quick(table.dropna()).table)


@pytest.mark.parametrize(("kept", "message"), [(3, "'severe' (1)"), (0, "No training row")])
@pytest.mark.parametrize("metric", ["cost", "qwk", "balanced_accuracy"])
def test_tiny_table_with_a_rare_grade(kept, message, metric):
    table = patients().groupby("grade").head(10)
    table = table.drop(table.index[table["grade"] == "severe"][kept:])
    result = noted(table, message, candidates="all", metric=metric, epochs=1)
    assert result.verdict.startswith("No difference") and "Diverged" not in result.verdict


def test_two_grades():
    table = patients().assign(grade=lambda t: t["grade"] == "severe")
    result = quick(table, grades=None, candidates="all", epochs=1, M=[[0, 1], [5, 0]])
    assert result.table["sensitivity"].equals(result.table["recall_True"])
    assert len(result.table) == 49


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (patients(6), {}, "too few rows"),
        (patients(), {"group": "site"}, "too few rows or groups"),
        (patients(), {"grades": None}, "grades="),
        (patients(5000), {"target": "sugar", "grades": None}, "continuous"),
        (patients(), {"target": "stage"}, "not a column"),
        (patients(), {"target": [0, 1]}, "400 rows"),
        (patients(), {"target": patients()["grade"][::-1]}, "different indexes"),
        (patients()[["grade"]], {}, "no feature"),
    ],
)
def test_refuses(table, options, message):
    with pytest.raises(ValueError, match=message):
        quick(table, **options)
