"""The result of ``review``."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._policy.policy import MultilabelPolicy, Policy
from losses.lab._reading.values import listing
from losses.lab._review.findings import FOLDS, GAINS, Contest, Findings
from losses.lab._review.verdict import verdict
from losses.lab._verdict import words


class Review:
    """What :func:`review` found. Showing or printing it gives the verdict.

    Attributes:
        policy: The policy that the verdict describes, fitted again to all the rows. Of several
            runs, it is for the chosen model's first; fit another run's with :func:`fit_policy`.
        notes: The warnings about the data.
    """

    def __init__(
        self, found: Findings | Contest, policy: Policy | MultilabelPolicy, notes: list[str]
    ) -> None:
        self._found, self.policy, self.notes = found, policy, notes

    def __repr__(self) -> str:
        return self.verdict

    def _repr_html_(self) -> str:
        return words.blockquote([self.verdict])

    @property
    def verdict(self) -> str:
        """What one model's policy gains over its likeliest grade, or which of several to use."""
        found, grouped = self._found, ""
        if self._n_groups < found.n_cases:
            grouped = f" The {found.n_cases:,} rows count as {self._n_groups:,} groups."
        if isinstance(found, Findings):
            return verdict(found) + grouped
        lone = list(dict.fromkeys(name for name, _ in found.lone))
        caution = f"one run of {listing(lone)} cannot show how much another seed would change"
        said = words.verdict(found, more_seeds="add more runs", cautions=[caution] if lone else [])
        return said + grouped

    @property
    def _n_groups(self) -> int:
        found = self._found
        return found.n_cases if found.groups is None else len(np.unique(found.groups))

    @property
    def choice(self) -> tuple[str, str]:
        """The row of ``table`` to use: a name and a rule. For one model, the calibration's name."""
        return self._found.choice

    @property
    def table(self) -> pd.DataFrame:
        """Held-out scores, with a row for each rule under each calibration, or for each model.

        The scores are ``cost``, ``qwk`` (``balanced_accuracy`` if there is no order),
        ``sensitivity``, ``specificity`` and the ``metric``. Each has a 95% interval, as in
        ``cost_low`` and ``cost_high``, and a gain over the baseline, as in ``cost_gain``,
        ``cost_gain_low`` and ``cost_gain_high``. A positive gain is better, for cost too.
        ``missed`` and ``needless`` count referrals; ``log_loss`` and ``calibration_error`` score
        the calibrated probabilities. The columns about referrals are left out if no row needs one.

        For one model the baseline is ``("none", "argmax")``. For several it is the first, with the
        rule that suits the metric; scores are means over a model's runs; and ``gain``, ``gain_low``
        and ``gain_high`` are those of the metric, as in :attr:`Comparison.table`.
        """
        return self._found.table.copy()

    def to_html(self, path: str | os.PathLike[str]) -> Path:
        """Write the report, one file that needs no network, and return its path.

        It holds scores, counts and the names of the grades, but no row of the data.
        """
        from losses.lab._verdict.report import write_report  # matplotlib is slow to import

        found, score = self._found, self._found.metric.name
        gains = found.table[[score, *(f"{score}_{end}" for end in GAINS)]]
        gains = gains.set_axis([score, *GAINS], axis=1)
        return write_report(
            path,
            found,
            which_model=self._which_model(),
            today="the model" if isinstance(found, Findings) else f"the model “{found.today[0]}”",
            why_a_tie="" if isinstance(found, Findings) else words.why_a_tie(found),
            verdict=self.verdict,
            notes=self.notes,
            gains=gains if isinstance(found, Findings) else gains.loc[found.leading()],
            settings=self._settings(),
        )

    def _which_model(self) -> str:
        found = self._found
        if isinstance(found, Contest):
            if found.choice[0] != found.baseline[0]:
                return f"Use the model “{found.choice[0]}”: it is better than “{found.today[0]}”."
            return f"Keep the model “{found.choice[0]}”: no other was shown to be better."
        if found.required is None and found.against_today["gain_low"][found.metric.name] <= 0:
            return "Today's way will do: the rule proposed here was not shown to be better."
        return "Keep the model, and change how its answer is chosen."

    def _settings(self) -> dict[str, Any]:
        found, n_groups = self._found, self._n_groups
        settings = {
            "Cases": f"{found.n_cases:,}, dealt into {FOLDS} parts. Each part was answered by "
            "policies fitted to the others. The model must not have been trained on any of them.",
            "Groups": f"{n_groups:,} groups, such as patients. Each stayed in one part, and the "
            "intervals allow for them."
            if n_groups < found.n_cases
            else "None: every case was taken to be independent.",
            "Policy": repr(self.policy),
        }
        if isinstance(found, Contest):
            runs = [f"{len(p)} of {name}" for name, p in found.probs.items() if name != "constant"]
            settings["Runs"] = ", ".join(runs)
        return settings
