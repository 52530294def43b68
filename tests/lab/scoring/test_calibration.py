import pickle

import numpy as np
import pytest

from losses import fit_temperature
from losses.lab._scoring.calibration import fit_calibration
from tests.lab.policy.drawn import drawn


@pytest.mark.parametrize("temperature", [0.2, 1.0, 2.5])
def test_the_temperature_is_recovered(temperature):
    found = fit_calibration(*drawn(20_000, temperature))
    assert found.temperature == pytest.approx(temperature, rel=0.03)
    assert found.biases == (0, 0, 0)


@pytest.mark.parametrize("n", [30, 3000])
def test_it_agrees_with_fit_temperature(n):
    labels, probs = drawn(n, 1.7)
    expected = fit_temperature(np.log(probs), labels)
    assert fit_calibration(labels, probs).temperature == pytest.approx(expected, rel=1e-5)


def test_biases_undo_class_weights():
    found = fit_calibration(*drawn(20_000, 1.5, (2, 0, -2)), biases=True)
    assert found.temperature == pytest.approx(1.5, rel=0.03)
    assert found.biases == pytest.approx((2, 0, -2), abs=0.08)


@pytest.mark.parametrize("biases", [False, True])
@pytest.mark.parametrize("stated", [0.6, 0.999, 1.0])
def test_rows_that_are_all_right_justify_only_so_much_confidence(stated, biases):
    labels = np.arange(20) % 2
    probs = np.where(np.eye(2)[labels], stated, 1 - stated)
    assert fit_calibration(labels, probs, biases=biases)(probs).max(1) == pytest.approx(41 / 42)


def test_exact_zeros_that_are_sometimes_wrong_become_the_rate_of_error():
    labels, probs = np.array([0] * 9 + [1]), np.array([[1.0, 0.0]] * 10)
    assert fit_calibration(labels, probs)(probs[0]) == pytest.approx([0.9, 0.1], abs=1e-5)


def test_a_class_that_the_rows_lack_stays_possible():
    labels, probs = drawn(300)
    labels, probs = labels[labels < 2], probs[labels < 2]
    expected_cases = fit_calibration(labels, probs, biases=True)(probs)[:, 2].sum()
    assert 0.1 < expected_cases < 2


def test_probabilities_that_say_nothing_are_left_alone():
    assert fit_calibration(np.array([0, 0, 1]), np.full((3, 2), 0.5)).temperature == 1


def test_it_pickles_and_takes_any_leading_axes():
    labels, probs = drawn(60)
    found = pickle.loads(pickle.dumps(fit_calibration(labels, probs, biases=True)))
    np.testing.assert_array_equal(found(probs.reshape(2, 30, 3)).reshape(60, 3), found(probs))
