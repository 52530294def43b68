"""The first screen of a report, for someone who knows the cases and not the methods."""

from typing import Any

import numpy as np

from losses.cost import default_costs
from losses.lab._scoring.metrics import METRIC_NAMES
from losses.lab._scoring.rules import RULES
from losses.lab._verdict.findings import Findings
from losses.lab._verdict.words import positives


def how_to_answer(found: Findings) -> str:
    """Say what the chosen rule does."""
    rule, required = found.choice[1], found.required
    if required is not None:
        promise = f"{100 * required.sensitivity:g}% of the cases that need it"
        if required.confidence is not None:
            promise = f"at least {promise}, with {100 * required.confidence:g}% confidence"
        return f"Refer from the level of risk that catches {promise}."
    if found.names is not None and rule == "min_cost":
        return "Give each label whenever missing it would cost more, on average, than a false flag."
    return f"For each case, {RULES[rule].plainly}."


def changes(found: Findings) -> list[dict[str, Any]]:
    """Return a row for each figure: its name, its meaning, today's value, the new one and a range.

    The range holds the change from today's value, with 95% confidence.
    """
    scores, rows = found.against_today.to_dict("index"), []
    if found.referral_scores:
        ill, well = found.n_positive, len(found.labels) - found.n_positive
        kinds = [
            ("Missed", f"of {ill:,} cases that need referral (grade {positives(found)})", ill),
            ("Referred needlessly", f"of {well:,} other cases", well),
        ]
        if found.names is not None:
            kinds = [("Labels missed", f"of {ill:,}", ill), ("False flags", f"of {well:,}", well)]
        for (name, meaning, total), score in zip(kinds, found.referral_scores, strict=True):
            row = scores[score]
            values = [1 - row["today"], 1 - row["choice"], -row["gain_high"], -row["gain_low"]]
            rows.append(_row(name, meaning, [f"{total * value:z,.0f}" for value in values]))
    for score in dict.fromkeys(["cost", found.metric.name]):
        row, sign = scores[score], -1 if score == "cost" else 1
        values = [
            row["today"],
            row["choice"],
            *sorted([sign * row["gain_low"], sign * row["gain_high"]]),
        ]
        name, meaning = METRIC_NAMES[score].capitalize(), "higher is better, and 1 is perfect"
        if score == "cost":
            name, meaning = "Cost of mistakes", "for an average case; lower is better"
        elif score == "qwk":
            name = "Agreement with the true grade (kappa)"
        rows.append(_row(name, meaning, [found.text(value, score) for value in values]))
    return rows


def how_sure(found: Findings) -> str:
    """Say whether the changes in the main score and in missed cases could be chance."""
    said = _of_main_score(found)
    if found.referral_scores:
        caught = found.against_today.loc["sensitivity"]
        if caught["gain_low"] > 0:
            said += " Fewer are missed, by more than chance."
        elif caught["gain"] < 0:
            chance = ", though that could be chance" if caught["gain_high"] >= 0 else ""
            said += f" More are missed than today{chance}: decide whether that is acceptable."
    return said


def _of_main_score(found: Findings) -> str:
    score = found.metric.name
    row = found.against_today.loc[score]
    name = {"cost": "cost", "qwk": "agreement"}.get(score, METRIC_NAMES[score])
    if row["gain_low"] == row["gain_high"] == 0:
        return f"On these cases, the {name} is exactly as it is today."
    if row["gain_low"] > 0:
        return f"The improvement in {name} is unlikely to be chance."
    if row["gain_high"] >= 0:
        return f"The difference in {name} could be chance."
    price = "" if found.required is None else " That is the price of catching so many."
    return f"The {name} is worse than today, by more than chance.{price}"


def cost_basis(found: Findings) -> str:
    """Say what the costs are, if they are the default ones, which nobody may have chosen."""
    M, n = found.metric.M, len(found.grades)
    if np.array_equal(M, 1 - np.eye(n)):
        return "Every mistake was taken to cost the same."
    if np.array_equal(M, default_costs(n)):
        return "A mistake was taken to cost more the further it is from the true grade."
    return "The cost of each mistake is listed at the end."


def _row(name: str, meaning: str, texts: list[str]) -> dict[str, Any]:
    today, new, *ends = texts
    signed = [end.replace("-", "−") if end[0] == "-" else f"+{end}" for end in ends]
    change = "none" if today == new and ends[0] == ends[1] else " to ".join(signed)
    return {"name": name, "meaning": meaning, "today": today, "new": new, "change": change}
