import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from losses import lab
from losses.lab._scoring.rules import RULES
from tests.lab.policy.drawn import drawn

VERSION_1 = Path(__file__).with_name("version1.json")  # users hold such files: never edit it
VERSION_2 = [VERSION_1.with_name(f"version2_{name}.json") for name in ("rule", "labels")]
TEXT = VERSION_1.read_text(encoding="utf-8")
MANUAL = Path(__file__).parents[3] / "book/reference/policy.md"
LABELS, PROBS = drawn(1000, 2.0, (1, 0, -1))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "policy.json"


def test_a_version_1_file_keeps_its_meaning(path):
    policy = lab.load_policy(VERSION_1)
    scaled = np.sqrt([0.64, 0.32, 0.04]) * np.exp([0, 0.5, -0.5])
    assert policy.predict_proba([[0.64, 0.32, 0.04]])[0] == pytest.approx(scaled / scaled.sum())
    scaled = np.sqrt([1, 0.0001, 0.0001]) * np.exp([0, 0.5, -0.5])
    assert policy.predict_proba([[1, 0, 0]])[0] == pytest.approx(scaled / scaled.sum())
    probs = [[1, 0, 0], [0.64, 0.32, 0.04], [0.9, 0, 0.1]]
    assert policy.predict(probs).tolist() == ["none", "mild", "sévère"]
    assert policy.save(path).read_text(encoding="utf-8") == TEXT


@pytest.mark.parametrize("sensitivity", [None, 0.9])
@pytest.mark.parametrize("grades", [["a", '"b"\n', "<c>"], np.array([3, 2, 1]), [0, "1b", 2.5]])
def test_a_saved_policy_gives_the_same_answers(path, grades, sensitivity):
    labels = np.array(grades, dtype=object)[LABELS]
    fitted = lab.fit_policy(
        labels, PROBS, grades=grades, calibration="bias", sensitivity=sensitivity
    )
    loaded = lab.load_policy(fitted.save(path))
    np.testing.assert_array_equal(loaded.predict_proba(PROBS), fitted.predict_proba(PROBS))
    assert loaded.predict(PROBS).tolist() == fitted.predict(PROBS).tolist()


def test_grades_that_json_lacks_are_saved_as_text(path):
    labels = pd.cut(LABELS, [-1, 0, 1, 2])
    assert lab.load_policy(lab.fit_policy(labels, PROBS).save(path)).grades[0] == "(-1, 0]"


@pytest.fixture(scope="module")
def program():
    names = {}
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    exec(next(block for block in blocks if "def apply" in block), names)
    return names


@pytest.mark.parametrize("settings", [{"sensitivity": 0.9}, *({"rule": rule} for rule in RULES)])
def test_the_file_and_the_manuals_program_give_the_same_answers(path, program, settings):
    probs, M = PROBS.round(2), [[0, 1, 4], [2, 0, 1], [8, 2, 0]]
    policy = lab.fit_policy(LABELS, probs, M, **settings)
    saved = json.loads(policy.save(path).read_bytes())
    assert [program["apply"](saved, p) for p in probs.tolist()] == policy.predict(probs).tolist()
    assert lab.load_policy(path).predict(probs).tolist() == policy.predict(probs).tolist()
    assert saved["version"] == (1 if policy.rule == "min_cost" else 2)


def test_a_version_2_file_keeps_its_meaning(path, program):
    cuts, many = (lab.load_policy(file) for file in VERSION_2)
    assert cuts.predict([[0.5, 0.5, 0], [0.3, 0.7, 0], [0, 0.7, 0.3]]).tolist() == [0, 1, 2]
    probs, expected = [[0.3, 0.3], [0.1, 0.4]], [[1, 0], [0, 1]]
    assert many.labels == ["joy", "grief"] and many.predict(probs).tolist() == expected
    saved = json.loads(VERSION_2[1].read_bytes())
    assert [program["apply_labels"](saved, p) for p in probs] == expected
    for policy, file in zip((cuts, many), VERSION_2, strict=True):
        assert policy.save(path).read_bytes() == file.read_bytes()


@pytest.mark.parametrize(
    ("number", "old", "new", "message"),
    [
        (0, "0.6, 1.2", "1.2, 0.6", "lowest first"),
        (0, "0.6, 1.2", "0.6", "2 numbers"),
        (0, '"name": "cut_points"', '"name": "best"', '"rule.name" must be'),
        (0, '"referral": null', '"referral": {"from_index": 1, "threshold": 0.5}', "null"),
        (1, "[1.0, 2.0]", "[0, 0]", "not all be 0"),
        (1, "[1.0, 2.0]", "[1, -2]", '"rule.weights" must be'),
        (1, '"name": "joy", ', "", '"name" is missing'),
    ],
)
def test_a_damaged_rule_or_label_is_named(path, number, old, new, message):
    path.write_text(VERSION_2[number].read_text().replace(old, new))
    with pytest.raises(ValueError, match=f"damaged.*{message}"):
        lab.load_policy(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_opens(path, encoding):
    path.write_text(TEXT.replace("{\n", '{"by": "me",\n'), encoding=encoding, newline="\r\n")
    assert lab.load_policy(path).grades[2] == "sévère"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (TEXT, "", "not JSON"),
        (TEXT[100:], "", "not JSON"),
        (TEXT, "[" * 100_000, "not JSON"),
        (TEXT, "[1]", "not a policy"),
        ("losses-policy", "other", "not a policy"),
        ('"version": 1', '"version": 3', "version 3, which is newer.*Upgrade"),
        ('"version": 1', '"version": "1"', '"version" must be'),
        ('"version": 1', '"version": true', '"version" must be'),
        ('"mild"', '"None"', "twice"),
        ('"mild"', "null", '"grades" must be'),
        ('"mild", ', "", '"calibration.biases" must be 2 numbers'),
        ('"temperature": 2.0', '"temperature": 0', '"calibration.temperature" must be'),
        ('"temperature": 2.0', '"temperature": NaN', '"calibration.temperature" must be'),
        ('"temperature": 2.0, ', "", '"calibration.temperature" is missing'),
        ("0.0001", "0", '"calibration.floor" must be'),
        ("8.0", "1" + "0" * 400, '"costs" must be 3 rows of 3'),
        ("8.0", '"8"', '"costs" must be 3 rows of 3'),
        ("8.0, ", "", '"costs" must be 3 rows of 3'),
        ('"referral"', '"referal"', '"referral" is missing'),
        ('"from_index": 2', '"from_index": 3', "from 1 to 2"),
        ('"from_index": 2', '"from_index": 1.5', "from 1 to 2"),
        ("0.12", "12", "from 0 to 1"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_or_newer_file_is_named_with_its_fault(path, old, new, message):
    path.write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=rf"policy\.json .*{message}"):
        lab.load_policy(path)


def test_saving_never_writes_over_the_predictions(tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.json"):
        lab.load_policy(VERSION_1).save(tmp_path / "predictions.csv")
    assert not list(tmp_path.iterdir())
