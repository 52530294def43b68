"""A base loss with the expected cost added as a regulariser. The textbook version:

>>> z, y = torch.randn(8, 5, dtype=torch.float64), torch.arange(8) % 5  # logits and labels
>>> M = torch.rand(5, 5)
>>> loss = torch.nn.functional.cross_entropy(z, y) + 10 * (M[y] * z.softmax(1)).sum(1).mean()
>>> torch.testing.assert_close(cost_sensitive_regularized_loss(z, y, M, lambd=10), loss)
"""

import inspect
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor

from . import _checks, _fast
from ._batch import Batch, Formula, Matrix
from ._checks import ArrayLike
from ._numerics import log
from .cost import _check_normalization, _cost, _cost_matrix, _CostLoss
from .focal import _focal
from .smoothing import _cross_entropy, _gaussian_target


def _regularized(
    batch: Batch, M: Matrix, normalization: str | None, base: "_Base", lambd: float
) -> Tensor:
    """The formula: the base loss plus ``lambd`` times the expected cost, for each label."""
    given = _for_base(batch, normalization)
    if base.bell:
        base_loss = _cross_entropy(given, base.bell(given))
    else:
        base_loss = _focal(given, None, base.gamma, base.smoothing)
    return base_loss + lambd * _cost(batch, M, normalization)


BaseLoss: TypeAlias = str | Callable[[Tensor, Tensor], Tensor]


class _Base(NamedTuple):
    """Focal loss, or else cross-entropy against a label smoothed evenly or into a bell."""

    gamma: float = 0.0
    smoothing: float = 0.0
    bell: Formula | None = None


_BASES = {
    "ce": _Base(),
    "ls": _Base(smoothing=0.1),
    "gls": _Base(bell=partial(_gaussian_target, std=0.5)),
    "focal_loss": _Base(gamma=2.0),
    "focal": _Base(gamma=2.0),
}


def _for_base(batch: Batch, normalization: str | None) -> Batch:
    """A base loss takes logits, and the logarithms of probabilities are logits."""
    if normalization is not None:
        return batch
    return Batch.checked(log(batch.logits.clamp_min(0)), batch.target, batch.ignored)


def _callers_base(batch: Batch, base: Callable[[Tensor, Tensor], Tensor], reduction: str) -> Tensor:
    """Run a loss of the caller's, which may or may not reduce, and reduce it like the cost."""
    target, ignored = batch.target, batch.ignored
    if ignored is not None:
        target = target.masked_fill(ignored, getattr(base, "ignore_index", -100))
    losses = base(batch.logits, target)
    shape = (batch.raw.shape[0], *batch.raw.shape[2:])
    if not isinstance(losses, Tensor):
        raise TypeError(f"base_loss must return a tensor, got {type(losses).__name__}")
    if losses.shape == shape:
        return batch.reduce(losses, reduction)
    if losses.ndim or reduction == "none":
        raise ValueError(
            f"base_loss returned shape {tuple(losses.shape)}, but reduction={reduction!r} needs "
            f"one loss per label, shape {shape}; give base_loss reduction='none'"
        )
    theirs = _declared_reduction(base) or reduction
    if (theirs == "sum") != (reduction == "sum"):
        raise ValueError(
            f"base_loss has reduction={theirs!r} and the cost has reduction={reduction!r}; "
            "make them agree, or give base_loss reduction='none'"
        )
    # Torch's mean over no label is NaN.
    nothing = batch.reduce(batch.raw.new_ones(shape), "sum") == 0
    return torch.where(nothing, 0, losses)


def _declared_reduction(base: Any) -> str | None:
    """A module's ``reduction``, or the default of a function's argument of that name."""
    if isinstance(base, (FunctionType, partial)) and not torch.compiler.is_compiling():
        argument = inspect.signature(base).parameters.get("reduction")
        return None if argument is None else argument.default
    return getattr(base, "reduction", None)


def _check_base(base_loss: Any) -> BaseLoss:
    if isinstance(base_loss, type):
        raise TypeError(f"base_loss must be a loss, not its class; use {base_loss.__name__}()")
    if callable(base_loss) or (isinstance(base_loss, str) and base_loss in _BASES):
        return base_loss
    raise ValueError(
        f"base_loss must be one of {', '.join(map(repr, _BASES))}, or a loss to be called as "
        f"(logits, target), got {base_loss!r}"
    )


