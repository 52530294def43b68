"""Focal loss: cross-entropy that gives less weight to examples that a model already gets right.

The textbook version:

>>> import torch
>>> z, y = torch.randn(8, 5, dtype=torch.float64), torch.arange(8) % 5  # logits and labels
>>> p = z.softmax(1)[range(8), y]
>>> torch.testing.assert_close(focal_loss(z, y, gamma=2), ((1 - p) ** 2 * -p.log()).mean())

The real one below adds class weights and soft targets, and stays exact as ``p`` nears 0 or 1.
"""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor

from . import _checks, _fast
from ._batch import Batch
from ._checks import ArrayLike
from ._module import Loss
from ._numerics import label_log_softmax, log_softmax, times


def _focal(batch: Batch, alpha: Tensor | None, gamma: float, smoothing: float) -> Tensor:
    """The formula: ``alpha[y] * (1 - p[y]) ** gamma * -log p[y]`` for each label ``y``."""
    if batch.hard and not smoothing:
        terms = _focal_terms(label_log_softmax(batch.logits, batch.target), gamma)
        return terms if alpha is None else times(alpha[batch.target], terms)  # 0 * inf = 0
    terms = _focal_terms(log_softmax(batch.logits), gamma)  # as if each class were the label
    if alpha is not None:
        terms = times(batch.per_class(alpha), terms)
    return batch.expect(terms, smoothing)  # their average under the target


def _focal_terms(log_p: Tensor, gamma: float) -> Tensor:
    """``(1 - p) ** gamma * -log p``, with finite derivatives at ``p = 0`` and ``p = 1``.

    The clamps act only where ``p`` or ``1 - p`` is below the smallest normal float.
    """
    tiny = torch.finfo(log_p.dtype).tiny
    finite = log_p.clamp_min(math.log(tiny))
    # This is -expm1(log_p), which torch.compile would turn into the inexact 1 - exp(log_p).
    one_minus_p = torch.tanh(finite / -2) * (1 + finite.exp())
    return times(torch.exp(gamma * one_minus_p.clamp_min(tiny).log()), -log_p)


def focal_loss(
    logits: Tensor,
    target: Tensor,
    alpha: ArrayLike | None = None,
    gamma: float = 2.5,
    reduction: str = "mean",
    *,
    label_smoothing: float = 0.0,
    ignore_index: int = -100,
) -> Tensor:
    r"""Focal loss over softmax classes (Lin et al., 2017).

    .. math:: \sum_c q_c \, \alpha_c \, (1 - p_c)^\gamma \, (-\log p_c)

    where :math:`p` is the softmax of the logits and :math:`q` the one-hot, smoothed or soft target.

    Args:
        logits: Shape ``(N, C, ...)``. A logit of ``-inf`` masks its class.
        target: Integer labels ``(N, ...)`` or ``(N, 1, ...)``, or probabilities ``(N, C, ...)``.
        alpha: One weight per class, used as given. A pandas Series is matched by its index.
        gamma: The higher it is, the less easy examples count; 0 gives cross-entropy. The paper
            uses 2.
        reduction: ``"none"``, ``"sum"``, ``"mean"`` (over the labels not ignored) or
            ``"weighted_mean"`` (divides by their summed weights, as torch's cross-entropy does).
        label_smoothing: The share of the target spread evenly over the classes not masked.
        ignore_index: A label that adds nothing to the loss or the gradient.

    Returns:
        A scalar, or shape ``(N, ...)`` for ``"none"``; float32 for half-precision logits.

    Example:
        >>> import torch
        >>> logits = torch.tensor([[2.0, 0.0, 0.0], [2.0, 0.0, 0.0]])
        >>> focal_loss(logits, torch.tensor([0, 2]), gamma=2, reduction="none")
        tensor([0.0109, 1.7879])
    """
    batch = Batch(logits, target, ignore_index)
    weights = None if alpha is None else batch.table(alpha, "alpha", _check_alpha)
    gamma = _checks.number(gamma, "gamma")
    smoothing = _checks.number(label_smoothing, "label_smoothing", high=1)
    formula = partial(_focal, alpha=weights, gamma=gamma, smoothing=smoothing)
    if _check_reduction(reduction) != "weighted_mean":
        return _fast.focal(batch, formula, reduction, weights, gamma, smoothing)
    if weights is None:
        return _fast.focal(batch, formula, "mean", weights, gamma, smoothing)
    total = _fast.focal(batch, formula, "sum", weights, gamma, smoothing)
    weight = batch.reduce(batch.rows(weights.unsqueeze(1)).squeeze(1), "sum")
    return total / weight.masked_fill(weight == 0, math.inf)  # no weight, no loss


def _check_alpha(alpha: Any, name: str, in_forward: bool = False) -> Tensor:
    given = _checks.floats(alpha, name)
    if given.numel() == 1:
        raise ValueError(
            f"alpha needs one weight per class, got the single number {given.item():g}; "
            "the paper's scalar alpha belongs to its sigmoid form, BinaryFocalLoss"
        )
    return _checks.weights(alpha, name, in_forward=in_forward)


def _check_reduction(reduction: Any) -> str:
    return _checks.choice(reduction, "reduction", ("none", "sum", "mean", "weighted_mean"))


class FocalLoss(Loss):
    """Holds the settings of :func:`focal_loss`; call it as ``criterion(logits, target)``.

    Example:
        >>> import torch
        >>> criterion = FocalLoss(alpha=[1, 2, 5], gamma=2)
        >>> criterion(torch.zeros(1, 3), torch.tensor([2]))
        tensor(2.4414)
    """

    _settings = Loss._settings | {
        "alpha": lambda alpha: None if alpha is None else _check_alpha(alpha, "alpha"),
        "gamma": partial(_checks.number, name="gamma"),
        "reduction": _check_reduction,
        "label_smoothing": partial(_checks.number, name="label_smoothing", high=1),
    }
    _tables = ("alpha",)
    alpha: Any
    gamma: float
    label_smoothing: float

    def __init__(
        self,
        alpha: ArrayLike | None = None,
        gamma: float = 2.5,
        reduction: str = "mean",
        *,
        label_smoothing: float = 0.0,
        ignore_index: int = -100,
    ) -> None:
        super().__init__(
            alpha=alpha,
            gamma=gamma,
            reduction=reduction,
            label_smoothing=label_smoothing,
            ignore_index=ignore_index,
        )

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        alpha = self._table("alpha", logits)
        return focal_loss(
            logits,
            target,
            alpha,
            self.gamma,
            self.reduction,
            label_smoothing=self.label_smoothing,
            ignore_index=self.ignore_index,
        )
