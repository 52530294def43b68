"""Time `lab.compare`, and measure its error rates by simulation.

python -m tests.benchmarks.bench_compare [time] [growth] [eyes] [intervals] [folds] [verdicts]
"""

import itertools
import multiprocessing
import resource
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import GroupKFold
from torch import nn

from losses import lab
from tests.lab.simulation import claim_rate, graders, in_folds, rare_loss

RUNS = 400
METRICS = ("cost", "qwk", "balanced_accuracy")
WORLDS = {
    "no gain, 400 rows": {},
    "no gain, 60 rows": {"rows": 60},
    "no gain, 4,000 rows, one seed": {"rows": 4000, "seeds": 1},
    "no gain, 100 groups of 8": {"rows": 800, "group_size": 8},
    "the same, groups ignored": {"rows": 800, "group_size": 8, "use_groups": False},
    "no gain, 15 groups of 40": {"rows": 600, "group_size": 40},
    "no gain, 3 erratic seeds, one rival": {
        "rows": 2000,
        "seeds": 3,
        "seed_luck": 0.2,
        "rivals": 1,
    },
    "20% less noise, 400 rows": {"edge": 0.2, "rival": 1},
    "10% less noise, 2,000 rows": {"rows": 2000, "edge": 0.1, "rival": 1},
}


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def timed(path, grades, n_jobs):
    warnings.simplefilter("ignore")
    wall, cpu = time.perf_counter(), time.process_time()
    lab.compare(path, "cut", grades=grades, n_jobs=n_jobs, progress=False)
    return time.perf_counter() - wall, time.process_time() - cpu, peak_megabytes()


def measure(rows, n_jobs):
    """Time the default comparison of a CSV file of diamonds; a serial one in a fresh process."""
    data = lab.load_diamonds()
    table = data.features.assign(cut=np.array(data.grades)[data.labels])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "diamonds.csv"
        table.sample(rows, replace=rows > len(table), random_state=0).to_csv(path, index=False)
        if n_jobs != 1:  # a child process could not end until joblib's idle workers did
            return timed(path, data.grades, n_jobs)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(timed, path, data.grades, n_jobs).result()


def bench_time():
    print(f"10,000 rows with the defaults: {measure(10_000, None)[0]:.0f} s")


def bench_growth():
    found = {rows: np.array(measure(rows, 1)[1:]) for rows in (10_000, 100_000)}
    for rows, (cpu, memory) in found.items():
        print(f"{rows:,} rows in one process: {cpu:.0f} s of CPU, peak {memory:.0f} MB")
    cpu, memory = found[100_000] / found[10_000]
    print(f"10 times the rows: {cpu:.1f} times the CPU, {memory:.1f} times the memory")


def by_compare(eyes, seed, **options):
    result = lab.compare(eyes, metric="qwk", seed=seed, n_jobs=1, progress=False, **options)
    return result.table.loc[result.choice, "qwk"]


def by_logistic_regression(eyes, seed):
    """scikit-learn's tuned model, then a policy, on the same parts as `compare` uses."""
    train, val, test = eyes.split(seed)
    folds = list(GroupKFold(5).split(train.x, groups=train.groups))
    model = LogisticRegressionCV(cv=folds, scoring="neg_log_loss").fit(train.x, train.y)
    policy = lab.fit_policy(val.y, model.predict_proba(val.x), rule="cut_points")
    given = policy.predict(model.predict_proba(test.x))
    return lab.paired_intervals(test.y, {"": given}, "", metric="qwk")["score"].item()


def on_eyes(method, seeds, options):
    warnings.simplefilter("ignore")
    eyes, start = lab.load_eyes(), time.process_time()
    kappas = [method(eyes, seed, **options) for seed in range(seeds)]
    return kappas, (time.process_time() - start) / seeds, peak_megabytes()


def bench_eyes():
    """Each method runs in a fresh process, so that its peak memory is its own."""
    methods = {
        "compare": (by_compare, 1, {}),
        "compare, cross-entropy alone": (by_compare, 5, {"candidates": []}),
        "LogisticRegressionCV and a policy": (by_logistic_regression, 5, {}),
    }
    for name, arguments in methods.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            kappas, cpu, memory = pool.submit(on_eyes, *arguments).result()
        print(
            f"{name:34} kappa {kappas[0]:.3f}, or {np.mean(kappas):.3f} over {len(kappas)} splits; "
            f"{cpu:.1f} s of CPU a split; peak {memory:.0f} MB"
        )


def bench_intervals():
    """How often one of ten simulated graders is shown to beat the baseline."""
    print(f"Share of {RUNS} runs with a winner: cost, kappa, balanced accuracy")
    for name, settings in WORLDS.items():
        print(f"{name:38}", *(f"{claim_rate(graders, m, RUNS, **settings):6.1%}" for m in METRICS))
    worst = max(claim_rate(rare_loss, "cost", RUNS, rows=rows) for rows in (100, 200, 350, 1000))
    print(f"{'no gain, a rare large loss':38} {worst:6.1%}")


def bench_folds():
    """The same for equally good learners that are trained and tested in five folds of 300 rows."""
    for rivals, neighbours in itertools.product((10, 1), (15, 1)):
        settings = {"rivals": rivals, "neighbours": neighbours}
        rates = [claim_rate(in_folds, metric, RUNS, **settings) for metric in METRICS]
        print(f"{rivals:2} rivals, {neighbours:2} neighbours", *(f"{rate:6.1%}" for rate in rates))


def bench_verdicts(runs=40):
    """Whole comparisons of 300 rows, in which a linear model with cross-entropy is the true one."""
    warnings.simplefilter("ignore")
    options = {"model": nn.Linear, "trials": 1, "seeds": 3, "epochs": 4, "progress": False}
    options["candidates"] = ["class_weights", "focal", "cost_regularized"]
    for signal, folds in itertools.product((0, 1), (None, 5)):
        claims, margins = 0, []
        for seed in range(runs):
            rng = np.random.default_rng(seed)
            x = rng.normal(size=(300, 4))
            logits = signal * x[:, :1] * [-1.5, 0, 1.5] + [1, 0, -1]
            y = (logits + rng.gumbel(size=logits.shape)).argmax(1)
            result = lab.compare(x, y, folds=folds, seed=seed, **options)
            claims += result.verdict.startswith("Use")
            margins.append(result.table.eval("gain - gain_low").median())
        print(
            f"{'signal' if signal else 'no signal'}, folds={folds}: a winner in {claims} of {runs} "
            f"comparisons; a typical interval reaches {np.median(margins):.3f} below the gain"
        )


if __name__ == "__main__":
    parts = {
        "time": bench_time,
        "growth": bench_growth,
        "eyes": bench_eyes,
        "intervals": bench_intervals,
        "folds": bench_folds,
        "verdicts": bench_verdicts,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
