"""The part of a release's record that decides: policies, reviews, predictors and their answers."""

import copy
import itertools
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from torch import nn

from losses import lab
from losses.lab._compare import study

COSTS = [[0, 1, 2], [4, 0, 1], [10, 3, 0]]
GRADES = ["none", "mild", "severe"]
QUICK = {"epochs": 3, "trials": 1, "seeds": 3, "progress": False}


def predictions(rng, n):
    """Labels, and the probabilities of a model that is too sure and ignores the class shares."""
    labels = rng.choice(3, n, p=[0.6, 0.25, 0.15])
    reading = labels + rng.normal(0, 0.7, n)
    return labels, softmax(-2 * (reading[:, None] - np.arange(3)) ** 2, axis=1)


def answers(decider, rows):
    return {
        "rows": rows,
        "answers": decider.predict(rows).tolist(),
        "probabilities": decider.predict_proba(rows).tolist(),
    }


def policies(rng):
    """Each kind of policy, with new rows and what it made of them."""
    labels, probs = predictions(rng, 400)
    new = [*predictions(rng, 40)[1].tolist(), [1, 0, 0], [0, 0, 1], [0.5, 0.5, 0]]
    risks = np.linspace(0, 1, 21).round(2).tolist()
    words = {"labels": np.array(GRADES)[labels], "probs": probs, "M": COSTS, "grades": GRADES}
    two = {"labels": labels > 0, "probs": (1 - probs[:, 0]).round(2), "M": [[0, 1], [4, 0]]}
    arguments = {
        "plain": words | {"calibration": "none"},
        "temperature": {"labels": labels, "probs": probs, "calibration": "temperature"},
        "biases": words | {"calibration": "bias"},
        "referral": words | {"calibration": "temperature", "sensitivity": 0.9},
        "biases_and_referral": words
        | {"calibration": "bias", "sensitivity": 0.8, "referral_grade": "severe"},
        "two_grades": two | {"calibration": "bias"},
    }
    fitted = {name: lab.fit_policy(**each) for name, each in arguments.items()}
    return {
        name: (policy, answers(policy, risks if name == "two_grades" else new))
        for name, policy in fitted.items()
    }


def reviews(rng):
    labels, probs = predictions(rng, 200)
    saved = pd.DataFrame(probs.round(4), columns=[f"p_{grade}" for grade in GRADES])
    saved = saved.assign(label=np.array(GRADES)[labels], patient=np.arange(200) // 2)
    saved.to_csv("saved.csv", index=False)
    read = lab.read_predictions("saved.csv", grades=GRADES, group="patient")
    given = {"labels": read.labels, "probs": read.probs, "grades": read.grades}
    found = {
        "least_cost": lab.review(**given, M=COSTS),
        "sensitivity": lab.review(**given, M=COSTS, groups=read.groups, sensitivity=0.9),
        "unordered": lab.review(**given, ordered=False),
    }
    new = predictions(rng, 30)[1].tolist()
    return {
        "predictions": (read, *(each.tolist() for each in (read.labels, read.probs, read.groups))),
        "reviews": {
            name: (each, each.table, list(each.notes), answers(each.policy, new))
            for name, each in found.items()
        },
    }


def patients(rng, n):
    size = rng.normal(size=n).round(2)
    grade = np.array(GRADES)[np.digitize(size + rng.normal(0, 0.6, n), [0.2, 1])]
    return pd.DataFrame({"size": size, "site": rng.choice(["north", "south"], n), "grade": grade})


def new_patients():
    """Sizes across every boundary, an unseen site, and a missing value."""
    sites = itertools.cycle(["north", "south", "west"])
    return [{"size": size, "site": next(sites)} for size in [*np.arange(-20, 31) / 10, np.nan]]


def predictor(result, loss, rule, rows):
    result._found.choice = loss, rule  # whichever won
    return result.predictor, (loss, rule), answers(result.predictor, rows)


def predictors(rng, images):
    """A predictor for each decision rule, and for each kind of model and input."""
    patients(rng, 300).to_csv("patients.csv", index=False, sep=";", decimal=",")
    result = lab.compare(
        "patients.csv",
        "grade",
        grades=GRADES,
        M=COSTS,
        metric="macro_f1",  # the one under which every rule is tried
        candidates=["focal", "corn", {"logistic": LogisticRegression()}],
        **QUICK | {"epochs": 30},
    )
    rules = ["argmax", "min_cost", "prior_corrected", "cut_points", "f1_thresholds"]
    found = {rule: predictor(result, "focal", rule, new_patients()) for rule in rules}
    found["corn"] = predictor(result, "corn", "min_cost", new_patients())
    found["classifier"] = predictor(result, "logistic", "cut_points", new_patients())

    x = rng.normal(size=(200, 2))
    result = lab.compare(x, np.digitize(x.sum(1), [0, 1.5]) + 1, candidates=["focal"], **QUICK)
    found["array"] = predictor(result, "cross_entropy", "min_cost", x[:20].tolist())

    small = nn.Sequential(nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(12, 2))
    result = lab.compare(images, candidates=["focal"], model=small, **QUICK | {"epochs": 30})
    photos = [rng.integers(0, top, (8, 12, 3), dtype=np.uint8) for top in (32, 128, 192, 256)]
    found["image"] = predictor(result, "cross_entropy", "min_cost", photos)
    return found


def comparisons(rng):
    """One that finished, and two that were interrupted: while tuning, and in the final fits."""
    frame, found = patients(rng, 100), {}
    for name, fits in {"finished": None, "in_tuning": 3, "in_final_fits": 7}.items():
        count, run = itertools.count(), study._run

        def interrupting(*arguments, count=count, fits=fits, run=run):
            if next(count) == fits:
                raise KeyboardInterrupt
            return run(*arguments)

        with mock.patch.object(study, "_run", interrupting):
            result = lab.compare(
                frame,
                "grade",
                grades=GRADES,
                M=COSTS,
                candidates=["focal"],
                **QUICK | {"trials": 2},
            )
        found[name] = {
            "result": result,
            "table": result.table,
            "choice": result.choice,
            "fits": result.fits,
            "calibrated": result.probabilities("focal", calibrated=True),
            "new": answers(copy.deepcopy(result), new_patients()),  # predicting may fit a model
        }
    return found


def decisions(rng, images, folder: Path):
    """Write the policies' files in ``folder``, and return what is to be pickled."""
    stored = {"policies": policies(rng)} | reviews(rng)
    (folder / "policies").mkdir(exist_ok=True)
    for name, (policy, _) in stored["policies"].items():
        policy.save(folder / "policies" / f"{name}.json")
    return stored | {"predictors": predictors(rng, images), "comparisons": comparisons(rng)}
