"""A checked pair of logits and target: the shape, precision and reduction rules of every loss."""

import contextlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor

from . import _checks, _labelled
from ._numerics import times


class Distances(NamedTuple):
    """The matrix ``(abs(i - j) / unit) ** exp`` with 0 on its diagonal, built only if need be."""

    exp: float
    unit: float = 1

    def between(self, first: Tensor, second: Tensor) -> Tensor:
        """Its entries for two tensors of grades, which broadcast."""
        gaps = (first - second).abs_()
        if not self.exp:
            return gaps.sign_()
        return (gaps if self.unit == 1 else gaps.div_(self.unit)).pow_(self.exp)

    def matrix(self, n_classes: int, like: Tensor | None = None) -> Tensor:
        """All of it, in the type and on the device of ``like``, or else in float64 on the CPU."""
        _checks.matrix_fits(n_classes)
        dtype, device = (torch.float64, "cpu") if like is None else (like.dtype, like.device)
        grades = torch.arange(n_classes, dtype=dtype, device=device)
        return self.between(grades[:, None], grades)


Matrix: TypeAlias = Tensor | Distances
Formula: TypeAlias = Callable[["Batch"], Tensor]


class Batch:
    """Logits ``(N, C, ...)`` with their target, which hides whether that is hard or soft.

    Attributes:
        raw: The logits in float32 or float64.
        target: Labels ``(N, ...)`` in int64, with 0 for an ignored one, or probabilities.
        hard: Whether the target is labels.
        ignored: Which labels are ignored, or None if it is known that none is.
        n_classes: ``C``, or ``C + extra_classes`` for a loss whose logits are thresholds.
    """

    def __init__(
        self, logits: Tensor, target: Tensor, ignore_index: int, *, extra_classes: int = 0
    ) -> None:
        ignore_index = _checks.integer(ignore_index, "ignore_index")
        self.raw = _as_logits(logits, target)
        shape = logits.shape
        if len(shape) < 2 or shape[1] + extra_classes < 2:
            raise ValueError(
                f"logits must have shape (N, C, ...) with a column for each of 2 or more classes, "
                f"got {tuple(shape)}; for one logit per yes-or-no label use BinaryFocalLoss"
            )
        self.n_classes = shape[1] + extra_classes
        self.hard = not target.is_floating_point()
        self.ignored: Tensor | None = None
        if self.hard:
            self.target, self.ignored = _labels(target, shape, self.n_classes, ignore_index)
        else:
            self.target = _soft_target(target, shape, self.n_classes).to(self.raw.dtype)

    @classmethod
    def checked(cls, logits: Tensor, target: Tensor, ignored: Tensor | None) -> "Batch":
        """Put new logits beside the ``target`` and ``ignored`` of another batch."""
        batch = object.__new__(cls)
        batch.raw, batch.target, batch.ignored = logits, target, ignored
        batch.n_classes, batch.hard = logits.shape[1], not target.is_floating_point()
        return batch

    @property
    def logits(self) -> Tensor:
        """The logits, with zeros for an ignored label so that NaN padding reaches no gradient."""
        if self.ignored is None:
            return self.raw
        return self.raw.masked_fill(self.ignored.unsqueeze(1), 0)

    def transposed(self) -> "Batch":
        """A batch of few classes as one image ``(1, C, N)``, which is quicker; any other as is."""
        if not few_classes(self.raw):
            return self
        logits = self.raw[None].transpose(1, 2).contiguous()
        target = self.target[None] if self.hard else self.target.t()[None].contiguous()
        return Batch.checked(logits, target, None if self.ignored is None else self.ignored[None])

    def table(self, given: Any, name: str, check: Callable[..., Tensor]) -> Tensor:
        """Check weights or a matrix, and match them to the logits' classes, type and device."""
        values = table(given, name, check, self.raw)
        _checks.same_classes(values.shape[-1], name, self.n_classes, "the logits")
        if values.ndim == 3 and len(values) != len(self.raw):
            raise ValueError(
                f"{name} has a matrix for each of {len(values)} cases, but the logits have "
                f"{len(self.raw)} cases; pass the matrices of this batch, in its order"
            )
        return values

    def per_class(self, vector: Tensor) -> Tensor:
        """Shape one number per class to broadcast along the class axis."""
        return vector.view(-1, *[1] * (self.raw.ndim - 2))

    def expect(self, values: Tensor, smoothing: float = 0) -> Tensor:
        """``sum_c q_c values_c``: the label's entry, or the average under a soft target.

        A share ``smoothing`` of the target is spread evenly over the classes not masked.
        """
        if smoothing:
            masked = self.logits.isneginf()
            even = (values.masked_fill(masked, 0) / (~masked).sum(1, keepdim=True)).sum(1)
            if smoothing == 1:  # the label's entry may be infinite
                return even
            return (1 - smoothing) * self.expect(values) + smoothing * even
        if self.hard:
            return values.gather(1, self.target.unsqueeze(1)).squeeze(1)
        return times(self.target, values).sum(1)

    def square(self, matrix: Matrix) -> Tensor:
        """The matrix as a tensor."""
        return matrix if isinstance(matrix, Tensor) else matrix.matrix(self.n_classes, self.raw)

    def rows(self, matrix: Matrix) -> Tensor:
        """``sum_c q_c matrix[c, :]``, with the columns along the class axis.

        That is ``matrix[y]`` for a label. With three axes, ``matrix[n]`` is that of case ``n``.
        """
        y = self.target
        if not self.hard:
            return mix_rows(y, self.square(matrix))
        if isinstance(matrix, Distances):
            grades = torch.arange(self.n_classes, dtype=self.raw.dtype, device=y.device)
            own = grades.index_select(0, y.flatten())  # which refuses a label out of range
            return matrix.between(self.per_class(grades), own.view_as(y).unsqueeze(1))
        if matrix.ndim == 3:
            index = y[:, None, None] if y.ndim == 1 else y.flatten(1).unsqueeze(1)
            index = index.expand(-1, self.n_classes, -1)
            return matrix.transpose(1, 2).gather(2, index).view(self.raw.shape)
        if y.ndim == 1:
            return matrix.index_select(0, y)
        columns = matrix.t().contiguous().index_select(1, y.flatten())
        return columns.view(matrix.shape[1], *y.shape).transpose(0, 1)

    def count(self) -> Tensor | int:
        """The divisor of a mean."""
        return _count(self.target if self.hard else self.target[:, 0], self.ignored)

    def reduce(self, losses: Tensor, reduction: str) -> Tensor:
        """Reduce one loss per label."""
        return reduce(losses, self.ignored, reduction)


