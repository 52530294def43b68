"""Plan the fits of a comparison, run them through joblib, and keep each one that finishes."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import joblib
import numpy as np
from tqdm import tqdm

from losses.lab._compare.candidates import BASELINE, Variant
from losses.lab._compare.task import Task, Trained
from losses.lab._scoring.rules import suited_rule
from losses.lab._training.loop import device_for
from losses.lab._training.outputs import gradient_scale
from losses.lab._training.recipe import Recipe


class Job(NamedTuple):
    """One fit: a trial of a setting and a learning rate, or a final fit of the best trial.

    In round -1, before those, cross-entropy tries each of the recipe's alternatives.
    """

    loss: str
    final: bool
    round: int
    variant: int
    lr: float
    seed: int
    fold: int = 0
    alternative: int = 0


class Outcome(NamedTuple):
    """A fit's probabilities, the validation score by which it is tuned, and that of each rule."""

    val: np.ndarray
    test: np.ndarray
    validation: float
    by_rule: dict[str, float] | None = None
    trained: Trained | None = None  # kept for one fit of each loss, to predict with


class Failure(NamedTuple):
    """Why a fit gave nothing. The message may quote the data, so no report shows it."""

    error: str
    message: str

    @property
    def diverged(self) -> bool:
        """Whether the loss or the outputs became NaN or infinite."""
        return self.error == FloatingPointError.__name__

    def __bool__(self) -> bool:
        return False


