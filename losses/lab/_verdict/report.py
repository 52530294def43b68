"""The report of a comparison or a review: one HTML file, with the user's text escaped."""

import base64
import io
import os
import platform
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from losses.lab._reading.values import shareable
from losses.lab._scoring.metrics import METRIC_NAMES
from losses.lab._verdict import figures, summary, words
from losses.lab._verdict.findings import Findings

_PACKAGES = ("losses-book", "torch", "numpy", "pandas", "scikit-learn", "scipy", "joblib")


def write_report(
    path: str | os.PathLike[str],
    found: Findings,
    *,
    which_model: str,
    today: str,
    why_a_tie: str,
    verdict: str,
    notes: list[str],
    gains: pd.DataFrame,
    settings: dict[str, Any],
    code: str = "",
) -> Path:
    """Write the page, and return its path.

    Args:
        path: Where to write.
        found: What to report.
        which_model: The first sentence, which says in plain words what to use.
        today: What the first screen calls today's model.
        why_a_tie: Why a rival that looks different is no better, if there is one.
        verdict: The verdict for the person who trains the models.
        notes: The warnings about the data.
        gains: The methods to draw, with ``gain``, ``gain_low`` and ``gain_high``.
        settings: How it was measured.
        code: Python for the choice.
    """
    path = Path(path)
    if path.suffix.lower() not in (".html", ".htm"):  # never write over the data by a slip
        raise ValueError(f"the report's name must end in .html, got {str(path)!r}")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("losses.lab", "_verdict"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"png": _png, "plain": _plain}
    drawn = Figure(figsize=figures.gains_size(gains), layout="constrained")
    figures.draw_gains(drawn.subplots(), gains, found)
    costs = np.unique(found.metric.M.reshape(-1, *found.metric.M.shape[-2:]), axis=0)
    page = environment.get_template("report.html").render(
        found=found,
        summary=summary,
        which_model=which_model,
        today=today,
        why_a_tie=why_a_tie,
        verdict=verdict,
        notes=[shareable(note) for note in notes],
        metric=METRIC_NAMES[found.metric.name],
        describe=partial(words.describe, found),
        cell=partial(_cell, found),
        gains=gains,
        gains_figure=drawn,
        trade_off=figures.trade_off(found) if found.referral_scores else None,
        reliability=figures.reliability(found),
        costs=costs / len(found.names or [1]),
        code=code,
        settings=settings | _versions(),
    )
    path.write_text(page, encoding="utf-8")
    return path


def _cell(found: Findings, column: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if np.isnan(value):
        return "–"
    if column in ("lr", "weight_decay", "collapsed", "missed", "needless"):
        return _plain(value)
    of_metric = column.startswith(("gain", "validation"))
    return found.text(value, None if of_metric else column.split("_")[0])


def _plain(value: float) -> str:
    """Write 20,000 in full, and a fraction with four digits at most."""
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return np.format_float_positional(value, precision=4, fractional=False, trim="-")


def _png(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=160, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def _versions() -> dict[str, str]:
    versions = {"Python": platform.python_version()}
    for package in _PACKAGES:
        try:
            versions[package] = metadata.version(package)
        except metadata.PackageNotFoundError:  # run from a clone, without being installed
            versions[package] = "unknown"
    return versions
