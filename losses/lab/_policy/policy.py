"""A policy: a calibration, then a rule that turns probabilities into one answer a case."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._policy import file
from losses.lab._policy.many_labels import label_probabilities
from losses.lab._policy.sensitivity import Requirement, or_worse  # noqa: F401 (pickles name it)
from losses.lab._reading.arguments import as_probabilities
from losses.lab._reading.values import listing
from losses.lab._scoring.calibration import Calibration
from losses.lab._scoring.rules import RULES, TIE, decide, first_best


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """A calibration and a decision rule, from :func:`fit_policy` or :func:`load_policy`.

    Printing it says what it does. It holds no row of the data.

    Attributes:
        grades: The grades, lowest first.
        temperature: The log-probabilities are divided by this.
        biases: These are then added, one for each grade.
        floor: A lower probability, such as one that was rounded to 0, counts as this.
        costs: The cost matrix, rows being truth.
        referral_grade: The lowest grade that is referred, if a sensitivity was required.
        threshold: A case is then referred if its calibrated risk of ``referral_grade`` or worse is
            at least this.
        rule: The name of the decision rule.
        setting: The rule's numbers. ``"cut_points"`` has its cut-points, and ``"min_cost"`` none.
            The others have a row of offsets and a row of weights, and give the grade with the
            highest ``(probability - offset) * weight``.
    """

    grades: list[Any]
    temperature: float
    biases: tuple[float, ...]
    floor: float
    costs: np.ndarray
    referral_grade: Any = None
    threshold: float | None = None
    rule: str = "min_cost"
    setting: np.ndarray | None = None

    def __repr__(self) -> str:
        calibration = f"temperature {self.temperature:.3g}"
        if any(self.biases):
            calibration += f" and biases [{', '.join(f'{b:z.2f}' for b in self.biases)}]"
        rule = RULES[self.rule].words
        if self.threshold is not None:
            referred = or_worse(self.grades, self.grades.index(self.referral_grade))
            rule = f"{referred} from a risk of {self.threshold:.3g}"
        elif self.rule == "cut_points" and self.setting is not None:
            rule += f" at [{', '.join(f'{cut:z.2f}' for cut in self.setting)}]"
        return f"Policy(grades [{listing(self.grades, 20)}]: {calibration}, then {rule})"

    def predict_proba(self, probs: Any) -> np.ndarray:
        """Return the calibrated probabilities, shaped ``(N, C)``.

        Args:
            probs: The model's probabilities, ``(N, C)``, or ``(N,)`` for the higher of two grades.
                Named columns are matched to the grades.
        """
        return calibration_of(self)(as_probabilities(probs, self.grades))

    def predict(self, probs: Any) -> np.ndarray:
        """Return a grade for each row of the model's probabilities, as ``grades`` names it."""
        return pd.Index(self.grades).to_numpy()[answer(self, self.predict_proba(probs))]

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the policy as JSON, which any language can apply, and return the file's path."""
        return file.write(path, file.fields_of(self))


@dataclass(frozen=True, eq=False, repr=False)
class MultilabelPolicy:
    """A policy for each of several labels, from ``fit_policy(..., multilabel=True)``.

    Attributes:
        labels: The names of the labels, or their numbers from 0.
        policies: For each label, a :class:`Policy` whose grades are 0 (absent) and 1 (present).
    """

    labels: list[Any]
    policies: list[Policy]

    def __repr__(self) -> str:
        return f"MultilabelPolicy({len(self.labels)} labels: {listing(self.labels)})"

    def predict_proba(self, probs: Any) -> np.ndarray:
        """Return each label's calibrated probability, shaped ``(N, L)``.

        Args:
            probs: The model's probabilities, ``(N, L)``. Named columns are matched to the labels.
        """
        pairs = zip(self.policies, label_probabilities(probs, self.labels), strict=True)
        return np.column_stack([calibration_of(policy)(p)[:, 1] for policy, p in pairs])

    def predict(self, probs: Any) -> np.ndarray:
        """Return 1 where a case is given a label and 0 where it is not, shaped ``(N, L)``."""
        pairs = zip(self.policies, label_probabilities(probs, self.labels), strict=True)
        return np.column_stack([answer(policy, calibration_of(policy)(p)) for policy, p in pairs])

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the policy as JSON, which any language can apply, and return the file's path."""
        pairs = zip(self.labels, self.policies, strict=True)
        labels = [{"name": file.plain(name)} | file.fields_of(policy) for name, policy in pairs]
        return file.write(path, {"labels": labels})


def load_policy(path: str | os.PathLike[str]) -> Policy | MultilabelPolicy:
    """Read a policy that :meth:`Policy.save` or the decision explorer wrote.

    The file is plain JSON, so loading it runs no code.

    Raises:
        ValueError: If the file is damaged, is not a policy, or is from a newer version.
    """
    saved = file.read(path)
    if "labels" not in saved:
        return Policy(**saved)
    names, attributes = zip(*saved["labels"], strict=True)
    return MultilabelPolicy(list(names), [Policy(**each) for each in attributes])


def calibration_of(policy: Policy) -> Calibration:
    """Return the policy's calibration, which takes probabilities that are already checked."""
    return Calibration(policy.temperature, policy.biases, policy.floor)


def answer(policy: Policy, q: np.ndarray) -> np.ndarray:
    """Return the policy's grades, counted from 0, for probabilities that are already calibrated."""
    if policy.threshold is None:
        return decide(policy.rule, q, policy.costs if policy.setting is None else policy.setting)
    expected, first = q @ policy.costs, policy.grades.index(policy.referral_grade)
    referred = q[:, first:].sum(1) >= policy.threshold * (1 - TIE)
    expected[referred, :first] = expected[~referred, first:] = np.inf
    return first_best(-expected)
