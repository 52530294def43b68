"""Find the rows of saved predictions that are not independent: a patient's, and copies."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._reading.columns import as_text
from losses.lab._reading.identifiers import as_groups, likeness, named_as_patients

_ALIKE = 0.4  # likeness is 0 for rows that have nothing to do with each other, and 1 for copies
_RESAMPLE = r"(?:fold|repeat|resample|bootstrap|split)\W?\d+"
_FRACTION = r"[-+]?\d*[.,]\d*[1-9]\d*(?:[eE][-+]?\d+)?%?"
_LAST_PART = r"(?<=.)[-_/\\ ][^-_/\\ ]*$"  # of 17_left.jpg, or of P017/3.png


class Labels(np.ndarray):
    """An array of labels that brings its groups and grades to any function that takes both.

    Without it, leaving out ``groups=`` would silently give intervals that are too narrow.
    """

    groups: Any = None  # an array, None if none were found, or False if the caller denied any
    grades: list[Any] | None = None

    def __getitem__(self, rows: Any) -> Any:
        part = super().__getitem__(rows)
        if isinstance(part, Labels):
            part.grades = self.grades
            part.groups = self.groups[rows] if np.ndim(self.groups) else self.groups
        return part

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """``labels >= 2`` has other grades, but the same groups."""
        if self.groups is None or array.shape != self.shape:
            return np.asarray(array)[()]
        result = array.view(Labels)
        result.groups = self.groups
        return result

    def astype(self, *args: Any, **kwargs: Any) -> Any:
        return self.__array_wrap__(np.asarray(self).astype(*args, **kwargs))

    def copy(self, *args: Any, **kwargs: Any) -> Any:
        return self[np.arange(len(self))]

    __copy__ = __deepcopy__ = copy

    def __reduce__(self) -> Any:
        return np.ndarray.view, (np.asarray(self), Labels), vars(self)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state)


def find_groups(
    table: pd.DataFrame, labels: np.ndarray, probs: np.ndarray, joined_by: Any = None
) -> tuple[np.ndarray | None, str]:
    """The groups that a table's other columns show, or else copies, and what shows them.

    A column that is called ``patient`` or the like settles it. Any other must make its rows alike,
    in their grades or in the model's mistakes.
    """
    candidates = sorted(_repeating(table), key=lambda candidate: candidate[2].max())
    for name, column, groups in candidates:
        if name == joined_by or named_as_patients(name, column):
            return groups, repr(name)
    found, said = np.arange(len(labels)), ""
    wrong, most = (probs.argmax(1) != labels).astype(int), len(labels) / 5
    # From the smallest groups up: an eye's photographs, then a patient's eyes. Each step looks at
    # one row of each group so far, or age would pass for a patient.
    for name, _, groups in reversed(candidates):
        _, first, inverse = np.unique(found, return_index=True, return_inverse=True)
        nested = (groups[first][inverse] == groups).all()
        # A column of answers has few values, and a count that is mostly 0 has one huge group.
        if not nested or groups.max() < 2 * probs.shape[1] or np.bincount(groups).max() > most:
            continue
        if max(_likeness(groups[first], each[first]) for each in (labels, wrong)) >= _ALIKE:
            found, said = groups, repr(name) if name in table else name
    return (found, said) if said else (find_copies(labels, probs), "rows that repeat")


def _repeating(table: pd.DataFrame) -> Iterator[tuple[Any, pd.Series, np.ndarray]]:
    """The columns that could name patients, and the same for the starts of files' names."""
    for name, given in [*table.items(), ("the index", table.index.to_flat_index().to_series())]:
        sample = as_text(given.dropna()[:100])
        if sample.str.fullmatch(f"{_FRACTION}|{_RESAMPLE}", case=False).any():
            continue
        ways = {name: given}
        if sample.str.contains(_LAST_PART).all():
            ways[f"the start of {name!r}"] = as_text(given).str.replace(_LAST_PART, "", regex=True)
        for called, column in ways.items():
            if not column.is_unique and 0 < (groups := as_groups(column)).max() < len(column) - 1:
                yield called, column, groups


def find_copies(labels: np.ndarray, probs: np.ndarray) -> np.ndarray | None:
    """Groups of rows that are copies of each other, or None if equal rows merely coincide.

    A tree, or rounding, gives many cases the same probabilities, and the model is then right about
    some of them and wrong about others. It is right about all the copies of a case, or about none.
    """
    rows = pd.DataFrame({"confidence": probs.max(1)})
    rows["probs"] = pd.util.hash_pandas_object(pd.DataFrame(probs), index=False)
    if rows["probs"].is_unique:
        return None
    equal = rows.groupby(["confidence", "probs"]).ngroup().to_numpy()
    wrong = probs.argmax(1) != labels
    if _likeness(equal, wrong.astype(int)) < _ALIKE:
        return None
    # Easy cases coincide at (1, 0, 0), so no group is made larger than the largest wrong one.
    copies = pd.Series(equal * probs.shape[1] + labels)
    parts = copies.groupby(copies).cumcount() // copies[wrong].value_counts().max()
    return copies.groupby([copies, parts], sort=False).ngroup().to_numpy()


def _likeness(groups: np.ndarray, values: np.ndarray) -> float:
    """The likeness of a few rows from each group, so that one huge group cannot decide it."""
    shuffled = pd.Series(groups).sample(frac=1, random_state=0)
    rows = shuffled.groupby(shuffled).head(4).index
    return likeness(groups[rows], values[rows])
