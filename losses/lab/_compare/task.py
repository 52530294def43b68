"""One split of the data, and how a candidate is fitted to it and validated."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import nn

from losses._checks import as_array
from losses.lab._compare.candidates import Variant
from losses.lab._data.splits import Part, split_rows
from losses.lab._policy.fitting import Fitter
from losses.lab._policy.policy import Policy
from losses.lab._reading.arguments import Cases
from losses.lab._scoring.calibration import calibrate
from losses.lab._scoring.metrics import Metric, average_precision
from losses.lab._scoring.rules import rules_for
from losses.lab._scoring.scores import probability_scores
from losses.lab._training.loop import fit, logits_of
from losses.lab._training.outputs import Outputs, outputs_for
from losses.lab._training.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Trained:
    """A trained network with the meaning of its outputs, or a fitted scikit-learn classifier."""

    model: Any
    outputs: Outputs | None
    n_classes: int

    def probabilities(self, x: Any) -> np.ndarray:
        """Return the probability of each grade, for preprocessed inputs."""
        if self.outputs is None:
            place = np.eye(self.n_classes)[self.model.classes_]  # it omits grades that it never saw
            probs = self.model.predict_proba(as_array(x)) @ place
        else:
            probs = as_array(self.outputs.probabilities(logits_of(self.model, x)))
        if probs.shape != (x.shape[0], self.n_classes):
            raise ValueError(
                f"the model must give {self.n_classes} probabilities for each of {x.shape[0]} "
                f"rows, got shape {probs.shape}"
            )
        if not (np.isfinite(probs).all() and (probs >= 0).all() and probs.any(1).all()):
            raise FloatingPointError("the model's outputs hold NaN, or are not probabilities")
        return probs

    def on_cpu(self) -> "Trained":
        """Move a network to the CPU, where it can be stored and used on any machine."""
        if self.outputs is not None:
            self.model.cpu()
        return self


def normalized(probs: np.ndarray) -> np.ndarray:
    """Return probabilities in double precision, with each row summing to 1."""
    return probs / probs.sum(-1, keepdims=True, dtype=np.float64)


@dataclass(frozen=True)
class Task:
    """What the fits on one split share."""

    train: Part
    val: Part
    test: Part
    recipe: Recipe
    metric: Metric

    @property
    def counts(self) -> np.ndarray:
        """The number of training rows of each grade."""
        return np.bincount(as_array(self.train.y), minlength=self.train.n_classes)

    def fit(self, variant: Variant, recipe: Recipe, seed: int, progress: bool) -> Trained:
        """Train a candidate. The network is left on the device that trained it."""
        n_classes = self.train.n_classes
        if variant.is_classifier:
            from sklearn.base import clone

            classifier = clone(variant.subject)
            seeded = [name for name in classifier.get_params() if name.endswith("random_state")]
            classifier.set_params(**dict.fromkeys(seeded, seed))
            classifier.fit(as_array(self.train.x), as_array(self.train.y))
            return Trained(classifier, None, n_classes)
        outputs, model = outputs_for(variant.subject, n_classes), recipe.model
        if isinstance(model, nn.Module) and (spare := n_classes - outputs.count(n_classes)):
            model = nn.Sequential(model, nn.ConstantPad1d((0, -spare), 0))  # crops the outputs
        network = fit(
            variant.subject,
            self.train,
            val=self.val,
            model=model,
            epochs=recipe.epochs,
            lr=recipe.lr,
            weight_decay=recipe.weight_decay,
            batch_size=recipe.batch_size,
            oversample=variant.oversample,
            seed=seed,
            device=recipe.device,
            progress=progress,
        )
        return Trained(network, outputs, n_classes)

    def validation_probabilities(self, trained: Trained) -> np.ndarray:
        """Return what :meth:`validate` and :meth:`policies` take."""
        borrowed = [self.train.x[self._borrowed]] if len(self._borrowed) else []
        return np.concatenate([trained.probabilities(x) for x in (self.val.x, *borrowed)])

    def validate(self, probs: np.ndarray) -> dict[str, float]:
        """Return each rule's score on the validation part.

        A calibration or a cut-point would flatter itself on the rows that it was fitted to, so each
        half is decided by what the other half fitted.
        """
        cases, n = self._cases(probs), len(self.val)
        labels = cases.labels
        if self.metric.ranks:  # no rule changes the ranking, and a calibration barely does
            q = calibrate(labels, cases.probs, "auto")(cases.probs[:n])
            return dict.fromkeys(
                self._fitter.rules, average_precision(labels[:n], q, self.metric)[0]
            )
        folds = []
        for half in filter(len, self._halves):
            others = np.ones(len(labels), dtype=bool)
            others[half] = False
            others |= ~np.isin(labels, labels[others])  # or a grade would be written off
            folds.append((others, half))
        _, given = self._fitter.held_out([cases], folds)
        return {rule: self.metric.value(labels[:n], each[:n]) for rule, each in given.items()}

    def log_loss(self, probs: np.ndarray) -> float:
        """Return the log loss on the validation part."""
        n = len(self.val)
        return probability_scores(self._labels[:n], normalized(probs[:n]))["log_loss"]

    def policies(self, probs: np.ndarray, grades: list[Any]) -> dict[str, Policy]:
        """Fit each rule's policy to the whole validation part."""
        return self._fitter.fit(self._cases(probs)._replace(grades=grades))

    def _cases(self, probs: np.ndarray) -> Cases:
        grades = list(range(self.metric.n_classes))
        return Cases(self._labels[: len(probs)], normalized(probs), grades, self.metric.M, None)

    @property
    def _fitter(self) -> Fitter:
        return Fitter(tuple(rules_for(self.metric)), self.metric, raw_argmax=True)

    @contextlib.contextmanager
    def threads(self) -> Iterator[None]:
        """Fit a table on one thread: no slower, and its sums then agree whatever ``n_jobs`` is."""
        before = torch.get_num_threads()
        torch.set_num_threads(1 if len(self.train.x.shape) == 2 else before)
        try:
            yield
        finally:
            torch.set_num_threads(before)

    @cached_property
    def _borrowed(self) -> torch.Tensor:
        """Training rows that stand in, in due proportion, for grades with no validation row.

        Without them the calibration would learn that such a grade never occurs.
        """
        rows, labels = [], as_array(self.train.y)
        for grade in np.setdiff1d(labels, as_array(self.val.y)):
            mine = np.flatnonzero(labels == grade)
            rows += mine[: math.ceil(len(mine) * len(self.val) / len(self.train))].tolist()
        return torch.tensor(rows, dtype=torch.int64)

    @cached_property
    def _labels(self) -> np.ndarray:
        return as_array(torch.cat([self.val.y, self.train.y[self._borrowed]]))

    @cached_property
    def _halves(self) -> list[np.ndarray]:
        return split_rows(as_array(self.val.y), self.val.groups, 0, (0.5, 0.5))