def cost_sensitive_regularized_loss(
    logits: Tensor,
    target: Tensor,
    M: ArrayLike | None = None,
    exp: float = 2,
    normalization: str | None = "softmax",
    reduction: str = "mean",
    base_loss: BaseLoss = "ce",
    lambd: float = 10,
    *,
    ignore_index: int = -100,
) -> Tensor:
    r"""A base loss that keeps training moving, plus the expected cost (Galdran et al., 2020).

    .. math:: \mathrm{base} + \lambda \sum_j M[y, j] \, p_j

    A model trained with it does not report probabilities; see :func:`regularized_minimizer`.

    Args:
        logits: Shape ``(N, C, ...)``. A logit of ``-inf`` masks its class.
        target: Integer labels ``(N, ...)`` or ``(N, 1, ...)``, or probabilities ``(N, C, ...)``.
        M: ``M[y, j]`` is the cost of predicting ``j`` when the label is ``y``: rows are truth.
            It is used as given. Shape ``(N, C, C)`` gives each case a matrix of its own. The
            default is ``distance_matrix(C, exp)``.
        exp: The exponent of the default matrix; unused when ``M`` is given.
        normalization: What makes the cost's :math:`p` of the logits: ``"softmax"``,
            ``"sigmoid"``, or ``None`` if they are probabilities already, in which case the base
            loss gets their logarithm.
        reduction: ``"none"``, ``"sum"`` or ``"mean"`` (over the labels not ignored).
        base_loss: ``"ce"`` (cross-entropy), ``"ls"`` (label smoothing of 0.1), ``"gls"``
            (Gaussian smoothing, std 0.5), ``"focal_loss"`` or ``"focal"`` (gamma 2), or any loss
            called as ``(logits, target)`` that returns one value per label or reduces as this one
            does. Ignored labels reach it as its own ``ignore_index``, or as -100 if it has none.
        lambd: The weight of the cost. Its meaning depends on the scale of ``M``.
        ignore_index: A label that adds nothing to the loss or the gradient.

    Example:
        >>> logits = 10 * torch.eye(3)  # a far miss and a near one, for the label 2
        >>> cost_sensitive_regularized_loss(logits[:2], torch.tensor([2, 2]), reduction="none")
        tensor([19.9993, 12.5003])
    """
    batch = Batch(logits, target, ignore_index)
    costs, normalization = _cost_matrix(batch, M, exp), _check_normalization(normalization)
    lambd, reduction = _checks.number(lambd, "lambd"), _checks.reduction(reduction)
    base_loss = _check_base(base_loss)
    if not isinstance(base_loss, str):
        cost = batch.reduce(_cost(batch, costs, normalization), reduction)
        return _callers_base(_for_base(batch, normalization), base_loss, reduction) + lambd * cost
    base = _BASES[base_loss]
    formula = partial(_regularized, M=costs, normalization=normalization, base=base, lambd=lambd)
    if normalization == "softmax":
        return _fast.regularized(batch, formula, reduction, costs, lambd, *base)
    return batch.reduce(formula(batch), reduction)


class CostSensitiveRegularizedLoss(_CostLoss):
    """Holds the settings of :func:`cost_sensitive_regularized_loss` for ``n_classes`` classes.

    Example:
        >>> criterion = CostSensitiveRegularizedLoss(3, base_loss="gls", lambd=10)
        >>> criterion(torch.tensor([[0.0, 10.0, 0.0]]), torch.tensor([2]))
        tensor(11.3086)
    """

    _settings = _CostLoss._settings | {
        "base_loss": _check_base,
        "lambd": partial(_checks.number, name="lambd"),
    }
    base_loss: BaseLoss
    lambd: float

    def __init__(
        self,
        n_classes: int = 5,
        exp: float = 2,
        normalization: str | None = "softmax",
        reduction: str = "mean",
        base_loss: BaseLoss = "ce",
        lambd: float = 10,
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
            base_loss=base_loss,
            lambd=lambd,
            ignore_index=ignore_index,
        )

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        settings = self._cost_settings(logits, target)
        return cost_sensitive_regularized_loss(
            logits, target, *settings, self.base_loss, self.lambd, ignore_index=self.ignore_index
        )
