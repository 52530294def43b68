"""Decide what kind of feature each column is, and convert new rows in the same way."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from losses._checks import as_array
from losses.lab._data.table import MAX_CATEGORIES
from losses.lab._reading.cells import FileOptions
from losses.lab._reading.columns import as_text, as_words, listed, parse_numbers, text_advice
from losses.lab._reading.table import Sheet, read_rows
from losses.lab._reading.values import is_number, key, listing
from losses.lab._reading.written import (
    ISO,
    are_dates,
    are_measurements,
    as_dates,
    date_format,
    shared_unit,
    without_unit,
)

MAX_INPUTS = 500_000_000  # numbers after encoding
_LARGEST = 1e150  # the square of a larger number overflows when its column is standardised
_NOTES = {
    "retyped": "These columns were text, or have a leading 0 or a decimal comma, and were read as "
    "numbers: {}. If they hold codes or lists, pass text={codes!r}.",
    "flat": "Columns left out because they are empty or constant: {}.",
}


@dataclass(frozen=True)
class Columns:
    """How a table's columns became features. It holds no value of any row.

    A kind is "number", "date", "text", "code" (text in which NA is a value) or "category" (a
    pandas categorical, which keeps its letter case).
    """

    kinds: dict[Any, str]
    options: FileOptions
    decimal_marks: str
    array_width: int | None = None  # if the table was an array
    written: dict[Any, str] | None = None  # the unit of a number, or the format of a date

    @classmethod
    def of(cls, features: pd.DataFrame) -> "Columns":
        """The columns of a table whose features are already numbers and categories."""
        return cls({name: _kind(column, []) for name, column in features.items()}, {}, "")

    def prepare(self, rows: Any, **options: Unpack[FileOptions]) -> pd.DataFrame:
        """Turn raw rows into the same features. Other columns are ignored."""
        rows, options = as_source(rows), self.options | options
        unnamed = isinstance(rows, pd.DataFrame) and isinstance(rows.columns, pd.RangeIndex)
        if unnamed and self.array_width not in (None, rows.shape[1]):
            raise ValueError(f"rows must have {self.array_width} columns, got {rows.shape[1]}")
        sheet, written = read_rows(rows, self.kinds, options), self.written or {}
        present = {*sheet.places, *map(key, sheet.table.columns)}
        if absent := [name for name in self.kinds if key(name) not in present]:
            misread = sheet.places and len(absent) == len(self.kinds)
            raise ValueError(
                f"The model needs {listing(absent, 20)}, which the new rows lack. Their columns "
                f"are {listing(sheet.table.columns, 30)}. Add or rename the columns"
                f"{', or pass header= if those are not their names' if misread else ''}."
            )
        given = sheet.table[sheet.columns(self.kinds, "rows")].set_axis(list(self.kinds), axis=1)
        spelt = {
            name: as_text(given[name]).replace({"(?i)^true$": "1", "(?i)^false$": "0"}, regex=True)
            for name, kind in self.kinds.items()
            if kind == "number" and not pd.api.types.is_numeric_dtype(given[name])
        }
        spelt |= {name: without_unit(spelt[name], written[name]) for name in spelt & written.keys()}
        numbers, _ = parse_numbers(
            spelt, options, sheet.delimiter, strict=True, usual=self.decimal_marks
        )
        for name, values in numbers.items():
            given[name] = values
        return pd.DataFrame(
            {name: _convert(given[name], k, written.get(name)) for name, k in self.kinds.items()}
        )


def as_source(data: Any) -> Any:
    """A file name or a DataFrame as it is, and an array as a DataFrame."""
    if isinstance(data, str | os.PathLike | pd.DataFrame):
        return data
    array = as_array(data)
    if array.ndim != 2:
        raise TypeError(
            "data must be a file name, a DataFrame, an array shaped (rows, features) or a data "
            f"set from losses.lab; got {type(data).__name__} shaped {array.shape}"
        )
    return pd.DataFrame(array.astype(object) if array.dtype.kind == "U" else array, copy=False)


def find_features(
    sheet: Sheet, raw: pd.DataFrame, options: FileOptions
) -> tuple[pd.DataFrame, Columns]:
    """Convert the ``raw`` columns of a sheet, and add a note to it on each doubt or omission."""
    _check_size(*raw.shape)
    forced = sheet.columns(listed(options.get("text")), "text")
    texts = {
        name: column if sheet.places else as_text(column)
        for name, column in raw.items()
        if name not in forced and pd.api.types.is_string_dtype(column.dtype)
    }
    written = {
        name: unit
        for name, column in texts.items()
        if (unit := shared_unit(_words(column.unique()[:50])) and shared_unit(_words(column)))
    }
    texts |= {name: without_unit(texts[name], unit) for name, unit in written.items()}
    spelt = {name: column for name, column in texts.items() if not _are_codes(column)}
    numbers, marks = parse_numbers(spelt, options, sheet.delimiter)
    in_use = "".join(sorted(set().union(*marks.values())))
    # Semicolons or tabs, and no decimal point anywhere, are how decimal commas are usually saved.
    sure = options.get("decimal") or (sheet.delimiter not in (",", None) and "." not in in_use)
    features, kinds, width, doubts = {}, {}, 0, defaultdict(list)
    for name, given in raw.items():
        cells = texts[name].unique() if name in texts else []
        if name in numbers:
            kind, given = "number", pd.Series(numbers[name], raw.index, name=name)
            was_text = not sheet.places and any(type(cell) is str and cell for cell in cells)
            padded = re.search(r"(?m)^0\d", "\n".join(cells))
            if name not in written and (was_text or padded or ("," in marks[name] and not sure)):
                doubts["retyped"].append(name)
        else:
            written.pop(name, None)
            kind = "text" if name in forced else _kind(given, cells)
            if kind == "date" and name in texts:
                written[name] = date_format(as_words(texts[name], codes=False), name)
            elif kind == "text" and name in texts and options.get("text") is not True:
                _refuse_misfits(name, texts[name], options)
        column = _convert(given, kind, written.get(name))
        if kind == "number" and (huge := column.isna() & given.notna()).any():
            sheet.notes.append(
                f"Column {name!r} has infinite or huge values, which count as missing, in these "
                f"rows ({huge.sum():,} in all): {listing(raw.index[huge])}."
            )
        if (distinct := column.nunique(dropna=False)) < 2:
            doubts["flat"].append(name)
        else:
            features[name], kinds[name] = column, kind
            width += 1 if kind in ("number", "date") else min(distinct, MAX_CATEGORIES)
    if not features:
        raise ValueError("no feature is left: the other columns are ignored, empty or constant")
    _check_size(len(raw), width)
    for doubt, names in doubts.items():
        codes = [*listed(options.get("text")), *names[:20]]
        sheet.notes.append(_NOTES[doubt].format(listing(names, 20), codes=codes))
    was_array = isinstance(sheet.table.columns, pd.RangeIndex)
    array_width = sheet.table.shape[1] if was_array else None
    return pd.DataFrame(features), Columns(kinds, options, in_use, array_width, written)


def _words(cells: Any) -> list[str]:
    """The distinct values that are not missing, in lower case."""
    return list(as_words(pd.Series(pd.unique(cells), dtype=object), codes=False).dropna().unique())


def _are_codes(column: pd.Series) -> bool:
    """Whether a column holds a few whole numbers such as 007. Categories lose nothing of those."""
    cells = column.unique()
    if len(cells) > MAX_CATEGORIES or not all(re.fullmatch(r"(\d{3,})?", cell) for cell in cells):
        return False
    return any(cell.startswith("0") for cell in cells)


def _refuse_misfits(name: Any, column: pd.Series, options: FileOptions) -> None:
    """Refuse measurements and free text, of which categories would keep next to nothing."""
    words = _words(column)
    if not _are_codes(column) and are_measurements(words):
        odd = [word for word in words if not is_number(key(word))]
        raise ValueError(
            f"Column {name!r} seems to hold measurements, but has {listing(odd, 4)}. Write each as "
            f"one number, all in one unit. Or pass ignore=[{name!r}], or "
            f"{text_advice([name], options)} if they are categories."
        )
    if len(words) > max(len(column) / 2, 10) and np.median([w.count(" ") for w in words]) >= 3:
        raise ValueError(
            f"Column {name!r} holds free text, which compare cannot read. Pass ignore=[{name!r}], "
            "or put numbers in its place: embeddings, or the counts of its words from sklearn's "
            f"CountVectorizer(max_features=300).fit_transform(data[{name!r}].fillna('')).toarray()"
        )


def _check_size(n_rows: int, width: int) -> None:
    if n_rows * width > MAX_INPUTS:
        raise ValueError(
            f"{n_rows:,} rows of {width:,} inputs pass the limit of {MAX_INPUTS:,} numbers. "
            "Sample the rows, or leave columns out with ignore=."
        )


def _kind(column: pd.Series, cells: Any) -> str:
    if pd.api.types.is_numeric_dtype(column):
        return "number"
    if column.dtype.kind in "mM":
        return "date"
    if not len(cells):
        return "category"
    if are_dates(_words(cells)):
        return "date"
    return "code" if "NA" in cells and all(re.fullmatch("[A-Z]{2}|", c) for c in cells) else "text"


def _convert(column: pd.Series, kind: str, form: str | None) -> pd.Series:
    if kind == "number":
        column = column.astype(np.float64)
        return column.mask(column.abs() > _LARGEST)
    if kind == "date" and column.dtype.kind == "m":
        return column.dt.total_seconds() / 86_400
    if kind == "category":
        return as_text(column).map(str).astype(object).mask(column.isna() | column.eq(""))
    words = as_words(as_text(column), codes=kind == "code")
    if kind != "date":
        return words
    dates = as_dates(words, ISO)
    if form not in (None, ISO):
        dates = dates.where(dates.notna(), as_dates(words, str(form)))
    if (bad := dates.isna() & words.notna()).any():
        raise ValueError(
            f"Column {column.name!r} must hold dates written as 2024-12-31, but has "
            f"{listing(column[bad][:1])} in row {column.index[bad][0]}."
        )
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds() / 86_400
