"""Decision rules, which turn probabilities into one grade a row. ``RULES`` lists them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from losses.lab._scoring.metrics import Metric

TIE = 1e-9  # numbers this close, as a share of their size, are equal but for rounding


@dataclass(frozen=True, kw_only=True)
class Rule:
    """All that the lab knows about one decision rule.

    Attributes:
        words: Its name in a sentence.
        label: Its name in a figure.
        plainly: What it does, for someone who does not know its name.
        fit: ``(labels, probs, prior, metric)`` gives its setting: the costs, the cut-points, or
            for the other rules the two rows that :func:`weighted_argmax` takes. ``prior`` is the
            share of each grade that the probabilities assume. If ``labels`` is None, the setting
            is one that needs none.
        suits: The metrics for which it is the baseline's rule.
        ordered: Whether it needs the grades to have an order.
        always: Whether it is also tried under the metrics that it does not suit.
    """

    words: str
    label: str
    plainly: str
    fit: Callable[[np.ndarray | None, np.ndarray, np.ndarray, Metric], np.ndarray]
    suits: tuple[str, ...] = ()
    ordered: bool = False
    always: bool = True


RULES = {
    "argmax": Rule(
        words="argmax",
        label="argmax",
        plainly="give the grade that is most likely",
        fit=lambda labels, probs, prior, metric: weighted(np.ones(len(prior))),
        suits=("accuracy",),
    ),
    "min_cost": Rule(
        words="the least-cost decision",
        label="least cost",
        plainly="give the grade whose possible mistakes cost least on average",
        fit=lambda labels, probs, prior, metric: metric.M,
        suits=("cost", "average_precision"),
    ),
    "prior_corrected": Rule(
        words="prior correction",
        label="prior corrected",
        plainly="give the grade that would be most likely if all grades were equally common",
        fit=lambda labels, probs, prior, metric: to_equal_shares(prior),
        suits=("balanced_accuracy",),
    ),
    "cut_points": Rule(
        words="cut-points on the expected grade",
        label="cut-points",
        plainly="turn the probabilities into one severity score, and grade it by fixed limits",
        fit=lambda labels, probs, prior, metric: (
            midpoints(metric.n_classes)
            if labels is None
            else fit_cut_points(labels, expected_grade(probs), metric)
        ),
        suits=("qwk",),
        ordered=True,
    ),
    "f1_thresholds": Rule(
        words="thresholds for macro-F1",
        label="F1 thresholds",
        plainly="give the grade whose probability is furthest above its own threshold",
        fit=lambda labels, probs, prior, metric: _fit_f1_thresholds(probs, prior, metric),
        suits=("macro_f1",),
        always=False,
    ),
    "constant": Rule(
        words="one answer for every case",
        label="constant answer",
        plainly="give every case the same grade",
        fit=lambda labels, probs, prior, metric: _fit_constant(labels, prior, metric),
        always=False,
    ),
}


def decide(rule: str, probs: np.ndarray, setting: np.ndarray) -> np.ndarray:
    """Return the grades that a rule gives to probabilities shaped ``(N, C)``."""
    if rule == "min_cost":
        return first_best(
            -(probs @ setting if setting.ndim == 2 else (probs[:, None] @ setting)[:, 0])
        )
    if rule == "cut_points":
        return np.searchsorted(setting, expected_grade(probs))
    return weighted_argmax(probs, setting)


def weighted(weights: np.ndarray, offsets: np.ndarray | float = 0) -> np.ndarray:
    """Return a setting for :func:`weighted_argmax`."""
    return np.array(np.broadcast_arrays(offsets, weights), dtype=np.float64)


def to_equal_shares(prior: np.ndarray) -> np.ndarray:
    """Return the setting that divides by the prior. A grade that the prior lacks is never given."""
    return weighted((prior > 0) * prior.max() / np.where(prior > 0, prior, 1))


def weighted_argmax(probs: np.ndarray, setting: np.ndarray) -> np.ndarray:
    """Return the grade with the highest ``(probability - offset) * weight``."""
    offsets, weights = setting
    return first_best(np.where(weights > 0, (probs - offsets) * weights, -np.inf))


def first_best(merit: np.ndarray) -> np.ndarray:
    """Return each row's best column. The lowest wins a tie, whichever way rounding fell."""
    best = merit.max(-1, keepdims=True)
    return (merit >= best - TIE * np.abs(best)).argmax(-1)


def best_constant(counts: np.ndarray, metric: Metric) -> int:
    """Return the best single answer, for rows with these counts of each grade."""
    return int((counts if metric.name in ("accuracy", "macro_f1") else -counts @ metric.M).argmax())


