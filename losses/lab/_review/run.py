"""Review saved predictions: what does a policy gain, and which model should be used?"""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from losses import _checks
from losses.lab._policy.fitting import Fitter
from losses.lab._policy.run import Run, check_settings, settle_run
from losses.lab._policy.sensitivity import Requirement, requirement
from losses.lab._review.findings import Contest, Findings
from losses.lab._review.result import Review
from losses.lab._review.runs import read_runs
from losses.lab._scoring.calibration import best_calibration
from losses.lab._scoring.metrics import Metric, check_metric
from losses.lab._scoring.rules import RULES, rules_for, suited_rule
from losses.lab._scoring.scores import positive_label
from losses.lab._verdict.words import positives


def review(
    labels: Any,
    probs: Any,
    M: Any = None,
    *,
    grades: Any = None,
    groups: Any = None,
    ordered: bool = True,
    metric: str = "cost",
    baseline: str | None = None,
    calibration: str | None = None,
    rule: str | None = None,
    sensitivity: float | None = None,
    confidence: float | None = 0.95,
    referral_grade: Any = None,
    multilabel: bool = False,
    seed: int = 0,
) -> Review:
    """Measure what a policy gains, or which of several models to use, and fit the policy to ship.

    The rows are dealt into five folds, and each fold is scored with policies fitted to the other
    four. No model may have been trained on them. Each run of each model gets its own policy.

    Args:
        labels: The true grades: counted from 0, or as ``grades`` names them.
        probs: Probabilities shaped ``(N, C)``, or ``(N,)`` for the higher of two grades. To compare
            models, a dictionary from each one's name to its runs, one for each seed:
            ``{"ce": [seed0, seed1], "focal": [...]}``. A run is an array, a DataFrame, a file, or
            what :func:`read_predictions` returns.
        M: Costs, rows being truth. The default is ``distance_matrix(C, exp=2)``, or 1 for every
            mistake if ``ordered`` is false.
        grades: The grades in order, for labels that are words or do not start at 0.
        groups: One value a row, equal for rows that are not independent (a patient's two eyes).
            A group stays in one fold, and the intervals allow for it.
            By default, those that :func:`read_predictions` found, or else rows that are copies;
            ``False`` says that there are none.
        ordered: Whether the grades have an order. Without one there is no kappa and no cut-point,
            and only the class ``referral_grade`` counts as a referral.
        metric: What to judge by, as in :func:`compare`.
        baseline: The name of the model to beat; by default the first.
        calibration: As in :func:`fit_policy`, and by default the same.
        rule: The policy's rule, as in :func:`fit_policy`. The default is the one that suits the
            metric, unless models are compared and another rule is shown to be better.
        sensitivity: Make the policy refer this share of the new cases that need it.
        confidence: The chance that the sensitivity holds, as in :func:`fit_policy`.
        referral_grade: The lowest grade that needs referral; by default the middle one.
        multilabel: Each case can have several labels, as in :func:`fit_policy`. A case then costs
            the sum of its labels' costs.
        seed: Chooses the folds.

    Example:
        >>> risk = np.linspace(0.01, 0.4, 2000)
        >>> ill = np.random.default_rng(0).random(2000) < risk
        >>> found = review(ill, risk, M=[[0, 1], [9, 0]])
        >>> found.table.loc["none", "cost"][["argmax", "min_cost"]].round(1).tolist()
        [1.9, 0.6]
        >>> review(ill, {"old": risk, "new": np.sqrt(risk)}, M=[[0, 1], [9, 0]]).choice
        ('old', 'min_cost')
    """
    calibration = "auto" if calibration is None else calibration
    check_settings(calibration, rule, sensitivity)
    check_metric(metric, ordered)
    seed = _checks.integer(seed, "seed", low=0)
    if multilabel and metric != "cost":
        raise ValueError(f"with multilabel=True the metric must be 'cost', got {metric!r}")
    if rule in RULES and RULES[str(rule)].ordered and not ordered:
        raise ValueError(f"rule={rule!r} needs ordered grades, but ordered=False")

    def settle(labels: Any, probs: Any, grades: Any, own_groups: Any = None) -> Run:
        patients = (
            own_groups if groups is None and getattr(labels, "groups", None) is None else groups
        )
        return settle_run(
            labels, probs, M, grades, patients, multilabel=multilabel, ordered=ordered
        )

    if several := isinstance(probs, Mapping):
        models = read_runs(labels, probs, grades, ordered, settle)
    else:
        models = {"": [settle(labels, probs, grades)]}
    name = next(iter(models)) if baseline is None else str(baseline)
    if name not in models:
        raise ValueError(f"baseline must be the name of a model in probs, got {baseline!r}")
    # One run's file may name the patients for all.
    every_run = (each for runs in models.values() for each in runs)
    shared = next((each.groups for each in every_run if each.groups is not None), None)
    models = {key: [each.with_groups(shared) for each in runs] for key, runs in models.items()}
    run = models[name][0]
    cases = run.problems[0]
    referral = positive_label(referral_grade, cases.grades, ordered, cases.labels)
    judge, required = Metric(metric, cases.costs, ordered, referral), None
    if sensitivity is not None:
        required = run.require(requirement(sensitivity, confidence, _to_find(judge)))
        rule = "sensitivity"
    _check_rows(run, required)

    chosen = rule or suited_rule(judge)
    rules = ["argmax", "min_cost"] if multilabel else list(rules_for(judge))
    fitter = Fitter(tuple(dict.fromkeys([*rules, chosen])), judge, calibration, required, several)
    found: Findings | Contest
    if several:
        found = Contest(models, fitter, (name, chosen), rule, seed)
        run = models[found.choice[0]][0]
    else:
        if calibration == "auto" and not multilabel:
            calibration = best_calibration(cases.labels, cases.probs)[0]
        fitter = replace(fitter, for_kappa=True)  # as in fit_policy
        score = "cost" if judge.ranks else metric  # no rule changes a ranking
        found = Findings(run, fitter, (calibration, chosen), score, seed)

    notes = run.notes()
    if referral is not None and not found.referral_scores:
        notes.append(
            f"{'Every' if found.n_positive else 'No'} row needs referral (grade "
            f"{positives(found)}), so sensitivity and specificity are left out."
        )
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return Review(found, run.policy(fitter, found.choice[1]), notes)


def _to_find(metric: Metric) -> int:
    """The lowest label that a sensitivity counts. A policy refers it and all those after it."""
    if metric.referral is None or not metric.positive[-1]:
        raise ValueError(
            "with ordered=False, sensitivity needs the class to find: name it in referral_grade, "
            "and list it last in grades (and in probs and M, unless their columns are named)"
        )
    return metric.referral


def _check_rows(run: Run, required: Requirement | None) -> None:
    """Refuse rows too few to hold any out."""
    labels, groups = run.problems[0].labels, run.problems[0].groups
    unit = "rows" if groups is None else "groups"
    groups = np.arange(len(labels)) if groups is None else groups
    if not np.ptp(groups) or not any(np.ptp(cases.labels) for cases in run.problems):
        raise ValueError(
            f"a review needs at least two {unit} and labels of two grades, because it scores some "
            "rows with what it fitted to others"
        )
    if required and not all(np.ptp(groups[c.labels >= required.referral]) for c in run.problems):
        raise ValueError(
            f"only one of the {unit} needs referral, so a threshold for a sensitivity cannot be "
            "both fitted and checked. Add such cases, or leave out sensitivity."
        )
