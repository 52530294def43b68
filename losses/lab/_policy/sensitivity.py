"""The threshold that keeps a promised sensitivity on new cases."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from losses import _checks
from losses.lab._scoring.rules import TIE


class Requirement(NamedTuple):
    """A sensitivity to reach, for the cases whose label is ``referral`` or more.

    It must hold on new cases with ``confidence``. If that is None, it holds for the fitted rows.
    """

    sensitivity: float
    referral: int
    confidence: float | None = None

    def threshold(self, labels: np.ndarray, q: np.ndarray, groups: np.ndarray | None) -> float:
        """Return the highest threshold that meets this, or else the one that catches every case."""
        needed = labels >= self.referral
        risks = np.sort(q[needed, self.referral :].sum(1))
        share = self.sensitivity
        if self.confidence is not None:
            # The share of new cases above the k-th highest of n follows Beta(k, n + 1 - k).
            n = independent_cases(needed, groups)
            k = np.arange(1, n + 1)
            too_few = special.betainc(k, n + 1 - k, self.sensitivity) > 1 - self.confidence
            share = min((too_few.sum() + 1) / n, 1)
        caught = math.ceil(len(risks) * share * (1 - TIE))  # in floats, 100 * 0.55 exceeds 55
        # A shade lower, so that a program which rounds differently still refers the last case.
        return float(risks[-caught] * (1 - TIE))

    def check(self, labels: np.ndarray, groups: np.ndarray | None, what: str) -> None:
        """Refuse rows that cannot support the promise. ``what`` says which need referral."""
        needed, (sensitivity, _, confidence) = labels >= self.referral, self
        if not needed.any():
            raise ValueError(
                f"no row has {what}, so no threshold can be fitted to a sensitivity. Add such "
                "cases, or lower referral_grade."
            )
        n = independent_cases(needed, groups)
        if confidence is not None and (allowed := 1 - sensitivity**n) < confidence:
            least = math.ceil(math.log1p(-confidence) / math.log(sensitivity))
            rows = f" ({needed.sum():,} rows, but a group counts once)" if n < needed.sum() else ""
            raise ValueError(
                f"A sensitivity of {100 * sensitivity:g}% with {100 * confidence:g}% confidence "
                f"needs {least:,} cases that have {what}, and there are {n:,}{rows}. These allow a "
                f"confidence of {math.floor(100 * allowed)}%. Add cases, or pass a lower "
                "sensitivity= or confidence=."
            )


def requirement(sensitivity: Any, confidence: Any, referral: int) -> Requirement:
    """Read the arguments ``sensitivity`` and ``confidence``."""
    if isinstance(sensitivity, bool) or not 0 < _checks.number(sensitivity, "sensitivity") <= 1:
        raise ValueError(
            f"sensitivity must be a share above 0 and at most 1, such as 0.9; got {sensitivity!r}"
        )
    if confidence is None:
        return Requirement(float(sensitivity), referral)
    if not 0 < _checks.number(confidence, "confidence") < 1:
        raise ValueError(f"confidence must be between 0 and 1, such as 0.95; got {confidence!r}")
    if sensitivity == 1:
        raise ValueError(
            "No number of cases can promise a sensitivity of 100% on new ones. Ask for less, or "
            "pass confidence=None to catch all the cases among these rows."
        )
    return Requirement(float(sensitivity), referral, float(confidence))


def independent_cases(chosen: np.ndarray, groups: np.ndarray | None) -> int:
    """Count the chosen rows as if those of a group always agreed, by Kish's formula."""
    if groups is None:
        return int(chosen.sum())
    sizes = np.unique(groups[chosen], return_counts=True)[1]
    return int(sizes.sum() ** 2 // (sizes**2).sum())


def or_worse(grades: list[Any], first: int) -> str:
    """Name the grades from one upwards."""
    return repr(grades[first]) + (" or worse" if first < len(grades) - 1 else "")
