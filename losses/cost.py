"""The expected cost of a prediction, under a matrix of the price of each mistake.

The textbook version:

>>> z, y = torch.randn(8, 5, dtype=torch.float64), torch.arange(8) % 5  # logits and labels
>>> M = torch.rand(5, 5)
>>> torch.testing.assert_close(cost_sensitive_loss(z, y, M), (M[y] * z.softmax(1)).sum(1).mean())
"""

from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from . import _checks, _fast
from ._batch import Batch, Distances, Matrix
from ._checks import ArrayLike
from ._module import Loss
from ._numerics import softmax


def _cost(batch: Batch, M: Matrix, normalization: str | None) -> Tensor:
    """The formula: ``sum_j M[y, j] * p[j]`` for each label ``y``."""
    p = _probabilities(batch.logits, normalization)
    return (batch.rows(M) * p).sum(1)


def _probabilities(logits: Tensor, normalization: str | None) -> Tensor:
    if normalization == "softmax":
        return softmax(logits)
    if normalization == "sigmoid":
        return F.logsigmoid(logits).exp()  # unlike sigmoid, keeps its gradient near 1
    rule = "normalization=None needs probabilities from 0 to 1; for logits use 'softmax'"
    bad = (logits < -_checks.ROUNDING) | (logits > 1 + _checks.ROUNDING)
    _checks.refuse(bad, logits, "logits", rule, in_forward=True)
    return logits.masked_fill(bad, torch.nan)  # where they could not be read, the loss shows it


def distance_matrix(n_classes: int, exp: float = 1, *, normalize: bool = True) -> Tensor:
    """The default cost matrix, ``abs(i - j) ** exp``: far misses cost more than near ones.

    Args:
        n_classes: The number of grades, at most 10,000.
        exp: 1 for linear costs, 2 for quadratic; 0 charges every mistake the same.
        normalize: Divide by the largest entry, so that the worst mistake costs 1.

    Example:
        >>> distance_matrix(3, exp=2)
        tensor([[0.0000, 0.2500, 1.0000],
                [0.2500, 0.0000, 0.2500],
                [1.0000, 0.2500, 0.0000]])
    """
    n_classes = _checks.integer(n_classes, "n_classes", low=2)
    M = _distances(n_classes, exp, normalize).matrix(n_classes).to(torch.get_default_dtype())
    _checks.refuse(M.isinf(), M, "M", f"costs must be finite; lower exp={exp} or normalize")
    return M


def default_costs(n_classes: int, exp: float = 2) -> np.ndarray:
    """``distance_matrix(n_classes, exp)`` in float64, as the lab and the widgets use it."""
    return _distances(n_classes, exp, normalize=True).matrix(n_classes).numpy()


def _distances(n_classes: int, exp: float, normalize: bool) -> Distances:
    return Distances(_checks.number(exp, "exp"), n_classes - 1 if normalize else 1)


def _cost_matrix(batch: Batch, M: ArrayLike | None, exp: float) -> Matrix:
    """The caller's matrix, or else the default."""
    if M is None:
        return _distances(batch.n_classes, exp, normalize=True)
    return batch.table(M, "M", _checks.costs)


def _check_normalization(normalization: Any) -> str | None:
    return _checks.choice(normalization, "normalization", ("softmax", "sigmoid", None))


def cost_sensitive_loss(
    logits: Tensor,
    target: Tensor,
    M: ArrayLike | None = None,
    exp: float = 1,
    normalization: str | None = "softmax",
    reduction: str = "mean",
    *,
    ignore_index: int = -100,
) -> Tensor:
    r"""The cost to be expected if a class were drawn from the prediction (Galdran et al., 2020).

    .. math:: \sum_j M[y, j] \, p_j

    Its gradient vanishes when the model is confidently wrong, so on its own it trains badly; see
    :func:`cost_sensitive_regularized_loss`.

    Args:
        logits: Shape ``(N, C, ...)``. A logit of ``-inf`` masks its class.
        target: Integer labels ``(N, ...)`` or ``(N, 1, ...)``, or probabilities ``(N, C, ...)``.
        M: ``M[y, j]`` is the cost of predicting ``j`` when the label is ``y``: rows are truth.
            It is used as given. Shape ``(N, C, C)`` gives each case a matrix of its own. The
            default is ``distance_matrix(C, exp)``.
        exp: The exponent of the default matrix; unused when ``M`` is given.
        normalization: What makes :math:`p` of the logits: ``"softmax"``, ``"sigmoid"``, or
            ``None`` if they are probabilities already.
        reduction: ``"none"``, ``"sum"`` or ``"mean"`` (over the labels not ignored).
        ignore_index: A label that adds nothing to the loss or the gradient.

    Example:
        >>> logits = 10 * torch.eye(3)  # sure of class 0, of class 1, of class 2
        >>> cost_sensitive_loss(logits[:2], torch.tensor([2, 2]), reduction="none")
        tensor([0.9999, 0.5000])
    """
    batch = Batch(logits, target, ignore_index)
    costs, reduction = _cost_matrix(batch, M, exp), _checks.reduction(reduction)
    formula = partial(_cost, M=costs, normalization=_check_normalization(normalization))
    if normalization == "softmax":
        return _fast.cost(batch, formula, reduction, costs)
    return batch.reduce(formula(batch), reduction)


class _CostLoss(Loss):
    """A loss with a cost matrix that defaults to the distances between grades."""

    _settings = Loss._settings | {
        "n_classes": partial(_checks.integer, name="n_classes", low=2),
        "exp": partial(_checks.number, name="exp"),
        "normalization": _check_normalization,
        "M": _checks.costs,
    }
    _tables = ("M",)
    _fixed = ("n_classes", "exp")
    n_classes: int
    exp: float
    normalization: str | None
    M: Any

    def __init__(self, M: ArrayLike | None, **settings: Any) -> None:
        super().__init__(**settings)
        self._shown.remove("exp")  # it says nothing about a matrix that the caller gave
        if M is None and self.n_classes > _checks.MOST_CLASSES:
            self.register_buffer("M", None, persistent=False)
        else:
            self.M = default_costs(self.n_classes, self.exp) if M is None else M

    def _cost_settings(self, logits: Tensor, target: Tensor) -> tuple[Any, float, str | None, str]:
        """The arguments that both functions take after the target."""
        M = self._table("M", logits)
        if M is None:
            self._fits(logits, target)
        return M, self.exp, self.normalization, self.reduction


class CostSensitiveLoss(_CostLoss):
    """Holds the settings of :func:`cost_sensitive_loss` for ``n_classes`` classes.

    The default matrix is kept as ``M``. Past 10,000 classes ``M`` is None, and each call works out
    only the distances that it needs.

    Example:
        >>> criterion = CostSensitiveLoss(3)
        >>> criterion.M = [[0, 0, 0], [0, 0, 0], [1, 0, 0]]  # only calling a 2 a 0 costs anything
        >>> criterion(torch.tensor([[10.0, 0.0, 0.0]]), torch.tensor([2]))
        tensor(0.9999)
    """

    def __init__(
        self,
        n_classes: int,
        exp: float = 1,
        normalization: str | None = "softmax",
        reduction: str = "mean",
        *,
        M: ArrayLike | None = None,
        ignore_index: int = -100,
    ) -> None:
        super().__init__(
            M,
            n_classes=n_classes,
            exp=exp,
            normalization=normalization,
            reduction=reduction,
            ignore_index=ignore_index,
        )

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        settings = self._cost_settings(logits, target)
        return cost_sensitive_loss(logits, target, *settings, ignore_index=self.ignore_index)
