"""A Series or a DataFrame is matched by its labels, or refused with advice that works."""

from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import torch

import losses
from losses import _checks
from losses._labelled import by_class, by_row, matrix_by_class
from tests.core.family import FAMILY, KAPPA, each

GRADES = ["none", "mild", "severe"]
COSTS = np.array([[0.0, 1, 4], [2, 0, 1], [8, 3, 0]])
SHUFFLE = [1, 2, 0]


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ([0, 1, 2], None),
        ([0.0, 1.0, 2.0], GRADES),
        (["8", "9", "10"], None),
        ([-1, 0, 1], None),
        (["p0", "p1", "p2"], GRADES),
        (["grade-9", "grade-10", "grade-11"], None),
        (["p3", "p2", "p1"], [3, 2, 1]),
        (["1 star", "2 stars", "10 stars"], None),
        (["1 star", "2 stars", "3 stars"], [1, 2, 3]),
        (["3 stars", "2 stars", "1 star"], [3, 2, 1]),
        (["p3", "p2", "p1"], ["3 stars", "2 stars", "1 star"]),
        (["score -1", "score 0", "score 1"], None),
        ([(0,), (1,), (2,)], None),
        (GRADES, GRADES),
        (["None", " MILD", "severe"], GRADES),
        (["P(none)", "P(mild)", "P(severe)"], GRADES),
        (["prob_mild", "prob_moderate", "prob_marked"], ["mild", "moderate", "marked"]),
        (["a", "A", "b"], ["a", "A", "b"]),
        (pd.CategoricalIndex(GRADES, GRADES, ordered=True), None),
    ],
)
def test_names_that_say_which_class_is_which(names, classes):
    series = pd.Series([10, 20, 30], index=pd.Index(names)).iloc[SHUFFLE]
    assert by_class(series, "x", classes).tolist() == [10, 20, 30]
    assert by_class(series.to_frame().T, "x", classes).to_numpy().tolist() == [[10, 20, 30]]


def test_booleans_count_from_false():
    assert by_class(pd.Series([True, True, False]).value_counts(), "x").tolist() == [1, 2]


@pytest.mark.parametrize("classes", [None, GRADES, [0, 1, 2]])
def test_other_words_refuse_a_series(classes):
    with pytest.raises(ValueError, match=r"alpha\.loc\[names\]\.to_numpy\(\)"):
        by_class(pd.Series([10, 20, 30], index=["z", "x", "y"]), "alpha", classes)


@pytest.mark.parametrize("classes", [GRADES, [0, 1, 2]])
def test_columns_that_name_no_class_are_not_taken_by_position(classes):
    frame = pd.DataFrame(COSTS, columns=["z", "x", "y"])
    assert by_class(frame, "probs") is frame  # with nothing to match, its names are the classes
    for match in (by_class, matrix_by_class):
        with pytest.raises(ValueError, match=r"but the classes are.*x\.to_numpy\(\)"):
            match(frame, "x", classes)
        assert (match(frame.to_numpy(), "x", classes) == COSTS).all()


def test_the_columns_of_a_square_matrix_may_be_actions_unless_the_classes_are_given():
    M = pd.DataFrame([[0, 1], [9, 0]], ["well", "ill"], ["discharge", "refer"])
    probs = pd.DataFrame({"well": [0.95, 0.8], "ill": [0.05, 0.2]})
    assert losses.min_cost_decision(probs, M).tolist() == [0, 1]
    assert losses.min_cost_decision(probs, [M, M.iloc[::-1, ::-1]]).tolist() == [0, 1]
    with pytest.raises(ValueError, match="but the classes are"):
        matrix_by_class(M, "M", ["well", "ill"])


class Columns:
    """What polars' frames offer: named columns, no index, and their numbers as an array."""

    columns = None

    def __init__(self, frame):
        self.columns, self.numbers = list(frame.columns), frame.to_numpy()

    def __len__(self):
        return len(self.numbers)

    def __array__(self, dtype=None, copy=None):
        return self.numbers


def indexless(frame, library):
    if library is None:
        return Columns(frame)
    module, columns = import_module(library), frame.to_dict("list")
    return module.DataFrame(columns) if library == "polars" else module.table(columns)


