"""One instance of every widget, for the tests and benchmarks that cover them all."""

import numpy as np

import losses.widgets

NAMES = losses.widgets.__all__


def example(name, **settings):
    if name == "DecisionExplorer":
        settings = _predictions() | settings
    if name == "DetectionExplorer":
        settings = _maps() | settings
    return getattr(losses.widgets, name)(**settings)


def _predictions():
    rng = np.random.default_rng(0)
    probs = rng.dirichlet([2, 1, 0.7], 300)
    return {
        "labels": [rng.choice(3, p=row) for row in probs],
        "probs": {0: probs, 10: (probs + np.eye(3)[1] / 4) / 1.25},
        "referral_grade": 2,
        "prior": probs.mean(0),
    }


def _maps():
    rng = np.random.default_rng(0)
    target = rng.choice([0, 1, -100], (110, 240), p=[0.989, 0.001, 0.01])
    evidence = rng.normal(size=target.shape) + 3 * (target == 1)
    logits = {
        (0, -4): 2 * evidence - 9,
        (0, 0): 2 * evidence - 8,
        (2, -4): evidence - 4,
        (2, 0): evidence - 3.5,
    }
    return {"image": -evidence, "target": target, "logits": logits}
