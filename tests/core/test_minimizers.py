"""The minimisers against an optimiser run on the real losses, and their inverses."""

from functools import partial

import numpy as np
import pytest
import torch
from scipy.optimize import minimize
from torch.testing import assert_close

import losses
from losses import (
    distance_matrix,
    focal_minimizer,
    recover_from_focal,
    recover_from_regularized,
    regularized_minimizer,
)
from tests.core.family import ALPHA, C, M, run

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

TRUTHS = pytest.mark.parametrize(
    "eta",
    [[0.6, 0.25, 0.1, 0.05], [0.7, 0, 0, 0.3], [0.5, 0, 0.45, 0.05], [0, 0, 1, 0], [0.25] * 4],
    ids=str,
)
FOUR = pytest.mark.parametrize(
    "function",
    [
        partial(focal_minimizer, gamma=2),
        partial(recover_from_focal, gamma=2),
        partial(regularized_minimizer, M=M, lambd=0.01),
        partial(recover_from_regularized, M=M, lambd=0.01),
    ],
    ids=lambda function: function.func.__name__,
)


def optimum(criterion, eta):
    """Minimise the loss on hard labels, weighted by how often each occurs."""

    def risk(logits, _):
        return (criterion(logits.expand(C, C), torch.arange(C)) * eta).sum().add(1e-300).log()

    def objective(z):
        return [part.numpy() for part in run(risk, torch.tensor(z), None)]

    options = {"gtol": 1e-12, "ftol": 0, "maxiter": 300}
    found = minimize(objective, np.zeros(C), jac=True, bounds=[(-20, 20)] * C, options=options)
    return torch.tensor(found.x).softmax(0)


