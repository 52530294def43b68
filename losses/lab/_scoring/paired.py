"""``paired_intervals``: check a caller's decisions, and put intervals on them."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from losses._checks import as_array
from losses._labelled import is_labelled
from losses.lab._reading.arguments import Cases, as_probabilities, match_rows, settle_cases
from losses.lab._reading.grades import encode_grades
from losses.lab._reading.values import listing
from losses.lab._scoring.column_order import check_column_order
from losses.lab._scoring.intervals import Evidence, RankingEvidence
from losses.lab._scoring.metrics import Metric, check_metric
from losses.lab._scoring.scores import positive_label


def paired_intervals(
    labels: Any,
    decisions: Mapping[Any, Any],
    baseline: Hashable,
    *,
    metric: str = "cost",
    M: Any = None,
    groups: Any = None,
    grades: Sequence[Any] | None = None,
    referral_grade: Any = None,
    ordered: bool = True,
) -> pd.DataFrame:
    """Put 95% intervals on several methods' scores, and on their gains over a baseline.

    The intervals of the gains hold for all methods at once, so one that lies above 0 is evidence
    even if that method was picked as the best of many. They cover the luck of the test sample and
    of the seeds, not that of the training sample. The rows of pandas arguments are matched by their
    index.

    Args:
        labels: The test labels, shaped ``(N,)``.
        decisions: For each method's name, the grades that it gives, counted from 0 or by name, and
            shaped ``(N,)`` or ``(seeds, N)``. For average precision, its probabilities instead:
            ``(N, C)``, ``(seeds, N, C)``, or ``(N,)`` for two grades.
        baseline: The name of the method to compare with.
        metric: ``"cost"``, ``"qwk"``, ``"accuracy"``, ``"balanced_accuracy"``, ``"macro_f1"`` or
            ``"average_precision"``.
        M: Costs, rows being truth; ``(N, C, C)`` gives each case its own. The default is the
            squared distance, scaled to at most 1.
        groups: One value a row, equal for rows that are not independent (a patient's two eyes).
            By default, those that :func:`read_predictions` found; ``False`` says there are none.
        grades: The grades in order. The default is those of ``M``, else 0 to the highest seen.
        referral_grade: What counts as positive for average precision, as for :func:`score`.
        ordered: False for classes without an order. Every mistake then costs 1 by default.

    Returns:
        A row for each method: ``score``, ``score_low`` and ``score_high`` (the mean over seeds,
        with an interval that holds for this method alone), and ``gain``, ``gain_low`` and
        ``gain_high``. A positive gain is better, for cost too.

    Example:
        >>> labels = np.arange(300) % 3
        >>> tries = {"old": np.minimum(labels, 1), "new": labels}
        >>> found = paired_intervals(labels, tries, "old", metric="accuracy")
        >>> found.loc["new", ["gain", "gain_low", "gain_high"]].round(2).tolist()
        [0.33, 0.28, 0.39]
    """
    if baseline not in decisions:
        raise ValueError(f"baseline must be one of {list(decisions)}, got {baseline!r}")
    ranks = check_metric(metric, ordered) == "average_precision"
    labelled = (a.index for a in (labels, groups, *decisions.values()) if is_labelled(a))
    index = next(labelled, None)
    given = {name: match_rows(d, index, f"decisions[{name!r}]") for name, d in decisions.items()}
    settle = partial(settle_cases, labels, M=M, grades=grades, groups=groups, ordered=ordered)
    if ranks:
        given = {name: d if as_array(d).ndim == 3 else [d] for name, d in given.items()}
        cases = settle(given[baseline][0])
        given = {name: _probabilities(name, seeds, cases) for name, seeds in given.items()}
    else:
        given = {name: _by_seed(name, d, len(labels)) for name, d in given.items()}
        numbers = {int(n) for d in given.values() if _is_numeric(d) for n in np.unique(d)}
        cases = settle(n_grades=max(numbers, default=0) + 1)
        counted = _count_from_0(numbers, cases.grades)
        given = {name: _numbered(name, d, cases.grades, counted) for name, d in given.items()}
    positive = positive_label(referral_grade, cases.grades, ordered, cases.labels)
    judge = Metric(metric, cases.costs, ordered, positive)
    evidence = (RankingEvidence if ranks else Evidence)(cases.labels, given, judge, cases.groups)
    return evidence.scores().join(evidence.gains(dict.fromkeys(given, baseline)))


def _by_seed(name: Any, given: Any, n_rows: int) -> np.ndarray:
    """Check one method's decisions, and shape them ``(seeds, N)``."""
    d = as_array(given)
    # A frame has a row for each case, and so a column for each seed.
    d = np.atleast_2d(d.T if is_labelled(given) and len(d) == n_rows else d)
    if d.shape[1:] != (n_rows,) or not d.size or (d.dtype.kind == "f" and (d % 1 != 0).any()):
        raise ValueError(
            f"decisions[{name!r}] must hold whole grades from 0, or their names, shaped "
            f"({n_rows},) or (seeds, {n_rows}); got {d.dtype} shaped {d.shape}"
        )
    return d


def _is_numeric(decisions: np.ndarray) -> bool:
    return decisions.dtype.kind in "biuf"


def _count_from_0(numbers: set[int], grades: list[Any]) -> bool:
    """Whether decisions with these values count the grades from 0, rather than name them."""
    counted, named = numbers <= set(range(len(grades))), numbers <= set(grades)
    if not counted and not named:
        raise ValueError(
            f"decisions run from {min(numbers)} to {max(numbers)}, but there are only "
            f"{len(grades)} grades: {listing(grades, 20)}"
        )
    if counted and named and any(grades[number] != number for number in numbers):
        raise ValueError(
            f"The decisions may count the grades from 0 or name them: {max(numbers)} could mean "
            f"the grade {max(numbers)} or {grades[max(numbers)]!r}. Pass them as text: "
            "decisions.astype(str) if they name the grades, and "
            "numpy.take(grades, decisions).astype(str) if they count from 0."
        )
    return counted


def _numbered(name: Any, decisions: np.ndarray, grades: list[Any], counted: bool) -> np.ndarray:
    if counted and _is_numeric(decisions):
        return decisions
    labels = encode_grades(decisions.ravel(), grades, name=f"decisions[{name!r}]")[0]
    return labels.reshape(decisions.shape)


def _probabilities(name: Any, seeds: Any, cases: Cases) -> np.ndarray:
    probs = np.array([as_probabilities(seed, cases.grades) for seed in seeds])
    if probs.shape[1] != len(cases.labels):
        raise ValueError(
            f"there are {len(cases.labels):,} labels, but decisions[{name!r}] has "
            f"{probs.shape[1]:,} rows"
        )
    check_column_order(cases._replace(probs=probs[0]), seeds[0])
    return probs
