"""Tell from its name which grade a column of probabilities is for."""

import re
from collections.abc import Iterable
from os.path import commonprefix
from typing import Any

import pandas as pd

from losses._labelled import by_class
from losses.lab._reading.table import counts_up
from losses.lab._reading.values import is_number, key

NUMBERED = re.compile(r"(.*?)\d+(?:\.0)?(\D*)")  # as in p0, P(1) and 2_score
_PROBABILITY = re.compile(
    r"(?i)(?<![a-z])(?:prob(?:a|s|ability)?|pred(?:ict(?:ed|ion))?s?|score|risk|logits?|output"
    r"|target|label|class|p|y(?=_))(?![a-z])"
)


def column_order(
    names: Iterable[Any], grades: list[Any], *, given: bool = False
) -> list[int] | None:
    """Where each grade's column stands, or None if the names do not say.

    Names that spell the grades go by name. Failing that, columns that the caller has ``given``
    stay in that order, and others go by their numbers.

    >>> column_order(["p_ill", "p_well"], ["well", "ill"])
    [1, 0]
    >>> column_order(["2 stars", "1 star"], ["bad", "good"])
    [1, 0]
    >>> column_order(["high", "low"], [0, 1])
    """
    names, wanted = [str(name) for name in names], list(map(_plain, grades))
    own = [_plain(part) for part in own_parts(names)]
    if set(own) == set(wanted):
        return [own.index(grade) for grade in wanted]
    if given and set(numbers_in(names)) != set(wanted):
        return list(range(len(names)))
    if all(map(is_number, own)) and counts_up(sorted(own)):
        return sorted(range(len(own)), key=own.__getitem__)
    try:
        return list(by_class(pd.DataFrame([range(len(names))], columns=names), "", grades).iloc[0])
    except ValueError:
        return None


def _plain(name: Any) -> Any:
    """One spelling for ``very_ill``, ``Very.ill`` and ``very ill``, and for ``True`` and 1."""
    spelt = key(re.sub(r"(?i)_|(?<=[a-z])[.-](?=[a-z])", " ", str(name)))
    return {"false": 0, "true": 1}.get(str(spelt), spelt)


def own_parts(names: Iterable[Any]) -> list[str]:
    """Names without the words that they all share: ``p_mild`` and ``p_moderate`` lose ``p_``."""
    texts = [str(name) for name in names]
    numbered = [NUMBERED.fullmatch(name) for name in texts]
    if all(numbered) and len(stems := {match.groups() for match in numbered if match}) == 1:
        before, after = stems.pop()
    else:
        before = re.sub(r"[^\W_]*$", "", commonprefix(texts))  # noqa: RUF071 (not paths)
        backwards = [name.removeprefix(before)[::-1] for name in texts]
        end = commonprefix(backwards)[::-1]  # noqa: RUF071
        after = re.sub(r"^[^\W_]*", "", end)
    return [name.removeprefix(before).removesuffix(after) for name in texts]


def numbers_in(names: Iterable[Any]) -> list[Any]:
    """The one number that sets each name apart from the others; empty if any name lacks it."""
    found = [re.findall(r"(?:^-)?\d+(?:\.\d+)?", part) for part in own_parts(names)]
    numbers = [key(each[0]) for each in found if len(each) == 1]
    return numbers if len(set(numbers)) == len(found) else []


def names_the_lower(name: Any, grades: list[Any]) -> bool:
    """Whether a single column is named as the probability of the lower of two grades.

    >>> names = ["p_well", "resnet_well", "p0", "p_negative", "not_ill", "p_ill", "p_not_well"]
    >>> [names_the_lower(name, ["well", "ill"]) for name in names]
    [True, True, True, True, True, False, False]
    """

    def words(text: Any) -> str:
        return " ".join(re.findall(r"[^\W_]+", str(key(text))))

    said, (lower, higher) = grade_in(name), map(key, grades)
    if said == lower == 1:
        raise ValueError(
            f"{name!r} could be for grade 1, or for the second grade if they are counted from 0. "
            f"Give each grade a column or, in read_predictions, pass probs={{grade: {name!r}}}."
        )
    if said in (lower, higher):
        return said == lower
    # The longer name is tried first, as "no disease" ends in "disease".
    for grade in sorted((words(lower), words(higher)), key=len, reverse=True):
        if not grade.isdecimal() and (
            ending := re.search(rf"(\bno[nt]? )?\b{grade}$", words(name))
        ):
            return (grade == words(lower)) != bool(ending[1])
    return said in (0, "false", "neg", "negative")


def grade_in(name: Any) -> Any:
    """What a name says beyond "probability": "ill" for ``P(ill)``, and nothing for ``risk``."""
    return key(_PROBABILITY.sub("", str(name)).strip(" _.:=()[]"))
