"""What to do with probabilities once a model has given them. The textbook version:

>>> import torch
>>> p, M = torch.randn(8, 3, dtype=torch.float64).softmax(1), torch.rand(3, 3).double()
>>> torch.testing.assert_close(min_cost_decision(p, M), (p @ M).argmin(1))
>>> old, new = torch.tensor([0.7, 0.2, 0.1]), torch.tensor([0.2, 0.3, 0.5])
>>> scaled = p * new / old
>>> torch.testing.assert_close(adjust_prior(p, old, new), scaled / scaled.sum(1, keepdim=True))
"""

import contextlib
import math

from torch import Tensor

from . import _checks, _labelled
from ._batch import mix_rows
from ._checks import ArrayLike

_TEMPERATURES = 1e-4, 1e4  # the range that is searched


def min_cost_decision(probs: ArrayLike, M: ArrayLike) -> Tensor:
    """The answer of least expected cost, ``argmin_j sum_y probs[y] * M[y, j]`` (Elkan, 2001).

    Args:
        probs: Probabilities with the classes on the last axis, ``(..., C)``. For a segmentation
            map pass ``probs.movedim(1, -1)``.
        M: ``M[y, j]`` is the cost of answering ``j`` when the truth is ``y``. Its shape is
            ``(C, A)`` for ``A`` answers, which may be the classes or other actions, such as
            asking a specialist. Shape ``(..., C, A)`` gives each case a matrix of its own.

    Returns:
        The number of each case's answer, of shape ``(...)``; the lowest wins a tie.

    Example:
        >>> probs = [[0.95, 0.05], [0.7, 0.3], [0.1, 0.9]]
        >>> min_cost_decision(probs, M=[[0, 1], [10, 0]])
        tensor([0, 1, 1])
        >>> min_cost_decision(probs, M=[[0, 1, 0.6], [10, 0, 0.6]])  # a specialist costs 0.6
        tensor([0, 2, 1])
    """
    classes = _labelled.matrix_names(M, "M")
    p = _probabilities(probs, classes)
    costs = _checks.floats(_labelled.matrix_by_class(M, "M"), "M")
    if classes and costs.shape == (len(classes), len(classes)):
        _check_same_order(probs, classes)
    *cases, n_classes = p.shape
    if costs.shape[:-1] not in ((n_classes,), p.shape) or costs.shape[-1] == 0:
        per_case = f", or {str((*cases, n_classes))[:-1]}, A) for each case" if cases else ""
        raise ValueError(
            f"M must have a row for each of the {n_classes} classes in the last axis of probs: "
            f"shape ({n_classes}, A) for A answers{per_case}; got {tuple(costs.shape)}"
        )
    _checks.refuse(~costs.isfinite(), costs, "M", "every entry must be finite")
    if costs.ndim > 2:
        return (p.unsqueeze(-1) * costs.to(p)).sum(-2).argmin(-1)
    return mix_rows(p.reshape(-1, n_classes), costs.to(p)).argmin(1).view(cases)


def _check_same_order(probs: ArrayLike, classes: list[object]) -> None:
    """Refuse two orders of the classes, as an answer's number could then count in either."""
    own = _labelled.class_names(probs, "probs")
    if own and not _labelled.same_order(own, classes):
        raise ValueError(
            f"probs has its classes in the order {own} and M in the order {classes}, so the "
            "number of an answer could mean either. Put both in one order with .loc"
        )


def adjust_prior(probs: ArrayLike, train_prior: ArrayLike, new_prior: ArrayLike) -> Tensor:
    """Move probabilities to a population with other class shares, by Bayes' rule.

    Each probability is multiplied by ``new_prior / train_prior`` and the result scaled to sum to 1.

    Args:
        probs: Probabilities with the classes on the last axis, ``(..., C)``.
        train_prior: The share (or count) of each class in the training data.
        new_prior: The share (or count) of each class where the model is used. Equal shares give
            the decision that is best for balanced accuracy.

    Example:
        >>> adjust_prior([0.8, 0.2], train_prior=[0.9, 0.1], new_prior=[0.5, 0.5])
        tensor([0.3077, 0.6923])
    """
    labelled = _labelled.is_labelled(train_prior) or _labelled.is_labelled(new_prior)
    classes = _labelled.class_names(probs, "probs") if labelled else None
    p = _probabilities(probs, classes)
    old = _checks.prior(train_prior, "train_prior", classes).to(p)
    new = _checks.prior(new_prior, "new_prior", classes).to(p)
    _checks.same_classes(len(old), "train_prior", p.shape[-1], "the last axis of probs")
    _checks.same_classes(len(new), "new_prior", p.shape[-1], "the last axis of probs")
    rule = "a class never seen in training cannot be scaled up; set its new_prior to 0"
    _checks.refuse((old == 0) & (new > 0), old, "train_prior", rule)
    scaled = p * (new / old.masked_fill(old == 0, 1))
    total = scaled.sum(-1)
    rule = "some class of each row must have a new_prior above 0"
    _checks.refuse(total == 0, total, "the adjusted sum of probs", rule)
    return (scaled / total.unsqueeze(-1)).to(_checks.result_dtype(probs))


