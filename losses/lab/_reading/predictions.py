"""Read a model's saved predictions, and the labels that go with them."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from losses.lab._reading.answers import refuse_answers_as_truth, refuse_confidence
from losses.lab._reading.arguments import as_pandas, spelling
from losses.lab._reading.cells import FileOptions, FilePath
from losses.lab._reading.columns import as_text, listed
from losses.lab._reading.grades import check_grades, encode_grades, encode_groups
from losses.lab._reading.groups import Labels, find_groups
from losses.lab._reading.join import LABEL, id_columns, join
from losses.lab._reading.probabilities import choose_columns, to_probabilities
from losses.lab._reading.table import Sheet, read_sheet
from losses.lab._reading.unpack import one_hot_labels, unpack_probabilities
from losses.lab._reading.values import is_number, key, listing

_FILE_NAME = re.compile(r"(?i)[/\\]|\.(?:csv|tsv|txt|xlsx)$")


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """Labelled predictions, in the order of their file. The repr says how they were read.

    Attributes:
        labels: The true grades, shaped ``(N,)``. Numbers stay as they are, and words are counted
            from 0, so they suit any function that is also given ``grades``. The array carries
            ``groups`` with it into :func:`review` and :func:`paired_intervals`.
        probs: Probabilities shaped ``(N, C)``, lowest grade first. Each row sums to 1.
        grades: The grades, lowest first.
        groups: One integer a row, equal for a patient's rows or for copies of a row; ``None`` if
            all rows are independent.
    """

    labels: np.ndarray
    probs: np.ndarray
    grades: list[Any]
    groups: np.ndarray | None
    _layout: str = ""

    def __repr__(self) -> str:
        return f"Predictions({len(self.labels):,} rows, grades {self.grades}; {self._layout})"


def read_predictions(
    path: FilePath | pd.DataFrame,
    labels: FilePath | pd.DataFrame | pd.Series | int | None = None,
    *,
    grades: Iterable[Any] | None = None,
    target: str | int | None = None,
    probs: str | int | Sequence[str | int] | Mapping[Any, str | int] | None = None,
    answer: str | int | None = None,
    id: str | int | tuple[str | int, str | int] | None = None,
    group: str | int | None = None,
    partial: bool = False,
    logits: bool = False,
    ordered: bool = True,
    **options: Unpack[FileOptions],
) -> Predictions:
    """Read saved probabilities and their labels, for :func:`review` or :func:`score`.

    Columns are found by their names. Where that leaves a doubt, the error asks for the argument
    that settles it. A few rows without a label are left out, with a warning.

    Args:
        path: A CSV, TSV or xlsx file, or a DataFrame, with a row for each case.
        labels: A second table, or a Series indexed by id, if the labels are not in the first.
            The name of a column of the first table stands for ``target``.
        grades: Every grade, lowest first. Numbers need none.
        target: The column of true grades.
        probs: The columns of probabilities, lowest grade first. For two grades, one column gives
            the probability of the higher, unless it is named after the lower. A mapping such as
            ``{"no": "score"}`` gives each column's grade outright.
        answer: The column of the model's answers, if ``probs`` is its confidence in them.
        id: The column that joins the two tables, or its names in the first and in the second.
        group: A column of either table. Rows of one group (a patient) are not independent. By
            default such a column is looked for; ``False`` says that there is none.
        partial: Use the rows that have a label, however few they are.
        logits: The columns hold logits: take their softmax, or the sigmoid of a single one.
        ordered: If false, the classes need no ``grades`` and are sorted.
        **options: ``sheet``, ``header``, ``delimiter``, ``decimal`` or ``encoding``, needed only
            when an error asks for one. They apply to both files.

    Example:
        >>> saved = pd.DataFrame({"id": [7, 8], "p_ill": [0.9, 0.2], "p_well": [0.1, 0.8]})
        >>> truth = pd.DataFrame({"id": [8, 7], "label": ["well", "ill"]})
        >>> found = read_predictions(saved, truth, grades=["well", "ill"])
        >>> found.labels.tolist(), found.probs.tolist()
        ([1, 0], [[0.1, 0.9], [0.8, 0.2]])
    """
    if isinstance(labels, int | str) and not (
        _FILE_NAME.search(str(labels)) or os.path.isfile(str(labels))
    ):
        labels, target = None, labels
    grades = None if grades is None else check_grades(grades)
    ids, wanted = listed(id), listed(probs.values() if isinstance(probs, Mapping) else probs)
    if labels is None:
        first = second = _sheet(path, [*wanted, *listed(target), *ids[:1]], options)
        on, rows = first.columns(ids[:1], "id"), np.arange(len(first.table))
    else:
        first = _sheet(path, [*wanted, *ids[:1]], options)
        second = _sheet(labels, [*listed(target), *ids[-1:]], options)
        on = id_columns(first, second, ids)
        rows = join(first, second, on, partial)
    probs = unpack_probabilities(first, probs)
    guessed = target is None and labels is None
    target = _label_column(second, target, [*on[-1:], *listed(group), answer])

    # The second table's rows, in the order of the first's and under its row numbers.
    beside = second.table.iloc[rows[rows >= 0]].set_axis(first.table.index[rows >= 0])
    taken = [*on[:1], *listed(group), answer, target if labels is None else None]
    numbers, grades, lower, stated = choose_columns(
        first, probs, taken, second.table[target], grades, logits, ordered, options
    )
    p, y = to_probabilities(numbers, logits), np.full(len(rows), -1)
    y[rows >= 0] = _encode(second.table[target].iloc[rows[rows >= 0]], grades, blanks=True)
    kept = _labelled_rows(first, y, target, partial)
    y, p = y[kept], p[kept]
    both = pd.concat([first.table[kept], beside[kept[rows >= 0]]], axis=1)
    both = both.iloc[:, np.flatnonzero(~pd.Index(list(map(key, both.columns))).duplicated())]
    others = both.drop(columns=[target, *numbers.columns], errors="ignore")
    for name in others.columns[others.dtypes == "O"] if not first.places else []:
        others[name] = as_text(others[name])  # a DataFrame's cell may hold a list

    layout = f"{first.layout}; {'logits' if logits else 'probabilities'} {listing(numbers.columns)}"
    if answer is not None:
        if numbers.shape[1] > 1:
            raise ValueError("answer= goes with a single column of probs, the confidence in it.")
        answer = first.column(answer, "answer")
        p = np.where(_encode(both[answer], grades)[:, None], p, p[:, ::-1])
        layout += f" of the answer in {answer!r}"
    elif numbers.shape[1] == 1:
        if not stated:
            refuse_confidence(numbers.columns[0], p[:, 1], y ^ lower, grades, others)
        p = p[:, ::-1].copy() if lower else p
        layout += f" of grade {grades[not lower]!r}"
    if guessed:
        refuse_answers_as_truth(target, y, p, grades, others)
    layout += f"; labels {target!r}"
    layout += f", joined by {listing(dict.fromkeys(on))}" if labels is not None else ""

    if group is None:
        groups, by = find_groups(others, y, p, on[0] if on else None)
    elif group is False:
        groups, by = None, ""
    else:
        group = Sheet(both, places=first.places).column(group, "group")
        groups, by = encode_groups(both[group]), repr(group)
    if groups is not None:
        groups = pd.factorize(groups)[0]
        layout += f"; {groups.max() + 1:,} groups, by {by}"
    for note in dict.fromkeys(first.notes + second.notes):
        warnings.warn(note, stacklevel=2)
    numbered = any(is_number(key(grade)) for grade in grades)
    values = (pd.Series(grades).to_numpy()[y] if numbered else y).view(Labels)
    values.grades, values.groups = grades, False if group is False else groups
    return Predictions(values, p, grades, groups, layout)


def _encode(column: pd.Series, grades: list[Any], blanks: bool = False) -> np.ndarray:
    name = f"Column {column.name!r}"
    return encode_grades(column, spelling(column, grades), name=name, blanks=blanks)[0]


def _labelled_rows(sheet: Sheet, y: np.ndarray, target: Any, partial: bool) -> np.ndarray:
    if not (kept := y >= 0).any():
        raise ValueError(f"Column {target!r} is blank for every prediction.")
    lost = f"have no label ({(~kept).sum():,} in all): {listing(sheet.table.index[~kept])}."
    if kept.mean() < 0.5 and not partial:
        raise ValueError(
            f"Only {kept.sum():,} of the {len(y):,} predictions would be scored, as most rows "
            f"{lost} Add their labels or, to score only the others, pass partial=True."
        )
    if not kept.all():
        sheet.notes.append(f"Rows left out because they {lost}")
    return kept


def _sheet(source: Any, names: list[Any], options: FileOptions) -> Sheet:
    """A table in which a pandas index that names the cases has become a column."""
    source = as_pandas(source)
    if isinstance(source, pd.Series):
        unnamed = source.index.names == [None] and not isinstance(source.index, pd.RangeIndex)
        source = (source.rename_axis("id") if unnamed else source).to_frame("label")
    if isinstance(source, pd.DataFrame):
        if source.index.names == [None] and source.index.dtype.kind not in "iu":
            source = source.rename_axis("id")
        if not set(source.index.names) & {None, *source.columns}:
            source = source.reset_index()
    return read_sheet(source, names, options)


def _label_column(sheet: Sheet, given: Any, taken: list[Any]) -> Any:
    """The column given, else the one with a name such as "label", else the only one left."""
    if given is not None:
        return sheet.column(given, "target")
    skipped = {key(name) for name in taken if name is not None}
    free = [name for name in sheet.table.columns if key(name) not in skipped]
    found = [name for name in free if LABEL.fullmatch(str(name))] or free
    if len(found) > 1 and (labels := one_hot_labels(sheet.table[found])) is not None:
        sheet.table[name := f"one-hot {found[0]} to {found[-1]}"] = labels
        return name
    if len(found) != 1:
        raise ValueError(
            f"Pass target= to say which column ({listing(found, 30)}) holds the true grades or, "
            "if they are in another file, pass that file as labels=. A file without a header needs "
            "header=False, and columns by number from 1."
        )
    return found[0]
