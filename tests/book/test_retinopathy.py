"""What running the retinopathy chapter leaves out: its optional cell, and its copied figure."""

import base64

import nbformat
import numpy as np
import pandas as pd
import transformers
from PIL import Image

from tools.notebooks import ROOT, tags

NOTEBOOK = nbformat.read(ROOT / "book/retinopathy.ipynb", as_version=4)
CODE = [cell for cell in NOTEBOOK.cells if cell.cell_type == "code"]


def test_the_headline_picture_is_the_chapters():
    (cell,) = (cell for cell in CODE if "headline" in tags(cell))
    stored = base64.b64decode(cell.outputs[0].data["image/png"])
    assert (ROOT / "book/headline.png").read_bytes() == stored, "run `make refresh` on the chapter"


def test_the_fine_tuning_cell_runs_on_made_up_photographs(tmp_path):
    folder = tmp_path / "regular_fundus_images"
    write_deepdrid(folder, {"training": range(20), "validation": range(20, 25)})
    config = transformers.Dinov2Config(hidden_size=16, num_attention_heads=2, num_hidden_layers=1)
    transformers.Dinov2Model(config).save_pretrained(tmp_path / "model")
    transformers.ImageProcessingMixin(image_mean=[0.5] * 3, image_std=[0.5] * 3).save_pretrained(
        tmp_path / "model"
    )
    names = {}
    for cell in CODE:
        if cell.source.startswith(("# @title Imports", "FOLDER = None")):
            exec(cell.source.replace("plots.use_style()", ""), names)

    table = names["fine_tune"](folder, backbone=tmp_path / "model", size=28)
    assert len(table) == 4
    assert table.score.between(-1, 1).all()
    assert table.gain["cross-entropy, argmax"] == 0


def write_deepdrid(folder, parts):
    """Write two plain photographs for each patient, laid out as DeepDRiD is."""
    for part, patients in parts.items():
        name, rows = f"regular-fundus-{part}", []
        for patient in patients:
            grade, images = patient % 5, folder / name / "Images" / str(patient)
            images.mkdir(parents=True)
            for eye in ("left", "right"):
                image = f"{patient}_{eye[0]}1"
                noise = np.random.default_rng([patient, len(eye)]).integers(50, size=(30, 36, 3))
                Image.fromarray(np.uint8(noise + 50 * grade)).save(images / f"{image}.jpg")
                row = {"patient_id": patient, "image_id": image, f"{eye}_eye_DR_Level": grade}
                rows.append(row)
        pd.DataFrame(rows).to_csv(folder / name / f"{name}.csv", index=False)
