"""Deal with what would make a comparison mislead: identifiers, leaks and too few rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._data.from_user import UserTable
from losses.lab._data.grouping import (
    named_groups,
    refuse_hidden_patients,
    refuse_twins,
    with_repeats,
)
from losses.lab._data.splits import Part, split_rows
from losses.lab._data.table import MAX_CATEGORIES, Table
from losses.lab._reading.identifiers import named_as_identifier, named_as_patients, names_rows
from losses.lab._reading.values import listing

_FEW_ROWS = 5
_FEW_GROUPS = 20
_LEAK = 0.97  # balanced accuracy from one column


def screen_table(found: UserTable, *, independent: bool, group_repeats: bool) -> UserTable:
    """Group the rows that belong together, leave out identifiers, and refuse what is in doubt.

    The rows of an ``independent`` table are not searched for patients or copies.
    """
    features, labels = found.table.features, found.table.labels
    groups = None if independent else found.table.groups
    kinds, said = found.columns.kinds, [found.layout] if found.layout else []
    doubted = {
        name: column
        for name, column in (found.unused | dict(features.items())).items()
        if name not in found.trusted
    }
    checked = [name for name in features if name in doubted]
    undated = [name for name in checked if kinds[name] != "date"]
    patients = None
    if not independent:
        groups, patients = named_groups(doubted, groups)
        said += [] if patients is None else [f"group {patients!r}"]
    identifiers = _identifiers(features[undated])
    if group_repeats or not independent:
        rest, before = _without(features, identifiers), groups
        groups = with_repeats(rest, labels, groups, always=group_repeats)
        said += [] if groups is before else ["identical rows kept together"]
    rows = np.arange(len(labels)) if groups is None else np.unique(groups, return_index=True)[1]
    if groups is not None:  # copies and visits repeat an identifier
        identifiers += _identifiers(features[undated].drop(columns=identifiers).iloc[rows])
    rest = _without(features, identifiers)
    if not independent:
        refuse_hidden_patients(doubted, rest, labels, rows)
        refuse_twins(rest, labels, rows)
    _refuse_telling_numbers(features[identifiers].iloc[rows], labels[rows])
    _refuse_leaks(rest[[name for name in checked if name in rest]], labels, groups)

    notes = list(found.notes)
    if left_out := [name for name in found.set_aside + identifiers if name != patients]:
        notes.append(
            "Columns left out because they are identifiers, or words that seldom repeat: "
            f"{listing(left_out)}. To keep one, list it in trust=[...]."
        )
    if varied := [n for n in rest if _is_text(rest[n]) and rest[n].nunique() > MAX_CATEGORIES]:
        notes.append(
            f"These columns of text have many values: {listing(varied)}. In each, all but the "
            f"commonest {MAX_CATEGORIES - 1} count as one."
        )
    return found._replace(
        table=Table(rest, labels, found.table.grades, groups),
        columns=replace(found.columns, kinds={name: kinds[name] for name in rest}),
        notes=notes,
        layout="; ".join(said),
    )


def screen_parts(splits: Sequence[tuple[Part, Part, Part]], grades: list[Any]) -> list[str]:
    """Refuse a split that can show nothing, and return a note for each weakness of any other.

    Each fold is trained and tuned by itself, but the test parts of all are scored together.
    """
    train, val, test = (
        np.array([np.bincount(part.y.numpy(), minlength=len(grades)) for part in parts])
        for parts in zip(*splits, strict=True)
    )
    tested = test.sum(0)
    for name, counts in {"training": train, "validation": val, "test": tested[None]}.items():
        for count in counts:
            if np.count_nonzero(count) < 2:
                found = f"only the grade {grades[count.argmax()]!r}" if count.any() else "no row"
                raise ValueError(
                    f"too few rows or groups to compare on: the {name} part would have {found}. "
                    "Training, validation and test each need two grades."
                )
    tests = [part for _, _, part in splits]
    unit = "rows" if tests[0].groups is None else "groups"
    n_groups = sum(len(t) if t.groups is None else len(np.unique(t.groups)) for t in tests)
    if n_groups < 2:
        raise ValueError(
            "too few rows or groups to compare on: the test part would have one group, and an "
            "interval needs two."
        )
    notes = []
    if unseen := [g for g, n in zip(grades, train.min(0), strict=True) if n == 0]:
        where = " in some fold" if len(splits) > 1 else ""
        notes.append(f"No training row{where} has the grade {listing(unseen)}.")
    if few := [f"{g!r} ({n})" for g, n in zip(grades, tested, strict=True) if n < _FEW_ROWS]:
        notes.append(f"Too few test rows to say much about these grades: {', '.join(few)}.")
    if n_groups < _FEW_GROUPS:
        notes.append(f"The test part has only {n_groups} {unit}, so only a huge gain could show.")
    return notes


def _is_text(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column)


def _identifiers(features: pd.DataFrame) -> list[Any]:
    return [n for n, c in features.items() if names_rows(n, c) or named_as_patients(n, c)]


def _without(features: pd.DataFrame, identifiers: list[Any]) -> pd.DataFrame:
    if len(identifiers) == features.shape[1]:
        raise ValueError(
            f"No feature is left: {listing(identifiers)} holds identifiers or free text, which a "
            "model can only learn by heart. Turn text into numbers first, such as embeddings. If "
            f"they are features, pass trust={identifiers!r}."
        )
    return features.drop(columns=identifiers)


def _refuse_telling_numbers(identifiers: pd.DataFrame, labels: np.ndarray) -> None:
    """To leave out a column is harmless only if it says nothing, or is known to be no feature."""
    from scipy.stats import kruskal

    for name, column in identifiers.items():
        if _is_text(column) or named_as_identifier(name, column) or named_as_patients(name, column):
            continue
        by_grade = [each.dropna() for _, each in column.groupby(labels) if each.count()]
        if len(by_grade) > 1 and kruskal(*by_grade).pvalue < 1e-4:
            raise ValueError(
                f"Column {name!r} looks like a running number or an identifier, yet it predicts "
                "the grade, as it would if the rows were sorted by grade before they were "
                f"numbered. Pass ignore=[{name!r}], or trust=[{name!r}] if it is a measurement."
            )


def _follows(column: pd.Series, labels: np.ndarray) -> bool:
    """Whether each grade has one value, as with a column that says who was referred."""
    values = column.groupby(labels).nunique(dropna=False)
    return bool(values.max() == 1 and column.nunique(dropna=False) > 1)


def _refuse_leaks(features: pd.DataFrame, labels: np.ndarray, groups: np.ndarray | None) -> None:
    """Refuse the columns that follow from the grade, or from which a small tree gets the grade."""
    from sklearn.tree import DecisionTreeClassifier

    rng, counts = np.random.default_rng(0), np.bincount(labels)
    common = [rng.permutation(np.flatnonzero(labels == g)) for g in np.flatnonzero(counts >= 10)]
    if len(common) < 2 or sum(map(len, common)) < 40:
        return
    rows = np.concatenate([each[:1000] for each in common])
    labels = labels[rows]
    halves = split_rows(labels, None if groups is None else groups[rows], 0, (0.5, 0.5))

    def tells(column: pd.Series, train: np.ndarray, test: np.ndarray) -> bool:
        x = pd.factorize(column, sort=not _is_text(column))[0]
        if _is_text(column):  # put the categories of one grade side by side
            x = pd.Series(labels[train]).groupby(x[train]).mean().reindex(x).fillna(-1).to_numpy()
        tree = DecisionTreeClassifier(max_leaf_nodes=4 * len(common), random_state=0)
        right = tree.fit(x[train, None], labels[train]).predict(x[test, None]) == labels[test]
        return pd.Series(right).groupby(labels[test]).mean().mean() >= _LEAK

    if any(len(np.unique(labels[half])) < 2 for half in halves):
        return
    leaks = [
        name
        for name, column in features.iloc[rows].items()
        if _follows(column, labels) or (tells(column, *halves) and tells(column, *halves[::-1]))
    ]
    if leaks:
        raise ValueError(
            "Each of these columns gives the grade, or a part of it, by itself: "
            f"{listing(leaks)}. If it is not known until the grade is, the scores would be false: "
            f"pass ignore={leaks!r}. If it will be known for new cases, pass trust={leaks!r}."
        )
