"""Turn a caller's labels, probabilities, costs and groups into arrays that line up."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from losses import _checks, _labelled
from losses._checks import as_array
from losses.cost import default_costs
from losses.lab._reading.answers import may_be_confidence
from losses.lab._reading.column_names import column_order, names_the_lower, numbers_in
from losses.lab._reading.grades import MAX_GRADES, check_grades, encode_grades, encode_groups
from losses.lab._reading.groups import Labels, find_copies
from losses.lab._reading.matrix import align_matrix, read_matrix
from losses.lab._reading.probabilities import advice_on
from losses.lab._reading.values import MISSING, is_number, key, listing


class Cases(NamedTuple):
    """Arguments whose rows are in the order of the labels, and columns in that of the grades."""

    labels: np.ndarray  # (N,), counted from 0
    probs: Any  # (N, C), or None if none were given
    grades: list[Any]
    costs: np.ndarray  # (C, C) or (N, C, C)
    groups: np.ndarray | None


def settle_cases(
    labels: Any,
    probs: Any = None,
    M: Any = None,
    *,
    grades: Iterable[Any] | None = None,
    groups: Any = None,
    ordered: bool = True,
    n_grades: int | None = None,
) -> Cases:
    """Check the arguments that describe scored cases, matching pandas objects by their labels.

    ``n_grades`` is the least number of grades, for use when nothing else gives their number.
    Without ``groups``, they are those that ``read_predictions`` found, or else rows that are
    copies. ``groups=False`` says that there are none.

    >>> probs = pd.DataFrame({"p_ill": [0.9, 0.2], "p_well": [0.1, 0.8]}, index=["b", "a"])
    >>> cases = settle_cases(pd.Series({"a": "well", "b": "ill"}), probs, grades=["well", "ill"])
    >>> cases.labels.tolist(), cases.probs.tolist()
    ([0, 1], [[0.8, 0.2], [0.1, 0.9]])
    """
    index = next((a.index for a in (labels, probs, groups) if _labelled.is_labelled(a)), None)
    probs = as_pandas(match_rows(probs, index, "probs"))
    if isinstance(labels, Labels):
        groups = labels.groups if groups is None else groups
        worded = any(isinstance(grade, str) for grade in labels.grades or [])
        if grades is None and (not worded or _names_words(M)):
            grades = labels.grades
    independent = groups is False
    size = None if probs is None else _two_dimensional(probs).shape[1]
    if grades is None and (size or M is None):
        grades = _grades_shown(labels, probs, M, size, ordered)
    if grades is None and size is None and M is None:
        highest = max(filter(is_number, _distinct(labels)), default=1)
        size = max(n_grades or 2, min(int(highest) + 1, MAX_GRADES))
    names, costs = grades_and_costs(grades, M, size, ordered=ordered, n_rows=len(labels))
    p = None if probs is None else as_probabilities(probs, names)
    y, _ = encode_grades(labels, spelling(labels, names), name="labels")
    if groups is not None:
        groups = None if independent else encode_groups(match_rows(groups, index, "groups"))
    for name, values in {"probs": p, "groups": groups}.items():
        if values is not None and len(values) != len(y):
            raise ValueError(f"there are {len(y):,} labels, but {name} has {len(values):,} rows")
    if p is not None and np.prod(np.shape(probs)) == len(y) and may_be_confidence(p[:, 1], y):
        raise ValueError(
            f"probs is never below a half, although only {y.mean():.0%} of the labels are "
            f"{names[1]!r}. If it is the model's confidence in its own answer, pass numpy.where("
            f"answers == {names[1]!r}, probs, 1 - probs). If it is the probability of "
            f"{names[1]!r}, pass numpy.column_stack([1 - probs, probs])."
        )
    if p is not None and groups is None and not independent:
        groups = find_copies(y, p)
    return Cases(y, p, names, costs, groups)


def as_pandas(values: Any) -> Any:
    """A frame or series of polars or Arrow as one of pandas; anything else as it is."""
    if _labelled.is_labelled(values):
        return values
    if names := _labelled.column_names(values):
        return pd.DataFrame({name: np.asarray(values[name]) for name in names})
    if hasattr(type(values), "alias"):  # a polars series
        return pd.Series(values.to_numpy(), name=values.name)
    return values


def _names_words(M: Any) -> bool:
    M = read_matrix(M) if isinstance(M, str | os.PathLike) else as_pandas(M)
    return isinstance(M, pd.DataFrame) and not all(is_number(key(name)) for name in M.columns)


def match_rows(values: Any, index: pd.Index | None, name: str) -> Any:
    """Put a Series or a DataFrame in the order of the labels. Anything else stays as it is."""
    return _labelled.by_row(values, name, index)


def _grades_shown(
    labels: Any, probs: Any, M: Any, size: int | None, ordered: bool
) -> list[Any] | None:
    """The grades that the labels or the columns of ``probs`` show, if they do not count from 0."""
    found = _distinct(labels)
    worded = not all(map(is_number, found - MISSING - {"true", "false"}))
    if worded and getattr(getattr(labels, "dtype", None), "ordered", False):
        return list(labels.dtype.categories)
    if worded and ordered:  # M's names give no order, since a crosstab sorts them by alphabet
        raise ValueError(
            f"labels has words ({listing(sorted(map(str, found)))}), whose order cannot be known: "
            "pass grades=[...], lowest first."
        )
    if size == 2 and np.ndim(probs) == 1 and len(found - MISSING) > 2:
        return list(range(len(found)))  # for as_probabilities to refuse
    columns = _labelled.class_names(probs, "probs") if isinstance(probs, pd.DataFrame) else None
    if columns and found <= set(map(key, columns)):
        return columns if worded else list(map(key, columns))
    if columns and found <= set(numbers := numbers_in(columns)):
        return sorted(numbers)
    if size == 2 and found and found <= {"true", "false"} and not _names_words(M):
        return [False, True]
    if ordered or found <= {"true", "false", *range(size or MAX_GRADES)}:
        return None
    return encode_grades(labels, name="labels", ordered=False)[1]


def grades_and_costs(
    grades: Iterable[Any] | None,
    M: Any,
    n_classes: int | None = None,
    *,
    ordered: bool = True,
    n_rows: int | None = None,
) -> tuple[list[Any], np.ndarray]:
    """Settle the grades (as given, else as ``M`` names them, else from 0) and line ``M`` up."""
    negated = "-numpy.array(M)" if isinstance(M, list | tuple) else "-M"
    if isinstance(M, str | os.PathLike):
        M, negated = read_matrix(M), "-lab.read_matrix(M)"
    M = as_pandas(M)
    if grades is None and isinstance(M, pd.DataFrame):
        if ordered and _labelled.sorted_by_alphabet(M):
            raise ValueError(
                f"M lists its grades by alphabet ({listing(M.index)}), as a crosstab does, so it "
                "does not say which label is which. Pass grades=[...], lowest first."
            )
        grades = M.columns if isinstance(M.index, pd.RangeIndex) else M.index
        if all(is_number(key(grade)) for grade in grades):
            grades = sorted(grades, key=lambda grade: float(str(key(grade))))
    if grades is None:
        n_classes = _checks.floats(M, "M").shape[-1] if n_classes is None else n_classes
        if n_classes > MAX_GRADES:
            raise ValueError(f"there are {n_classes:,} grades; the limit is {MAX_GRADES}")
        grades = range(n_classes)
    names = check_grades(grades)
    if M is None:
        return names, default_costs(len(names)) if ordered else 1 - np.eye(len(names))
    costs = align_matrix(M, names, n_rows)
    right, guess = np.diagonal(costs, axis1=-2, axis2=-1).mean(), costs.mean()
    if right - guess > 1e-9 * np.abs(costs).max():
        raise ValueError(
            f"M cannot hold costs: on average its right answers cost more ({right:.3g}) than a "
            f"random guess ({guess:.3g}). If it holds rewards or agreement weights, pass "
            f"{negated}. A confusion matrix puts no price on mistakes: leave M out or, for "
            "graders' counts, pass losses.observer_cost_matrix(counts). If its columns are actions "
            "and not grades, call losses.min_cost_decision(probs, M)."
        )
    return names, costs


def spelling(labels: Any, grades: list[Any]) -> list[Any]:
    """Return the grades as the labels write them: numbers count word grades from 0."""
    worded = not any(is_number(key(grade)) for grade in grades)
    found = _distinct(labels) - MISSING
    if found <= {"true", "false"} and not found & set(map(key, grades)):
        return [False, True, *grades[2:]] if worded or grades[:2] == [0, 1] else grades
    return list(range(len(grades))) if worded and all(map(is_number, found)) else grades


def _distinct(labels: Any) -> set[Any]:
    return {key(value) for value in pd.Series(as_array(labels).ravel()).dropna().unique()}


def as_probabilities(probs: Any, grades: list[Any] | None = None) -> np.ndarray:
    """Check probabilities, put their columns in the order of the grades, and make rows sum to 1."""
    probs = as_pandas(probs)
    values = _two_dimensional(probs)
    if grades is not None and values.shape[1] != len(grades):
        raise ValueError(
            f"probs must have a column for each of the {len(grades)} grades "
            f"({listing(grades, 20)}), got shape {np.shape(probs)}. "
            + (advice_on(values) or "One number a row is for two grades: 1 - p and p.")
        )
    names = list(pd.DataFrame(probs).columns) if _labelled.is_labelled(probs) else []
    name = names[0] if len(names) == 1 else None
    if grades and isinstance(name, str) and names_the_lower(name, grades):
        raise ValueError(
            f"probs is named {name!r}, but one number a row stands for the higher grade. Pass "
            "1 - probs.to_numpy() if it is the lower grade's, and probs.to_numpy() if not."
        )
    if np.abs(values.sum(1) - 1).max() > 1e-3 or not values.min() >= 0:
        hint = advice_on(values).rstrip(".") or "for logits, take softmax"
        values = _checks.probabilities(values, "probs", hint=hint).numpy()
    if len(names) > 1:
        grades = grades or list(range(len(names)))
        if (order := column_order(names, grades)) is None:
            raise ValueError(
                f"The columns of probs ({listing(names, 20)}) do not name the grades "
                f"({listing(grades, 20)}). Name each after its grade, or list them lowest grade "
                "first and pass probs[columns].to_numpy() or, for labels from 0, grades=columns."
            )
        values = values[:, order]
    return values / values.sum(1, keepdims=True)


def _two_dimensional(probs: Any) -> np.ndarray:
    """The numbers in the order in which they stand. One number a row becomes two columns."""
    table = as_array(_checks.floats(probs, "probs")).astype(np.float64)
    if table.ndim not in (1, 2) or not table.size:
        raise ValueError(
            f"probs must be shaped (rows, grades), or (rows,) for two grades, with at least one "
            f"row; got {table.shape}"
        )
    return np.column_stack([1 - table, table]) if table.size == len(table) else table


def as_prior(prior: Any, grades: list[Any]) -> np.ndarray:
    """Check the share or count of each grade, and put them in the order of the grades."""
    shares = as_array(_checks.prior(prior, "prior", grades)).astype(np.float64)
    _checks.same_classes(len(shares), "prior", len(grades), "probs")
    return shares


def referral_label(referral_grade: Any, grades: list[Any]) -> int:
    """Return the label of the lowest grade that is referred; by default the middle one."""
    if referral_grade is None:
        return len(grades) // 2
    keys, wanted = [key(grade) for grade in grades], key(referral_grade)
    if is_number(wanted) and not any(map(is_number, keys)):
        keys = list(range(len(grades)))
    if wanted not in keys[1:]:
        raise ValueError(
            f"referral_grade must be a grade above the lowest, one of {listing(grades[1:], 20)}; "
            f"got {referral_grade!r}"
        )
    return keys.index(wanted)
