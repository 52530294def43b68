"""New rows that are written differently are refused, and ordinary ones are not."""

import numpy as np
import pytest

from losses import lab
from losses.lab._data.new_rows import RowCheck
from tests.lab.graded import QUICK
from tests.lab.tables import clinic, screened

TABLE = clinic(np.random.default_rng(0), 800).drop(columns="postcode")
TABLE["stage"] = np.random.default_rng(1).choice(["low", "middle", "high"], 800)
TABLE["change"] = np.random.default_rng(2).normal(size=800)
FOUND, NEW = screened(TABLE[:600]), TABLE[600:]
CHECK = RowCheck(FOUND.table.features, FOUND.table.labels, FOUND.columns.kinds)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("marker", np.nan, "is blank in 200 of 200"),
        ("stage", "", "is blank"),
        ("seen", None, "is blank"),
        ("marker", 0, "is mostly 0"),
        ("marker", -999, "seems to be in other units"),
        *[("marker", NEW["marker"] * k, "seems to be in other") for k in (18, 2.2, 1 / 2.2, 0.01)],
        *[(n, NEW[n] * k, "seems to be in other") for n in ("pay", "change") for k in (10, 0.1)],
        ("age", NEW["age"] * 12, "seems to be in other units"),
        ("stage", NEW["stage"].str[0], "has the unknown categories .*where it had .*'low'"),
        ("stage", NEW["stage"].replace("high", "hi"), "has the unknown categories 'hi'"),
        ("stage", NEW["stage"].factorize()[0], "has the unknown categories"),
        ("smoker", NEW["smoker"] + 1, "has the unknown categories '2'"),
    ],
)
def test_a_changed_column_is_refused_unless_trusted(name, values, message):
    rows = FOUND.columns.prepare(NEW.assign(**{name: values}))
    with pytest.raises(ValueError, match=rf"Column '{name}' {message}.*trust=\['{name}'\]"):
        CHECK(rows)
    assert CHECK(rows, [name]) is rows and CHECK(rows, True) is rows


@pytest.mark.parametrize("factor", [18, 1 / 18])
def test_one_row_in_other_units_is_refused(factor):
    with pytest.raises(ValueError, match="other units"):
        CHECK(FOUND.columns.prepare(NEW[:1].assign(marker=8 * factor)))


@pytest.mark.parametrize(
    "rows",
    [
        NEW,
        NEW[NEW["grade"] == 2],
        NEW.assign(marker=NEW["marker"] + 3),
        NEW.assign(marker=NEW["marker"].shift()),
        NEW.assign(site_id="site 99"),
        NEW.assign(stage=NEW["stage"].shift(30, fill_value="unknown")),
        NEW.assign(born=2010),
        NEW[:1].assign(marker=np.nan, stage="unknown"),
        NEW[:2].assign(marker=np.nan),
    ],
)
def test_ordinary_rows_pass(rows):
    assert len(CHECK(FOUND.columns.prepare(rows))) == len(rows)


def test_a_categorical_keeps_its_letter_case():
    found = screened(TABLE.astype({"stage": "category"}))
    check = RowCheck(found.table.features, found.table.labels, found.columns.kinds)
    with pytest.raises(ValueError, match="'LOW'"):
        check(found.columns.prepare(NEW.assign(stage=NEW["stage"].str.upper())))


def test_every_single_row_passes():
    rows = FOUND.columns.prepare(NEW)
    assert all(len(CHECK(rows[i : i + 1])) == 1 for i in range(0, 200, 2))


def test_a_predictor_makes_the_check_and_takes_its_advice():
    result, rows = lab.compare(TABLE, "grade", **QUICK), NEW.assign(change=None)
    with pytest.raises(ValueError, match=r"'change' is blank.*trust=\['change'\]"):
        result.predict(rows)
    one_by_one = [result.predict(rows[i : i + 1])[0] for i in range(5)]
    assert result.predict(rows, trust=["change"])[:5].tolist() == one_by_one
