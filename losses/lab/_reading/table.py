"""Find the header of a table of cases, and the columns that arguments name."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import compress, pairwise, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._reading.cells import FileOptions, FilePath, Grid, Row, check_options, read_cells
from losses.lab._reading.values import MISSING, key, listing, readings

HEADER_WITHIN = 50  # rows
NUMBERED = r"s?(?:[ _.-]?(?:id|no\.?|nr\.?|number|name|code|#))?"  # as in "case no."
ITEM = re.compile(
    r"(?i)(?:item|case|subject|patient|image|sample|slide|specimen|task|unit|file|row|index|"
    rf"id|no\.?|nr\.?|number|name|#){NUMBERED}"
)
_TOTAL = re.compile(
    r"(?i)(?:(?:grand |sub ?)?totals?|sum|mean|average|summe|gesamt|totaal|totale):?(?: ?\(.*\))?"
)


@dataclass
class Sheet:
    """A table whose header has been found. A file's cells are text, indexed by row number."""

    table: pd.DataFrame
    layout: str = "a DataFrame"  # how it was read, for the repr of a result
    delimiter: str | None = ","
    headed: bool = True
    places: dict[int, Any] = field(default_factory=dict)  # column names by number, from 1
    notes: list[str] = field(default_factory=list)
    saved_index: pd.Series | None = None  # a first column of numbers with no name

    def columns(self, names: Iterable[Hashable], argument: str) -> list[Any]:
        """The columns with these names, whatever their case, or else at these places from 1."""
        known = self.places | {key(column): column for column in self.table.columns}
        names = list(names)
        if absent := [name for name in names if key(name) not in known]:
            for_files = (
                " A number counts columns from 1. If those are not the names in the file, pass "
                "header= (its row number, or False) or delimiter=."
            )
            wrong = "is not a column" if len(absent) == 1 else "are not columns"
            raise ValueError(
                f"{argument}={listing(absent)} {wrong}. The columns are "
                f"{listing(self.table.columns, 30)}.{for_files if self.places else ''}"
            )
        return [known[key(name)] for name in names]

    def column(self, name: Hashable, argument: str) -> Any:
        """The one column that an argument names."""
        return self.columns([name], argument)[0]


def read_sheet(
    source: FilePath | pd.DataFrame | Grid, names: Iterable[Hashable], options: FileOptions
) -> Sheet:
    """Read a table with a row for each case, whose header should hold ``names``."""
    sheet = read_rows(source, names, options)
    cells: list[Any] = [
        sheet.table.index,
        *(c for _, c in sheet.table.select_dtypes(exclude="number").items()),
    ]
    for values in cells if len(sheet.table) > 3 else []:
        for row, cell in zip(sheet.table.index[-3:], list(values.take([-3, -2, -1])), strict=True):
            if (
                isinstance(cell, str)
                and _TOTAL.fullmatch(cell.strip())
                and sum(values == cell) == 1
            ):
                raise ValueError(
                    f"Row {row} has {cell!r}, so it seems to sum up the rows above it. Delete it. "
                    "If it is a case like the others, move it to the top of the table."
                )
    return sheet


def read_rows(
    source: FilePath | pd.DataFrame | Grid, names: Iterable[Hashable], options: FileOptions
) -> Sheet:
    """Find a file's header, which should hold ``names``. A DataFrame is taken as it is."""
    if isinstance(source, pd.DataFrame):
        check_options(options)
        _refuse_repeated_names(list(source.columns), "The table")
        return Sheet(source.copy(deep=False))
    grid = source if isinstance(source, Grid) else read_cells(source, options)
    header, wanted = options.get("header"), {key(name) for name in names}
    head, body = None, grid.rows
    if header is not False:
        head, *body = grid.rows[find_header(grid.rows, wanted, header) :]
    sheet = line_up(grid, head, body)
    last = max(sheet.places)
    if grid.delimiter and (short := [row.number for row in body if len(row.cells) < last]):
        raise ValueError(
            f"Row {listing(short)} has fewer than {last} cells, and it is not clear which are "
            f"missing. Add a {grid.delimiter!r} for each, or delete the row if it is no case. If "
            "it is always the last cells, read the file with pd.read_csv and pass the DataFrame."
        )
    if head is None:
        return sheet
    # pandas and R write their row numbers in a first column that has no name.
    unnamed = sheet.places.get(1) == "column 1" and not wanted & {1, "column 1"}
    if unnamed and all(map(str.isdigit, sheet.table["column 1"].unique())):
        sheet.saved_index = sheet.table.pop("column 1")
        sheet.notes.append("'column 1' has no name and looks like a saved index: it is left out.")
    return sheet


