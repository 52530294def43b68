"""Turn the file, DataFrame or arrays given to ``compare`` into a table that can be split."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from losses import _labelled
from losses.lab._data.features import Columns, as_source, find_features
from losses.lab._data.table import Table
from losses.lab._reading.arguments import spelling
from losses.lab._reading.cells import FileOptions
from losses.lab._reading.columns import listed
from losses.lab._reading.grades import as_column, check_grades, encode_grades, encode_groups
from losses.lab._reading.identifiers import named_as_patients, with_index
from losses.lab._reading.table import Sheet, read_sheet
from losses.lab._reading.values import key, listing

_PARTS = {"train": 0, "training": 0, "test": 2, "testing": 2}
_PARTS |= dict.fromkeys(["validation", "validate", "valid", "val", "dev"], 1)


class UserTable(NamedTuple):
    """A caller's table, and what was understood of it."""

    table: Table
    notes: list[str]  # on everything that was left out or is in doubt
    split: np.ndarray | None  # for each row 0 (training), 1 (validation) or 2 (test)
    columns: Columns  # prepares new rows
    layout: str
    unused: dict[Any, pd.Series]  # the index and the columns that are not features
    set_aside: list[Any]  # those of them that are named as patients
    trusted: list[Any]  # the columns that are not to be screened


def loaded_table(table: Table, split: np.ndarray | None, trust: Any) -> UserTable:
    """Describe a table whose features are already numbers and categories."""
    unused = with_index(table.features[[]])
    trusted = _trusted(Sheet(table.features), unused, trust)
    return UserTable(table, [], split, Columns.of(table.features), "", unused, [], trusted)


def user_table(
    data: Any,
    target: Any,
    *,
    grades: Iterable[Any] | None = None,
    group: Any = None,
    ignore: Any = None,
    trust: Any = None,
    split: Any = None,
    ordered: bool = True,
    options: FileOptions | None = None,
) -> UserTable:
    """Read a table. ``target``, ``group`` and ``split`` each name a column or give its values."""
    if target is None:
        raise TypeError("compare needs target=: the name of the grade column, or the grades")
    given, options = {"target": target, "group": group, "split": split}, options or {}
    named = {argument: name for argument, name in given.items() if np.isscalar(name)}
    sheet = read_sheet(as_source(data), [*named.values(), *listed(ignore)], options)
    named = {argument: sheet.column(name, argument) for argument, name in named.items()}
    frame, ignored = sheet.table, sheet.columns(listed(ignore), "ignore")
    unused = with_index(frame[[]])
    if sheet.saved_index is not None:
        unused["column 1"] = sheet.saved_index
    trusted = _trusted(sheet, unused, trust)

    def column(argument: str) -> pd.Series:
        if argument in named:
            return frame[named[argument]]
        like = data if isinstance(data, pd.DataFrame) else None
        values = as_column(_labelled.by_row(given[argument], argument, like, "data"), argument)
        if len(values) != len(frame):
            raise ValueError(
                f"{argument} must be one column's name, or one value for each of {len(frame):,} "
                f"rows; got {len(values):,}. If the file has no header, pass header=False."
            )
        return values.set_axis(frame.index)

    name = f"target {named['target']!r}" if "target" in named else "target"
    values = column("target")
    grades = None if grades is None else check_grades(grades)
    spelt = grades if grades is None or "target" in named else spelling(values, grades)
    labels, found = encode_grades(values, spelt, name=name, blanks=True, ordered=ordered)
    graded = labels >= 0
    if not graded.any():
        raise ValueError(f"{name} is blank in every row")
    if not graded.all():
        if named.get("target", "target") not in trusted:
            _refuse_meant_blanks(labels, found, named.get("target", "target"))
        sheet.notes.append(
            f"Rows left out because they have no grade ({(~graded).sum():,} in all): "
            f"{listing(frame.index[~graded])}."
        )
    groups = None if group is None else encode_groups(column("group")[graded])
    parts = None if split is None else part_numbers(column("split")[graded])
    others = frame.drop(columns=list(named.values()))[graded]
    unused = {name: values[graded] for name, values in unused.items()}
    kept = others.drop(columns=[*ignored, *trusted], errors="ignore")
    set_aside = [name for name, values in kept.items() if named_as_patients(name, values)]
    unused |= {name: others[name] for name in ignored + set_aside if name in others}
    raw = others.drop(columns=ignored + set_aside, errors="ignore")
    features, columns = find_features(sheet, raw, options)
    table = Table(features, labels[graded], grades or found, groups)
    layout = "; ".join(
        [sheet.layout, *(f"{argument} {name!r}" for argument, name in named.items())]
    )
    return UserTable(table, sheet.notes, parts, columns, layout, unused, set_aside, trusted)


def _trusted(sheet: Sheet, unused: dict[Any, pd.Series], trust: Any) -> list[Any]:
    """The columns that ``trust`` names. ``"target"`` stands for grades that are no column."""
    others = [*unused, "target"]
    if trust is True:
        return [*sheet.table.columns, *others]
    names = listed(trust)
    columns = sheet.columns([name for name in names if name not in others], "trust")
    return columns + [name for name in names if name in others]


def _refuse_meant_blanks(labels: np.ndarray, grades: list[Any], target: Any) -> None:
    """A blank may stand for the lowest grade: people leave it out, and pandas reads None as NaN."""
    blank = np.mean(labels < 0)
    absent = [grade for i, grade in enumerate(grades) if not np.any(labels == i)]
    if blank > 0.3 or (blank > 0.02 and any(key(g) in (0, "none", "na") for g in absent)):
        raise ValueError(
            f"The grade is blank in {blank:.0%} of the rows"
            f"{f', and no row has {listing(absent)}' if absent else ''}. If a blank stands for a "
            "grade, fill it in (pandas reads 'None' as a blank). If those rows were not graded, "
            f"pass trust=[{target!r}] to leave them out."
        )


def part_numbers(values: Any) -> np.ndarray:
    """Turn "train", "validation" and "test", or their usual short forms, into 0, 1 and 2."""
    column = pd.Series(values, dtype=object)
    parts = column.map({name: _PARTS.get(str(key(name))) for name in column.unique()})
    if len(unknown := column[parts.isna()]):
        raise ValueError(
            f"split must say 'train', 'validation' or 'test' for every row, but has "
            f"{listing(unknown.unique())}, first in row {unknown.index[0]}."
        )
    return parts.to_numpy(np.int64)


def layout_of(found: UserTable) -> str:
    """How the table was read, for the repr of a result."""
    columns = found.columns
    said = [found.layout, *(["decimal comma"] if "," in columns.decimal_marks else [])]
    by_kind = defaultdict(list)
    for name, kind in columns.kinds.items():
        by_kind[f"{kind}s" if kind in ("number", "date") else "categories"].append(name)
    return "; ".join(said + [f"{kind} {listing(names, 6)}" for kind, names in by_kind.items()])
