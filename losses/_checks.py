"""Checks on settings: numbers, choices, weights, matrices and probability vectors."""

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from . import _labelled

ArrayLike: TypeAlias = Tensor | np.ndarray | Sequence[Any]
Classes: TypeAlias = Sequence[Any] | None  # names to match a Series or a DataFrame against

_SUM_TOLERANCE = 0.01  # the probabilities of a softmax in bfloat16 sum to within this of 1
ROUNDING = 1e-3  # how far rounding may have taken a probability below 0 or above 1
MOST_CLASSES = 10_000  # of a matrix that is built here; it then takes 800 MB in float64


class Checked:
    """Weights or a matrix that a module has checked, so that its function need not again."""

    def __init__(self, values: Tensor) -> None:
        self.values = values


def peek(tensor: Tensor, read: Callable[[Tensor], Any]) -> Any:
    """Return ``read(tensor)``, or None where reading values would stall or break the program.

    Values are out of reach on an accelerator (the host would wait for it), while compiling or
    tracing, and for a tensor that ``vmap`` batches.
    """
    if torch.compiler.is_compiling() or not tensor.is_cpu or torch.jit.is_tracing():
        return None
    try:
        return read(tensor)
    except RuntimeError:  # vmap has no public test; it refuses the read.
        return None


def refuse(bad: Tensor, values: Tensor, name: str, rule: str, *, in_forward: bool = False) -> None:
    """Raise if any of ``bad`` is set, naming the first such entry of ``values``.

    In a forward pass, values out of `peek`'s reach go unchecked.
    """
    if peek(bad if in_forward else bad.cpu(), lambda bad: bad.any().item()):
        index = bad.nonzero()[0].tolist()
        where = f"{name}{index}" if index else name
        raise ValueError(f"{where} is {values[tuple(index)].item():g}, but {rule}")


def number(value: Any, name: str, *, high: float = math.inf, positive: bool = False) -> float:
    """Check a finite number from 0 (excluded if ``positive``) to ``high``."""
    if isinstance(value, Tensor) and value.ndim == 0 and not value.requires_grad:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, (float, int, numbers.Real)):
        raise TypeError(f"{name} must be a plain number, got {value!r}")
    real = float(value)
    if not (0 <= real <= high and real < math.inf) or (positive and real == 0):
        lower = "above 0" if positive else "at least 0"
        upper = f" and at most {high:g}" if high < math.inf else ""
        raise ValueError(f"{name} must be a finite number, {lower}{upper}, got {value}")
    return real


def integer(value: Any, name: str, *, low: int | None = None) -> int:
    """Check a whole number of at least ``low``."""
    if isinstance(value, Tensor) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, (int, numbers.Integral)):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if low is not None and value < low:
        raise ValueError(f"{name} must be at least {low}, got {value}")
    return int(value)


def choice(value: Any, name: str, known: tuple[str | None, ...]) -> Any:
    """Check that ``value`` is one of the ``known`` names."""
    if not (value is None or isinstance(value, str)) or value not in known:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, known))}, got {value!r}")
    return value


def reduction(value: Any) -> str:
    """Check the reductions that every loss has."""
    return choice(value, "reduction", ("none", "sum", "mean"))


def as_array(values: Any) -> np.ndarray:
    """Return a tensor of any type on any device, or anything that NumPy takes, as an array."""
    if isinstance(values, Tensor):
        return (values.float() if values.dtype == torch.bfloat16 else values).numpy(force=True)
    if isinstance(values, list | tuple) and any(isinstance(item, Tensor) for item in values):
        values = [as_array(item) for item in values]
    return np.asarray(values)


