"""Several models under several rules on the same rows, and the choice that their scores support."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._policy.sensitivity import Requirement
from losses.lab._scoring.intervals import Evidence, RankingEvidence
from losses.lab._scoring.metrics import Metric, confusion

Method = tuple[str, str]  # a model and a decision rule

TRIVIAL: Method = ("constant", "constant")
_WIDER = 1.5  # the seeds get the blame for an interval if they make it this many times as wide


class Findings:
    """What ``compare`` and ``review`` both find. Each fills this in, and then calls :meth:`judge`.

    Attributes:
        probs: Each model's raw probabilities, ``(seeds, N, C)``.
        calibrated: The same, calibrated on other rows.
        decisions: Each method's grades, ``(seeds, N)``.
        validation: For each method that may be chosen, the score by which it is ranked.
        baseline: The method to beat: the first model, with the rule that suits the metric.
        table: A row of scores for each method.
        short_of_seeds: The methods whose interval is wide because of the seeds, each with the
            lower end that its gain would have with endlessly many.
        required: The sensitivity that the policy must reach, if any.
        names: The names of the labels, if a case can have many. Each case then counts as a group,
            with a row for each label.
    """

    labels: np.ndarray
    groups: np.ndarray | None
    grades: list[Any]
    metric: Metric
    probs: dict[str, np.ndarray]
    calibrated: dict[str, np.ndarray]
    decisions: dict[Method, np.ndarray]
    validation: dict[Method, float]
    baseline: Method
    choice: Method
    table: pd.DataFrame
    required: Requirement | None = None
    names: list[Any] | None = None
    lone: Collection[Method] = ()  # see Evidence
    folded = False

    def judge(self, evidence: Evidence) -> pd.DataFrame:
        """Make the choice, and return each method's gain over the baseline.

        Of the methods shown to beat the baseline, the choice is the highest ranked. One that is not
        shown to beat a constant answer has only found out that the baseline is poor. And a new
        model must earn its place: if the baseline's model wins under another rule, the new one has
        to be shown to beat that as well.
        """
        against_baseline = dict.fromkeys(self.decisions, self.baseline)
        gains = evidence.gains(against_baseline)
        steady = evidence.gains(against_baseline, seed_luck=False)["gain_low"]
        wide = gains["gain"] - gains["gain_low"] > _WIDER * (gains["gain"] - steady)
        self.short_of_seeds: dict[Any, float] = steady[wide].to_dict()
        self.beats_constant = _winners(evidence, self.decisions, TRIVIAL)

        shown = set(gains.index[gains["gain_low"] > 0]) & self.beats_constant
        winners = [method for method in self.ranked() if method in shown]
        plain = next((m for m in winners if m[0] == self.baseline[0]), self.baseline)
        if plain != self.baseline:
            shown = _winners(evidence, self.ranked(), plain)
        self.choice = next((method for method in winners if method in shown), plain)
        return gains

    def evidence(self, score: str) -> Evidence:
        """Return what puts intervals on one score."""
        metric = replace(self.metric, name=score)
        options: dict[str, Any] = {"folded": self.folded, "lone": self.lone}
        if metric.ranks:
            probs = {method: self.calibrated[method[0]] for method in self.decisions}
            return RankingEvidence(self.labels, probs, metric, self.groups, **options)
        return Evidence(self.labels, self.decisions, metric, self.groups, **options)

    def ranked(self) -> list[Method]:
        """Return the methods that may be chosen, best first."""

        def place(method: Method) -> tuple[float, bool, bool]:
            merit = self.metric.sign * self.validation[method]
            return -merit, method != self.baseline, method[1] != self.baseline[1]

        return sorted((method for method in self.validation if method != TRIVIAL), key=place)

    def leading(self) -> list[Method]:
        """Return the baseline, the choice, each model with its best rule, and the constant."""
        best: dict[str, Method] = {}
        for method in self.ranked():
            best.setdefault(method[0], method)
        return list(dict.fromkeys([self.baseline, self.choice, *best.values(), TRIVIAL]))

    def model_name(self, name: str) -> str:
        """Return what a sentence calls a model."""
        return name

    @property
    def today(self) -> Method:
        """What people do without a policy: they take the first model's likeliest grade."""
        return self.baseline[0], "argmax"

    @cached_property
    def against_today(self) -> pd.DataFrame:
        """For each of the main scores: its value ``today``, for the ``choice``, and the gain."""
        rows = {}
        for score in dict.fromkeys([self.metric.name, "cost", *self.referral_scores]):
            evidence = self.evidence(score)
            gains = evidence.gains(dict.fromkeys(self.decisions, self.today))
            today, choice = (evidence.values[m].mean() for m in (self.today, self.choice))
            rows[score] = {"today": today, "choice": choice} | gains.to_dict("index")[self.choice]
        return pd.DataFrame.from_dict(rows, orient="index")

    @cached_property
    def counts(self) -> dict[Method, np.ndarray]:
        """Each method's confusion matrix, averaged over the seeds."""
        n = len(self.grades)
        return {m: confusion(self.labels, given, n).mean(0) for m, given in self.decisions.items()}

    @property
    def n_cases(self) -> int:
        """The number of cases that were scored."""
        return len(self.labels) // (1 if self.names is None else len(self.names))

    @property
    def n_positive(self) -> int:
        """The number of rows that need referral."""
        return int(self.metric.positive[self.labels].sum())

    @property
    def referral_scores(self) -> list[str]:
        """Sensitivity and specificity, if some rows need referral and some do not."""
        return ["sensitivity", "specificity"] if 0 < self.n_positive < len(self.labels) else []

    def mistakes(self, method: Method) -> tuple[float, float]:
        """Return the numbers of missed and of needless referrals."""
        positive, counts = self.metric.positive, self.counts[method]
        return counts[positive][:, ~positive].sum(), counts[~positive][:, positive].sum()

    def text(self, value: float, score: str | None = None) -> str:
        """Write a score, by default the metric, with about three digits: costs have any unit."""
        is_cost = (score or self.metric.name) == "cost"
        size = self.table["cost"].abs().median() if is_cost else 0.5
        return f"{value:z,.{min(max(2 - math.floor(math.log10(size or 1)), 0), 8)}f}"

    def collapsed(self, method: Method) -> int:
        """Return the number of seeds that gave every row the same grade."""
        return int((np.ptp(self.decisions[method], axis=1) == 0).sum())

    def never_predicted(self, method: Method) -> list[Any]:
        """Return the grades that no seed gave to any row."""
        return [self.grades[label] for label in np.flatnonzero(self.counts[method].sum(0) == 0)]


def _winners(evidence: Evidence, methods: Iterable[Method], against: Method) -> set[Method]:
    gains = evidence.gains(dict.fromkeys(methods, against))
    return set(gains.index[gains["gain_low"] > 0])
