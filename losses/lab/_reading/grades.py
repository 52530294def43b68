"""Turn a column of grades into the labels 0, 1, 2, ..., and a column of patients into groups."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from losses._checks import as_array
from losses.lab._reading.values import MISSING, is_number, key, listing, tidy

MAX_GRADES = 100


def encode_grades(
    values: Any,
    grades: Iterable[Any] | None = None,
    *,
    name: str = "target",
    blanks: bool = False,
    ordered: bool = True,
) -> tuple[np.ndarray, list[Any]]:
    """Number the grades from lowest to highest.

    Args:
        values: One grade a case. Errors quote a Series' index as the row.
        grades: Every grade, lowest first. Evenly spaced numbers, true and false, and an ordered
            categorical need none.
        name: What errors call the values.
        blanks: Give -1 for a missing grade instead of refusing it.
        ordered: If false, any values will do without ``grades``, and they are sorted.

    Returns:
        The labels, and the grades that they index.

    >>> encode_grades(["3", "1.0", " 2", 1])
    (array([2, 0, 1, 0]), [1, 2, 3])
    >>> encode_grades(["Mild", "none"], ["none", "mild", "severe"])
    (array([1, 0]), ['none', 'mild', 'severe'])
    """
    column = as_column(values, name)
    if grades is None and isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        grades = column.dtype.categories
    codes, distinct = pd.factorize(column)
    keys = [key(value) for value in distinct[: 20 * MAX_GRADES]]  # far more than spelling explains
    if len(keys) < len(distinct) or (grades is None and len(set(keys) - MISSING) > MAX_GRADES):
        raise ValueError(
            f"{name} has {len(distinct):,} different values; the limit is {MAX_GRADES} grades. If "
            "it is a continuous measurement, cut it into grades first, for example with pandas.cut."
        )

    def where(wanted: Hashable) -> str:
        code = keys.index(wanted)
        return f"{listing([distinct[code]])} in row {column.index[codes == code][0]}"

    if grades is None:
        present = {k: distinct[keys.index(k)] for k in keys if k not in MISSING}
        grades = _natural_order(present, name, where, ordered)
    grades = check_grades(grades)
    position = {key(grade): label for label, grade in enumerate(grades)}
    if unknown := [k for k in keys if k not in position and k not in MISSING]:
        raise ValueError(
            f"{name} has {where(unknown[0])}, which is not among grades=[{listing(grades, 20)}]. "
            "Mend the value, or pass grades=[...], lowest first, as the data spell them."
        )
    labels = np.array([*(position.get(k, -1) for k in keys), -1], dtype=np.int64)[codes]
    if not blanks and (labels < 0).any():
        raise ValueError(
            f"{name} has no grade in row {listing(column.index[labels < 0])}. Fill in or remove "
            "such rows. If a mark such as 'NA' is a grade, list it in grades=."
        )
    return labels, grades


def check_grades(grades: Iterable[Any]) -> list[Any]:
    """The caller's grades as a list of plain values, each different from the others."""
    if isinstance(grades, str | set | frozenset) or not isinstance(grades, Iterable):
        raise TypeError(f"grades must be a list, lowest grade first, got {grades!r}.")
    listed = [grade.item() if hasattr(grade, "item") else grade for grade in grades]
    if not 2 <= len(listed) <= MAX_GRADES:
        raise ValueError(f"grades must list 2 to {MAX_GRADES} grades, got {len(listed)}.")
    if len({key(grade) for grade in listed}) < len(listed):
        raise ValueError(f"grades lists a grade twice (letter case aside): {listing(listed, 20)}.")
    return listed


def encode_groups(values: Any, *, name: str = "group") -> np.ndarray:
    """Number the groups in order of first appearance.

    >>> encode_groups(["P7", "p7 ", 2, "2.0"])
    array([0, 0, 1, 1])
    """
    column = as_column(values, name)
    codes, distinct = pd.factorize(column)
    keys = pd.Series([key(value) for value in distinct], dtype=object)
    groups = np.append(pd.factorize(keys.mask(keys.isin(MISSING)))[0], -1)[codes]
    if (groups < 0).any():
        raise ValueError(
            f"{name} is missing in row {listing(column.index[groups < 0])}. Fill it in: a case "
            "that belongs with no other needs a value of its own."
        )
    return groups


def as_column(values: Any, name: str) -> pd.Series:
    """One value for each case, from a list, an array, a tensor or a DataFrame of one column."""
    if not isinstance(values, pd.Series | pd.Categorical | pd.DataFrame):
        values = np.array(values, object) if isinstance(values, list | tuple) else as_array(values)
    if not values.ndim or values.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"{name} must hold one value a case, got shape {values.shape}. For one-hot rows, pass "
            "their .argmax(1) or, of a DataFrame, .idxmax(axis=1)."
        )
    return pd.DataFrame(values).iloc[:, 0]


def _natural_order(present: dict[Any, Any], name: str, where: Any, ordered: bool) -> list[Any]:
    """Sort the grades that occur, given as each one's key and its spelling."""
    if len(present) < 2:
        raise ValueError(
            f"{name} needs at least two different grades, got {listing(present) or 'none'}. "
            "Pass grades= if others are possible."
        )
    if set(present) == {"false", "true"}:
        return [False, True]
    if words := [k for k in present if not is_number(k)]:
        if not ordered:
            return sorted(tidy(str(value)) for value in present.values())
        mend = "mend that cell or " if len(words) < len(present) else ""
        raise ValueError(
            f"{name} has words ({where(words[0])}), whose order cannot be known: {mend}pass "
            f"grades=[...], lowest first, or ordered=False. The values are {listing(present, 20)}."
        )
    rising = sorted(present)
    steps = np.diff(np.array(rising, dtype=float))
    if ordered and not np.allclose(steps, steps.min()):
        raise ValueError(
            f"{name} has unevenly spaced values, {listing(rising, 12)}: there is a gap below "
            f"{where(rising[int(steps.argmax()) + 1])}. If they are grades, pass grades=[...], "
            "lowest first, with any that no case has. A code for 'missing' must be left blank, "
            "and a measurement must be cut into grades first."
        )
    return rising
