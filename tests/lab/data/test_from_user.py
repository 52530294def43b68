import ast
import pickle
import re

import numpy as np
import pandas as pd
import pytest

from losses.lab._data import features
from losses.lab._data.from_user import layout_of, user_table
from losses.lab._reading.values import shareable
from tests.lab.saved import FORMS, as_text, save

N = 60
CASES = pd.DataFrame(
    {"a": np.random.default_rng(0).normal(size=N).round(2), "grade": [0, 1, 2] * 20}
)


def read(folder, table, target="grade", **arguments):
    text = table if isinstance(table, str) else table.to_csv(index=False)
    return user_table(save(folder, text), target, **arguments)


def advised(message, argument):
    """The value that a message says to pass."""
    return ast.literal_eval(re.search(rf"{argument}=(\[.*?\]|'.*?'|True|False)", str(message))[1])


@pytest.mark.parametrize("index", [range(N), [*range(30)] * 2, [*range(30, 0, -1)] * 2])
def test_a_saved_index_is_left_out_with_a_note(tmp_path, index):
    found = read(tmp_path, CASES.set_axis(index).to_csv())
    assert list(found.table.features) == ["a"] and "'column 1'" in found.notes[0]


def test_r_leaves_the_row_names_out_of_its_header(tmp_path):
    found = read(tmp_path, '"age"\t"grade"\n"1"\t50\t0\n"2"\t51\t1\n').table
    assert (found.features.to_dict("list"), found.labels.tolist()) == ({"age": [50, 51]}, [0, 1])
    with pytest.raises(ValueError, match="3 cells but the header has 2"):
        read(tmp_path, "id,grade\n1,0,50\n2,1,51\n")


@pytest.mark.parametrize("first", [("a7", "b8"), ("9", "4")])
def test_r_row_names_between_tabs_may_be_words_or_shuffled(tmp_path, first):
    text = '"age"\t"grade"\n"{}"\t50\t0\n"{}"\t51\t1\n'.format(*first)
    table = read(tmp_path, text).table
    assert (table.features["age"].tolist(), table.labels.tolist()) == ([50, 51], [0, 1])


@pytest.mark.parametrize("first", [("6.5", "7.5"), ("a7", "b8"), ("9", "4")])
def test_other_rows_that_are_one_cell_too_long_are_asked_about(tmp_path, first):
    text = "age,grade\n{},50,0\n{},51,1\n".format(*first)
    with pytest.raises(ValueError, match="name every column"):
        read(tmp_path, text)
    assert read(tmp_path, "x," + text).table.features["age"].tolist() == [50, 51]


@pytest.mark.parametrize("target", [2, 3])
@pytest.mark.parametrize(
    "first", [["7", "8", "9", "6"], ["low", "high", "low", "low"], list("wxyz")]
)
def test_a_file_without_a_header_is_asked_about(tmp_path, first, target):
    text = as_text(zip(first, [2, 0, 1, 2], [1, 0, 1, 0], strict=True))
    with pytest.raises(ValueError, match=r"Row 1.*header=False") as error:
        read(tmp_path, text, target)
    found = read(tmp_path, text, target, options={"header": advised(error.value, "header")})
    assert found.table.labels.tolist() == {2: [2, 0, 1, 2], 3: [1, 0, 1, 0]}[target]
    assert f"no header; target 'column {target}'" in found.layout


@pytest.mark.parametrize(
    ("header", "target"), [("0,1", 1), ("2019,2020", 2020), ("a,1", 1), ("a,b", 2)]
)
def test_a_number_is_a_name_before_it_is_a_place(tmp_path, header, target):
    assert read(tmp_path, header + "\n5.5,0\n6.5,1", target).table.labels.tolist() == [0, 1]


@pytest.mark.parametrize("cells", [["1,2", "1", "2"], [f"{i:03}" for i in range(N)]])
def test_numbers_that_may_be_codes_get_a_note_that_text_settles(tmp_path, cells):
    table = CASES.assign(x=np.resize(cells, N), y=np.resize(cells[::-1], N))
    for data in (save(tmp_path, table.to_csv(index=False)), table):
        (note,) = user_table(data, "grade").notes
        assert "read as numbers: 'x', 'y'" in note
        found = user_table(data, "grade", options={"text": advised(note, "text")})
        assert found.notes == [] and "categories 'x', 'y'" in layout_of(found)
        assert found.table.features["x"].nunique() == len(cells)


