"""Read the runs of several models, and refuse any whose rows are not those of the labels."""

import os
from collections.abc import Callable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._policy.run import Run
from losses.lab._reading.arguments import match_rows
from losses.lab._reading.columns import as_text
from losses.lab._reading.predictions import LABEL, Predictions, read_predictions
from losses.lab._reading.table import ITEM, read_sheet
from losses.lab._verdict.findings import TRIVIAL

_SAVED = str | os.PathLike | Predictions
# In standard errors of a run's agreement with the labels: what chance can give, and cannot.
_UNRELATED, _RELATED = 3, 8
_ALIKE = 1.5  # shuffling keeps the spread of a run's probabilities, to well within this factor


def read_runs(
    labels: Any,
    models: Mapping[Any, Any],
    grades: Any,
    ordered: bool,
    settle: Callable[..., Run],
) -> dict[str, list[Run]]:
    """Check each model's runs. ``settle(labels, probs, grades, groups=None)`` checks one."""
    if not models or TRIVIAL[0] in models:
        raise ValueError(f"probs must name at least one model, and none may be {TRIVIAL[0]!r}")
    given = {
        f"probs[{name!r}][{i}]": (str(name), each)
        for name, value in models.items()
        for i, each in enumerate(_listed(value, len(labels)))
    }
    tables = (labels, *(each for _, each in given.values()))
    index = next((t.index for t in tables if isinstance(t, pd.Series | pd.DataFrame)), None)
    runs, ids = {}, {}
    for where, (_, each) in given.items():
        try:
            if isinstance(each, str | os.PathLike):
                each, ids[where] = _read(each, labels, grades, ordered)
            runs[where] = _settled(labels, each, index, grades, settle)
        except ValueError as error:
            raise ValueError(f"In {where}: {error}") from error
    named = {where: found for where, found in ids.items() if found}
    for where, other in pairwise(named):
        if named[where] != named[other]:
            raise ValueError(
                f"{where} and {other} list other cases, or list them in another order."
            )
    first, *others = runs.values()
    if any(
        (r.names, r.problems[0].grades) != (first.names, first.problems[0].grades) for r in others
    ):
        raise ValueError("the runs have different columns: pass grades=[...] to match them by name")
    unchecked = [where for where, (_, each) in given.items() if not _names_its_rows(each)]
    _check_not_shuffled(runs, unchecked)
    return {
        str(name): [runs[where] for where in given if given[where][0] == str(name)]
        for name in models
    }


def _listed(value: Any, n_rows: int) -> list[Any]:
    """Tell a list of runs from one run, which has an entry for each row."""
    if isinstance(value, _SAVED | pd.DataFrame | pd.Series) or not hasattr(value, "__len__"):
        return [value]
    if not len(value):
        raise ValueError("every model in probs needs at least one run")
    first = value[0]
    if isinstance(first, _SAVED) or np.ndim(first) == 2:
        return list(value)
    is_run = np.ndim(first) == 1 and len(value) != n_rows and len(first) > len(value)
    return list(value) if is_run else [value]


def _read(path: Any, labels: Any, grades: Any, ordered: bool) -> tuple[Any, list[str]]:
    """Read a run's file, and the names of its cases if it has them.

    Its rows are put in the order of the labels, if their index has the same names.
    """
    if Path(path).suffix == ".npy":
        return np.load(path), []
    table = read_sheet(path, [], {}).table
    if len(table) != len(labels):
        raise ValueError(f"there are {len(labels):,} labels, but {path} has {len(table):,} rows")
    column = next((name for name in table if ITEM.fullmatch(str(name))), None)
    ids = pd.Index([] if column is None else as_text(table[column]))
    if column is not None and isinstance(labels, pd.Series) and _names_its_rows(labels):
        order = ids.get_indexer(labels.index.astype(str)) if ids.is_unique else np.array([-1])
        table, ids = (table.iloc[order], ids[order]) if order.min() >= 0 else (table, ids)
    target = None
    if not any(LABEL.fullmatch(str(name)) for name in table):
        table, target = table.assign(label=np.asarray(labels)), "label"
    return read_predictions(table, grades=grades, target=target, ordered=ordered), list(
        map(str, ids)
    )


def _settled(labels: Any, run: Any, index: Any, grades: Any, settle: Callable[..., Run]) -> Run:
    if not isinstance(run, Predictions):
        return settle(labels, match_rows(run, index, "probs"), grades)
    settled, own = (settle(y, run.probs, run.grades, run.groups) for y in (labels, run.labels))
    if differ := np.sum(settled.problems[0].labels != own.problems[0].labels):
        raise ValueError(
            f"its own true grades differ from labels in {differ:,} rows, so it is for other cases "
            "or in another order. Save every run for the same cases, in the same order."
        )
    return settled


def _names_its_rows(run: Any) -> bool:
    return isinstance(run, pd.DataFrame | pd.Series) and not isinstance(run.index, pd.RangeIndex)


def _check_not_shuffled(runs: dict[str, Run], unchecked: list[str]) -> None:
    """Refuse a run that is as confident as a good one, yet has nothing to do with the labels."""
    agreement, spread = {}, {}
    for where, run in runs.items():
        p = np.hstack([cases.probs - cases.probs.mean(0) for cases in run.problems])
        y = np.hstack([np.eye(len(cases.grades))[cases.labels] for cases in run.problems])
        by_row = (p * (y - y.mean(0))).sum(1)
        agreement[where] = by_row.sum() / (np.linalg.norm(by_row) or 1)
        spread[where] = p.std()
    best = max(agreement, key=lambda where: agreement[where])
    for where in unchecked if agreement[best] > _RELATED else []:
        if agreement[where] < _UNRELATED and _ALIKE * spread[where] > spread[best]:
            raise ValueError(
                f"The rows of {where} seem to be in another order than the labels: it has nothing "
                f"to do with them, although {best} does. Predict with shuffle=False. If the order "
                "is right, pass the run as a DataFrame whose index names the cases."
            )