@pytest.mark.parametrize("library", [None, *filter(find_spec, ["polars", "pyarrow"])])
def test_frames_of_other_libraries_are_matched_by_name(library):
    probs, M = pd.DataFrame(P, columns=GRADES), pd.DataFrame(COSTS, GRADES, GRADES)
    shuffled = indexless(probs.iloc[:, SHUFFLE], library)
    assert (_checks.probabilities(shuffled, "probs", GRADES).numpy() == P).all()
    header_only = indexless(M.iloc[SHUFFLE, SHUFFLE], library)
    assert (_checks.matrix(header_only, "M", GRADES).numpy() == COSTS).all()
    expected = losses.regularized_minimizer(probs, COSTS, 1)
    assert losses.regularized_minimizer(indexless(probs, library), header_only, 1).equal(expected)
    assert losses.min_cost_decision(indexless(probs, library), M).tolist() == [1, 0, 1]
    for arguments in [(shuffled, M), (probs, header_only)]:
        with pytest.raises(ValueError, match="could mean either"):
            losses.min_cost_decision(*arguments)
    with pytest.raises(ValueError, match="but the classes are"):
        _checks.probabilities(shuffled, "probs", ["low", "middle", "high"])


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        (None, "truth"),
        ("response", "Ground truth"),
        ("model prediction", None),
        ("nurse", "doctor"),
        ("response\\truth", None),
        ("Forecast\\Observed", None),
        (None, "Answer / Truth"),
    ],
)
def test_titles_that_do_not_put_the_truth_in_the_rows_are_refused(rows, columns):
    M = pd.DataFrame(COSTS.T, GRADES, GRADES).rename_axis(index=rows, columns=columns)
    with pytest.raises(ValueError, match=r'M.T.rename_axis\(index="truth", columns="answer"\)'):
        losses.CostSensitiveLoss(3, M=M)
    mended = M.T.rename_axis(index="truth", columns="answer")
    assert losses.CostSensitiveLoss(3, M=mended).M.tolist() == COSTS.tolist()


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ("truth", "label"),
        ("grade", "y_pred"),
        ("grade", "grade"),
        ("grade", None),
        ("row_0", "col_0"),
        ("Actual \\ Predicted", None),
        ("Observed\\Forecast", None),
    ],
)
def test_other_titles_are_accepted(rows, columns):
    M = pd.DataFrame(COSTS, GRADES, GRADES).rename_axis(index=rows, columns=columns)
    assert (_checks.matrix(M).numpy() == COSTS).all()


def test_columns_that_are_each_named_as_the_truth_are_refused():
    M = pd.DataFrame(COSTS.T, GRADES, GRADES).add_prefix("true_", axis=1)
    with pytest.raises(ValueError, match=r"M\.T"):
        _checks.matrix(M)
    assert (_checks.matrix(M.T).numpy() == COSTS).all()


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["mild", "none", "sever"], GRADES),
        (["p_mild", "prob_none", "x"], GRADES),
        (["mild", "none"], GRADES),
        (["mild", "mild", "none"], GRADES),
        ([0, 1, 3], [0, 1, 2]),
    ],
)
def test_names_that_match_in_part_are_refused(names, classes):
    with pytest.raises(ValueError, match="but the classes are"):
        by_class(pd.DataFrame(columns=names), "probs", classes)


def test_a_matrix_is_matched_on_both_axes():
    named = pd.DataFrame(COSTS, GRADES, GRADES)
    prefixed = named.add_prefix("true_", axis=0).add_prefix("said_", axis=1)
    for frame, classes in [
        (pd.DataFrame(COSTS).iloc[SHUFFLE, ::-1], None),
        (pd.DataFrame(COSTS).iloc[:, SHUFFLE], GRADES),
        (named.iloc[:, SHUFFLE], None),
        (named.iloc[SHUFFLE, ::-1], GRADES),
        (named.iloc[SHUFFLE, SHUFFLE].reset_index(drop=True), GRADES),
        (prefixed.iloc[SHUFFLE, ::-1], GRADES),
        (pd.DataFrame(COSTS, list("zxy"), list("cab")), None),
    ]:
        assert (matrix_by_class(frame, "M", classes).to_numpy() == COSTS).all()
    two_actions = pd.DataFrame(COSTS[:, :2]).iloc[SHUFFLE, ::-1]
    assert (matrix_by_class(two_actions, "M").to_numpy() == COSTS[:, :2]).all()


