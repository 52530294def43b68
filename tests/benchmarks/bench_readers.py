"""How often do the checks on predictions, costs, ratings and images fire on honest inputs?

``book/reference/files.md`` states the rates. Run it with ``make bench OF=readers``.
"""

import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import losses
from losses import lab
from losses.lab._images.patients import find_patients
from losses.lab._reading.arguments import grades_and_costs
from tests.atlas.tables import TABLES

RUNS = 1000


def read(table, **arguments):
    try:
        found = lab.read_predictions(table, **arguments)
        lab.score(found.labels, found.probs, grades=found.grades)  # checks the order of the columns
    except ValueError as error:
        return f"refused: {str(error)[:70]}"
    return (
        "read"
        if found.groups is None
        else f"grouped by {repr(found).partition('groups, by ')[2][:-1]}"
    )


def simulated(rng):
    """Independent cases, from a model that is weak or strong, too sure or not sure enough."""
    n, classes = rng.choice([50, 200, 1000, 3000]), rng.choice([2, 2, 3, 5, 12])
    logits = rng.choice([0.5, 1.5, 4]) * rng.normal(size=(n, classes))
    logits -= rng.choice([0, 3]) * np.linspace(0, 1, classes)
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    probs = softmax(logits / rng.choice([0.5, 1, 2]), 1).round(rng.choice([2, 4, 12]))
    table = pd.DataFrame(probs).add_prefix("p")
    if classes == 2 and rng.random() < 0.5:
        table = table[["p1"]].set_axis(["risk"], axis=1)
    return table.assign(
        label=labels,
        pred=probs.argmax(1),
        age=rng.integers(30, 70, n) + 3 * labels,
        site=rng.integers(25, size=n),
        visits=rng.poisson(1 + labels),
        percent=(100 * probs.max(1)).round(),
    )


def real():
    """Three models' predictions for each of the atlas's tables, beside all of its features."""
    for name, entry in TABLES.items():
        features, labels = entry.read()
        x = pd.get_dummies(features).rename(columns=str).astype(float).fillna(0)
        copies = features.duplicated().mean()
        y = pd.factorize(labels, sort=True)[0]
        train, test = (rows[:3000] for rows in train_test_split(range(len(y)), random_state=0))
        for model in (
            make_pipeline(StandardScaler(), LogisticRegression()),
            DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
            RandomForestClassifier(20, random_state=0),
        ):
            probs = model.fit(x.iloc[train], y[train]).predict_proba(x.iloc[test])
            columns = [f"model_{grade}" for grade in model.classes_]
            table = features.iloc[test].add_prefix("x ").assign(label=y[test])
            table[columns] = probs
            outcome = read(table, probs=columns)
            yield outcome if outcome == "read" else f"{name} ({copies:.0%} copied rows): {outcome}"


def raters(rng):
    """Raters of unequal skill, and the matrix of costs that their counts give."""
    n, grades, count = rng.choice([30, 100, 1000]), rng.integers(2, 6), rng.integers(3, 9)
    seen = rng.normal(size=(n, 1)) + rng.uniform(0.2, 1.2, count) * rng.normal(size=(n, count))
    votes = np.digitize(seen, np.linspace(-0.5, 1.2, grades - 1))
    table = pd.DataFrame(votes).add_prefix("r").mask(rng.random(votes.shape) < 0.1)
    try:
        ratings = lab.read_ratings(table, grades=range(grades))
        grades_and_costs(None, losses.observer_cost_matrix(ratings.counts + 1, normalize=True))
    except ValueError as error:
        return f"refused: {str(error)[:70]}"
    return "read"


def logits(rng):
    """Logits of any size for fit_temperature, which refuses probabilities."""
    n, classes = rng.choice([200, 1000]), rng.choice([2, 3, 5, 12])
    z = rng.choice([0.5, 1.5, 4]) * rng.normal(size=(n, classes))
    labels = (z + rng.gumbel(size=z.shape)).argmax(1)
    try:
        losses.fit_temperature(z * rng.choice([0.1, 1, 5]), labels)
    except ValueError as error:
        return f"refused: {str(error)[:70]}"
    return "read"


def images(rng):
    """A table of unrelated images, with columns that follow the grade as real ones do."""
    n = rng.choice([50, 200, 1000])
    labels = rng.choice(5, n, p=[0.5, 0.15, 0.2, 0.1, 0.05])
    columns = {"age": rng.integers(30, 70, n) + 3 * labels, "site": rng.integers(25, size=n)}
    table = pd.DataFrame(columns | {"visits": rng.poisson(1 + labels)})
    paths = [Path(f"{label}/{row}_scan.png") for row, label in enumerate(labels)]
    _, said = find_patients(paths, table, labels, None, [bytes(path) for path in paths])
    return f"grouped by {said}" if said else "read"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    for title, outcomes in {
        "Simulated predictions": (read(simulated(rng)) for _ in range(RUNS)),
        "Predictions for the atlas's tables": real(),
        "Simulated raters": (raters(rng) for _ in range(RUNS)),
        "Simulated logits": (logits(rng) for _ in range(RUNS)),
        "Simulated tables of images": (images(rng) for _ in range(RUNS)),
    }.items():
        print(title)
        for outcome, count in Counter(outcomes).most_common():
            print(f"{count:6,}  {outcome}")
