"""Measure what `fit_policy` and `review` promise, by simulation, and time a large review.

python -m tests.benchmarks.bench_policy [promises] [winners] [calibrations] [time]
"""

import sys
import time

import numpy as np

from losses import lab
from tests.lab.policy.drawn import drawn
from tests.lab.simulation import equal_models, promise_rate, review_rate

PROMISES = {
    "100 patients": {"patients": 100},
    "300 patients": {"patients": 300},
    "3,000 patients": {"patients": 3000},
    "150 patients, 8 rows each": {"patients": 150, "rows_each": 8},
    "the same, without groups": {"patients": 150, "rows_each": 8, "use_groups": False},
    "300 patients, confidence=None": {"patients": 300, "confidence": None},
}
MODELS = {
    "two models, three runs each": {},
    "four models, three runs each": {"runs": (3, 3, 3, 3)},
    "100 patients, 4 rows each": {"patients": 100, "rows_each": 4},
    "2,000 rows, erratic seeds": {"patients": 2000, "seed_luck": 0.2},
    "the same, the rival has one run": {"patients": 2000, "seed_luck": 0.2, "runs": (3, 1)},
    "20% less noise": {"edge": 0.2},
}


def bench_promises(runs=400):
    print(f"Share of {runs} policies that reach 90% sensitivity on new cases")
    for name, settings in PROMISES.items():
        print(f"{name:34}{promise_rate(runs, **settings):7.1%}", flush=True)


def bench_winners(runs=100):
    print(f"Share of {runs} reviews that choose another model than the first: cost, kappa")
    for name, settings in MODELS.items():
        rates = [review_rate(metric, runs, **settings) for metric in ("cost", "qwk")]
        print(f"{name:34}", *(f"{rate:5.0%}" for rate in rates), flush=True)


def bench_calibrations(runs=30):
    """The automatic calibration, against the one with the least log loss in five folds."""
    print("Log loss on new rows, with 300 to fit to: automatic, by five folds, temperature")
    for fault in [(1, (0, 0, 0)), (1.3, (0, 0, 0)), (1, (0.3, 0, -0.3)), (2, (2, 0, -2))]:
        (new_labels, new_probs), losses = drawn(20_000, *fault, seed=runs), []
        for seed in range(runs):
            labels, probs = drawn(300, *fault, seed=seed)
            by_folds = lab.review(labels, probs).table["log_loss"].idxmin()[0]
            kinds = "auto", by_folds, "temperature"
            policies = [lab.fit_policy(labels, probs, calibration=kind) for kind in kinds]
            q = np.array([policy.predict_proba(new_probs) for policy in policies])
            losses.append(-np.log(q[:, np.arange(20_000), new_labels]).mean(1))
        print(f"{fault!s:24}", np.mean(losses, axis=0).round(4), flush=True)


def bench_time():
    labels, models, _ = equal_models(np.random.default_rng(0), patients=100_000, runs=(3, 2))
    start = time.process_time()
    lab.review(labels, models)
    print(f"Five runs of 100,000 rows: {time.process_time() - start:.0f} s of processor time")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["promises", "winners", "calibrations", "time"]:
        globals()[f"bench_{part}"]()