def find_header(rows: list[Row], wanted: set[Hashable], header: bool | int | None) -> int:
    """The row that was given, else the fullest with the wanted names, else the first wide one."""
    if (start := header_at(rows, header)) is not None:
        return start
    top = rows[:HEADER_WITHIN]
    widest = max(len(row.filled) for row in top)
    words = wanted - set(range(widest + 1))  # a small number may be a column's place
    named = [i for i, row in enumerate(top) if words and words <= set(map(key, row.cells))]
    if not named:
        start = next(i for i, row in enumerate(top) if len(row.filled) > widest / 2)
        if not _looks_like_data(top[start], top[start + 1 :]):
            return start
        # pandas saves a Series under a single name: ,level / a7,1 / b8,0
        above = top[start - 1].cells if start else []
        if len(above) == 2 and not above[0] and not readings(above[1]):
            return start - 1
        if header or not wanted:
            return start
        raise ValueError(
            f"Row {top[start].number} ({listing(top[start].filled)}) looks like data. If the file "
            "has no header, pass header=False and give columns by number, from 1. If that row is "
            "the header, pass header=True."
        )
    start = max(named, key=lambda i: len(top[i].filled))
    for row in top[:start]:
        if len(row.filled) == widest and sum(map(bool, map(readings, row.cells))) > 1:
            raise ValueError(
                f"Row {row.number} looks like data, but the header is below it, in row "
                f"{top[start].number}. Move the header up, or pass header={top[start].number} "
                "to leave out the rows above it."
            )
    return start


def _looks_like_data(first: Row, below: list[Row]) -> bool:
    """Whether a row is like those below it, and does not just number the columns as pandas does."""
    alike = False
    for j, cell in enumerate(first.cells):
        column = {row.cells[j] for row in below if j < len(row.cells)} - {""}
        if any(map(readings, column)) and not readings(cell) and key(cell) not in MISSING | column:
            return False
        alike |= bool(readings(cell)) or cell in column
    return alike and not counts_up(first.filled)


def counts_up(cells: Iterable[object]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..., as numbers of rows or columns are."""
    keys = [key(cell) for cell in cells]
    return keys in (list(range(len(keys))), list(range(1, len(keys) + 1)))


def header_at(rows: list[Row], header: bool | int | None) -> int | None:
    """Where in ``rows`` the header is, if the caller gave its row number."""
    if header is None or isinstance(header, bool):
        return None
    if header not in (numbers := [row.number for row in rows]):
        raise ValueError(f"header={header} names a row that is empty or past the end of the file.")
    return numbers.index(header)


def line_up(grid: Grid, head: Row | None, body: list[Row]) -> Sheet:
    """Put rows under a header. A column without a name is called ``column 3`` or the like."""
    if not body:
        raise ValueError("The table has a header but no rows under it.")
    names = head.cells if head else []
    long_rows = [row for row in body if any(row.cells[len(names) :])] if head else []
    if long_rows and _has_row_names(names, body, grid.delimiter):
        names = ["", *names]
    elif long_rows:
        raise ValueError(
            f"Row {long_rows[0].number} has {len(long_rows[0].cells)} cells but the header has "
            f"{len(names)}: {listing(long_rows[0].cells)}. Put quotation marks round a value that "
            "holds the delimiter, name every column (R leaves out the first), or pass header= (a "
            "row number) or delimiter=."
        )
    by_column = zip_longest(names, *(row.cells for row in body), fillvalue="")
    used = {place: cells for place, cells in enumerate(by_column, start=1) if any(cells)}
    places = {place: str(cells[0]) or f"column {place}" for place, cells in used.items()}
    columns = list(places.values())
    _refuse_repeated_names(columns, f"The header in row {head.number}" if head else "")
    values = np.array(list(used.values()), dtype=object).T[1:]
    table = pd.DataFrame(values, [row.number for row in body], columns, dtype=object)
    layout = f"delimiter {grid.delimiter!r}, " if grid.delimiter else "a workbook, "
    layout += f"header in row {head.number}" if head else "no header"
    return Sheet(table, layout, grid.delimiter, head is not None, places)


def _has_row_names(names: list[str], body: list[Row], delimiter: str | None) -> bool:
    """R names its rows, and starts the header one cell later: ``age,grade / 1,50,0 / 3,51,1``."""
    firsts = [row.cells[0] for row in body]
    one_longer = all(len(row.cells) == len(names) + 1 for row in body)
    if not one_longer or len(body) < 2 or ITEM.fullmatch(names[0]):
        return False
    if delimiter == ",":  # a comma may be part of a value, so only rising numbers are trusted
        return all(map(str.isdecimal, firsts)) and all(int(a) < int(b) for a, b in pairwise(firsts))
    return len(set(firsts)) == len(firsts) and not any("." in cell for cell in firsts)


def _refuse_repeated_names(names: list[Any], where: str) -> None:
    repeated = pd.Series([key(name) for name in names], dtype=object).duplicated()
    if twice := dict.fromkeys(compress(names, repeated)):
        raise ValueError(
            f"{where} has two columns called {listing(twice)}. Rename them, or pass header= (its "
            "row number, or False) if that row is not the header."
        )
