"""Notice columns of probabilities that are in another order than the grades."""

from typing import Any

import numpy as np

from losses.lab._reading.arguments import Cases
from losses.lab._reading.values import listing
from losses.lab._scoring.calibration import fit_calibration, floor_for, log_floored

_CHANCE = 10.0  # a gain in log likelihood that luck gives less than once in 20,000 tries
# A model that was trained on lopsided costs shifts its answers on purpose. These two limits tell it
# from a sound model whose columns are mixed up.
_FAR_MORE_OFTEN = 1.5
_HIGHEST_SOUND_TEMPERATURE = 5.0


def check_column_order(cases: Cases, given: Any) -> None:
    """Refuse columns that the labels show to be mixed up, unless they bear the grades' names.

    ``given`` is the ``probs`` argument from which ``cases`` was made.
    """
    grades, names = cases.grades, list(getattr(given, "columns", []))
    # Names such as p0 and p1, or a frame's default 0 and 1, only repeat the position.
    if set(map(str, names)) == set(map(str, grades)) and names != list(range(len(names))):
        return
    # One row of each group, or a few unusual patients would pass for strong evidence.
    rows = slice(None) if cases.groups is None else np.unique(cases.groups, return_index=True)[1]
    order = _fitting_order(cases.labels[rows], cases.probs[rows])
    if moved := [label for label, column in enumerate(order) if column != label]:
        one_column = f" One number a row stands for {grades[1]!r}." if len(grades) == 2 else ""
        raise ValueError(
            f"The probabilities seem to be mixed up: the grades {listing(grades[y] for y in moved)}"
            f" fit far better those that were taken for {listing(grades[order[y]] for y in moved)}."
            f"{one_column} Say which column is which, as in pandas.DataFrame(probs, columns="
            f"{[str(grades[y]) for y in np.argsort(order)]}). scikit-learn's order is "
            "model.classes_."
        )


def _fitting_order(labels: np.ndarray, probs: np.ndarray) -> np.ndarray:
    """Return the column that fits each label: its own, unless another order is far better.

    True probabilities, whatever their temperature and biases, give the highest sum of the labels'
    mean log-probabilities when each label has its own column. So the order with the highest sum is
    the one rival to try. It must be right far more often, and have less log loss once calibrated.

    >>> labels = np.arange(90) % 3
    >>> _fitting_order(labels, (0.1 + 0.7 * np.eye(3))[labels][:, [1, 0, 2]]).tolist()
    [1, 0, 2]
    """
    from scipy.optimize import linear_sum_assignment

    floor, own = floor_for(probs), np.arange(probs.shape[1])
    counts = np.bincount(labels, minlength=len(own))
    sums = np.array([np.bincount(labels, z, len(own)) for z in log_floored(probs, floor).T]).T
    means = sums / np.maximum(counts, 1)[:, None]
    means[counts > 0] -= means[counts > 0].mean(0)  # so an absent label is at ease in any column
    rival = linear_sum_assignment(means, maximize=True)[1]
    top = probs.argmax(1)
    changed = (rival != own)[top]
    right, rival_right = (np.sum(changed & (top == order[labels])) for order in (own, rival))
    if rival_right <= _FAR_MORE_OFTEN * right:
        return own

    def calibrate(order: np.ndarray) -> tuple[float, float]:
        """The temperature and the log likelihood."""
        calibration = fit_calibration(labels, probs[:, order], biases=True, floor=floor)
        return calibration.temperature, calibration.log_likelihood(labels, probs[:, order])

    (_, before), (temperature, after) = calibrate(own), calibrate(rival)
    by_luck = _CHANCE + (rival != own).sum() * np.log(len(own))  # it is the best of many orders
    is_better = after - before > by_luck and temperature < _HIGHEST_SOUND_TEMPERATURE
    return rival if is_better else own
