"""Match a table of predictions with a table of labels, by the column that names the cases."""

import re
from typing import Any

import numpy as np
import pandas as pd

from losses.lab._reading.columns import as_text
from losses.lab._reading.table import ITEM, Sheet
from losses.lab._reading.values import key, listing

LABEL = re.compile(
    r"(?i)(?:(?:y|true|actual|ground|reference|gold)[ _.]?)?"
    r"(?:labels?|grade|level|class|target|diagnosis|outcome|truth|true|actual|reference)|y|gt"
)
_EXTENSION = re.compile(r"(?i)\.(?:jpe?g|png|tiff?|bmp|webp|dcm)$")


def id_columns(first: Sheet, second: Sheet, given: list[Any]) -> list[Any]:
    """The columns given, else the one that both tables have, else each one's column of names."""
    if given:
        return [first.column(given[0], "id"), second.column(given[-1], "id")]
    ours, theirs = (
        {key(n): n for n, c in sheet.table.items() if c.is_unique and not LABEL.fullmatch(str(n))}
        for sheet in (first, second)
    )
    found = [[ours[name], theirs[name]] for name in ours if name in theirs]
    named = [[n for n in s.table.columns if ITEM.fullmatch(str(n))] for s in (first, second)]
    found = found or [[a, b] for a in named[0] for b in named[1]]
    if len(found) != 1:
        raise ValueError(
            f"It is not clear which column joins the predictions ({listing(first.table.columns)}) "
            f"to the labels ({listing(second.table.columns)}). Both need a column that names the "
            "cases. Pass id= with its name, or its two names. To join by pandas' index, name it in "
            "both: .rename_axis('id')."
        )
    return found[0]


def join(first: Sheet, second: Sheet, on: list[Any], partial: bool) -> np.ndarray:
    """For each row of the first table, the position of its row in the second, or -1."""
    ids = []
    for sheet, name, which in zip((first, second), on, ("predictions", "labels"), strict=True):
        column = sheet.table[name]
        ids.append(pd.Index([key(_EXTENSION.sub("", c)) for c in as_text(column)], dtype=object))
        # One label may serve several predictions, as a patient's does.
        if (again := (ids[-1].duplicated() & (sheet is second)) | (ids[-1] == "")).any():
            raise ValueError(
                f"In the {which}, {name!r} is blank or repeats in row "
                f"{listing(column.index[again])} ({listing(column[again], 3)}). Keep one row for "
                "each case, or pass another id=."
            )
    rows, spare = ids[1].get_indexer(ids[0]), second.table.index[~ids[1].isin(ids[0])]
    # Either table may hold more cases. Many left over in both are the same cases, spelt otherwise.
    astray = min((rows < 0).sum(), len(spare)) > max(len(rows) / 10, 2)
    if (rows < 0).all() or (astray and not partial):
        raise ValueError(
            f"{(rows >= 0).sum():,} of the {len(rows):,} predictions find their {on[0]!r} among "
            f"the labels. The others ({listing(ids[0][rows < 0], 3)}) are not like those left "
            f"there ({listing(ids[1].difference(ids[0], sort=False), 3)}). Spell them alike, or "
            "pass another id=. To score only those that match, pass partial=True."
        )
    if len(spare):
        second.notes.append(
            f"Rows of the labels left out because they have no prediction ({len(spare):,} in "
            f"all): {listing(spare)}."
        )
    return rows
