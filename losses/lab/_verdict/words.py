"""The verdict on several models, for the person who trains them."""

import html
from collections.abc import Sequence

from losses.lab._reading.values import listing
from losses.lab._scoring.metrics import METRIC_NAMES
from losses.lab._scoring.rules import RULES
from losses.lab._verdict.findings import TRIVIAL, Findings, Method

_FEW_ROWS = 200


def verdict(
    found: Findings, *, more_seeds: str, more_rows: str = "", cautions: Sequence[str] = ()
) -> str:
    """Say in a sentence each what to use, on what evidence, and what to beware of.

    ``more_seeds`` and ``more_rows`` tell the caller how to narrow an interval that lacks them.
    """
    choice, baseline, rows = found.choice, found.baseline, found.table.to_dict("index")
    metric = METRIC_NAMES[found.metric.name]
    metric += f" for {positives(found)}" if found.metric.ranks else ""

    def gain(method: Method) -> str:
        said = with_interval(found, *(rows[method][c] for c in ("gain", "gain_low", "gain_high")))
        if method in found.short_of_seeds:
            return f"{said}; the seeds, not the rows, make that interval wide, so {more_seeds}"
        if method != choice and found.n_cases < _FEW_ROWS and not found.folded:
            return f"{said} on only {found.n_cases} test rows{more_rows}"
        return said

    if choice != baseline:
        said = (
            f"Use {describe(found, choice)}. Its {metric} is {_value(found, choice)}, against "
            f"{_value(found, baseline)} for {describe(found, baseline)}: a gain of {gain(choice)}."
        )
    else:
        rival = _closest_rival(found)
        is_tie = rows[rival]["gain_low"] == rows[rival]["gain_high"] == 0
        said = (
            f"No {'gain' if rows[rival]['gain_high'] < 0 else 'difference'} shown: keep "
            f"{describe(found, baseline)}, whose {metric} is {_value(found, baseline)}. The "
            f"closest rival, {describe(found, rival)}, "
            f"{'scored exactly the same' if is_tie else f'gained {gain(rival)}'}."
        )
        said += f" {why}" if (why := why_a_tie(found)) else ""
    if notes := [f"that {caution}" for caution in [*_cautions(found), *cautions]]:
        *first, last = notes
        said += f" Note {'; '.join([*first, f'and {last}']) if first else last}."
    return said


def why_a_tie(found: Findings) -> str:
    """Explain a rival that differs from the baseline by argmax, but not with a policy each."""
    rival, score = _closest_rival(found), found.metric.name
    rows, plain = found.table.to_dict("index"), (rival[0], "argmax")
    gain, low, high = (rows[rival][column] for column in ("gain", "gain_low", "gain_high"))
    gap = abs(rows[plain][score] - rows[found.today][score]) if plain in rows else 0
    is_tie = found.choice == found.baseline and low <= 0 <= high
    if not (is_tie and gap > max(-low, high, 4 * abs(gain))):
        return ""
    return (
        f"Taking the likeliest grade, the two look different ({_value(found, found.today)} for "
        f"{found.model_name(found.today[0])}, {_value(found, plain)} for "
        f"{found.model_name(rival[0])}), but only because they draw the lines between grades in "
        "different places. With the lines drawn well for each, no difference is left."
    )


def describe(found: Findings, method: Method) -> str:
    """Name a model and a rule in words."""
    if method == TRIVIAL:
        return "the best constant answer"
    return f"{found.model_name(method[0])} with {rule_words(found, method[1])}"


def rule_words(found: Findings, rule: str) -> str:
    """Name a rule in words."""
    if rule == "sensitivity" and found.required is not None:
        return f"a threshold for {100 * found.required.sensitivity:g}% sensitivity"
    return RULES[rule].words


def positives(found: Findings) -> str:
    """Name the grades that count as positive."""
    if found.metric.referral is None:
        return "each class in turn"
    worse = " or worse" if found.metric.positive.sum() > 1 else ""
    return f"{found.grades[found.metric.referral]!r}{worse}"


def with_interval(
    found: Findings, gain: float, low: float, high: float, score: str | None = None
) -> str:
    """Write a difference with its interval."""
    size, start, end = (found.text(value, score) for value in (gain, low, high))
    return f"{size} (95% interval {start} to {end})"


def blockquote(lines: list[str]) -> str:
    """Return a verdict as a notebook shows it."""
    # The classes keep MathJax, in notebooks and in the book, away from a name with a $ in it.
    text = "<br>".join(map(html.escape, lines))
    return f'<blockquote class="tex2jax_ignore mathjax_ignore">{text}</blockquote>'


def _closest_rival(found: Findings) -> Method:
    """A rival whose gain only the seeds hide, else the highest ranked of another model."""
    rivals = [method for method in found.ranked() if method != found.baseline] or [TRIVIAL]
    hidden = {method for method, low in found.short_of_seeds.items() if low > 0}
    return min(rivals, key=lambda method: (method not in hidden, method[0] == found.baseline[0]))


def _value(found: Findings, method: Method) -> str:
    return found.text(found.table[found.metric.name][method])


def _cautions(found: Findings) -> list[str]:
    choice, cautions = found.choice, []
    if choice not in found.beats_constant:
        given = found.grades[found.decisions[TRIVIAL][0, 0]]
        constant = "a constant answer" if found.names else f"always answering {given!r}"
        cautions.append(f"the choice was not shown to beat {constant} ({_value(found, TRIVIAL)})")
    if choice == found.baseline and (found.table["gain_low"][found.ranked()] > 0).any():
        cautions.append("the rivals which beat the baseline were not shown to beat a constant")
    if seeds := found.collapsed(choice):
        total = len(found.decisions[choice])
        cautions.append(f"the choice collapsed to a single grade in {seeds} of {total} seeds")
    if never := found.never_predicted(choice):
        cautions.append(f"the choice never predicts {listing(never)}")
    if stuck := [m[0] for m in found.ranked() if m[1] == "argmax" and found.collapsed(m)]:
        cautions.append(f"{listing(stuck, 3)} gave a single grade under argmax in some seed")
    if found.metric.ordered and len(found.grades) > 2:
        cautions.append("the grades were assumed to be ordered (if not, pass ordered=False)")
    return cautions
