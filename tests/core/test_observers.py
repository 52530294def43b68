import numpy as np
import pytest
import torch
from torch.testing import assert_close

from losses import (
    KRAUSE_2018,
    distance_matrix,
    label_given_truth,
    observer_cost_matrix,
    truth_given_label,
)


def test_the_notebooks_blend():
    theirs = [
        [0.0030, 0.9986, 2.4983, 5.0000, 8.5000],
        [0.7680, 0.2520, 0.9800, 2.5000, 5.0000],
        [2.4236, 0.9896, 0.0903, 0.9965, 2.5000],
        [5.0000, 2.5000, 0.8700, 0.1400, 0.9900],
        [8.5000, 5.0000, 2.5000, 0.9688, 0.0313],
    ]
    ours = observer_cost_matrix(KRAUSE_2018, conditional="label_given_truth")
    assert_close(ours, torch.tensor(theirs), rtol=0, atol=5.1e-5)


def test_by_default_the_blend_excuses_what_the_label_leaves_possible():
    assert observer_cost_matrix(KRAUSE_2018, mix=1)[1, 0].item() == pytest.approx(1 - 4 / 69)


def test_the_two_conditionals_differ():
    assert label_given_truth(KRAUSE_2018)[1, 0].item() == pytest.approx(58 / 125)
    assert truth_given_label(KRAUSE_2018)[1, 0].item() == pytest.approx(4 / 69)


def test_a_prior_goes_through_bayes_rule():
    counts = [[90, 10], [2, 8]]
    expected = torch.tensor([[0.9 / 1.1, 0.2 / 1.1], [0.1 / 0.9, 0.8 / 0.9]])
    assert_close(truth_given_label(counts, [0.5, 0.5]), expected)
    assert_close(truth_given_label(counts, [100, 10]), truth_given_label(counts))


def test_the_options_of_the_blend():
    prior = [5, 4, 3, 2, 1]
    M = observer_cost_matrix(
        KRAUSE_2018, 1, 0.25, conditional="truth_given_label", prior=prior, normalize=True
    )
    assert_close(M, 0.75 * distance_matrix(5) + 0.25 * (1 - truth_given_label(KRAUSE_2018, prior)))


def test_distance_matrix():
    assert distance_matrix(3, 2, normalize=False).tolist() == [[0, 1, 4], [1, 0, 1], [4, 1, 0]]
    assert_close(distance_matrix(3, 0), 1 - torch.eye(3))
    assert distance_matrix(50, 1000).max() == 1
    with pytest.raises(ValueError, match="exp=1000"):
        distance_matrix(50, 1000, normalize=False)


def test_the_published_counts_cannot_be_altered():
    with pytest.raises(TypeError):
        KRAUSE_2018[0][0] = 0


def test_the_callers_counts_are_left_alone_and_set_the_type():
    counts = np.array(KRAUSE_2018, dtype=float)
    assert observer_cost_matrix(counts).dtype == torch.float64
    assert (counts == KRAUSE_2018).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: label_given_truth([[1, 2], [0, 0]]), "no case of true grade 1"),
        (lambda: truth_given_label([[1, 0], [2, 0]]), "no case labelled 1"),
        (lambda: truth_given_label([[1, 0], [2, 2]], [1, 0]), "with this prior"),
        (lambda: truth_given_label(KRAUSE_2018, [1, 1]), "prior is for 2 classes"),
        (lambda: label_given_truth([[1, -2], [0, 1]]), r"counts\[0, 1\] is -2"),
        (lambda: label_given_truth([[1, 2, 3], [4, 5, 6]]), "square"),
        (lambda: observer_cost_matrix(KRAUSE_2018, mix=1.5), "mix"),
        (lambda: observer_cost_matrix(KRAUSE_2018, conditional="rows"), "'truth_given_label'"),
        (
            lambda: observer_cost_matrix(KRAUSE_2018, conditional="label_given_truth", prior=[1]),
            "prior has no effect",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
