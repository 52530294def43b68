"""From finished fits to a table of scores and intervals."""

from typing import Any

import numpy as np
import pandas as pd

from losses._checks import as_array
from losses.lab._compare.candidates import BASELINE, CONSTANT
from losses.lab._compare.stored import upgrade_findings
from losses.lab._compare.study import Job, Outcome, Study
from losses.lab._compare.task import normalized
from losses.lab._policy.fitting import apply
from losses.lab._policy.policy import Policy
from losses.lab._scoring.metrics import average_precision
from losses.lab._scoring.rules import best_constant, suited_rule
from losses.lab._scoring.scores import decision_scores, probability_scores
from losses.lab._verdict import findings
from losses.lab._verdict.findings import TRIVIAL


class Findings(findings.Findings):
    """Every loss under every rule, on the test rows of all the folds.

    Attributes:
        jobs: Each loss's first fit, which holds the setting that was chosen in the first fold.
        policies: That fit's policy for each rule.
        diverged: The losses that could not be trained.
    """

    def __init__(self, study: Study, grades: list[Any]) -> None:
        self.study, self.grades, self.metric = study, grades, study.task.metric
        self.baseline, self.folded = (BASELINE, suited_rule(self.metric)), bool(study.other_folds)
        standing, tests = study.standing(), [task.test for task in study.tasks]
        if not standing.get(BASELINE):
            if (failure := study.errors().get(BASELINE)) is not None:
                raise RuntimeError(f"training with cross-entropy raised {': '.join(failure)}")
            raise FloatingPointError(
                "training with cross-entropy diverged, so there is no baseline: check the model"
            )
        # Folds are put back in the order of the data.
        rows = np.concatenate([t.rows for t in tests]) if tests[1:] else np.arange(len(tests[0]))
        self._order = np.argsort(rows)
        self.labels = self._joined([as_array(test.y) for test in tests])[0]
        groups = [test.groups for test in tests]
        self.groups = None if groups[0] is None else self._joined(groups)[0]

        self.diverged = [loss for loss, fits in standing.items() if not fits]
        self.jobs = {loss: next(iter(fits)) for loss, fits in standing.items() if fits}
        self.probs, self.calibrated, self.decisions, self.validation = {}, {}, {}, {}
        self.policies: dict[str, dict[str, Policy]] = {}
        for loss in self.jobs:
            self._add(loss, standing[loss])
        self._add_constant()
        self.table = self._tabulate(self.judge(self.evidence(self.metric.name)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state if "policies" in state else upgrade_findings(state))

    def model_name(self, name: str) -> str:
        """Return what a sentence calls a loss."""
        return "cross-entropy" if name == BASELINE else name

    def _joined(self, pieces: list[Any]) -> np.ndarray:
        """Join arrays, listed by seed and then by fold, into one shaped ``(seeds, N, ...)``."""
        joined = np.concatenate(pieces).reshape(-1, len(self._order), *pieces[0].shape[1:])
        return joined[:, self._order]

    def _add(self, loss: str, fits: dict[Job, Outcome]) -> None:
        raw, calibrated, decisions, scores = [], [], [], []
        for job, outcome in fits.items():
            task = self.study.tasks[job.fold]
            policies = task.policies(outcome.val, self.grades)
            self.policies.setdefault(loss, policies)
            raw.append(normalized(outcome.test))
            q, by_rule = apply(policies, raw[-1])
            calibrated.append(q)
            decisions.append(by_rule)
            scores.append(outcome.by_rule or task.validate(outcome.val))
        self.probs[loss], self.calibrated[loss] = self._joined(raw), self._joined(calibrated)
        for rule in scores[0]:
            self.decisions[loss, rule] = self._joined([each[rule] for each in decisions])
            self.validation[loss, rule] = float(np.mean([each[rule] for each in scores]))

    def _add_constant(self) -> None:
        counts = sum(task.counts for task in self.study.tasks)
        prior = counts / np.sum(counts)
        constant = best_constant(prior, self.metric)
        self.probs[CONSTANT] = np.tile(prior, (1, len(self.labels), 1))
        self.calibrated[CONSTANT] = self.probs[CONSTANT]
        self.decisions[TRIVIAL] = np.full((1, len(self.labels)), constant)
        val = np.concatenate([as_array(task.val.y) for task in self.study.tasks])
        self.validation[TRIVIAL] = (
            average_precision(val, np.tile(prior, (len(val), 1)), self.metric)[0]
            if self.metric.ranks
            else self.metric.value(val, np.full(len(val), constant))
        )

    def _tabulate(self, gains: pd.DataFrame) -> pd.DataFrame:
        rows, labels, metric = {}, self.labels, self.metric
        for loss in self.probs:
            raw, calibrated = (
                pd.DataFrame([probability_scores(labels, p) for p in probs[loss]]).mean()
                for probs in (self.probs, self.calibrated)
            )
            ranking = [average_precision(labels, p, metric)[0] for p in self.calibrated[loss]]
            for method in (method for method in self.decisions if method[0] == loss):
                rows[method] = {
                    **decision_scores(labels, self.decisions[method], metric, self.grades),
                    **(raw if method[1] == "argmax" else calibrated),
                    "average_precision": np.mean(ranking),
                    "validation": self.validation[method],
                    **self._setting(loss),
                    "collapsed": self.collapsed(method),
                    "never_predicted": ", ".join(map(str, self.never_predicted(method))),
                }
        table = pd.DataFrame.from_dict(rows, orient="index")
        table = pd.concat([table.pop(self.metric.name), gains, table], axis=1)
        return table.rename_axis(["loss", "rule"])

    def _setting(self, loss: str) -> dict[str, Any]:
        if loss == CONSTANT:
            return {"setting": "", "lr": np.nan, "model": "", "weight_decay": np.nan}
        return self.study.described(self.jobs[loss])
