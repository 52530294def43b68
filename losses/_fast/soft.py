"""The fast paths of focal loss where every class has a term: soft, smoothed and binary targets."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from .. import _checks
from .._batch import Batch, Formula
from .._numerics import times, without_plus_infinity
from . import layout
from .fused import differentiable


def focal(
    batch: Batch,
    plain: Formula,
    alpha: Tensor | None,
    gamma: float,
    smoothing: float,
) -> Tensor:
    """``plain(batch)`` for focal loss against a soft or smoothed target."""
    # Backward reads these again: alpha may be edited by then, and a teacher's probabilities from
    # inference mode cannot be saved.
    weights = None if alpha is None else batch.per_class(alpha).clone()
    target = batch.target.clone() if batch.target.is_inference() else batch.target
    return _Focal.apply(batch.logits, target, weights, (plain, gamma, smoothing))


class _Terms:
    """Each class's term of focal loss, which is ``factor * nll``, for a block of rows.

    Attributes:
        p: The probabilities.
        miss: ``1 - p``, which for the ``top`` class is a sum, so that it keeps its digits.
        nll: ``-log p``.
        factor: ``q * alpha * miss ** gamma``.
    """

    def __init__(
        self,
        alpha: Tensor | None,
        gamma: float,
        smoothing: float,
        raw: Tensor,
        target: Tensor,
        top: Tensor,
    ) -> None:
        self.gamma, self.top = gamma, top
        logits = without_plus_infinity(raw)
        self.p = p = layout.over_classes(torch.softmax, logits)
        p_top = p.gather(1, top)
        self.rest = p.scatter_(1, top, 0.0).sum(1, True)
        self.miss = (1 - p.scatter_(1, top, p_top)).scatter_(1, top, self.rest)
        self.nll = layout.over_classes(torch.log_softmax, logits).neg_()
        self.nll.scatter_(1, top, (self.rest / p_top).log1p_())
        factor = _power(self.miss, gamma)
        if alpha is not None:
            factor.mul_(alpha)
        self.factor = _times_target(factor, raw, target, smoothing)

    def losses(self) -> Tensor:
        # nansum drops the 0 * inf of a masked class; 0 * rest brings back the NaN of a bad logit.
        return self.factor.mul_(self.nll).nansum(1).add_(self.rest.squeeze(1), alpha=0)

    def gradient(self) -> Tensor:
        ratio = self.nll.mul_(self.p).div_(self.miss).nan_to_num_(0.0)
        slopes = self.factor.addcmul_(self.factor, ratio, value=self.gamma)
        gradient = self.p.mul_(slopes.sum(1, True)).sub_(slopes).scatter_(1, self.top, 0.0)
        return gradient.scatter_(1, self.top, gradient.sum(1, True).neg_())  # as it sums to 0


def _power(miss: Tensor, gamma: float) -> Tensor:
    """``miss ** gamma``. On a CPU, ``pow`` is quick for these few exponents alone."""
    return miss.pow(gamma) if gamma in (0, 0.5, 1, 2, 3) else miss.log().mul_(gamma).exp_()


def even_share(logits: Tensor, smoothing: float) -> tuple[Tensor | float, Tensor | None]:
    """What smoothing gives each class not masked, and which are masked; None if known that none."""
    if _checks.peek(logits, lambda logits: logits.amin().item() > -math.inf):
        return smoothing / logits.shape[1], None
    masked = logits.isneginf()
    return smoothing / (logits.shape[1] - masked.sum(1, keepdim=True, dtype=logits.dtype)), masked


def _times_target(values: Tensor, logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """Multiply ``values`` in place by the smoothed target, without building that."""
    if smoothing == 0:
        return values.mul_(target)
    y = None if target.is_floating_point() else target.unsqueeze(1)
    own = (values * target if y is None else values.gather(1, y)).mul_(1 - smoothing)
    share, masked = even_share(logits, smoothing)
    values.mul_(share)
    if masked is not None:
        values.masked_fill_(masked, 0)
    return values.add_(own) if y is None else values.scatter_add_(1, y, own)


class _Focal(torch.autograd.Function):
    """Keeps the logits alone, and works the terms out again on the way back."""

    @staticmethod
    def forward(
        ctx: Any, logits: Tensor, target: Tensor, alpha: Tensor | None, call: tuple[Any, ...]
    ) -> Tensor:
        ctx.plain, ctx.gamma, ctx.smoothing = call
        top = logits.max(1, True).indices
        ctx.save_for_backward(logits, target, top, alpha)
        terms = partial(_Terms, alpha, ctx.gamma, ctx.smoothing)
        losses = torch.cat([terms(*rows).losses() for rows in layout.blocks(logits, target, top)])
        # The NaN that marks a bad soft target would be lost in nansum.
        return losses.add_(target[:, 0], alpha=0) if target.is_floating_point() else losses

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        logits, target, top, alpha = ctx.saved_tensors
        if torch.is_grad_enabled():  # create_graph=True
            again = differentiable(
                lambda z: ctx.plain(Batch.checked(z, target, None)), logits, grad
            )
            return again, None, None, None
        gradient = torch.empty_like(logits)
        for *rows, out in layout.blocks(logits, target, top, gradient):
            out.copy_(_Terms(alpha, ctx.gamma, ctx.smoothing, *rows).gradient())
        return layout.scaled(gradient, grad.unsqueeze(1), saved=False), None, None, None


def binary_focal(
    logits: Tensor,
    plain: Callable[[Tensor], Tensor],
    q: Tensor,
    weights: tuple[Tensor | float, Tensor | float],
    gamma: float,
) -> Tensor:
    """``plain(logits)``, which is focal loss with these ``weights`` on a yes and on a no."""

    def side(wrong: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        """The loss and its gradient, given the logit of the wrong answer, which is overwritten."""
        right = wrong.neg()
        nll, miss = F.logsigmoid(right).neg_(), wrong.sigmoid_()
        factor = _power(miss, gamma).mul_(weight)
        slope = miss.add_(right.sigmoid_().mul_(nll).nan_to_num_(0.0), alpha=gamma)
        return times(factor, nll), slope.mul_(factor)

    z, (yes, no) = logits.detach(), weights
    if _checks.peek(q, lambda q: q.frac().amax().item() == 0):  # each label has only one side
        sign = torch.rsub(q, 1, alpha=2)  # 1 - 2q
        weight = torch.lerp(q.new_ones(()) * no, q.new_ones(()) * yes, q)
        losses, slope = side(z * sign, weight)
        return _Known.apply(logits, (losses, slope.mul_(sign), plain))
    (loss_yes, up), (loss_no, down) = side(-z, yes * q), side(z.clone(), no * (1 - q))
    return _Known.apply(logits, (loss_yes.add_(loss_no), down.sub_(up), plain))


class _Known(torch.autograd.Function):
    """Puts losses whose gradient is known into the graph."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, known: tuple[Any, ...]) -> Tensor:
        losses, gradient, ctx.plain = known
        ctx.save_for_backward(logits, gradient)
        return losses

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        logits, gradient = ctx.saved_tensors
        if torch.is_grad_enabled():  # create_graph=True
            return differentiable(ctx.plain, logits, grad), None
        return gradient * grad, None
