"""Losses that know the order of the grades: earth mover's distance, distance weights and kappa.

The textbook version:

>>> z, y = torch.randn(8, 5, dtype=torch.float64), torch.arange(8) % 5  # logits and labels
>>> p, M = z.softmax(1), (torch.arange(5.0)[:, None] - torch.arange(5)) ** 2
>>> emd = (p - torch.eye(5)[y]).cumsum(1).square().sum(1).mean()
>>> torch.testing.assert_close(squared_emd_loss(z, y), emd)
>>> weighted = (M[y] * -(1 - p).log()).sum(1).mean()
>>> torch.testing.assert_close(class_distance_weighted_loss(z, y), weighted)
>>> one_minus_kappa = (M[y] * p).sum() / (M[y] * p.mean(0)).sum()
>>> torch.testing.assert_close(weighted_kappa_loss(z, y, M), one_minus_kappa)
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from . import _checks, _fast
from ._batch import Batch, Distances
from ._checks import ArrayLike
from ._module import Loss
from ._numerics import log_one_minus_softmax, softmax, times


def _squared_emd(batch: Batch) -> Tensor:
    """The formula: the sum of the squares of ``cumsum(p - q)``, for the target ``q``."""
    p, q = softmax(batch.logits), batch.target
    if batch.hard:
        q = torch.zeros_like(p).scatter(1, q.unsqueeze(1), 1.0)
    # p - q should sum to 0. What is left over was rounded off a p near 1, and is put back.
    gap = p - q - q * (p - q).sum(1, keepdim=True)
    return gap.cumsum(1).square().sum(1)


def _class_distance_weighted(batch: Batch, exp: float) -> Tensor:
    """The formula: ``-sum_j abs(j - y) ** exp * log(1 - p[j])``."""
    return -times(batch.rows(Distances(exp)), log_one_minus_softmax(batch.logits)).sum(1)


def _weighted_kappa(batch: Batch, M: Tensor) -> Tensor:
    """The formula: the batch's expected cost, over that of its mean prediction."""
    p, costs = softmax(batch.logits), batch.rows(M)
    if batch.ignored is not None:
        p, costs = (x.masked_fill(batch.ignored.unsqueeze(1), 0) for x in (p, costs))
    examples = [0, *range(2, p.ndim)]
    observed = batch.reduce((costs * p).sum(1), "mean")
    n = batch.count()
    by_chance = (costs.sum(examples) / n * (p.sum(examples) / n)).sum()
    # With no label, or one grade predicted with certainty, this is 0 / 0 and counts as 0.
    undefined = by_chance < torch.finfo(p.dtype).tiny ** 0.5
    return observed / by_chance.masked_fill(undefined, torch.inf)


def squared_emd_loss(
    logits: Tensor, target: Tensor, reduction: str = "mean", *, ignore_index: int = -100
) -> Tensor:
    r"""The squared earth mover's distance (Hou et al., 2016), or ranked probability score.

    .. math:: \sum_k \Big( \sum_{j \le k} (p_j - q_j) \Big)^2

    Args:
        logits: Shape ``(N, C, ...)``. A logit of ``-inf`` masks its class.
        target: Integer labels ``(N, ...)`` or ``(N, 1, ...)``, or probabilities ``(N, C, ...)``.
        reduction: ``"none"``, ``"sum"`` or ``"mean"`` (over the labels not ignored).
        ignore_index: A label that adds nothing to the loss or the gradient.

    Example:
        >>> squared_emd_loss(20 * torch.eye(3)[:2], torch.tensor([2, 2]), "none")
        tensor([2., 1.])
    """
    batch = Batch(logits, target, ignore_index)
    return _fast.squared_emd(batch, _squared_emd, _checks.reduction(reduction))


