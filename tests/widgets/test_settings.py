"""Values given from Python: what is taken, what is refused, and what comes back."""

import ipywidgets
import numpy as np
import pandas as pd
import pytest
import torch

import losses
from losses.widgets import (
    CostMatrixEditor,
    FocalMinimizerExplorer,
    GammaExplorer,
    LambdaExplorer,
    ObserverExplorer,
    RegularizedMinimizerExplorer,
)

M = [[0.0, 1.0], [5.0, 0.0]]


@pytest.mark.parametrize(
    "given",
    [
        ((0, 1), (5, 0)),
        np.array(M, dtype=np.uint8),
        pd.DataFrame(M),
        torch.tensor(M, requires_grad=True),
        torch.tensor(M, dtype=torch.bfloat16),
        [torch.tensor(row) for row in M],
    ],
)
def test_a_matrix_of_any_kind_comes_back_as_lists_that_a_loss_takes(given):
    editor = CostMatrixEditor(M=given)
    assert editor.M == M
    assert losses.CostSensitiveLoss(2, M=editor.M).M.tolist() == M


@pytest.mark.parametrize("given", [3, np.float32(3), torch.tensor(3)])
def test_a_number_of_any_kind_becomes_a_float(given):
    assert repr(GammaExplorer(gamma=given).gamma) == "3.0"


@pytest.mark.parametrize(
    ("widget", "name", "value", "reason"),
    [
        (GammaExplorer, "gamma", -1, "gamma must be between 0 and 10, got -1"),
        (GammaExplorer, "gamma", "2", "gamma must be a number, got '2'"),
        (GammaExplorer, "gamma", None, "gamma must be a number, got None"),
        (GammaExplorer, "gamma", True, "gamma must be a number, got True"),
        (GammaExplorer, "gamma", float("nan"), "gamma must be finite"),
        (CostMatrixEditor, "M", [[0, 1], [1]], "M must be a table of numbers with equal rows"),
        (CostMatrixEditor, "M", np.ones((2, 3)), r"M must be square, got shape \(2, 3\)"),
        (CostMatrixEditor, "M", [[0, 1], [-2, 0]], r"M\[1, 0\] must be between 0 .* got -2"),
        (CostMatrixEditor, "M", np.ones((9, 9)), "M must have 2 to 8 classes, got 9"),
        (CostMatrixEditor, "class_names", "abc", "class_names must be a list of names"),
        (CostMatrixEditor, "class_names", list("abcdefghi"), "must have 2 to 8 names, got 9"),
        (CostMatrixEditor, "probs", [0.5, 0.5], "M has 3, probs has 2"),
        (CostMatrixEditor, "label", 3, "label must be below the number of classes, 3"),
        (LambdaExplorer, "label", 1.5, "label must be a whole number"),
        (LambdaExplorer, "label", 5, "label must be below the number of classes, 5"),
        (LambdaExplorer, "base_loss", "mse", "base_loss must be one of .* got 'mse'"),
        (ObserverExplorer, "counts", [[1, 1], [0, 0]], "row 1 of counts is all 0"),
        (ObserverExplorer, "counts", [[0, 1], [0, 1]], "column 0 of counts is all 0"),
        (ObserverExplorer, "prior", [1, 1], "counts has 5, prior has 2"),
        (ObserverExplorer, "normalize", "no", "normalize must be True or False, got 'no'"),
        (FocalMinimizerExplorer, "eta", [0.5, 0.2, 0.1], "eta must sum to 1, got a sum of 0.8"),
        (FocalMinimizerExplorer, "alpha", [1, 0, 1], "alpha must be above 0"),
        (FocalMinimizerExplorer, "alpha", [1, 2], "eta has 3, alpha has 2"),
    ],
)
def test_a_bad_value_is_refused_with_its_reason_and_changes_nothing(widget, name, value, reason):
    with pytest.raises(ValueError, match=reason):
        widget(**{name: value})
    made = widget()
    before = made.get_state()
    with pytest.raises(ValueError, match=reason):
        setattr(made, name, value)
    assert made.get_state() == before


def test_a_misspelt_setting_is_refused():
    with pytest.raises(TypeError, match=r"no setting 'lambda_'; it has .*lambd"):
        LambdaExplorer(lambda_=3)


def test_the_default_matrix_follows_the_names():
    editor = CostMatrixEditor(class_names=np.array(["none", "mild", "moderate", "severe"]))
    np.testing.assert_allclose(editor.M, losses.distance_matrix(4))


def test_the_number_of_classes_can_change():
    editor = CostMatrixEditor(class_names=["a", "b", "c"], probs=[0.2, 0.3, 0.5], label=2)
    with pytest.raises(ValueError, match=r"M has 2, class_names has 3.*hold_trait_notifications"):
        editor.M = M
    with editor.hold_trait_notifications():
        editor.M, editor.class_names = M, ["a", "b"]
    assert (editor.M, editor.probs, editor.label) == (M, [0.6, 0.4], 1)


def test_widgets_share_no_default():
    ObserverExplorer().counts[0][0] = 0
    assert ObserverExplorer().counts[0][0] == losses.KRAUSE_2018[0][0]


def test_a_stock_control_can_be_linked_both_ways():
    explorer, slider = LambdaExplorer(), ipywidgets.IntSlider()
    ipywidgets.link((explorer, "lambd"), (slider, "value"))
    slider.value = 30
    assert explorer.lambd == 30
    explorer.lambd = 4
    assert slider.value == 4


def test_the_observers_matrix_follows_the_settings():
    np.testing.assert_allclose(
        ObserverExplorer().M, losses.observer_cost_matrix(losses.KRAUSE_2018), atol=1e-6
    )
    explorer = ObserverExplorer(prior=[1, 2, 3, 4, 5], conditional="label_given_truth")
    np.testing.assert_allclose(explorer.M[1], [0.768, 0.252, 0.98, 2.5, 5])
    explorer.conditional, explorer.mix = "truth_given_label", 1
    T = losses.truth_given_label(losses.KRAUSE_2018, explorer.prior)
    np.testing.assert_allclose(explorer.M, 1 - T, atol=1e-6)


def test_the_number_of_classes_follows_a_matrix_without_names():
    assert len(RegularizedMinimizerExplorer(M=1 - np.eye(3)).eta) == 3
    assert losses.widgets.Playground(M=1 - np.eye(5)).dataset == "grades"
    with pytest.raises(ValueError, match="eta has 5, M has 2"):
        RegularizedMinimizerExplorer().M = M