def floats(values: Any, name: str) -> Tensor:
    """Return a float tensor as it is, and anything else in float64 so that no digit is lost.

    Integers on an accelerator become float32, because Apple's has no float64.
    """
    if isinstance(values, Tensor):
        if values.is_complex():
            raise TypeError(f"{name} must hold real numbers, got {values.dtype}")
        if values.is_floating_point():
            return values
        return values.double() if values.is_cpu else values.float()
    if torch.compiler.is_compiling():
        return torch.as_tensor(values, dtype=torch.float64)
    try:
        array = np.asarray(values)
        if values is None or array.dtype.kind not in "biufO":
            raise TypeError
        return torch.from_numpy(array.astype(np.float64, order="C"))
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{name} must be a tensor, an array or a list of numbers with rows of equal length, "
            f"got {values!r:.80}"
        ) from error


def result_dtype(values: Any) -> torch.dtype:
    """The type that a helper returns: its float input's (at least float32), else the default."""
    if isinstance(values, Tensor) and values.is_floating_point():
        return torch.promote_types(values.dtype, torch.float32)
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        return torch.float64 if values.dtype.itemsize >= 8 else torch.float32
    return torch.get_default_dtype()


def weights(values: Any, name: str, classes: Classes = None, *, in_forward: bool = False) -> Tensor:
    """Check one finite, non-negative number per class."""
    vector = floats(_labelled.by_class(values, name, classes), name)
    if vector.ndim != 1 or len(vector) < 2:
        raise ValueError(f"{name} needs one number per class, got shape {tuple(vector.shape)}")
    bad = ~(vector.isfinite() & (vector >= 0))
    refuse(bad, vector, name, "each weight must be finite and at least 0", in_forward=in_forward)
    return vector


def prior(values: Any, name: str, classes: Classes = None, *, in_forward: bool = False) -> Tensor:
    """Check class shares or counts. Only their ratios matter, so they need not sum to 1."""
    vector = weights(values, name, classes, in_forward=in_forward)
    total = vector.sum()
    refuse(
        total == 0,
        total,
        f"the sum of {name}",
        "some class must have a share",
        in_forward=in_forward,
    )
    return vector


def costs(values: Any, name: str = "M", *, in_forward: bool = False) -> Tensor:
    """Check a finite square matrix, or one for each case."""
    stack = floats(_labelled.matrix_by_class(values, name), name)
    if stack.ndim != 3:
        return matrix(stack, name, in_forward=in_forward)
    if stack.shape[1] != stack.shape[2]:
        raise ValueError(f"{name} for each case must be (N, C, C), got {tuple(stack.shape)}")
    refuse(~stack.isfinite(), stack, name, "every entry must be finite", in_forward=in_forward)
    return stack


def matrix(
    values: Any, name: str = "M", classes: Classes = None, *, in_forward: bool = False
) -> Tensor:
    """Check a finite square matrix."""
    square = floats(_labelled.matrix_by_class(values, name, classes), name)
    if square.ndim != 2 or square.shape[0] != square.shape[1] or len(square) < 2:
        raise ValueError(
            f"{name} must be a square matrix with a row and a column for each of 2 or more "
            f"classes, got shape {tuple(square.shape)}"
        )
    refuse(~square.isfinite(), square, name, "every entry must be finite", in_forward=in_forward)
    return square


def probabilities(
    values: Any,
    name: str,
    classes: Classes = None,
    *,
    dim: int = -1,
    in_forward: bool = False,
    hint: str = "for logits, take softmax",
) -> Tensor:
    """Check probability vectors along ``dim``, and return them without rescaling.

    They must be at least 0 and sum to 1 within 0.01, or as nearly as their rounding explains. An
    entry a hair below 0, as in ``1 - p`` for a ``p`` a hair above 1, becomes 0. In a forward pass
    that cannot read them, a vector that breaks the rule becomes NaN, so that the loss shows it.
    """
    probs = floats(_labelled.by_class(values, name, classes), name)
    if probs.ndim == 0 or probs.shape[dim] < 2:
        raise ValueError(
            f"{name} needs a probability for each of 2 or more classes, "
            f"got shape {tuple(probs.shape)}"
        )
    rule = f"probabilities are at least 0 and sum to 1 over the classes ({hint})"
    total = probs.sum(dim, dtype=result_dtype(probs))
    least = probs.detach().amin(dim)
    valid = peek(least if in_forward else least.cpu(), lambda least: (least >= 0).all().item())
    if valid is None:
        slack = _SUM_TOLERANCE + 0.005 * probs.shape[dim]  # the most that `_is_rounded` allows
        bad = (least < -ROUNDING) | ((total - 1).abs() > slack)
        return probs.clamp_min(0).masked_fill(bad.unsqueeze(dim), math.nan)
    if not valid:
        refuse(~(probs >= -ROUNDING), probs, name, rule)
        probs = probs.clamp_min(0)
    off = (total - 1).abs() > _SUM_TOLERANCE
    if off.any():
        off &= ~_is_rounded(probs.detach().cpu().double(), dim).to(off.device)
        refuse(off, total, f"the sum of {name}", rule)
    return probs