@dataclass
class Study:
    """The candidates, their equal budget, and the fits so far."""

    task: Task
    candidates: dict[str, list[Variant]]
    trials: int
    seeds: int
    seed: int
    other_folds: tuple[Task, ...] = ()
    own_split: bool = False  # the caller chose the parts, so folds are no remedy for few rows
    done: dict[Job, Outcome | Failure | None] = field(default_factory=dict)

    @property
    def tasks(self) -> tuple[Task, ...]:
        """The split of each fold."""
        return self.task, *self.other_folds

    @property
    def finished(self) -> bool:
        """Whether no fit is left to do."""
        return all(job in self.done for job in self._models() + self._trials() + self._finals())

    def run(self, n_jobs: int | None, progress: bool) -> None:
        """Do the fits that are left, a round at a time, so that an interrupt leaves them level."""
        total = len(self._models() + self._trials())
        total += self.seeds * len(self.candidates) * len(self.tasks)
        n_jobs = self._default_jobs() if n_jobs is None else n_jobs
        slow = progress and len(self.task.train.x.shape) > 2 and n_jobs == 1
        with tqdm(total=total, initial=len(self.done), disable=not progress, unit="fit") as bar:
            for plan in (self._models, self._trials, self._finals):
                calls = [
                    joblib.delayed(_run)(
                        job, self.variant(job), self.recipe(job), self.tasks[job.fold], slow
                    )
                    for job in plan()
                    if job not in self.done
                ]
                parallel = joblib.Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
                for job, outcome in parallel(calls):
                    self.done[job] = outcome
                    bar.update()
        for loss, failure in self.errors().items():
            warnings.warn(
                f"A fit of candidate {loss!r} raised {failure.error}: {failure.message}",
                stacklevel=4,
            )

    def variant(self, job: Job) -> Variant:
        """Return what ``job`` fits."""
        return self.candidates[job.loss][job.variant]

    def recipe(self, job: Job) -> Recipe:
        """Return how ``job`` is trained."""
        recipe, train = self._recipes[job.alternative], self.tasks[job.fold].train
        decay, variant = recipe.weight_decay, self.variant(job)
        if decay and not variant.is_classifier:
            labels = train.y[:: len(train) // 1000 + 1]
            decay *= gradient_scale(variant.subject, labels, train.n_classes)
        return replace(recipe, lr=job.lr, weight_decay=float(f"{decay:.2g}"))

    def described(self, job: Job) -> dict[str, Any]:
        """Return the settings of ``job``, as columns of a table."""
        variant = self.variant(job)
        if variant.is_classifier:
            return {"setting": variant.setting, "lr": np.nan, "model": "", "weight_decay": np.nan}
        recipe = self.recipe(job)
        trained = {"lr": recipe.lr, "model": recipe.name, "weight_decay": recipe.weight_decay}
        return {"setting": variant.setting} | trained

    def errors(self) -> dict[str, Failure]:
        """Return the first error of each candidate that raised one, divergence aside."""
        return {
            job.loss: found
            for job, found in sorted(self.done.items(), key=lambda item: item[0], reverse=True)
            if isinstance(found, Failure) and not found.diverged
        }

    def standing(self) -> dict[str, dict[Job, Outcome]]:
        """Return the fits that speak for each candidate, by seed and then fold; none if it failed.

        These are the final fits. After an interrupt they are those of the rounds that every
        candidate finished, or failing that the best trial of such rounds.
        """
        finals = self._level(self._finals()) if set(self._trials()) <= set(self.done) else []
        no_baseline = {job.round for job in finals if job.loss == BASELINE and not self.done[job]}
        finals = [job for job in finals if job.round not in no_baseline]
        unfinished = {(job.loss, job.round) for job in self._trials() if job not in self.done}
        trials = self._level(self._trials()) or [
            job for job in self._trials() if (job.loss, job.round) not in unfinished
        ]
        failed = {job.loss for job in finals if not self.done[job]}
        standing: dict[str, dict[Job, Outcome]] = {job.loss: {} for job in trials}
        for job in finals or self._best(trials):
            if isinstance(outcome := self.done[job], Outcome) and job.loss not in failed:
                standing[job.loss][job] = outcome
        return standing

    def _default_jobs(self) -> int:
        """Workers take seconds to start, and must not share a GPU or need the caller's code."""
        fits = len(self.candidates) * (self.trials + self.seeds) * len(self.tasks)
        worthwhile = (
            fits * self.task.recipe.epochs * len(self.task.train) > 5_000_000
            and self.task.recipe.model is None
            and device_for(self.task.train, self.task.recipe.device).type == "cpu"
            and all(variants[0].call for variants in self.candidates.values())
        )
        configured = joblib.effective_n_jobs(None)
        return min(joblib.cpu_count(), 4) if worthwhile and configured == 1 else configured

    def _level(self, jobs: list[Job]) -> list[Job]:
        unfinished = min((job.round for job in jobs if job not in self.done), default=np.inf)
        return [job for job in jobs if job.round < unfinished]

    def _seed(self, number: int, fold: int = 0) -> int:
        return int(np.random.SeedSequence([self.seed, number, fold]).generate_state(1)[0])

    @property
    def _recipes(self) -> tuple[Recipe, ...]:
        return self.task.recipe.alternatives or (self.task.recipe,)

    def _models(self) -> list[Job]:
        return [
            Job(BASELINE, False, -1, 0, float(f"{recipe.lr:.2g}"), self._seed(0), fold, number)
            for number, recipe in enumerate(self.task.recipe.alternatives)
            for fold in range(len(self.tasks))
        ]

    def _best_model(self, fold: int) -> int:
        """The alternative with the least validation log loss, which is steadier than the metric."""
        tried = {job: self.done.get(job) for job in self._models() if job.fold == fold}
        fits = [
            (o.validation, job.alternative) for job, o in tried.items() if isinstance(o, Outcome)
        ]
        return min(fits, default=(0, 0))[1]

    def _trials(self) -> list[Job]:
        jobs, seed = [], self._seed(0)
        models = [self._best_model(fold) for fold in range(len(self.tasks))]
        for trial in range(self.trials):
            for loss, variants in self.candidates.items():
                step, variant = divmod(trial, len(variants))
                if step and variants[variant].is_classifier:
                    continue
                for fold, model in enumerate(models):
                    lr = float(f"{self._recipes[model].lr * _lr_factor(step):.2g}")
                    jobs.append(Job(loss, False, trial, variant, lr, seed, fold, model))
        return jobs

    def _best(self, trials: list[Job]) -> list[Job]:
        """The best trial in each fold, for each candidate that could be fitted in every fold."""
        best: dict[str, dict[int, tuple[float, Job]]] = {loss: {} for loss in self.candidates}
        for job in trials:
            if isinstance(outcome := self.done.get(job), Outcome):
                merit, by_fold = self.task.metric.sign * outcome.validation, best[job.loss]
                if job.fold not in by_fold or merit > by_fold[job.fold][0]:
                    by_fold[job.fold] = merit, job
        whole = [by_fold for by_fold in best.values() if len(by_fold) == len(self.tasks)]
        return [by_fold[fold][1] for by_fold in whole for fold in sorted(by_fold)]

    def _finals(self) -> list[Job]:
        """Fresh seeds: the trial that won owes part of its win to its seed."""
        winners = self._best(self._trials())
        return [
            job._replace(final=True, round=number, seed=self._seed(number + 1, job.fold))
            for number in range(self.seeds)
            for job in winners
        ]


def _lr_factor(step: int) -> float:
    """1, 1/3, 3, 1/10, and then ever finer steps between 1/10 and 3."""
    if step < 4:
        return (1, 1 / 3, 3, 1 / 10)[step]
    return 0.1 * 30 ** ((step - 3) * 0.618034 % 1)


def _run(
    job: Job, variant: Variant, recipe: Recipe, task: Task, progress: bool
) -> tuple[Job, Outcome | Failure]:
    first = job.round <= 0 and job.fold == 0
    with task.threads():
        try:
            trained = task.fit(variant, recipe, job.seed, progress)
            val, test = task.validation_probabilities(trained), trained.probabilities(task.test.x)
        except Exception as error:  # the caller's own code may raise anything
            failure = Failure(type(error).__name__, str(error))
            if job.loss == BASELINE and first and not job.final and not failure.diverged:
                raise  # the model or the device is at fault, and would fail in every fit
            return job, failure
        if job.round < 0:
            return job, Outcome(val, test, task.log_loss(val))
        scores = task.validate(val)
    # The baseline is tuned for its own rule. Another rule can make a half-trained model look good,
    # and choosing such a model would hand its rivals an easy win.
    rules = [suited_rule(task.metric)] if job.loss == BASELINE else scores
    best = max((scores[rule] for rule in rules), key=lambda value: task.metric.sign * value)
    return job, Outcome(val, test, best, scores, trained.on_cpu() if first and job.final else None)