@pytest.mark.parametrize(
    "cells",
    [
        ["0.5", "not done", "not done"],
        ["007", "012", "450"],
        ["1a", "1b", "2a", "2b", "3a", "3b", "4"],
        [f"{age}-{age + 4}" for age in range(0, 100, 5)],
        [f"market {i}" for i in range(10, 30)],
    ],
)
def test_ordinary_categories_with_digits(tmp_path, cells):
    found = read(tmp_path, CASES.assign(x=np.resize(cells, N)))
    assert found.notes == [] and found.columns.kinds["x"] == "text"


@pytest.mark.parametrize("n_columns", [3, 40])
def test_one_error_names_the_columns_and_its_advice_works(tmp_path, n_columns):
    table = CASES.assign(**{f"x{j}": ["1", "2", "4+"] * 20 for j in range(n_columns)})
    with pytest.raises(ValueError, match=r"'x0'.*'x1', 'x2'") as error:
        read(tmp_path, table, options={"text": ["a"]} if n_columns < 8 else {})
    assert len(str(error.value)) < 400
    found = read(tmp_path, table, options={"text": advised(error.value, "text")})
    assert found.table.features["x2"].tolist()[:3] == ["1", "2", "4+"] and found.notes == []


def test_a_huge_number_is_named_and_counts_as_missing():
    found = user_table(CASES.assign(x=[1e308, *[0.0] * (N - 1)]), "grade")
    assert "Column 'x'" in found.notes[0] and found.table.split()[0].x.isfinite().all()


@pytest.mark.parametrize("pattern", ["{} kg", "{}mm", "{} mg/dL", "{} °C", "{} mm Hg"])
def test_numbers_with_one_unit_are_read(tmp_path, pattern):
    found = read(tmp_path, CASES.assign(x=[pattern.format(a) for a in CASES["a"]]))
    assert found.notes == [] and found.table.features["x"].tolist() == CASES["a"].tolist()
    new = pd.DataFrame({"a": 0, "x": [pattern.format(2.5), "3", None]})
    np.testing.assert_equal(found.columns.prepare(new)["x"].to_numpy(), [2.5, 3, np.nan])
    with pytest.raises(ValueError, match="'2 lb' is not a number"):
        found.columns.prepare(new.assign(x="2 lb"))


@pytest.mark.parametrize(
    "patterns",
    [["{} kg", "{} lb"], ["<{}"], ["1{0}/{0}"], ["{}:30"], ["USD {}.50"], ["{}", "no", "no"]],
)
def test_other_measurements_are_asked_about(patterns):
    table = CASES.assign(x=[patterns[i % len(patterns)].format(i) for i in range(N)])
    with pytest.raises(ValueError, match="'x' seems to hold measurements") as error:
        user_table(table, "grade")
    found = user_table(table, "grade", options={"text": advised(error.value, "text")})
    assert found.columns.kinds["x"] == "text"
    assert (
        "x" not in user_table(table, "grade", ignore=advised(error.value, "ignore")).columns.kinds
    )


DAYS = pd.date_range("2020-04-25", periods=N)


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%d %b %Y", "%B %d, %Y", "%d-%b-%Y"]
)
def test_dates_that_can_be_read_in_one_way_are_read(tmp_path, form):
    found = read(tmp_path, CASES.assign(seen=DAYS.strftime(form)))
    days = (DAYS - pd.Timestamp(0)).days.tolist()
    assert found.table.features["seen"].tolist() == days
    for seen in (DAYS[8:9].strftime(form), DAYS[8:9]):  # the third of May
        assert found.columns.prepare(CASES[:1].assign(seen=seen))["seen"].tolist() == days[8:9]


@pytest.mark.parametrize("form", ["%Y-%m", "%b %Y", "%B %Y"])
def test_months_are_dates(form):
    months = pd.date_range("2015-01-01", periods=N, freq="MS")
    seen = user_table(CASES.assign(seen=months.strftime(form)), "grade").table.features["seen"]
    assert seen.tolist() == (months - pd.Timestamp(0)).days.tolist()


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%d/%m/%y"])
def test_other_dates_are_asked_about(form):
    months = pd.date_range("2015-01-01", periods=N, freq="MS")
    data = CASES.assign(seen=months.strftime(form))
    with pytest.raises(ValueError, match="'seen' holds dates") as error:
        user_table(data, "grade")
    exec(re.search(r"data\[.*?True\)", str(error.value))[0], {"data": data, "pd": pd})
    seen = user_table(data, "grade").table.features["seen"]
    assert seen.tolist() == (months - pd.Timestamp(0)).days.tolist()


