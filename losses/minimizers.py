"""What a loss makes a model report when the truth is ``eta``, and the way back.

All four functions take probabilities with the classes on the last axis, compute in float64 on the
CPU, and return a tensor like their input that carries no gradient.

By the textbook, a minimiser is where the expected loss has no gradient:

>>> eta, M = torch.tensor([0.6, 0.3, 0.1], dtype=torch.float64), torch.rand(3, 3).double()
>>> def assert_flat(loss, p):
...     gradient = torch.func.grad(lambda z: eta @ loss(z.softmax(0)))(p.log())
...     torch.testing.assert_close(gradient, torch.zeros_like(p), atol=1e-6, rtol=0)
>>> assert_flat(lambda p: (1 - p) ** 2 * -p.log(), focal_minimizer(eta, gamma=2))
>>> assert_flat(lambda p: -p.log() + 10 * M @ p, regularized_minimizer(eta, M, lambd=10))
"""

import math

import torch
from torch import Tensor

from . import _checks, _labelled
from ._checks import ArrayLike
from ._numerics import log_softmax

_TINY = torch.finfo(torch.float64).tiny


def focal_minimizer(eta: ArrayLike, gamma: float) -> Tensor:
    """The prediction of least expected focal loss when the true probabilities are ``eta``.

    It keeps the order of the classes. It is usually flatter than ``eta``, but among very many
    classes it can raise the top one: with 1,000 and gamma 2, a true 0.10 becomes 0.118.

    Args:
        eta: True probabilities, ``(..., C)``.
        gamma: The exponent of a focal loss without class weights. With weights, pass
            ``alpha * eta`` scaled to sum to 1.

    Example:
        >>> focal_minimizer([0.9, 0.1], gamma=2)
        tensor([0.6942, 0.3058])
    """
    gamma = _checks.number(gamma, "gamma")
    log_eta = _rows(eta, "eta").log()
    log_p = log_softmax(log_eta)
    # Newton's method on log p - log g(p) = log eta + constant, in steps that keep sum p at 1.
    for _ in range(200):
        implied, slope = _focal_implied(log_p, gamma)
        error = (log_eta - implied).masked_fill_(log_p.isneginf(), 0)
        weight = log_p.exp() / slope
        constant = (weight * error).sum(1, keepdim=True) / weight.sum(1, keepdim=True)
        step = ((error - constant) / slope).masked_fill_(log_p.isneginf(), 0)
        if not (step.abs() > 1e-8).any():
            return _like(eta, (log_p + step).softmax(1))
        # Full steps overshoot where gamma * p is large, so they are shortened there.
        room = 1 + (-log_p - math.log1p(gamma)).clamp_min(0)
        log_p = log_softmax(log_p + step * (room / step.abs()).amin(1, keepdim=True).clamp_max(1))
    raise ValueError(f"the minimiser for gamma={gamma:g} did not converge; use a smaller gamma")


def recover_from_focal(probs: ArrayLike, gamma: float) -> Tensor:
    r"""The inverse of :func:`focal_minimizer` (Charoenphakdee et al., 2021).

    .. math::

        \eta_j &\propto p_j / g(p_j) \\
        g(v) &= (1 - v)^\gamma - \gamma v (1 - v)^{\gamma - 1} \log v

    Every prediction has an inverse, but it is the truth only in a model that is neither over- nor
    under-fitted. An over-fitted model is too confident already, and this makes it more so. To mend
    a real model's probabilities, calibrate them with :func:`fit_temperature` or
    :func:`losses.lab.fit_policy`.

    Args:
        probs: The softmax of a model trained with focal loss, ``(..., C)``.
        gamma: The exponent that it was trained with.

    Example:
        >>> recover_from_focal(focal_minimizer([0.9, 0.1], gamma=2), gamma=2)
        tensor([0.9000, 0.1000])
    """
    log_p = log_softmax(_rows(probs, "probs").log())
    implied, _ = _focal_implied(log_p, _checks.number(gamma, "gamma"))
    return _like(probs, implied.softmax(1))


def _focal_implied(log_p: Tensor, gamma: float) -> tuple[Tensor, Tensor]:
    """``log(p / g(p))``, and its derivative with respect to ``log p``."""
    finite = log_p.clamp(math.log(_TINY), -_TINY)
    p, rest = finite.exp(), -finite.expm1()
    r = -p * finite / rest  # so that g(p) = rest^gamma * (1 + gamma * r)
    implied = log_p - gamma * rest.log() - (gamma * r).log1p()
    slope = 1 + gamma * (p - (r - p) / (1 + gamma * r)) / rest.clamp_min(1e-290)
    return implied, slope


