"""The rare-class chapter's comments, and the script that makes them."""

import sys
import zipfile

import numpy as np
from hatchling.builders.wheel import WheelBuilder

from tools import goemotions
from tools.notebooks import ROOT


def test_the_wheel_holds_the_comments(tmp_path):
    wheel = next(WheelBuilder(str(ROOT)).build(directory=tmp_path))
    assert zipfile.ZipFile(wheel).read("losses/goemotions.npz") == goemotions.OUT.read_bytes()
    assert goemotions.OUT.stat().st_size < 1.5e6


def test_the_script_keeps_each_comments_features_with_its_labels(tmp_path, monkeypatch):
    files = {
        "emotions.txt": "joy\ngrief\nneutral",
        "train.tsv": 'NA\t0,2\ta\n"say ""hi"""\t1\tb\n',
        "dev.tsv": "fine\t2\tc\n",
        "test.tsv": "7\t0\td\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def lengths(texts, components):
        return np.array([[len(text)] for text in texts]), np.ones(1)

    out = tmp_path / "made.npz"
    monkeypatch.setattr(goemotions.sentences, "features", lengths)
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), f"--out={out}", "--training-rows=2"])
    goemotions.main()

    with np.load(out) as made, np.load(goemotions.OUT) as kept:
        assert (made.files, made["version"]) == (kept.files, kept["version"])
        assert made["sizes"].tolist() == [2, 1, 1]
        assert made["features"][2:, 0].tolist() == [4, 1]
        rows = zip(made["features"][:, 0], made["labels"], strict=True)
        found = {length: made["names"][labels].tolist() for length, labels in rows}
    assert found == {2: ["joy", "neutral"], 8: ["grief"], 4: ["neutral"], 1: ["joy"]}