def test_rows_are_matched_by_index():
    labels = pd.Series([0, 1, 2], index=[7, 3, 5])
    assert by_row(labels.iloc[SHUFFLE], "probs", labels).tolist() == [0, 1, 2]
    assert by_row(pd.Series([2, 1, 0]), "probs", labels.index).tolist() == [2, 1, 0]
    with pytest.raises(ValueError, match=r"Pass probs\.set_axis"):
        by_row(labels.set_axis([7, 3, 4]), "probs", labels)


def test_a_shuffled_default_index_is_asked_about_and_either_answer_works():
    labels = pd.Series([0, 1, 2])
    probs = labels.iloc[SHUFFLE]
    with pytest.raises(ValueError, match=r"probs.loc\[labels.index\].*probs.set_axis\(labels"):
        by_row(probs, "probs", labels)
    assert by_row(probs.loc[labels.index], "probs", labels).tolist() == [0, 1, 2]
    assert by_row(probs.set_axis(labels.index), "probs", labels).tolist() == SHUFFLE


def test_weights_from_value_counts():
    counts = pd.Series([0] * 2 + [1] * 10 + [2] * 5).value_counts()
    assert losses.FocalLoss(1 / counts).alpha.tolist() == pytest.approx([0.5, 0.1, 0.2])
    assert losses.LogitAdjustedLoss(counts).prior.tolist() == [2, 10, 5]
    adjusted = losses.adjust_prior([1 / 3] * 3, counts, [1, 1, 1])
    assert adjusted.tolist() == pytest.approx([0.625, 0.125, 0.25])


def backwards(values):
    """The same numbers under the same labels, in another order."""
    if np.ndim(values) == 1:
        return pd.Series(values).iloc[::-1]
    return pd.DataFrame(values).iloc[::-1, np.roll(range(len(values[0])), 1)]


@each(FAMILY | {"kappa": KAPPA})
def test_every_loss_matches_its_tables(loss):
    tables = {k: backwards(v) for k, v in loss.settings.items() if isinstance(v, list)}
    inputs = loss.inputs()
    assert loss(**tables)(*inputs) == loss()(*inputs)
    assert loss.function(*inputs, **loss.settings | tables) == loss()(*inputs)


P = np.array([[0.5, 0.3, 0.2], [0.9, 0.08, 0.02], [0.2, 0.7, 0.1]])
HELPERS = {
    "min_cost_decision": lambda p, M, v: losses.min_cost_decision(p, M),
    "adjust_prior": lambda p, M, v: losses.adjust_prior(p, v, 1 / v),
    "focal_minimizer": lambda p, M, v: losses.focal_minimizer(p, 2),
    "recover_from_focal": lambda p, M, v: losses.recover_from_focal(p, 2),
    "regularized_minimizer": lambda p, M, v: losses.regularized_minimizer(p, M, 1),
    "recover_from_regularized": lambda p, M, v: losses.recover_from_regularized(p, M, 0.1),
    "label_given_truth": lambda p, M, v: losses.label_given_truth(M),
    "truth_given_label": lambda p, M, v: losses.truth_given_label(M, v),
    "observer_cost_matrix": lambda p, M, v: losses.observer_cost_matrix(M),
    "corn_probabilities": lambda p, M, v: losses.corn_probabilities(p),
    "binary_focal_loss": lambda p, M, v: losses.binary_focal_loss(
        torch.tensor(P), torch.eye(3), v / 10
    ),
}


@pytest.mark.parametrize("helper", HELPERS.values(), ids=HELPERS)
def test_every_helper_matches_its_arguments(helper):
    prior = np.array([5.0, 3, 1])
    given = pd.DataFrame(P).iloc[:, SHUFFLE], backwards(COSTS), backwards(prior)
    expected = helper(P, COSTS, prior)
    torch.testing.assert_close(helper(*given), expected, check_dtype=False)
    named = (
        pd.DataFrame(P, columns=GRADES).add_prefix("prob_"),
        pd.DataFrame(COSTS, GRADES, GRADES).iloc[:, SHUFFLE],
        pd.Series(prior, GRADES).iloc[SHUFFLE],
    )
    if helper is not HELPERS["binary_focal_loss"]:  # nothing there names the labels
        torch.testing.assert_close(helper(*named), expected, check_dtype=False)


