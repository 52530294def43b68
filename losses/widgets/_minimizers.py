"""The widgets that show what a perfectly trained model outputs."""

from typing import Any

from traitlets import validate

from losses.widgets._base import LiveWidget
from losses.widgets._traits import (
    Distribution,
    Matrix,
    Names,
    Number,
    Weights,
    check_classes,
    count_classes,
    count_names,
)


class FocalMinimizerExplorer(LiveWidget):
    """What does a model trained with focal loss report?

    Draws a true distribution that can be dragged, the output that minimises focal loss for it,
    and the distribution recovered from that output.

    Args:
        eta: The true probabilities of 2 to 8 classes. By default there are three, or as many as
            have names.
        gamma: The focusing parameter, from 0 to 10.
        alpha: A positive weight for each class; ``None`` weighs them equally.
        class_names: A name for each class.

    Example:
        >>> FocalMinimizerExplorer(eta=[0.9, 0.1], alpha=[1, 9]).alpha
        [1.0, 9.0]
    """

    _script = "focal-minimizer.js"
    _summary = (
        "focal loss makes a model report flatter probabilities than the truth, class weights "
        "tilt them, and both changes can be undone."
    )

    eta = Distribution([0.9, 0.07, 0.03])
    gamma = Number(2.0, 0, 10)
    alpha = Weights()
    class_names = Names()

    def __init__(self, **settings: Any) -> None:
        if (size := count_names(settings, 3)) != 3:
            settings.setdefault("eta", [0.9, *[0.1 / (size - 1)] * (size - 1)])
        super().__init__(**settings)

    @validate("eta", "alpha", "class_names")
    def _check_sizes(self, proposal: Any) -> Any:
        new = self._with(proposal)
        check_classes(eta=new.eta, alpha=new.alpha, class_names=new.class_names)
        return proposal.value


class RegularizedMinimizerExplorer(LiveWidget):
    """What does the cost term do to the output?

    Draws a true distribution that can be dragged, the output that minimises cross-entropy plus
    ``lambd`` times the cost, and that output's path as ``lambd`` grows.

    Args:
        eta: The true probabilities of 2 to 8 classes. Three are drawn in a triangle. By default
            there are five, or as many as ``M`` or ``class_names`` has.
        lambd: The weight of the cost, from 0 to 1000.
        M: The costs; rows are truth. ``None`` is ``distance_matrix(len(eta), 2)``.
        class_names: A name for each class.

    Example:
        >>> RegularizedMinimizerExplorer().eta
        [0.5, 0.05, 0.05, 0.05, 0.35]
    """

    _script = "regularized-minimizer.js"
    _summary = (
        "as lambda grows, the model's output leaves the true probabilities and gathers on the "
        "least-cost grade, however unlikely that grade is."
    )

    eta = Distribution([0.5, 0.05, 0.05, 0.05, 0.35])
    lambd = Number(10.0, 0, 1000)
    M = Matrix()
    class_names = Names()

    def __init__(self, **settings: Any) -> None:
        if (size := count_classes(settings, 5)) != 5:
            torn = [0.5, *[0.15 / (size - 2)] * (size - 2), 0.35] if size > 2 else [0.6, 0.4]
            settings.setdefault("eta", torn)
        super().__init__(**settings)

    @validate("eta", "M", "class_names")
    def _check_sizes(self, proposal: Any) -> Any:
        new = self._with(proposal)
        check_classes(eta=new.eta, M=new.M, class_names=new.class_names)
        return proposal.value
