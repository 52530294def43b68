"""The detection chapter's photographs, and the script that makes them."""

import io
import sys
import zipfile

import numpy as np
from hatchling.builders.wheel import WheelBuilder
from PIL import Image

from tools import idrid
from tools.notebooks import ROOT


def test_the_wheel_holds_the_photographs_and_their_credit(tmp_path):
    wheel = zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=tmp_path)))
    assert wheel.read("losses/idrid.npz") == idrid.OUT.read_bytes()
    assert b"Porwal" in wheel.read("losses/idrid-LICENSE.txt")
    assert idrid.OUT.stat().st_size < 1e6


def test_the_script_keeps_each_mask_on_its_photographs_lesion(tmp_path, monkeypatch):
    for number in (1, 2):
        lesion = np.zeros((712, 1072), np.uint8)
        lesion[200 * number : 200 * number + 20, 300:340] = 1
        mask = Image.fromarray(lesion)
        mask.putpalette([0, 0, 0, 255, 0, 0])
        for name, image in {idrid.PHOTOGRAPH: mask.convert("RGB"), idrid.MASK: mask}.items():
            path = tmp_path / name.format(number)
            path.parent.mkdir(parents=True, exist_ok=True)
            image.save(path)
    out = tmp_path / "made.npz"
    monkeypatch.setattr(idrid, "COUNT", 2)
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), f"--out={out}"])
    idrid.main()

    with np.load(out) as made, np.load(idrid.OUT) as kept:
        assert (made.files, made["version"]) == (kept.files, kept["version"])
        masks = made["exudates"]
        assert masks.shape[1:] == kept["exudates"].shape[1:]
        red = np.array(Image.open(io.BytesIO(made["photographs"])))[..., 0] > 128
    assert masks.sum(axis=(1, 2)).tolist() == [200, 200]
    assert (red.reshape(masks.shape) == masks).all()
