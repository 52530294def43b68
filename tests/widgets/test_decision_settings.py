"""What DecisionExplorer accepts from Python."""

import numpy as np
import pandas as pd
import pytest
import torch

from losses.widgets import DecisionExplorer

LABELS = [0, 2]
PROBS = [[0.7, 0.2, 0.1], [0.25, 0.25, 0.5]]


def test_tensors_arrays_and_frames_become_plain_numbers_in_the_order_of_lambda():
    probs = {np.float32(10): torch.tensor(PROBS, requires_grad=True), 1: pd.DataFrame(PROBS)}
    explorer = DecisionExplorer(pd.Series(LABELS), probs, referral_grade=np.int64(2))
    state = explorer.get_state()
    assert state["labels"] == LABELS
    assert [list(pair) for pair in state["probs"]] == [[1, PROBS], [10, PROBS]]
    assert (state["lambd"], state["referral_grade"]) == (1, 2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"probs": None}, "pass both labels and probs"),
        ({"probs": {0: PROBS, "focal": PROBS}}, "all names or all lambdas"),
        ({"probs": {"a": PROBS}, "model": "b"}, r"model must be one of \['a'\]"),
        ({"probs": {"a": PROBS}, "lambd": 0}, "pick a named model with model="),
        ({"model": "a"}, "pick a lambda with lambd="),
        ({"threshold": 1.5}, "threshold must be between 0 and 1"),
        ({"sensitivity": 1}, "sensitivity must be above 0 and below 1"),
        ({"sensitivity": 0.9, "threshold": 0.2}, "threshold or sensitivity, not both"),
        ({"groups": ["a"]}, "a patient for each of the 2 cases"),
        ({"groups": ["a", None]}, r"groups\[1\] is missing"),
        ({"groups": [7, 7], "fit_rows": [True, False]}, "divides a patient"),
        ({"calibration": "isotonic"}, "calibration must be one of"),
        ({"fit_rows": "some"}, "fit_rows must be"),
        ({"fit_rows": [0, 1]}, "a boolean for each of the 2 cases"),
        ({"fit_rows": [True, True]}, "some True and some False"),
        ({"probs": {}}, "probs must map each trained lambda"),
        ({"probs": {-1: PROBS}}, "each key of probs"),
        ({"probs": {0: PROBS, 1: PROBS[:1]}}, r"probs\[1\] is shaped \(1, 3\)"),
        ({"probs": {0: [[2.0, -1.0, 0.5]] * 2}}, r"probs\[0\]"),
        ({"probs": {0: np.full((2, 10), 0.1)}}, "2 to 8 classes"),
        ({"probs": dict.fromkeys(range(100), np.full((3000, 2), 0.5))}, "600,000 numbers"),
        ({"labels": [0]}, "labels has 1 cases, but probs has 2"),
        ({"labels": [1, 3]}, r"labels\[1\] is 3.* from 0 to 2"),
        ({"labels": [0, 0.5]}, "whole numbers"),
        ({"M": [[0, 1], [1, 0]]}, "M has 2 classes, but probs has 3"),
        ({"class_names": ["a", "b"]}, "class_names has 2 classes"),
        ({"prior": [1, 2]}, "prior has 2 classes"),
        ({"referral_grade": 3}, "referral_grade must be from 1 to 2"),
        ({"probs": {1: PROBS}, "lambd": 0}, r"one of the trained values \[1.0\]"),
    ],
)
def test_bad_input_is_refused_with_its_cause(settings, message):
    with pytest.raises(ValueError, match=message):
        DecisionExplorer(**{"labels": LABELS, "probs": {0: PROBS}} | settings)


def test_a_refused_assignment_keeps_the_old_value():
    explorer = DecisionExplorer(LABELS, {0: PROBS, 3: PROBS}, lambd=3)
    with pytest.raises(ValueError, match="trained values"):
        explorer.lambd = 2
    assert explorer.lambd == 3


def test_a_threshold_and_a_sensitivity_replace_each_other():
    explorer = DecisionExplorer(threshold=0.2)
    explorer.sensitivity = 0.9
    assert (explorer.threshold, explorer.sensitivity) == (None, 0.9)
    explorer.set_state({"threshold": 0.3, "sensitivity": None})  # as the page sends it
    assert (explorer.threshold, explorer.sensitivity) == (0.3, None)


def test_patients_follow_their_rows_and_their_identifiers_are_not_saved():
    groups = pd.Series(["Ann", "Bob", "Ann"], index=[3, 1, 2])
    explorer = DecisionExplorer(pd.Series([0, 1, 1], [1, 2, 3]), [0.1, 0.7, 0.8], groups=groups)
    assert explorer.groups == [0, 1, 1] and "Ann" not in explorer._placeholder()


def test_named_models_keep_their_order_and_one_table_needs_no_name():
    explorer = DecisionExplorer(LABELS, {"plain": PROBS, "focal": PROBS})
    assert (list(explorer.probs), explorer.model) == (["plain", "focal"], "plain")
    assert list(DecisionExplorer(LABELS, np.array(PROBS)).probs.values()) == [PROBS]


def test_booleans_one_column_rounding_and_tiny_probabilities_are_kept():
    explorer = DecisionExplorer(np.array([True, False]), pd.Series([0.75, 1e-9]))
    assert explorer.labels == [1, 0]
    assert explorer.probs["model"] == [[0.25, 0.75], [1, 1e-9]]
    assert DecisionExplorer([0], [[0.33, 0.33, 0.33]]).probs["model"] == [[0.33] * 3]


def test_series_and_frames_are_matched_by_their_labels():
    names, eyes = ["none", "mild", "severe"], ["left", "right"]
    M = [[0, 1, 2], [3, 0, 4], [9, 5, 0]]
    shuffled = ["severe", "none", "mild"]
    explorer = DecisionExplorer(
        pd.Series(LABELS, eyes),
        {"a": pd.DataFrame(PROBS, eyes, names).loc[eyes[::-1], shuffled].add_prefix("prob_")},
        M=pd.DataFrame(M, names, names).loc[shuffled, names[::-1]],
        prior=pd.Series([7, 2, 1], names)[shuffled],
        fit_rows=pd.Series([False, True], eyes[::-1]),
        class_names=names,
    )
    assert (explorer.probs["a"], explorer.M, explorer.prior) == (PROBS, M, [7, 2, 1])
    assert explorer.fit_rows == [True, False]
    with pytest.raises(ValueError, match="different indexes"):
        DecisionExplorer(pd.Series(LABELS, eyes), pd.DataFrame(PROBS, ["a", "b"]))


def test_with_no_predictions_it_follows_the_size_of_the_file_that_the_page_opens():
    explorer = DecisionExplorer()
    M = (1 - np.eye(5)).tolist()
    explorer.set_state({"M": M, "class_names": list("abcde"), "referral_grade": 4, "_file": "x"})
    assert (explorer.M, explorer.referral_grade) == (M, 4)
    assert (explorer.labels, explorer.probs) == ([], {})
