"""Traits that take numbers, lists, arrays and tensors, check them, and hold them as plain JSON."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from traitlets import TraitError, TraitType

from losses import _checks, _labelled

MAX_CLASSES = 8  # as many as the palette has colours, and as fit across a phone
MAX_ENTRY = 1e9
RULES = ("argmax", "min_cost", "prior_corrected")  # those of js/maths/rules.js


class SettingError(TraitError, ValueError):
    """A refused value. traitlets rolls back on the first base; callers expect the second."""


def as_array(name: str, value: Any, ndim: int) -> np.ndarray:
    """Return ``value`` as finite floats with ``ndim`` axes, or say why it is not that."""
    wanted = ("a number", "a list of numbers", "a table of numbers with equal rows")[ndim]
    try:
        array = np.asarray(_plain(value))
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "iuf" or array.ndim != ndim:
        raise SettingError(f"{name} must be {wanted}, got {value!r:.80}")
    if not np.isfinite(array).all():
        raise SettingError(f"{name} must be finite, got {array[~np.isfinite(array)].flat[0]}")
    return array.astype(float)


def _plain(value: Any) -> Any:
    """Unwrap arrays, pandas objects and tensors on any device, also inside lists."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    return value.tolist() if hasattr(value, "tolist") else value


def _per_class(name: str, value: Any, ndim: int) -> np.ndarray:
    array = as_array(name, value, ndim)
    if len(set(array.shape)) > 1:
        raise SettingError(f"{name} must be square, got shape {array.shape}")
    if not 2 <= len(array) <= MAX_CLASSES:
        raise SettingError(f"{name} must have 2 to {MAX_CLASSES} classes, got {len(array)}")
    for index in np.argwhere((array < 0) | (array > MAX_ENTRY)):
        raise SettingError(
            f"{name}{index.tolist()} must be between 0 and {MAX_ENTRY:g}, "
            f"got {array[tuple(index)]:g}"
        )
    return array


def check_classes(**settings: Any) -> None:
    """Refuse settings that disagree on the number of classes. ``None`` fits any number."""
    sizes = {name: len(value) for name, value in settings.items() if value is not None}
    if len(set(sizes.values())) > 1:
        found = ", ".join(f"{name} has {size}" for name, size in sizes.items())
        raise SettingError(
            f"the number of classes differs: {found}. To change it, assign them together "
            "inside `with widget.hold_trait_notifications():`"
        )


def check_label(label: int | None, n_classes: int) -> None:
    """Refuse a label that names no class."""
    if label is not None and label >= n_classes:
        raise SettingError(f"label must be below the number of classes, {n_classes}, got {label}")


def count_names(settings: dict[str, Any], default: int) -> int:
    """Return how many classes a constructor's ``class_names`` has, so that defaults can follow."""
    names = settings.get("class_names")
    return default if names is None else len(_names("class_names", names))


def count_classes(settings: dict[str, Any], default: int) -> int:
    """Return the same or, where there are no names, how many classes ``M`` has."""
    M = _plain(settings.get("M"))
    return count_names(settings, len(M) if isinstance(M, list) else default)


def _names(name: str, value: Any) -> list[str]:
    if isinstance(value, str | bytes | set) or not isinstance(value, Collection):
        raise SettingError(f"{name} must be a list of names, got {value!r:.80}")
    if not 2 <= len(value) <= MAX_CLASSES:
        raise SettingError(f"{name} must have 2 to {MAX_CLASSES} names, got {len(value)}")
    return [str(item) for item in _plain(value)]


class _Setting(TraitType):
    """A trait that reaches the page. A default of ``None`` makes it optional."""

    def __init__(self, default: Any = None) -> None:
        super().__init__(default, allow_none=default is None)
        self.tag(sync=True)

    def default(self, obj: Any = None) -> Any:
        return _plain(self.default_value)  # a copy, so that widgets share no list


class Number(_Setting):
    """A float from ``low`` to ``high``."""

    def __init__(self, default: float | None, low: float = 0, high: float = math.inf) -> None:
        super().__init__(default)
        self.low, self.high = low, high

    def validate(self, obj: Any, value: Any) -> float:
        number = float(as_array(str(self.name), value, 0))
        if not self.low <= number <= self.high:
            raise SettingError(
                f"{self.name} must be between {self.low:g} and {self.high:g}, got {number:g}"
            )
        return number


class Index(_Setting):
    """The number of a class."""

    def validate(self, obj: Any, value: Any) -> int:
        number = float(as_array(str(self.name), value, 0))
        if number < 0 or not number.is_integer():
            raise SettingError(f"{self.name} must be a whole number from 0, got {number:g}")
        return int(number)


class Flag(_Setting):
    """True or False."""

    def validate(self, obj: Any, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise SettingError(f"{self.name} must be True or False, got {value!r:.80}")
        return bool(value)


class Choice(_Setting):
    """One of a few strings; the first is the default."""

    def __init__(self, *options: str) -> None:
        super().__init__(options[0])
        self.options = options

    def validate(self, obj: Any, value: Any) -> str:
        if not isinstance(value, str) or value not in self.options:
            raise SettingError(f"{self.name} must be one of {self.options}, got {value!r:.80}")
        return value


class PerClass(_Setting):
    """Numbers for each class. A pandas object is matched to ``class_names`` by its labels."""

    ndim = 1

    def match(self, value: Any, classes: list[Any] | None) -> Any:
        """Return the numbers of a pandas object in the order of ``classes``."""
        if not _labelled.is_labelled(value):
            return value
        by_class = _labelled.matrix_by_class if self.ndim == 2 else _labelled.by_class
        try:
            return _plain(by_class(value, str(self.name), classes))
        except ValueError as error:
            raise SettingError(str(error)) from None

    def read(self, obj: Any, value: Any) -> np.ndarray:
        """Return ``value`` as an array of 2 to 8 classes with no negative entry."""
        if obj._unmatched is None:
            value = self.match(value, getattr(obj, "class_names", None))
        else:
            obj._unmatched[self.name] = value
        return _per_class(str(self.name), value, self.ndim)


class Weights(PerClass):
    """A positive number for each class."""

    def validate(self, obj: Any, value: Any) -> list[float]:
        array = self.read(obj, value)
        if not array.all():
            raise SettingError(f"{self.name} must be above 0 for every class, got {array.tolist()}")
        return array.tolist()


class Distribution(PerClass):
    """A probability for each class."""

    def validate(self, obj: Any, value: Any) -> list[float]:
        array = self.read(obj, value)
        try:
            _checks.probabilities(array, str(self.name))
        except ValueError:
            raise SettingError(f"{self.name} must sum to 1, got a sum of {array.sum():g}") from None
        # The page takes the sum to be 1, so rounded probabilities are scaled to it.
        return (array / array.sum() if abs(array.sum() - 1) > 1e-3 else array).tolist()


class Matrix(PerClass):
    """A square table with no negative entry; rows are truth."""

    ndim = 2

    def validate(self, obj: Any, value: Any) -> list[list[float]]:
        return self.read(obj, value).tolist()


class Names(_Setting):
    """A name for each class."""

    def validate(self, obj: Any, value: Any) -> list[str]:
        return _names(str(self.name), value)
