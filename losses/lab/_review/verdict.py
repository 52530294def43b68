"""The verdict on one model: what its policy does, against the model's likeliest grade."""

from losses.cost import default_costs
from losses.lab._review.findings import CONSTANT, UNCALIBRATED, Findings
from losses.lab._scoring.metrics import METRIC_NAMES
from losses.lab._verdict.findings import Method
from losses.lab._verdict.words import positives, rule_words, with_interval

_CALIBRATIONS = {
    "temperature": "temperature scaling",
    "bias": "temperature scaling with a bias for each grade",
    "auto": "a calibration for each label",
}


def verdict(found: Findings) -> str:
    """Say what the policy is, what it does to the score and to referrals, and what to beware of."""
    calibration, rule = found.choice
    steps = rule_words(found, rule)
    if calibration == "none":
        steps += ", with no calibration"
    else:
        steps = f"{_CALIBRATIONS[calibration]}, then {steps}"
    said = [f"The policy is {steps}.", _score(found)]
    if found.referral_scores:
        said += _referrals(found)
    if found.required is None and found.over_constant["gain_low"] <= 0:
        constant = found.text(found.table[found.metric.name][CONSTANT])
        constant = f"{_name(found)} {constant}"
        said.append(f"It was not shown to beat giving every case the same answer ({constant}).")
    return " ".join(said + _assumptions(found))


def _name(found: Findings) -> str:
    return "mean cost" if found.metric.name == "cost" else METRIC_NAMES[found.metric.name]


def _score(found: Findings) -> str:
    old, new, gain, low, high = found.against_today.to_dict("index")[found.metric.name].values()
    if found.changes_nothing:
        return (
            f"It gives the same answers as the model's likeliest grade, at a {_name(found)} of "
            f"{found.text(new)}, so no difference is shown."
        )
    better, worse = ("saving", "rise") if found.metric.name == "cost" else ("gain", "fall")
    change = f"{better} of {with_interval(found, gain, low, high)}"
    if gain < 0:
        change = f"{worse} of {with_interval(found, -gain, -high, -low)}"
    said = (
        f"Its {_name(found)} is {found.text(new)}, against {found.text(old)} for the model's "
        f"likeliest grade: a {change}"
    )
    if low > 0:
        return f"{said}."
    if high >= 0:
        return f"{said}, so no difference is shown."
    if found.required is None:
        return f"{said}, so keep the likeliest grade."
    return f"{said}, which is the price of that sensitivity."


def _referrals(found: Findings) -> list[str]:
    missed, needless, choice = found.table["missed"], found.table["needless"], found.choice
    cases, flags = f"cases that need referral (grade {positives(found)})", "needless referrals"
    if found.names is not None:
        cases, flags = "true labels", "false flags"
    misses = f"Of the {found.n_positive:,} {cases}, it misses {missed[choice]:,}"
    if found.changes_nothing:
        return [f"{misses}; of the others, it refers {needless[choice]:,}."]
    said = [
        f"{misses} where the likeliest grade misses {missed[UNCALIBRATED]:,}; {flags} go from "
        f"{needless[UNCALIBRATED]:,} to {needless[choice]:,}."
    ]
    if _trades_referrals(found, choice):
        remedy = "a sensitivity" if found.required is None else "a higher sensitivity"
        said.append(
            "On these cases it saves cost but misses more referrals: if that is a bad trade, make "
            f"a miss cost more, or require {remedy}."
        )
    elif found.required is not None and _trades_referrals(found, (choice[0], "min_cost")):
        said.append(
            "Without the threshold, the least-cost decision saves cost but misses more referrals "
            f"({missed[choice[0], 'min_cost']:,})."
        )
    return said


def _trades_referrals(found: Findings, method: Method) -> bool:
    """Whether a method saves cost but misses more referrals than the likeliest grade."""
    table = found.table
    return (
        table["cost_gain"][method] > 0 and table["missed"][method] > table["missed"][UNCALIBRATED]
    )


def _assumptions(found: Findings) -> list[str]:
    """Spell out the default costs, which nobody may have chosen."""
    n_grades = found.metric.n_classes
    if (len(found.names or [1]) * default_costs(n_grades) != found.metric.M).any():
        return []
    if n_grades == 2:
        return ["A miss was taken to cost the same as a needless referral; if it does not, pass M."]
    if not found.metric.ordered:
        return []
    return [
        "The grades were taken to be in order, and costs to grow with the square of the "
        "distance; if they do not, pass M or ordered=False."
    ]