def truths(n_classes, spread):
    generator = torch.Generator().manual_seed(0)
    logits = spread * torch.randn(300, n_classes, generator=generator, dtype=torch.float64)
    logits[::3, 0] = logits[1::3, n_classes // 2] = -torch.inf
    return logits.softmax(1)


@TRUTHS
@pytest.mark.parametrize("gamma", [0, 0.3, 2, 8])
def test_focal_minimizer_against_an_optimiser(eta, gamma):
    eta = torch.tensor(eta, dtype=torch.float64)
    found = optimum(losses.FocalLoss(gamma=gamma, reduction="none"), eta)
    assert_close(focal_minimizer(eta, gamma), found, rtol=0, atol=1e-5)


def test_class_weights_shift_the_truth():
    eta = torch.tensor([0.6, 0.25, 0.1, 0.05], dtype=torch.float64)
    shifted = losses.adjust_prior(eta, [1] * C, ALPHA)
    found = optimum(losses.FocalLoss(ALPHA, 2, "none"), eta)
    assert_close(focal_minimizer(shifted, 2), found, rtol=0, atol=1e-5)


@TRUTHS
@pytest.mark.parametrize("lambd", [0, 0.5, 10])
@pytest.mark.parametrize("costs", [M, distance_matrix(C, 3).triu() * 3 + distance_matrix(C, 2)])
def test_regularized_minimizer_against_an_optimiser(eta, lambd, costs):
    eta = torch.tensor(eta, dtype=torch.float64)
    criterion = losses.CostSensitiveRegularizedLoss(C, reduction="none", lambd=lambd, M=costs)
    assert_close(
        regularized_minimizer(eta, costs, lambd), optimum(criterion, eta), rtol=0, atol=1e-5
    )


def test_the_books_figures():
    p = regularized_minimizer([0.5, 0.05, 0.05, 0.05, 0.35], distance_matrix(5, 2), 10)
    assert p.tolist() == pytest.approx([0.2685, 0.1379, 0.4446, 0.0449, 0.1041], abs=5e-5)
    assert focal_minimizer([0.9, 0.1], 2)[0].item() == pytest.approx(0.694, abs=5e-4)


@pytest.mark.parametrize("middle", [0, 1e-300, 1e-12])
def test_a_class_that_never_occurs_can_take_most_of_the_probability(middle):
    # The ends cost 1/2 and the middle 1/4, so each end gets 0.5 / (10 * (1/2 - 1/4)).
    p = regularized_minimizer([0.5, middle, 0.5], distance_matrix(3, 2), 10)
    assert p.tolist() == pytest.approx([0.2, 0.6, 0.2])


def test_a_huge_lambda_gives_the_least_cost_decision():
    eta = truths(C, 1)
    corner = torch.eye(C, dtype=torch.float64)[losses.min_cost_decision(eta, M)]
    assert_close(regularized_minimizer(eta, M, 1e12), corner)


@pytest.mark.parametrize("n_classes", [2, 5, 30])
@pytest.mark.parametrize("spread", [1, 5, 100])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_round_trips(n_classes, spread, dtype):
    eta = truths(n_classes, spread).to(dtype)
    close = partial(assert_close, rtol=0, atol=1e-4 if dtype == torch.float32 else 1e-10)
    for gamma in (0, 0.01, 2, 100):
        close(recover_from_focal(focal_minimizer(eta, gamma), gamma), eta)
    costs = 10 * torch.rand(n_classes, n_classes, generator=torch.Generator().manual_seed(0))
    for lambd in (0, 1, 100):
        close(recover_from_regularized(regularized_minimizer(eta, costs, lambd), costs, lambd), eta)


@pytest.mark.parametrize("impossible", [[0.49, 0.02, 0.49], [0.5, 0, 0.5]])
def test_impossible_predictions_are_refused_unless_clipped(impossible):
    costs = distance_matrix(3, 2)
    eta = torch.tensor([[0.2, 0.3, 0.5]] * 3)
    probs = torch.cat([regularized_minimizer(eta, costs, 10), torch.tensor([impossible])])
    with pytest.raises(ValueError, match=r"^25% of rows \(1 of 4\).*clip=True"):
        recover_from_regularized(probs, costs, 10)
    recovered = recover_from_regularized(probs, costs, 10, clip=True)
    assert_close(recovered, torch.cat([eta, torch.tensor([[0.5, 0, 0.5]])]))


def test_a_prediction_with_no_single_inverse():
    arguments = [0.5, 0.5], [[1, 0], [0, 1]], 2  # here it pays to be wrong
    with pytest.raises(ValueError, match=r"^100% of rows"):
        recover_from_regularized(*arguments)
    assert recover_from_regularized(*arguments, clip=True).tolist() == [0.5, 0.5]


@FOUR
def test_leading_axes_and_types(function):
    rows = torch.rand(6, C, generator=torch.Generator().manual_seed(0)).softmax(1)
    result = function(rows)
    assert_close(function(rows.view(2, 3, C)), result.view(2, 3, C))
    assert_close(function(rows[0].tolist()), result[0])
    assert_close(function(rows.double().numpy()), result.double(), rtol=0, atol=1e-6)
    assert_close(function(rows.half()), result, rtol=0, atol=2e-3)
    assert function(rows[:0]).shape == (0, C)
    assert not function(rows.requires_grad_()).requires_grad


@FOUR
@pytest.mark.parametrize("bad", [[2, 1, 0, 0], [1.5, -0.5, 0, 0], [float("nan")] * C, [0] * C, 1.0])
def test_what_is_not_a_probability_vector_is_refused(function, bad):
    with pytest.raises(ValueError, match=r"eta|probs"):
        function(bad)


def test_bad_settings():
    with pytest.raises(ValueError, match="gamma"):
        focal_minimizer([0.5, 0.5], -1)
    with pytest.raises(ValueError, match="lambd"):
        regularized_minimizer([0.25] * C, M, -1)
    with pytest.raises(ValueError, match="M is for 4 classes, but there are 2"):
        recover_from_regularized([0.5, 0.5], M, 1)
