"""The policy's file: JSON that people can read, checked field by field when it is loaded."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from losses.lab._reading.grades import check_grades
from losses.lab._scoring.calibration import FLOOR
from losses.lab._scoring.rules import RULES

if TYPE_CHECKING:
    from losses.lab._policy.policy import Policy

FORMAT = "losses-policy"
VERSION = 2  # raise it if a field changes its meaning, and keep reading the older versions
_LARGEST = sys.float_info.max


def fields_of(policy: "Policy") -> dict[str, Any]:
    """Return what the file holds of one policy."""
    referral = None
    if policy.threshold is not None:
        first = policy.grades.index(policy.referral_grade)
        referral = {"from_index": first, "threshold": policy.threshold}
    fields = {
        "grades": [plain(grade) for grade in policy.grades],
        "calibration": {name: getattr(policy, name) for name in ("temperature", "biases", "floor")},
        "costs": policy.costs.tolist(),
        "referral": referral,
    }
    if policy.setting is not None:
        rows = np.atleast_2d(policy.setting).tolist()
        names = ["cut_points"] if policy.rule == "cut_points" else ["offsets", "weights"]
        fields["rule"] = {"name": policy.rule, **dict(zip(names, rows, strict=True))}
    return fields


def plain(name: Any) -> Any:
    """Return the name of a grade or a label as JSON can hold it."""
    return name if isinstance(name, str | int | float) else str(name)


def write(path: str | os.PathLike[str], fields: dict[str, Any]) -> Path:
    """Write one field to a line, and the costs or the labels one row to a line.

    The version is the lowest that can hold the fields, as a service refuses one it does not know.
    """
    path = Path(path)
    if path.suffix.lower() != ".json":  # never write over the predictions by a slip
        raise ValueError(f"the policy's name must end in .json, got {str(path)!r}")
    dump = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def text(name: str, value: Any) -> str:
        if name in ("costs", "labels"):
            return "[\n" + ",\n".join(f"    {dump(row)}" for row in value) + "\n  ]"
        return dump(value)

    head = {"format": FORMAT, "version": 2 if fields.keys() & {"rule", "labels"} else 1}
    lines = ",\n".join(
        f'  "{name}": {text(name, value)}' for name, value in (head | fields).items()
    )
    path.write_bytes(f"{{\n{lines}\n}}\n".encode())
    return path


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Return the attributes of the policy in a file or, under "labels", those of each label's."""
    try:
        saved = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is damaged or is not a policy: it is not JSON ({error})."
        ) from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError(f'{path} is not a policy: it lacks "format": "{FORMAT}".')
    version: Any = saved.get("version")
    if _fits(version, (), 1, _LARGEST) and version > VERSION:
        raise ValueError(
            f"{path} is a policy of version {version}, which is newer than this package can read "
            f"(version {VERSION}). Upgrade the package."
        )
    try:
        if isinstance(version, bool) or version not in range(1, VERSION + 1):
            raise ValueError(f'"version" must be a whole number from 1, got {version!r:.80}.')
        if version == 1 or "labels" not in saved:
            return _attributes(saved, version)
        if not isinstance(saved["labels"], list) or not saved["labels"]:
            raise ValueError('"labels" must be a list with a policy for each label.')
        labels = [(_field(each, "name"), _attributes(each, version)) for each in saved["labels"]]
        if any(len(each["grades"]) != 2 for _, each in labels):
            raise ValueError('each of "labels" must have two grades.')
        return {"labels": labels}
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _attributes(saved: dict[str, Any], version: int) -> dict[str, Any]:
    def numbers(name: str, wanted: str, *shape: int, low: float, high: float = _LARGEST) -> Any:
        value = _field(saved, name)
        if not _fits(value, shape, low, high):
            raise ValueError(f'"{name}" must be {wanted}, got {value!r:.80}.')
        return value

    grades = _field(saved, "grades")
    if not isinstance(grades, list) or not all(
        isinstance(grade, str | bool) or _fits(grade, (), -_LARGEST, _LARGEST) for grade in grades
    ):
        raise ValueError(f'"grades" must be a list of names or numbers, got {grades!r:.80}.')
    n = len(check_grades(grades))
    temperature = numbers("calibration.temperature", "a number of at least 1e-6", low=1e-6)
    biases = numbers("calibration.biases", f"{n} numbers, one for each grade", n, low=-_LARGEST)
    saved["calibration"].setdefault("floor", FLOOR)
    floor = numbers("calibration.floor", "a number from 1e-300 to 1", low=1e-300, high=1)
    costs = numbers("costs", f"{n} rows of {n} numbers", n, n, low=-_LARGEST)
    attributes = {
        "grades": grades,
        "temperature": float(temperature),
        "biases": tuple(map(float, biases)),
        "floor": float(floor),
        "costs": np.array(costs, dtype=np.float64),
    }
    if _field(saved, "referral") is not None:
        first = _field(saved, "referral.from_index")
        if isinstance(first, bool) or first not in range(1, n):
            raise ValueError(
                f'"referral.from_index" must be an integer from 1 to {n - 1}, got {first!r:.80}.'
            )
        threshold = numbers("referral.threshold", "a number from 0 to 1", low=0, high=1)
        attributes |= {"referral_grade": grades[int(first)], "threshold": float(threshold)}
    if version > 1 and saved.get("rule") is not None:  # version 1 ignores keys that it lacks
        name, names = _field(saved, "rule.name"), [name for name in RULES if name != "min_cost"]
        if name not in names or "threshold" in attributes:
            raise ValueError(f'"rule.name" must be one of {names}, and "referral" must be null.')
        if name == "cut_points":
            wanted = f"{n - 1} numbers, lowest first"
            setting = numbers("rule.cut_points", wanted, n - 1, low=-_LARGEST)
            if setting != sorted(setting):
                raise ValueError(f'"rule.cut_points" must be {wanted}, got {setting!r:.80}.')
        else:
            offsets = numbers("rule.offsets", f"{n} numbers", n, low=-_LARGEST)
            setting = [offsets, numbers("rule.weights", f"{n} numbers from 0", n, low=0)]
            if not any(setting[1]):
                raise ValueError('"rule.weights" must not all be 0.')
        attributes |= {"rule": name, "setting": np.array(setting, dtype=np.float64)}
    return attributes


def _field(saved: Any, name: str) -> Any:
    for part in name.split("."):
        if not isinstance(saved, dict) or part not in saved:
            raise ValueError(f'"{name}" is missing.')
        saved = saved[part]
    return saved


def _fits(value: Any, shape: tuple[int, ...], low: float, high: float) -> bool:
    """Whether ``value`` is a number, or nested lists of this shape, with all in the range."""
    if not shape:
        return type(value) in (int, float) and low <= value <= high
    return (
        isinstance(value, list)
        and len(value) == shape[0]
        and all(_fits(item, shape[1:], low, high) for item in value)
    )