def test_words_in_one_argument_are_matched_to_those_in_another():
    probs, M = pd.DataFrame(P, columns=GRADES), pd.DataFrame(COSTS, GRADES, GRADES)
    shuffled = M.iloc[SHUFFLE, ::-1]
    assert losses.min_cost_decision(probs, M.iloc[:, SHUFFLE]).tolist() == [1, 0, 1]
    with pytest.raises(ValueError, match="the number of an answer could mean either"):
        losses.min_cost_decision(probs, shuffled)
    assert losses.min_cost_decision(probs, M.assign(ask=0.45).iloc[SHUFFLE]).tolist() == [3, 0, 3]
    assert losses.regularized_minimizer(probs, shuffled, 1).equal(
        losses.regularized_minimizer(probs, COSTS, 1)
    )
    with pytest.raises(ValueError, match="does not say which class is which"):
        losses.min_cost_decision(probs.iloc[0], COSTS)


def test_a_crosstab_whose_axes_hold_different_classes_is_refused():
    counts = pd.crosstab(pd.Series([0, 1, 3]), pd.Series([0, 1, 2]))
    with pytest.raises(ValueError, match="Give both the same classes"):
        losses.label_given_truth(counts)


def test_a_crosstab_with_totals_or_with_predictions_in_its_rows_is_refused():
    truth, answer = pd.Series([0, 0, 1, 1], name="actual"), pd.Series([0, 1, 1, 1], name="y_pred")
    totals, transposed = pd.crosstab(truth, answer, margins=True), pd.crosstab(answer, truth)
    for counts, advice, mended in [
        (totals, r"counts.iloc\[:-1, :-1\]", totals.iloc[:-1, :-1]),
        (transposed, "counts.T", transposed.T),
    ]:
        with pytest.raises(ValueError, match=advice):
            losses.label_given_truth(counts)
        assert losses.label_given_truth(mended).tolist() == [[0.5, 0.5], [0, 1]]


def test_distances_are_not_taken_from_the_alphabetical_order_of_a_crosstab():
    truth, label = np.array(GRADES)[[0, 0, 1, 1, 2]], np.array(GRADES)[[0, 0, 0, 1, 2]]
    counts = pd.crosstab(truth, label)
    with pytest.raises(ValueError, match=r"counts.loc\[grades, grades\]"):
        losses.observer_cost_matrix(counts)
    expected = losses.observer_cost_matrix([[2, 0, 0], [1, 1, 0], [0, 0, 1]])
    graded = pd.crosstab(*(pd.Categorical(x, GRADES, ordered=True) for x in (truth, label)))
    for mended in (counts.loc[GRADES, GRADES].to_numpy(), counts.loc[GRADES, GRADES], graded):
        assert losses.observer_cost_matrix(mended).equal(expected)


@pytest.mark.parametrize("names", [range(3), GRADES])
def test_each_item_of_a_list_is_matched(names):
    M = pd.DataFrame(COSTS, names, names)
    assert (_checks.costs([M, M.iloc[SHUFFLE, ::-1]]).numpy() == COSTS).all()
    rows = [M.iloc[0], M.iloc[1, SHUFFLE], M.iloc[2, ::-1]]
    assert (_checks.matrix(rows).numpy() == COSTS).all()


def test_a_temperature_is_fitted_to_matching_rows():
    logits, labels = pd.DataFrame(np.log(P), list("abc")), pd.Series([1, 0, 1], list("abc"))
    expected = losses.fit_temperature(np.log(P), [1, 0, 1])
    assert losses.fit_temperature(logits.iloc[SHUFFLE, ::-1], labels) == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [2, 3, 10, 100, 1000])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_ordinary_probabilities_are_accepted_and_logits_are_not(n_classes, dtype):
    logits = 3 * torch.randn(200, n_classes, generator=torch.Generator().manual_seed(0))
    p = logits.softmax(1)
    rounded = [p.round(decimals=decimals) for decimals in (2, 3, 4)]
    for probs in [*rounded, logits.bfloat16().softmax(1), logits.half().softmax(1)]:
        _checks.probabilities(probs.to(dtype), "probs")
    for probs in [logits, logits.sigmoid(), logits.sigmoid().round(decimals=2), 0.9 * p, 0 * p]:
        with pytest.raises(ValueError, match="sum to 1"):
            _checks.probabilities(probs.to(dtype), "probs")
