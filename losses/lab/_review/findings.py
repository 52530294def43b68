"""Score every model and rule on rows that its policy was not fitted to."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._policy.fitting import Fitter
from losses.lab._policy.run import Run
from losses.lab._scoring.scores import probability_scores
from losses.lab._verdict import findings
from losses.lab._verdict.findings import TRIVIAL, Method

FOLDS = 5
UNCALIBRATED: Method = ("none", "argmax")
CONSTANT: Method = ("none", "constant")
GAINS = ["gain", "gain_low", "gain_high"]


class HeldOut(findings.Findings):
    """Findings from rows that are dealt into folds, each answered by policies from the others."""

    def __init__(self, run: Run, fitter: Fitter, score: str, seed: int) -> None:
        first, n_labels = run.problems[0], len(run.problems)
        self.grades, self.names, self.required = first.grades, run.names, fitter.required
        self.labels = np.concatenate([cases.labels for cases in run.problems])
        self.groups, self.metric = first.groups, replace(fitter.metric, name=score)
        strata = first.labels
        if run.names is not None:  # a case costs the sum of its labels' costs
            costs = n_labels * np.array([cases.costs for cases in run.problems])
            self.metric = replace(self.metric, M=costs.repeat(len(strata), axis=0))
            groups = np.arange(len(strata)) if first.groups is None else first.groups
            self.groups, truth = np.tile(groups, n_labels), self.labels.reshape(n_labels, -1)
            strata = (truth * truth.sum(1).argsort()[::-1].argsort()[:, None]).max(0)  # the rarest
        fold = deal_folds(strata, first.groups, seed)
        self._folds = [(fold != k, fold == k) for k in range(fold.max() + 1)]
        self.probs, self.calibrated, self.decisions = {}, {}, {}

    def add(self, name: str, runs: list[Run], fitter: Fitter) -> None:
        """Answer every row, for each run of a model and each rule."""
        calibrated, answers = zip(
            *(fitter.held_out(r.problems, self._folds) for r in runs), strict=True
        )
        self.probs[name] = np.array([np.concatenate([c.probs for c in r.problems]) for r in runs])
        self.calibrated[name] = np.array(calibrated)
        for rule in fitter.rules:
            self.decisions[name, rule] = np.array([by_rule[rule] for by_rule in answers])

    def tabulate(self, level: str) -> pd.DataFrame:
        """Return each method's scores, and its gains over the baseline."""
        del self._folds
        agreement = [] if self.names else ["qwk" if self.metric.ordered else "balanced_accuracy"]
        columns: dict[str, np.ndarray] = {}
        for score in dict.fromkeys(["cost", *agreement, *self.referral_scores, self.metric.name]):
            evidence = self.evidence(score)
            values = evidence.scores()
            gains = evidence.gains(dict.fromkeys(self.decisions, self.baseline))
            columns |= {
                score + end: values["score" + end].to_numpy() for end in ("", "_low", "_high")
            }
            columns |= {f"{score}_{gain}": gains[gain].to_numpy() for gain in GAINS}
        index = pd.MultiIndex.from_tuples(list(self.decisions), names=[level, "rule"])
        table = pd.DataFrame(columns, index=index)
        if self.referral_scores:
            counts = np.array([self.mistakes(method) for method in self.decisions])
            table[["missed", "needless"]] = counts if (counts % 1).any() else counts.astype(int)
        quality = {
            name: pd.DataFrame([probability_scores(self.labels, q) for q in runs]).mean()
            for name, runs in self.calibrated.items()
        }
        for score in ("log_loss", "calibration_error"):
            table[score] = [np.nan if m[1] == "constant" else quality[m[0]][score] for m in index]
        return table


class Findings(HeldOut):
    """One model under each calibration, which takes the place of the model's name in a method.

    Attributes:
        changes_nothing: Whether the choice gives every row the model's likeliest grade.
        over_constant: What the choice gains over ``CONSTANT``.
    """

    baseline = UNCALIBRATED

    def __init__(self, run: Run, fitter: Fitter, choice: Method, score: str, seed: int) -> None:
        super().__init__(run, fitter, score, seed)
        self.choice = choice
        kinds = ["none", *([] if run.names else ["temperature", "bias"]), choice[0]]
        for kind in dict.fromkeys(kinds):
            self.add(kind, [run], replace(fitter, calibration=kind))
        self.add("none", [run], replace(fitter, calibration="none", rules=("constant",)))
        self.table = self.tabulate("calibration")
        self.changes_nothing = np.array_equal(self.decisions[choice], self.decisions[UNCALIBRATED])
        self.over_constant = self.evidence(score).gains({choice: CONSTANT}).iloc[0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        if cases := state.pop("cases", None):  # from version 0.1
            state["calibrated"] = {kind: q[None] for kind, q in state["probs"].items()}
            state["probs"] = dict.fromkeys(state["probs"], cases.probs[None])
            state |= {"labels": cases.labels, "groups": cases.groups, "grades": cases.grades}
        vars(self).update(state)

    def model_name(self, name: str) -> str:
        """Return what a sentence calls a calibration."""
        return {"none": "uncalibrated", "bias": "temperature and biases"}.get(name, name)

    @property
    def against_today(self) -> pd.DataFrame:
        """The same as for any findings, but here the table holds it already."""
        today, choice = (self.table.to_dict("index")[m] for m in (self.today, self.choice))
        rows = {
            score: [today[score], choice[score], *(choice[f"{score}_{gain}"] for gain in GAINS)]
            for score in [self.metric.name, "cost", *self.referral_scores]
        }
        return pd.DataFrame.from_dict(rows, orient="index", columns=["today", "choice", *GAINS])


class Contest(HeldOut):
    """Several models, each with one or more runs."""

    def __init__(
        self,
        models: dict[str, list[Run]],
        fitter: Fitter,
        baseline: Method,
        rule: str | None,
        seed: int,
    ) -> None:
        first = models[baseline[0]][0]
        super().__init__(first, fitter, fitter.metric.name, seed)
        self.baseline = baseline
        for name, runs in models.items():
            self.add(name, runs, fitter)
        self.lone = [method for method in self.decisions if len(models[method[0]]) == 1]
        self.add(TRIVIAL[0], [first], replace(fitter, calibration="none", rules=("constant",)))
        self.calibrated[TRIVIAL[0]] = self._shares(first)
        table, score = self.tabulate("name"), self.metric.name
        self.validation = {m: table[score][m] for m in self.decisions if rule in (None, m[1])}
        self.table = pd.concat([table.pop(score), self.judge(self.evidence(score)), table], axis=1)
        self.table.index = table.index

    def _shares(self, run: Run) -> np.ndarray:
        """The probabilities behind a constant answer, which rank no row above another."""
        shares = [np.bincount(cases.labels, minlength=len(self.grades)) for cases in run.problems]
        return (np.array(shares) / self.n_cases).repeat(self.n_cases, axis=0)[None]


def deal_folds(labels: np.ndarray, groups: np.ndarray | None, seed: int) -> np.ndarray:
    """Give each row a fold, keeping groups whole and sharing out each grade evenly.

    Groups are shuffled, sorted by their highest grade and dealt like cards. scikit-learn's
    ``StratifiedGroupKFold`` loops over the groups in Python, which is too slow for a million.
    """
    group = np.arange(len(labels)) if groups is None else pd.factorize(groups)[0]
    highest = np.zeros(group.max() + 1)
    np.maximum.at(highest, group, labels)
    order = np.argsort(highest + np.random.default_rng(seed).random(len(highest)))
    return np.argsort(order)[group] % FOLDS
