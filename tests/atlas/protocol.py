"""One entry of the atlas: a table, a model and a set of costs, put through ``lab.compare``."""

import itertools
import warnings

import numpy as np
import pandas as pd
import torch
from sklearn.ensemble import HistGradientBoostingClassifier
from torch import nn

from losses import lab
from tests.atlas.tables import TABLES


def network(n_inputs, n_outputs):
    """compare's own network. Naming it stops compare from choosing a linear model in its place."""
    hidden = nn.Linear(n_inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU()
    return nn.Sequential(*hidden, nn.Linear(64, n_outputs))


MODELS = {"linear": nn.Linear, "network": network}
COSTS = ("mild", "steep")
ENTRIES = list(itertools.product(TABLES, MODELS, COSTS))
MOST_ROWS = 12_000


def cost_matrix(kind, counts, costs):
    """Rows are truth, and the largest cost is 1."""
    steps = np.arange(len(counts))
    if kind == "ordered":
        M = (steps[:, None] - steps) ** 2.0
        M[steps[:, None] > steps] *= {"mild": 1, "steep": 4}[costs]  # grading too low
    else:
        # Among unordered classes, the costly one is the rarest with at least 3% of the rows.
        common_enough = np.where(counts >= 0.03 * counts.sum(), counts, np.inf)
        costly = 1 if kind == "two classes" else common_enough.argmin()
        M = 1 - np.eye(len(counts))
        M[costly] *= {"mild": 3, "steep": 20}[costs]
    return M / M.max()


def candidates(M):
    """Three of compare's own, and two more. Each has three settings to choose among."""
    row_costs = torch.tensor(M.sum(1), dtype=torch.float32)
    return [
        "focal",
        "class_weights",
        "cost_regularized",
        {
            "cost_weighted": [nn.CrossEntropyLoss(row_costs**p) for p in (1, 0.5, 1.5)],
            "boosting": [
                HistGradientBoostingClassifier(max_leaf_nodes=leaves, early_stopping=True)
                for leaves in (4, 10, 31)
            ],
        },
    ]


def run_entry(dataset, model, costs):
    """Return a row for each loss, under the decision rule that the validation rows chose for it."""
    kind, source, read = TABLES[dataset]
    features, labels = read()
    rows = np.sort(np.random.default_rng(0).permutation(len(labels))[:MOST_ROWS])
    labels = np.unique(labels.to_numpy()[rows], return_inverse=True)[1]
    counts = np.bincount(labels)
    M = cost_matrix(kind, counts, costs)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # notes on small grades and constant columns
        table = lab.compare(
            features.iloc[rows].reset_index(drop=True).rename(columns=str),
            labels,
            M=M,
            ordered=kind != "unordered",
            group_repeats=True,
            candidates=candidates(M),
            model=MODELS[model],
            epochs=40,
            trials=9,
            seeds=5,
            n_jobs=1,
            device="cpu",
            progress=False,
        ).table
    methods = table.reset_index()
    baseline = methods.query("loss == 'cross_entropy' and rule == 'min_cost'").iloc[0]
    constant = methods.query("loss == 'constant'").iloc[0]
    chosen = methods.query("loss != 'constant'").groupby("loss", sort=False)["validation"].idxmin()
    found = methods.loc[chosen]
    return pd.DataFrame(
        {
            "dataset": dataset,
            "kind": kind,
            "rows": len(labels),
            "classes": len(counts),
            "rarest_share": counts.min() / len(labels),
            "model": model,
            "costs": costs,
            **found[["loss", "rule", "setting", "lr", "cost", "gain", "gain_low", "gain_high"]],
            "baseline_cost": baseline["cost"],
            "constant_cost": constant["cost"],
            "validation_cost": found["validation"],
            "baseline_validation_cost": baseline["validation"],
            "source": source,
        }
    )