def few_classes(logits: Tensor) -> bool:
    """Whether to work on the transpose: a CPU is many times slower along a short last axis."""
    return logits.ndim == 2 and logits.shape[1] < 16 and logits.is_cpu


def table(given: Any, name: str, check: Callable[..., Tensor], logits: Tensor) -> Tensor:
    """Check weights or a matrix unless a module has, and match the logits' type and device."""
    checked = isinstance(given, _checks.Checked)
    values = given.values if checked else check(given, name, in_forward=True)
    if values.dtype == logits.dtype and values.device == logits.device:
        return values
    return values.to(logits.dtype).to(logits.device, non_blocking=logits.is_cuda)


def binary_inputs(
    logits: Tensor, target: Tensor, ignore_index: int
) -> tuple[Tensor, Tensor, Tensor | None]:
    """Check one logit per yes-or-no label. Returns logits, a float target and what is ignored."""
    ignore_index = _checks.integer(ignore_index, "ignore_index")
    logits = _as_logits(logits, target)
    if logits.shape != target.shape:
        raise ValueError(
            f"target has shape {tuple(target.shape)}, but logits of shape {tuple(logits.shape)} "
            "need a target of the same shape"
        )
    q = target.to(logits.dtype)
    span = _checks.peek(q.detach(), _span)
    if span and span[0] >= 0 and span[1] <= 1 and ignore_index not in (0, 1):
        return logits, q, None

    ignored = q == ignore_index
    q = q.masked_fill(ignored, 0)
    bad = ~((q >= -_checks.ROUNDING) & (q <= 1 + _checks.ROUNDING))
    if _checks.peek(bad, lambda bad: bad.any().item()):
        raise (ValueError if target.is_floating_point() else IndexError)(
            f"target holds {q[bad][0].item():g}, but a yes-or-no label is from 0 to 1 "
            f"(or ignore_index={ignore_index})"
        )
    # No indexing kernel will refuse a bad label that could not be read, so the loss shows it.
    return logits.masked_fill(ignored, 0), q.clamp(0, 1).masked_fill(bad, math.nan), ignored


