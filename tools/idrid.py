"""Make ``losses/idrid.npz`` from IDRiD's photographs: ``python -m tools.idrid FOLDER``.

``FOLDER`` is ``A. Segmentation``, from https://doi.org/10.21227/H25W98. The credit, the licence and
the list of changes are kept beside the file, in ``losses/idrid-LICENSE.txt``.

These are the file's arrays:

``version``
    Of this layout: 1.
``photographs``
    The bytes of one JPEG file, which holds the first 20 photographs, each below the one before.
``exudates``
    For each photograph, row and column, whether at least half of the pixel is a hard exudate.
"""

import argparse
import io
from pathlib import Path

import numpy as np
from PIL import Image

OUT = Path(__file__).parents[1] / "losses" / "idrid.npz"
PHOTOGRAPH = "1. Original Images/a. Training Set/IDRiD_{:02}.jpg"
MASK = "2. All Segmentation Groundtruths/a. Training Set/3. Hard Exudates/IDRiD_{:02}_EX.tif"
COUNT = 20
SIZE = 536, 356  # an eighth of the width and of the height
# Drops most of the black margin. With 352 rows, no block of the JPEG spans two photographs.
KEPT = np.s_[2:354, 24:472]


def reduced(image: Image.Image) -> np.ndarray:
    return np.asarray(image.resize(SIZE, Image.Resampling.BOX))[KEPT]


def read_mask(path: Path) -> np.ndarray:
    marked = np.asarray(Image.open(path).convert("RGB")).any(axis=2)
    return reduced(Image.fromarray(marked.astype(np.float32))) >= 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the data of the chapter on detection.")
    parser.add_argument("folder", type=Path, help="IDRiD's 'A. Segmentation'")
    parser.add_argument("--out", type=Path, default=OUT)
    arguments = parser.parse_args()
    numbers = range(1, COUNT + 1)
    photographs = [reduced(Image.open(arguments.folder / PHOTOGRAPH.format(n))) for n in numbers]
    jpeg = io.BytesIO()
    Image.fromarray(np.vstack(photographs)).save(jpeg, "JPEG", quality=93, subsampling=0)
    np.savez_compressed(
        arguments.out,
        version=1,
        photographs=np.frombuffer(jpeg.getvalue(), np.uint8),
        exudates=[read_mask(arguments.folder / MASK.format(n)) for n in numbers],
    )


if __name__ == "__main__":
    main()
