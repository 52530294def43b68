"""Make ``losses/eyes.npz`` from DeepDRiD's photographs: ``python -m tools.eyes FOLDER``.

``FOLDER`` is ``regular_fundus_images`` of https://github.com/deepdrdoc/DeepDRiD. The file in the
package was made from a copy of those photographs that had been reduced to 512 px, so the
originals give features that are close to it and not equal.

The file holds no pixels. These are its arrays, with a row for each photograph:

``version``
    Of this layout: 1.
``features``
    Principal components of the model's standardised features, as int8, the largest first. They
    are found on all the photographs, without their grades.
``scale``
    For each component, the value of one step of ``features``.
``grades``, ``patients``, ``images``
    DeepDRiD's grade, patient number and file name. Each pair of rows is one eye.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from huggingface_hub import snapshot_download
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from losses.lab._data.bundled import EYES
from losses.lab._images.pixels import decode
from losses.lab._training.networks import Backbone

MODEL, REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
# Both were chosen by cross-validation among the 300 official training patients, with cross-entropy.
# Kappa was 0.80 at 448 px and 0.78 at 224. More components gave no better kappa, and once the lab
# has standardised them, the small ones add as much noise as the large.
SIZE = 448
COMPONENTS = 40


def list_photographs(folder: Path) -> pd.DataFrame:
    """The ``image``, ``patient``, ``grade`` and ``path`` of DeepDRiD's graded photographs."""
    parts = []
    for name in ("regular-fundus-training", "regular-fundus-validation"):
        rows = pd.read_csv(folder / name / f"{name}.csv")
        # A photograph's grade is that of its own eye. `patient_DR_Level` is the worse eye's.
        grade = rows["left_eye_DR_Level"].fillna(rows["right_eye_DR_Level"]).astype(int)
        paths = [
            folder / name / "Images" / str(patient) / f"{image}.jpg"
            for patient, image in zip(rows.patient_id, rows.image_id, strict=True)
        ]
        part = {"image": rows.image_id, "patient": rows.patient_id, "grade": grade, "path": paths}
        parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True)


def extract(paths: Sequence[Path], size: int = SIZE) -> np.ndarray:
    """For each photograph, the frozen model's class token and the mean of its patch tokens."""
    files = ["config.json", "preprocessor_config.json", "model.safetensors"]
    model = Backbone(snapshot_download(MODEL, revision=REVISION, allow_patterns=files), size)
    rows = []
    with torch.inference_mode():
        for path in tqdm(paths, desc="Photographs"):
            pixels = torch.tensor(decode(path, size)).permute(2, 0, 1) / 255
            rows.append(model(pixels[None]))
    return torch.cat(rows).numpy()


def reduce(raw: np.ndarray, components: int = COMPONENTS) -> tuple[np.ndarray, np.ndarray]:
    """The largest principal components as 8-bit numbers, and the value of a step in each."""
    standard = StandardScaler().fit_transform(raw.astype(np.float64))
    scores = PCA(components, svd_solver="full").fit_transform(standard)
    scale = np.abs(scores).max(0) / 127
    return np.rint(scores / scale).astype(np.int8), scale.astype(np.float32)


def save(file: Path, photographs: pd.DataFrame, features: np.ndarray, scale: np.ndarray) -> None:
    """Write the arrays that this module's docstring lists."""
    np.savez_compressed(
        file,
        version=1,
        features=features,
        scale=scale,
        grades=photographs.grade.to_numpy(np.int8),
        patients=photographs.patient.to_numpy(np.int16),
        images=photographs.image.to_numpy(str),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the features that lab.load_eyes reads.")
    parser.add_argument("folder", type=Path, help="DeepDRiD's regular_fundus_images")
    parser.add_argument("--out", type=Path, default=EYES)
    parser.add_argument("--size", type=int, default=SIZE, help="the side of an image, in pixels")
    parser.add_argument("--components", type=int, default=COMPONENTS)
    arguments = parser.parse_args()
    photographs = list_photographs(arguments.folder)
    raw = extract(list(photographs.path), arguments.size)
    save(arguments.out, photographs, *reduce(raw, arguments.components))


if __name__ == "__main__":
    main()