def _as_logits(logits: Tensor, target: Tensor) -> Tensor:
    """Check the types and devices of a loss's inputs, and widen half-precision logits."""
    if not (isinstance(logits, Tensor) and isinstance(target, Tensor)):
        name, value = ("target", target) if isinstance(logits, Tensor) else ("logits", logits)
        if isinstance(value, torch.fx.Proxy):
            raise TypeError(
                "torch.fx.symbolic_trace cannot trace a loss of this package, because it branches "
                "on its inputs' shapes and types. Trace the model without the loss, or call the "
                "loss in a function of yours that is decorated with @torch.fx.wrap"
            )
        array = f"{name}.to_numpy()" if _labelled.is_labelled(value) else name
        raise TypeError(
            f"{name} must be a tensor, got {type(value).__name__}; use torch.as_tensor({array})"
        )
    if not logits.is_floating_point():
        raise TypeError(
            f"logits must be floating point, got {logits.dtype}; the order is (logits, target)"
        )
    if target.is_complex():
        raise TypeError(f"target must hold labels or probabilities, got {target.dtype}")
    if logits.device != target.device:
        raise ValueError(
            f"logits are on {logits.device} and target is on {target.device}; "
            "use target.to(logits.device)"
        )
    return logits.float() if logits.dtype.itemsize < 4 else logits


def reduce(losses: Tensor, ignored: Tensor | None, reduction: str) -> Tensor:
    """Zero the ignored losses and reduce. The mean of nothing is 0."""
    if ignored is not None:
        losses = losses.masked_fill(ignored, 0)
    if reduction == "none":
        return losses
    if reduction == "sum":
        return losses.sum()
    return losses.sum() / _count(losses, ignored)


def _count(labels: Tensor, ignored: Tensor | None) -> Tensor | int:
    """The divisor of a mean: the number of labels not ignored, or 1 if there is none."""
    if ignored is None:
        return max(labels.numel(), 1)
    return (labels.numel() - ignored.sum()).clamp_min(1)


def mix_rows(shares: Tensor, matrix: Tensor) -> Tensor:
    """``shares @ matrix`` along axis 1, at full precision under autocast too."""
    device = shares.device.type
    exact = contextlib.nullcontext() if device == "meta" else torch.autocast(device, enabled=False)
    with exact:
        if matrix.ndim == 3:  # one for each case
            return torch.einsum("nc...,ncj->nj...", shares, matrix)
        return (shares.movedim(1, -1) @ matrix).movedim(-1, 1)


def _labels(
    target: Tensor, shape: torch.Size, n_classes: int, ignore_index: int
) -> tuple[Tensor, Tensor | None]:
    target = _checks.one_label_each(target, "target", shape)
    # Widen before comparing: in uint8, -100 would equal the label 156.
    labels = target if target.dtype == torch.int64 else target.long()
    span = _checks.peek(labels, _span)
    if span and span[0] >= 0 and span[1] < n_classes and not span[0] <= ignore_index <= span[1]:
        return labels, None

    ignored = labels == ignore_index
    labels = labels.masked_fill(ignored, 0)
    span = _checks.peek(labels, _span)
    if span is None:
        # The indexing kernel will refuse a label past the end, but may wrap a negative one.
        return labels.masked_fill(labels < 0, n_classes), ignored
    if span[0] < 0 or span[1] >= n_classes:
        raise IndexError(
            f"target holds the label {span[0] if span[0] < 0 else span[1]}, but labels for "
            f"{n_classes} classes run from 0 to {n_classes - 1} (or ignore_index={ignore_index})"
        )
    return labels, ignored


def _span(labels: Tensor) -> tuple[float, float]:
    if labels.numel() == 0:
        return math.inf, -math.inf
    low, high = labels.aminmax()
    return low.item(), high.item()


def _soft_target(target: Tensor, shape: torch.Size, n_classes: int) -> Tensor:
    wanted = (shape[0], n_classes, *shape[2:])
    if target.shape != wanted:
        raise ValueError(
            f"a {target.dtype} target is read as probabilities, which for logits of shape "
            f"{tuple(shape)} have shape {wanted}, got {tuple(target.shape)}; "
            f"for class labels use target.long(){_checks.classes_last(target, shape)}"
        )
    hint = "for several labels per example, use BinaryFocalLoss"
    return _checks.probabilities(target, "target", dim=1, in_forward=True, hint=hint)
