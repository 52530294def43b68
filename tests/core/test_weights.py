import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.utils.class_weight import compute_class_weight

from losses import compute_class_weights, effective_number_weights

both = pytest.mark.parametrize("weigh", [compute_class_weights, effective_number_weights])


def labels(*counts):
    return np.repeat(np.arange(len(counts)), counts)


def test_the_worked_example(capsys):
    weights = compute_class_weights(labels(100, 200, 150, 300, 180, 80, 120))
    expected = [2.9057, 0.8071, 1.0762, 0.5381, 0.8968, 3.6321, 2.4214]
    assert weights.tolist() == pytest.approx(expected, abs=5e-5)
    assert weights.dtype == torch.float32
    assert capsys.readouterr().out == ""


def test_the_boost_is_a_cliff():
    weights = compute_class_weights(labels(99, 100, 101))
    assert weights.tolist() == pytest.approx([1.8 * 100 / 99, 1, 100 / 101])


def test_the_median_of_an_even_number_of_classes_lies_between_two():
    assert compute_class_weights(labels(30, 10)).tolist() == pytest.approx([2 / 3, 2 * 1.8])


def test_no_boost_is_scikit_learns_balanced():
    y = labels(50, 7, 20)
    expected = compute_class_weight("balanced", classes=np.arange(3), y=y)
    assert compute_class_weights(y, minority_boost=1).tolist() == pytest.approx(expected)


def test_an_absent_class_gets_zero_and_moves_no_other():
    with pytest.warns(UserWarning, match="class 1, 4"):
        weights = compute_class_weights(labels(10, 0, 20, 40), num_classes=5)
    a, b, c = compute_class_weights(labels(10, 20, 40)).tolist()
    assert weights.tolist() == [a, 0, b, c, 0]


def test_verbose(capsys):
    compute_class_weights(labels(3, 1), verbose=True)
    assert "class 1: 1 examples, weight 3.6000" in capsys.readouterr().out


@pytest.mark.parametrize("beta", [0, 0.9, 0.9999])
def test_effective_number(beta):
    effective = np.array([sum(beta**k for k in range(count)) for count in (500, 40, 3)])
    weights = effective_number_weights(labels(500, 40, 3), beta=beta)
    assert weights.tolist() == pytest.approx(3 / effective / (1 / effective).sum())


def test_effective_number_with_an_absent_class():
    with pytest.warns(UserWarning, match="class 2"):
        assert effective_number_weights([0, 1], 3).tolist() == [1.5, 1.5, 0]


@both
def test_labels_in_any_container(weigh):
    y = labels(4, 2)
    for form in (y.tolist(), y.astype(float), y.astype(bool), torch.tensor(y).byte().view(2, 3)):
        assert torch.equal(weigh(form), weigh(y))


@both
@pytest.mark.parametrize(
    ("targets", "num_classes", "error", "message"),
    [
        ([], None, ValueError, "empty"),
        ([0, 1.5], None, ValueError, r"targets\[1\] is 1.5"),
        ([0, float("nan")], None, ValueError, r"targets\[1\] is nan"),
        ([0, -100], None, IndexError, "label -100"),
        ([0, 3], 3, IndexError, "label 3"),
        ([0, 10**12], None, IndexError, "label 1000000000000"),
        (["mild", "severe"], None, TypeError, "targets"),
    ],
)
def test_bad_labels(weigh, targets, num_classes, error, message):
    with pytest.raises(error, match=message):
        weigh(targets, num_classes)


def test_bad_settings():
    with pytest.raises(ValueError, match="beta"):
        effective_number_weights([0, 1], beta=1)
    with pytest.raises(ValueError, match="minority_boost"):
        compute_class_weights([0, 1], minority_boost=0)


@both
@pytest.mark.parametrize("counts", [(9, 1), (2, 7, 4)])
def test_one_hot_rows_give_the_weights_of_their_labels(weigh, counts):
    y = labels(*counts)
    one_hot = np.eye(len(counts))[y]
    forms = one_hot, one_hot.astype(bool), torch.tensor(one_hot), pd.get_dummies(y).iloc[:, ::-1]
    for form in forms:
        assert torch.equal(weigh(form), weigh(y))
        assert torch.equal(weigh(form, len(counts)), weigh(y))
    with pytest.raises(ValueError, match="must agree"):
        weigh(one_hot, 4)


@both
@pytest.mark.parametrize("axis", [1, -1])
def test_one_hot_masks_are_refused_with_advice_that_works(weigh, axis):
    masks = labels(30, 8, 2).reshape(2, 4, 5)
    one_hot = np.moveaxis(np.eye(3)[masks], -1, axis)
    with pytest.raises(ValueError, match=rf"targets.argmax\({axis}\)"):
        weigh(one_hot)
    assert torch.equal(weigh(one_hot.argmax(axis)), weigh(masks))


@both
def test_several_labels_a_row_are_refused_and_binary_masks_are_not(weigh):
    several = np.array([[1, 1, 0], [0, 0, 0], [1, 0, 0], [1, 0, 0]])
    for arguments in [(several, 3), (pd.DataFrame(several),), (several[1:],)]:
        with pytest.raises(ValueError, match="in one dimension"):
            weigh(*arguments)
    assert torch.equal(weigh(several.ravel()), weigh(labels(8, 4)))
    masks = np.random.default_rng(0).random((4, 1, 16, 16)) < 0.02
    for form in (masks, masks[:, 0], masks[0, 0], masks.reshape(-1, 1)):
        assert torch.equal(weigh(form), weigh(form.ravel()))
