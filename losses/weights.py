"""Class weights from the labels of a training set. The textbook version:

>>> y = torch.tensor([0, 0, 0, 1, 1, 2])
>>> inverse, effective = len(y) / (3 * y.bincount()), (1 - 0.9) / (1 - 0.9 ** y.bincount())
>>> torch.testing.assert_close(compute_class_weights(y, minority_boost=1), inverse)
>>> torch.testing.assert_close(effective_number_weights(y, beta=0.9), effective / effective.mean())
"""

import warnings
from typing import Any

import torch
from torch import Tensor

from . import _checks, _labelled
from ._checks import ArrayLike

# Far above any real label set; it stops a column of identifiers from filling the memory.
_MOST_CLASSES = 10_000_000


def compute_class_weights(
    targets: ArrayLike,
    num_classes: int | None = None,
    minority_boost: float = 1.8,
    *,
    verbose: bool = False,
) -> Tensor:
    """Inverse-frequency weights, ``n / (classes present * count)``, with a boost for rare classes.

    The boost is a cliff: of counts 99, 100 and 101, the first gets 1.8 times the weight of the
    others. ``minority_boost=1`` gives scikit-learn's "balanced" weights.

    Args:
        targets: Class labels from 0, of any shape, or one-hot rows ``(N, C)``. Leave ignored
            labels out.
        num_classes: The number of weights; by default the largest label plus 1.
        minority_boost: The factor for a class whose count is below the median of those present.
        verbose: Print each class's count and weight.

    Returns:
        One weight per class. A class with no example gets 0, with a warning.

    Example:
        >>> compute_class_weights([0] * 6 + [1] * 3 + [2])
        tensor([0.5556, 1.1111, 6.0000])
    """
    boost = _checks.number(minority_boost, "minority_boost", positive=True)
    counts = _count(targets, num_classes)
    present = counts[counts > 0]
    weights = counts.sum() / (len(present) * counts)
    weights[counts < present.quantile(0.5)] *= boost
    weights[counts == 0] = 0
    if verbose:
        for label, (count, weight) in enumerate(zip(counts, weights, strict=True)):
            print(f"class {label}: {count:.0f} examples, weight {weight:.4f}")
    return _beside(targets, weights)


def effective_number_weights(
    targets: ArrayLike, num_classes: int | None = None, beta: float = 0.999
) -> Tensor:
    """Weights ``(1 - beta) / (1 - beta ** count)`` (Cui et al., 2019).

    Args:
        targets: Class labels from 0, of any shape, or one-hot rows ``(N, C)``. Leave ignored
            labels out.
        num_classes: The number of weights; by default the largest label plus 1.
        beta: From 0 (equal weights) up to, but not including, 1 (inverse frequency).

    Returns:
        One weight per class, scaled to sum to the number of classes. A class with no example
        gets 0, with a warning.

    Example:
        >>> effective_number_weights([0] * 6 + [1] * 3 + [2], beta=0.9)
        tensor([0.4046, 0.6996, 1.8958])
    """
    beta = _checks.number(beta, "beta", high=1)
    if beta == 1:
        raise ValueError("beta must be below 1, got 1; its limit is compute_class_weights")
    counts = _count(targets, num_classes)
    weights = (1 - beta) / (1 - beta**counts)
    weights[counts == 0] = 0
    return _beside(targets, weights * len(counts) / weights.sum())


def _count(targets: ArrayLike, num_classes: int | None) -> Tensor:
    size = _MOST_CLASSES
    if num_classes is not None:
        size = _checks.integer(num_classes, "num_classes", low=1)
    labels, columns = _labels(targets, num_classes)
    _checks.refuse(labels % 1 != 0, labels, "targets", "labels must be whole numbers")
    low, high = int(labels.min()), int(labels.max())
    if low < 0 or high >= size:
        raise IndexError(
            f"targets holds the label {low if low < 0 else high}, but labels run from 0 to "
            f"{'num_classes - 1' if num_classes is None else size - 1}; leave ignored labels out"
        )
    counts = labels.long().bincount(minlength=columns if num_classes is None else size)
    absent = (counts == 0).nonzero().flatten().tolist()
    if absent:
        names = ", ".join(map(str, absent[:10])) + (", ..." if len(absent) > 10 else "")
        warnings.warn(f"targets has no example of class {names}: weight 0", stacklevel=3)
    return counts.double()


def _labels(targets: ArrayLike, num_classes: int | None) -> tuple[Tensor, int]:
    """The labels in a row, and the number of columns if they came one-hot (else 0)."""
    frame = _labelled.column_names(targets) is not None
    if isinstance(targets, Tensor):
        targets = targets.detach().cpu()
    given = _checks.floats(_labelled.by_class(targets, "targets") if frame else targets, "targets")
    if given.numel() == 0:
        raise ValueError("targets is empty; it needs the labels of the training set")
    if given.ndim < 2 or not ((given == 0) | (given == 1)).all():
        return given.flatten(), 0
    if given.ndim == 2 and given.shape[1] > 1 and (given.sum(1) == 1).all():
        if num_classes is not None:
            _checks.same_classes(given.shape[1], "one-hot targets", num_classes, "num_classes")
        return given.argmax(1), given.shape[1]
    for axis in (1, -1):
        size, ones = given.shape[axis], given.sum(axis, dtype=torch.float32)
        nearly_one_hot = ones.max() == 1 and ones.mean() > 0.5
        if size > 1 and (frame or nearly_one_hot or size == num_classes != 2):
            raise ValueError(
                f"targets of shape {tuple(given.shape)} seems to mark each class with 0 or 1 along "
                f"axis {axis}. If each case has one class, pass the labels, "
                f"targets.argmax({axis}); if it can have several, use BinaryFocalLoss with an "
                "alpha for each. If every entry is a label, pass them in one dimension"
            )
    return given.flatten(), 0


def _beside(targets: Any, weights: Tensor) -> Tensor:
    device = targets.device if isinstance(targets, Tensor) else "cpu"
    return weights.to(device, torch.get_default_dtype())
