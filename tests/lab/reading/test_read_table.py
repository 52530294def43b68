import numpy as np
import pandas as pd
import pytest

from losses.lab._data.features import find_features
from losses.lab._reading import cells
from losses.lab._reading.grades import encode_grades, encode_groups
from losses.lab._reading.table import read_sheet
from tests.lab.saved import FORMS, as_xlsx, save

GRADES = ["none", "mild", "severe"]
CASES = [
    ["patient", "age", "sugar", "town", "grade"],
    [7, 54, 6.5, "Zürich", "none"],
    [7, 54, 1.234, "Zürich", "mild"],
    [8, 61, "", "Leeds, UK", "severe"],
    [9, 47, -0.125, "", "none"],
]


def read_table(source, kept=("grade",), **options):
    """The columns as features, but for those ``kept`` as written. A blank row is added,
    so that no column is left out as constant.
    """
    sheet = read_sheet(source, kept, options)
    names = sheet.columns(kept, "target")
    raw = sheet.table.drop(columns=names)
    blank = pd.DataFrame("", index=[-1], columns=raw.columns, dtype=object)
    features, _ = find_features(sheet, pd.concat([raw, blank]), options)
    table = features.iloc[:-1].join(sheet.table[names].set_axis(kept, axis=1))
    table.attrs["notes"] = sheet.notes
    return table


def read(folder, content, **options):
    return read_table(save(folder, content), **options)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(tmp_path, form):
    path = save(tmp_path, FORMS[form](CASES))
    table = read_table(path, ["grade", "patient"])
    assert encode_grades(table.pop("grade"), GRADES)[0].tolist() == [0, 1, 2, 0]
    assert encode_groups(table.pop("patient")).tolist() == [0, 0, 1, 2]
    table = table.rename(columns=str.lower)
    assert table.pop("town").fillna("?").tolist() == ["zürich", "zürich", "leeds, uk", "?"]
    np.testing.assert_equal(table.to_numpy().T, [[54, 54, 61, 47], [6.5, 1.234, np.nan, -0.125]])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234", "2,5"], [1234, 2.5]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1.234.567,5", "1 000", "1'200"], [1234567.5, 1000, 1200]),
        (["12%", "€3", "−4", "1e-3", "６"], [0.12, 3, -4, 0.001, 6]),
        (["NA", "n/a", "?", "3"], [np.nan, np.nan, np.nan, 3]),
    ],
)
def test_numbers(tmp_path, cells, expected):
    table = read(tmp_path, "x;grade\n" + "".join(f"{cell};1\n" for cell in cells))
    np.testing.assert_equal(table["x"].to_numpy(), expected)


@pytest.mark.parametrize(
    ("content", "point", "comma"),
    [("x;grade\n5;0\n1.234;1", 1.234, 1234), ('x,grade\n5,0\n"1,234",1', 1234, 1.234)],
)
def test_an_ambiguous_number_asks_for_the_decimal_mark(tmp_path, content, point, comma):
    with pytest.raises(ValueError, match=r"Row 3, column 'x'.*ambiguous.*decimal="):
        read(tmp_path, content)
    assert read(tmp_path, content, decimal=".")["x"][3] == point
    assert read(tmp_path, content, decimal=",")["x"][3] == comma


def test_another_column_can_show_the_decimal_mark(tmp_path):
    assert read(tmp_path, "x;y;grade\n1.234;0.5;1")["x"][2] == 1.234
    assert read(tmp_path, "x;y;grade\n1.234;0,5;1")["x"][2] == 1234


