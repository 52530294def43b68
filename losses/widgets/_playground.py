"""The widget that trains two small models in the page."""

from typing import Any

import numpy as np
import traitlets

from losses.cost import distance_matrix
from losses.widgets._base import LiveWidget
from losses.widgets._traits import RULES, Choice, Matrix, Names, Number, SettingError, count_classes

_CLASSES = {"rare": 3, "blobs": 3, "island": 3, "grades": 5}


class _Whole(Number):
    """An integer from ``low`` to ``high``."""

    def validate(self, obj: Any, value: Any) -> int:
        number = super().validate(obj, value)
        if not number.is_integer():
            raise SettingError(f"{self.name} must be a whole number, got {number:g}")
        return int(number)


class Playground(LiveWidget):
    """What does each loss make a model decide?

    Trains one small model twice from the same start, on 600 points in the plane: with
    cross-entropy, and with the chosen loss. The true class probabilities are known, so both are
    drawn over the optimal boundary and scored against the least possible cost. Training runs in
    the browser; the settings reach Python, the trained models do not.

    Args:
        dataset: ``"rare"`` (a rare class inside a common one), ``"blobs"`` or ``"island"`` (a
            tight class where two wide ones meet), with three classes, or ``"grades"``, with five
            ordered ones. The default is ``"grades"`` if ``M`` or ``class_names`` has five.
        imbalance: The largest class's share over the smallest's, from 1 to 100.
        noise: The chance that a training label is wrong, from 0 to 0.5.
        seed: Picks the points and the starting weights.
        loss: ``"ce"``, ``"focal"``, ``"cost"`` (alone), ``"regularized"`` (cross-entropy plus
            ``lambd`` times the cost) or ``"regularized_focal"``.
        gamma: Focal loss's focusing parameter, from 0 to 10.
        class_weights: For cross-entropy or focal loss on the right: ``"balanced"`` (inverse
            frequency), ``"none"``, ``"boosted"`` (the default of ``compute_class_weights``) or
            ``"effective"`` (effective numbers, with beta 0.99).
            The default is ``"none"`` if ``loss`` is given.
        lambd: The weight of the cost in a regularised loss, from 0 to 1000.
        M: Costs, rows being truth. A ``dataset`` with another number of classes replaces them:
            by squared distances for five classes, by 0/1 costs for three.
        class_names: A name for each class. A ``dataset`` with another number of classes drops them.
        model: ``"network"``, with one layer of 16 hidden units, or ``"linear"``.
        optimizer: ``"adam"`` or ``"sgd"``.
        lr: The learning rate, from 0.0001 to 10.
        decision: The chosen loss's decision rule: ``"argmax"``, ``"min_cost"`` or
            ``"prior_corrected"`` (to equal shares).
        baseline_decision: The same for cross-entropy.

    Example:
        >>> playground = Playground(dataset="grades", loss="regularized", lambd=30)
        >>> playground.M[0]
        [0.0, 0.0625, 0.25, 0.5625, 1.0]
    """

    _script = "playground/index.js"
    _summary = (
        "a small model trains on points in the plane, with cross-entropy and with a loss of "
        "your choice, and both are scored against the best possible classifier."
    )

    dataset = Choice(*_CLASSES)
    imbalance = Number(20.0, 1, 100)
    noise = Number(0.0, 0, 0.5)
    seed = _Whole(0, 0, 2**31 - 1)
    loss = Choice("ce", "focal", "cost", "regularized", "regularized_focal")
    gamma = Number(2.0, 0, 10)
    class_weights = Choice("balanced", "none", "boosted", "effective")
    lambd = Number(10.0, 0, 1000)
    M = Matrix([[0.0, 1.0, 1.0], [1.0, 0.0, 1.0], [20.0, 20.0, 0.0]])
    class_names = Names()
    model = Choice("network", "linear")
    optimizer = Choice("adam", "sgd")
    lr = Number(0.05, 1e-4, 10)
    decision = Choice(*RULES)
    baseline_decision = Choice(*RULES)

    def __init__(self, *, M: Any = None, **settings: Any) -> None:
        # With no setting the widget shows its first story. Once a loss is named, it is that loss
        # alone that the caller expects to see.
        if "loss" in settings:
            settings.setdefault("class_weights", "none")
        if count_classes(settings | {"M": M}, 3) == _CLASSES["grades"]:
            settings.setdefault("dataset", "grades")
        super().__init__(**settings)
        if M is not None:
            self.M = M

    @traitlets.validate("M", "class_names")
    def _check_classes(self, proposal: Any) -> Any:
        if proposal.value is not None and len(proposal.value) != _CLASSES[self.dataset]:
            raise SettingError(
                f"{proposal.trait.name} has {len(proposal.value)} classes, but the dataset "
                f"{self.dataset!r} has {_CLASSES[self.dataset]}"
            )
        return proposal.value

    @traitlets.observe("dataset")
    def _fit_costs(self, change: Any) -> None:
        size = _CLASSES[self.dataset]
        if self.class_names is not None and len(self.class_names) != size:
            self.class_names = None
        if len(self.M) != size:
            ordered = self.dataset == "grades"
            self.M = distance_matrix(size, exp=2) if ordered else 1 - np.eye(size)
