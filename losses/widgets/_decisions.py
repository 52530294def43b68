"""The widget that turns predictions into decisions, and into a policy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import traitlets

from losses import _checks, _labelled
from losses.cost import default_costs
from losses.widgets._base import LiveWidget
from losses.widgets._traits import (
    MAX_CLASSES,
    RULES,
    Choice,
    Index,
    Matrix,
    Names,
    Number,
    SettingError,
    Weights,
    as_array,
    check_classes,
    count_names,
)

_MOST_PROBABILITIES = 500_000  # about 5 MB in the notebook


class DecisionExplorer(LiveWidget):
    """What do these predictions cost, and whom do they miss?

    The reader picks a model, a calibration, a decision rule, a referral threshold and a cost
    matrix. They see the confusion matrix, the missed and needless referrals, the mean cost and
    quadratic weighted kappa, and can download the policy for :func:`losses.lab.load_policy`.
    Nothing is retrained. With no ``labels`` and ``probs`` the widget asks for a CSV file, whose
    rows stay in the browser.

    Args:
        labels: The true grade of each case, counted from 0. Fixed once the widget is made.
        probs: Probabilities shaped ``(N, C)`` with 2 to 8 classes, or ``(N,)`` for two. For
            several models, a dict of them: by name, the first being the baseline, or by the
            lambda of each. They are kept to six significant digits and saved with the notebook,
            500,000 of them at most. Fixed once the widget is made.
        M: Costs, rows being truth. The default is ``distance_matrix(C, exp=2)``.
        class_names: A name for each grade. A Series or DataFrame is matched to them by its labels.
        referral_grade: This grade and those above need a referral. The default is ``C // 2``.
        prior: The share or count of each grade in the training data, for the prior correction.
            The default is the mean of the probabilities.
        lambd: The lambda to show, where ``probs`` goes by lambda. The default is the smallest.
        decision: ``"argmax"``, ``"min_cost"`` or ``"prior_corrected"`` (to equal shares).
        model: The name to show, where ``probs`` goes by name. The default is the first.
        calibration: ``"none"``, ``"temperature"``, ``"bias"`` or ``"auto"``, fitted and chosen as
            in :func:`losses.lab.fit_policy`.
        fit_rows: The rows that fit the calibration. With ``"all"``, the same rows are scored.
            With ``"half"`` (every second patient of each grade), or a boolean for each row, only
            the others are. Booleans are fixed once the widget is made.
        threshold: Refer a case when the probability of ``referral_grade`` or worse reaches this.
            With ``None``, a case is referred when the rule answers such a grade.
        sensitivity: In place of ``threshold``: the share of new referrals to catch, with 95%
            confidence. The threshold then follows the model and the calibration. Setting either
            of the two clears the other.
        groups: The patient of each case, where some have several. They count as one in
            ``sensitivity``, and stay in one half. The notebook holds only a running number for
            each. Fixed once the widget is made.

    Example:
        >>> probs = {"plain": [[0.9, 0.1], [0.6, 0.4]], "weighted": [[0.8, 0.2], [0.3, 0.7]]}
        >>> explorer = DecisionExplorer([0, 1], probs, M=[[0, 1], [5, 0]])
        >>> explorer.model
        'plain'
    """

    _script = "decisions/index.js"
    _summary = (
        "the calibration, confusion matrix, cost and missed referrals of a model's predictions, "
        "for each decision rule, referral threshold and cost matrix."
    )

    labels = traitlets.List(traitlets.Int(), read_only=True).tag(sync=True)
    # JSON has no numbers as keys, so the page gets pairs.
    probs = traitlets.Dict(read_only=True).tag(sync=True, to_json=lambda d, _: list(d.items()))
    M = Matrix([[0.0, 1.0], [1.0, 0.0]])
    class_names = Names()
    referral_grade = Index(1)
    prior = Weights()
    lambd = Number(0.0)
    decision = Choice(*RULES)
    model = traitlets.Any(None).tag(sync=True)
    calibration = Choice("none", "temperature", "bias", "auto")
    fit_rows = traitlets.Any("all").tag(sync=True)
    threshold = Number(None, 0, 1)
    sensitivity = Number(None, 0, 1)
    groups = traitlets.Any(None, read_only=True).tag(sync=True)
    _file = traitlets.Unicode().tag(sync=True)  # the page's key for a file that the reader opened

    def __init__(
        self,
        labels: Any = None,
        probs: Any = None,
        *,
        M: Any = None,
        class_names: Any = None,
        referral_grade: int | None = None,
        prior: Any = None,
        lambd: float | None = None,
        decision: str = "argmax",
        model: str | None = None,
        calibration: str = "none",
        fit_rows: Any = "all",
        threshold: float | None = None,
        sensitivity: float | None = None,
        groups: Any = None,
    ) -> None:
        if threshold is not None and sensitivity is not None:
            raise SettingError("pass threshold or sensitivity, not both: each sets the other")
        if (labels is None) != (probs is None):
            raise SettingError("pass both labels and probs, or neither to open a file in the page")
        names = list(class_names) if count_names({"class_names": class_names}, 0) else None
        given = {} if probs is None else _by_model(probs)
        classes = (
            names
            or _labelled.class_names(M, "M", axis=0)
            or next(filter(None, map(_column_names, given.values())), None)
        )
        if M is not None:
            M = as_array("M", _labelled.matrix_by_class(M, "M", classes), 2)
        if prior is not None:
            prior = as_array("prior", _labelled.by_class(prior, "prior", classes), 1)
        # The first Series or DataFrame sets the order of the rows.
        like = next(filter(_labelled.is_labelled, [labels, *given.values()]), None)
        if given:
            tables = _read_probs(given, like, classes)
            n_cases, n_classes = next(iter(tables.values())).shape
            self.set_trait("labels", _read_labels(labels, n_cases, n_classes))
            self.set_trait("probs", {key: _brief(table) for key, table in tables.items()})
        else:
            n_classes = next((len(each) for each in (M, names, prior) if each is not None), 3)
        if groups is not None:
            groups = _read_groups(_labelled.by_row(groups, "groups", like), len(self.labels))
            self.set_trait("groups", groups)
        if not isinstance(fit_rows, str):
            fit_rows = _read_marks(_labelled.by_row(fit_rows, "fit_rows", like), len(self.labels))
            _check_whole_patients(fit_rows, groups)
        self._marks = fit_rows if isinstance(fit_rows, list) else None
        # Assigned one by one, as traitlets does not check a keyword that equals its default.
        self.M = default_costs(n_classes) if M is None else M
        self.referral_grade = n_classes // 2 if referral_grade is None else referral_grade
        first = next(iter(self.probs), None)
        self.model = first if model is None and isinstance(first, str) else model
        if lambd is not None or isinstance(first, float):
            self.lambd = first if lambd is None else lambd
        self.fit_rows = fit_rows
        super().__init__(
            class_names=class_names,
            prior=prior,
            decision=decision,
            calibration=calibration,
            threshold=threshold,
            sensitivity=sensitivity,
        )

    @traitlets.observe("threshold", "sensitivity")
    def _clear_the_other(self, change: Any) -> None:
        if change.new is not None:
            setattr(self, "sensitivity" if change.name == "threshold" else "threshold", None)

    @traitlets.validate("sensitivity")
    def _check_sensitivity(self, proposal: Any) -> float | None:
        if proposal.value in (0, 1):
            raise SettingError(f"sensitivity must be above 0 and below 1, got {proposal.value:g}")
        return proposal.value

    @traitlets.validate("M", "class_names", "prior")
    def _check_classes(self, proposal: Any) -> Any:
        if not self.probs:
            new = self._with(proposal)
            check_classes(M=new.M, class_names=new.class_names, prior=new.prior)
        elif proposal.value is not None:
            size = len(next(iter(self.probs.values()))[0])
            if len(proposal.value) != size:
                raise SettingError(
                    f"{proposal.trait.name} has {len(proposal.value)} classes, but probs has {size}"
                )
        return proposal.value

    @traitlets.validate("referral_grade")
    def _check_referral_grade(self, proposal: Any) -> int:
        top = len(self.M) - 1
        if not 1 <= proposal.value <= top:
            raise SettingError(f"referral_grade must be from 1 to {top}, got {proposal.value}")
        return proposal.value

    @traitlets.validate("lambd")
    def _check_lambd(self, proposal: Any) -> float:
        trained = [key for key in self.probs if isinstance(key, float)]
        if not trained:
            raise SettingError("lambd needs probs by lambda; pick a named model with model=")
        if proposal.value not in trained:
            raise SettingError(
                f"lambd must be one of the trained values {trained}, got {proposal.value}"
            )
        return proposal.value

    @traitlets.validate("model")
    def _check_model(self, proposal: Any) -> str | None:
        names = [key for key in self.probs if isinstance(key, str)]
        if not names and proposal.value is not None:
            raise SettingError("model needs probs by name; pick a lambda with lambd=")
        if names and proposal.value not in names:
            raise SettingError(f"model must be one of {names}, got {proposal.value!r:.80}")
        return proposal.value

    @traitlets.validate("fit_rows")
    def _check_fit_rows(self, proposal: Any) -> Any:
        allowed = ["all", "half"] if self._marks is None else [self._marks]
        if not isinstance(proposal.value, str | list) or proposal.value not in allowed:
            raise SettingError(
                'fit_rows must be "all", "half", or booleans that are given when the widget is '
                f"made and then stay; got {proposal.value!r:.80}"
            )
        return proposal.value


def _by_model(probs: Any) -> dict[Any, Any]:
    """Return the tables by name in the order given, or by rising lambda."""
    if not isinstance(probs, Mapping):
        return {"model": probs}
    if not probs:
        raise SettingError("probs must map each trained lambda, or each name, to probabilities")
    named = [isinstance(key, str) for key in probs]
    if all(named):
        return dict(probs)
    if any(named):
        raise SettingError(f"the keys of probs must be all names or all lambdas, got {list(probs)}")
    tables = {_checks.number(key, "each key of probs"): value for key, value in probs.items()}
    return {lambd: tables[lambd] for lambd in sorted(tables)}


def _column_names(table: Any) -> list[Any] | None:
    return _labelled.class_names(table, "probs") if getattr(table, "ndim", 0) == 2 else None


def _read_probs(given: dict[Any, Any], like: Any, classes: Any) -> dict[Any, np.ndarray]:
    """Return checked tables of one shape, with rows and columns in one order."""
    tables: dict[Any, np.ndarray] = {}
    for key, value in given.items():
        name = f"probs[{key!r}]" if isinstance(key, str) else f"probs[{key:g}]"
        table = tables[key] = _read_table(_labelled.by_row(value, name, like), name, classes)
        first = next(iter(tables.values()))
        if table.shape != first.shape:
            raise SettingError(f"{name} is shaped {table.shape}, the first table {first.shape}")
        if not len(table) or not 2 <= table.shape[1] <= MAX_CLASSES:
            raise SettingError(
                f"{name} must have a row for each case and 2 to {MAX_CLASSES} classes, "
                f"got shape {table.shape}"
            )
        if table.size * len(given) > _MOST_PROBABILITIES:
            raise SettingError(
                f"probs holds {table.size * len(given):,} numbers and the widget takes "
                f"{_MOST_PROBABILITIES:,}; pass fewer models or a sample of the cases, or open "
                "them as a CSV file in DecisionExplorer()"
            )
        _checks.probabilities(table, name)
    return tables


def _read_table(value: Any, name: str, classes: Any) -> np.ndarray:
    """Return ``(N, C)`` numbers. A single column is the probability of the second of two grades."""
    if _checks.floats(value, name).ndim == 1:
        second = as_array(name, value, 1)
        return np.stack([1 - second, second], axis=1)
    return as_array(name, _labelled.by_class(value, name, classes), 2)


def _brief(table: np.ndarray) -> list[list[float]]:
    """Round to significant digits, since calibration reads the logarithm of a tiny probability."""
    return [[float(f"{p:.6g}") for p in row] for row in table.tolist()]


def _read_labels(labels: Any, n_cases: int, n_classes: int) -> list[int]:
    array = _checks.labels(labels, "labels", n_classes)
    if array.shape != (n_cases,):
        found = f"{len(array)} cases" if array.ndim == 1 else f"shape {tuple(array.shape)}"
        raise SettingError(f"labels has {found}, but probs has {n_cases} cases")
    return array.tolist()


def _read_groups(groups: Any, n_cases: int) -> list[int]:
    """Number the patients in order of appearance, so that no identifier is saved."""
    values = np.asarray(groups.tolist() if hasattr(groups, "tolist") else groups, dtype=object)
    if values.shape != (n_cases,) or not n_cases:
        raise SettingError(f"groups must name a patient for each of the {n_cases} cases")
    numbers: dict[Any, int] = {}
    for row, value in enumerate(values):
        if str(value) in ("", "None", "nan", "<NA>"):
            raise SettingError(f"groups[{row}] is missing; a lone case needs a value of its own")
        numbers.setdefault(value, len(numbers))
    return [numbers[value] for value in values]


def _check_whole_patients(marks: list[bool], groups: list[int] | None) -> None:
    if groups and len(set(zip(groups, marks, strict=True))) > len(set(groups)):
        raise SettingError("fit_rows divides a patient of groups; mark all of their rows or none")


def _read_marks(fit_rows: Any, n_cases: int) -> list[bool]:
    marks = _checks.as_array(fit_rows)
    if marks.dtype != bool or marks.shape != (n_cases,) or marks.all() or not marks.any():
        raise SettingError(
            f'fit_rows must be "all", "half", or a boolean for each of the {n_cases} cases, with '
            f"some True and some False; got {fit_rows!r:.80}"
        )
    return marks.tolist()
