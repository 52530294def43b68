"""Read a square table of costs or counts, and line it up with the grades."""

import re
import warnings
from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import pandas as pd

from losses._checks import as_array, choice
from losses._labelled import AXIS_TITLE, TOTAL, matrix_by_class, rows_are_truth
from losses.lab._reading.cells import FileOptions, FilePath, Grid, Row, read_cells
from losses.lab._reading.columns import parse_numbers
from losses.lab._reading.grades import MAX_GRADES, check_grades
from losses.lab._reading.table import HEADER_WITHIN, counts_up, header_at, line_up
from losses.lab._reading.values import is_number, key, listing, readings

_MOST_ROWS = MAX_GRADES**2 + HEADER_WITHIN + 1  # more than a table of pairs can have
# A caption such as "Rows are predictions", "Columns: the truth" or "Predicted (rows)".
_SAYS_TRANSPOSED = re.compile(
    r"(?i)(?<!in )\b(?:rows?[ :=]+(?:are |the )*pred|columns?[ :=]+(?:are |the )*(?:tru|actual))"
    r"|pred\w* (?:\(|in )rows|\brows?(?: ?[:=] ?| are )(?>the |)(?!tru|actual|ref|obs|gro|gold)\w"
)
_TWO_TITLES = re.compile(r"(?i)[\\/|]| v(?:s\.?|ersus) ")  # in a corner: Actual\Predicted
_VALUE = re.compile(r"(?i)(?:cost|count|freq|value|weight|loss|penalt|price|amount).*|n")


def read_matrix(
    path: FilePath,
    *,
    grades: Iterable[Any] | None = None,
    rows: str | None = None,
    **options: Unpack[FileOptions],
) -> pd.DataFrame:
    """Read a matrix of costs or counts whose rows are the truth.

    The grades may be named above the columns, beside the rows, in both places or in neither.
    Columns are matched to rows by name, so their order in the file does not matter. Titles such
    as "Actual" and "Predicted" may stand by the axes or in the names. Totals and remarks are
    left out. The file may instead have a row for each pair of grades, or for each mistake, under
    a header such as ``truth,predicted,cost``.

    Args:
        path: A CSV, TSV or xlsx file.
        grades: The grades, lowest first. Without it, numbered grades are sorted and words keep
            the order of the rows.
        rows: What the file's rows are, whatever its titles say: ``"truth"``, or ``"predictions"``
            to have it transposed.
        **options: ``sheet``, ``header``, ``delimiter``, ``decimal`` or ``encoding``, needed only
            when an error asks for one.

    Returns:
        A square DataFrame of floats whose columns are in the same order as its rows.

    Raises:
        ValueError: If the matrix is not square, a cell is blank or not a number, the names
            of the rows and columns differ, or its titles do not say that the rows are the truth.
    """
    choice(rows, "rows", (None, "truth", "predictions"))
    grid = read_cells(path, options, first=_MOST_ROWS)
    doubts: list[str] = []  # the titles that do not put the truth in the rows
    pairs = _from_pairs(grid, options, rows, doubts)
    values, down, across = pairs or _from_square(grid, options, doubts)
    grades = None if grades is None else check_grades(grades)
    if len(grades or []) != len(values):
        kept = _without_totals(values, down + across)
        values, down, across = values[kept, kept], down[kept], across[kept]
    matrix = _named(values, down, across, doubts)
    if doubts and rows is None:
        first = "its first column of grades" if pairs else "its rows"
        raise ValueError(
            f"The matrix is titled {doubts[0]}, which does not put the truth in {first}. If the "
            'truth is there, pass rows="truth" to read_matrix. If the predictions are, pass '
            'rows="predictions" to transpose it.'
        )
    matrix = matrix.T if rows == "predictions" and not pairs else matrix
    return matrix if grades is None else pd.DataFrame(align_matrix(matrix, grades), grades, grades)


