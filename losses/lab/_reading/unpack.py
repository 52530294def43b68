"""Rewrite other programs' predictions as a column of labels and a column for each grade."""

import re
from typing import Any

import pandas as pd

from losses.lab._reading.column_names import grade_in, own_parts
from losses.lab._reading.columns import as_text
from losses.lab._reading.table import Sheet
from losses.lab._reading.values import key

_NUMBER = r"(?<![\w.])-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_LIST = r"\w*[\[({][^:]*\d\.[^:]*[,; ][^:]*[\])}]"  # as Python, NumPy and torch print one


def unpack_probabilities(sheet: Sheet, probs: Any) -> Any:
    """Give each probability a column of its own, and return the ``probs`` that then names them."""
    table = sheet.table
    if {"inst#", "actual", "distribution"} <= set(table.columns):
        _unpack_weka(table)
    for name in list(table.columns):
        named = isinstance(probs, str) and key(probs) == key(name)
        top = as_text(table[name][:20])
        if not (named or probs is None) or not (lists := top[top.str.fullmatch(_LIST)]).size:
            continue
        total = sum(map(float, re.findall(_NUMBER, lists.iloc[0])))
        if named or grade_in(name) == "" or abs(total - 1) < 0.01:  # so not a box or an embedding
            found = as_text(table.pop(name)).str.findall(_NUMBER).tolist()
            parts = pd.DataFrame(found, table.index).astype(float).add_prefix(f"{name} ")
            table[list(parts.columns)] = parts
            probs = list(parts.columns) if named else probs
    return probs


def _unpack_weka(table: pd.DataFrame) -> None:
    """Weka writes a class as ``2:ill``, stars the highest probability, and names only the first."""
    classes = pd.concat([table["actual"], table["predicted"]]).str.extract(r"(\d+):(.*)").dropna()
    names = dict(zip(classes[0].astype(int), classes[1], strict=True))
    for name in ("actual", "predicted"):
        table[name] = table[name].str.replace(r"^\d+:", "", regex=True)
    for number, name in enumerate(table.loc[:, "distribution":].columns, start=1):
        table[f"p_{names.get(number, name)}"] = as_text(table.pop(name)).str.lstrip("*")


def one_hot_labels(table: pd.DataFrame) -> pd.Series | None:
    """The name of the one column that holds a 1 in each row, if the others hold 0."""
    if table.nunique().max() > 4:
        return None
    cells = table.map(lambda cell: {"true": 1, "false": 0}.get(str(key(cell)), key(cell)))
    if not (cells.isin([0, 1]).all(axis=None) and (cells.sum(axis=1) == 1).all()):
        return None
    return cells.astype(int).set_axis(own_parts(table.columns), axis=1).idxmax(axis=1)
