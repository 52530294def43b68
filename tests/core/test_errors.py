"""Bad input is refused with a message that names the argument, what came and what would do."""

import math

import pytest
import torch

import losses
from tests.core.family import FAMILY, KAPPA, C, M, all_losses, each, multiclass_losses


@multiclass_losses
@pytest.mark.parametrize("label", [-1, C, 255])
def test_label_out_of_range(loss, label):
    with pytest.raises(IndexError, match=rf"target holds the label {label}, .* 0 to {C - 1}"):
        loss()(loss.inputs(3)[0], torch.tensor([-100, label, 0]))


@all_losses
@pytest.mark.parametrize("shape", [(), (1,), (1, 6), (6, 2), (6, 1, 1), (5,)])
def test_nothing_broadcasts(loss, shape):
    logits = loss.inputs(6)[0]
    with pytest.raises(ValueError, match="shape") as caught:
        loss()(logits, torch.zeros(shape, dtype=torch.long))
    assert str(shape) in str(caught.value)
    assert str(tuple(logits.shape)) in str(caught.value)


@multiclass_losses
@pytest.mark.parametrize(
    ("target", "message"),
    [
        (torch.tensor([0.0, 1.0]), r"target\.long\(\)"),
        (torch.eye(C, dtype=torch.long)[:2], "one-hot targets must be floating point"),
        (torch.ones(2, C), r"sum of target\[0\] is 4.*BinaryFocalLoss"),
        (torch.tensor([[2.0, -1, 0, 0]] * 2), r"target\[0, 1\] is -1"),
        (torch.full((2, C), math.nan), "is nan"),
    ],
)
def test_a_target_that_is_neither_labels_nor_probabilities(loss, target, message):
    with pytest.raises(ValueError, match=message):
        loss()(loss.inputs(2)[0], target)


@all_losses
def test_wrong_types_and_devices(loss):
    logits, labels = loss.inputs(dtype=torch.float64)
    with pytest.raises(TypeError, match=r"the order is \(logits, target\)"):
        loss()(labels, logits)
    with pytest.raises(TypeError, match="logits must be a tensor, got ndarray"):
        loss()(logits.numpy(), labels)
    with pytest.raises(TypeError, match="target must be a tensor, got list"):
        loss()(logits, labels.tolist())
    with pytest.raises(ValueError, match="on meta and target is on cpu"):
        loss()(logits.to("meta"), labels)


@each(FAMILY | {"kappa": KAPPA}, but=["focal", "cross-entropy", "emd", "corn"])
def test_settings_for_another_number_of_classes(loss):
    with pytest.raises(ValueError, match="for 4 classes, but there are 3 classes in the logits"):
        loss()(torch.zeros(2, 3), torch.tensor([0, 1]))


@pytest.mark.parametrize("shape", [(3,), (3, 1)])
def test_one_logit_points_to_the_binary_loss(shape):
    with pytest.raises(ValueError, match="BinaryFocalLoss"):
        losses.focal_loss(torch.zeros(shape), torch.zeros(3, dtype=torch.long))


