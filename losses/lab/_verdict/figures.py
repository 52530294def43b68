"""The figures of a comparison or a review."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from losses.lab import plots
from losses.lab._scoring.metrics import METRIC_NAMES
from losses.lab._scoring.rules import RULES
from losses.lab._verdict.findings import Findings, Method
from losses.lab.plots import LOSS_COLORS

_BEFORE, _AFTER = LOSS_COLORS["ce"], LOSS_COLORS["decision"]
_STYLES = {
    1: (LOSS_COLORS["decision"], "D"),
    0: (LOSS_COLORS["ce"], "o"),
    -1: (LOSS_COLORS["cost"], "X"),
}


def gains_size(summary: pd.DataFrame) -> tuple[float, float]:
    """Return the inches that ``draw_gains`` needs."""
    return 6.4, 1.2 + 0.28 * len(summary)


def draw_gains(ax: Axes, summary: pd.DataFrame, found: Findings) -> None:
    """Draw each method's gain and interval, marked as better, worse or not shown to differ."""
    rows, metric = summary.drop(index=[found.baseline]), found.metric.name
    gain, low, high = (rows[name].to_numpy(float) for name in ("gain", "gain_low", "gain_high"))
    # A method that is far worse must not squeeze the rest into a line: it becomes an arrow.
    usual = 4 * np.median(high - low) or np.inf
    left = min(low[high > -usual].min(initial=0), -min(usual, np.ptp([*low, *high])) / 8)
    right = max(high.max(), -left / 4)
    pad = 0.05 * (right - left) or 1
    for row, (middle, start, end) in enumerate(zip(gain, low, high, strict=True)):
        color, marker = _STYLES[int(start > 0) - int(end < 0)]
        if middle < left:
            ax.plot(left - pad / 2, row, marker="<", color=color)
            ax.text(left + pad / 4, row, f"{middle:.3g}", color=color, va="center", size="small")
        else:
            ax.plot([start, end], [row, row], color=color, linewidth=2)
            ax.plot(middle, row, marker=marker, color=color)
    ax.axvline(0, color=LOSS_COLORS["ce"], linewidth=1, linestyle=":")
    names = [_label(found, method) for method in rows.index]
    ax.set_yticks(range(len(rows)), names, parse_math=False, size="small")
    ax.set(xlim=(left - pad, right + pad), ylim=(len(rows) - 0.4, -0.6))
    ax.locator_params(axis="x", nbins=5)
    what = "expected cost saved" if metric == "cost" else f"{METRIC_NAMES[metric]} gained"
    zero = _label(found, found.baseline)
    ax.set_xlabel(f"{what}, with 95% intervals\n(0 is {zero};\nright is better)", parse_math=False)
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right", "left"]].set_visible(False)


def trade_off(found: Findings) -> Figure:
    """Missed against needless referrals at every threshold, with today and the choice marked."""
    from sklearn.metrics import roc_curve

    labels, risks = _pooled(found, found.calibrated or found.probs, found.choice[0])
    false_alarms, caught, _ = roc_curve(labels, risks)
    needless = false_alarms * (len(found.labels) - found.n_positive)
    figure, ax = _figure()
    missed = (1 - caught) * found.n_positive
    ax.plot(needless, missed, color=plots.CLASS_COLORS[0], label="every possible threshold")
    marked = np.array([found.mistakes(method)[::-1] for method in (found.today, found.choice)])
    styles = [("today", _BEFORE, "o"), ("proposed", _AFTER, "D")]
    for place, (name, color, marker) in zip(marked, styles, strict=True):
        ax.plot(*place, marker, color=color, markersize=8, label=name, clip_on=False, zorder=3)
    # The curve's long, flat tail would squeeze the two marks into a corner.
    right = min(max(2.5 * marked[:, 0].max(), needless[caught >= 0.95][0], 1), needless[-1])
    ax.set(xlabel="flagged needlessly", ylabel="missed", xlim=(0, right), ylim=0)
    ax.locator_params(integer=True, nbins=5)
    ax.legend(frameon=False, loc="upper right")
    return figure


def reliability(found: Findings) -> Figure:
    """The risk of needing referral or, without one, the probability of the likeliest grade."""
    figure, ax = _figure()
    plots.reliability(ax, *_pooled(found, found.probs, found.today[0]), color=_BEFORE).set_label(
        "today"
    )
    proposed = _pooled(found, found.calibrated or found.probs, found.choice[0])
    plots.reliability(ax, *proposed, color=_AFTER).set_label("proposed")
    if found.referral_scores:
        ax.set(xlabel="stated risk", ylabel="share in which it came true")
    ax.legend(frameon=False, loc="best")
    return figure


def _pooled(
    found: Findings, probs: dict[str, np.ndarray], model: str
) -> tuple[np.ndarray, np.ndarray]:
    """The labels and probabilities of all a model's seeds; as referrals, if there are any."""
    labels, p = np.tile(found.labels, len(probs[model])), np.concatenate(probs[model])
    positive = found.metric.positive
    return (positive[labels], (p @ positive).clip(0, 1)) if found.referral_scores else (labels, p)


def _figure() -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.8, 3.6), layout="constrained")
    ax = figure.subplots()
    ax.spines[["top", "right"]].set_visible(False)
    return figure, ax


def _label(found: Findings, method: Method) -> str:
    model, rule = method
    label = RULES[rule].label if rule in RULES else rule
    name = textwrap.fill(found.model_name(model), 28, max_lines=1, placeholder="…")
    return label if rule == "constant" else f"{name}, {label}"
