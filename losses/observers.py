"""Cost matrices from the disagreements between graders. The textbook version:

>>> counts, grades = torch.tensor(KRAUSE_2018), torch.arange(5)
>>> T, distances = (counts / counts.sum(0)).T, (grades[:, None] - grades) ** 2
>>> torch.testing.assert_close(observer_cost_matrix(counts), (distances + 1 - T) / 2)
"""

import torch
from torch import Tensor

from . import _checks, _labelled
from ._checks import ArrayLike
from .cost import _distances

#: Diabetic retinopathy grades from Krause et al. (2018), as Galdran et al. (2020) quote them.
#: Rows are the reference grade and columns the grade given. A tuple, so it cannot be altered.
KRAUSE_2018 = (
    (1469, 4, 5, 0, 0),
    (58, 62, 5, 0, 0),
    (22, 3, 118, 1, 0),
    (0, 0, 13, 36, 1),
    (0, 0, 0, 1, 15),
)


def label_given_truth(counts: ArrayLike) -> Tensor:
    """How graders label each true grade: row ``i`` is P(label ``j`` | truth ``i``).

    Args:
        counts: ``counts[i, j]`` cases of true grade ``i`` were labelled ``j``.

    Example:
        >>> label_given_truth(KRAUSE_2018)[1]
        tensor([0.4640, 0.4960, 0.0400, 0.0000, 0.0000])
    """
    return _label_given_truth(_check_counts(counts)).to(_checks.result_dtype(counts))


def truth_given_label(counts: ArrayLike, prior: ArrayLike | None = None) -> Tensor:
    """What each label says about the truth: row ``j`` is P(truth ``i`` | label ``j``).

    Args:
        counts: ``counts[i, j]`` cases of true grade ``i`` were labelled ``j``.
        prior: The share (or count) of each true grade in your population; by default that of
            ``counts``.

    Example:
        >>> truth_given_label(KRAUSE_2018)[1]
        tensor([0.0580, 0.8986, 0.0435, 0.0000, 0.0000])
    """
    return _truth_given_label(counts, prior).to(_checks.result_dtype(counts))


def observer_cost_matrix(
    counts: ArrayLike,
    exp: float = 2,
    mix: float = 0.5,
    *,
    conditional: str = "truth_given_label",
    prior: ArrayLike | None = None,
    normalize: bool = False,
) -> Tensor:
    """Blend distances with grader confusion: ``(1 - mix) * abs(i - j) ** exp + mix * (1 - T)``.

    The method is from Galdran et al. (2020). The largest entry for five grades is 8.5, where
    :func:`distance_matrix` has 1. Divide the result by that entry for ``lambd`` to mean the same.

    Args:
        counts: ``counts[i, j]`` cases of true grade ``i`` were labelled ``j``.
        exp: The exponent of the distances.
        mix: From 0 (distances alone) to 1 (confusion alone).
        conditional: Which function gives ``T``. ``"truth_given_label"`` fits a loss, because a loss
            knows only the label. ``"label_given_truth"`` gives the matrix of the authors' example
            notebook.
        prior: Passed to :func:`truth_given_label`; the other conditional has no use for one.
        normalize: Scale the distances to at most 1 before blending.

    Example:
        >>> observer_cost_matrix(KRAUSE_2018)[1]
        tensor([0.9710, 0.0507, 0.9783, 2.5000, 5.0000])
        >>> observer_cost_matrix(KRAUSE_2018, conditional="label_given_truth")[1]
        tensor([0.7680, 0.2520, 0.9800, 2.5000, 5.0000])
    """
    mix = _checks.number(mix, "mix", high=1)
    _checks.choice(conditional, "conditional", ("truth_given_label", "label_given_truth"))
    if conditional == "truth_given_label":
        T = _truth_given_label(counts, prior)
    elif prior is None:
        T = _label_given_truth(_check_counts(counts))
    else:
        raise ValueError(
            "prior has no effect with conditional='label_given_truth'; leave one of the two out"
        )
    if len(T) > 2 and mix < 1 and _labelled.sorted_by_alphabet(counts):
        raise ValueError(
            "counts lists its grades by alphabet, as a crosstab does, but distances need them "
            "from the lowest up. Pass counts.loc[grades, grades].to_numpy()"
        )
    M = (1 - mix) * _distances(len(T), exp, normalize).matrix(len(T), like=T) + mix * (1 - T)
    return M.to(_checks.result_dtype(counts))


def _label_given_truth(counts: Tensor) -> Tensor:
    return _rows_to_one(counts, "counts has no case of true grade {} (row {} is all 0)")


def _truth_given_label(given: ArrayLike, prior: ArrayLike | None) -> Tensor:
    counts = _check_counts(given)
    if prior is None:
        return _rows_to_one(counts.T, "counts has no case labelled {} (column {} is all 0)")
    classes = _labelled.matrix_names(given, "counts")
    shares = _checks.prior(prior, "prior", classes).to(counts)[:, None]
    _checks.same_classes(len(shares), "prior", len(counts), "counts")
    joint = shares * _label_given_truth(counts.masked_fill(shares == 0, 1))
    return _rows_to_one(joint.T, "with this prior, counts has no case labelled {} (column {})")


def _rows_to_one(table: Tensor, complaint: str) -> Tensor:
    totals = table.sum(1, keepdim=True)
    if (totals == 0).any():
        grade = int(totals.argmin())
        raise ValueError(
            f"{complaint.format(grade, grade)}, so its probabilities are undefined; "
            "drop that grade, or add a small count to every cell"
        )
    return (table / totals).contiguous()


def _check_counts(counts: ArrayLike) -> Tensor:
    table = _checks.matrix(counts, "counts")
    _checks.refuse(table < 0, table, "counts", "a count must be at least 0")
    return table.to(torch.promote_types(table.dtype, torch.float32))