def align_matrix(M: Any, grades: list[Any], n_rows: int | None = None) -> np.ndarray:
    """A matrix in the order of ``grades``, or one for each of ``n_rows`` cases if that is given."""
    if isinstance(M, pd.DataFrame):
        numbered = all(isinstance(axis, pd.RangeIndex) for axis in M.axes)
        wanted = list(range(len(M))) if numbered else [key(grade) for grade in grades]
        M = matrix_by_class(M.rename(index=key, columns=key), "M", wanted)
    try:
        matrix = as_array(M).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"M must be a square table of numbers ({error}).") from None
    n = len(grades)
    if matrix.shape not in ((n, n), (n_rows, n, n)):
        each = f" (or shaped {(n_rows, n, n)}, a matrix for each case)" if n_rows else ""
        raise ValueError(
            f"M must be {n} by {n}{each}, one row and column for each of the grades "
            f"{listing(grades, 20)}, got shape {matrix.shape}."
        )
    if not np.isfinite(matrix).all():
        raise ValueError("M must hold finite numbers, got NaN or infinity.")
    return matrix


def _from_pairs(
    grid: Grid, options: FileOptions, first_is: str | None, doubts: list[str]
) -> tuple[np.ndarray, list[str], list[str]] | None:
    """The values, row names and column names, if the file has a row for each pair of grades."""
    for at, head in enumerate(grid.rows[:-2][:HEADER_WITHIN]):
        names, below = head.filled, grid.rows[at + 1 :]
        value = [n for n in names if _VALUE.fullmatch(n)] or [n for n in names if not _role(n)]
        titles = [name for name in names if name not in value][:2]  # remarks may follow
        if len(value) != 1 or len(titles) != 2 or not 3 <= len(below[0].filled) <= len(names):
            continue
        if {key(_grade_in(title)) for title in titles} <= {key(row.filled[0]) for row in below}:
            continue  # they name the columns of a square: cost,a,b / a,0,1 / b,1,0
        table = line_up(grid, head, below).table
        one, other = (set(map(key, table[title])) for title in titles)
        if one != other and not all(map(_role, titles)):
            continue
        if rows_are_truth(*titles[::-1]) or (
            not rows_are_truth(*titles) and first_is == "predictions"
        ):
            titles.reverse()
        elif not rows_are_truth(*titles):
            doubts.append(listing(titles))
        pairs = pd.MultiIndex.from_frame(table[titles].map(key))
        order = {key(name): name for name in table[titles].to_numpy().T.ravel()}
        n, mistakes = len(order), all(truth != answer for truth, answer in pairs)
        if not pairs.is_unique or len(pairs) != n * (n - mistakes):
            raise ValueError(
                "The table must list each pair of grades once, or each mistake once: add or merge "
                "rows."
            )
        values = pd.Series(_numbers(table[value], grid, options)[:, 0], pairs).unstack(fill_value=0)
        grades = list(order.values())
        return values.loc[list(order), list(order)].to_numpy(), grades, grades
    return None