@pytest.mark.parametrize(("grades", "blank"), [(["None", 1, 2], [0]), (None, [0, 1])])
def test_blanks_that_may_stand_for_a_grade_are_asked_about(grades, blank):
    table = CASES.assign(grade=[0, 1, 1, 2, 2, 2, 2, 3 - bool(grades), 2, 2] * 6)
    table["grade"] = table["grade"].mask(table["grade"].isin(blank))
    table.loc[4, "grade"] = None
    with pytest.raises(ValueError, match="If a blank stands for a grade") as error:
        user_table(table, "grade", grades=grades)
    found = user_table(table, "grade", grades=grades, trust=advised(error.value, "trust"))
    assert len(found.table.labels) == table["grade"].count()


def test_a_shareable_note_names_no_row():
    table = CASES.assign(x=[np.inf, 1, 2] * 20).set_axis([f"Smith{i}" for i in range(N)])
    notes = user_table(table.assign(grade=table["grade"].shift()), "grade").notes
    notes.append("Column 'x' is infinite in row 'Smith1', 'Smith2'; that counts as missing.")
    assert [("Smith" in note, "Smith" in shareable(note)) for note in notes] == [(True, False)] * 3


def test_a_split_column_is_handed_over():
    table = CASES.assign(part=["Train", "val", "TEST "] * 20)
    found = user_table(table, "grade", split="part")
    assert found.split.tolist() == [0, 1, 2] * 20 and list(found.table.features) == ["a"]
    with pytest.raises(ValueError, match="'holdout', first in row 2"):
        user_table(CASES, "grade", split=["train", "val", "holdout"] * 20)


def test_unordered_classes_need_no_grades():
    table = user_table(CASES, ["Owl", "cat", "owl"] * 20, ordered=False).table
    assert (table.grades, table.labels[:3].tolist()) == (["Owl", "cat"], [0, 1, 0])


def test_a_target_beside_the_table_is_matched_by_index():
    table = CASES.set_axis([f"p{i}" for i in range(N)])
    found = user_table(table[["a"]], table["grade"][::-1]).table
    assert found.labels.tolist() == CASES["grade"].tolist()


def every_kind():
    return CASES.assign(
        seen=pd.date_range("2020-01-30", periods=N),
        written=pd.date_range("2021-01-30", periods=N).strftime("%Y/%m/%d"),
        smoker=[True, False] * 30,
        stage=["1", "2b", "2b"] * 20,
        ward=pd.Categorical([1, 2, 3] * 20),
        country=["NA", "DE"] * 30,
        sex=["NA", "F", "M"] * 20,
    )


@pytest.mark.parametrize("form", ["clean", "semicolons and decimal commas", "xlsx", None])
def test_a_new_row_is_prepared_as_the_table_was(tmp_path, form):
    table = every_kind()
    found = user_table(table, "grade")
    row = table.head(1).iloc[:, ::-1].drop(columns="grade").assign(extra="x")
    if form:
        row = save(tmp_path, FORMS[form]([list(row), *row.to_numpy().tolist()]))
    prepared = pickle.loads(pickle.dumps(found.columns)).prepare(row)
    pd.testing.assert_frame_equal(prepared.set_axis([0]), found.table.features.head(1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns=["a", "sex"]), "needs 'a', 'sex', which the new rows lack"),
        (lambda t: t.assign(a="high"), "column 'a': 'high' is not a number"),
        (lambda t: t.assign(seen="03/04/2020"), "'seen' must hold dates"),
    ],
)
def test_new_rows_that_differ_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        user_table(every_kind(), "grade").columns.prepare(change(every_kind()))


def test_too_many_inputs_are_refused_before_any_is_converted(monkeypatch):
    monkeypatch.setattr(features, "_convert", None)
    huge = np.broadcast_to(np.float32(0), (20_000, 25_001))
    with pytest.raises(ValueError, match="limit of 500,000,000 numbers"):
        user_table(huge, np.arange(20_000) % 2)
