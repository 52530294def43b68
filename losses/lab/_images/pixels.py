"""Image files of any size and mode, checked once and then read as needed."""

import hashlib
import os
import tempfile
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from tqdm import tqdm

MIN_SIZE, MAX_SIZE = 16, 1024


def check_size(size: int) -> int:
    """Refuse a side that no network here can use."""
    if not isinstance(size, int) or not MIN_SIZE <= size <= MAX_SIZE:
        raise ValueError(f"size must be an integer from {MIN_SIZE} to {MAX_SIZE}, got {size!r}.")
    return size


def decode(path: Path, size: int) -> np.ndarray:
    """Open a file and return it :func:`squared`."""
    with Image.open(path) as opened:
        opened.draft(None, (2 * size, 2 * size))  # a large JPEG decodes far faster when scaled
        return squared(opened, size)


def squared(image: Image.Image, size: int) -> np.ndarray:
    """An image, upright, fitted into a black square without cropping, as ``(size, size, 3)``."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these to white
        values, top = np.asarray(image), 1 if image.mode == "F" else 65535
        if not 0 <= values.min() <= values.max() <= top:
            raise ValueError(f"its values are outside 0 to {top}")
        image = Image.fromarray(np.rint(values * (255 / top)).astype(np.uint8))
    if image.has_transparency_data:
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    width, height = (max(round(side * size / max(image.size)), 1) for side in image.size)
    square = Image.new("RGB", (size, size))
    corner = ((size - width) // 2, (size - height) // 2)
    square.paste(image.convert("RGB").resize((width, height), Image.Resampling.BICUBIC), corner)
    return np.asarray(square)


class ImageFiles:
    """Files that are indexed like a uint8 array shaped ``(N, size, size, 3)``.

    Only decoding shows that a file is whole, so each is decoded once at the start. The small
    copies go to a temporary file, which makes an epoch cheap and keeps them out of memory. A
    worker on another machine, which cannot see that file, decodes the originals.
    """

    digests: Sequence[bytes] = ()  # equal for copies of one image

    def __init__(self, paths: Sequence[Path], size: int, progress: bool) -> None:
        self.paths = list(paths)
        self.shape = (len(paths), size, size, 3)
        self.unreadable: dict[Path, str] = {}
        self.digests = digests = []
        handle, name = tempfile.mkstemp(prefix="losses-images-")
        self._scratch = Path(name)
        weakref.finalize(self, self._scratch.unlink, missing_ok=True)
        bar = tqdm(total=len(paths), desc="Reading images", disable=not progress, leave=False)
        with (
            open(handle, "wb") as out,
            ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool,
            bar,
        ):
            for start in range(0, len(paths), 64):
                for pixels in pool.map(self._try, self.paths[start : start + 64]):
                    out.write(pixels.tobytes())
                    # Images of one flat colour are equal without being copies.
                    seen = pixels.tobytes() if np.ptp(pixels, axis=(0, 1)).any() else os.urandom(16)
                    digests.append(hashlib.blake2b(seen, digest_size=16).digest())
                    bar.update()

    def _try(self, path: Path) -> np.ndarray:
        try:
            return decode(path, self.shape[1])
        except Image.UnidentifiedImageError:
            self.unreadable[path] = "not an image in a known format"
        except Exception as error:  # each of Pillow's decoders fails in its own way
            self.unreadable[path] = str(error) or type(error).__name__
        return np.zeros(self.shape[1:], dtype=np.uint8)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        batch = np.empty((len(rows), *self.shape[1:]), dtype=np.uint8)
        try:
            with self._scratch.open("rb", buffering=0) as copies:
                for pixels, row in zip(batch, rows, strict=True):
                    copies.seek(int(row) * pixels.nbytes)
                    if copies.readinto(pixels.data) != pixels.nbytes:
                        raise EOFError
        except (OSError, EOFError):
            batch[:] = [decode(self.paths[row], self.shape[1]) for row in rows]
        return batch


class Rows:
    """Some rows of an :class:`ImageFiles`, which are read when they are indexed."""

    def __init__(self, files: ImageFiles, rows: np.ndarray) -> None:
        self._files, self._rows = files, rows
        self.shape = (len(rows), *files.shape[1:])

    @property
    def paths(self) -> list[Path]:
        """The file of each row."""
        return [self._files.paths[row] for row in self._rows]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> np.ndarray:
        rows = self._rows[index]
        return self._files[np.ravel(rows)].reshape(*np.shape(rows), *self.shape[1:])

    def __repr__(self) -> str:
        return f"<{len(self):,} images of {self.shape[1]} px, read as needed>"
