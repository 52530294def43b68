import numpy as np
import pytest
import torch
from torch.testing import assert_close

import losses
from losses import adjust_prior, min_cost_decision
from tests.core.family import PRIOR, C, M

PROBS = np.random.default_rng(0).dirichlet(np.ones(C), (7, 30))


def test_the_decision_has_the_least_expected_cost():
    expected = [
        min(range(C), key=lambda j: sum(p[y] * M[y][j] for y in range(C)))
        for p in PROBS.reshape(-1, C)
    ]
    assert_close(min_cost_decision(PROBS, M), torch.tensor(expected).view(7, 30))
    assert min_cost_decision(PROBS[0, 0].tolist(), M).tolist() == expected[0]


def test_equal_costs_give_the_most_probable_class():
    assert_close(min_cost_decision(PROBS, 1 - np.eye(C)), torch.tensor(PROBS.argmax(-1)))


def test_autocast_does_not_blur_a_close_call():
    with torch.autocast("cpu", torch.bfloat16):
        assert min_cost_decision(torch.tensor([0.4999, 0.5001]), [[0, 1], [1, 0]]) == 1


def test_no_rows():
    assert min_cost_decision(torch.zeros(0, C), M).shape == (0,)


def test_adjust_prior_is_bayes_rule():
    likelihood, new = PROBS, np.array([1, 2, 3, 0])

    def posterior(prior):
        return likelihood * prior / (likelihood * prior).sum(-1, keepdims=True)

    assert_close(adjust_prior(posterior(np.array(PRIOR)), PRIOR, new), torch.tensor(posterior(new)))


