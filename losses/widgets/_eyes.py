"""The widget that retrains a grader of real eyes in the page."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
import traitlets

from losses.widgets._base import LiveWidget
from losses.widgets._traits import Choice, Matrix, Names, Number, SettingError

_FILE = Path(__file__).parents[1] / "eyes.npz"  # lab.load_eyes reads it too
_GRADES = 5


class EyesExplorer(LiveWidget):
    """Does your loss grade real eyes better?

    Trains a linear model on the features of :func:`losses.lab.load_eyes`, with plain cross-entropy
    and with :class:`losses.CostSensitiveRegularizedLoss`. Each patient is graded by a model that
    never saw them. It shows kappa, cost, recalls and confusion matrices under three decision
    rules, with intervals by patient. Training runs in the browser; the settings reach Python, the
    trained models do not. **Copy code** gives a program that trains the same models with torch.

    Args:
        base_loss: ``"ce"``, ``"focal"``, ``"ls"`` (label smoothing) or ``"gls"`` (Gaussian
            smoothing).
        gamma: Focal loss's focusing parameter, from 0 to 10.
        lambd: The weight of the cost, from 0 to 1000.
        M: Costs for five grades, rows being truth. The default is ``distance_matrix(5, exp=2)``.
        oversampling: ``"none"``, or ``"authors"`` to count the photographs of the five grades 1,
            2, 1, 6 and 7 times, as the code of Galdran et al. (2020) does. Cross-entropy, with
            which the loss is compared, is never oversampled.
        decision: The rule whose recalls and confusion matrices are shown: ``"argmax"``,
            ``"min_cost"`` or ``"cut_points"``.
        class_names: A name for each grade.

    Example:
        >>> EyesExplorer(base_loss="focal", lambd=30).M[0]
        [0.0, 0.0625, 0.25, 0.5625, 1.0]
    """

    _script = "eyes/index.js"
    _summary = (
        "a model retrains on photographs of 400 patients' eyes with a loss of your choice, and "
        "its kappa, cost and recalls on held-out patients are set against cross-entropy's."
    )

    base_loss = Choice("ce", "focal", "ls", "gls")
    gamma = Number(2.0, 0, 10)
    lambd = Number(10.0, 0, 1000)
    M = Matrix([[(i - j) ** 2 / 16 for j in range(_GRADES)] for i in range(_GRADES)])
    oversampling = Choice("none", "authors")
    decision = Choice("argmax", "min_cost", "cut_points")
    class_names = Names()
    _eyes = traitlets.Dict().tag(sync=True)

    @classmethod
    def _bundled(cls) -> dict[str, Any]:
        with np.load(_FILE) as stored:
            eyes = {
                "features": base64.b64encode(stored["features"].tobytes()).decode(),
                "scale": stored["scale"].tolist(),
                "grades": stored["grades"].tolist(),
                "patients": stored["patients"].tolist(),
            }
        return {"_eyes": eyes}

    @traitlets.validate("M", "class_names")
    def _check_grades(self, proposal: Any) -> Any:
        if proposal.value is not None and len(proposal.value) != _GRADES:
            raise SettingError(
                f"{proposal.trait.name} has {len(proposal.value)} grades, but the eyes have "
                f"{_GRADES}"
            )
        return proposal.value