def _from_square(
    grid: Grid, options: FileOptions, doubts: list[str]
) -> tuple[np.ndarray, list[str], list[str]]:
    """The same for a matrix that is written as one. An axis without names gets an empty list."""
    lines = grid.rows
    for at, row in enumerate(lines[:-3]):  # Weka gives the size first, between two comments
        if key(" ".join(row.filled)) == "% rows columns":
            lines = [line for line in lines[at + 2 :] if not line.cells[0].startswith("%")] or lines
    lines, down = _without_titles(lines, doubts)
    head, body = _split(lines, options.get("header"))
    if (n := len(body)) > MAX_GRADES:
        raise ValueError(f"The matrix has too many rows; the limit is {MAX_GRADES} grades.")
    sheet = line_up(grid, None, body)
    places = range(min(sheet.places), max(sheet.places) + 1)
    cells = sheet.table.set_axis(list(sheet.places), axis=1).reindex(columns=places, fill_value="")
    texts = [j for j in places if any(cells[j]) and not any(map(readings, cells[j]))]
    named = [j for j in texts if head and set(map(key, cells[j])) <= set(map(key, head.filled))]
    spare = [j for j in reversed(texts) if j not in named]  # remarks, or else the rows' names
    spare += [places[0]] if named and counts_up(cells[places[0]]) else []  # pandas' row numbers
    for j in spare:
        if cells.shape[1] > n + all(cells[j]):
            del cells[j]
            if head:
                head.cells[j - 1 : j] = [""]
    kept = [j for j in places if j in cells]
    worded = [j for j in texts if j in kept and all(cells[j])]
    beside: Any = worded[0] if worded else kept[0]
    rows = list(cells.pop(beside)) if worded or (head and len(kept) == n + 1) else []
    if cells.shape[1] != n or n < 2:
        raise ValueError(
            f"The matrix must be square, with two or more grades, but rows {body[0].number} to "
            f"{body[-1].number} hold {n} by {cells.shape[1]} values. Remove any totals. If its "
            "first row names the grades, pass header=True; if other rows lie above it, pass "
            "header= (its row number). A row for each pair needs the header truth,answer,value."
        )
    columns = head.filled if head else []
    corner = columns.pop(kept.index(beside)) if rows and len(columns) == n + 1 else ""
    # The columns' title is in the corner too, or by itself above them: ,Doctor / Model,a,b
    titles = [down] if down else _TWO_TITLES.split(corner, maxsplit=1)
    for row in lines:
        if head and row.number == head.number - 1 and not any(row.cells[: kept[0]]):
            titles += row.filled[:1] if titles[0] else []
    unclear = len(titles) > 1 and not rows_are_truth(*titles[:2])
    if unclear or _role(corner) == "answer" or _roles(corner)[:2] == ["answer", "truth"]:
        doubts.append(listing(titles))
    if head and len(columns) != n:
        raise ValueError(
            f"Row {head.number} should name {n} columns, got {listing(columns)}. If it is not the "
            "header, pass header= (its row number, or False)."
        )
    return _numbers(cells, grid, options), rows, columns


def _numbers(cells: pd.DataFrame, grid: Grid, options: FileOptions) -> np.ndarray:
    numbers, _ = parse_numbers(dict(cells.items()), options, grid.delimiter, strict=True)
    values = np.column_stack(list(numbers.values()))
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        raise ValueError(
            f"Row {cells.index[i]}, column {cells.columns[j]}: the matrix needs a finite number, "
            f"got {cells.iloc[i, j]!r}. Write 0 in every cell that has no cost or count."
        )
    return values


def _without_totals(values: np.ndarray, names: list[str]) -> slice:
    """The rows and columns to keep: all, unless the last or the first of each holds their sums."""
    rounding = 0.01 if (values % 1).any() else 0  # shares are rounded, but counts are exact
    for at, rest, which in ((-1, slice(-1), "last"), (0, slice(1, None), "first")):
        sums = all(np.allclose(v[rest].sum(0), v[at], rounding) for v in (values, values.T))
        if sums and len(values) > 2 and values[at, at]:
            warnings.warn(
                f"The {which} row and column hold totals, so they are left out. If they are a "
                "grade's, pass grades= with every grade.",
                stacklevel=3,
            )
            return rest
    if any(map(TOTAL.fullmatch, names)):
        raise ValueError("Remove the totals or, if every row is a grade, pass grades=.")
    return slice(None)


def _role(cell: str, find: Any = AXIS_TITLE.fullmatch) -> str | None:
    """What a title speaks of: "truth" for Actual, "answer" for Predicted. None for other cells."""
    title = find(cell)
    return title and ("answer" if title["answer"] else "truth")


def _roles(text: str) -> list[str]:
    return ["answer" if title["answer"] else "truth" for title in AXIS_TITLE.finditer(text)]


