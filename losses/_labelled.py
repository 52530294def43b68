"""Match a Series or a DataFrame by its labels, for the core, the lab and the widgets.

Each function returns the pandas object in the right order, or raises ``ValueError`` with the
remedy. In a list of them, each is matched with the first. A frame that has named columns and no
index (of polars or Arrow) comes back as an array. Anything else is returned as it is. None of
these libraries is imported.

The names along an axis of classes are read by the first of these rules that applies:

1. They are the given ``classes``, apart from letter case and a shared prefix or suffix
   (``prob_mild``), or they hold the same numbers: by name. If only some are, they are refused.
2. They are an ordered categorical: in the order of its categories.
3. Each holds a number (``2``, ``"2"``, ``p2``, ``2 stars``, ``True``): in rising order.
4. They say nothing about order. Beside ``classes`` they are refused. Without those, a frame's
   names are the classes. A Series is refused even then, because ``value_counts`` and ``groupby``
   each return words in an order of their own.
"""

import math
import re
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import Any

import numpy as np

# A title of an axis, or a prefix of its names, that says whether it holds the truth or the answers.
AXIS_TITLE = re.compile(
    r"(?i)\(?(?<![a-z])(?:y_)?"
    r"(?:(?:ground[ _]?)?truth|true|actual(?:ly)?|ref(?:erence)?|observed|gold"
    r"|(?P<answer>pred(?:ict(?:ed|ions?)?)?|forecast|estimated?|decision|answer|classified))"
    r"(?:[ _.](?:as|class|classe|label|grade|value|condition)s?)?(?![a-z])[ _.:=)]*"
)
TOTAL = re.compile(r"(?i)(?:grand |row |column )?(?:totals?|sum|all)")
_NUMBER = re.compile(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?")  # "grade-9" holds 9, and "p_-1" holds -1


def is_labelled(values: Any) -> bool:
    """Whether this is a Series or a DataFrame of pandas."""
    return hasattr(type(values), "iloc")


def column_names(values: Any) -> list[Any] | None:
    """The names of a frame's columns, whichever library made it; None for anything else."""
    for attribute in ("column_names", "columns"):  # Arrow's ``columns`` are the values
        if hasattr(type(values), attribute):
            return list(getattr(values, attribute))
    return None


def by_class(
    values: Any, name: str, classes: Sequence[Any] | None = None, *, axis: int = -1
) -> Any:
    """Put the entries of a Series, or the columns of a DataFrame, in the order of the classes."""
    if _is_list_of_labelled(values):  # the rows of a table
        classes = class_names(values[0], name) if classes is None else classes
        return [by_class(row, name, classes) for row in values]
    names = _names(values, axis)
    if names is None:
        return values
    order = _order(names, name, classes)
    series = is_labelled(values) and values.ndim == 1
    if order is None and series:
        raise ValueError(
            f"{name} is labelled {_listing(names)}, which does not say which class is "
            f"which. Pass {name}.loc[names].to_numpy(), where names lists them from class 0 up"
        )
    if order is None and classes is not None:
        raise _mismatch(names, name, classes)
    if not is_labelled(values):
        return np.asarray(values) if order is None else np.asarray(values)[:, order]
    return values if order is None else values.take(order, axis=axis % values.ndim)


def matrix_by_class(values: Any, name: str, classes: Sequence[Any] | None = None) -> Any:
    """Put a DataFrame's rows in the order of the classes and, if it is square, its columns too.

    Without ``classes``, columns that have other names than the rows are actions, and stay in place.
    """
    if _is_list_of_labelled(values):
        if values[0].ndim == 1:
            return by_class(values, name, classes)
        first = matrix_by_class(values[0], name, classes)  # of a matrix for each case
        rows = matrix_names(first, name) if classes is None else classes
        ordered = [_matrix_by_class(each, name, rows, actions=classes is None) for each in values]
        return [by_class(each, name, class_names(first, name)) for each in ordered]
    if is_labelled(values) and values.ndim == 2:
        return _matrix_by_class(values, name, classes, actions=classes is None)
    names = column_names(values)
    if names is None or len(names) != len(values):
        return values
    _check_names_of_axes([], names, name)
    order = _order(names, name, classes)  # the header stands for the rows too
    if order is None and classes is not None:
        raise _mismatch(names, name, classes)
    return np.asarray(values) if order is None else np.asarray(values)[np.ix_(order, order)]


def _matrix_by_class(frame: Any, name: str, classes: Sequence[Any] | None, actions: bool) -> Any:
    _check_rows_are_true_classes(frame, name, classes)
    if len(frame.index) != len(frame.columns):  # the columns are actions
        frame = by_class(frame, name) if _counts_from_0(frame.columns) else frame
        return by_class(frame, name, classes, axis=0)
    # Names on one axis alone, as in a file with only a header, stand for both.
    if _is_default(frame.index) and not _counts_from_0(frame.columns):
        frame = frame.set_axis(frame.columns, axis=0)
    elif _is_default(frame.columns) and not _counts_from_0(frame.index):
        frame = frame.set_axis(frame.index, axis=1)
    rows, columns = ({_key(each) for each in names} for names in frame.axes)
    if rows != columns and all(map(_is_number, rows | columns)):  # as a crosstab can be
        raise ValueError(
            f"{name} has the rows {_listing(frame.index)} but the columns "
            f"{_listing(frame.columns)}. Give both the same classes: "
            f"{name}.reindex(index=classes, columns=classes, fill_value=0)"
        )
    frame = by_class(frame, name, classes, axis=0)
    named = list(frame.index) if frame.index.is_unique else None
    if actions and _order(frame.columns, name, named) is None:
        return frame
    return by_class(frame, name, named)


def class_names(values: Any, name: str, *, axis: int = -1) -> list[Any] | None:
    """The classes that an axis names, in order, to match another argument against; else None."""
    names = _names(values, axis)
    if names is None or _counts_from_0(names) or len(set(names)) < len(names):
        return None
    listed = list(names)
    return [listed[i] for i in _order(names, name, None) or range(len(listed))]


def matrix_names(values: Any, name: str) -> list[Any] | None:
    """The same for the rows of a matrix."""
    if is_labelled(values):
        return class_names(matrix_by_class(values, name), name, axis=0)
    names = column_names(values)
    return class_names(values, name) if names and len(names) == len(values) else None


def same_order(names: list[Any], classes: list[Any]) -> bool:
    """Whether names that match ``classes`` list them in the same order."""
    return _order(names, "", classes) in (None, list(range(len(names))))


def sorted_by_alphabet(values: Any) -> bool:
    """Whether a matrix's rows are words in the order that a crosstab gives them."""
    if not is_labelled(values) or any(names.name is None for names in values.axes):
        return False
    words = list(map(str, values.index))
    return words == sorted(words) and _order(values.index, "", None) is None


def rows_are_truth(down: str, across: str) -> bool:
    """Whether the titles of a matrix's rows and columns let it be read with the truth in its rows.

    No title may say otherwise, and of two different titles at least one must say so. A missing
    title is ``""``.

    >>> pairs = [("actual", "grader"), ("grade", ""), ("response", "truth"), ("nurse", "doctor")]
    >>> [rows_are_truth(*pair) for pair in pairs]
    [True, True, False, False]
    """
    rows, columns = _role(down), _role(across)
    if rows == "answer" or columns == "truth":
        return False
    return bool(rows or columns or not down or not across or _key(down) == _key(across))


def by_row(values: Any, name: str, like: Any, like_name: str = "labels") -> Any:
    """Put the rows of ``values`` in the order of ``like``: a Series, a DataFrame or an index.

    pandas' default index (0, 1, 2, ...) names no case, so beside any other it goes by position.
    The exception is a shuffle of itself, where either reading could be meant.
    """
    index = like.index if is_labelled(like) else like
    if not is_labelled(values) or not hasattr(index, "get_indexer"):
        return values
    own = values.index
    if len(own) != len(index) or own.equals(index):  # the caller reports a wrong length
        return values
    same_cases = own.is_unique and index.is_unique and own.isin(index).all()
    if same_cases != (_is_default(own) or _is_default(index)):
        return values.take(own.get_indexer(index)) if same_cases else values
    remedy = f"{name}.loc[{like_name}.index] to match them by index, or " if same_cases else ""
    raise ValueError(
        f"{name} and {like_name} have different indexes, {_listing(own)} and {_listing(index)}, "
        f"so their rows may not be the same cases. Pass {remedy}{name}.set_axis({like_name}.index) "
        "to match them by position"
    )


def _is_list_of_labelled(values: Any) -> bool:
    return isinstance(values, (list, tuple)) and len(values) > 0 and is_labelled(values[0])


def _names(values: Any, axis: int) -> Any:
    """The names along an axis, or None if it has none."""
    if is_labelled(values):
        return values.axes[axis]
    return column_names(values) if axis else None


def _role(title: Any) -> str | None:
    """What a title speaks of: "truth" for Actual, "answer" for Predicted, or None."""
    found = AXIS_TITLE.search(str(title))
    return None if found is None else "answer" if found["answer"] else "truth"


def _titles(frame: Any) -> list[str]:
    """The titles of the rows and of the columns, which a corner may hold as ``truth\\answer``."""
    made_up = (None, "row_0", "col_0")  # by a crosstab of arrays
    titles = ["" if names.name in made_up else str(names.name) for names in frame.axes]
    corner = re.split(r"\s*[\\/]\s*", "".join(titles))
    return corner if len(corner) == 2 and not all(titles) else titles


def _check_names_of_axes(rows: Any, columns: Any, name: str) -> None:
    """Refuse rows that are named like ``pred_mild``, and columns named like ``true_mild``."""
    for names, others, wrong in ((rows, columns, "answer"), (columns, rows, "truth")):
        if set(names) != set(others) and set(map(_role, names)) == {wrong}:
            raise ValueError(
                f"The rows of {name} are named as predictions, or its columns as the truth "
                f"({_listing(names)}), but the rows must be the truth. Pass its transpose, "
                f"{name}.T."
            )


def _check_rows_are_true_classes(frame: Any, name: str, classes: Sequence[Any] | None) -> None:
    """Refuse a matrix that may be transposed, or that ends in a crosstab's margins."""
    down, across = _titles(frame)
    if not rows_are_truth(down, across):
        titled = '.rename_axis(index="truth", columns="answer")'
        raise ValueError(
            f"The rows of {name} must be the truth, but they are titled {down!r} and the columns "
            f"{across!r}. If the truth is in the columns, pass {name}.T{titled}; if it is in the "
            f"rows, {name}{titled}."
        )
    _check_names_of_axes(frame.index, frame.columns, name)
    last = [str(each) for names in frame.axes for each in names[-1:]]
    if classes is None and len(frame) > 2 and all(map(TOTAL.fullmatch, last)):
        raise ValueError(
            f"The last row and column of {name} are named {last[0]!r}, as totals are. Pass "
            f"{name}.iloc[:-1, :-1] or, if that is a class, {name}.to_numpy()."
        )


def _order(names: Any, name: str, classes: Sequence[Any] | None) -> list[int] | None:
    """Where each class stands among ``names``, or None if they say nothing about order."""
    keys = [_key(each) for each in names]
    numbers = _numbers(keys)
    if classes is not None:
        if len(set(classes)) == len(keys) and set(classes) == set(names):
            places = {each: place for place, each in enumerate(names)}
            return [places[each] for each in classes]
        wanted = [_key(each) for each in classes]
        for ours in _trimmed(keys):
            for theirs in _trimmed(wanted):
                if len(set(ours)) == len(ours) and sorted(ours) == sorted(theirs):
                    return [ours.index(each) for each in theirs]
        if not _counts_from_0(names):
            numbered = _numbers(wanted) or []
            if numbers and sorted(numbers) == sorted(numbered):
                return [numbers.index(each) for each in numbered]
            if _overlap(keys, wanted):
                raise _mismatch(names, name, classes)
    if len(set(keys)) < len(keys):
        return None
    ranks = list(names.codes) if getattr(names, "ordered", False) else numbers
    return None if ranks is None else sorted(range(len(keys)), key=ranks.__getitem__)


def _numbers(keys: list[str]) -> list[float] | None:
    """The number by which each name differs from the others, if each has one of its own."""
    digits = (trimmed for trimmed in _trimmed(keys) if all(map(str.isdecimal, trimmed)))
    texts = keys if all(map(_is_number, keys)) else next(digits, None)
    if texts is None:
        texts = [found[0] for found in map(_NUMBER.findall, keys) if len(found) == 1]
    numbers = list(map(float, texts))
    return numbers if len(set(numbers)) == len(keys) else None


def _mismatch(names: Any, name: str, classes: Sequence[Any]) -> ValueError:
    return ValueError(
        f"{name} is labelled {_listing(names)}, but the classes are {_listing(classes)}. Give each "
        f"class its name once or, if they are in that order, pass {name}.to_numpy()"
    )


def _overlap(keys: list[str], wanted: list[str]) -> bool:
    """Whether names that are not the classes still seem to speak of them."""
    if all(map(_is_number, wanted)):
        return all(map(_is_number, keys)) or not set(keys).isdisjoint(wanted)
    words = (rf"(?<![^\W_]){re.escape(word)}(?![^\W_])" for word in wanted)
    return re.search("|".join(words), "\n".join(keys)) is not None


def _trimmed(keys: list[str]) -> Iterator[list[str]]:
    """The names as they are, and then with more and more of what they all share cut off."""
    backwards = [key[::-1] for key in keys]
    prefix, suffix = map(commonprefix, (keys, backwards))
    for start in range(len(prefix) + 1):
        for end in range(len(suffix) + 1):
            yield [key[start : len(key) - end] for key in keys]


def _key(name: Any) -> str:
    """One spelling for ``"Mild "`` and ``"mild"``, and for ``1``, ``"1.0"`` and ``True``."""
    if isinstance(name, tuple):  # of a MultiIndex, which DataFrame.value_counts returns
        return " ".join(map(_key, name))
    text = str(name).strip().casefold()
    text = {"false": "0", "true": "1"}.get(text, text)
    return f"{float(text):.17g}" if _is_number(text) else text


def _is_number(text: str) -> bool:
    try:
        return "_" not in text and math.isfinite(float(text))
    except ValueError:
        return False


def _counts_from_0(names: Any) -> bool:
    return {_key(each) for each in names} == set(map(str, range(len(names))))


def _is_default(index: Any) -> bool:
    whole = index.name is None and index.dtype.kind in "iu"
    return whole and bool((index == np.arange(len(index))).all())


def _listing(names: Any) -> str:
    return f"[{', '.join(map(repr, list(names[:6])))}{', ...' if len(names) > 6 else ''}]"
