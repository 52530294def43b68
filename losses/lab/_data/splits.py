"""Stratified splits that keep the rows of a group together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from losses import _checks, _labelled


@dataclass(frozen=True, repr=False)
class Part:
    """The training, validation or test part of a data set.

    ``split`` returns three of these. To train on inputs of your own, or on soft targets such as
    ``Ratings.soft_targets``, make one: ``Part(x, y, n_classes)`` takes tensors, arrays or pandas
    objects, and uses ``x`` as it is.

    Attributes:
        x: Inputs: a float32 tensor, or any object with a ``shape`` that gives such a tensor when
            indexed with a tensor of row numbers (images read as needed).
        y: Labels from 0, an int64 tensor. Or soft targets: probabilities shaped ``(N, C)``.
        n_classes: The number of grades, those absent from ``y`` included.
        groups: One integer a row, equal for rows that are not independent; ``None`` if all are.
        rows: The position of each row in the whole data set; ``None`` in a part of your own.
    """

    x: Any
    y: torch.Tensor
    n_classes: int
    groups: np.ndarray | None = None
    rows: np.ndarray | None = None

    def __post_init__(self) -> None:
        y = _labelled.by_row(self.y, "y", self.x, "x")
        if np.ndim(y) == 2 and np.shape(y)[1] > 1:
            y = _checks.probabilities(y, "y").float()
            _checks.same_classes(y.shape[1], "y", self.n_classes, "n_classes")
        elif not isinstance(y, torch.Tensor):  # a tensor may hold labels that the loss ignores
            y = _checks.labels(y, "y", self.n_classes).view(-1)
        elif not y.is_floating_point():
            y = y.long()
        object.__setattr__(self, "y", y)
        if isinstance(self.x, np.ndarray | list) or _labelled.is_labelled(self.x):
            object.__setattr__(self, "x", _checks.floats(self.x, "x").float())

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"Part(x: {tuple(self.x.shape)}, {self.n_classes} classes)"


def split_rows(
    labels: np.ndarray,
    groups: np.ndarray | None,
    seed: int,
    shares: Sequence[float] = (0.6, 0.2, 0.2),
) -> list[np.ndarray]:
    """Return the row numbers of each part.

    Grades are dealt out from the rarest: the shuffled groups that hold a grade go to the parts
    that still lack their share of it. A grade found in as many groups as there are parts reaches
    every part, unless rarer grades have already placed those groups.

    scikit-learn's ``StratifiedGroupKFold`` loops over groups in Python, which takes many seconds
    for 50,000 of them, and it can leave a grade of three rows out of a part.
    """
    rng = np.random.default_rng(seed)
    group = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    part_of = np.full(group.max() + 1, -1)
    totals = np.bincount(labels)
    for grade in np.argsort(totals, kind="stable"):
        held = np.bincount(group[labels == grade], minlength=len(part_of))
        free = rng.permutation(np.flatnonzero((held > 0) & (part_of < 0)))
        have = np.array([held[part_of == part].sum() for part in range(len(shares))])
        for part, chosen in zip(np.flatnonzero(have == 0), free, strict=False):
            part_of[chosen] = part
            have[part] += held[chosen]
        free = free[part_of[free] < 0]
        if len(free):
            lack = np.maximum(np.asarray(shares) * totals[grade] - have, 0)
            ends = np.cumsum(lack)[:-1] / lack.sum() * held[free].sum()
            part_of[free] = np.searchsorted(ends, np.cumsum(held[free]) - held[free] / 2)
    return [np.flatnonzero(part_of[group] == part) for part in range(len(shares))]


def fold_rows(
    labels: np.ndarray, groups: np.ndarray | None, seed: int, folds: int
) -> list[list[np.ndarray]]:
    """Return training, validation and test rows for each fold, so that every row is tested once.

    A quarter of the rows outside a fold's test part are for validation: 60/20/20 with five folds.
    """
    n_groups = len(labels) if groups is None else len(np.unique(groups))
    if n_groups < 2 * folds:
        unit = "rows" if groups is None else "groups"
        raise ValueError(f"folds={folds} needs at least {2 * folds} {unit}, got {n_groups}")
    splits = []
    for fold, test in enumerate(split_rows(labels, groups, seed, [1 / folds] * folds)):
        rest = np.setdiff1d(np.arange(len(labels)), test)
        their_groups = None if groups is None else groups[rest]
        train, val = split_rows(labels[rest], their_groups, seed + fold, (0.75, 0.25))
        splits.append([rest[train], rest[val], test])
    return splits


def given_rows(parts: np.ndarray, groups: np.ndarray | None) -> list[np.ndarray]:
    """Return the rows of the caller's own split, given as 0, 1 or 2 for each row."""
    rows = [np.flatnonzero(parts == part) for part in range(3)]
    for name, chosen in zip(("train", "validation", "test"), rows, strict=True):
        if not len(chosen):
            raise ValueError(
                f"split marks no row as {name!r}. It needs all three: 'train' to fit the models, "
                "'validation' to tune and calibrate them, and 'test' to score them."
            )
    if groups is not None:
        spread = np.unique(np.concatenate([np.unique(groups[r]) for r in rows]), return_counts=True)
        if divided := np.count_nonzero(spread[1] > 1):
            raise ValueError(
                f"split divides {divided:,} of the groups (a patient's rows, or copies of one row) "
                "between parts, so the test scores would flatter every model. Put each group in "
                "one part, or leave out split=. If the model is meant for the very patients that "
                "it learned from, pass group=False where you read the data."
            )
    return rows


def thin(rows: np.ndarray, labels: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Keep ``size`` of ``rows``, with the grades in their shares and none of them lost."""
    present = np.unique(labels[rows])
    if not len(present) <= size <= len(rows):
        raise ValueError(
            f"train_size must be between {len(present)} (one row a grade) and {len(rows)} "
            f"(the whole training part), got {size}"
        )
    rows = np.random.default_rng(seed).permutation(rows)
    position = np.empty(len(rows))
    for grade in present:
        mine = labels[rows] == grade
        position[mine] = np.arange(mine.sum()) / mine.sum()
    return np.sort(rows[np.argsort(position, kind="stable")[:size]])
