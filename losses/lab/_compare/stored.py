"""Turn what version 0.1 pickled into policies that give the same answers."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from losses.lab._compare.candidates import BASELINE
from losses.lab._policy.fitting import with_raw_argmax
from losses.lab._policy.policy import Policy
from losses.lab._scoring.calibration import Calibration
from losses.lab._scoring.rules import to_equal_shares


class Decider:
    """What stood in the place of policies: a calibration, and a setting for each rule."""

    calibration: Calibration | None
    settings: dict[str, Any]

    def policies(self, grades: list[Any]) -> dict[str, Policy]:
        """Return the policy for each rule."""
        return _policies(grades, self.calibration, self.settings)


def upgrade_findings(state: dict[str, Any]) -> dict[str, Any]:
    """Return the attributes of a stored comparison's findings, as they are kept now."""
    grades, study = state["grades"], state["study"]
    state = state | {"folded": bool(study.other_folds)}
    if "deciders" in state:
        policies = {loss: each.policies(grades) for loss, each in state.pop("deciders").items()}
        return state | {"policies": policies}
    del state["evidence"]  # at ff2b042, which also calibrated nothing
    shared = {"argmax": None, "min_cost": state["metric"].M, "prior_corrected": study.task.counts}
    return state | {
        "policies": {
            loss: _policies(grades, None, shared | {"cut_points": cuts})
            for loss, cuts in state["cut_points"].items()
        },
        "baseline": (BASELINE, "min_cost"),
        "groups": study.task.test.groups,
        "calibrated": {},
        "short_of_seeds": {},
    }


def _policies(
    grades: list[Any], calibration: Calibration | None, settings: dict[str, Any]
) -> dict[str, Policy]:
    calibration = calibration or Calibration(1.0, (0.0,) * len(grades))
    least_cost = Policy(grades, **asdict(calibration), costs=np.array(settings["min_cost"]))
    settings = settings | {"prior_corrected": to_equal_shares(settings["prior_corrected"])}
    policies = {
        rule: replace(least_cost, rule=rule, setting=each) for rule, each in settings.items()
    }
    return policies | {"argmax": with_raw_argmax(least_cost), "min_cost": least_cost}
