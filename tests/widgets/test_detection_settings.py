"""What DetectionExplorer takes and refuses."""

import numpy as np
import pytest
import torch

from losses.widgets import DetectionExplorer

GOOD = {"image": [[0.8, 0.7]], "target": [[0, 1]], "logits": {2: [[-3, 1]], 1: [[-6, -1]]}}


def test_it_takes_tensors_and_a_mask_and_starts_at_the_smallest_gamma():
    logits = {2: torch.ones(1, 2, requires_grad=True), 1: np.zeros((1, 2))}
    widget = DetectionExplorer(torch.rand(1, 2), torch.tensor([[False, True]]), logits)
    assert widget.gamma == 1
    assert list(widget.logits) == [1, 2]
    assert widget.target.tolist() == [[0, 1]]


def test_pairs_give_it_a_starting_bias_which_must_be_a_trained_one():
    logits = {(gamma, bias): [[0, 1]] for gamma in (2, 0) for bias in (0, -4.6)}
    widget = DetectionExplorer(**GOOD | {"logits": logits})
    assert (widget.gamma, widget.bias) == (0, -4.6)
    assert DetectionExplorer(**GOOD | {"logits": logits}, bias=0).bias == 0
    assert DetectionExplorer(**GOOD).bias is None
    for untrained in (-2, None):
        with pytest.raises(ValueError, match=r"bias must be one of .* \[-4.6, 0.0\]"):
            widget.bias = untrained


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image": np.zeros((1, 2, 3))}, "image must be a table"),
        ({"target": [[0], [1]]}, r"target is shaped \(2, 1\), but image is shaped \(1, 2\)"),
        ({"target": [[0, 255]]}, "only 0, 1 and -100, got 255"),
        ({"target": [[0, -100]]}, "at least one lesion"),
        ({"logits": [[0, 1]]}, "for one model pass"),
        ({"logits": {2: [[0, np.nan]]}}, r"logits\[2\] must be finite"),
        ({"logits": {"focal": [[0, 1]]}}, "each key of logits"),
        ({"gamma": 0}, r"one of the trained values \[1.0, 2.0\]"),
        ({"bias": -2}, "bias needs the keys of logits to be pairs"),
        ({"logits": {0: [[0, 1]], (2, 0): [[0, 1]]}}, "all gammas or all pairs"),
        ({"logits": {(0, -2): [[0, 1]], (2, 0): [[0, 1]]}}, r"lacks \(0.0, 0.0\)"),
        ({"logits": {(0, "low"): [[0, 1]]}}, "each bias in logits must be a number"),
        ({"threshold": 50}, "between 0 and 1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        DetectionExplorer(**GOOD | change)


def test_maps_too_large_for_a_notebook_are_refused():
    image = np.eye(200)
    with pytest.raises(ValueError, match="fewer gammas or a part of the image"):
        DetectionExplorer(image, image, dict.fromkeys(range(50), image))
