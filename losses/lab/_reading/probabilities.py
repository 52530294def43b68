"""Find which columns of saved predictions hold probabilities, and for which grade each is."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from losses import _checks
from losses.lab._reading.cells import FileOptions
from losses.lab._reading.column_names import (
    NUMBERED,
    column_order,
    grade_in,
    names_the_lower,
    numbers_in,
    own_parts,
)
from losses.lab._reading.columns import as_text, listed, parse_numbers
from losses.lab._reading.grades import encode_grades
from losses.lab._reading.table import ITEM, Sheet
from losses.lab._reading.values import MISSING, is_number, key, listing, tidy

_ROUNDING = 0.06  # how far a row of probabilities may be from summing to 1, when looking for them


class Chosen(NamedTuple):
    """The columns of probabilities or logits, lowest grade first, and the grades."""

    numbers: pd.DataFrame
    grades: list[Any]
    lower: bool  # a single column is for the lower of two grades
    stated: bool  # the caller or the column's name says which grade a single column is for


def choose_columns(
    sheet: Sheet,
    given: Any,
    taken: list[Any],
    truth: pd.Series,
    grades: list[Any] | None,
    logits: bool,
    ordered: bool,
    options: FileOptions,
) -> Chosen:
    """Take the columns that are ``given``, or else find them among all that are not ``taken``."""
    seen = set(map(key, grades or truth.dropna().unique())) - (set() if grades else MISSING)
    paired = isinstance(given, Mapping)
    numbers = _numbers(sheet, given.values() if paired else given, taken, options)
    if given is None:
        if not (chosen := _choose(numbers, seen, logits)):
            raise ValueError(
                f"It is not clear which columns hold the probabilities, one for each grade and "
                f"summing to 1. These hold numbers: {listing(numbers.columns, 20) or 'none'}. "
                "Pass probs= with their names, lowest grade first, or with the one for the higher "
                f"of two grades. {advice_on(numbers.to_numpy()) or 'For logits, pass logits=True.'}"
            )
        numbers = numbers[chosen]
    names = list(given) if paired else list(numbers.columns)
    grades = grades or _grades(truth, seen, names, sheet.headed or paired, ordered)
    if len(names) not in (len(grades), len(grades) == 2):
        raise ValueError(
            f"There are {len(grades)} grades ({listing(grades, 20)}), but the probabilities are "
            f"in {listing(numbers.columns, 20)}. Pass grades= with every grade, and probs= with a "
            f"column for each. {advice_on(numbers.to_numpy())}".rstrip()
        )
    if paired:
        places = encode_grades(names, grades, name="probs")[0]
        return Chosen(numbers.iloc[:, np.argsort(places)], grades, places[0] == 0, True)
    if len(names) == 1:
        return Chosen(
            numbers, grades, names_the_lower(names[0], grades), grade_in(names[0]) in seen
        )
    if (order := column_order(names, grades, given=given is not None or not sheet.headed)) is None:
        raise ValueError(
            f"The columns {listing(names, 20)} do not name the grades {listing(grades, 20)}. Pass "
            "probs= with their names, lowest grade first."
        )
    return Chosen(numbers.iloc[:, order], grades, False, True)


def to_probabilities(numbers: pd.DataFrame, logits: bool) -> np.ndarray:
    """Check the chosen columns. A single one becomes the second of two."""
    values, names = numbers.to_numpy(), listing(numbers.columns)
    for i, j in np.argwhere(~np.isfinite(values) & ~(logits & (values < 0)))[:1]:
        raise ValueError(
            f"Row {numbers.index[i]}, column {numbers.columns[j]!r} needs a finite number. Fill "
            "it in, or remove the row."
        )
    single, totals = values.shape[1] == 1, values.sum(1)
    if (values >= 0).all() and not single and np.allclose(totals, 100, rtol=_ROUNDING, atol=0):
        raise ValueError(
            f"{names} sum to 100 in every row, so they hold percentages. Divide them by 100, or "
            "write each with a % sign."
        )
    if logits:
        shares = _within_0_and_1(values) or (single and values.min() >= 0)
        if shares and not all("logit" in str(name).lower() for name in numbers.columns):
            raise ValueError(
                f"The numbers in {names} run from {values.min():g} to {values.max():g}, as "
                "probabilities do and logits hardly ever. Leave out logits=True or, if they are "
                "logits, put 'logit' in their columns' names."
            )
        return softmax(np.column_stack([0 * values, values]) if single else values, 1)
    values = np.column_stack([1 - values, values]) if single else values
    try:
        values = _checks.probabilities(values, "probs").numpy()
    except ValueError:
        worst = (np.abs(values.sum(1) - 1) - values.clip(max=0).sum(1)).argmax()
        usual = "Mend the row, divide percentages by 100 or, for logits, pass logits=True."
        raise ValueError(
            f"Row {numbers.index[worst]} has {listing(numbers.iloc[worst])} in {names}, but "
            f"probabilities lie between 0 and 1 and sum to 1. {advice_on(values) or usual}"
        ) from None
    return values / values.sum(1, keepdims=True)


def _within_0_and_1(values: np.ndarray) -> bool:
    return bool((np.abs(values - 0.5) <= 0.5 + _checks.ROUNDING).all())


def advice_on(values: np.ndarray) -> str:
    """What to do with columns of probabilities that do not sum to 1. A softmax would be wrong."""
    values = values[:, [_within_0_and_1(c) and bool((c % 1).any()) for c in values.T]]
    if values.shape[1] < 2 or np.median(np.abs(values.sum(1) - 1)) < _ROUNDING:
        return ""
    for sign, meaning, line in (
        (-1, "exceeding each grade", "-numpy.diff(p, prepend=1, append=0)"),
        (1, "each grade or less", "numpy.diff(p, prepend=0, append=1)"),
    ):
        if (sign * np.diff(values) >= 0).all():
            return (
                f"If the columns p hold the probability of {meaning} but the last, {line} gives "
                "each grade's own, which lab.review and lab.score take."
            )
    return (
        "If the columns p score each class by itself, and a case has only one class, "
        "p / p.sum(1, keepdims=True) gives what lab.review and lab.score take."
    )


def _numbers(sheet: Sheet, given: Any, taken: list[Any], options: FileOptions) -> pd.DataFrame:
    """The columns that may hold probabilities, as numbers."""
    skipped = {key(name) for name in taken if name is not None}
    names = sheet.columns(listed(given), "probs") or [
        n for n in sheet.table.columns if key(n) not in skipped and not ITEM.fullmatch(str(n))
    ]
    if len(set(names)) < len(names):
        raise ValueError(f"probs must name each column once, got {given!r}.")
    table = sheet.table[names]
    numbers = {
        name: column.to_numpy(float, na_value=np.nan)
        for name, column in table.select_dtypes("number").items()
    }
    texts = {n: c if sheet.places else as_text(c) for n, c in table.items() if n not in numbers}
    # A stray word must not hide its column from the search. It is refused if that column is chosen.
    named = given is not None
    numbers |= parse_numbers(texts, options, sheet.delimiter, strict=named, lenient=not named)[0]
    return pd.DataFrame({name: numbers[name] for name in names if name in numbers}, table.index)


def _choose(numbers: pd.DataFrame, seen: set[Any], logits: bool) -> list[Any]:
    """The one set of columns that sums to 1 or, for logits, whose names differ only by grade."""
    families = defaultdict(list)
    words = sorted((grade for grade in seen if isinstance(grade, str)), key=len, reverse=True)
    graded = re.compile(f"(.*?)(?:{'|'.join(map(re.escape, words))})([^a-z].*)?")
    for pattern in [graded] * bool(words) + [NUMBERED]:
        for name in numbers.columns:
            if match := pattern.fullmatch(tidy(str(name)).casefold()):
                families[pattern, match.groups()].append(name)
    fractions = [
        name
        for name, column in numbers.items()
        if (column % 1 > 0).any()
        and (logits or column.between(0, 1 + _checks.ROUNDING).mean() > 0.5)
    ]
    sets: list[list[Any]] = list(families.values())
    sets += [] if logits else [fractions, list(numbers.columns)]
    sets = [names for names in sets if len(names) >= max(2, logits * len(seen))]

    def gap(names: list[Any]) -> pd.Series:
        return (numbers[names].sum(axis=1) - 1).abs()

    sets = [names for names in sets if (gap(names).median() < _ROUNDING) != logits]
    sets = [names for names in sets if set(names) & set(fractions)] or sets  # not one-hot labels
    if sets and all(set(sets[0]) & set(names) for names in sets):  # one model's, not two
        return min(sets, key=lambda names: gap(names).mean())
    alone = fractions or [name for name, column in numbers.items() if (column % 1 > 0).any()]
    if not sets and len(alone) == 1 and grade_in(alone[0]) in {"", *seen}:
        return alone
    return []


def _grades(truth: pd.Series, seen: set[Any], names: Any, headed: bool, ordered: bool) -> list[Any]:
    """The grades of the labels, with any that only the columns show because no case has them."""
    numbered = all(map(is_number, seen))
    if len(names) > 1 and not getattr(truth.dtype, "ordered", False):
        own = numbers_in(names) if numbered else own_parts(names)
        if headed and own and seen <= set(map(key, own)) and (numbered or not ordered):
            return sorted(own)
        if numbered and seen <= set(range(len(names))):
            return list(range(len(names)))
    if len(names) == 1 and numbered and seen <= {0, 1}:
        return [0, 1]
    grades = encode_grades(truth, name=f"Column {truth.name!r}", blanks=True, ordered=ordered)[1]
    sorted_words = not ordered and isinstance(grades[0], str)
    if len(names) == 1 and sorted_words and grade_in(names[0]) not in seen:
        raise ValueError(
            f"{names[0]!r} could be for any of {listing(grades)}. Pass grades=, its class last."
        )
    return grades
