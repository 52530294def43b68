"""Made-up tables that are honest, and ways to spoil them."""

import numpy as np
import pandas as pd

from losses.lab._data.from_user import user_table
from losses.lab._data.screening import screen_table


def screened(table, target="grade", group=None, **arguments):
    """What ``compare`` makes of a table before it trains."""
    found = user_table(table, target, group=None if group is False else group, **arguments)
    return screen_table(found, independent=group is False, group_repeats=False)


def graded(rng, signal):
    """Three grades, the highest rare, from a signal and as much noise."""
    score = signal / signal.std() + rng.normal(size=len(signal))
    return np.digitize(score, np.quantile(score, [0.6, 0.9]))


def clinic(rng, n):
    """Age, a marker, site and postcode all bear on the grade. The site shifts the marker."""
    site, postcode = rng.integers(12, size=n), rng.integers(n // 8, size=n)
    age, marker = rng.integers(18, 90, n), rng.normal(size=n)
    signal = age / 20 + marker + rng.normal(size=12)[site] + rng.normal(size=n)[postcode]
    return pd.DataFrame(
        {
            "age": age,
            "born": 2024 - age,
            "marker": (8 + marker + rng.normal(size=12)[site]).round(2),
            "pay": np.exp(rng.normal(10, 1, n)).round(),
            "smoker": rng.integers(2, size=n),
            "site_id": [f"site {i}" for i in site],
            "postcode": [f"LS{i} 4AB" for i in postcode],
            "seen": pd.date_range("2020-01-01", periods=n),
            "grade": graded(rng, signal),
        }
    )


def coarse(rng, n):
    """Four correlated answers on a scale of three, so that many rows coincide."""
    x = np.digitize(rng.normal(size=(n, 1)) + rng.normal(size=(n, 4)), [-0.7, 0.7])
    return pd.DataFrame(x, columns=list("abcd")).assign(grade=graded(rng, x.sum(1)))


def embeddings(rng, n):
    """Many columns, half of whose values are 0, in a cluster for each grade."""
    grade = rng.integers(3, size=n)
    x = np.maximum(rng.normal(size=(n, 96)) + rng.normal(0, 0.4, (3, 96))[grade], 0)
    return pd.DataFrame(x.round(3)).add_prefix("e").assign(grade=grade)


HONEST = (clinic, coarse, embeddings)


def visits(rng, patients=60, rows=4, spread=0.05):
    """Several like rows for each patient, whose grade is noise. Also says whose each row is."""
    who = np.repeat(np.arange(patients), rows)
    x = rng.normal(size=(patients, 6))[who] + rng.normal(0, spread, (len(who), 6))
    return pd.DataFrame(x).add_prefix("x").assign(grade=rng.integers(3, size=patients)[who]), who
