import re

import numpy as np
import pandas as pd
import pytest
import torch

import losses
from losses import lab
from losses.lab._reading.arguments import as_prior, settle_cases

WORDS = ["none", "mild", "severe"]
LABELS = [0, 1, 2, 1]
PROBS = np.array([[0.8, 0.1, 0.1], [0.1, 0.7, 0.2], [0.1, 0.3, 0.6], [0.2, 0.5, 0.3]])
M = np.array([[0, 1, 2], [4, 0, 1], [20, 6, 0.0]])
IDS = ["d", "a", "c", "b"]
NAMED = pd.Series(np.array(WORDS)[LABELS], IDS)


@pytest.mark.parametrize("pattern", ["{}", "prob_{}", "P({})", "{} probability"])
def test_rows_and_columns_are_matched_by_their_labels(pattern):
    probs = pd.DataFrame(PROBS, IDS, [pattern.format(word) for word in WORDS])
    costs = pd.DataFrame(M, WORDS, WORDS).iloc[[2, 0, 1], [1, 2, 0]]
    groups = pd.Series(["x", "x", "y", "z"], IDS).sort_index()
    shuffled = probs.sort_index().sort_index(axis=1)
    cases = settle_cases(NAMED, shuffled, costs, grades=WORDS, groups=groups)
    assert (cases.labels.tolist(), cases.groups.tolist()) == (LABELS, [0, 0, 1, 2])
    np.testing.assert_allclose(cases.probs, PROBS)
    np.testing.assert_equal(cases.costs, M)


def test_numbered_columns_name_the_grades():
    cases = settle_cases([1, 2, 2, 1], pd.DataFrame(PROBS[:, ::-1], columns=[3, 2, 1]))
    assert (cases.grades, cases.labels.tolist()) == ([1, 2, 3], [0, 1, 1, 0])
    np.testing.assert_allclose(cases.probs, PROBS)


class Frame:
    """What polars and Arrow have in common: named columns, and no index."""

    columns = ()

    def __init__(self, table):
        self.table, self.columns = table, list(table)

    def __getitem__(self, name):
        return self.table[name].tolist()


def test_a_frame_of_another_library_is_matched_by_name():
    probs = Frame(pd.DataFrame(PROBS, columns=WORDS).iloc[:, ::-1])
    labels = NAMED.set_axis([2, 0, 3, 1])  # a shuffled index, which the frame cannot contradict
    costs = Frame(pd.DataFrame(M, columns=WORDS).iloc[::-1, ::-1])
    cases = settle_cases(labels, probs, costs, grades=WORDS)
    np.testing.assert_allclose(cases.probs, PROBS)
    np.testing.assert_equal(cases.costs, M)


def test_a_name_may_hold_its_grades_number():
    probs = pd.DataFrame(PROBS[:, ::-1], columns=["3 stars", "2 stars", "1 star"])
    cases = settle_cases([1, 2, 3, 2], probs)
    assert (cases.grades, cases.labels.tolist()) == ([1, 2, 3], LABELS)
    np.testing.assert_allclose(cases.probs, PROBS)


def test_columns_that_name_no_grade_are_refused():
    probs = pd.DataFrame(PROBS, columns=WORDS).iloc[:, ::-1]
    with pytest.raises(ValueError, match=r"probs\[columns\].to_numpy\(\).*grades=columns"):
        settle_cases(LABELS, probs)
    np.testing.assert_allclose(settle_cases(LABELS, probs[WORDS].to_numpy()).probs, PROBS)
    np.testing.assert_allclose(settle_cases(LABELS, probs, grades=WORDS).probs, PROBS)


def test_a_crosstab_gives_no_order_to_the_grades():
    costs = pd.DataFrame(M, pd.Index(WORDS, name="truth"), pd.Index(WORDS, name="answer"))
    with pytest.raises(ValueError, match=r"by alphabet.*grades="):
        settle_cases(LABELS, PROBS, costs.sort_index())
    np.testing.assert_equal(settle_cases(LABELS, PROBS, costs.sort_index(), grades=WORDS).costs, M)


def test_confidence_in_the_answer_is_not_taken_for_a_risk():
    risks = np.linspace(0.02, 0.98, 40)
    answers, labels, sure = (risks > 0.5).astype(int), risks > 0.6, np.maximum(risks, 1 - risks)
    with pytest.raises(ValueError, match="confidence in its own answer") as error:
        settle_cases(labels, sure)
    lines = re.findall(r"pass (numpy.*?\))\.", str(error.value))
    for line, meant in zip(lines, (risks, sure), strict=True):
        probs = eval(line, {"numpy": np, "answers": answers, "probs": sure})
        np.testing.assert_allclose(settle_cases(labels, probs).probs[:, 1], meant)


def test_boolean_labels_give_boolean_grades():
    assert repr(settle_cases([True, False], [0.75, 0.5]).grades) == "[False, True]"


def test_an_ordered_categorical_needs_no_grades():
    cases = settle_cases(NAMED.astype(pd.CategoricalDtype(WORDS, ordered=True)), PROBS)
    assert (cases.grades, cases.labels.tolist()) == (WORDS, LABELS)


