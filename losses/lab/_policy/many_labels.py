"""Cases with many labels at once, read as one problem of two grades for each label."""

import os
from typing import Any

import numpy as np
import pandas as pd

from losses import _checks, _labelled
from losses.lab._reading.arguments import Cases, grades_and_costs, match_rows
from losses.lab._reading.grades import encode_groups
from losses.lab._reading.matrix import read_matrix
from losses.lab._reading.values import listing

_ROUNDING = 1e-6


def settle_labels(
    labels: Any, probs: Any, M: Any, names: Any, groups: Any
) -> tuple[list[Any], list[Cases]]:
    """Check the arguments of ``multilabel=True``. Return the labels' names and cases."""
    index = next((a.index for a in (labels, probs, groups) if _labelled.is_labelled(a)), None)
    truth = _checks.as_array(labels)
    if truth.ndim != 2 or not truth.size or not np.isin(truth, (0, 1)).all():
        raise ValueError(
            "with multilabel=True, labels must be shaped (rows, labels) and hold only 0 and 1; got "
            f"{truth.dtype} shaped {truth.shape}. scikit-learn's MultiLabelBinarizer makes such a "
            "table from lists of labels."
        )
    names = _names(labels) or _names(probs) if names is None else list(names)
    names = names or list(range(truth.shape[1]))
    truth = _in_order(labels, names, "labels").astype(np.int64)
    columns = label_probabilities(match_rows(probs, index, "probs"), names)
    groups = (
        None
        if groups is None or groups is False
        else encode_groups(match_rows(groups, index, "groups"))
    )
    for name, values in {"probs": columns[0], "groups": groups}.items():
        if values is not None and len(values) != len(truth):
            raise ValueError(f"labels has {len(truth):,} rows, but {name} has {len(values):,}")
    problems = zip(truth.T, columns, _costs(M, names), strict=True)
    return names, [Cases(y, p, [0, 1], costs, groups) for y, p, costs in problems]


def label_probabilities(probs: Any, names: list[Any]) -> np.ndarray:
    """Check probabilities ``(N, L)``, and return each label's as two grades: ``(L, N, 2)``."""
    p = _in_order(probs, names, "probs").T
    if not (np.abs(p - 0.5) <= 0.5 + _ROUNDING).all():
        raise ValueError(
            f"probs must be probabilities from 0 to 1, but runs from {p.min():.3g} to "
            f"{p.max():.3g}. If these are logits, take their sigmoid."
        )
    return np.stack([1 - p, p], axis=2).clip(0, 1)


def _names(table: Any) -> list[Any] | None:
    names = list(getattr(table, "columns", []))
    return None if names == list(range(len(names))) else names


def _in_order(table: Any, names: list[Any], argument: str) -> np.ndarray:
    """A table's numbers, with a column for each label; by name, if both sides have names."""
    values, own = _checks.as_array(table).astype(np.float64), _names(table)
    if values.ndim != 2 or values.shape[1] != len(names):
        raise ValueError(
            f"{argument} must have a column for each of the {len(names)} labels, got shape "
            f"{values.shape}"
        )
    if own is None or names == list(range(len(names))):
        return values
    if set(map(str, own)) != set(map(str, names)) or len(set(own)) != len(own):
        raise ValueError(
            f"the columns of {argument} ({listing(own)}) are not the labels ({listing(names)}). "
            f"Give them the same names, or pass {argument}.to_numpy() to match them by position."
        )
    return values[:, pd.Index(map(str, own)).get_indexer(pd.Index(map(str, names)))]


def _costs(M: Any, names: list[Any]) -> list[np.ndarray]:
    """A 2 x 2 matrix for each label, from one matrix, one for each, or a dictionary by name."""
    M = read_matrix(M) if isinstance(M, str | os.PathLike) else M
    if isinstance(M, dict):
        if set(M) != set(names):
            raise ValueError(f"M is for {listing(M)}, but the labels are {listing(names)}")
        M = [M[name] for name in names]
    elif M is None or np.ndim(M) == 2:
        M = [M] * len(names)
    if np.shape(M)[:1] != (len(names),):
        raise ValueError(
            f"M must be one 2 x 2 matrix, or one for each of the {len(names)} labels; got shape "
            f"{np.shape(M)}"
        )
    return [grades_and_costs([0, 1], each)[1] for each in M]
