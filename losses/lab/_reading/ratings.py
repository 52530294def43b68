"""Read the grades that several raters gave to the same items, and count their agreement."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd
import torch

from losses.lab._reading.arguments import as_pandas
from losses.lab._reading.cells import FileOptions, FilePath, read_cells
from losses.lab._reading.columns import as_text, listed
from losses.lab._reading.grades import check_grades, encode_grades, encode_groups
from losses.lab._reading.rater_layout import (
    long_columns,
    rater_columns,
    rater_sheet,
    refuse_non_raters,
)
from losses.lab._reading.table import ITEM, Sheet, read_sheet
from losses.lab._reading.values import key, listing


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """The grades that raters gave, and how often they agreed. Its repr says how it was read.

    Attributes:
        grades: The grades, lowest first.
        counts: ``counts[i, j]`` is how often one rater gave grade ``i`` and another gave grade
            ``j``. With a reference, ``i`` is always the reference's grade.
        raters: The raters that were found, the reference among them.
        n_items: The number of items that have a grade.
        votes: A DataFrame of how often each of those items was given each grade. Its index holds
            the items' names or, if they have none, their positions in the table from 0.
    """

    grades: list[Any]
    counts: np.ndarray
    raters: list[str]
    n_items: int
    votes: Any = None
    _layout: str = ""

    @property
    def soft_targets(self) -> torch.Tensor:
        """Each row of ``votes`` as shares that sum to 1: targets for a loss or for :func:`fit`."""
        if self.votes is None:
            raise ValueError("These ratings were saved without their votes. Read the table again.")
        votes = torch.tensor(self.votes.to_numpy(), dtype=torch.float32)
        return votes / votes.sum(1, keepdim=True)

    def __repr__(self) -> str:
        raters = f"{len(self.raters):,} raters [{listing(self.raters)}]"
        return f"Ratings({self.n_items:,} items, {raters}, grades {self.grades}{self._layout})"


def read_ratings(
    path: FilePath | pd.DataFrame,
    *,
    grades: Iterable[Any] | None = None,
    reference: str | int | None = None,
    raters: Sequence[str | int] | None = None,
    long: Sequence[str | int | Sequence[str | int]] | None = None,
    repeats: bool = False,
    ordered: bool = True,
    **options: Unpack[FileOptions],
) -> Ratings:
    """Count agreement in a table of raters, ready for :func:`losses.observer_cost_matrix`.

    A wide table has a row for each item and a column for each rater, with or without a header
    and a column of case names. A long table has a row for each rating. A blank cell is a rating
    that was not given. Columns are given by name or, failing that, by number from 1.

    Args:
        path: A CSV, TSV or xlsx file, or a DataFrame.
        grades: Every grade, lowest first. Evenly spaced numbers need none.
        reference: The rater whose grades are the truth, or ``"majority"`` for each item's
            commonest grade, which leaves out ties and items with fewer than three raters. Without
            one, every ordered pair of different raters is counted and the counts are symmetric.
        raters: The columns of a wide table that hold grades, if others do not.
        long: The item, rater and grade columns of a long table, if their names do not show it.
            The item may take several, as in ``(["patient", "eye"], "rater", "grade")``.
        repeats: In a long table, a rater who has several rows for one item read it again.
        ordered: If false, the classes need no ``grades`` and are sorted.
        **options: ``sheet``, ``header``, ``delimiter`` or ``encoding``, needed only when an error
            asks for one.

    Raises:
        ValueError: If the table can be read in more than one way, or no item has two raters.

    Example:
        >>> table = pd.DataFrame({"Ann": [0, 1, 1, 0], "Bob": [0, 1, 0, 0], "Cy": [0, 1, 1, 1]})
        >>> ratings = read_ratings(table, reference="majority")
        >>> ratings.counts.tolist(), ratings.soft_targets[2]
        ([[5, 1], [1, 5]], tensor([0.3333, 0.6667]))
    """
    if raters is not None and long is not None:
        raise ValueError("Pass raters= for a wide table or long= for a long one, not both.")
    path = as_pandas(path)
    if grades is None and isinstance(path, pd.DataFrame):
        grades = next((t.categories for t in path.dtypes if getattr(t, "ordered", False)), None)
    grades = None if grades is None else check_grades(grades)
    known = {key(grade) for grade in grades or []}
    sheet, written = _read(path, known, options)
    if columns := long_columns(sheet, long) if raters is None else None:
        given, names, items = _from_long(sheet, written, columns, repeats)
    else:
        if reference is not None and key(reference) != "majority":
            reference = sheet.column(reference, "reference")
        given, names, items = _from_wide(sheet, written, raters, known, reference)
    labels, grades = encode_grades(
        given["grade"], grades, name="The rater table", blanks=True, ordered=ordered
    )
    from_file = not isinstance(path, pd.DataFrame)
    if from_file and items.to_flat_index().map(str).str.fullmatch(r"0|[1-9]\d*").all():
        items = items.map(int)
    given = given.assign(grade=labels)[labels >= 0]
    if raters is None and not columns:
        refuse_non_raters(labels.reshape(-1, len(names)), names, reference)
    counts, votes = _count(sheet, given, (len(items), len(grades)), names, reference)
    voted = pd.DataFrame(votes, items, grades)[votes.any(1)]
    for note in sheet.notes:
        warnings.warn(note, stacklevel=2)
    return Ratings(grades, counts, names, len(voted), voted, f"; {sheet.layout}")


def _read(source: Any, known: set[Any], options: FileOptions) -> tuple[Sheet, pd.DataFrame]:
    """The table as text, and as it was given, from which the items take their names."""
    if not isinstance(source, pd.DataFrame):
        sheet = rater_sheet(read_cells(source, options), options.get("header"), known)
        return sheet, sheet.table.reset_index(drop=True)
    # An index that has several levels, or names an item twice, is part of a long table.
    repeats = source.index.name not in (None, *source.columns) and not source.index.is_unique
    if repeats or source.index.nlevels > 1:
        source = source.reset_index()
    written = read_sheet(source, [], options).table.rename(columns=str)
    text = pd.DataFrame({name: as_text(column) for name, column in written.items()})
    return Sheet(text, places=dict(enumerate(text.columns, start=1))), written


def _from_wide(
    sheet: Sheet, written: pd.DataFrame, raters: Any, known: set[Any], reference: Any
) -> tuple[pd.DataFrame, list[str], pd.Index]:
    """A row for each rating (numbered item, numbered rater, grade), the raters and the items."""
    table = sheet.table
    if raters is None:
        names = rater_columns(sheet, known, reference)
    else:
        names = sheet.columns(listed(raters), "raters")
        if len(set(names)) < len(names) or not names:
            raise ValueError(f"raters must name each column once, got {raters!r}.")
        if reference is not None:
            names += [name for name in table.columns.drop(names) if key(name) == key(reference)]
    others = list(table.columns.drop(names))
    sheet.layout += f"; wide, leaving out {listing(others)}" if others else "; wide"
    distinct = [name for name in others if written[name].is_unique]
    cases = list(filter(ITEM.match, distinct)) or distinct
    item, rater = np.indices((len(table), len(names))).reshape(2, -1)
    given = pd.DataFrame({"item": item, "rater": rater}, index=table.index[item])
    given["grade"] = table[names].to_numpy().ravel()
    return given, names, pd.Index(written[cases[0]]) if cases else written.index


def _from_long(
    sheet: Sheet, written: pd.DataFrame, columns: list[str], repeats: bool
) -> tuple[pd.DataFrame, list[str], pd.Index]:
    """The same for a table that already has a row for each rating."""
    table, (*item, rater, grade) = sheet.table, columns
    sheet.layout += f"; long: item {listing(item)}, rater {rater!r}, grade {grade!r}"
    parts = pd.DataFrame({n: encode_groups(table[n], name=f"The item ({n!r})") for n in item})
    items = parts.groupby(item, sort=False).ngroup().to_numpy()
    # NA can be somebody's initials, so only a blank is a missing rater.
    initials = table[rater].replace("(?i)^na$", "N A", regex=True)
    who = encode_groups(initials, name=f"The rater ({rater!r})")
    given = pd.DataFrame({"item": items, "rater": who, "grade": table[grade]})
    if (again := given.duplicated(["item", "rater"])).any() and not repeats:
        # A few repeats are ordinary, unless a column such as "eye" accounts for them.
        sides = [n for n, c in table.drop(columns=columns).items() if 1 < c.nunique() <= 10]
        sides = [n for n in sides if table.duplicated([*item, rater, n]).sum() < again.sum() / 2]
        if sides or again.sum() > max(len(table) / 10, 1):
            apart = [*item, *sides[:1]] if sides else [*item, "that column"]
            raise ValueError(
                f"A rater grades the same {listing(item)} again in row "
                f"{listing(table.index[again])}. If those are different items, such as two eyes, "
                f"add the column that tells them apart: long={(apart, rater, grade)}. If they are "
                "repeat readings, pass repeats=True."
            )
    names = [str(name) for name in table[rater][~given["rater"].duplicated()]]
    return given, names, written[~given["item"].duplicated().to_numpy()].set_index(item).index


def _count(
    sheet: Sheet, given: pd.DataFrame, shape: tuple[int, int], names: list[str], reference: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The counts of pairs, and the votes, whose ``shape`` is items by grades."""
    from scipy.sparse import coo_array

    def tally(rows: Any, grades: Any, n_rows: int = shape[0]) -> Any:
        return coo_array((np.ones(len(rows), np.int64), (rows, grades)), (n_rows, shape[1]))

    item, rater, grade = given.to_numpy(np.int64).T
    votes, keys = tally(item, grade).toarray(), [key(name) for name in names]
    pair, pairs = pd.factorize(item * len(names) + rater)
    if len(pair) > len(pairs):
        sheet.layout += f", {len(pair) - len(pairs):,} repeat readings"
    if reference is None:
        own = tally(pair, grade, len(pairs))  # nobody is paired with themselves
        counts, by = votes.T @ votes - (own.T @ own).toarray(), "two raters"
    elif key(reference) in keys:
        theirs = rater == keys.index(key(reference))
        truth = tally(item[theirs], grade[theirs]).toarray()
        counts, by = truth.T @ (votes - truth), "the reference and another rater"
        sheet.layout += f"; reference {reference!r}"
    elif key(reference) == "majority":
        truth = votes == votes.max(1, keepdims=True)
        n_raters = np.bincount(pairs // len(names), minlength=shape[0])
        used = (truth.sum(1) == 1) & (n_raters > 2)
        counts, by = truth[used].T @ votes[used], "three raters, with a majority"
        sheet.layout += f"; reference the majority, which {used.sum():,} items have"
    else:
        raise ValueError(
            f"reference={reference!r} is not 'majority' or a rater: {listing(names, 30)}."
        )
    if not counts.any():
        raise ValueError(f"No item was graded by {by}. The raters found are {listing(names)}.")
    return counts, votes
