"""Paired, simultaneous intervals for the gain of several methods over a baseline.

The variance of a gain has three parts:

* the test sample: what resampling whole groups would give, in its closed (linearised) form;
* the seeds: the variance of the gain from seed to seed (at least the median of all the gains'),
  over their number;
* mistakes that the test sample happens to lack: a few imagined rows, of every grade, on which
  the two methods disagree. Without them, a method that saves a little often and loses a lot
  rarely looks better whenever the rare case is absent.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._scoring.metrics import Metric, average_precision, positive_sets

LEVEL = 0.95
_IMAGINED_ROWS = 4  # shared among the grades, after Agresti and Coull's "plus four"
_DRAWS = 20_000
# With folds, one fold's test rows train the other folds' models, so errors are not independent. No
# formula gives the extra variance. This factor covers it for the least stable simulated learner.
_FOLDED_VARIANCE = 1.25


class Evidence:
    """Several methods' decisions on one test set, ready to be compared in pairs.

    ``folded`` says that the test set joins the folds of a cross-validation. ``lone`` lists the
    methods with a single seed, although another seed would have given other answers.
    """

    def __init__(
        self,
        labels: np.ndarray,
        answers: Mapping[Any, np.ndarray],
        metric: Metric,
        groups: np.ndarray | None,
        *,
        folded: bool = False,
        lone: Collection[Any] = (),
    ) -> None:
        self.labels, self.metric, self.folded, self.lone = labels, metric, folded, lone
        self.group = np.arange(len(labels)) if groups is None else pd.factorize(groups)[0]
        sizes = np.bincount(self.group)
        if len(sizes) < 2 or len(np.unique(labels)) < 2:
            raise ValueError("intervals need test rows of at least two groups and two grades")
        # Kish's formula: a few large groups among many small ones count for less than their number.
        self.effective_sample_size = max(sizes.sum() ** 2 / (sizes**2).sum(), 2)
        self.values: dict[Any, np.ndarray] = {}
        self.effects: dict[Any, np.ndarray] = {}
        self._linearize(answers)
        self.seeds = min({len(values) for values in self.values.values()} - {1}, default=1)
        self.values = {name: _in_batches(v, self.seeds) for name, v in self.values.items()}

    def scores(self) -> pd.DataFrame:
        """Return each method's score, with an interval that holds for it alone."""
        rows = {name: self._score(name) for name in self.values}
        columns = ["score", "score_low", "score_high"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    def gains(self, against: Mapping[Any, Any], *, seed_luck: bool = True) -> pd.DataFrame:
        """Return the gain of each key over its value, with intervals that hold all at once.

        Without ``seed_luck``, the intervals are those that endlessly many seeds would give.
        """
        pairs, sign = against.items(), self.metric.sign
        by_seed = [sign * (self.values[a] - self.values[b]) for a, b in pairs]
        by_row = [sign * (self.effects[a] - self.effects[b]) for a, b in pairs]
        imagined = [self._imagined_gain(a, b) for a, b in pairs]
        # One seed strays further than the mean of several, by what the other method's seeds show.
        luck = [np.sqrt(1 + self.seeds * (a in self.lone or b in self.lone)) for a, b in pairs]
        margin = self._margins(list(seed_luck * np.c_[luck] * by_seed), by_row, imagined)
        gain = np.mean(by_seed, axis=1) + 0.0  # turns -0.0 into 0.0
        # No method passes the metric's limits, wherever in its own interval the other one lies.
        possible = {
            b: sign * (np.array(self.metric.limits)[:, None] - self._score(b)[1:])
            for b in set(against.values())
        }
        low = np.maximum(gain - margin, [possible[b].min() for _, b in pairs]) + 0.0
        high = np.minimum(gain + margin, [possible[b].max() for _, b in pairs]) + 0.0
        columns = {"gain": gain, "gain_low": low, "gain_high": high}
        return pd.DataFrame(columns, index=pd.Index(list(against)))

    def _linearize(self, answers: Mapping[Any, np.ndarray]) -> None:
        self.decisions = {name: np.atleast_2d(d).astype(np.int64) for name, d in answers.items()}
        self.slopes = {}
        for name, decisions in self.decisions.items():
            found = self.metric.linearize(self.labels, decisions)
            self.values[name], self.effects[name], self.slopes[name] = found

    def _score(self, name: Any) -> tuple[float, float, float]:
        values, effects = self.values[name], self.effects[name]
        margin = self._margins([values], [effects], [self._imagined_score(name)])[0]
        low, high = np.clip(values.mean() + np.array([-margin, margin]), *self.metric.limits)
        return values.mean(), low, high

    def _imagined_score(self, name: Any) -> float:
        """The variance that a few more rows, with any label and any decision, could add."""
        slopes = self.slopes[name]
        mean_square = np.einsum("nij,nij->", slopes, slopes) / slopes.size
        return _IMAGINED_ROWS * mean_square * self._design_effect(self.effects[name]) ** 2

    def _imagined_gain(self, a: Any, b: Any) -> float:
        """The variance that more rows like those on which ``a`` and ``b`` differ could add."""
        seeds = np.arange(max(len(self.decisions[a]), len(self.decisions[b])))
        first, second = (self.decisions[name].take(seeds, 0, mode="wrap") for name in (a, b))
        rows = np.flatnonzero((first != second).any(0))
        if not len(rows):
            return 0.0
        first, second = first[:, rows], second[:, rows]
        design_effect = self._design_effect(self.effects[a] - self.effects[b])
        share = _IMAGINED_ROWS / self.metric.n_classes * design_effect**2
        variance = 0.0
        for grade in range(self.metric.n_classes):
            slopes = [self.slopes[name][:, grade] for name in (a, b)]
            swing = np.add(*(slope[rows, first] - slope[rows, second] for slope in slopes)) / 2
            # Each grade gets its share of imagined rows or, if that is more, one more group.
            mine = self.labels[rows] == grade
            in_group = np.bincount(self.group[rows[mine]], swing[:, mine].mean(0))
            one_more = np.sum(in_group**2) / max(int(np.count_nonzero(in_group)), 1)
            variance += max(share * np.mean(swing[first != second] ** 2), one_more)
        return variance

    def _design_effect(self, effects: np.ndarray) -> float:
        """The variance with groups over that without: how many rows of a group move as one."""
        together, alone = np.sum(np.bincount(self.group, effects) ** 2), np.sum(effects**2)
        mean_size = len(self.group) / (self.group.max() + 1)
        return np.clip(together / alone, 1, mean_size) if alone else mean_size

    def _margins(
        self, by_seed: list[np.ndarray], by_row: list[np.ndarray], imagined: list[float]
    ) -> np.ndarray:
        """Half-widths for estimates given by their value in each seed and each row's effect."""
        from scipy import stats

        size = self.effective_sample_size
        by_group = np.array([np.bincount(self.group, effect) for effect in by_row])
        sample = by_group @ by_group.T * size / (size - 1)
        sample *= _FOLDED_VARIANCE if self.folded else 1
        spread = np.array(by_seed) - np.array(by_seed)[:, :1]  # exactly 0 where no seed differs
        spread -= spread.mean(1, keepdims=True)
        seed_df = max(self.seeds - 1, 1)
        seeds = spread @ spread.T / (self.seeds * seed_df)
        # A few seeds can agree by chance, so none counts as steadier than is typical here.
        if len(varied := np.flatnonzero(np.diag(seeds))):
            luck = seeds[varied, varied]
            seeds[varied, varied] = np.maximum(luck, np.median(luck))
        covariance = sample + seeds + np.diag(imagined)

        margins = np.zeros(len(covariance))
        live = np.diag(covariance) > 0
        if live.any():
            variance = np.diag(covariance)[live]
            error = np.sqrt(variance)
            z = _simultaneous_z(covariance[live][:, live] / np.outer(error, error))
            # Welch and Satterthwaite: few groups or few seeds give heavy tails.
            shares = np.diag(sample)[live] / variance, np.diag(seeds)[live] / variance
            df = 1 / (shares[0] ** 2 / (size - 1) + shares[1] ** 2 / seed_df + 1e-9)
            margins[live] = stats.t.isf(stats.norm.sf(z), df) * error
        return margins


class RankingEvidence(Evidence):
    """The same for average precision, which takes probabilities ``(seeds, N, C)`` as answers."""

    def _linearize(self, answers: Mapping[Any, np.ndarray]) -> None:
        if not positive_sets(self.labels, self.metric):
            raise ValueError(
                "average precision needs a label that counts as positive: check referral_grade"
            )
        for name, seeds in answers.items():
            found = [average_precision(self.labels, probs, self.metric) for probs in seeds]
            self.values[name] = np.array([value for value, _ in found])
            self.effects[name] = np.mean([effects for _, effects in found], axis=0)

    def _imagined_score(self, name: Any) -> float:
        return self._one_more_positive(self.effects[name])

    def _imagined_gain(self, a: Any, b: Any) -> float:
        effects = self.effects[a] - self.effects[b]
        return self._one_more_positive(effects) if effects.any() else 0.0

    def _one_more_positive(self, effects: np.ndarray) -> float:
        """The variance from one more positive row, which may be ranked first or last."""
        counts = np.array([s[self.labels].sum() for s in positive_sets(self.labels, self.metric)])
        return np.sum((self._design_effect(effects) / counts / len(counts)) ** 2)


def _in_batches(values: np.ndarray, count: int) -> np.ndarray:
    """Average more seeds than ``count`` in that many batches, to pair with another method's."""
    if len(values) <= count:
        return np.broadcast_to(values, count)
    means = np.array([batch.mean() for batch in np.array_split(values, count)])
    return means - means.mean() + values.mean()


def _simultaneous_z(correlation: np.ndarray) -> float:
    """The bound that correlated standard normals all stay within, with probability ``LEVEL``."""
    from scipy import stats

    if len(correlation) == 1:
        return stats.norm.isf((1 - LEVEL) / 2)
    # The symmetric root is unique, so rounding in the input cannot change the draws much.
    values, vectors = np.linalg.eigh(correlation)
    root = vectors * np.sqrt(values.clip(0)) @ vectors.T
    draws = np.random.default_rng(0).standard_normal((_DRAWS, len(root))) @ root
    return float(np.quantile(np.abs(draws).max(1), LEVEL))
