"""Fit policies to rows whose arguments are already checked, and apply them to other rows."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress

import numpy as np

from losses.lab._policy.policy import Policy, answer, calibration_of
from losses.lab._policy.sensitivity import Requirement
from losses.lab._reading.arguments import Cases
from losses.lab._scoring.calibration import Calibration, calibrate, fit_calibration, floor_for
from losses.lab._scoring.metrics import Metric
from losses.lab._scoring.rules import RULES, weighted

_ENOUGH_CASES = 50  # a label with fewer cases than this gets no temperature of its own


@dataclass(frozen=True)
class Fitter:
    """How to fit a policy for each of several rules, all with the same calibration.

    Attributes:
        rules: Names in ``RULES``, or ``"sensitivity"`` for the threshold that meets ``required``.
        metric: What cut-points and a constant answer are chosen for.
        calibration: One of ``CALIBRATIONS``, or ``"auto"``.
        raw_argmax: Whether ``"argmax"`` means the model's own answer, before calibration.
        for_kappa: Whether cut-points are fitted for kappa, whatever the metric.
    """

    rules: tuple[str, ...]
    metric: Metric
    calibration: str = "auto"
    required: Requirement | None = None
    raw_argmax: bool = False
    for_kappa: bool = False

    def fit(self, cases: Cases, calibration: Calibration | None = None) -> dict[str, Policy]:
        """Return each rule's policy."""
        labels, metric = cases.labels, replace(self.metric, M=cases.costs)
        calibration = calibration or calibrate(labels, cases.probs, self.calibration)
        least_cost = Policy(cases.grades, **asdict(calibration), costs=cases.costs.copy())
        q = calibration(cases.probs)
        prior = q.mean(0) * (np.bincount(labels, minlength=q.shape[1]) > 0)

        def policy(rule: str) -> Policy:
            if rule == "min_cost":
                return least_cost
            if rule == "sensitivity" and self.required is not None:
                return replace(
                    least_cost,
                    referral_grade=cases.grades[self.required.referral],
                    threshold=self.required.threshold(labels, q, cases.groups),
                )
            if rule == "argmax" and self.raw_argmax:
                return with_raw_argmax(least_cost)
            goal = (
                replace(metric, name="qwk") if rule == "cut_points" and self.for_kappa else metric
            )
            return replace(least_cost, rule=rule, setting=RULES[rule].fit(labels, q, prior, goal))

        return {rule: policy(rule) for rule in self.rules}

    def fit_each(self, problems: Sequence[Cases]) -> list[dict[str, Policy]]:
        """Do the same for each of many labels, or for a single problem.

        A rare label has too few cases to show its temperature. It takes the median of the commoner
        labels', since one model made them all, and only its bias is fitted.
        """
        if len(problems) == 1 or self.calibration != "auto":
            return [self.fit(cases) for cases in problems]
        counts = np.array([np.bincount(cases.labels, minlength=2).min() for cases in problems])
        common = counts >= min(_ENOUGH_CASES, np.median(counts))
        shared = float(np.median([_with_bias(c).temperature for c in compress(problems, common)]))
        return [
            self.fit(cases, None if count >= _ENOUGH_CASES else _borrowing(cases, shared))
            for cases, count in zip(problems, counts, strict=True)
        ]

    def held_out(
        self, problems: Sequence[Cases], folds: Iterable[tuple[np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """For each pair of ``folds``, fit to its first rows and apply to its second.

        Returns:
            The calibrated probabilities and each rule's answers, for one problem after another.
            A row that no fold holds out is left at 0.
        """
        q = np.zeros((len(problems), *problems[0].probs.shape))
        answers = {rule: np.zeros(q.shape[:2], np.int8) for rule in self.rules}
        for seen, held in folds:
            fitted = self.fit_each([_rows(cases, seen) for cases in problems])
            for i, (cases, policies) in enumerate(zip(problems, fitted, strict=True)):
                q[i, held], by_rule = apply(policies, cases.probs[held])
                for rule, given in by_rule.items():
                    answers[rule][i, held] = given
        return np.concatenate(q), {rule: given.ravel() for rule, given in answers.items()}


def apply(
    policies: dict[str, Policy], probs: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the calibrated probabilities and the answers of policies fitted together."""
    q = calibration_of(next(iter(policies.values())))(probs)
    return q, {rule: answer(policy, q) for rule, policy in policies.items()}


def with_raw_argmax(policy: Policy) -> Policy:
    """Return a policy that calibrates alike, but answers with the model's own likeliest grade.

    A temperature keeps the order of the grades, and these weights cancel the biases.
    """
    return replace(policy, rule="argmax", setting=weighted(np.exp(-np.array(policy.biases))))


def _rows(cases: Cases, rows: np.ndarray) -> Cases:
    groups = None if cases.groups is None else cases.groups[rows]
    return cases._replace(labels=cases.labels[rows], probs=cases.probs[rows], groups=groups)


def _with_bias(cases: Cases, **limits: tuple[float, float]) -> Calibration:
    floor = floor_for(cases.probs)
    return fit_calibration(cases.labels, cases.probs, biases=True, floor=floor, **limits)


def _borrowing(cases: Cases, temperature: float) -> Calibration:
    """A bias at this temperature, if it earns its one fitted number as in ``best_calibration``."""
    plain = calibrate(cases.labels, cases.probs, "none")
    fitted = _with_bias(cases, temperatures=(temperature, temperature))
    before, after = (each.log_likelihood(cases.labels, cases.probs) for each in (plain, fitted))
    return fitted if after - before > 1 else plain
