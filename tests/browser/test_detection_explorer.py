"""DetectionExplorer's counts and gradients, against torch."""

import numpy as np
import pytest
import torch
from sklearn.metrics import average_precision_score

import losses
from tests.browser.examples import example
from tests.browser.probe import press, readout

MATHS = "maths/detection.js"


def stored(js, widget):
    """The last model's probabilities and the target, as the page reads them."""
    state = widget.get_state()
    probs = js(MATHS, "readProbabilities", state["logits"][-1][1])
    return probs, js(MATHS, "readMap", state["target"])


def test_one_byte_keeps_a_logit_to_within_two_percent(js):
    widget = example("DetectionExplorer")
    probs, target = stored(js, widget)
    logits = torch.tensor(probs, dtype=torch.float64).logit()
    assert target == widget.target.ravel().tolist()
    assert logits.numpy() == pytest.approx(widget.logits[2, 0].ravel(), rel=0.02, abs=0.02)


@pytest.mark.parametrize(("gamma", "alpha"), [(0, 0.5), (0.5, 0.9), (2, 0.25)])
def test_the_shares_of_the_gradient_are_those_of_autograd(js, gamma, alpha):
    probs, target = stored(js, example("DetectionExplorer"))
    shares = js(MATHS, "gradientShares", probs, target, gamma, alpha)
    logits, target = torch.tensor(probs).double().logit().requires_grad_(), torch.tensor(target)
    losses.binary_focal_loss(logits, target, alpha, gamma).backward()
    expected = logits.grad.abs() / logits.grad.abs().sum()
    background = expected[target == 0].sort(descending=True).values
    cut = -(-len(background) // 100)
    assert shares.pop("pixels") == pytest.approx(expected.tolist(), rel=1e-4)
    groups = {"lesions": expected[target == 1], "hard": background[:cut], "easy": background[cut:]}
    assert shares == pytest.approx({k: v.sum().item() for k, v in groups.items()}, rel=1e-4)


def test_average_precision_is_that_of_scikit_learn_with_ties_and_ignored_pixels(js):
    probs, target = stored(js, example("DetectionExplorer"))
    scored = np.array(target) >= 0
    expected = average_precision_score(np.array(target)[scored], np.array(probs)[scored])
    assert js(MATHS, "averagePrecision", probs, target) == pytest.approx(expected)


def test_gamma_and_the_bias_each_pick_their_detector(show):
    target = [[1, 1, 1, 0]]
    finds = {(2, 0): 3, (0, 0): 1, (2, -4.6): 2, (0, -4.6): 0}
    logits = {key: [[1] * n + [-1] * (4 - n)] for key, n in finds.items()}
    widget = show(example("DetectionExplorer", image=target, target=target, logits=logits))
    assert "finds 0 of 3" in readout(widget)
    widget.get_by_label("Starting bias").select_option(label="0")
    assert "cross-entropy from a bias of 0 finds 1 of 3" in readout(widget)
    press(widget, "The paper’s γ = 2")
    assert "finds 3 of 3" in readout(widget)
    widget.get_by_label("Starting bias").select_option(label="−4.6")
    assert "finds 2 of 3" in readout(widget)


def test_outlined_lesions_are_painted_and_not_hidden_by_marks(show):
    target = np.tile([1, 1, 0, 0], (100, 1))
    logits = {0: np.tile([2, -2, 2, -2], (100, 1))}
    widget = show(example("DetectionExplorer", image=target, target=target, logits=logits))
    assert "finds 100 of 200 lesion pixels, with 100 false alarms." in readout(widget)
    assert widget.locator(".lw-mark-found, .lw-mark-missed, .lw-mark-alarm").count() == 0
    first_row = "(it) => [...it.getContext('2d').getImageData(0, 0, 3, 1).data]"
    painted = np.reshape(widget.locator("canvas").first.evaluate(first_row), (3, 4))
    legend = [it.get_attribute("fill") for it in widget.locator(".lw-map-keys rect").all()]
    assert legend == [f"rgb({red},{green},{blue})" for red, green, blue, _ in painted]


def test_marks_lie_on_their_pixels_and_an_ignored_pixel_is_no_false_alarm(show):
    target = [[0, 1, -100, 0], [1, 0, 0, 0]]
    logits = {2: [[-5, 2, 2, -5], [-1, -5, -5, 1]]}
    widget = show(example("DetectionExplorer", image=target, target=target, logits=logits))
    assert "finds 1 of 2 lesion pixels, with 1 false alarm." in readout(widget)
    found = widget.locator(".lw-map .lw-mark-found")
    assert (found.get_attribute("cx"), found.get_attribute("cy")) == ("1", "0")
    press(widget, "Find half of the lesions")
    assert "threshold of 0.8," in readout(widget)
    assert "finds 1 of 2 lesion pixels, with 0 false alarms." in readout(widget)
