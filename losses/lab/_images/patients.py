"""Find the images that belong together: those of one patient, and copies of one image."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from losses.lab._reading.identifiers import (
    as_groups,
    joined,
    likeness,
    named_as_patients,
    with_index,
)

_ALIKE = 0.4  # a column of this table is no feature, so it costs little to group by it
_EYE = re.compile(r"(?i)(.+)[_ -](?:left|right)")
_START = re.compile(r"(\D*\d+)[_ -].+")  # the 17 of 17_visit2


def find_patients(
    paths: Sequence[Path],
    table: pd.DataFrame,
    labels: np.ndarray,
    given: np.ndarray | None,
    digests: Sequence[bytes],
) -> tuple[np.ndarray | None, list[str]]:
    """Add to the ``given`` groups, and say what they were added from.

    ``table`` holds the columns of the label table besides the file names and the grades.
    """
    groups, said = np.arange(len(paths)) if given is None else given, []

    def join(others: np.ndarray, source: str, largest: float) -> None:
        nonlocal groups
        if (both := joined(groups, others, largest)).max() < groups.max():
            groups = both
            said.append(source)

    columns = with_index(table) if len(table) else {}
    for name, column in columns.items():
        if named_as_patients(name, column, surely=given is not None or bool(said)):
            join(as_groups(column), repr(name), 0.5)
    if given is None:
        eyes = [match[1] if (match := _EYE.fullmatch(p.stem)) else str(p) for p in paths]
        join(pd.factorize(np.array(eyes))[0], "the names of left and right", 1)
    join(pd.factorize(np.array(digests, object))[0], "copies", 0.1)

    starts = [match[1] if (match := _START.fullmatch(p.stem)) else "" for p in paths]
    clues = {repr(name): column for name, column in columns.items()}
    clues["folder"] = pd.Series([str(path.parent) for path in paths])
    clues["the start of the names"] = pd.Series(starts)
    for source, column in clues.items():
        rows, others = np.unique(groups, return_index=True)[1], as_groups(column)
        # A folder for each grade, or the grade's name, has no more values than there are grades.
        if others.max() >= 3 * (labels.max() + 1) and _alike(others[rows], labels[rows]):
            join(others, source, 0.25)
    return groups if said or given is not None else None, said


def _alike(groups: np.ndarray, labels: np.ndarray) -> bool:
    """Patients may be numbered grade by grade, so their numbers are shuffled."""
    shuffled = np.random.default_rng(0).permutation(groups.max() + 1)[groups]
    return likeness(shuffled, labels) >= _ALIKE