def _is_rounded(probs: Tensor, dim: int) -> Tensor:
    """Which vectors could be true probabilities, rounded to between two and five decimals.

    Rounding moves each entry by up to half a step, so many classes can move the sum far. A loose
    tolerance for all would let independent sigmoids through; only short decimals get this one.
    """
    total = probs.sum(dim)
    rounded = torch.zeros_like(total, dtype=torch.bool)
    for step in (1e-2, 1e-3, 1e-4, 1e-5):
        short = ((probs - (probs / step).round() * step).abs() <= 2e-7 * probs).all(dim)
        least, most = (probs - step / 2).clamp_min(0).sum(dim), (probs + step / 2).sum(dim)
        rounded |= short & (least <= 1 + 1e-6) & (most >= 1 - 1e-6)
    return rounded & (total > 0)


def labels(values: Any, name: str, n_classes: int, ignore_index: int | None = None) -> Tensor:
    """Check class labels, given as whole numbers of any type or as booleans. Returns int64."""
    given = floats(values.detach().cpu() if isinstance(values, Tensor) else values, name)
    bad = (given % 1 != 0) | (given < 0) | (given >= n_classes)
    if ignore_index is not None:
        bad &= given != ignore_index
    refuse(bad, given, name, f"labels must be whole numbers from 0 to {n_classes - 1}")
    return given.long()


def one_label_each(labels: Tensor, name: str, shape: torch.Size) -> Tensor:
    """Check labels ``(N, ...)`` or ``(N, 1, ...)`` against logits' ``shape``; return the first."""
    wanted = (shape[0],) if len(shape) == 2 else (shape[0], *shape[2:])  # slicing a shape is slow
    if labels.shape == wanted:
        return labels
    if labels.shape == (shape[0], 1, *shape[2:]):
        return labels.squeeze(1)
    hint = "; one-hot targets must be floating point" if name == "target" else ""
    raise ValueError(
        f"{name} has shape {tuple(labels.shape)}, but logits of shape {tuple(shape)} need labels "
        f"of shape {wanted}{classes_last(labels, shape) or hint}"
    )


def classes_last(labels: Tensor, shape: torch.Size) -> str:
    """Advice for logits of this ``shape``, if they seem to have their classes on the last axis."""
    if len(shape) > 2 and labels.shape in (shape[:-1], (*shape[:-1], 1)):
        return "; the classes go on axis 1, so if yours are last, pass logits.movedim(-1, 1)"
    return ""


def matrix_fits(n_classes: int) -> None:
    """Refuse to build a matrix with a row and a column for each of too many classes."""
    if n_classes > MOST_CLASSES:
        raise ValueError(
            f"this needs a matrix of the distances between {n_classes:,} classes, and the limit "
            f"is {MOST_CLASSES:,} classes. A loss builds none if its target is integer labels and "
            "M is left out"
        )


def same_classes(size: int, name: str, n_classes: int, other: str) -> None:
    """Check that two arguments agree on the number of classes."""
    if size != n_classes:
        raise ValueError(
            f"{name} is for {size} classes, but there are {n_classes} classes in {other}; "
            "they must agree"
        )
