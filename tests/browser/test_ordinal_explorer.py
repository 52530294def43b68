"""OrdinalExplorer's targets, gradients and minimisers against the package's losses."""

import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from numpy.testing import assert_allclose

import losses
from losses.widgets import OrdinalExplorer
from tests.browser.probe import picture, press, readout

ETAS = [
    [0.5, 0.05, 0.05, 0.05, 0.35],
    [0.9, 0.1],
    [0, 0, 1, 0],
    [0.45, 0, 0.55],
    *np.random.default_rng(0).dirichlet(np.full(4, 0.5), 3).tolist(),
    np.random.default_rng(1).dirichlet(np.ones(8)).tolist(),
]


def squared(size):
    return losses.distance_matrix(size, 2, normalize=False).double()


def kappa_loss(z, y):
    """The case, in a batch with one clear case of each grade that is answered rightly."""
    clear = torch.eye(z.shape[1], dtype=z.dtype)
    batch = torch.cat([z, 50 * clear]), torch.cat([y, clear])
    return losses.weighted_kappa_loss(*batch, squared(len(clear)))


def mean_over_labels(loss):
    """The mean loss of hard labels drawn from ``q``, which is how a model meets them."""
    return lambda z, q: q[0] @ loss(z.expand(q.shape[1], -1), torch.arange(q.shape[1]))


LOSSES = {
    "ce": mean_over_labels(lambda z, y: F.cross_entropy(z, y, reduction="none")),
    "sord": mean_over_labels(lambda z, y: losses.sord_loss(z, y, squared(len(y)), "none")),
    "emd": mean_over_labels(losses.SquaredEMDLoss("none")),
    "corn": mean_over_labels(losses.CORNLoss("none")),
    "cdw": mean_over_labels(lambda z, y: losses.class_distance_weighted_loss(z, y, 2, "none")),
    "kappa": kappa_loss,
}


def logits_of(name, probs):
    z = torch.tensor(np.array([probs])).clamp_min(1e-14).log()
    if name == "corn":
        z = z.flip(1).logcumsumexp(1).flip(1)[:, 1:] - z[:, :-1]
    return z.requires_grad_()


def describe(js, name, eta, q=None, p=None):
    even = [1 / len(eta)] * len(eta)
    return js("maths/ordinal.js", "describeLoss", name, eta, q or eta, p or even)


@pytest.mark.parametrize("name", LOSSES)
def test_gradients(js, name):
    for eta in ETAS:
        p = np.random.default_rng(2).dirichlet(np.ones(len(eta))).tolist()
        for q in (eta, np.eye(len(eta))[1].tolist()):
            z = logits_of(name, p)
            LOSSES[name](z, torch.tensor([q], dtype=z.dtype)).backward()
            assert_allclose(describe(js, name, eta, q, p)["gradient"], z.grad[0], atol=1e-9)


@pytest.mark.parametrize("name", ["ce", "sord", "emd", "corn", "cdw"])
def test_no_step_towards_any_grade_improves_on_the_minimiser(js, name):
    """Each of these is convex in the probabilities, so a local minimum is the minimum."""
    for eta in ETAS:
        found, q = np.array(describe(js, name, eta)["minimizer"], float), torch.tensor([eta])
        assert found.min() >= 0 and found.sum() == pytest.approx(1)
        tries = [found, *(0.9999 * found + 0.0001 * np.eye(len(eta)))]
        least, *others = (LOSSES[name](logits_of(name, p), q.double()).item() for p in tries)
        assert least <= min(others) + 1e-10


@pytest.mark.parametrize("eta", ETAS[:-1], ids=str)
def test_the_kappa_minimiser_is_the_best_of_all_answers_to_the_batch(js, eta):
    """A ratio of linear functions is least at a corner, where each case has one answer."""
    size = len(eta)
    targets = torch.cat([torch.tensor([eta]).double(), torch.eye(size)])
    corners = torch.tensor(list(itertools.product(range(size), repeat=size + 1)))
    logits = 50 * torch.eye(size).double()[corners]
    values = torch.vmap(lambda z: losses.weighted_kappa_loss(z, targets, squared(size)))(logits)
    best = corners[values.argmin(), 0]
    assert describe(js, "kappa", eta)["minimizer"] == np.eye(size)[best].tolist()


def test_the_targets_of_one_label(js):
    label = [0, 1, 0, 0]
    assert describe(js, "emd", label)["target"] == [0, 1, 1]  # "this grade or lower?"
    assert_allclose(describe(js, "corn", label)["target"], [1, 0, np.nan])
    assert_allclose(describe(js, "sord", label)["target"], (-squared(4)[1]).softmax(0))


def test_the_presets_show_what_the_chapter_says(show):
    widget = show(OrdinalExplorer())
    assert readout(widget).startswith("Cross-entropy, EMD and CORN report the truth.")
    assert "no gradient" not in readout(widget)
    shares = widget.get_by_role("img", name="EMD, target").locator(".lw-share")
    assert shares.all_text_contents() == ["50", "55", "60", "65"]
    for preset, still in [
        ("Sure and wrong", "EMD and the kappa loss"),
        ("Starting at the truth", "cross-entropy, EMD and CORN"),
    ]:
        press(widget, preset)
        picture(widget)
        assert readout(widget).endswith(f"There is almost no gradient from {still}.")


def test_a_label_beyond_the_grades_is_refused():
    with pytest.raises(ValueError, match="label must be below the number of classes, 2"):
        OrdinalExplorer(eta=[0.5, 0.5], label=2)
