"""The chosen model, with all that it needs to grade new cases."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._compare.task import Trained, normalized
from losses.lab._data.features import Columns
from losses.lab._data.new_rows import RowCheck
from losses.lab._policy.policy import Policy, answer, calibration_of
from losses.lab._reading.cells import FileOptions
from losses.lab._reading.values import listing

_VERSION = 2
_FILE_OPTION = re.compile(r"\b(?:sheet|header|delimiter|decimal|encoding)=")


class Predictor:
    """The preprocessing, the model and the policy that :func:`compare` chose.

    It holds no row of the data, unless the model is a classifier of your own that stores rows,
    such as nearest neighbours. It does hold each column's median and range, and the names of
    categories in columns that have at most eight; of others it holds a hash. It holds nothing of an
    identifier. Save it with ``joblib.dump`` or ``pickle``.

    Attributes:
        grades: The grades, in the order of the columns of :meth:`predict_proba`.
        choice: The loss and the decision rule.
        policy: What turns the model's probabilities into grades.
    """

    def __init__(
        self,
        grades: list[Any],
        choice: tuple[str, str],
        steps: Sequence[Callable[[Any], Any]],
        trained: Trained,
        policy: Policy,
    ) -> None:
        self.grades, self.choice, self._version = grades, choice, _VERSION
        self._steps, self._trained, self.policy = steps, trained, policy

    def __repr__(self) -> str:
        return f"Predictor({self.choice[0]!r} with {self.choice[1]!r}, grades {self.grades})"

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["_version"] > _VERSION:
            raise ValueError("this predictor was saved by a newer losses-book: upgrade the package")
        if state["_version"] == 1:
            policy = state.pop("_decider").policies(state["grades"])[state["choice"][1]]
            state |= {"policy": policy, "_version": 2}
        vars(self).update(state)

    @property
    def model(self) -> Any:
        """The trained network, on the CPU, or your fitted classifier. It takes encoded inputs."""
        return self._trained.model

    def predict(self, rows: Any, *, trust: Any = None) -> np.ndarray:
        """Return the grade that the chosen rule gives to each row, named as in ``grades``.

        Args:
            rows: Raw rows, as a file, a DataFrame or dictionaries, or an array if the data were
                one. Columns are matched by name, and extra ones are ignored. An unseen category
                counts as a rare one.
                For images: files, PIL images or uint8 arrays, of any size.
            trust: Columns to take as they are, or True for all. Otherwise rows are refused if a
                column has gone blank, changed its units or had its categories recoded.
        """
        labels = answer(self.policy, self.predict_proba(rows, trust=trust))
        mixed = len({isinstance(grade, str) for grade in self.grades}) > 1
        return np.array(self.grades, dtype=object if mixed else None)[labels]

    def predict_proba(self, rows: Any, *, trust: Any = None) -> np.ndarray:
        """Return calibrated probabilities, shaped ``(N, C)``, for what :meth:`predict` takes.

        The most probable grade need not be the one that the rule gives.
        """
        return calibration_of(self.policy)(self._raw(rows, trust))

    def _raw(self, rows: Any, trust: Any) -> np.ndarray:
        for step in self._steps:
            rows = step(rows, trust) if isinstance(step, RowCheck) else step(rows)
            if isinstance(rows, pd.DataFrame) and not len(rows):  # as when a filter leaves nothing
                return np.empty((0, len(self.grades)))
        return normalized(self._trained.probabilities(rows))


def features_of(columns: Columns, rows: Any) -> pd.DataFrame:
    """Turn raw rows, in any form, into the features that the model was trained on."""
    if isinstance(rows, str | os.PathLike):
        return _read(columns, rows)
    rows = _as_table(rows)
    if isinstance(rows, pd.DataFrame):
        return columns.prepare(rows) if len(rows) else rows
    if names := [name for name in columns.kinds if isinstance(name, str)]:
        raise TypeError(
            f"the model was trained on named columns ({listing(names)}), so rows must be a file, a "
            f"DataFrame or dictionaries; got {type(rows).__name__}"
        )
    return columns.prepare(rows)


def _read(columns: Columns, path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a file with the options of the training file or, if it differs from that, without."""
    problems = []
    for options in (columns.options, FileOptions()):
        try:
            return replace(columns, options=options).prepare(path)
        except ValueError as error:
            problems.append(str(error))
    said = problems[0]
    if problems[-1] != said:
        said = f"With {columns.options}, as for the training file: {said} Without: {problems[-1]}"
    if _FILE_OPTION.search(said):
        said += " Only compare takes such options: read this file with pandas, and pass the frame."
    raise ValueError(said)


def _as_table(rows: Any) -> Any:
    """Turn one row, or rows given as dictionaries, into a DataFrame."""
    if isinstance(rows, Mapping) and all(np.ndim(column) == 1 for column in rows.values()):
        return pd.DataFrame(dict(rows))
    if isinstance(rows, Mapping | pd.Series):
        return pd.DataFrame([dict(rows)])
    is_records = isinstance(rows, list | tuple) and all(isinstance(row, Mapping) for row in rows)
    return pd.DataFrame(list(rows)) if is_records else rows
