"""Torch's softmax, logarithm and product, in forms that keep their digits at the extremes.

Each does what its name says, along axis 1, so a formula can be read without looking in here.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from . import _checks


def log_softmax(logits: Tensor) -> Tensor:
    """``log p``, with a value and gradient that stay exact as ``p`` nears 1.

    Torch adds the other classes to the top class's 1, which in float32 rounds them away beyond a
    gap of 17. Here they are summed on their own and passed to ``log1p``.
    """
    gaps, top = minus_top(logits)
    return gaps - gaps.scatter(1, top, -math.inf).exp().sum(1, keepdim=True).log1p()


def label_log_softmax(logits: Tensor, labels: Tensor) -> Tensor:
    """The label's entry of `log_softmax`, without the work on the others.

    It is the log-sigmoid of the label's log odds, which are exact at both extremes.
    """
    logits, labels = without_plus_infinity(logits), labels.unsqueeze(1)
    others = logits.scatter(1, labels, -math.inf)
    shift = others.detach().amax(1, keepdim=True).nan_to_num(neginf=0)
    rest = others.sub_(shift).exp_().sum(1, keepdim=True)
    return F.logsigmoid(logits.gather(1, labels) - shift - log(rest)).squeeze(1)


def softmax(logits: Tensor) -> Tensor:
    """``p``, with a gradient that stays exact as ``p`` nears 1.

    Torch's rounds the top class's entry away. The entries should sum to 0, so their sum is that
    error, and the backward pass of the ``log_softmax`` here takes it off again.
    """
    return without_plus_infinity(logits).log_softmax(1).softmax(1)


def log_one_minus_softmax(logits: Tensor) -> Tensor:
    """``log(1 - p)``, finite however far the top class leads.

    Only a class above one half needs care: its ``1 - p`` is the sum of the others.
    """
    p = logits.softmax(1)
    above_half = p.detach().round()
    minus_others = p * (above_half - 1)
    rest = -minus_others.sum(1, keepdim=True)
    if _checks.peek(rest, lambda rest: (rest > 1e-15).all().item()):
        return minus_others.log1p().addcmul(above_half, rest.log())
    # That sum may have underflowed, so take it among logarithms, which is slower.
    top = logits.argmax(1, keepdim=True)
    log_others = log_softmax(logits).scatter(1, top, -math.inf)
    return torch.log1p(-log_others.exp()).scatter(1, top, logsumexp(log_others, 1).unsqueeze(1))


def minus_top(logits: Tensor) -> tuple[Tensor, Tensor]:
    """Each logit minus the largest, which becomes 0 even if it is ``inf``; and which that is."""
    top = logits.detach().max(1, keepdim=True).indices  # quicker than argmax on a CPU
    return (logits - logits.gather(1, top)).scatter(1, top, 0.0), top


def without_plus_infinity(logits: Tensor) -> Tensor:
    """Logits with the same softmax and no ``inf``, of which torch's softmax would make NaN."""
    below = _checks.peek(logits, lambda z: not z.numel() or z.amax().item() < math.inf)
    return logits if below else minus_top(logits)[0]


def times(weight: Tensor, values: Tensor) -> Tensor:
    """``weight * values``, where a weight of 0 cancels an infinity and no derivative is NaN."""
    if _checks.peek(values, lambda values: math.isfinite(values.sum().item())):
        return weight * values
    infinite = values.isinf()
    infinities = values.masked_fill(~infinite | (weight == 0), 0)
    return weight * values.masked_fill(infinite, 0) + weight.detach() * infinities


def log(probs: Tensor) -> Tensor:
    """``log``, whose gradient at 0 is 0 and not NaN: the class is masked."""
    zero = probs == 0
    return probs.masked_fill(zero, 1).log().masked_fill(zero, -math.inf)


def logsumexp(values: Tensor, dim: int) -> Tensor:
    """``logsumexp``, with finite derivatives where every term is ``-inf``."""
    shift = values.detach().amax(dim, keepdim=True).nan_to_num(neginf=0)
    return log((values - shift).exp().sum(dim)) + shift.squeeze(dim)
