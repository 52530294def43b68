"""Read columns of text that hold dates, or numbers with a unit."""

import re
import warnings
from collections.abc import Sequence

import pandas as pd
from pandas.tseries.api import guess_datetime_format

ISO = "ISO8601"
_MONTH = "(?:{})".format(
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|(?:nov|dec)(?:ember)?"
)
_DATE = re.compile(
    r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])|"
    r"(?:[a-z]+,? )?(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d\d(?:\d\d)?"
    rf"|(?:\d\d?[a-z.]*[-/ ]?)?{_MONTH}[-/., ]+(?:\d\d?[a-z]*[-/, ]+)?\d\d(?:\d\d)?)(?:[ ,t].*)?"
)
_NUMBER = r"[-+−]?(?:\d[\d.,]*|[.,]\d+)"
_UNIT = r"(?!e[-+]?\d)(?:[^\W\d]|°|/(?!\d))\S*(?: [^\W\d]\S*)?"
_WITH_UNIT = re.compile(rf"({_NUMBER}) ?({_UNIT})")
# Such as <5, 7.5 mg, USD 7.50, 120/80 and 9:30. The group is the unit.
_MEASURED = re.compile(rf"(?:[<>≤≥~]=? ?|[a-z]{{3}} (?=\d+[.,]))?{_NUMBER}(?:[/:]\d+)* ?({_UNIT})?")
_MANY = 10  # as categories, fewer values than this lose little


def are_dates(words: Sequence[str]) -> bool:
    """Whether most of a column's distinct values, in lower case, are written like dates."""
    some = words[:200]
    return sum(bool(_DATE.fullmatch(word)) for word in some) > 0.8 * len(some)


def date_format(words: pd.Series, name: object) -> str:
    """The one format that fits a column of dates. 03/04/2020 alone could be in either month."""
    distinct = pd.Series(words.dropna().unique())
    if as_dates(distinct, ISO).notna().all():
        return ISO
    with warnings.catch_warnings(action="ignore"):  # about the order that was not asked for
        guesses = {
            guess_datetime_format(cased(word), dayfirst=first)
            for word in distinct[:20]
            for cased in (str.upper, str.title)
            for first in (True, False)
        }
    guesses |= {"%b %Y", "%B %Y"}
    forms = sorted(form for form in guesses if form and not re.match("%Y.*%d.*%m", form))
    fitting = {form: as_dates(distinct, form) for form in forms}
    fitting = {form: dates for form, dates in fitting.items() if dates.notna().all()}
    if len({tuple(dates) for dates in fitting.values()}) != 1:
        raise ValueError(
            f"Column {name!r} holds dates, such as {distinct[0]!r}, but "
            f"{'the day could be the month' if fitting else 'their format is not clear'}. Pass a "
            f"DataFrame after data[{name!r}] = pd.to_datetime(data[{name!r}], format='mixed', "
            f"dayfirst=True), with False if the month is first. Or pass ignore=[{name!r}], or "
            f"text=[{name!r}] if they are categories."
        )
    return next(iter(fitting))


def as_dates(words: pd.Series, form: str) -> pd.Series:
    """Dates, or NaT where a value does not fit the format."""
    return pd.to_datetime(words.fillna("").str.upper(), format=form, utc=True, errors="coerce")


def shared_unit(words: Sequence[str]) -> str | None:
    """The unit, if every one of a column's distinct values is a number followed by it."""
    if not len(words) or not (first := _WITH_UNIT.fullmatch(words[0])):
        return None
    same = all((match := _WITH_UNIT.fullmatch(word)) and match[2] == first[2] for word in words)
    return first[2] if same and not are_dates(words) else None


def without_unit(cells: pd.Series, unit: str) -> pd.Series:
    """Text with this unit taken off. Any other unit stays, and is then no number."""
    return cells.str.replace(rf"(?i)(?<=\d) ?{re.escape(unit)}$", "", regex=True).astype(object)


def are_measurements(words: Sequence[str]) -> bool:
    """Whether many of a column's distinct values are numbers, with a few units between them."""
    found = [match for word in words if (match := _MEASURED.fullmatch(word))]
    units = {match[1] for match in found}
    return len(units) <= 4 and len(found) > max(_MANY * len(units), len(words) / 2)
