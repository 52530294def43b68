"""``fit_policy``, and the checks of the arguments that ``review`` shares with it."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from losses import _checks
from losses.lab._policy.fitting import Fitter
from losses.lab._policy.many_labels import settle_labels
from losses.lab._policy.policy import MultilabelPolicy, Policy
from losses.lab._policy.sensitivity import Requirement, or_worse, requirement
from losses.lab._reading.arguments import Cases, referral_label, settle_cases
from losses.lab._reading.values import listing
from losses.lab._scoring.calibration import CALIBRATIONS
from losses.lab._scoring.column_order import check_column_order
from losses.lab._scoring.metrics import Metric
from losses.lab._scoring.rules import RULES


def fit_policy(
    labels: Any,
    probs: Any,
    M: Any = None,
    *,
    grades: Any = None,
    groups: Any = None,
    calibration: str = "auto",
    rule: str | None = None,
    sensitivity: float | None = None,
    confidence: float | None = 0.95,
    referral_grade: Any = None,
    multilabel: bool = False,
) -> Policy | MultilabelPolicy:
    """Calibrate a model's probabilities, and set the rule that turns them into grades.

    Use rows that the model was not trained on, with the class shares that it will meet in use.
    :func:`review` does the same, and also measures what it gains.

    Args:
        labels: The true grades: counted from 0, or as ``grades`` names them.
        probs: Probabilities shaped ``(N, C)``, or ``(N,)`` for the higher of two grades.
        M: Costs, rows being truth. The default is ``distance_matrix(C, exp=2)``, which suits
            ordered grades only; for classes with no order pass ``1 - numpy.eye(C)``.
        grades: The grades in order, for labels that are words or do not start at 0.
        groups: One value a row, equal for rows that are not independent (a patient's two eyes).
            Only ``sensitivity`` needs it. The default is as in :func:`review`.
        calibration: ``"temperature"``; ``"bias"``, which adds a bias for each grade and so undoes
            class weights or resampling; or ``"none"``. The default takes the one that should have
            the least log loss on new rows.
        rule: ``"min_cost"`` (the default), ``"cut_points"`` (for the best kappa), ``"argmax"``,
            ``"prior_corrected"``, ``"f1_thresholds"`` or ``"constant"``.
        sensitivity: The share of new cases of ``referral_grade`` or worse that must be referred.
            The policy refers from the highest risk that reaches it with ``confidence``, and gives
            the least-cost grade on that side of ``referral_grade``.
        confidence: The chance that the sensitivity holds. With ``None`` it is reached on these
            rows, and falls short on new ones about half the time.
        referral_grade: The lowest grade that ``sensitivity`` counts; by default the middle one.
        multilabel: Each case can have several labels. ``labels`` (0 or 1) and ``probs`` are then
            shaped ``(N, L)``, ``grades`` may name the labels, and ``M`` is one 2 x 2 matrix or one
            for each label.

    Raises:
        ValueError: If there are too few cases for the sensitivity, or the labels show that the
            columns of ``probs`` are in another order than the grades.

    Example:
        >>> labels, risks = ["well", "well", "ill", "well", "ill"], [0.1, 0.2, 0.4, 0.6, 0.9]
        >>> policy = fit_policy(labels, risks, M=[[0, 1], [4, 0]], grades=["well", "ill"])
        >>> policy.predict([0.05, 0.3]).tolist()
        ['well', 'ill']
    """
    check_settings(calibration, rule, sensitivity)
    if referral_grade is not None and sensitivity is None:
        raise ValueError(
            "referral_grade says which cases a sensitivity counts, so it needs sensitivity=, such "
            "as 0.9. Without one, the costs in M decide who is referred: leave referral_grade out."
        )
    run = settle_run(labels, probs, M, grades, groups, multilabel=multilabel)
    first, required = run.problems[0], None
    if sensitivity is not None:
        referral = referral_label(referral_grade, first.grades)
        required = run.require(requirement(sensitivity, confidence, referral))
    for note in run.notes():
        warnings.warn(note, stacklevel=2)
    rule = "sensitivity" if required else rule or "min_cost"
    fitter = Fitter((rule,), Metric("cost", first.costs), calibration, required, for_kappa=True)
    return run.policy(fitter, rule)


@dataclass(frozen=True)
class Run:
    """One trained model's checked predictions.

    Attributes:
        problems: Its cases; with many labels, those of each label.
        names: The names of the labels, if there are many.
    """

    problems: list[Cases]
    names: list[Any] | None = None

    @property
    def groups(self) -> np.ndarray | None:
        """The group of each row, if there are any."""
        return self.problems[0].groups

    def with_groups(self, groups: np.ndarray | None) -> "Run":
        """Return the same predictions, with these groups."""
        return Run([cases._replace(groups=groups) for cases in self.problems], self.names)

    def policy(self, fitter: Fitter, rule: str) -> Policy | MultilabelPolicy:
        """Fit a rule's policy to all the rows."""
        policies = [by_rule[rule] for by_rule in fitter.fit_each(self.problems)]
        return policies[0] if self.names is None else MultilabelPolicy(self.names, policies)

    def require(self, required: Requirement) -> Requirement:
        """Return the requirement, or refuse it if there are too few cases."""
        for i, cases in enumerate(self.problems):
            what = f"the grade {or_worse(cases.grades, required.referral)}"
            what = what if self.names is None else f"the label {self.names[i]!r}"
            required.check(cases.labels, cases.groups, what)
        return required

    def notes(self) -> list[str]:
        """Name the grades or labels that no row has."""
        if self.names is None:
            kind, names = "grade", self.problems[0].grades
            counts = np.bincount(self.problems[0].labels, minlength=len(names))
        else:
            kind, names = "label", self.names
            counts = np.array([cases.labels.sum() for cases in self.problems])
        absent = [name for name, count in zip(names, counts, strict=True) if not count]
        note = f"No row has the {kind} {listing(absent)}, so nothing is known of such cases."
        return [note] if absent else []


def settle_run(
    labels: Any,
    probs: Any,
    M: Any,
    grades: Any,
    groups: Any,
    *,
    multilabel: bool,
    ordered: bool = True,
) -> Run:
    """Check one model's predictions, with their labels and costs."""
    if multilabel:
        names, problems = settle_labels(labels, probs, M, grades, groups)
        return Run(problems, names)
    if len(shape := np.shape(labels)) == 2 and shape[1] > 1:
        raise ValueError(
            f"labels must have one grade a row, got shape {shape}. If a case can have several "
            "labels, pass multilabel=True. If these are one-hot, pass labels.argmax(1)."
        )
    _check_one_matrix(M)
    cases = settle_cases(labels, probs, M, grades=grades, groups=groups, ordered=ordered)
    check_column_order(cases, probs)
    return Run([cases])


def check_settings(calibration: Any, rule: Any, sensitivity: Any) -> None:
    """Refuse a calibration or a rule that a policy cannot hold."""
    if calibration not in (kinds := ["auto", *CALIBRATIONS]):
        raise ValueError(f"calibration must be one of {kinds}, got {calibration!r}")
    if sensitivity is not None and rule not in (None, "min_cost", "sensitivity"):
        raise ValueError(f"sensitivity= sets the rule, so it cannot be used with rule={rule!r}")
    if sensitivity is None and rule not in (None, *RULES):
        raise ValueError(
            f"rule must be one of {list(RULES)}, got {rule!r}. For a threshold that catches a "
            "share of the cases, pass sensitivity=, such as 0.9."
        )


def _check_one_matrix(M: Any) -> None:
    try:
        shape = () if isinstance(M, pd.DataFrame) else _checks.as_array(M).shape
    except (TypeError, ValueError):  # not a table at all, as settle_cases will say
        return
    if len(shape) == 3 or (len(shape) == 2 and shape[0] != shape[1]):
        raise ValueError(
            f"a policy holds one cost matrix, with a row and a column for each grade, but M has "
            f"shape {shape}. For a cost for each case, or for actions that are not grades, fit the "
            "policy without M, then call losses.min_cost_decision(policy.predict_proba(probs), M). "
            "lab.score and lab.paired_intervals also take a cost for each case."
        )
