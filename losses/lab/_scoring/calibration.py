"""Calibration by a temperature, with or without a bias for each class."""

from dataclasses import dataclass

import numpy as np
from scipy import special

CALIBRATIONS = ("none", "temperature", "bias")
FLOOR = 1e-12  # a probability of 0 has no logarithm, so it counts as this
_TEMPERATURES = (0.01, 100.0)
_BIAS_SPREAD = 3.0  # of a normal prior: wide, but it keeps the bias of an absent class finite


@dataclass(frozen=True)
class Calibration:
    """The map from ``p`` to ``softmax(log(max(p, floor)) / temperature + biases)``."""

    temperature: float
    biases: tuple[float, ...]
    floor: float = FLOOR

    def __call__(self, probs: np.ndarray) -> np.ndarray:
        """Calibrate probabilities shaped ``(..., C)``."""
        logits = log_floored(probs, self.floor)
        return special.softmax(logits / self.temperature + np.array(self.biases), axis=-1)

    def log_likelihood(self, labels: np.ndarray, probs: np.ndarray) -> float:
        """Return the summed logarithms of the calibrated probabilities of the labels."""
        return log_floored(self(probs)[np.arange(len(labels)), labels], FLOOR).sum()


def calibrate(labels: np.ndarray, probs: np.ndarray, kind: str) -> Calibration:
    """Fit one of ``CALIBRATIONS`` or, for ``"auto"``, the one that these rows call for."""
    if kind == "auto":
        return best_calibration(labels, probs)[1]
    if kind == "none":
        return Calibration(1.0, (0.0,) * probs.shape[1])
    return fit_calibration(labels, probs, biases=kind == "bias", floor=floor_for(probs))


def best_calibration(labels: np.ndarray, probs: np.ndarray) -> tuple[str, Calibration]:
    """Return the calibration that should have the least log loss on new rows, with its name.

    Each fitted number gains about 1 in log likelihood by luck, so it is charged 1. This is Akaike's
    criterion. It estimates what leaving out one row at a time would, but needs no random folds.
    """
    fitted = {kind: calibrate(labels, probs, kind) for kind in CALIBRATIONS}
    numbers = {"none": 0, "temperature": 1, "bias": probs.shape[1]}
    kind = max(fitted, key=lambda kind: fitted[kind].log_likelihood(labels, probs) - numbers[kind])
    return kind, fitted[kind]


def floor_for(probs: np.ndarray) -> float:
    """Return what a probability of 0 should count as, in a table that may have been rounded.

    There a 0 means only "less than the smallest number shown". Taken as ``FLOOR``, a few zeros
    that came true would outweigh all the other rows, and the temperature would be far too high.

    >>> floor_for(np.array([[0.97, 0.03], [1, 0]]))
    0.001
    """
    shown = probs > FLOOR
    return FLOOR if shown.all() else max(float(probs[shown].min()) / 30, FLOOR)


def fit_calibration(
    labels: np.ndarray,
    probs: np.ndarray,
    *,
    biases: bool = False,
    floor: float = FLOOR,
    temperatures: tuple[float, float] = _TEMPERATURES,
) -> Calibration:
    """Return the calibration of least log loss, for labels from 0 and probabilities ``(N, C)``.

    >>> sure = np.array([[0.1, 0.9]] * 4)
    >>> fit_calibration(np.array([1, 1, 1, 0]), sure)(sure[0]).round(3)
    array([0.25, 0.75])
    """
    from scipy import optimize

    n_rows, n_classes = probs.shape
    logits = np.ascontiguousarray(log_floored(probs, floor).T)  # classes first: faster to sum over
    logits -= logits.max(0)
    given = logits[labels, np.arange(n_rows)]
    # If the top class is always right, log loss falls for ever as the temperature nears 0. One
    # imagined row with a random label stops that, at the confidence which so many rows justify.
    doubt = 0.0 if given.any() else 1 / (n_rows + 1)
    mean_given = (1 - doubt) * given.mean() + doubt * logits.mean()
    shares = (1 - doubt) * np.bincount(labels, minlength=n_classes) / n_rows + doubt / n_classes
    penalty = 1 / (n_rows * _BIAS_SPREAD**2)

    def log_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss and its gradient. It is convex in ``scale``, which is 1 / temperature."""
        scale, b = parameters[0], parameters[1:]
        q = np.exp(scale * logits + (b - b.max())[:, None])
        total = q.sum(0)
        q /= total
        value = np.log(total).mean() + b.max() - scale * mean_given - shares @ b
        of_scale = np.vdot(q, logits) / n_rows - mean_given
        return value + penalty * (b @ b) / 2, np.append(of_scale, q.mean(1) - shares + penalty * b)

    limit = 50.0 if biases else 0.0
    found = optimize.minimize(
        log_loss,
        np.append(1.0, np.zeros(n_classes)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(1 / temperatures[1], 1 / temperatures[0]), *[(-limit, limit)] * n_classes],
        options={"ftol": 1e-13, "gtol": 1e-8},
    ).x
    return Calibration(float(1 / found[0]), tuple((found[1:] + 0.0).tolist()), floor)


def log_floored(probs: np.ndarray, floor: float) -> np.ndarray:
    """Return the logarithms of probabilities, in double precision."""
    return np.log(np.maximum(np.asarray(probs, dtype=np.float64), floor))
