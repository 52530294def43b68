"""A program written against a release keeps working: the public interface may only grow.

A default may change where users gain by it. The changelog must then give the upgrade step: one
entry that names the function or widget and, as code, the argument that restores the old default,
such as ``fit_policy`` and ``calibration="temperature"``.
"""

import json
import re
from pathlib import Path

import pytest

from tests.release.surface import surface, widget_defaults

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json"))
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
VARIADIC = ("VAR_POSITIONAL", "VAR_KEYWORD")
CHANGELOG = Path(__file__).parents[2] / "CHANGELOG.md"


def has_step(changelog, owner, argument, default):
    """Whether one paragraph, list item or table row names ``owner`` and the old default."""
    entries = re.split(r"\n(?=\n|[-|] )", changelog.replace('"', "'"))
    name, step = re.escape(owner.rpartition(".")[2]), re.escape(f"{argument}={default}")
    return any(re.search(rf"\b{name}\b", e) and re.search(rf"\b{step}[`,)]", e) for e in entries)


def breaks(owner, old, new, changelog):
    """Say what would stop a call that fits the parameters ``old`` from fitting ``new``."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if kind in VARIADIC:
            if not any(kind == other for _, other, _ in new):
                yield f"*{name} is gone"
        elif name not in now:
            yield f"{name} is gone"
        elif kind in BY_POSITION and now[name][:2] != (place, kind):
            yield f"{name} has moved"
        elif default not in (None, now[name][2]) and not has_step(changelog, owner, name, default):
            yield f"the default of {name} has changed, and the changelog lacks `{name}={default}`"
    for name, (_, kind, default) in now.items():
        if default is None and kind not in VARIADIC and name not in [each[0] for each in old]:
            yield f"{name} is new and required"


@pytest.fixture
def changelog():
    return CHANGELOG.read_text(encoding="utf-8")


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_every_released_name_and_argument_is_still_there(release, changelog):
    released, today = json.loads((release / "surface.json").read_text()), surface()
    assert sorted(released.keys() - today.keys()) == []
    broken = {
        name: list(breaks(name, old, today[name], changelog))
        for name, old in released.items()
        if old
    }
    assert {name: faults for name, faults in broken.items() if faults} == {}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_widgets_keep_their_defaults(release, changelog):
    released, today = json.loads((release / "widget_defaults.json").read_text()), widget_defaults()
    assert sorted(released.keys() - today.keys()) == []
    changed = {name: old for name, old in released.items() if today[name] != old}
    assert {
        n: old for n, old in changed.items() if not has_step(changelog, *n.split("."), old)
    } == {}


X, GAMMA = ["x", "POSITIONAL_OR_KEYWORD", None], ["gamma", "POSITIONAL_OR_KEYWORD", "2"]


@pytest.mark.parametrize(
    ("new", "fault"),
    [
        ([X, GAMMA, ["more", "KEYWORD_ONLY", "None"]], None),
        ([X], "gamma is gone"),
        ([X, ["gamma", "KEYWORD_ONLY", "2"]], "gamma has moved"),
        ([X, GAMMA, ["more", "KEYWORD_ONLY", None]], "more is new and required"),
    ],
)
def test_the_guard_tells_growth_from_a_break(new, fault):
    assert next(breaks("losses.focal", [X, GAMMA], new, ""), None) == fault


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("- `losses.focal` now uses 1.\n  Pass `gamma=2` for the old result.", True),
        ("| `focal` | Call `focal(x, gamma=2)` |", True),
        ("", False),
        ("- `focal` has a new `gamma`.", False),
        ("- `focal` now has `gamma=2.5`.", False),
        ("- `binary_focal` now uses 1. Pass `gamma=2`.", False),
        ("- `focal` is faster.\n- For `other`, pass `gamma=2`.", False),
    ],
)
def test_a_changed_default_needs_its_step_in_the_changelog(text, accepted):
    faults = list(breaks("losses.focal", [X, GAMMA], [X, [*GAMMA[:2], "1"]], text))
    assert len(faults) == (0 if accepted else 1)
