"""Divide any data set given to ``compare``: at random, in folds, or as the caller says."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from losses import _labelled
from losses.lab._data.from_user import part_numbers
from losses.lab._data.splits import Part, fold_rows, given_rows, split_rows
from losses.lab._data.table import Table


def check_split(split: Any, folds: int | None) -> None:
    """Refuse ``split`` beside ``folds``, or written like 0.2, as other libraries take it."""
    if split is not None and folds is not None:
        raise ValueError("pass split= or folds=, not both: each decides which rows are tested")
    values = split if isinstance(split, list | tuple) else [split]
    if all(isinstance(value, float) and 0 < value < 1 for value in values):
        raise ValueError(
            f"split= names the part of each row, and takes no shares such as {split!r}. Leave it "
            "out for 60/20/20, or pass a column that says 'train', 'validation' or 'test'."
        )


def parts_of_loaded(data: Any, split: Any) -> np.ndarray:
    """Read ``split`` for a data set that is already loaded, whose columns are all features."""
    if np.isscalar(split):
        raise TypeError(f"for {data!r}, split= must be one value a row, not the name of a column")
    return part_numbers(_labelled.by_row(split, "split", getattr(data, "features", None), "data"))


def divide(
    data: Any, split: Any, folds: int | None, seed: int
) -> tuple[list[tuple[Part, Part, Part]], Callable[[Any], Any]]:
    """Return the parts of each fold, and what makes new rows into the first's inputs."""
    if not hasattr(data, "_divide"):  # the caller's own source, whose inputs are ready as they are
        if split is not None or folds is not None:
            raise TypeError(f"split= and folds= are for tables and images; {data!r} splits itself")
        return [data.split(seed=seed)], partial(torch.as_tensor, dtype=torch.float32)
    labels, groups = (data.labels, data.groups) if isinstance(data, Table) else data._strata
    if split is not None:
        if len(split) != len(labels):
            raise ValueError(f"split has {len(split):,} values for {len(labels):,} rows")
        rows = [given_rows(split, groups)]
    elif folds is not None:
        rows = fold_rows(labels, groups, seed, folds)
    else:
        rows = [getattr(data, "_official", None) or split_rows(labels, groups, seed)]
    divided = [data._divide(each) for each in rows]
    return [parts for parts, _ in divided], divided[0][1]
