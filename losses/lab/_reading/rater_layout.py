"""Work out how a rater table is laid out: header or none, wide or long, which column is what.

Beside each rule is a table that it applies to, with a slash between rows.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._reading.cells import Grid, Row
from losses.lab._reading.columns import listed
from losses.lab._reading.table import (
    HEADER_WITHIN,
    ITEM,
    NUMBERED,
    Sheet,
    counts_up,
    header_at,
    line_up,
)
from losses.lab._reading.values import MISSING, is_number, key, listing

_RATER = re.compile(
    r"(?i)(?:rater|grader|reader|observer|annotator|coder|judge|worker|doctor|pathologist)"
    + NUMBERED
)
_GRADE = re.compile(r"(?:grade|rating|label|score|level|class|value|stage|category)s?")
_DERIVED = re.compile(
    r"mean|median|mode|average|total|sum|majority|consensus|age|sex|eye|site|(?:note|comment|remark)s?"
)


def rater_sheet(grid: Grid, header: bool | int | None, grades: set[Hashable]) -> Sheet:
    """The table under any title, with or without a header."""
    if (start := header_at(grid.rows, header)) is not None:
        return line_up(grid, grid.rows[start], grid.rows[start + 1 :])
    rows = _under_title(grid.rows, grades)
    if header is None:
        header = _is_header(rows[0], rows[1:], grades)
    return line_up(grid, rows[0], rows[1:]) if header else line_up(grid, None, rows)


def _keys(cells: Iterable[str]) -> set[Hashable]:
    return {key(cell) for cell in set(cells)} - MISSING


def _under_title(rows: list[Row], known: set[Hashable]) -> list[Row]:
    """Leave out leading rows that hold no grade, and are narrow or lie above the header.

    Narrow: ``Eye study / 0,0,1 / 2,1,2``. Above the header: ``Eyes,May,final / A,B,C / 0,0,1``.
    """
    top = rows[:HEADER_WITHIN]
    widest = max(len(row.filled) for row in top)
    for start, row in enumerate(top[:-1]):
        cells, following = _keys(row.cells), _keys(top[start + 1].filled[1:])
        rest = known | _keys(cell for other in top[start + 2 :] for cell in other.cells)
        below = rest | _keys(top[start + 1].cells)
        above_header = following and not following & rest and not any(map(is_number, following))
        graded = cells & below or (any(map(is_number, cells)) and not above_header)
        short = len(row.cells) < len(top[start + 1].filled)
        if graded or not (above_header or short or len(row.filled) < max(widest - 1, 2)):
            return rows[start:]
    return rows


def _is_header(first: Row, body: list[Row], known: set[Hashable]) -> bool:
    names = [key(cell) for cell in first.filled]
    # It names the items: case,1,2 / 1,2,2 / 2,1,2
    if any(isinstance(name, str) and ITEM.fullmatch(name) for name in set(names) - known):
        return True
    if not body:
        return False
    seen = known.union(_keys(cell for row in body for cell in row.cells[1:]))
    numeric = sum(map(is_number, seen)) > len(seen) / 2
    # The first cell may be a case's name, which says nothing either way.
    rest = [k for k in map(key, first.cells[1:]) if k not in MISSING or k in known]
    fresh = [k for k in rest if k not in seen]
    all_new, distinct = fresh == rest, len(set(rest)) == len(rest)
    # Its words occur nowhere below: Ann,Bob / mild,none / none,none
    if rest and all_new and not any(map(is_number, rest)) and (known or numeric or distinct):
        return True
    titles_cases = not re.search(r"\d", first.cells[0]) and _keys(r.cells[0] for r in body) - seen
    width = max(len(row.filled) for row in body)
    runs = [names, rest] if titles_cases else [names]
    counting = any(len(run) >= max(width - 1, 2) and counts_up(run) for run in runs)
    # It numbers the raters, beyond the grades: 1,2,3,4 / 0,1,1,0 / 1,1,1,0
    if counting and len(fresh) > 1:
        return True
    # Either reading fits: 1,2,3 / 2,2,2 / 1,3,3
    if counting or (len(fresh) > 1 and distinct and all_new):
        raise ValueError(
            f"Row {first.number} ({listing(first.filled)}) could be the raters' numbers or the "
            "first item's grades. Pass header=True or header=False."
        )
    return False


def long_columns(sheet: Sheet, long: Sequence[Any] | None) -> list[str] | None:
    """The item (one or more), rater and grade columns, or None if the table is wide."""
    table = sheet.table
    if long is not None:
        columns = sheet.columns([name for part in listed(long) for name in listed(part)], "long")
        if len(set(columns)) < max(len(columns), 3):
            raise ValueError(f"long must name three columns (item, rater, grade), got {long!r}.")
        return columns
    items, raters, grades = (
        [name for name in table.columns if sheet.headed and pattern.fullmatch(name.casefold())]
        for pattern in (ITEM, _RATER, _GRADE)
    )
    three = table.shape[1] == 3
    # The names show the rater and one other, which leaves the third: photo,rater,grade
    other = list(table.columns.difference(items + raters + grades)) if three else []
    if len(raters) == len(items or other) == len(grades or other) == 1:
        return [*(items or other), *raters, *(grades or other)]
    surely, maybe = _long_by_values(sheet) if three else (False, False)
    if surely:
        return list(table.columns)
    if maybe or (raters and (grades or three)) or any(_meets_raters(table, item) for item in items):
        raise ValueError(
            f"The table may be long, with a row for each rating, but its columns "
            f"({listing(table.columns)}) do not show which is which. Pass long=(item, rater, "
            "grade), or raters=[...] if it is wide, with names or numbers counting from 1."
        )
    return None


def _meets_raters(table: pd.DataFrame, item: str) -> bool:
    """Whether an item repeats, and another column could be the raters that tell its rows apart.

    ``who`` could in ``case,who,dr,ok / 7,1,0,1 / 7,2,0,1 / 8,1,1,1``.
    """
    raters = (name for name in table.columns if not table[name].is_unique)
    return not table[item].is_unique and any(not table.duplicated([item, r]).any() for r in raters)


def _long_by_values(sheet: Sheet) -> tuple[bool, bool]:
    """Whether three columns surely hold item, rater and grade in that order, and if they may."""
    item, rater, grade = (list(map(key, column)) for _, column in sheet.table.items())
    n, items, raters, grades = len(item), set(item), set(rater), set(grade)
    # An item meets a rater once, whereas two raters' grades soon repeat as a pair.
    if not len(set(zip(item, rater, strict=True))) == n > max(len(items), len(grades), 3):
        return False, False
    agreements = n - len(set(zip(item, grade, strict=True)))
    own = len(items - raters - grades - MISSING)
    # Each column has values of its own: 7,Ann,0 / 7,Bob,0 / 8,Ann,1 / 8,Bob,2
    apart = own > 0 and len(raters) > 1 and not raters & grades
    # Raters who come first are fewer, or agree less: Ann,7,0 / Ann,8,1 / Ann,9,2 / Bob,7,0
    lead = _agreement(item, grade) - _agreement(rater, grade)
    named = ITEM.fullmatch(sheet.table.columns[0]) or _RATER.fullmatch(sheet.table.columns[1])
    items_first = bool(named) or lead > (0.2 if len(items) < len(raters) else -0.2)
    in_runs = len(list(groupby(item))) == len(items)
    surely = items_first and (apart or (own > 2 and agreements > 4 and not sheet.headed))
    return surely, apart or own > 1 or (not sheet.headed and n > 5 and in_runs)


def _agreement(owners: list[Hashable], grades: list[Hashable]) -> float:
    """The share of equal grades among the pairs of ratings that have the same owner."""
    equal, every = (
        sum(n * (n - 1) for n in Counter(values).values())
        for values in (zip(owners, grades, strict=True), owners)
    )
    return equal / max(every, 1)


def rater_columns(sheet: Sheet, known: set[Hashable], reference: Any) -> list[str]:
    """The columns of a wide table that hold grades."""
    table, n = sheet.table, len(sheet.table)
    cells = dict(zip(table.columns, table.to_numpy().T, strict=True))
    values = {name: _keys(column) for name, column in cells.items()}
    chosen = [name for name in values if not (sheet.headed and ITEM.fullmatch(name))]
    columns_with = Counter(value for name in chosen for value in values[name])

    def unshared(name: str) -> set[Hashable]:
        return {value for value in values[name] - known if columns_with[value] == 1}

    def doubt(name: str, why: str) -> str:
        return (
            f"{name!r} {why} (from row {table.index[0]}: {listing(cells[name], 5)}). Pass "
            "raters=[...] with the columns that hold grades, by name or by number counting from "
            "1, or long=(item, rater, grade) if each row is one rating."
        )

    for name in [name for name in chosen if len(values[name]) == n > 1]:  # no value repeats
        own = unshared(name)
        counting = counts_up(cells[name])
        unnamed = sheet.headed and name.startswith("column ")
        # Its values are no grades, so it names the cases: P1,0,0 / P2,1,2 / P3,2,2
        if own == values[name] or len(own) > 2 or (known and own and counting) or unnamed:
            if _RATER.fullmatch(name):  # rater,x,y / Ann,1,2 / Bob,1,1
                raise ValueError(
                    f"{name!r} lists raters, who must be columns: transpose the table."
                )
            chosen.remove(name)
            columns_with.subtract(values[name])
        # Either reading fits: 1,1,1 / 2,3,3 / 3,2,3
        elif counting and name == table.columns[0] and (own or not sheet.headed or n > 2):
            raise ValueError(doubt(name, "could be case numbers or a rater's grades"))
    if sheet.headed and "column 1" in chosen:  # ,A,B / 0,1,1 / 1,2,2 / 0,1,2
        raise ValueError(doubt("column 1", "has no name, so it may be a saved index"))
    # Its values or its name are not a rater's: A,B,age / 1,2,50 / 2,2,61
    foreign = []
    for name in chosen:
        own = unshared(name)
        derived = _DERIVED.fullmatch(name.casefold()) and key(name) != key(reference)
        if derived or len(own) > 2 or (own and own == values[name] and len(chosen) > 2):
            foreign.append(name)
    if foreign:
        also = f", and nor does {listing(foreign[1:], 20)}" if foreign[1:] else ""
        raise ValueError(doubt(foreign[0], f"does not look like a rater's grades{also}"))
    # All rows have one sum: low,high / 3,0 / 2,1 / 0,3
    if n > 9 and chosen and all(cell.isdecimal() for name in chosen for cell in set(cells[name])):
        votes = table[chosen].to_numpy(float)
        if not np.ptp(votes.sum(1)) and len(np.unique(votes, axis=0)) > 2:
            raise ValueError(doubt(chosen[0], "seems to count votes, as all rows have one sum"))
    return chosen


def refuse_non_raters(labels: np.ndarray, names: list[str], reference: Any) -> None:
    """Refuse a column of grades that follows no rater (image quality), or all of them (a vote)."""
    if len(names) < 3 or len(labels) < 20:
        return
    advice = "Pass raters=[...] with the columns that hold raters' grades, with it or without."
    wide = pd.DataFrame(np.where(labels < 0, np.nan, labels))
    others = (-wide).add(wide.sum(axis=1), axis=0).div(wide.count(axis=1) - 1, axis=0)
    usable = (others.count() >= 20) & (wide.where(others.notna()).std() > 0) & (others.std() > 0)
    r = wide.loc[:, usable].corrwith(others, drop=True)
    for j in r.index[r + 2 / np.sqrt(others.count()[usable]) < r.median() / 2][:1]:
        raise ValueError(
            f"{names[j]!r} hardly agrees with the other columns (correlation {r[j]:.2f}, where "
            f"{r.median():.2f} is usual), so it may not be a rater. {advice}"
        )
    # A rater is sometimes outvoted: two others agree, and nobody shares the rater's own grade.
    votes = np.stack([(labels == grade).sum(1) for grade in range(labels.max() + 1)], axis=1)
    alone = (
        (np.take_along_axis(votes, labels, 1) == 1) & (labels >= 0) & (votes.max(1) > 1)[:, None]
    )
    never = np.flatnonzero(~alone.any(0) & (labels >= 0).all(0))
    if len(never) == 1 and np.sort(alone.sum(0))[1] >= 10 and names[never[0]] != reference:
        raise ValueError(
            f"{names[never[0]]!r} is never alone against the other columns, so it may be their "
            f"consensus. If so, pass reference={names[never[0]]!r} to count against it. {advice}"
        )
