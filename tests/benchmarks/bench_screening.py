"""How often the checks of a table and of new rows fire where nothing is wrong, and where it is.

Run ``python -m tests.benchmarks.bench_screening``. Nothing is trained. The real tables are the
atlas's, so they need ``requirements-atlas.txt``.
"""

from collections import Counter

import numpy as np
import pandas as pd

from losses.lab._data.new_rows import RowCheck
from tests.atlas.protocol import MOST_ROWS
from tests.atlas.tables import TABLES
from tests.lab.tables import HONEST, screened, visits

DRAWS = 10
SIZES = (100, 400, 2000)


def real_tables():
    for name, entry in TABLES.items():
        features, labels = entry.read()
        rows = np.sort(np.random.default_rng(0).permutation(len(labels))[:MOST_ROWS])
        grade = np.unique(labels.to_numpy()[rows], return_inverse=True)[1]
        yield (
            name,
            features.iloc[rows].reset_index(drop=True).rename(columns=str).assign(grade=grade),
        )


def simulated_tables():
    for make in HONEST:
        for n in SIZES:
            for seed in range(DRAWS):
                yield f"{make.__name__} {n}", make(np.random.default_rng(seed), n)


def events(table):
    """Yield each check's name and whether it fired, for a table and for rows held out of it."""
    try:
        found = screened(table)
    except ValueError as error:
        print("   ", error)
        yield "table refused", True
        return
    yield "table refused", False
    yield "a column left out as an identifier", any("identifiers" in note for note in found.notes)
    yield "identical rows kept together", found.table.groups is not None

    rng = np.random.default_rng(0)
    features, labels = found.table.features, found.table.labels
    old = rng.random(len(labels)) < 0.7
    check = RowCheck(features[old], labels[old], found.columns.kinds)
    new, grades = features[~old], labels[~old]

    def refused(rows):
        try:
            check(rows)
        except ValueError:
            return True
        return False

    for size in (1, 5, 30):
        for _ in range(5):
            yield (
                f"{size} new rows refused",
                refused(new.sample(min(size, len(new)), random_state=rng)),
            )
    yield "all new rows refused", refused(new)
    for grade in np.unique(grades):
        yield "new rows of one grade refused", refused(new[grades == grade])
    measured = [name for name in new.select_dtypes("number") if features[name].nunique() > 20]
    for name in [name for name in measured if found.columns.kinds[name] == "number"][:5]:
        for factor in (2.2, 18):
            for changed in (new[name] * factor, new[name] / factor):
                yield (
                    f"WRONG: units off by {factor}, refused",
                    refused(new.assign(**{name: changed})),
                )


def report(title, tables):
    print(title)
    fired, tried, where = Counter(), Counter(), {}
    for name, table in tables:
        for event, happened in events(table):
            tried[event] += 1
            fired[event] += happened
            where.setdefault(event, Counter()).update([name] * happened)
    for event, n in tried.items():
        names = "" if event.startswith("WRONG") else dict(where[event]) or ""
        print(f"  {event}: {fired[event]} of {n} {names}")


def hidden_patients():
    """Tables of noise whose patients have a column with an odd name, or none."""
    rows = []
    for patients, each, spread in [(20, 8, 0.05), (100, 2, 0.05), (100, 4, 0.5), (100, 4, 1)]:
        for seed in range(DRAWS):
            table, who = visits(np.random.default_rng(seed), patients, each, spread)
            for column, data in {"odd name": table.assign(n=who), "none": table}.items():
                try:
                    caught = screened(data).table.groups is not None
                except ValueError:
                    caught = True
                rows.append((patients, each, spread, column, caught))
    frame = pd.DataFrame(rows, columns=["patients", "rows each", "spread", "column", "caught"])
    print(frame.pivot_table("caught", ["patients", "rows each", "spread"], "column"))


if __name__ == "__main__":
    report("Real tables", real_tables())
    report("Honest simulated tables", simulated_tables())
    hidden_patients()
