"""What a comparison needs from a data set, be it a table or images."""

from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import torch
from torch import nn

from losses import _checks
from losses.lab._data.splits import Part
from losses.lab._training.loop import Model, check_model, device_for

_WEIGHT_DECAYS = (0.0, 0.01, 0.001, 0.1, 0.03, 0.003)  # with few trials, only the first are tried


@runtime_checkable
class Source(Protocol):
    """Graded data that can split itself. It may also have ``_recipe(train) -> Recipe``."""

    @property
    def grades(self) -> list[Any]:
        """The names of the grades, in order."""

    def split(self, seed: int = 0) -> tuple[Part, Part, Part]:
        """Return the training, validation and test parts."""


@dataclass(frozen=True)
class Recipe:
    """How every loss is trained on a source. The search for a learning rate centres on ``lr``.

    If there are ``alternatives``, validation rows choose one of them to take this one's place.
    """

    model: Model | None = None
    epochs: int = 20
    batch_size: int = 64
    lr: float = 3e-3
    device: torch.device | None = None
    weight_decay: float = 0.0
    alternatives: tuple["Recipe", ...] = ()

    @property
    def name(self) -> str:
        """What a table calls the model."""
        if self.model is None or self.model is nn.Linear:
            return "network" if self.model is None else "linear"
        model = getattr(self.model, "func", self.model)
        return getattr(model, "__name__", type(model).__name__)


def recipe_for(
    source: Source,
    train: Part,
    model: Model | None,
    epochs: int | None,
    device: str | torch.device | None,
    weight_decay: float | None = None,
    trials: int = 6,
) -> Recipe:
    """Return the source's own recipe, or one for rows of features, with the caller's changes.

    For rows of features, what the caller leaves open of the model and the weight decay becomes
    the recipe's alternatives.
    """
    check_model(model)
    if hasattr(source, "_recipe"):
        own = source._recipe(train)
        recipes = [own if model is None else replace(own, model=model)]
    else:
        recipes = [
            _for_table(each, train)
            for each in ([model] if model is not None else [None, nn.Linear])
        ]
    decays = _WEIGHT_DECAYS[: trials if len(train.x.shape) == 2 else 1]
    if weight_decay is not None:
        decays = (_checks.number(weight_decay, "weight_decay"),)
    device = device_for(train, device)
    first, *others = (
        replace(recipe, epochs=epochs or recipe.epochs, device=device, weight_decay=decay)
        for decay in decays
        for recipe in recipes
    )
    return replace(first, alternatives=(first, *others)) if others else first


def _for_table(model: Model | None, train: Part) -> Recipe:
    lr = 0.02
    if _is_linear(model, train):
        # It needs large weights, which it does not reach at a network's rate. But Adam moves every
        # weight by about the rate, and with many inputs those moves add up.
        lr = 0.2 * min(1, 4 / train.x.shape[1] ** 0.5)
    return Recipe(model, batch_size=min(max(len(train) // 12, 16), 512), lr=lr)


def _is_linear(model: Model | None, train: Part) -> bool:
    if model is None:
        return False
    n_inputs = train.x.shape[1]
    with torch.random.fork_rng([]):
        network = model if isinstance(model, nn.Module) else model(n_inputs, train.n_classes)
    layers = [layer for layer in network.modules() if list(layer.parameters(recurse=False))]
    return len(layers) == 1 and isinstance(layers[0], nn.Linear)
