"""Simulated test sets with a known gain, for the tests and the benchmark of the intervals."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from losses import lab
from losses.cost import default_costs
from losses.lab._data.splits import fold_rows
from losses.lab._scoring.intervals import Evidence
from losses.lab._scoring.metrics import Metric

SHARES = np.array([0.73, 0.07, 0.15, 0.03, 0.02])


def graders(rng, *, rows=400, rivals=10, seeds=5, group_size=1, seed_luck=0.0, edge=0.0):
    """Methods that see the label through equally strong noise, but for the first rival's edge.

    Part of the noise is common to all methods, part is a method's own and part is a seed's own.
    The rows of a group share the label and the first two parts. `seed_luck` makes some seeds
    better than others.
    """
    n_groups = rows // group_size
    groups = np.repeat(np.arange(n_groups), group_size)
    labels = np.r_[0, 2, rng.choice(5, n_groups - 2, p=SHARES)][groups]
    common = rng.normal(0, 0.6, n_groups)[groups]
    decisions = {}
    for method in range(rivals + 1):
        own = rng.normal(0, 0.4, n_groups)[groups]
        noise = common + own + rng.normal(0, 0.2, (seeds, len(labels)))
        noise *= np.exp(rng.normal(0, seed_luck, (seeds, 1))) * (1 - edge * (method == 1))
        decisions[method] = (labels + noise).round().clip(0, 4).astype(int)
    return labels, decisions, groups, default_costs(5)


def in_folds(rng, *, rows=300, rivals=10, neighbours=15):
    """Learners that are trained in five folds, each on its own, equally good, feature.

    Each answers with the mean label of the nearest training rows. One fold's test rows train the
    other folds' learners, so the errors are not independent: least of all with one neighbour.
    """
    labels = np.r_[0, 2, rng.choice(5, rows - 2, p=SHARES)]
    features = labels + rng.normal(0, 0.8, (rivals + 1, rows))
    decisions = np.empty(features.shape, int)
    for train, _, test in fold_rows(labels, None, 0, 5):
        distances = np.abs(features[:, test, None] - features[:, None, train])
        nearest = distances.argpartition(neighbours)[..., :neighbours]
        decisions[:, test] = labels[train][nearest].mean(-1).round()
    return labels, dict(enumerate(decisions)), np.arange(rows), default_costs(5)


def rare_loss(rng, *, rows=200):
    """The rival spares 1 nine times in ten and loses 9 the tenth time: no gain on average."""
    labels = (rng.random(rows) < 0.1).astype(int)
    labels[:2] = 0, 1
    baseline = (rng.random(rows) < 0.1).astype(int)
    return labels, {0: baseline, 1: 0 * baseline}, np.arange(rows), np.array([[0, 1], [9.0, 0]])


def winners(world, metric, *, use_groups=True, folded=False):
    """The rivals whose interval lies above 0."""
    labels, decisions, groups, M = world
    groups = groups if use_groups else None
    evidence = Evidence(labels, decisions, Metric(metric, M), groups, folded=folded)
    gains = evidence.gains(dict.fromkeys(decisions, 0))
    return set(gains.index[gains["gain_low"] > 0])


def claim_rate(make, metric, runs, *, use_groups=True, rival=None, **settings):
    """The share of runs in which `rival`, or by default any rival, is shown to win."""
    rng = np.random.default_rng(0)
    options = {"use_groups": use_groups, "folded": make is in_folds}
    found = [winners(make(rng, **settings), metric, **options) for _ in range(runs)]
    return np.mean([bool(won) if rival is None else rival in won for won in found])


def screened(rng, patients, rows_each=1):
    """Grades, and the probabilities of a model that sees them through noise and is too sure.

    A patient's rows share the grade and most of the noise.
    """
    groups = np.arange(patients).repeat(rows_each)
    labels = rng.choice(5, patients, p=[0.45, 0.12, 0.2, 0.17, 0.06])[groups]
    seen = labels + rng.normal(0, 0.9, patients)[groups] + rng.normal(0, 0.3, len(groups))
    return labels, seen, groups


def probabilities(seen):
    return softmax(-((seen[:, None] - np.arange(5)) ** 2), axis=1)


def promise_rate(runs, patients, rows_each=1, *, use_groups=True, **settings):
    """The share of policies for 90% sensitivity that reach it on 20,000 new cases."""
    rng = np.random.default_rng(0)
    labels, seen, _ = screened(rng, 46_500)
    new, kept = probabilities(seen[labels >= 2]), []
    for _ in range(runs):
        labels, seen, groups = screened(rng, patients, rows_each)
        probs, settings["groups"] = probabilities(seen), groups
        if not use_groups:  # named, or the rows of a few odd patients may pass for mixed-up columns
            probs, settings["groups"] = pd.DataFrame(probs).rename(columns=str), False
        policy = lab.fit_policy(labels, probs, sensitivity=0.9, **settings)
        kept.append((policy.predict(new) >= 2).mean() >= 0.9)
    return np.mean(kept)


def equal_models(rng, *, patients=400, rows_each=1, runs=(3, 3), seed_luck=0.05, edge=0.0):
    """Saved runs of models that are equally good, but for the second's edge.

    Each model has noise and a shift of its own, and so has each of its runs.
    """
    labels, seen, groups = screened(rng, patients, rows_each)
    models = {}
    for number, count in enumerate(runs):
        own, shift = rng.normal(0, 0.3, patients)[groups], rng.normal(0, 0.3)
        noise = seen - labels + own + rng.normal(0, 0.2, (count, len(labels)))
        noise *= np.exp(rng.normal(0, seed_luck, (count, 1))) * (1 - edge * (number == 1))
        models[f"model {number}"] = [probabilities(labels + shift + each) for each in noise]
    return labels, models, groups


def review_rate(metric, count, **settings):
    """The share of reviews of `equal_models` that choose another model than the first."""
    rng, chosen = np.random.default_rng(0), []
    for _ in range(count):
        labels, models, groups = equal_models(rng, **settings)
        chosen.append(lab.review(labels, models, groups=groups, metric=metric).choice[0])
    return np.mean(np.array(chosen) != "model 0")
