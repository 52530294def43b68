"""Check that new rows are written as the rows were that a model learned from."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._data.table import digest
from losses.lab._reading.columns import listed
from losses.lab._reading.values import key, listing

_UNLIKELY = 1e-3
_FEW_CODES = 5  # numbers such as 0 and 1 stand for categories
_QUOTED = 8  # a column with more categories than this may hold names, so none is stored as text


@dataclass(frozen=True)
class Categories:
    """The share of rows in each common category, by its digest."""

    shares: dict[str, float]
    examples: list[str]

    @classmethod
    def of(cls, values: pd.Series) -> "Categories":
        counts = _counts(values)
        common = counts[counts > 1].head(1000)
        examples = list(common.index) if len(counts) <= _QUOTED else []
        return cls({digest(str(word)): n / len(values) for word, n in common.items()}, examples)

    def change(self, values: pd.Series) -> str | None:
        """Say how the values seem to have been recoded. One category that is added is ordinary."""
        counts = _counts(values)
        digests = [digest(word) for word in counts.index]
        new = counts[[each not in self.shares for each in digests]]
        if len(counts) < 2 or not len(new):
            return None
        gone = len(values) * sum(
            share for each, share in self.shares.items() if each not in digests
        )
        replaced = len(self.examples) and gone >= 10 and new.sum() >= gone / 2
        usual = 1 - sum(self.shares.values())
        if replaced or (len(new) > 1 and _mostly(new.sum(), len(values), usual)):
            before = f", where it had {listing(self.examples)}" if self.examples else ""
            return f"has the unknown categories {listing(new.index, 4)}{before}"
        return None


@dataclass(frozen=True)
class Numbers:
    """Where a column's values lie, zeros aside: a change of units leaves those as they are."""

    low: float
    high: float
    far: tuple[float, float]  # no case is expected beyond these
    sizes: tuple[float, float]  # the least and greatest median size in any grade
    has_zeros: bool
    n: int

    @classmethod
    def of(cls, values: pd.Series, labels: np.ndarray) -> "Numbers":
        x, grades = values.to_numpy(float), labels[values.index]
        has_zeros, grades, x = not x.all(), grades[x != 0], x[x != 0]
        low, high = np.quantile(x, [0.005, 0.995]).tolist()
        sizes = [float(np.median(np.abs(x[grades == grade]))) for grade in np.unique(grades)]
        reach = max(3 * (high - low), float(np.ptp(x)), abs(high) / 2)
        least = low / 4 if low > high / 10 and len(x) >= 100 else x.min() - reach
        far = float(f"{least:.2g}"), float(f"{x.max() + reach:.2g}")
        return cls(low, high, far, (min(sizes), max(sizes)), has_zeros, len(x))

    def change(self, values: pd.Series) -> str | None:
        """Say how the values seem to be in other units. Those of any one grade are ordinary."""
        x = values.to_numpy(float)
        if not self.has_zeros and _mostly(np.sum(x == 0), len(x), 0):
            return "is mostly 0, which it never was"
        if not len(x := x[x != 0]):
            return None
        size = np.median(np.abs(x))
        factor = max(size / self.sizes[1], self.sizes[0] / size)
        # Counts of days or visits creep upwards, so the top of the range has a margin.
        outside = (x < self.low) | (x > self.high + (self.high - self.low) / 10)
        far = (x < self.far[0]) | (x > self.far[1])
        # Whole numbers within the range may be a part of it, such as the first days of a year.
        rescaled = factor > 5 and len(np.unique(x)) >= 20 and (outside.any() or (x % 1).any())
        moved = far.mean() > 0.5 or _mostly(outside.sum(), len(x), 5 / self.n)
        if rescaled or (factor > 1.25 and moved):
            return (
                f"seems to be in other units: its median is {np.median(x):.3g}, where 99% of its "
                f"values were from {self.low:.3g} to {self.high:.3g}"
            )
        return None


class RowCheck:
    """A step of a predictor that refuses rows unlike those of the table, and passes on the rest."""

    def __init__(self, features: pd.DataFrame, labels: np.ndarray, kinds: dict[Any, str]) -> None:
        self.blanks: dict[Any, float] = features.isna().mean().to_dict()
        self.usual: dict[Any, Categories | Numbers] = {}
        for name, column in features.reset_index(drop=True).items():
            values = column.dropna()
            if kinds[name] == "date" or not len(values):  # new dates are always later
                continue
            if kinds[name] != "number" or values.isin(range(-1, _FEW_CODES + 1)).all():
                self.usual[name] = Categories.of(values)
            elif np.count_nonzero(values) >= 20:
                self.usual[name] = Numbers.of(values, labels)

    def __call__(self, rows: pd.DataFrame, trust: Collection[Any] | bool = ()) -> pd.DataFrame:
        """Return the rows, unless a column that is not in ``trust`` has changed."""
        if trust is True:
            return rows
        trusted, changes = set(map(key, listed(trust))), {}
        for name, blanks in self.blanks.items():
            values = rows[name].dropna()
            if key(name) in trusted:
                continue
            if _mostly(n_blank := len(rows) - len(values), len(rows), blanks):
                changes[name] = f"is blank in {n_blank:,} of {len(rows):,} rows"
            elif name in self.usual and (change := self.usual[name].change(values)):
                changes[name] = change
        if changes:
            said = " ".join(f"Column {name!r} {how}." for name, how in list(changes.items())[:5])
            every = [*listed(trust), *changes]
            raise ValueError(
                f"The new rows are unlike those that the model learned from, so its answers would "
                f"be wrong. {said} Write the values as they were then or, if they are right as "
                f"they are, pass trust={every if len(every) <= 8 else True!r}."
            )
        return rows


def _counts(values: pd.Series) -> pd.Series:
    """How often each category occurs, by its text."""
    counts = values.value_counts()
    words = [value if isinstance(value, str) else str(key(value)) for value in counts.index]
    return counts.set_axis(words)[counts.to_numpy() > 0]


def _mostly(count: int, n: int, usual: float) -> bool:
    """Whether something has spread to half of the rows that were free of it, and not by chance."""
    from scipy.special import bdtrc

    spread = count > 0 and count >= n * (1 + usual) / 2
    return bool(spread and bdtrc(count - 1, n, min(max(usual, 0.05), 1)) < _UNLIKELY)