def rules_for(metric: Metric) -> dict[str, Rule]:
    """Return the rules that are tried under a metric."""
    return {
        name: rule
        for name, rule in RULES.items()
        if (metric.ordered or not rule.ordered) and (rule.always or metric.name in rule.suits)
    }


def suited_rule(metric: Metric) -> str:
    """Return the name of the rule that true probabilities would call for under a metric."""
    return next(name for name, rule in RULES.items() if metric.name in rule.suits)


def expected_grade(probs: np.ndarray) -> np.ndarray:
    """Return the mean grade under each row of probabilities."""
    return probs @ np.arange(probs.shape[-1], dtype=np.float64)


def midpoints(n_classes: int) -> np.ndarray:
    """Return the cut-points that round to the nearest grade."""
    return np.arange(n_classes - 1) + 0.5


def fit_cut_points(labels: np.ndarray, expected: np.ndarray, metric: Metric) -> np.ndarray:
    """Find the cut-points with the best score, for the expected grade of each row.

    Cost and both accuracies are sums over rows, so one pass of dynamic programming is exact.
    Kappa is a ratio of two such sums: repeating the pass on its slopes is Dinkelbach's method.
    For macro-F1 the same steps may stop at a local optimum. Average precision does not depend on
    decisions, so cost takes its place.
    """
    metric = replace(metric, name="cost") if metric.ranks else metric
    labels, expected = np.broadcast_to(labels, expected.shape).ravel(), expected.ravel()
    cuts = midpoints(metric.n_classes)
    if not len(labels) or not np.ptp(labels):
        return cuts
    values, position = np.unique(expected.round(5), return_inverse=True)
    gaps = np.concatenate([[-1], (values[1:] + values[:-1]) / 2, [metric.n_classes]]).round(6)

    if metric.name == "macro_f1":  # start by giving each grade as often as it occurs
        shares = np.bincount(labels, minlength=metric.n_classes).cumsum() / len(labels)
        cuts = gaps[np.searchsorted(values, np.quantile(expected, shares[:-1]), side="right")]
    best, reached = cuts, -np.inf
    while True:
        (value,), _, slopes = metric.linearize(labels, np.searchsorted(cuts, expected))
        if not metric.sign * value > reached + 1e-12 * abs(value):
            return best
        best, reached = cuts, metric.sign * value
        by_answer = metric.sign * slopes[np.arange(len(labels)), labels].T
        # Whole numbers add exactly, so the unit of the costs cannot break a tie.
        by_answer -= by_answer.min(0)
        by_answer = np.rint(by_answer / (by_answer.max() or 1) * 2**30)
        cuts = gaps[_best_boundaries(np.array([np.bincount(position, s) for s in by_answer]))]


def _best_boundaries(merit: np.ndarray) -> list[int]:
    """Part sorted rows into a run for each grade, for the greatest sum of ``merit[grade, row]``."""
    running = np.hstack([np.zeros((len(merit), 1)), merit.cumsum(1)])
    best, starts = running[0], []
    for total in running[1:]:
        starts.append(best - total)  # the merit of starting this grade at each row
        best = total + np.maximum.accumulate(starts[-1])
    boundaries = [merit.shape[1]]
    for start in reversed(starts):
        boundaries.insert(0, int(start[: boundaries[0] + 1].argmax()))
    return boundaries[:-1]


def _fit_constant(labels: np.ndarray | None, prior: np.ndarray, metric: Metric) -> np.ndarray:
    counts = prior if labels is None else np.bincount(labels, minlength=len(prior))
    return weighted(np.eye(len(prior))[best_constant(counts, metric)], -1)


def _fit_f1_thresholds(probs: np.ndarray, prior: np.ndarray, metric: Metric) -> np.ndarray:
    """Return a threshold and a weight for each grade, for the best expected macro-F1.

    A grade's F1 is ``2 * right / size``, where ``size`` counts the rows that have the grade plus
    the rows that are given it. So giving it to one more row adds ``2 * (p - F1 / 2) / size``. That
    sets the rule, the rule sets F1 and ``size``, and a few rounds settle them.
    """
    tried, thresholds, size = [], np.zeros(len(prior)), probs.sum(0)
    for _ in range(8):
        setting = weighted((prior > 0) * size.max() / size, thresholds).round(4)
        given = weighted_argmax(probs, setting)
        counts = probs.T @ np.eye(len(prior))[given]  # as the probabilities expect them
        tried.append((metric.of_counts(counts[None]), setting))
        size = counts.sum(0) + counts.sum(1)
        thresholds = counts.diagonal() / size
    return max(tried, key=lambda pair: pair[0])[1]