def _without_titles(rows: list[Row], doubts: list[str]) -> tuple[list[Row], str]:
    """Leave out the titles that stand apart from the names, noting any that transposes them.

    Also returns the title beside the rows, if there is one.
    """
    kept: list[Row] = []
    down, widest = "", len(rows[-1].filled)
    for at, row in enumerate(rows):
        cells, first = list(row.cells), row.filled[0]
        left, titled = cells.index(first), all(map(_role, row.filled))
        transposed = any(map(_SAYS_TRANSPOSED.search, cells))
        over = kept[-1] if kept and len(kept[-1].filled) > 1 else None
        alone = over and len(row.filled) == 1 and len(over.filled) == widest == len(rows) - at
        if over and (titled or alone) and not any(rows[-1].cells[:left]):
            # Under the header, whose corner then speaks of the columns: Predicted,a,b / Actual
            transposed |= not rows_are_truth(first, "".join(over.cells[: left + 1]))
            over.cells[: left + 1] = [""] * (left + 1)
        elif titled:  # above the header: ,Predicted / ,a,b
            transposed |= _role(row.filled[-1]) == "truth"
        else:
            # Beside the names of the rows, in a column of its own: Actual,a,0,1 / ,b,5,0
            title = _role(first) or (not readings(first) and len(row.filled) > max(widest, 3))
            if title and all(last.cells[left:][:1] in ([""], [first]) for last in rows[-2:]):
                transposed |= _role(first) == "answer"
                down, cells[left] = first, ""
            cells[0] = re.sub(r"^#(?: |$)", "", cells[0])  # as NumPy starts a header
            if any(cells):
                kept.append(Row(row.number, cells))
        if transposed:
            doubts.append(f"{listing(row.filled, 3)} in row {row.number}")
    return kept, down


def _is_text(row: Row) -> bool:
    return not any(map(readings, row.filled))


def _split(rows: list[Row], header: bool | int | None) -> tuple[Row | None, list[Row]]:
    """Part the header, if there is one, from the rows of numbers, and leave out any caption."""
    if (start := header_at(rows, header)) is not None and rows[start + 1 :]:
        return rows[start], rows[start + 1 :]

    while len(rows) > 2 and not readings(rows[0].filled[0]):
        if len(rows[0].filled) >= max(len(rows[-1].filled) - 1, 2) and not _is_text(rows[1]):
            break
        rows = rows[1:]
    if len(rows) < 2:
        raise ValueError("The matrix must have two or more rows, one for each grade.")
    first, rest = rows[0], rows[1:]
    if header is None:
        names = {key(row.filled[0]) for row in rest}
        ends = first.filled[-len(rest) :], first.filled[1 : len(rows)]  # remarks may follow
        repeats_names = any(names == set(map(key, cells)) for cells in ends)
        cornered = len(first.filled) < len(rest[0].filled) or not readings(first.filled[0])
        numbered = cornered and len(rest[0].filled) == len(rows)
        header = _is_text(first) or numbered or (cornered and repeats_names)
    return (first, rest) if header else (None, rows)


def _without_prefixes(
    rows: list[str], columns: list[str], doubts: list[str]
) -> tuple[list[str], list[str]]:
    """The grades in names such as "Actual mild", and in those that R makes up."""
    find = AXIS_TITLE.search if rows and columns else AXIS_TITLE.match
    for names, wrong in ((rows, "answer"), (columns, "truth")):
        if {_role(name, find) for name in names} == {wrong}:
            doubts.append(listing(names, 2))
    if not rows or not columns:
        return rows, columns
    rows, columns = list(map(_grade_in, rows)), list(map(_grade_in, columns))
    # R and pandas number the rows that have no names, and R calls such columns V1, V2, ...
    if counts_up(rows) and not any(map(readings, columns)):
        return [], [] if columns == [f"V{row}" for row in rows] else columns
    return rows, columns


def _grade_in(name: str) -> str:
    """A name without its title, or the X that R puts before a number."""
    return re.sub(r"^X(?=\d+$)", "", AXIS_TITLE.sub("", name, 1).strip(" _-"))


def _named(
    values: np.ndarray, rows: list[str], columns: list[str], doubts: list[str]
) -> pd.DataFrame:
    if set(map(key, rows)) != set(map(key, columns)):
        rows, columns = _without_prefixes(rows, columns, doubts)
    rows, columns = rows or columns, columns or rows
    if not rows:
        return pd.DataFrame(values)
    down: list[Any] = [key(name) for name in rows]
    across = [key(name) for name in columns]
    if len(set(down)) < len(down) or set(down) != set(across) or "" in down:
        raise ValueError(
            f"The rows are named {listing(rows, 20)} but the columns {listing(columns, 20)}. "
            "Each grade must be named once, and alike, on both axes."
        )
    numbered = all(map(is_number, down))
    order = sorted(down) if numbered else down
    values = values[np.ix_([down.index(k) for k in order], [across.index(k) for k in order])]
    names = order if numbered else [str(name) for name in rows]
    return pd.DataFrame(values, index=names, columns=names)
