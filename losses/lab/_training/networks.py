"""Networks for images: a small one to train from scratch, and a pretrained backbone."""

import copy
import inspect
import os
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from losses._extras import needs_extra

Scaling = tuple[Any, Any]  # a mean and a standard deviation, for pixels from 0 to 1


class FlipAndRotate(nn.Module):
    """In training, give each square image one of its eight flips and quarter turns at random."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        down, across, diagonal = torch.rand(3, len(x), 1, 1, 1, device=x.device) < 0.5
        x = torch.where(down, x.flip(2), x)
        x = torch.where(across, x.flip(3), x)
        return torch.where(diagonal, x.transpose(2, 3), x)


class SmallNetwork(nn.Module):
    """Convolutions that halve the image until 4 px are left: three layers at 28 px, six at 224."""

    def __init__(self, n_inputs: int, n_outputs: int, *, size: int) -> None:
        super().__init__()
        depth = max((size - 1).bit_length() - 2, 3)
        widths = [n_inputs, *(min(16 * 2**layer, 128) for layer in range(depth))]
        layers: list[nn.Module] = []
        for before, after in pairwise(widths):
            convolution = nn.Conv2d(before, after, 3, stride=2, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(after), nn.ReLU()]
        self.augment = FlipAndRotate()
        self.body = nn.Sequential(*layers)
        self.head = nn.Linear(2 * widths[-1], n_outputs)

    def forward(self, x: Tensor) -> Tensor:
        maps = self.body(self.augment(x).contiguous(memory_format=torch.channels_last))
        # A mean sees the colour of the whole image; a maximum sees a lesion in one place.
        return self.head(torch.cat([maps.mean((2, 3)), maps.amax((2, 3))], 1))


class Backbone(nn.Module):
    """A pretrained model that turns images with values from 0 to 1 into rows of features."""

    mean: Tensor
    std: Tensor

    def __init__(
        self, name: str | os.PathLike[str], size: int, scaling: Scaling | None = None
    ) -> None:
        super().__init__()
        with needs_extra("images"):
            from transformers import AutoModel

        source = os.path.expanduser(name)
        is_path = not isinstance(name, str) or source.startswith(".") or os.path.isabs(source)
        if is_path and not Path(source, "config.json").is_file():
            raise FileNotFoundError(f"{source} is not a model's folder: it has no config.json.")
        try:
            model = AutoModel.from_pretrained(source, trust_remote_code=False)
        except OSError as error:
            raise OSError(
                f"The backbone {source!r} could not be loaded. Check its name and the network, or "
                "pass a folder that holds its config.json and weights."
            ) from error
        self.model = getattr(model, "vision_model", model).float()
        arguments = inspect.signature(self.model.forward).parameters
        if "pixel_values" not in arguments:
            raise ValueError(f"{source!r} is a {type(model).__name__}, which takes no images.")
        self.options = {key: True for key in ["interpolate_pos_encoding"] if key in arguments}
        for buffer, values in zip(("mean", "std"), scaling or _stated_scaling(source), strict=True):
            self.register_buffer(buffer, torch.as_tensor(values).float().view(-1, 1, 1))
        self.size = size
        with torch.no_grad():
            self.n_features = self.eval()(torch.zeros(1, 3, size, size)).shape[1]

    def forward(self, x: Tensor) -> Tensor:
        if x.shape[-1] != self.size:
            x = F.interpolate(x, self.size, mode="bilinear", antialias=x.shape[-1] > self.size)
        states = self.model(pixel_values=(x - self.mean) / self.std, **self.options)[0]
        if states.ndim == 4:  # a convolutional network's maps
            return states.mean((2, 3))
        # Not the pooler's output: many checkpoints have no weights for it.
        return torch.cat([states[:, 0], states[:, 1:].mean(1)], 1)


def _stated_scaling(source: str) -> Scaling:
    """The scaling of pixels that a model was trained with, from its image processor's settings."""
    from transformers import ImageProcessingMixin

    try:
        stated = ImageProcessingMixin.get_image_processor_dict(source)[0]
    except OSError:
        stated = {}
    mean, std = stated.get("image_mean"), stated.get("image_std")
    if stated.get("do_normalize") is False:
        mean, std = 0.0, 1.0
    if mean is None or std is None or stated.get("rescale_offset"):
        raise ValueError(
            f"{source!r} does not give the mean and std that scaled its pixels, and with the wrong "
            "ones its features are poor. Pass scaling=(mean, std) for pixels from 0 to 1. Most "
            "models use ImageNet's: scaling=([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])"
        )
    white = 255 * (stated.get("rescale_factor", 1 / 255) if stated.get("do_rescale", True) else 1)
    return torch.tensor(mean) / white, torch.tensor(std) / white


def linear_head(n_inputs: int, n_outputs: int) -> nn.Module:
    """What is trained on frozen features."""
    return nn.Sequential(nn.Dropout(0.3), nn.Linear(n_inputs, n_outputs))


def fine_tuned(n_inputs: int, n_outputs: int, *, backbone: Backbone) -> nn.Module:
    """A fresh copy of the backbone under a head of zeros, which at first leaves it undisturbed."""
    head = nn.Linear(backbone.n_features, n_outputs)
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    return nn.Sequential(FlipAndRotate(), copy.deepcopy(backbone), head)
