"""The widget that turns graders' counts into a cost matrix."""

from typing import Any

import numpy as np
from traitlets import validate

from losses import KRAUSE_2018, observer_cost_matrix
from losses.widgets._base import LiveWidget
from losses.widgets._traits import (
    Choice,
    Flag,
    Matrix,
    Names,
    Number,
    SettingError,
    Weights,
    check_classes,
    count_names,
)


class ObserverExplorer(LiveWidget):
    """Which mistakes do the graders' errors excuse?

    Follows editable counts through a conditional to the matrix that
    :func:`losses.observer_cost_matrix` makes of them. The settings are that function's. Its
    **Graders** list loads the counts of three studies.

    Args:
        counts: Rows are the true grade and columns the label given, for 2 to 8 grades. No row or
            column may be all 0. By default :data:`losses.KRAUSE_2018` or, if there are more or
            fewer than five names, made-up counts to type over.
        conditional: ``"truth_given_label"`` or ``"label_given_truth"``.
        mix: From 0 (distances alone) to 1 (confusion alone).
        exp: The exponent of the distances, from 0 to 8.
        prior: The share or count of each true grade; ``None`` is that of ``counts``. The
            prevalence slider sets it, and only ``"truth_given_label"`` uses it.
        normalize: Scale the distances to at most 1 before blending.
        class_names: A name for each grade.

    Example:
        >>> round(ObserverExplorer(mix=1).M[1][0], 3)
        0.942
    """

    _script = "observers.js"
    _summary = (
        "graders' counts become a cost matrix; P(label | truth) excuses answering too low, "
        "and P(truth | label) excuses it far less."
    )

    counts = Matrix(np.array(KRAUSE_2018, dtype=float).tolist())
    conditional = Choice("truth_given_label", "label_given_truth")
    mix = Number(0.5, 0, 1)
    exp = Number(2.0, 0, 8)
    prior = Weights()
    normalize = Flag(False)
    class_names = Names()

    def __init__(self, **settings: Any) -> None:
        if (size := count_names(settings, 5)) != 5:
            made_up = 80 * np.eye(size) + 15 * np.eye(size, k=-1) + 5 * np.eye(size, k=1)
            settings.setdefault("counts", made_up)
        super().__init__(**settings)

    @property
    def M(self) -> list[list[float]]:
        """The cost matrix on display, ready to be given to a loss."""
        return observer_cost_matrix(
            np.array(self.counts),
            self.exp,
            self.mix,
            conditional=self.conditional,
            prior=self.prior if self.conditional == "truth_given_label" else None,
            normalize=self.normalize,
        ).tolist()

    @validate("counts", "prior", "class_names")
    def _check_counts(self, proposal: Any) -> Any:
        new = self._with(proposal)
        check_classes(counts=new.counts, prior=new.prior, class_names=new.class_names)
        for line, totals in ("row", np.sum(new.counts, 1)), ("column", np.sum(new.counts, 0)):
            if not totals.all():
                raise SettingError(
                    f"{line} {totals.argmin()} of counts is all 0, so its probabilities are "
                    "undefined; drop that grade, or add a small count to every cell"
                )
        return proposal.value