@pytest.mark.parametrize(
    ("name", "setting", "error", "message"),
    [
        ("focal", {"alpha": 0.25}, ValueError, "one weight per class.*0.25.*BinaryFocalLoss"),
        ("focal", {"alpha": torch.tensor([0.25])}, ValueError, "BinaryFocalLoss"),
        ("focal", {"alpha": [1, -2, 3, 4]}, ValueError, r"alpha\[1\] is -2"),
        ("focal", {"alpha": [1, 2, math.inf, 4]}, ValueError, r"alpha\[2\] is inf"),
        ("focal", {"alpha": M}, ValueError, r"alpha .* shape \(4, 4\)"),
        ("focal", {"alpha": "balanced"}, TypeError, "alpha .*'balanced'"),
        ("focal", {"alpha": {0: 1, 1: 2}}, TypeError, "alpha must be a tensor, an array or a list"),
        ("focal", {"gamma": -1}, ValueError, "gamma .* at least 0, got -1"),
        ("focal", {"gamma": math.inf}, ValueError, "gamma .* finite"),
        ("focal", {"gamma": "2"}, TypeError, "gamma .*'2'"),
        ("focal", {"label_smoothing": 2}, ValueError, "label_smoothing .* at most 1"),
        ("focal", {"ignore_index": None}, TypeError, "ignore_index must be an integer"),
        ("cost", {"reduction": "weighted_mean"}, ValueError, "'none', 'sum', 'mean', got"),
        ("cost", {"normalization": "none"}, ValueError, "'softmax', 'sigmoid', None, got 'none'"),
        ("cost", {"M": M[:3]}, ValueError, r"M must be a square .* \(3, 4\)"),
        ("cost", {"M": [[0, 1], [1]]}, TypeError, "M .* rows of equal length"),
        ("cost", {"M": [[math.nan] * C] * C}, ValueError, r"M\[0, 0\] is nan"),
        ("cost", {"M": None, "exp": -1}, ValueError, "exp .* at least 0"),
        ("regularized-ce", {"lambd": -1}, ValueError, "lambd"),
        ("regularized-ce", {"base_loss": "hinge"}, ValueError, "'ce', 'ls', 'gls', 'focal_loss'"),
        ("regularized-ce", {"base_loss": losses.FocalLoss}, TypeError, r"use FocalLoss\(\)"),
        ("gaussian", {"std": 0}, ValueError, "std .* above 0"),
        ("logit-adjusted", {"tau": -1}, ValueError, "tau"),
        ("forward", {"T": M}, ValueError, r"sum of T\[0\] is 7.1.*label_given_truth"),
        ("kappa", {"M": -torch.eye(C)}, ValueError, r"M\[0, 0\] is -1"),
    ],
)
def test_bad_settings_in_both_forms(name, setting, error, message):
    loss = FAMILY.get(name, KAPPA)
    with pytest.raises(error, match=message):
        loss(**setting)
    with pytest.raises(error, match=message):
        loss.function(*loss.inputs(), **loss.settings | setting)


@pytest.mark.parametrize(
    ("n_classes", "error"), [(1, ValueError), (3.0, TypeError), (M, TypeError)]
)
def test_bad_number_of_classes(n_classes, error):
    for make in (
        losses.CostSensitiveLoss,
        losses.GaussianLabelSmoothingLoss,
        losses.distance_matrix,
    ):
        with pytest.raises(error, match="n_classes"):
            make(n_classes)


@multiclass_losses
@pytest.mark.parametrize("dtype", [torch.long, torch.float32])
def test_classes_on_the_last_axis_are_told_where_to_go(loss, dtype):
    logits, labels = loss.inputs(2, 7)
    with pytest.raises(ValueError, match=r"classes go on axis 1.*logits.movedim\(-1, 1\)"):
        loss()(logits.movedim(1, -1), labels.to(dtype))


@multiclass_losses
def test_a_bad_soft_target_that_cannot_be_read_makes_the_loss_nan(loss, monkeypatch):
    monkeypatch.setattr("losses._checks.peek", lambda tensor, read: None)  # as on a GPU
    targets = torch.tensor([[0.33, 0.33, 0.33, 0], [1, 1, 0, 0], [1.5, -0.5, 0, 0]])
    found = [loss()(torch.zeros(1, loss.width), target[None]) for target in targets]
    assert torch.stack(found).isnan().tolist() == [False, True, True]


def test_so_do_logits_given_as_probabilities(monkeypatch):
    monkeypatch.setattr("losses._checks.peek", lambda tensor, read: None)
    given, labels = torch.tensor([[0.2, 0.8], [2.0, -1.0]]), torch.tensor([0, 1])
    found = losses.cost_sensitive_loss(given, labels, normalization=None, reduction="none")
    assert found.isnan().tolist() == [False, True]
