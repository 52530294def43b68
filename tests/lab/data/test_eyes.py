"""The bundled eyes, and the tool that makes them."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hatchling.builders.wheel import WheelBuilder
from PIL import Image
from sklearn.linear_model import LogisticRegression

from losses import lab
from losses.lab._data.bundled import EYES
from tests.lab.backbone import require_dinov2
from tools import eyes as tool


def test_there_are_400_patients_with_two_photographs_of_each_eye():
    eyes = lab.load_eyes()
    assert np.bincount(eyes.labels).tolist() == [714, 186, 326, 282, 92]
    assert np.unique(eyes.groups, return_counts=True)[1].tolist() == [4] * 400
    assert np.array_equal(eyes.labels[::2], eyes.labels[1::2])
    assert np.array_equal(eyes.groups[::2], eyes.groups[1::2])


def test_the_features_belong_to_their_grades():
    train, _, test = lab.load_eyes().split()
    assert not set(train.groups) & set(test.groups)
    probs = LogisticRegression(C=0.01).fit(train.x, train.y).predict_proba(test.x)
    assert lab.score(test.y, probs).qwk["argmax"] > 0.6


def test_the_wheel_holds_the_eyes(tmp_path):
    wheel = next(WheelBuilder(str(Path(__file__).parents[3])).build(directory=tmp_path))
    assert zipfile.ZipFile(wheel).read("losses/eyes.npz") == EYES.read_bytes()
    assert EYES.stat().st_size < 1.5e6


def test_reducing_keeps_the_distances_between_rows():
    raw = np.random.default_rng(0).normal(size=(50, 6)) * [1, 2, 3, 4, 5, 6] + 10
    features, scale = tool.reduce(raw, components=6)
    standard, reduced = (raw - raw.mean(0)) / raw.std(0), features * scale
    assert reduced @ reduced.T == pytest.approx(standard @ standard.T, abs=0.15)
    assert (np.diff(reduced.var(0)) < 0).all()


def test_the_tool_reads_the_official_layout(tmp_path, monkeypatch):
    require_dinov2()
    for part, patient, left, right in [("training", 7, 0, 3), ("validation", 2, 4, 1)]:
        name = f"regular-fundus-{part}"
        folder = tmp_path / name / "Images" / str(patient)
        folder.mkdir(parents=True)
        images = [f"{patient}_l1", f"{patient}_r1"]
        for image, grade in zip(images, (left, right), strict=True):
            Image.new("RGB", (60, 50), (50 * grade, 80, 20)).save(folder / f"{image}.jpg")
        columns = {
            "patient_id": patient,
            "image_id": images,
            "left_eye_DR_Level": [left, None],
            "right_eye_DR_Level": [None, right],
            "patient_DR_Level": max(left, right),
        }
        pd.DataFrame(columns).to_csv(tmp_path / name / f"{name}.csv", index=False)
    out = tmp_path / "made.npz"
    options = ["--out", str(out), "--size", "28", "--components", "3"]
    monkeypatch.setattr("sys.argv", ["eyes", str(tmp_path), *options])
    tool.main()
    with np.load(out) as made, np.load(EYES) as bundled:
        assert made["grades"].tolist() == [0, 3, 4, 1]
        assert made["patients"].tolist() == [7, 7, 2, 2]
        assert made["features"].shape == (4, 3)
        assert made.files == bundled.files
        assert (made["version"], made["features"].dtype) == (bundled["version"], np.int8)
