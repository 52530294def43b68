"""A graded table, and its preprocessing into tensors."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch

from losses.lab._data.splits import Part, split_rows, thin

MAX_CATEGORIES = 32  # the rarer values of a text column share one indicator
# One mistyped number must neither flatten its column nor swamp a fit. Values are held to
_REACH = 3.0  # this many spans (1st to 99th percentile) beyond the span, and after scaling to
CLIP = 6.0  # this many standard deviations.


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """Rows of features, each with a grade.

    Attributes:
        features: Numeric and categorical columns; values may be missing.
        labels: The grade of each row, counted from 0.
        grades: The names of the grades, in order.
        groups: One integer a row. A split keeps rows with the same number together.
    """

    features: pd.DataFrame
    labels: np.ndarray
    grades: list[Any]
    groups: np.ndarray | None = None

    def __repr__(self) -> str:
        rows, columns = self.features.shape
        return f"Table({rows} rows, {columns} features, grades {self.grades})"

    def split(self, seed: int = 0, train_size: int | None = None) -> tuple[Part, Part, Part]:
        """Split 60/20/20, stratified by grade and keeping groups whole, and preprocess.

        Numbers are standardised, with the median and an indicator for a missing value. Text is
        one-hot encoded. All of this is fitted on the training rows alone.

        Args:
            seed: Chooses the split.
            train_size: Thin the training part to this many rows; the other parts stay the same.

        Returns:
            The training, validation and test parts, each with ``x`` (float32) and ``y`` (int64).
        """
        rows = split_rows(self.labels, self.groups, seed)
        if train_size is not None:
            rows[0] = thin(rows[0], self.labels, train_size, seed)
        return self._divide(rows)[0]

    def _divide(self, rows: Sequence[np.ndarray]) -> tuple[tuple[Part, Part, Part], "Encoder"]:
        """Return the parts that hold these rows, and the preprocessing fitted on the first."""
        encoder = Encoder(self.features, rows[0])
        x, y = encoder(self.features), torch.tensor(self.labels, dtype=torch.int64)
        train, val, test = (
            Part(x[r], y[r], len(self.grades), None if self.groups is None else self.groups[r], r)
            for r in rows
        )
        return (train, val, test), encoder


class Encoder:
    """Turns rows into numbers. It holds statistics of the training rows, but none of the rows."""

    digests = False  # whether categories are stored as digests; older pickles hold their text

    def __init__(self, features: pd.DataFrame, train_rows: np.ndarray) -> None:
        from sklearn.impute import SimpleImputer
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder, StandardScaler

        self.numeric = list(features.select_dtypes("number").columns)
        if self.numeric:
            train = features[self.numeric].iloc[train_rows]
            low, high = _floats(train.quantile([0.01, 0.99]))
            reach = np.where(high > low, _REACH * (high - low), np.inf)
            self.limits = np.fmax(low - reach, -np.inf), np.fmin(high + reach, np.inf)
            self.scaler = make_pipeline(
                SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
                StandardScaler(),
            ).fit(_floats(train).clip(*self.limits))

        self.digests = True
        self.codes: dict[Hashable, dict[str, int]] = {}
        text = features.drop(columns=self.numeric)
        if text.shape[1]:
            numbered = [_numbered(column) for _, column in text.items()]
            self.one_hot = OneHotEncoder(
                handle_unknown="infrequent_if_exist",
                min_frequency=2,
                max_categories=MAX_CATEGORIES,
                sparse_output=False,
                dtype=np.float32,
            ).fit(np.column_stack([codes[train_rows] for codes, _ in numbered]))
            found = zip(self.one_hot.categories_, self.one_hot.infrequent_categories_, strict=True)
            # Rare values, such as names and identifiers, are not kept: they count as unseen.
            for name, (_, words), (seen, rare) in zip(text.columns, numbered, found, strict=True):
                common = seen if rare is None else np.setdiff1d(seen, rare)
                self.codes[name] = {digest(words[code]): int(code) for code in common if code >= 0}

    def __call__(self, features: pd.DataFrame) -> torch.Tensor:
        """Return a row of float32 for each row of a table with the fitted columns."""
        blocks = []
        if self.numeric:
            values = _floats(features[self.numeric]).clip(*self.limits)
            blocks.append(self.scaler.transform(values).clip(-CLIP, CLIP))
        if self.codes:
            columns = []
            for name, known in self.codes.items():
                codes, words = _numbered(features[name])
                words = list(map(digest, words)) if self.digests else words
                columns.append(np.array([*(known.get(word, -2) for word in words), -1])[codes])
            blocks.append(self.one_hot.transform(np.column_stack(columns)))
        return torch.from_numpy(np.hstack(blocks, dtype=np.float32)).contiguous()


def digest(category: str) -> str:
    """What a predictor stores in place of a category, which could be a name."""
    return hashlib.blake2s(category.encode(errors="replace"), digest_size=8).hexdigest()


def _floats(frame: pd.DataFrame) -> np.ndarray:
    return frame.to_numpy(np.float64, na_value=np.nan)


def _numbered(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Number a column's values, with -1 for a missing one, and list them as text."""
    codes, distinct = pd.factorize(column)
    return codes, list(map(str, distinct))


def same_rows(features: pd.DataFrame) -> np.ndarray:
    """Number the rows so that identical ones share a number."""
    return pd.factorize(pd.util.hash_pandas_object(features, index=False))[0]
