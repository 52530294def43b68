"""CORN: grades as a chain of questions, "given at least grade k, is it higher still?".

The textbook version:

>>> z, y = torch.randn(8, 4, dtype=torch.float64), torch.arange(8) % 5  # logits and 5 grades
>>> asked, higher = torch.arange(4) <= y[:, None], torch.arange(4) < y[:, None]
>>> p = torch.where(higher, z, -z).sigmoid()
>>> torch.testing.assert_close(corn_loss(z, y), (asked * -p.log()).sum(1).mean())
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from . import _checks, _labelled
from ._batch import Batch
from ._checks import ArrayLike
from ._module import Loss


def _corn(batch: Batch) -> Tensor:
    """The formula: ``-log P(grade y)`` for each label ``y``."""
    losses = batch.expect(-_log_probabilities(batch.logits))
    # A question that was not asked is not in the loss, but a NaN there would spoil the gradient.
    return losses + torch.where(batch.logits.isnan().any(1), torch.nan, 0)


def _log_probabilities(logits: Tensor) -> Tensor:
    """Grade ``k`` means a yes to every question before ``k`` and a no to question ``k``."""
    certain = torch.zeros_like(logits[:, :1])
    reach = torch.cat([certain, F.logsigmoid(logits).cumsum(1)], 1)
    stop = torch.cat([F.logsigmoid(-logits), certain], 1)
    return reach + stop


def corn_loss(
    logits: Tensor, target: Tensor, reduction: str = "mean", *, ignore_index: int = -100
) -> Tensor:
    r"""Conditional ordinal regression (Shi et al., 2023), on ``C - 1`` logits for ``C`` grades.

    .. math:: -\sum_{k < y} \log \sigma(z_k) - \log \sigma(-z_y)

    The top grade has no last term. This is the cross-entropy of :func:`corn_probabilities`. The
    mean is over labels, where the paper's is over the questions asked.

    Args:
        logits: Shape ``(N, C - 1, ...)``; logit ``k`` is for P(grade > k | grade >= k). A logit
            of ``-inf`` masks every grade above ``k``.
        target: Integer labels ``(N, ...)`` or ``(N, 1, ...)``, or probabilities ``(N, C, ...)``.
        reduction: ``"none"``, ``"sum"`` or ``"mean"`` (over the labels not ignored).
        ignore_index: A label that adds nothing to the loss or the gradient.

    Example:
        >>> corn_loss(torch.zeros(3, 2), torch.tensor([0, 1, 2]), "none")
        tensor([0.6931, 1.3863, 1.3863])
    """
    batch = Batch(logits, target, ignore_index, extra_classes=1)
    return batch.reduce(_corn(batch), _checks.reduction(reduction))


def corn_probabilities(logits: ArrayLike) -> Tensor:
    """The probability of each grade, ``(N, C, ...)``, from CORN logits ``(N, C - 1, ...)``.

    Example:
        >>> corn_probabilities([[0.0, 0.0]])
        tensor([[0.5000, 0.2500, 0.2500]])
    """
    return _log_probabilities(_check_logits(logits)).exp()


def corn_decision(logits: ArrayLike) -> Tensor:
    """The paper's decision, which is the median grade: how many P(grade > k) exceed one half.

    Example:
        >>> corn_decision([[2.0, -1.0], [2.0, 3.0]])
        tensor([1, 2])
    """
    return (_check_logits(logits).sigmoid().cumprod(1) > 0.5).sum(1)


def _check_logits(logits: ArrayLike) -> Tensor:
    z = _checks.floats(_labelled.by_class(logits, "logits"), "logits")
    z = z.to(_checks.result_dtype(logits))
    if z.ndim < 2 or z.shape[1] == 0:
        raise ValueError(f"logits must have shape (N, C - 1, ...), got {tuple(z.shape)}")
    _checks.refuse(z.isnan(), z, "logits", "a logit must be a number", in_forward=True)
    return z


class CORNLoss(Loss):
    """Holds the settings of :func:`corn_loss`. The model needs ``C - 1`` outputs."""

    def __init__(self, reduction: str = "mean", *, ignore_index: int = -100) -> None:
        super().__init__(reduction=reduction, ignore_index=ignore_index)

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        return corn_loss(logits, target, self.reduction, ignore_index=self.ignore_index)