def _probabilities(probs: ArrayLike, classes: _checks.Classes) -> Tensor:
    p = _checks.probabilities(probs, "probs", classes)
    return p.to(_checks.result_dtype(p))


def fit_temperature(logits: ArrayLike, labels: ArrayLike, *, ignore_index: int = -100) -> float:
    """The ``T`` at which ``softmax(logits / T)`` has the least log loss (Guo et al., 2017).

    Fit it on cases that the model was not trained on. A ``T`` above 1 means that the model was
    too confident. Dividing by it changes no case's top class.

    Args:
        logits: Shape ``(N, C, ...)``. If you have probabilities, pass their logarithm.
        labels: The true classes, ``(N, ...)``, counted from 0.
        ignore_index: A label whose cases are left out, as in the losses.

    Raises:
        ValueError: If no ``T`` from 0.0001 to 10,000 is best. That happens when every case is
            right, and when the logits do no better than chance.

    Example:
        >>> import torch
        >>> logits = [[4.0, 0.0]] * 4  # 98% sure of class 0, and right three times in four
        >>> T = fit_temperature(logits, [0, 0, 0, 1])
        >>> round(T, 2), (torch.tensor(logits[0]) / T).softmax(0)
        (3.64, tensor([0.7500, 0.2500]))
    """
    leads = _leads_over_label(logits, labels, _checks.integer(ignore_index, "ignore_index"))
    finite = leads.nan_to_num(neginf=0)  # for a masked class, whose probability is 0
    if not finite.any():
        return 1.0  # no temperature changes anything

    def derivatives(T: float) -> tuple[float, float]:
        """The first two of the log loss with respect to 1 / T, in which it is convex."""
        p = (leads / T).softmax(0)
        mean = (p * finite).sum(0)
        return mean.mean().item(), (p * (finite - mean) ** 2).sum(0).mean().item()

    low, high = _TEMPERATURES
    if derivatives(low)[0] <= 0:
        raise ValueError(
            f"the log loss still falls at T = {low:g}, so no temperature fits. If every case is "
            "right, add cases until some are wrong, or keep T = 1. If the logits are tiny, "
            "multiply them by 10,000 first"
        )
    if derivatives(high)[0] >= 0:
        raise ValueError(
            f"the log loss still falls at T = {high:g}, so no temperature fits: the logits do no "
            "better than chance. Check that the label k stands for column k. If the logits are "
            "huge, divide them by 10,000 first"
        )
    T = 1.0
    for _ in range(100):  # Newton's method, or bisection where its step would leave the bracket
        slope, curvature = derivatives(T)
        if abs(slope) * T < 1e-10 * curvature:
            break
        low, high = (T, high) if slope > 0 else (low, T)
        inverse = 1 / T - slope / curvature if curvature else math.inf
        T = 1 / inverse if 1 / high < inverse < 1 / low else math.sqrt(low * high)
    return T


def _leads_over_label(logits: ArrayLike, labels: ArrayLike, ignore_index: int) -> Tensor:
    """Each logit minus that of the label, in float64 and shaped ``(C, cases)``."""
    z = _checks.floats(_labelled.by_class(logits, "logits"), "logits").detach().cpu().double()
    if z.ndim < 2 or z.shape[1] < 2 or z.numel() == 0:
        raise ValueError(
            f"logits must have shape (N, C, ...), with at least 1 case and 2 classes, got "
            f"{tuple(z.shape)}; beside one yes-or-no logit a case, put a first column of zeros"
        )
    labels = _labelled.by_row(labels, "labels", logits, "logits")
    y = _checks.labels(labels, "labels", z.shape[1], ignore_index)
    y = _checks.one_label_each(y, "labels", z.shape).unsqueeze(1)
    ignored = y == ignore_index
    if ignored.all():
        raise ValueError(f"every label is ignore_index={ignore_index}, so there is nothing to fit")
    z = z.masked_fill(ignored, 0)  # padding may be NaN
    _checks.refuse(~(z < math.inf), z, "logits", "a logit must be a number or -inf")
    own = z.gather(1, y.masked_fill(ignored, 0))
    rule = "no temperature helps a label of probability 0; clamp probabilities to 1e-12 first"
    _checks.refuse(own.isneginf().squeeze(1), own.squeeze(1), "the label's logit in case ", rule)
    kept = ~ignored.flatten()
    z = z.transpose(0, 1).flatten(1)[:, kept]
    if _look_like_probabilities(z):
        raise ValueError(
            "logits holds probabilities, by the look of it. Pass their logarithm, with a column "
            "for every class. If they really are logits, pass logits - 1, which has the same "
            "softmax"
        )
    return (z - own.flatten()[kept]).contiguous()


def _look_like_probabilities(z: Tensor) -> bool:
    """Whether ``(C, cases)`` are probabilities, percentages, or one probability beside zeros."""
    if z.min() < -_checks.ROUNDING or not z.any():
        return False
    if len(z) == 2 and not z[0].any() and z.max() <= 1 + _checks.ROUNDING:
        return True
    for whole in (1, 100):
        with contextlib.suppress(ValueError):
            _checks.probabilities(z / whole, "logits", dim=0)
            return True
    return False
