"""The focal and regularised losses of hard labels, with their gradients: one softmax, no one-hot.

A number per label has the shape ``(N, 1, ...)`` here, so that it broadcasts over the classes.
With ``careful=False``, a label whose probability underflows gives a loss that is not finite.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from . import _checks, _fast
from ._batch import Batch
from ._fused import Parts


class Base(NamedTuple):
    """Focal loss, or else cross-entropy against a label smoothed evenly or into a bell."""

    gamma: float = 0.0
    smoothing: float = 0.0
    bell: Callable[[Batch], Tensor] | None = None


def focal(batch: Batch, careful: bool, alpha: Tensor | None, gamma: float) -> Parts:
    """Focal loss, whose gradient is that of cross-entropy times a slope."""
    y = batch.target.unsqueeze(1)
    p = _fast.over_classes(torch.softmax, batch.raw)
    miss, odds, nll, finite = _take_label(p, y, batch.raw, careful)
    losses, slope = _focus(miss, odds, nll, gamma) if gamma else (nll, None)
    direction = p.scatter_(1, y, miss.neg_())  # p - onehot
    if not finite and batch.ignored is not None:  # an ignored row may be NaN padding
        direction.masked_fill_(batch.ignored.unsqueeze(1), 0)
    if alpha is not None:
        weight = alpha.take(y)
        losses = losses * weight
        if not finite:
            losses.masked_fill_(weight == 0, 0)
        slope = weight if slope is None else slope.mul_(weight)
    return losses, direction, slope, nll


def regularized(batch: Batch, careful: bool, base: Base, M: Tensor, lambd: float) -> Parts:
    """``base + lambd * cost``."""
    tensors = batch.raw, batch.target, batch.ignored, base.bell(batch) if base.bell else None
    if not _fast.needs_blocks(batch.raw):
        return _regularized(careful, base, M, lambd, *tensors, None)
    gradient = batch.raw.new_empty(batch.raw.shape)
    block = partial(_regularized, careful, base, M, lambd)
    losses = [block(*rows)[0] for rows in _fast.blocks(*tensors, gradient)]
    return torch.cat(losses), gradient, None, None


def _regularized(
    careful: bool,
    base: Base,
    M: Tensor,
    lambd: float,
    logits: Tensor,
    labels: Tensor,
    ignored: Tensor | None,
    bell: Tensor | None,
    out: Tensor | None,
) -> Parts:
    """``d/dz_j = p_j (slope + lambd (M[y, j] - cost)) - q_j``, for the classes but the label."""
    y = labels.unsqueeze(1)
    # costs is M[y], laid out like the probabilities, as mixing two layouts is slow.
    if _fast.batch_last(logits):
        p, costs = logits.t().softmax(0).t(), M.t().index_select(1, labels).t()
    elif labels.ndim == 1:
        p, costs = torch.softmax(logits, 1, out=out), M.index_select(0, labels)
    else:
        p, costs = torch.softmax(logits, 1, out=out), M.t().contiguous()
        costs = costs.index_select(1, labels.flatten()).view(-1, *labels.shape).transpose(0, 1)
    cost = (costs * p).sum(1, True)
    miss, odds, nll, finite = _take_label(p, y, logits, careful)

    costs.sub_(cost)  # a pass of its own, or large costs would round away the pull of the base
    if base.gamma:
        losses, slope = _focus(miss, odds, nll, base.gamma)
        gradient = p.mul_(torch.add(slope, costs, alpha=lambd, out=costs))
    else:
        losses, gradient = nll, p.addcmul_(p, costs, value=lambd)
    if bell is not None:
        losses = _smooth_into_bell(logits, y, bell, gradient)
    elif base.smoothing:
        losses = _smooth_evenly(logits, y, base.smoothing, nll, gradient)
    gradient.scatter_(1, y, gradient.sum(1, True).neg_())  # as it sums to 0
    if not finite and ignored is not None:
        gradient.masked_fill_(ignored.unsqueeze(1), 0)
    return losses.add_(cost, alpha=lambd), gradient, None, None


def _take_label(
    p: Tensor, y: Tensor, logits: Tensor, careful: bool
) -> tuple[Tensor, Tensor, Tensor, bool]:
    """Set the label's probability in ``p`` to 0, so that ``1 - p`` is a sum and keeps its digits.

    Returns that ``1 - p``, the odds against the label, ``-log p``, and whether to take all as
    finite.
    """
    own = p.gather(1, y)
    miss = p.scatter_(1, y, torch.zeros_like(own)).sum(1, True)  # quicker than scattering a number
    odds = miss / own
    nll = odds.log1p()
    if not careful or _checks.peek(nll, lambda nll: nll.max().item() < math.inf):
        return miss, odds, nll, True
    return miss, odds, nll.where(nll.isfinite(), -logits.log_softmax(1).gather(1, y)), False


def _focus(miss: Tensor, odds: Tensor, nll: Tensor, gamma: float) -> tuple[Tensor, Tensor]:
    """Focal loss and its slope with respect to the cross-entropy."""
    factor = miss.pow(gamma)
    losses = factor * nll
    # NaN is inf / inf for a masked label, whose slope is 1, or 0 / 0 where there is no gradient.
    return losses, factor.addcdiv_(losses, odds, value=gamma).nan_to_num_(1.0)


def _smooth_into_bell(logits: Tensor, y: Tensor, q: Tensor, gradient: Tensor) -> Tensor:
    """Subtract ``q`` from ``gradient`` but for the label, and return the cross-entropy."""
    gradient.sub_(q).scatter_(1, y, 0.0)
    log_p = _fast.over_classes(torch.log_softmax, logits)
    return log_p.mul_(q).nansum(1, True).neg_()  # a masked class gives 0 * -inf


def _smooth_evenly(
    logits: Tensor, y: Tensor, smoothing: float, nll: Tensor, gradient: Tensor
) -> Tensor:
    """The same for label smoothing, whose ``q`` need not be built."""
    share, masked = _fast.even_share(logits, smoothing)
    gradient.sub_(share).scatter_(1, y, 0.0)
    log_p = _fast.over_classes(torch.log_softmax, logits)
    if masked is not None:
        gradient.masked_fill_(masked, 0)
        log_p.masked_fill_(masked, 0)
    return nll.mul_(1 - smoothing).sub_(log_p.mul_(share).sum(1, True))
