"""Notice a model's answer that passes for the truth, and its confidence that passes for a risk."""

from typing import Any

import numpy as np
import pandas as pd

from losses.lab._reading.values import MISSING, key, listing


def may_be_confidence(risks: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a risk is never below a half, although that is far too high for these labels."""
    return len(risks) >= 20 and risks.min() >= 0.5 and risks.mean() > labels.mean() + 0.2


def refuse_confidence(
    name: Any, risks: np.ndarray, y: np.ndarray, grades: list[Any], others: pd.DataFrame
) -> None:
    """Some programs save the probability of whichever answer they gave."""
    if risks.min() < 0.5:
        return
    if (answers := _other_grades(others, grades)) or may_be_confidence(risks, y) or len(y) < 20:
        such_as = f", such as {listing(answers)}" if answers else ""
        raise ValueError(
            f"{name!r} is never below a half, so it may be the model's confidence in its own "
            f"answer. If it is, pass answer= with the column of answers{such_as}. If it is the "
            f"probability of one grade, say which, as in probs={{{grades[1]!r}: {name!r}}}."
        )


def refuse_answers_as_truth(
    name: Any, y: np.ndarray, p: np.ndarray, grades: list[Any], others: pd.DataFrame
) -> None:
    """Some programs call their answer "label". It is never wrong, even where they are unsure."""
    own = p[np.arange(len(y)), y]
    perfect = (own == p.max(1)).all()
    if len(grades) == 2 and np.bincount(y, minlength=2).min() >= 5:  # at any threshold
        perfect |= p[y == 1, 1].min() >= p[y == 0, 1].max()
    if not perfect or len(y) < 10:
        return
    rivals = [n for n in _other_grades(others, grades) if not _is_copy(others[n], y)]
    if rivals or (1 - p.max(1)).sum() >= 3:
        such_as = f", such as {listing(rivals)}" if rivals else ""
        raise ValueError(
            f"{name!r} follows from the probabilities in every row, so it may be the model's "
            f"answer and not the truth. Pass target= with the column of true grades{such_as}, or "
            f"labels= with their file. If the model is never wrong, pass target={name!r}."
        )


def _is_copy(column: pd.Series, y: np.ndarray) -> bool:
    return bool((pd.factorize(column)[0] == pd.factorize(y)[0]).all())


def _other_grades(table: pd.DataFrame, grades: list[Any]) -> list[Any]:
    """The columns that hold two or more of the grades, by name or by number, and nothing else."""
    spelt = set(map(key, grades)), set(range(len(grades))), {"false", "true"}
    few = {name: c.dropna().unique() for name, c in table.items() if c.nunique() <= 4 * len(grades)}
    found = {name: set(map(key, values)) - (MISSING - spelt[0]) for name, values in few.items()}
    return [n for n, held in found.items() if len(held) > 1 and any(held <= s for s in spelt)]
