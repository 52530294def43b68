"""Graded images with their split, and the model that is trained on them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from tqdm import tqdm

from losses.lab._data.splits import Part, split_rows
from losses.lab._images.inputs import Batches, ImageInputs
from losses.lab._images.pixels import ImageFiles, Rows, check_size
from losses.lab._training.loop import logits_of, pick_device
from losses.lab._training.networks import Backbone, SmallNetwork, fine_tuned, linear_head
from losses.lab._training.recipe import Recipe


@dataclass(frozen=True, eq=False)
class ImagePart:
    """The training, validation or test images.

    Attributes:
        images: A uint8 array shaped ``(N, size, size, 3)``. For a folder, an object that is
            indexed in the same way, reads as needed, and lists its files in ``.paths``.
        labels: The grades as integers from 0, shaped ``(N,)``.
    """

    images: np.ndarray | Rows
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"ImagePart({len(self):,} images of {self.images.shape[1]} px)"


@dataclass(frozen=True, eq=False, repr=False)
class Images:
    """Graded images, from :func:`load_retinamnist` or :func:`read_images`.

    :func:`compare` takes them as it takes a table, and trains a small convolutional network with
    flips and quarter turns unless :meth:`with_backbone` chooses a pretrained one.

    Attributes:
        grades: The grades, lowest first.
    """

    grades: list[Any]
    _pixels: np.ndarray | ImageFiles
    _labels: np.ndarray
    _groups: np.ndarray | None = None
    _official: list[np.ndarray] | None = None
    _shares: np.ndarray | None = None
    _features: torch.Tensor | None = None
    _backbone: Backbone | None = None  # to fine-tune
    _frozen: Backbone | None = None  # the one that gave the features
    _layout: str = ""

    @property
    def train(self) -> ImagePart:
        """The training images: the official ones, or those of ``split(seed=0)``."""
        return self._part(self._rows(0)[0])

    @property
    def val(self) -> ImagePart:
        """The validation images."""
        return self._part(self._rows(0)[1])

    @property
    def test(self) -> ImagePart:
        """The test images."""
        return self._part(self._rows(0)[2])

    @property
    def settings(self) -> dict[str, Any]:
        """The model, epochs, batch size and learning rate, for ``fit(loss, train, **settings)``."""
        if self._features is not None:
            return {"model": linear_head, "epochs": 20, "batch_size": 128, "lr": 1e-3}
        if self._backbone is not None:
            model = partial(fine_tuned, backbone=self._backbone)
            return {"model": model, "epochs": 10, "batch_size": 32, "lr": 1e-5}
        network = partial(SmallNetwork, size=self._pixels.shape[1])
        return {"model": network, "epochs": 15, "batch_size": 64, "lr": 3e-3}

    def split(self, seed: int = 0) -> tuple[Part, Part, Part]:
        """Return the training, validation and test parts, for :func:`fit` and :func:`predict`.

        An official split ignores the seed. Otherwise the parts hold 60%, 20% and 20% of each
        grade, and no group is divided.
        """
        return self._divide(self._official or split_rows(self._labels, self._groups, seed))[0]

    def with_backbone(
        self,
        name: str | os.PathLike[str],
        *,
        size: int | None = None,
        fine_tune: bool | None = None,
        scaling: tuple[Any, Any] | None = None,
        progress: bool = True,
    ) -> Self:
        """Return the same images with a pretrained model. This needs the ``images`` extra.

        Args:
            name: A Hugging Face name, such as ``"facebook/dinov2-small"``, or a model's folder.
            size: The side in pixels at which the backbone sees an image. The default is the
                images' own, or 112 if they are smaller.
            fine_tune: If true, every fit trains a copy of the whole backbone. If false, features
                are computed now, once, and a fit trains a linear head on them. The default is to
                fine-tune only on CUDA.
            scaling: The mean and standard deviation by which the model scales pixels from 0 to 1:
                each a number, or one a colour. Needed only if the model does not state them.
            progress: Show a progress bar on stderr.
        """
        size = max(self._pixels.shape[1], 112) if size is None else check_size(size)
        backbone, device = Backbone(name, size, scaling), pick_device()
        if device.type == "cuda" if fine_tune is None else fine_tune:
            return replace(self, _features=None, _backbone=backbone, _frozen=None)
        backbone.to(device)
        everything = np.arange(len(self._labels))
        chunks = np.array_split(everything, max(len(everything) // 32, 1))
        features = [
            logits_of(backbone, Batches(self._part(rows).images))
            for rows in tqdm(chunks, "Computing features", disable=not progress, leave=False)
        ]
        return replace(self, _features=torch.cat(features), _backbone=None, _frozen=backbone.cpu())

    def with_train_shares(self, shares: Sequence[float]) -> Self:
        """Return the same images with the training part thinned to a given mix of grades.

        As many images are kept as the shares allow. Validation and test images stay as they are.

        Args:
            shares: A positive number for each grade; only their ratios matter.
        """
        wanted = np.asarray(shares, dtype=float)
        if wanted.shape != (len(self.grades),) or not (np.isfinite(wanted) & (wanted > 0)).all():
            raise ValueError(
                f"shares must be {len(self.grades)} positive numbers, one a grade, got {shares!r}."
            )
        return replace(self, _shares=wanted)

    def __repr__(self) -> str:
        size, layout = self._pixels.shape[1], f"; {self._layout}" if self._layout else ""
        return f"Images({len(self._labels):,} of {size} px, grades {self.grades}{layout})"

    @property
    def _strata(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The labels and the groups, by which rows are divided."""
        return self._labels, self._groups

    def _divide(self, rows: Sequence[np.ndarray]) -> tuple[tuple[Part, Part, Part], ImageInputs]:
        """Return the parts that hold these rows, and what makes new images into such inputs."""
        rows = self._thinned(rows)
        inputs: list[Any]
        if self._features is None:
            prepare = ImageInputs(self._pixels.shape[1])
            inputs = [Batches(self._part(chosen).images) for chosen in rows]
        else:
            std, mean = torch.std_mean(self._features[rows[0]], 0, correction=0)
            std = std.clamp(min=1e-6)
            prepare = ImageInputs(self._pixels.shape[1], self._frozen, (mean, std))
            inputs = [(self._features[chosen] - mean) / std for chosen in rows]
        y, n_classes, groups = torch.tensor(self._labels), len(self.grades), self._groups
        train, val, test = (
            Part(x, y[r], n_classes, None if groups is None else groups[r], r)
            for x, r in zip(inputs, rows, strict=True)
        )
        return (train, val, test), prepare

    def _recipe(self, train: Part) -> Recipe:
        return Recipe(**self.settings)

    def _rows(self, seed: int) -> list[np.ndarray]:
        return self._thinned(self._official or split_rows(self._labels, self._groups, seed))

    def _thinned(self, rows: Sequence[np.ndarray]) -> list[np.ndarray]:
        train, val, test = rows
        if self._shares is not None:
            labels = self._labels[train]
            counts = np.bincount(labels, minlength=len(self.grades))
            keep = np.maximum(np.rint(self._shares * (counts / self._shares)[counts > 0].min()), 1)
            rng = np.random.default_rng(0)
            kept = [rng.permutation(train[labels == g])[: int(n)] for g, n in enumerate(keep)]
            train = np.sort(np.concatenate(kept))
        return [train, val, test]

    def _part(self, rows: np.ndarray) -> ImagePart:
        if isinstance(self._pixels, ImageFiles):
            return ImagePart(Rows(self._pixels, rows), self._labels[rows])
        return ImagePart(self._pixels[rows], self._labels[rows])