def test_logit_adjustment_is_least_at_the_balanced_probabilities():
    eta = torch.tensor(PROBS[0])
    logits = adjust_prior(eta, PRIOR, [1] * C).log().requires_grad_()
    losses.logit_adjusted_loss(logits, eta, PRIOR).backward()
    assert logits.grad.abs().max() < 1e-14


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: min_cost_decision([2.0, -1.0, 0, 0], M), "take softmax"),
        (lambda: min_cost_decision([0.5, 0.5], M), r"each of the 2 classes.*got \(4, 4\)"),
        (lambda: adjust_prior([0.5, 0.6], [1, 1], [1, 1]), "sum of probs is 1.1"),
        (lambda: adjust_prior([0.5, 0.5], [1, 0], [1, 1]), r"train_prior\[1\] is 0"),
        (lambda: adjust_prior([0.5, 0.5], [1, 1], [1, 1, 1]), "new_prior is for 3 classes"),
        (lambda: adjust_prior([1.0, 0.0], [1, 1], [0, 1]), "new_prior above 0"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_actions_and_a_matrix_for_each_case():
    generator = torch.Generator().manual_seed(0)
    probs = torch.randn(4, 3, 3, generator=generator).softmax(-1)
    M = torch.rand(4, 3, 3, 5, generator=generator)
    expected = torch.einsum("ntc,ntca->nta", probs, M).argmin(-1)
    assert torch.equal(losses.min_cost_decision(probs, M), expected)
    assert torch.equal(losses.min_cost_decision(probs, M[0, 0]), (probs @ M[0, 0]).argmin(-1))
    for wrong in (M[0], M[0, 0].T, M[0, 0, 0]):  # the first would broadcast along the wrong axis
        with pytest.raises(ValueError, match=r"\(3, A\) for A answers, or \(4, 3, 3, A\)"):
            losses.min_cost_decision(probs, wrong)


@pytest.mark.parametrize("truth", [0.02, 0.7, 3, 500])
def test_the_fitted_temperature_has_the_least_log_loss(truth):
    generator = torch.Generator().manual_seed(0)
    logits = 2 * torch.randn(2000, 4, generator=generator, dtype=torch.float64)
    logits[:100, 3] = -torch.inf
    labels = logits.softmax(1).multinomial(1, generator=generator)[:, 0]
    T = losses.fit_temperature(truth * logits, labels)
    assert pytest.approx(truth, rel=0.1) == T
    below, at, above = (
        torch.nn.functional.cross_entropy(truth * logits / (T * factor), labels)
        for factor in (0.99999, 1, 1.00001)
    )
    assert at < min(below, above)
    pixels = (truth * logits).view(20, 100, 4).transpose(1, 2)
    assert losses.fit_temperature(pixels, labels.view(20, 100).numpy()) == pytest.approx(T)


def test_a_temperature_that_cannot_be_fitted_says_why():
    logits = [[2.0, 0.0], [0.0, 2.0]]
    with pytest.raises(ValueError, match="every case is right"):
        losses.fit_temperature(logits, [False, True])
    with pytest.raises(ValueError, match="no better than chance"):
        losses.fit_temperature(logits, [1, 0])
    with pytest.raises(ValueError, match="nothing to fit"):
        losses.fit_temperature(logits, [-100, -100])
    with pytest.raises(ValueError, match="a label of probability 0"):
        losses.fit_temperature([[0, -torch.inf]], [1])
    with pytest.raises(ValueError, match=r"labels\[1\] is 2"):
        losses.fit_temperature(logits, [0, 2])


SURE, RIGHT = np.array([[0.9, 0.1]] * 4), [0, 0, 0, 1]  # 9 to 1 on, where 3 to 1 is right: T = 2


@pytest.mark.parametrize(("scale", "advice"), [(1e-6, "multiply"), (1e6, "divide")])
def test_logits_of_an_extreme_scale_fit_once_rescaled(scale, advice):
    with pytest.raises(ValueError, match=f"{advice} them by 10,000"):
        losses.fit_temperature(scale * np.log(SURE), RIGHT)
    scale *= 1e4 if advice == "multiply" else 1e-4
    assert losses.fit_temperature(scale * np.log(SURE), RIGHT) == pytest.approx(2 * scale)


@pytest.mark.parametrize("probs", [SURE, 100 * SURE, SURE.astype("f2"), [[0, 0.1]] * 4])
def test_probabilities_are_not_taken_for_logits(probs):
    with pytest.raises(ValueError, match=r"Pass their logarithm.*logits - 1"):
        losses.fit_temperature(probs, RIGHT)


def test_either_way_past_that_refusal_fits():
    assert losses.fit_temperature(np.log(SURE), RIGHT) == pytest.approx(2)
    assert losses.fit_temperature(SURE - 1, RIGHT) == pytest.approx(0.8 / np.log(3))
    similarities = [[0.3, 0.2]] * 4  # from 0 to 1, but no probabilities
    assert losses.fit_temperature(similarities, RIGHT) == pytest.approx(0.1 / np.log(3))


@pytest.mark.parametrize("ignored", [{}, {"ignore_index": 255}])
def test_ignored_labels_do_not_move_the_temperature(ignored):
    logits = np.vstack([[np.nan, 0], np.log(SURE), [0, 50]])
    void = ignored.get("ignore_index", -100)
    labels = np.array([void, *RIGHT, void])
    assert losses.fit_temperature(logits, labels, **ignored) == pytest.approx(2)
    pixels = logits.reshape(2, 3, 2).transpose(0, 2, 1)
    assert losses.fit_temperature(pixels, labels.reshape(2, 3), **ignored) == pytest.approx(2)


@pytest.mark.parametrize("p", [1 + 2**-52, 1.00001, -1e-9])
def test_a_probability_a_hair_out_of_range_is_rounding(p):
    probs, exact = torch.tensor([[1 - p, p]], dtype=torch.float64), round(p)
    assert min_cost_decision(probs, [[0, 1], [1, 0]]).tolist() == [exact]
    assert losses.focal_minimizer(probs, 2).tolist() == [[1 - exact, exact]]
    z, label = torch.tensor([[0.3, 1.0]]), torch.tensor([exact])
    close = {"rtol": 0, "atol": 1e-3, "check_dtype": False}
    assert_close(losses.focal_loss(z, probs), losses.focal_loss(z, label), **close)
    assert_close(*(losses.binary_focal_loss(z, q) for q in (probs, probs.round())), **close)
    loss = losses.cost_sensitive_regularized_loss(probs, label, normalization=None)
    assert_close(loss, torch.tensor(0), **close)
    with pytest.raises(ValueError, match="at least 0"):
        min_cost_decision([-0.02, 1.02], [[0, 1], [1, 0]])
