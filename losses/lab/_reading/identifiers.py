"""Recognise the columns that name patients, who have several rows, or that name single rows."""

import re
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._reading.values import MISSING, key

_NUMBER = r"(?:u{0,2}id|identifier|no|nr|num|number|code|key|name|ref)"
_PERSON = re.compile(
    rf"(?:patient|participant|person){_NUMBER}?|mrn"
    rf"|[a-z]*(?:patient|participant|person|subject|subj|nhs|medicalrecord)s?{_NUMBER}"
)
_PERHAPS_PERSON = re.compile(r"subject|(?:case|lesion|study|pat|pt|p|user|customer)?id")
_IDENTIFIER = re.compile(r"(?i:(?:^|[\W_])(?:u{0,2}id|serial)(?:$|[\W_]))|[a-z](?:ID|Id)$")
_SAVED_INDEX = re.compile(r"(?i)unnamed: \d+(?:\.\d+)?|index|level_\d+|__index_level_\d+__|\.{3}1")
_FEW = 10  # a column with no more values than this is a category
_MANY = 30


def with_index(table: pd.DataFrame) -> dict[Any, pd.Series]:
    """The columns by name, and the levels of the index: by number, where they have no name."""
    levels = {
        ("index", i) if name is None else name: pd.Series(table.index.get_level_values(i))
        for i, name in enumerate(table.index.names)
    }
    return levels | dict(table.items())


def as_groups(column: pd.Series) -> np.ndarray:
    """Number the values in their order, however they are spelt. Each blank is a group by itself.

    >>> as_groups(pd.Series(["10", "", "9", "10.0", None]))
    array([1, 2, 0, 1, 3])
    """
    numeric = pd.api.types.is_numeric_dtype(column)
    codes, distinct = pd.factorize(column, sort=numeric)
    if not numeric:
        keys = [key(value) for value in distinct]
        order = sorted(set(keys) - MISSING, key=lambda value: (isinstance(value, str), value))
        place = {value: i for i, value in enumerate(order)}
        codes = np.array([*(place.get(value, -1) for value in keys), -1])[codes]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def joined(groups: np.ndarray, others: np.ndarray, largest: float = 1) -> np.ndarray:
    """Join the groups that share one of the ``others``, up to the ``largest`` share of all rows.

    A very common value, such as a blank row or a black image, is no sign of one patient.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n, groups = len(groups), pd.factorize(groups)[0]
    links = coo_array((np.ones(n), (groups, n + pd.factorize(others)[0])), shape=(2 * n, 2 * n))
    both = connected_components(links, directed=False)[1][groups]
    return pd.factorize(np.where(np.bincount(both)[both] > largest * n, n + groups, both))[0]


def named_as_patients(name: Any, column: pd.Series, *, surely: bool = False) -> bool:
    """Whether a column is called ``patient_id`` or the like, and has too many values to be a flag.

    Unless ``surely``, ``id`` and ``subject`` count too, if they have many values.
    """
    letters = re.sub(r"[\W_]", "", str(name)).lower()
    if _PERSON.fullmatch(letters):
        return column.nunique() > 3
    return not surely and bool(_PERHAPS_PERSON.fullmatch(letters)) and column.nunique() > _FEW


def named_as_identifier(name: Any, column: pd.Series) -> bool:
    """Whether a column is called ``Unnamed: 0``, or ``scan_id`` or the like with few repeats."""
    if _SAVED_INDEX.fullmatch(str(name)):
        return column.nunique() > _FEW
    return bool(_IDENTIFIER.search(str(name))) and column.nunique() > column.count() / 2


def likeness(groups: np.ndarray, labels: np.ndarray, features: pd.DataFrame | None = None) -> float:
    """How much more alike the rows of one group are than the rows of neighbouring groups.

    ``groups`` comes from :func:`as_groups`. People aged 61 are as like those aged 62 as they are
    like each other, so age scores 0. Patient 61 is nothing like patient 62. The grades add up to 1
    to the score, and so do the features. It is 0 unless the rows of a group tend to share a grade.
    """
    sizes = np.bincount(groups)
    n_groups, fewest = np.count_nonzero(sizes), _FEW if features is None else 5
    if n_groups <= fewest or len(groups) - n_groups < _FEW:
        return 0.0
    if sizes.max() > len(groups) / 2:  # such as an amount that is mostly 0
        return 0.0
    rng = np.random.default_rng(0)
    order = np.lexsort((rng.random(len(groups)), groups))
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    pairs = np.flatnonzero(np.diff(groups[order]) == 0)
    beside = np.searchsorted(starts, pairs, side="right")
    # A very common value must not outvote the rest.
    early = pairs - starts[beside - 1] < max(np.median(sizes), 2)
    pairs, beside = pairs[early], beside[early]
    beside[beside == len(starts)] -= 2
    first, same = order[pairs], order[pairs + 1]
    near = order[starts[beside] + rng.integers(sizes[beside])]
    anyone = rng.integers(len(groups), size=len(pairs))

    within, between = labels[first] != labels[same], labels[first] != labels[near]
    shares = np.bincount(labels) / len(labels)
    usual = 1 - shares[labels[first]]
    # A site can shift both the features and the grades, so few groups must all but fix both.
    few = n_groups < _MANY
    if beyond_chance(within, usual, usual.mean()) < (0.7 if few else 0.15):
        return 0.0
    score = beyond_chance(within, between, max(between.mean(), 0.75 * usual.mean()))
    if features is None or len(pairs) < _MANY:
        return score if features is None or not few else 0.0
    gains = []
    for _, column in features.iloc[:, :_MANY].items():
        numeric = pd.api.types.is_numeric_dtype(column)
        x = column.rank().fillna(0).to_numpy(float) if numeric else pd.factorize(column)[0]
        inside, outside, overall = (
            np.mean((x[first] - x[other]) ** 2 if numeric else x[first] != x[other])
            for other in (same, near, anyone)
        )
        if overall:
            gains.append((outside - inside) / max(outside, 0.75 * overall))
    gain = float(np.mean(gains)) if gains else 0.0
    return 0.0 if few and gain < 0.6 else score + max(gain, 0)


def beyond_chance(within: np.ndarray, between: np.ndarray, usual: float) -> float:
    """How much less often one set of pairs differs in grade than another, as a share of ``usual``.

    It is 0 unless the gap is four standard errors wide, because every column is tried.
    """
    rate = between.mean()
    gap = rate - within.mean()
    return float(gap / usual) if gap > 4 * np.sqrt(rate * (1 - rate) / len(within)) else 0.0


def names_rows(name: Any, column: pd.Series) -> bool:
    """Whether a column of numbers or words is a running number, or a label for each row."""
    numeric = pd.api.types.is_numeric_dtype(column)
    values = column.dropna()
    if numeric and (values.to_numpy(float) % 1).any():
        return False
    n, distinct = len(values), values.nunique()
    if distinct <= _FEW:
        return False
    if not numeric:
        return distinct > n / 2
    if named_as_identifier(name, column):
        return True
    x = values.to_numpy(float)
    if x.min() >= 1e8 and x.max() < 10 ** len(str(int(x.min()))):  # long codes of one length
        return True
    if distinct < n:  # a count restarts where two tables were joined
        return bool(distinct > n / 4 and np.mean(np.diff(x) == 1) > 0.95)
    # Among n measurements in this range, about n² / (2 × range) pairs would be equal.
    return n >= _MANY and bool(n**2 / (2 * np.ptp(x)) > 10 or (np.diff(x) > 0).all())