@pytest.mark.parametrize("kind", [pd.Series, pd.DataFrame])
@pytest.mark.parametrize("name", ["well", "p_well", "p0"])
def test_one_column_named_after_the_lower_grade_is_refused(name, kind):
    probs = kind(pd.Series([0.25, 0.5], name=name))
    with pytest.raises(ValueError, match=r"1 - probs\.to_numpy\(\)"):
        settle_cases([1, 0], probs, grades=["well", "ill"])
    cases = settle_cases([1, 0], 1 - probs.to_numpy(), grades=["well", "ill"])
    assert cases.probs.tolist() == [[0.25, 0.75], [0.5, 0.5]]


def test_unordered_classes_are_sorted_unless_the_columns_name_them():
    cases = settle_cases(NAMED, PROBS, ordered=False)
    assert cases.grades == sorted(WORDS) and cases.costs.tolist() == (1 - np.eye(3)).tolist()
    assert settle_cases(NAMED, pd.DataFrame(PROBS, IDS, WORDS), ordered=False).grades == WORDS
    assert settle_cases([10, 70, 20, 10], PROBS, ordered=False).grades == [10, 20, 70]


@pytest.mark.parametrize("grades", [None, ["well", "ill"], [False, True]])
@pytest.mark.parametrize("kind", [list, pd.Series, torch.tensor, pd.DataFrame])
def test_two_classes(kind, grades):
    cases = settle_cases(kind([True, False]), kind([0.75, 0.5]), grades=grades)
    assert (cases.labels.tolist(), cases.probs.tolist()) == ([1, 0], [[0.25, 0.75], [0.5, 0.5]])


def test_rounded_probabilities_sum_to_one():
    rounded = [[0.33, 0.33, 0.33], [0.34, 0.33, 0.34]]
    for probs in (rounded, torch.tensor(rounded).softmax(1).bfloat16()):
        np.testing.assert_allclose(settle_cases([0, 1], probs).probs.sum(1), 1)


def test_a_hair_over_one_is_rounding():
    assert settle_cases([0, 1], [0, 1 + 2**-52]).probs.tolist() == [[1, 0], [0, 1]]


def test_a_matrix_for_each_case():
    each = np.arange(1, 5)[:, None, None] * M
    for probs in (PROBS, None):
        np.testing.assert_equal(settle_cases(LABELS, probs, torch.tensor(each)).costs, each)


def test_without_probabilities_the_grades_reach_the_highest_seen():
    assert settle_cases([0, 2]).grades == [0, 1, 2]
    assert settle_cases([True, False], n_grades=2).labels.tolist() == [1, 0]
    assert settle_cases([0, 1], n_grades=4).grades == [0, 1, 2, 3]


def test_a_prior_is_matched_by_name():
    assert as_prior(NAMED.value_counts(), WORDS).tolist() == [1, 2, 1]


@pytest.mark.parametrize("kind", [np.array, np.ndarray.tolist, pd.DataFrame, torch.tensor, "file"])
def test_rewards_are_refused_with_advice_that_works(tmp_path, kind):
    np.savetxt(tmp_path / "rewards.csv", 20 - M, "%d", ",")
    rewards = tmp_path / "rewards.csv" if kind == "file" else kind(20 - M)
    with pytest.raises(ValueError, match="M cannot hold costs") as error:
        settle_cases(LABELS, PROBS, rewards)
    advice = re.search(r"weights, pass (\S+)\. ", str(error.value))[1]
    costs = eval(advice, {"M": rewards, "numpy": np, "lab": lab})
    np.testing.assert_equal(settle_cases(LABELS, PROBS, costs).costs, M - 20)


def test_a_confusion_matrix_is_refused_even_if_only_its_commonest_grade_is_mostly_right():
    counts = [[900, 20, 5], [40, 10, 3], [10, 8, 4]]
    with pytest.raises(ValueError, match="observer_cost_matrix"):
        settle_cases(LABELS, PROBS, counts)
    costs = losses.observer_cost_matrix(counts, conditional="label_given_truth", normalize=True)
    assert costs[1, 1] > costs[1, 0]  # one right answer may well cost more than a wrong one
    np.testing.assert_allclose(settle_cases(LABELS, PROBS, costs).costs, costs)


@pytest.mark.parametrize(
    ("labels", "probs", "options", "message"),
    [
        (NAMED, PROBS, {}, "grades="),
        (pd.Series(LABELS), pd.DataFrame(PROBS)[::-1], {}, "index"),
        (NAMED, pd.DataFrame(PROBS, list("wxyz")), {"grades": WORDS}, "index"),
        (NAMED, pd.DataFrame(PROBS, IDS, ["mild", "none", "bad"]), {"grades": WORDS}, "name"),
        (NAMED, PROBS[:, 0], {"grades": WORDS}, "3 grades"),
        (LABELS, np.log(PROBS), {}, "logits"),
        ([0, 1], [2.5, -1], {}, "logits"),
        (LABELS[1:], PROBS, {}, "3 labels"),
        (LABELS, PROBS, {"M": np.ones((3, 3, 3))}, r"\(4, 3, 3\)"),
    ],
)
def test_refuses(labels, probs, options, message):
    with pytest.raises(ValueError, match=message):
        settle_cases(labels, probs, **options)
