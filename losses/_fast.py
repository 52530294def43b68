"""What the fast paths share. Their gradients are written by hand, in `_fast_hard` and `_fast_soft`.

The plain formulas remain the definition: they serve compilation, function transforms and second
derivatives, and the tests hold the fast paths equal to them.
"""

import contextlib
import math
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from . import _checks

_BLOCK = 2**19  # numbers that a thread works on at a time
_SMALL = 2**13
_FEW_CLASSES = 16

# Torch has no public names for what this module takes with getattr. Should one go, its stand-in
# is slower but right.
_in_transform = getattr(torch._C, "_are_functorch_transforms_active", lambda: True)
_dispatch_modes = getattr(torch._C, "_len_torch_dispatch_stack", lambda: 1)
_graph_is_kept = getattr(torch._C._autograd, "_get_current_graph_task_keep_graph", lambda: True)
# Skips autograd's bookkeeping, a tenth of the time on a small batch. An edit in place goes
# unrecorded inside it, so only new tensors may be edited.
untracked = getattr(torch._C, "_AutoDispatchBelowADInplaceOrView", contextlib.nullcontext)


def applies(logits: Tensor, constant: Tensor | None, other: Tensor | None = None) -> bool:
    """Whether ordinary backpropagation to the logits is all that is being asked for."""
    return not (
        torch.compiler.is_compiling()
        or _in_transform()
        or _dispatch_modes()  # selective checkpointing, for one, keeps results that we overwrite
        or getattr(forward_ad, "_current_level", 0) >= 0  # forward-mode differentiation is on
        or (constant is not None and constant.requires_grad)
        or (other is not None and other.requires_grad)
        or logits.numel() == 0
    )


def is_small(logits: Tensor) -> bool:
    """Whether calling torch takes this CPU longer than the arithmetic does."""
    return logits.is_cpu and logits.numel() < _SMALL


def batch_last(logits: Tensor) -> bool:
    """Whether to work on the transpose: a CPU is many times slower along a short last axis."""
    return logits.ndim == 2 and logits.shape[1] < _FEW_CLASSES and logits.is_cpu


def over_classes(softmax: Callable[[Tensor, int], Tensor], logits: Tensor) -> Tensor:
    """``softmax(logits, 1)``, in the layout that is quicker."""
    return softmax(logits.t(), 0).t() if batch_last(logits) else softmax(logits, 1)


def needs_blocks(logits: Tensor) -> bool:
    """Whether several passes over these logits would each miss the CPU's cache."""
    return logits.numel() > _BLOCK and logits.is_cpu and not batch_last(logits)


def blocks(logits: Tensor, *others: Tensor | None) -> Iterator[tuple[Any, ...]]:
    """Cut the logits, and other tensors with the same rows, into blocks that fit the cache."""
    if not needs_blocks(logits):
        return iter([(logits, *others)])
    rows = max(1, _BLOCK * torch.get_num_threads() * len(logits) // logits.numel())
    parts = (repeat(None) if t is None else t.split(rows) for t in (logits, *others))
    return zip(*parts, strict=False)


def even_share(logits: Tensor, smoothing: float) -> tuple[Tensor | float, Tensor | None]:
    """What smoothing gives each class not masked, and which are masked; None if known that none."""
    if _checks.peek(logits, lambda logits: logits.amin().item() > -math.inf):
        return smoothing / logits.shape[1], None
    masked = logits.isneginf()
    return smoothing / (logits.shape[1] - masked.sum(1, keepdim=True, dtype=logits.dtype)), masked


def scaled(gradient: Tensor, scale: Tensor, *, saved: bool) -> Tensor:
    """``gradient * scale`` in a backward pass, without a second large tensor where possible."""
    if is_small(gradient):
        return gradient * scale
    if not (saved and _graph_is_kept()):
        with contextlib.suppress(RuntimeError):  # a vmapped batch of scales does not fit in place
            return _by_rows(gradient.detach().mul_(scale))
    return _by_rows(gradient * scale)


def _by_rows(gradient: Tensor) -> Tensor:
    """Undo `batch_last` here, as torch's own copy of a large transposed matrix is slower."""
    return gradient[None].contiguous()[0] if batch_last(gradient) else gradient


def differentiable(plain: Callable[[Tensor], Tensor], logits: Tensor, grad: Tensor) -> Tensor:
    """The gradient for ``create_graph=True``, which autograd takes from the plain formula."""
    logits = logits.view_as(logits)  # or the caller's hooks would run twice
    return torch.autograd.grad(plain(logits), logits, grad, create_graph=True)[0]
