"""What a comparison adds to the verdict and the report that it shares with a review."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from losses.lab._compare.candidates import BASELINE
from losses.lab._compare.code import code
from losses.lab._compare.findings import Findings
from losses.lab._scoring.metrics import METRIC_NAMES
from losses.lab._training.loop import device_for
from losses.lab._verdict import words


def verdict(found: Findings) -> str:
    """Say what to use, on what evidence, and what to beware of."""
    study = found.study
    said = words.verdict(
        found,
        more_seeds=f"raise seeds= from {study.seeds} to {max(3 * study.seeds, 10)}",
        more_rows="" if study.own_split else "; folds=5 would test every row",
        cautions=[_left_out(found)] if found.diverged else [],
    )
    if not study.finished:
        return f"Interrupted after {len(study.done)} fits, so this is provisional. {said}"
    return said


def write(path: str | os.PathLike[str], found: Findings, notes: list[str]) -> Path:
    """Write the report, and return its path."""
    from losses.lab._verdict.report import write_report  # matplotlib is slow to import

    which_model = f"Train the model in another way, called “{found.choice[0]}”."
    if found.choice[0] == BASELINE:
        which_model = "Train the model in the standard way: no other way was shown to be better."
    if not found.study.finished:
        which_model = f"Provisional, as the work was interrupted. {which_model}"
    columns = [found.metric.name, "gain", "gain_low", "gain_high"]
    return write_report(
        path,
        found,
        which_model=which_model,
        today="a model trained in the standard way",
        why_a_tie="",  # it would name the losses, so it stays in the verdict
        verdict=verdict(found),
        notes=notes,
        gains=found.table[columns].loc[found.leading()],
        settings=_settings(found),
        code=code(found),
    )


def _left_out(found: Findings) -> str:
    errors, by_cause = found.study.errors(), defaultdict(list)
    for loss in found.diverged:
        by_cause[f"raised {errors[loss].error}" if loss in errors else "diverged"].append(loss)
    said = ", ".join(f"{' and '.join(map(repr, names))} {why}" for why, names in by_cause.items())
    return (
        f"{said} and was left out" if len(found.diverged) == 1 else f"{said}, and all were left out"
    )


def _settings(found: Findings) -> dict[str, Any]:
    study, task = found.study, found.study.task
    parts = {"Training": task.train, "Validation": task.val, "Test": task.test}
    recipe, device = study.recipe(found.jobs[BASELINE]), device_for(task.train, task.recipe.device)
    folds = f"{len(study.tasks)}; the parts, settings and code are those of the first"
    return {
        **({"Folds": folds} if study.other_folds else {}),
        **{
            f"{name} part": f"{len(part):,} rows"
            + ("" if part.groups is None else f" in {len(np.unique(part.groups)):,} groups")
            for name, part in parts.items()
        },
        "Metric": METRIC_NAMES[found.metric.name],
        "Positive": words.positives(found),
        "Model": f"{recipe.name}, with a weight decay of {recipe.weight_decay:g}",
        "Training": f"Adam, batches of up to {task.recipe.batch_size}, "
        f"the best of {task.recipe.epochs} epochs, on {device.type}",
        "Fits for each loss": f"{study.trials} to tune, then {study.seeds} with fresh seeds",
        "Seed": study.seed,
    }
