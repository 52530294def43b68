"""Find the rows of a table that belong together: those of one patient, and copies of one row."""

from typing import Any

import numpy as np
import pandas as pd

from losses.lab._data.table import Encoder, same_rows
from losses.lab._reading.identifiers import (
    as_groups,
    beyond_chance,
    joined,
    likeness,
    named_as_patients,
)

_ALIKE = 0.8  # the likeness at which a column is asked about
_TWINS = 0.4
_FLATTERS = "A model that is tested on patients it was trained on scores too well."


def named_groups(
    columns: dict[Any, pd.Series], given: np.ndarray | None
) -> tuple[np.ndarray | None, Any]:
    """The groups, and the name of the column that gave them if the caller did not."""
    found = [
        (not named_as_patients(name, column, surely=True), as_groups(column), name)
        for name, column in columns.items()
        if named_as_patients(name, column, surely=given is not None)
    ]
    found = [each for each in found if np.bincount(each[1]).max() > 1]
    if given is None and found:
        return min(found, key=lambda each: (each[0], each[1].max()))[1:]
    for _, patients, name in found:
        if pd.Series(given).groupby(patients).nunique().max() > 1:
            raise ValueError(
                f"group= divides the rows that share a value of {name!r}. {_FLATTERS} Pass "
                f"group={name!r}. If equal values there are different people, pass "
                f"trust=[{name!r}] and ignore=[{name!r}]."
            )
    return given, None


def with_repeats(
    features: pd.DataFrame, labels: np.ndarray, groups: np.ndarray | None, *, always: bool
) -> np.ndarray | None:
    """Join the groups that share a feature row: ``always``, or if chance cannot explain it."""
    rows = same_rows(features)
    if always:
        return rows if groups is None else joined(groups, rows)
    counted = np.ones(len(rows), bool)
    if groups is not None:
        counted = ~pd.DataFrame({"group": groups, "row": rows}).duplicated().to_numpy()
    if not _are_copies(features[counted], labels[counted], rows[counted]):
        return groups
    return joined(np.arange(len(rows)) if groups is None else groups, rows, largest=0.1)


def _are_copies(features: pd.DataFrame, labels: np.ndarray, rows: np.ndarray) -> bool:
    """Whether identical rows are too many to be coincidences of coarse columns."""
    pairs = _equal_pairs(rows)
    if not pairs:
        return False
    codes = [pd.factorize(c, sort=True, use_na_sentinel=False)[0] for _, c in features.items()]
    every = len(rows) * (len(rows) - 1) / 2
    by_chance = every * np.prod([_equal_pairs(column) / every for column in codes])
    if not 1.5 * by_chance < pairs < 20 * by_chance:
        return bool(pairs >= 20 * by_chance)
    # Correlated columns coincide this often too, but are then no more alike than similar rows.
    in_order = np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel()
    return likeness(in_order, labels) > 0.25


def _equal_pairs(codes: np.ndarray) -> float:
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def refuse_hidden_patients(
    columns: dict[Any, pd.Series], features: pd.DataFrame, labels: np.ndarray, rows: np.ndarray
) -> None:
    """Ask about a column that seems to name patients. ``rows`` holds one row of each group."""
    features, labels = features.iloc[rows], labels[rows]
    scores = {}
    for name, column in columns.items():
        if _could_name(column.iloc[rows]):
            others = features.iloc[:, :30].drop(columns=[name], errors="ignore")
            scores[name] = likeness(as_groups(column.iloc[rows]), labels, others)
    if alike := [name for name, score in scores.items() if score >= _ALIKE]:
        # A patient's height is the same in all their rows too, but others share it.
        name = max(alike, key=lambda name: (round(scores[name], 1), columns[name].nunique()))
        is_level = isinstance(name, tuple) and name[0] == "index"
        group = f"data.index.get_level_values({name[1]})" if is_level else repr(name)
        raise ValueError(
            f"Rows that share a value of {group} are so alike that it seems to name patients, or "
            f"other cases with several rows. {_FLATTERS} Pass group={group} to keep such rows "
            f"together, or trust={alike!r} if they are separate cases."
        )


def _could_name(column: pd.Series) -> bool:
    fractions = pd.api.types.is_float_dtype(column) and (column.dropna() % 1).any()
    return not fractions and bool(column.duplicated().any())


def refuse_twins(features: pd.DataFrame, labels: np.ndarray, rows: np.ndarray) -> None:
    """Ask about rows with a near copy that has their grade, while other rows nearby do not."""
    from sklearn.neighbors import NearestNeighbors

    # In coarse columns, rows are near copies by chance.
    numbers = features.iloc[rows].select_dtypes("number").iloc[:, :200]
    numbers = numbers.loc[:, numbers.nunique() > 10]
    if numbers.shape[1] < 2 or (distinct := ~numbers.duplicated().to_numpy()).sum() < 60:
        return
    rng, features, labels = np.random.default_rng(0), numbers[distinct], labels[rows][distinct]
    x = Encoder(features, np.arange(len(labels)))(features).numpy()
    asked = rng.permutation(len(labels))[:500]
    search = NearestNeighbors(n_neighbors=51, algorithm="brute").fit(x)
    distances, nearest = search.kneighbors(x[asked])
    counts = np.bincount(labels)[labels[asked]]
    nearby = np.arange(len(asked)), np.clip(counts // 3, 1, 50)
    first, further = (labels[asked] != labels[other] for other in (nearest[:, 1], nearest[nearby]))
    # In an even cloud distances grow gradually. After the last copy they jump.
    jumps = np.any(distances[:, 2:] > 2 * distances[:, 1:-1], axis=1).mean() > 0.5
    if jumps and beyond_chance(first, further, np.mean(1 - counts / len(labels))) >= _TWINS:
        raise ValueError(
            "Most rows have a near copy with the same grade, as when a patient has several rows "
            f"or rows were made by oversampling. {_FLATTERS} Pass group=, with a value for each "
            "row that says whose it is, or group=False if all rows are separate cases."
        )