def regularized_minimizer(eta: ArrayLike, M: ArrayLike, lambd: float) -> Tensor:
    r"""The prediction of least expected cross-entropy plus ``lambd`` times cost.

    .. math:: p_j = \frac{\eta_j}{\mu + \lambda c_j}, \quad c = \eta M

    with :math:`\mu` such that :math:`p` sums to 1. A class that never occurs can still receive
    probability, if it is the cheapest to predict (the lowest such class, in a tie).

    Args:
        eta: True probabilities, ``(..., C)``.
        M: ``M[y, j]`` is the cost of predicting ``j`` when the label is ``y``.
        lambd: The weight of the cost.

    Example:
        >>> from losses import distance_matrix
        >>> regularized_minimizer([0.5, 0.05, 0.05, 0.05, 0.35], distance_matrix(5, 2), lambd=10)
        tensor([0.2685, 0.1379, 0.4446, 0.0449, 0.1041])
    """
    truth, costs = _rows_and_costs(eta, "eta", M, lambd)
    cost = (truth @ costs).T.contiguous()
    truth = truth.T.contiguous()  # sums over a few classes are quicker along the first axis
    least, cheapest = cost.min(0, keepdim=True)
    extra = cost - least
    # The denominators are t + extra, and sum p falls as t goes from 0 to 1: bisect on log t.
    log_t, width = torch.zeros_like(least), -math.log(_TINY)
    for _ in range(62):
        width /= 2
        lower = log_t - width
        fits = (truth / (lower.exp() + extra)).sum(0, keepdim=True) <= 1
        log_t = torch.where(fits, lower, log_t)
    p = truth / (log_t.exp() + extra)
    # If even t = 0 leaves probability over, the cheapest class takes it.
    left = (1 - p.sum(0, keepdim=True)) * (log_t < math.log(_TINY) + 1)
    p = p.scatter_add(0, cheapest, left.clamp_min(0))
    return _like(eta, (p / p.sum(0)).T)


def recover_from_regularized(
    probs: ArrayLike, M: ArrayLike, lambd: float, *, clip: bool = False
) -> Tensor:
    """The inverse of :func:`regularized_minimizer`, whose equation is linear in ``eta``.

    It gives the truth only if the model reached the minimiser. A row that no true distribution
    could have produced shows that the model did not, so such rows are refused.

    Args:
        probs: The softmax of a model trained with cross-entropy plus cost, ``(..., C)``.
        M: The cost matrix that it was trained with.
        lambd: The weight that it was trained with.
        clip: Accept those rows: set their negative entries to 0, and scale the rest to sum to 1.

    Example:
        >>> M = [[0, 1], [5, 0]]
        >>> recover_from_regularized(regularized_minimizer([0.7, 0.3], M, 2), M, 2)
        tensor([0.7000, 0.3000])
    """
    p, costs = _rows_and_costs(probs, "probs", M, lambd)
    blocks = p.split(max(1, 2**20 // p.shape[1] ** 2))  # a row needs a C x C system
    denominators = torch.cat([_denominators(block, costs) for block in blocks])
    rounding = 16 * torch.finfo(torch.float32).eps * (1 + costs.max())
    impossible = ~(denominators >= -rounding).all(1)
    if impossible.any() and not clip:
        raise ValueError(
            f"{100 * impossible.double().mean():.3g}% of rows ({impossible.sum()} of {len(p)}) "
            "could not come from any true distribution with this M and lambd, so the model is not "
            "at the minimiser and recovery would be wrong. Calibrate it with lab.fit_policy "
            "instead, or pass clip=True for an approximate answer"
        )
    eta = (p * denominators).clamp_min(0)
    eta = torch.where(eta.isfinite().all(1, keepdim=True), eta, p)
    return _like(probs, eta / eta.sum(1, keepdim=True))


def _denominators(p: Tensor, costs: Tensor) -> Tensor:
    """Solve ``d = mu + (p * d) @ costs`` for the denominators ``d = eta / p``.

    As ``eta`` sums to 1, ``mu = 1 - (p * d) @ costs @ p``.
    """
    centred = costs.T - (p @ costs.T).unsqueeze(1)  # [n, j, y] is costs[y, j] - costs[y] @ p[n]
    system = torch.eye(p.shape[1], dtype=p.dtype) - centred * p.unsqueeze(1)
    d, singular = torch.linalg.solve_ex(system, torch.ones_like(p))
    return d.masked_fill(singular.bool().unsqueeze(1), math.nan)


def _rows_and_costs(
    probs: ArrayLike, name: str, M: ArrayLike, lambd: float
) -> tuple[Tensor, Tensor]:
    classes = _labelled.class_names(probs, name) if _labelled.matrix_names(M, "M") else None
    rows = _rows(probs, name, classes)
    costs = _checks.matrix(M, "M", classes).detach().cpu().double()
    _checks.same_classes(len(costs), "M", rows.shape[1], f"the last axis of {name}")
    # A constant in a row changes no prediction; without it, less is lost to rounding.
    return rows, _checks.number(lambd, "lambd") * (costs - costs.amin(1, keepdim=True))


def _rows(probs: ArrayLike, name: str, classes: _checks.Classes = None) -> Tensor:
    checked = _checks.probabilities(probs, name, classes).detach().cpu().double()
    rows = checked.reshape(-1, checked.shape[-1])
    return rows / rows.sum(1, keepdim=True)


def _like(given: ArrayLike, rows: Tensor) -> Tensor:
    like = _checks.floats(given, "probs")
    return rows.reshape(like.shape).to(_checks.result_dtype(given)).to(like.device).contiguous()