def test_three_decimals_are_plain_in_a_comma_file_and_in_a_workbook(tmp_path):
    assert read(tmp_path, "x,grade\n1.234,1")["x"][2] == 1.234
    assert read(tmp_path, as_xlsx([["x", "grade"], [1.234, 1]]), decimal=",")["x"][2] == 1.234


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,grade\n1,0\n2,1\n<5,1", r"Row 4, column 'x': '<5' is not a number.*text=\['x'\]"),
        ("x,grade\n1,0\n2,5,1", "Row 3 has 3 cells but the header has 2"),
        ('x,grade\n1,0\n"2,1\n3,1', "Row 3 has a stray quotation mark"),
        ('x,y,grade\n",a,0\n2,b,1\n",c,1', "joins rows 2 to 4"),
        ("x,X,grade\n1,2,0", "two columns called 'X'"),
        ("x,level\n1,0", "target='grade' is not a column.*'x', 'level'"),
        ("1,2,0\nx,y,grade\n3,4,1", "Row 1 looks like data.*header=2"),
        ("x,grade\n", "no rows"),
        ("\n \n", "is empty"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "old or password-protected Excel"),
        (b"PK\x03\x04 cut off", "damaged"),
        (as_xlsx([["x", "grade"], [1, 0], ["=A2*2", 1]]), "Row 3 has a formula"),
        (as_xlsx(CASES, CASES), "sheet='Visit 1'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_errors_name_the_cause(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


def test_options_settle_what_the_errors_ask(tmp_path):
    assert len(read(tmp_path, as_xlsx(CASES, CASES[:3]), sheet="visit 2")) == 2
    assert read(tmp_path, "x,grade\n1,0\n2,1\n4+,1", text=["x"])["x"].tolist() == ["1", "2", "4+"]
    assert read(tmp_path, "1,2,0\nx,y,grade\n3,4,1", header=2)["y"].tolist() == [4]
    assert read(tmp_path, "x grade\n3 1", delimiter=" ")["x"].tolist() == [3]
    assert read(tmp_path, "x,grade\nда,1".encode("cp1251"), encoding="cp1251")["x"][2] == "да"
    with pytest.raises(TypeError, match="'seperator'"):
        read(tmp_path, "x,grade\n3,1", seperator=",")


@pytest.mark.parametrize("header", ["grade,x,y\n", ""])
def test_a_short_row_is_refused(tmp_path, header):
    text, options = header + "0,1,2\n1,3", {"kept": [1], "header": bool(header)}
    with pytest.raises(ValueError, match=r"Row \d has fewer than 3 cells.*Add a ','"):
        read(tmp_path, text, **options)
    assert read(tmp_path, text + ",", **options).iloc[:, 1].isna().tolist() == [False, True]


@pytest.mark.parametrize("last", [["Total", 4, 9], [4, 9, "TOTAL:"], ["", 1.5, "Mean (n=6)"]])
def test_a_row_of_totals_is_refused(tmp_path, last):
    head, body = ["a", "b", "grade"], [["x", i, i % 2] for i in range(6)]
    path = save(tmp_path, FORMS["clean"]([head, *body, last]))
    for source in (path, pd.read_csv(path), pd.DataFrame(body, [*"uvwxy", "Total"], head)):
        with pytest.raises(ValueError, match=r"sum up the rows.*move it to the top"):
            read_sheet(source, ["grade"], {})
    assert len(read_sheet(save(tmp_path, FORMS["clean"]([head, last, *body])), [], {}).table) == 7


def test_a_category_may_be_called_total():
    assert len(read_sheet(pd.DataFrame({"kind": ["partial", "total"] * 3}), [], {}).table) == 6


def test_quoted_line_breaks_keep_row_numbers_true(tmp_path):
    table = read(tmp_path, 'note,grade\n"one,\ntwo, three" ,0\n\nfour,1')
    assert table["note"].to_dict() == {2: "one, two, three", 5: "four"}


def test_saved_row_numbers_are_not_a_feature(tmp_path):
    assert list(read(tmp_path, ",x,grade\n0,5,1\n1,6,0").columns) == ["x", "grade"]


def test_a_dataframe_is_cleaned_and_left_unchanged():
    frame = pd.DataFrame({"x": ["1,5", None], "sex": [" F", "f"], "n": [1, 2], " Grade": [0, 1]})
    before = frame.copy()
    table = read_table(frame)
    assert table.iloc[0].to_dict() == {"x": 1.5, "sex": "f", "n": 1, "grade": 0}
    pd.testing.assert_frame_equal(frame, before)


def test_limits(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(ValueError, match="over 200 MB, the limit"):
        read_table(tmp_path / "huge.csv")
    monkeypatch.setitem(cells.LIMITS, "cells", 20)
    for form in ("clean", "xlsx"):
        with pytest.raises(ValueError, match="over 20 cells"):
            read(tmp_path, FORMS[form](CASES))
    monkeypatch.setitem(cells.LIMITS, "MB when unpacked", 0.001)
    with pytest.raises(ValueError, match="MB when unpacked"):
        read(tmp_path, as_xlsx(CASES))


@pytest.mark.parametrize(("cell", "n"), [("1\n", 5_000_002), ("1,", 30_000_001)])
def test_a_large_file_is_refused_before_it_is_parsed(tmp_path, monkeypatch, cell, n):
    monkeypatch.setattr(cells, "Row", None)
    with pytest.raises(ValueError, match=r"has over .*, the limit"):
        read(tmp_path, cell * n, delimiter=",")


TINY = pd.DataFrame({"x": [0.5, 2.0], "grade": ["mild", "none"]})
ARFF = "% two cases\n@relation t\n@attribute x real\n@attribute grade {none,mild}\n@data\n"
OTHER_FORMATS = {
    "JSON by column": lambda path: TINY.to_json(path),
    "JSON": lambda path: TINY.to_json(path, orient="records"),
    "JSON Lines": lambda path: TINY.to_json(path, orient="records", lines=True),
    "Stata": lambda path: TINY.to_stata(path, write_index=False),
    "Stata 14": lambda path: TINY.to_stata(path, write_index=False, version=118),
    "ARFF": lambda path: path.write_text(ARFF + "0.5,mild\n2,none\n"),
}


@pytest.mark.parametrize("kind", OTHER_FORMATS)
def test_the_line_that_converts_another_format_works(tmp_path, kind):
    OTHER_FORMATS[kind](path := tmp_path / "table.csv")
    with pytest.raises(ValueError, match="To convert it") as error:
        read_table(path)
    exec(str(error.value).splitlines()[-1], {})
    assert read_table(f"{path}.csv").to_dict("list") == TINY.to_dict("list")


@pytest.mark.parametrize("kind", ["gzip", "bz2", "xz", "zip"])
def test_the_line_that_unpacks_a_file_keeps_its_decimal_commas(tmp_path, kind):
    TINY.to_csv(path := tmp_path / "table.csv", index=False, sep=";", decimal=",", compression=kind)
    with pytest.raises(ValueError, match="To convert it") as error:
        read_table(path)
    exec(str(error.value).splitlines()[-1], {})
    (unpacked,) = (file for file in tmp_path.rglob("*.csv") if file != path)
    assert read_table(unpacked).to_dict("list") == TINY.to_dict("list")


def test_a_series_saved_by_pandas_keeps_its_first_row(tmp_path):
    sheet = read_sheet(save(tmp_path, pd.Series({"a7": 1, "b8": 0}, name="dr").to_csv()), [], {})
    assert sheet.table.to_dict("list") == {"column 1": ["a7", "b8"], "dr": ["1", "0"]}
