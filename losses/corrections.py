"""Cross-entropy corrected for what is known about the labels: their shares, or their noise.

The textbook version:

>>> z, y = torch.randn(8, 5, dtype=torch.float64), torch.arange(8) % 5  # logits and labels
>>> prior, T = torch.arange(1.0, 6) / 15, torch.randn(5, 5, dtype=torch.float64).softmax(1)
>>> adjusted, noisy = (z + prior.log()).softmax(1)[range(8), y], (z.softmax(1) @ T)[range(8), y]
>>> torch.testing.assert_close(logit_adjusted_loss(z, y, prior), -adjusted.log().mean())
>>> torch.testing.assert_close(forward_corrected_loss(z, y, T), -noisy.log().mean())
"""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor

from . import _checks
from ._batch import Batch
from ._checks import ArrayLike
from ._module import Loss
from ._numerics import label_log_softmax, log, log_softmax, without_plus_infinity


def _logit_adjusted(batch: Batch, prior: Tensor, tau: float) -> Tensor:
    """The formula: ``-log softmax(z + tau * log prior)[y]``."""
    logits = without_plus_infinity(batch.logits)
    logits = logits - logits.detach().amax(1, keepdim=True)  # or large ones would round the sum
    if tau:
        logits = logits + batch.per_class(tau * log(prior / prior.sum()))
    if batch.hard:
        return -label_log_softmax(logits, batch.target)
    return batch.expect(-log_softmax(logits))


def _forward_corrected(batch: Batch, T: Tensor) -> Tensor:
    """The formula: ``-log sum_i p[i] * T[i, y]``."""
    log_p = log_softmax(batch.logits)
    if batch.hard:
        return -_log_dot(log_p, batch.rows(T.T))
    return batch.expect(-_log_dot(log_p.unsqueeze(2), T.view(*T.shape, *[1] * (log_p.ndim - 2))))


def _log_dot(log_p: Tensor, weights: Tensor) -> Tensor:
    """``log sum_i p_i weights_i``, where ``p`` may underflow and a weight of 0 has a gradient."""
    shift = torch.where(weights > 0, log_p.detach(), -math.inf).amax(1, True).nan_to_num(neginf=0)
    # Only a class of weight 0 can reach the clamp, which keeps its term from being 0 * inf.
    scaled = (log_p - shift).clamp_max(math.log(torch.finfo(log_p.dtype).max) - 1).exp()
    return log((weights * scaled).sum(1)) + shift.squeeze(1)


def logit_adjusted_loss(
    logits: Tensor,
    target: Tensor,
    prior: ArrayLike,
    tau: float = 1.0,
    reduction: str = "mean",
    *,
    ignore_index: int = -100,
) -> Tensor:
    r"""Cross-entropy with the class shares added to the logits (Menon et al., 2021).

    .. math:: -\log \operatorname{softmax}(z + \tau \log \pi)_y

    The model need not learn the shares, so with ``tau=1`` the softmax of its own logits estimates
    the probabilities in a population of equal classes.

    Args:
        logits: Shape ``(N, C, ...)``. A logit of ``-inf`` masks its class.
        target: Integer labels ``(N, ...)`` or ``(N, 1, ...)``, or probabilities ``(N, C, ...)``.
        prior: The share (or count) of each class in the training data. A share of 0 masks it.
        tau: The strength of the adjustment; 0 gives cross-entropy.
        reduction: ``"none"``, ``"sum"`` or ``"mean"`` (over the labels not ignored).
        ignore_index: A label that adds nothing to the loss or the gradient.

    Example:
        >>> logit_adjusted_loss(torch.zeros(2, 2), torch.tensor([0, 1]), [0.9, 0.1], 1, "none")
        tensor([0.1054, 2.3026])
    """
    batch = Batch(logits, target, ignore_index)
    shares = batch.table(prior, "prior", _checks.prior)
    losses = _logit_adjusted(batch, shares, _checks.number(tau, "tau"))
    return batch.reduce(losses, _checks.reduction(reduction))


def forward_corrected_loss(
    logits: Tensor,
    target: Tensor,
    T: ArrayLike,
    reduction: str = "mean",
    *,
    ignore_index: int = -100,
) -> Tensor:
    r"""Cross-entropy for labels whose noise is known (Patrini et al., 2017).

    .. math:: -\log \sum_i p_i \, T[i, y]

    The prediction passes through the graders' confusion before it meets the label, so the model
    itself learns the probabilities of the true class.

    Args:
        logits: Shape ``(N, C, ...)``. A logit of ``-inf`` masks its class.
        target: Integer labels ``(N, ...)`` or ``(N, 1, ...)``, or probabilities ``(N, C, ...)``,
            which take ``C`` times the memory.
        T: ``T[i, j]`` is P(label ``j`` | truth ``i``), as :func:`label_given_truth` returns it.
        reduction: ``"none"``, ``"sum"`` or ``"mean"`` (over the labels not ignored).
        ignore_index: A label that adds nothing to the loss or the gradient.

    Example:
        >>> T = [[1.0, 0.0], [0.4, 0.6]]  # graders miss 40% of class 1
        >>> forward_corrected_loss(torch.tensor([[-20.0, 20.0]]), torch.tensor([0]), T)
        tensor(0.9163)
    """
    batch = Batch(logits, target, ignore_index)
    losses = _forward_corrected(batch, batch.table(T, "T", _check_noise))
    return batch.reduce(losses, _checks.reduction(reduction))


def _check_noise(T: Any, name: str = "T", in_forward: bool = False) -> Tensor:
    matrix = _checks.matrix(T, name, in_forward=in_forward)
    hint = "T[i, j] is P(label j | truth i); for counts, use label_given_truth"
    return _checks.probabilities(matrix, name, in_forward=in_forward, hint=hint)


class LogitAdjustedLoss(Loss):
    """Holds the settings of :func:`logit_adjusted_loss`."""

    _settings = Loss._settings | {
        "prior": partial(_checks.prior, name="prior"),
        "tau": partial(_checks.number, name="tau"),
    }
    _tables = ("prior",)
    prior: Any
    tau: float

    def __init__(
        self,
        prior: ArrayLike,
        tau: float = 1.0,
        reduction: str = "mean",
        *,
        ignore_index: int = -100,
    ) -> None:
        super().__init__(prior=prior, tau=tau, reduction=reduction, ignore_index=ignore_index)

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        prior = self._table("prior", logits)
        return logit_adjusted_loss(
            logits, target, prior, self.tau, self.reduction, ignore_index=self.ignore_index
        )


class ForwardCorrectedLoss(Loss):
    """Holds the settings of :func:`forward_corrected_loss`."""

    _settings = Loss._settings | {"T": _check_noise}
    _tables = ("T",)
    T: Any

    def __init__(self, T: ArrayLike, reduction: str = "mean", *, ignore_index: int = -100) -> None:
        super().__init__(T=T, reduction=reduction, ignore_index=ignore_index)

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        T = self._table("T", logits)
        return forward_corrected_loss(
            logits, target, T, self.reduction, ignore_index=self.ignore_index
        )