def class_distance_weighted_loss(
    logits: Tensor,
    target: Tensor,
    exp: float = 2,
    reduction: str = "mean",
    *,
    ignore_index: int = -100,
) -> Tensor:
    r"""Class-distance-weighted cross-entropy (Polat et al., 2022).

    .. math:: -\sum_{j \ne y} |j - y|^{\mathrm{exp}} \log (1 - p_j)

    Args:
        logits: Shape ``(N, C, ...)``. A logit of ``-inf`` masks its class.
        target: Integer labels ``(N, ...)`` or ``(N, 1, ...)``, or probabilities ``(N, C, ...)``.
        exp: The exponent of the distances, which are not normalised. The paper calls it alpha.
        reduction: ``"none"``, ``"sum"`` or ``"mean"`` (over the labels not ignored).
        ignore_index: A label that adds nothing to the loss or the gradient.

    Example:
        >>> class_distance_weighted_loss(torch.zeros(2, 3), torch.tensor([0, 1]), 2, "none")
        tensor([2.0273, 0.8109])
    """
    batch = Batch(logits, target, ignore_index)
    losses = _class_distance_weighted(batch.transposed(), _checks.number(exp, "exp"))
    return batch.reduce(losses.view_as(batch.raw[:, 0]), _checks.reduction(reduction))


def weighted_kappa_loss(
    logits: Tensor, target: Tensor, M: ArrayLike, *, ignore_index: int = -100
) -> Tensor:
    r"""One minus the weighted kappa of the batch (de la Torre et al., 2018).

    .. math:: \frac{\sum_n \sum_j M[y_n, j] \, p_{nj}}{\sum_n \sum_j M[y_n, j] \, \bar p_j}

    where :math:`\bar p` is the batch's mean prediction. The paper minimises the logarithm of this.

    The loss belongs to the batch, so it has no ``reduction``, and the losses of two half batches
    do not average to that of the whole. A batch with a single grade gives no gradient.

    Args:
        logits: Shape ``(N, C, ...)``. A logit of ``-inf`` masks its class.
        target: Integer labels ``(N, ...)`` or ``(N, 1, ...)``, or probabilities ``(N, C, ...)``.
        M: Costs of at least 0, rows being truth. ``distance_matrix(C, 2)`` gives quadratic kappa.
        ignore_index: A label that adds nothing to the loss or the gradient.

    Example:
        >>> weighted_kappa_loss(torch.zeros(2, 2), torch.tensor([0, 1]), [[0, 1], [1, 0]])
        tensor(1.)
    """
    batch = Batch(logits, target, ignore_index)
    return _weighted_kappa(batch.transposed(), batch.table(M, "M", _check_disagreement))


def _check_disagreement(M: Any, name: str = "M", in_forward: bool = False) -> Tensor:
    costs = _checks.matrix(M, name, in_forward=in_forward)
    _checks.refuse(costs < 0, costs, name, "kappa needs costs of at least 0", in_forward=in_forward)
    return costs


class SquaredEMDLoss(Loss):
    """Holds the settings of :func:`squared_emd_loss`."""

    def __init__(self, reduction: str = "mean", *, ignore_index: int = -100) -> None:
        super().__init__(reduction=reduction, ignore_index=ignore_index)

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        return squared_emd_loss(logits, target, self.reduction, ignore_index=self.ignore_index)


class ClassDistanceWeightedLoss(Loss):
    """Holds the settings of :func:`class_distance_weighted_loss` for ``n_classes`` grades."""

    _settings = Loss._settings | {
        "n_classes": partial(_checks.integer, name="n_classes", low=2),
        "exp": partial(_checks.number, name="exp"),
    }
    n_classes: int
    exp: float

    def __init__(
        self, n_classes: int, exp: float = 2, reduction: str = "mean", *, ignore_index: int = -100
    ) -> None:
        super().__init__(
            n_classes=n_classes, exp=exp, reduction=reduction, ignore_index=ignore_index
        )

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        self._fits(logits, target)
        return class_distance_weighted_loss(
            logits, target, self.exp, self.reduction, ignore_index=self.ignore_index
        )


class WeightedKappaLoss(Loss):
    """Holds the settings of :func:`weighted_kappa_loss`."""

    _settings = Loss._settings | {"M": _check_disagreement}
    _tables = ("M",)
    M: Any

    def __init__(self, M: ArrayLike, *, ignore_index: int = -100) -> None:
        super().__init__(M=M, ignore_index=ignore_index)

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        M = self._table("M", logits)
        return weighted_kappa_loss(logits, target, M, ignore_index=self.ignore_index)
