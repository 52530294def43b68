"""The result of ``compare``."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from losses.lab._compare import report
from losses.lab._compare.candidates import BASELINE
from losses.lab._compare.code import code
from losses.lab._compare.findings import Findings
from losses.lab._compare.predictor import Predictor
from losses.lab._compare.study import Outcome, Study
from losses.lab._policy.policy import Policy
from losses.lab._verdict.words import blockquote

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Comparison:
    """What :func:`compare` found. Showing or printing it gives the verdict.

    A pickle of it holds the preprocessed data. To pass on the model alone, save ``predictor``.

    Attributes:
        grades: The grades, lowest first.
        notes: The warnings about the data.
    """

    _found: Findings
    _steps: Sequence[Callable[[Any], Any]] | None = None  # version 0.1 did not store these
    _layout = ""

    def __init__(
        self,
        study: Study,
        grades: list[Any],
        notes: list[str],
        steps: Sequence[Callable[[Any], Any]],
        layout: str,
    ) -> None:
        self._study, self._steps, self._layout = study, steps, layout
        self.grades, self.notes = grades, notes

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_referral" in state:  # version 0.1 kept this apart from the metric
            metric = replace(self._found.metric, referral=vars(self).pop("_referral"))
            self._found.metric, self._study.task = metric, replace(self._study.task, metric=metric)

    def __repr__(self) -> str:
        return "\n".join(self._paragraphs())

    def _repr_html_(self) -> str:
        return blockquote(self._paragraphs())

    def _paragraphs(self) -> list[str]:
        return [self.verdict, f"(Read as: {self._layout}.)"] if self._layout else [self.verdict]

    @property
    def verdict(self) -> str:
        """What to use, on what evidence, and what to beware of, such as a grade never predicted."""
        return report.verdict(self._found)

    @property
    def choice(self) -> tuple[str, str]:
        """The loss and the decision rule that the verdict recommends: a row of ``table``."""
        return self._found.choice

    @property
    def code(self) -> str:
        """Python that defines the chosen ``criterion`` and a ``decide(logits)`` for its rule."""
        return code(self._found)

    @property
    def table(self) -> pd.DataFrame:
        """Test scores, averaged over seeds, for each loss under each rule.

        Beside the columns of :func:`score`: ``gain`` over the baseline (positive is better) with
        ``gain_low`` and ``gain_high``, which hold for all rows at once; the metric on the
        ``validation`` part; the chosen ``setting``, ``lr``, ``model`` and ``weight_decay``; the
        number of seeds that ``collapsed`` to one grade; and the grades ``never_predicted``.
        ``log_loss`` and ``calibration_error`` are of the raw outputs in the ``argmax`` rows, and
        after calibration in the others. With folds, the settings are those of the first.
        """
        return self._found.table.copy()

    @property
    def summary(self) -> pd.DataFrame:
        """The rows of ``table`` for the baseline, each loss's best rule and the constant answer.

        Rules are chosen, and losses are ordered, by their scores on the validation part.
        """
        return self._found.table.loc[self._found.leading()]

    @property
    def fits(self) -> pd.DataFrame:
        """Every finished fit, with the validation score that chose among them; NaN if it failed.

        That is the log loss at the stage ``model``, and the metric at ``tuning`` and ``final``.
        """
        rows = [
            {
                "loss": job.loss,
                "stage": "final" if job.final else "model" if job.round < 0 else "tuning",
                **self._study.described(job),
                "seed": job.seed,
                "validation": outcome.validation if isinstance(outcome, Outcome) else np.nan,
                "fold": job.fold,
            }
            for job, outcome in sorted(self._study.done.items(), key=lambda item: item[0])
        ]
        return pd.DataFrame(rows)

    @property
    def labels(self) -> np.ndarray:
        """The labels of the test part, counted from 0. With folds, those of every row, in order."""
        return self._found.labels.copy()

    @property
    def groups(self) -> np.ndarray | None:
        """The groups of the test part, if there are any."""
        return self._found.groups

    @property
    def policy(self) -> Policy:
        """The calibration and the rule of ``predictor``, for its model's probabilities."""
        loss, rule = self.choice
        return self._found.policies[loss][rule]

    @property
    def predictor(self) -> Predictor:
        """The chosen model, with its preprocessing and rule but without the data.

        It is the first final fit of the chosen loss, in the first fold. Save it with
        ``joblib.dump(result.predictor, "grader.joblib")``.
        """
        if self._steps is None:
            raise ValueError(
                "This comparison was saved by version 0.1, which kept its scores but not its "
                "models or preprocessing, so it cannot predict. Run lab.compare again."
            )
        study, loss = self._study, self.choice[0]
        job = self._found.jobs[loss]
        outcome = study.standing()[loss][job]
        trained = outcome.trained
        if trained is None:  # an interrupt came before the fit that is kept: repeat this one
            with study.task.threads():
                trained = study.task.fit(study.variant(job), study.recipe(job), job.seed, False)
            study.done[job] = outcome._replace(trained=trained.on_cpu())
        return Predictor(self.grades, self.choice, self._steps, trained, self.policy)

    def predict(self, rows: Any, *, trust: Any = None) -> np.ndarray:
        """Grade new raw rows or images with the chosen model and rule: see :class:`Predictor`."""
        return self.predictor.predict(rows, trust=trust)

    def predict_proba(self, rows: Any, *, trust: Any = None) -> np.ndarray:
        """Return the chosen model's calibrated probabilities for new raw rows or images."""
        return self.predictor.predict_proba(rows, trust=trust)

    def probabilities(self, loss: str, *, calibrated: bool = False) -> np.ndarray:
        """Return a loss's probabilities on the test part, shaped ``(seeds, N, C)``.

        They are the raw outputs, unless ``calibrated``: every rule but argmax uses those.
        """
        if calibrated and not self._found.calibrated:
            raise ValueError("This comparison was saved by version 0.1, which did not calibrate.")
        if loss not in self._found.probs:
            raise ValueError(f"loss must be one of {list(self._found.probs)}, got {loss!r}")
        return (self._found.calibrated if calibrated else self._found.probs)[loss].copy()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the gains of ``summary`` with their intervals, on ``ax`` or in a new figure."""
        from losses.lab._verdict.figures import draw_gains, gains_size

        if ax is None:
            import matplotlib.pyplot as plt

            _, ax = plt.subplots(figsize=gains_size(self.summary), layout="constrained")
        draw_gains(ax, self.summary, self._found)
        return ax

    def to_html(self, path: str | os.PathLike[str]) -> Path:
        """Write the report, one file that needs no network, and return its path.

        It holds scores, counts and the names of grades and columns, but no row of the data.
        """
        return report.write(path, self._found, self.notes)

    def resume(self, *, n_jobs: int | None = None, progress: bool = True) -> Self:
        """Do the fits that an interrupt left, which gives the result of an unbroken run."""
        if hasattr(self, "_found") and self._study.finished:
            return self
        try:
            self._study.run(n_jobs, progress)
            self._found = Findings(self._study, self.grades)
        except KeyboardInterrupt:
            if not self._study.standing().get(BASELINE):
                raise
            self._found = Findings(self._study, self.grades)
            warnings.warn(
                f"Interrupted. The result keeps the {len(self._study.done)} finished fits; its "
                "resume() method does the rest.",
                stacklevel=3,
            )
        return self
