"""Scores of predicted probabilities under each decision rule."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._reading.arguments import as_prior, referral_label, settle_cases, spelling
from losses.lab._reading.grades import encode_grades
from losses.lab._scoring.column_order import check_column_order
from losses.lab._scoring.metrics import Metric, average_precision, confusion
from losses.lab._scoring.rules import decide, rules_for

_CALIBRATION_BINS = 10


def score(
    labels: Any,
    probs: Any,
    M: Any = None,
    *,
    grades: Iterable[Any] | None = None,
    referral_grade: Any = None,
    prior: Any = None,
    ordered: bool = True,
) -> pd.DataFrame:
    """Score a model's probabilities under each decision rule.

    The probabilities are used as they are. :func:`review` calibrates them first, and gives
    intervals. The rows of pandas arguments are matched by their index.

    Args:
        labels: The true grades: counted from 0, or as ``grades`` names them.
        probs: Probabilities shaped ``(N, C)``, lowest grade first; logits are refused. The
            columns of a DataFrame are matched to the grades by name, if they bear those names.
            For two grades, ``(N,)`` is the probability of the second.
        M: Costs, rows being truth: a tensor, array or list, or a DataFrame or file that is
            matched to the grades by name. ``(N, C, C)`` gives each case its own costs. The default
            is ``distance_matrix(C, exp=2)``.
        grades: The grades in order, for labels that are words or do not start at 0.
        referral_grade: This grade and those above count as positive for sensitivity,
            specificity and average precision. The default is the middle grade: 2 of 0 to 4.
        prior: The share or count of each grade in the training data, for the prior correction.
            The default is the mean of ``probs``.
        ordered: False for classes without an order. Every mistake then costs 1 by default, and
            ``cut_points`` and ``qwk`` are left out. ``referral_grade`` alone is positive: of two
            classes, by default 1, True or else the rarer. If none is, sensitivity and specificity
            are left out, and average precision is the mean over the classes.

    Returns:
        A row for each rule: ``argmax``, ``min_cost``, ``prior_corrected`` (to equal shares),
        ``cut_points`` (the expected grade, rounded) and ``constant`` (the one answer of least
        cost on these labels). The columns are ``qwk`` (quadratic weighted kappa), ``accuracy``,
        ``balanced_accuracy``, ``cost``, ``sensitivity``, ``specificity``, ``recall_<grade>``,
        ``macro_f1``, ``log_loss``, ``calibration_error`` (of the top class, in ten bins of equal
        width) and ``average_precision``. A score that these labels cannot give, such as the recall
        of an absent grade, is NaN.

    Example:
        >>> probs = [[0.8, 0.2], [0.95, 0.05], [0.7, 0.3], [0.85, 0.15]]
        >>> score([1, 0, 1, 0], probs, M=[[0, 1], [10, 0]])["cost"][["argmax", "min_cost"]]
        argmax      5.00
        min_cost    0.25
        Name: cost, dtype: float64
    """
    cases = settle_cases(labels, probs, M, grades=grades, ordered=ordered)
    check_column_order(cases, probs)
    y, p, names, costs = cases.labels, cases.probs, cases.grades, cases.costs
    shares = p.mean(0) if prior is None else as_prior(prior, names)
    metric = Metric("cost", costs, ordered, positive_label(referral_grade, names, ordered, y))

    def of_probs(probs: np.ndarray) -> dict[str, float]:
        ranking = {"average_precision": average_precision(y, probs, metric)[0]}
        return probability_scores(y, probs) | ranking

    rows, shared = {}, of_probs(p)
    for name, rule in rules_for(metric).items():
        decisions = decide(name, p, rule.fit(None, p, shares, metric))
        rows[name] = decision_scores(y, decisions, metric, names) | shared
    constant = np.argmin([metric.value(y, np.full(len(y), j)) for j in range(len(names))])
    label_shares = np.tile(np.bincount(y, minlength=len(names)) / len(y), (len(y), 1))
    rows["constant"] = decision_scores(y, np.full(len(y), constant), metric, names)
    rows["constant"] |= of_probs(label_shares)
    return pd.DataFrame.from_dict(rows, orient="index")


def positive_label(
    referral_grade: Any, grades: list[Any], ordered: bool, labels: np.ndarray
) -> int | None:
    """Read the ``referral_grade`` argument, for ``Metric.referral``."""
    if ordered:
        return referral_label(referral_grade, grades)
    if referral_grade is not None:
        given = [referral_grade]
        return int(encode_grades(given, spelling(given, grades), name="referral_grade")[0][0])
    if len(grades) != 2:
        return None
    return grades.index(1) if set(grades) == {0, 1} else int(labels.mean() <= 0.5)


def decision_scores(
    y: np.ndarray, decisions: np.ndarray, metric: Metric, grades: list[Any]
) -> dict[str, float]:
    """Return the scores of grades shaped ``(N,)``, or their means for ``(seeds, N)``.

    ``metric`` gives the costs, the order and the positive grades; its name plays no part.
    """
    counts = confusion(y, decisions, len(grades))

    def of(*names: str) -> dict[str, float]:
        return {name: replace(metric, name=name).of_counts(counts) for name in names}

    scores = of("qwk") if metric.ordered else {}
    scores |= of("accuracy", "balanced_accuracy")
    scores["cost"] = replace(metric, name="cost").value(y, decisions)
    if metric.referral is not None:
        scores |= of("sensitivity", "specificity")
    with np.errstate(invalid="ignore"):  # an absent grade has no recall
        recalls = (counts.diagonal(axis1=1, axis2=2) / counts.sum(2)).mean(0)
    scores |= {f"recall_{grade}": recall for grade, recall in zip(grades, recalls, strict=True)}
    return scores | of("macro_f1")


def probability_scores(y: np.ndarray, probs: np.ndarray) -> dict[str, float]:
    """Return the scores that depend on the probabilities alone."""
    confidence = probs.max(1)
    bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    excess = np.bincount(bins, confidence - (probs.argmax(1) == y))
    return {
        "log_loss": -np.log(probs[np.arange(len(y)), y].clip(np.finfo(float).eps)).mean(),
        "calibration_error": np.abs(excess).sum() / len(y),
    }
