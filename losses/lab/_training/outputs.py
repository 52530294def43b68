"""What training must know of a loss: the outputs that it takes, and the size of its gradient."""

import copy
from collections.abc import Callable
from enum import Enum

import torch
from torch import Tensor, nn

from losses import corn_loss, corn_probabilities

Criterion = Callable[[Tensor, Tensor], Tensor]


class Outputs(Enum):
    """A meaning of a network's outputs. Its value is the code that gives the probabilities."""

    SOFTMAX = "logits.softmax(1)"
    CORN = "losses.corn_probabilities(logits)"

    def count(self, n_classes: int) -> int:
        """CORN has a logit for each boundary between grades; softmax has one for each grade."""
        return n_classes - (self is Outputs.CORN)

    def probabilities(self, logits: Tensor) -> Tensor:
        """Return the probability of each grade."""
        return corn_probabilities(logits) if self is Outputs.CORN else logits.softmax(1)


def outputs_for(criterion: Criterion, n_classes: int) -> Outputs:
    """Return the meaning that a loss gives to a network's outputs.

    CORN may come as a module, a function, a partial or inside the caller's own function, so it is
    recognised by what it does: it raises the logits below the label, lowers that of the label, and
    leaves the rest alone. No loss on a softmax does that.
    """
    try:
        trial = copy.deepcopy(criterion).cpu() if isinstance(criterion, nn.Module) else criterion
        own, corn = (_gradient(f, torch.arange(n_classes), n_classes) for f in (trial, corn_loss))
        is_corn = own.sign().equal(corn.sign())
    except Exception:  # it needs real batches; if it is broken, training will say so
        is_corn = False
    return Outputs.CORN if is_corn else Outputs.SOFTMAX


def gradient_scale(criterion: Criterion, labels: Tensor, n_classes: int) -> float:
    """Return the size of a loss's gradient at the start of training, cross-entropy's being 1.

    A weight decay pulls against the gradient, so it must be multiplied by this to act alike on a
    loss that is a hundred times as large.
    """
    try:
        trial = copy.deepcopy(criterion).cpu() if isinstance(criterion, nn.Module) else criterion
        n_outputs = outputs_for(criterion, n_classes).count(n_classes)
        size = _gradient(trial, labels, n_outputs).abs().sum().item()
    except Exception:  # as above
        return 1.0
    return size / (2 - 2 / n_classes) if 0 < size < torch.inf else 1.0


def _gradient(criterion: Criterion, labels: Tensor, n_outputs: int) -> Tensor:
    with torch.random.fork_rng([]), torch.enable_grad():
        logits = torch.zeros(len(labels), n_outputs, requires_grad=True)
        return torch.autograd.grad(criterion(logits, labels), logits)[0]
