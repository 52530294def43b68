"""The widget over the stored maps of detectors that were trained with focal loss."""

import base64
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import traitlets

from losses import _checks
from losses.widgets._base import LiveWidget
from losses.widgets._traits import Number, SettingError, as_array

_MOST_PIXELS = 2_000_000  # over all maps: about 2.7 MB in the notebook
_IGNORE = -100
# A logit is stored in one byte as round(36 * asinh(logit)), which is finest near 0 and reaches
# 17 either way. js/maths/detection.js undoes it.
_STEPS = 36

_Key = float | tuple[float, float]  # a gamma, or a gamma and a starting bias


def _rows(values: np.ndarray, _: Any = None) -> list[str]:
    """Write whole numbers from -127 to 127 as signed bytes, with one base64 string for each row."""
    return [base64.b64encode(row.tobytes()).decode() for row in values.round().astype(np.int8)]


def _image_rows(image: np.ndarray, _: Any) -> list[str]:
    return _rows(np.interp(image, [image.min(), image.max()], [-127, 127]))


def _gamma_and_bias(key: _Key) -> tuple[float, float | None]:
    return key if isinstance(key, tuple) else (key, None)


def _logit_rows(maps: dict[_Key, np.ndarray], _: Any) -> list[tuple[Any, ...]]:
    """Write each model as its gamma, its rows and its starting bias."""
    models = []
    for key, logits in maps.items():
        gamma, bias = _gamma_and_bias(key)
        models.append((gamma, _rows((_STEPS * np.arcsinh(logits)).clip(-127, 127)), bias))
    return models


class _Bias(Number):
    """Any number or ``None``. Under ``allow_none``, traitlets would let ``None`` skip the check."""

    def __init__(self) -> None:
        super().__init__(None, -math.inf)
        self.allow_none = False

    def validate(self, obj: Any, value: Any) -> Any:
        return None if value is None else super().validate(obj, value)


class DetectionExplorer(LiveWidget):
    """Which lesions are found, and which pixels does the model learn from?

    Takes one image and the maps of detectors that were trained with the sigmoid focal loss at
    several values of gamma and, if you like, from several starting values of the output's bias.
    The reader picks a detector and a threshold, and sees the lesion pixels found and missed, the
    false alarms, the average precision, and each pixel's share of the gradient. Nothing is
    retrained. The three maps are fixed once the widget is made, and are saved with the notebook
    at one byte a pixel, 2,000,000 pixels at most.

    Args:
        image: A grey image, shaped ``(H, W)``. Its least value is drawn black, its greatest white.
        target: The same shape: 1 at a lesion, 0 in the background, and -100 at a pixel to ignore.
        logits: For each trained gamma, the model's logits in the same shape. The keys may instead
            be pairs ``(gamma, bias)``, with every gamma at every starting bias.
        alpha: The weight that lesions had in training; the background had ``1 - alpha``. The
            default weights them equally.
        gamma: The trained gamma to show. The default is the smallest.
        bias: The starting bias to show, if the keys are pairs. The default is the lowest.
        threshold: A pixel whose probability reaches this is a detection.

    Example:
        >>> maps = {0: [[-6.0, -1.0]], 2: [[-3.0, 0.5]]}
        >>> DetectionExplorer([[0.8, 0.7]], [[0, 1]], maps, threshold=0.2).gamma
        0.0
    """

    _script = "detection/index.js"
    _summary = (
        "the lesions that a detector finds and misses at each gamma and threshold, its false "
        "alarms, and the pixels that its gradient comes from."
    )

    image = traitlets.Any(read_only=True).tag(sync=True, to_json=_image_rows)
    target = traitlets.Any(read_only=True).tag(sync=True, to_json=_rows)
    logits: Any = traitlets.Dict(read_only=True).tag(sync=True, to_json=_logit_rows)
    alpha = Number(0.5, 0.001, 0.999)
    gamma = Number(0.0)
    bias = _Bias()
    threshold = Number(0.5, 0, 1)

    def __init__(
        self,
        image: Any,
        target: Any,
        logits: Mapping[Any, Any],
        *,
        alpha: float = 0.5,
        gamma: float | None = None,
        threshold: float = 0.5,
        bias: float | None = None,
    ) -> None:
        self.set_trait("image", as_array("image", image, 2))
        self.set_trait("target", _read_target(target, self.image.shape))
        self.set_trait("logits", _read_logits(logits, self.image.shape))
        # Assigned on their own, as traitlets does not check a keyword that equals its default.
        self.gamma = self._trained("gamma")[0] if gamma is None else gamma
        self.bias = self._trained("bias")[0] if bias is None else bias
        super().__init__(alpha=alpha, threshold=threshold)

    def _trained(self, name: str) -> list[Any]:
        """Return the values of "gamma" or "bias" that have a map, in rising order."""
        place = ["gamma", "bias"].index(name)
        return sorted({_gamma_and_bias(key)[place] for key in self.logits})

    @traitlets.validate("gamma", "bias")
    def _check_trained(self, proposal: Any) -> float | None:
        name = proposal.trait.name
        trained = self._trained(name)
        if proposal.value not in trained:
            if trained == [None]:
                raise SettingError("bias needs the keys of logits to be pairs (gamma, bias)")
            raise SettingError(
                f"{name} must be one of the trained values {trained}, got {proposal.value}"
            )
        return proposal.value


def _read_map(name: str, values: Any, shape: tuple[int, ...]) -> np.ndarray:
    array = as_array(name, values, 2)
    if array.shape != shape:
        raise SettingError(f"{name} is shaped {array.shape}, but image is shaped {shape}")
    return array


def _read_target(target: Any, shape: tuple[int, ...]) -> np.ndarray:
    # Multiplying by 1 turns a mask of booleans into numbers.
    array = _read_map("target", 1 * _checks.as_array(target), shape)
    strays = array[~np.isin(array, [0, 1, _IGNORE])]
    if len(strays):
        raise SettingError(f"target must hold only 0, 1 and {_IGNORE}, got {strays[0]:g}")
    if not (array == 1).any() or not (array == 0).any():
        raise SettingError("target must have at least one lesion (1) and one background pixel (0)")
    return array


def _read_key(key: Any) -> _Key:
    if isinstance(key, tuple) and len(key) == 2:
        gamma = _checks.number(key[0], "each gamma in logits")
        return gamma, float(as_array("each bias in logits", key[1], 0))
    return _checks.number(key, "each key of logits")


def _check_pairs(keys: list[_Key]) -> None:
    """Refuse keys that would leave some choice of the reader's without a map."""
    pairs = [key for key in keys if isinstance(key, tuple)]
    if 0 < len(pairs) < len(keys):
        raise SettingError("the keys of logits must be all gammas or all pairs (gamma, bias)")
    missing = {(gamma, bias) for gamma, _ in pairs for _, bias in pairs} - set(pairs)
    if missing:
        raise SettingError(f"logits needs every gamma at every bias, and lacks {min(missing)}")


def _read_logits(logits: Any, shape: tuple[int, ...]) -> dict[_Key, np.ndarray]:
    """Return checked maps in the order of their keys."""
    if not isinstance(logits, Mapping) or not logits:
        raise SettingError(
            f"logits must map each trained gamma to its logits, got {logits!r:.80}; "
            "for one model pass {gamma: logits}"
        )
    pixels = (len(logits) + 2) * shape[0] * shape[1]
    if pixels > _MOST_PIXELS:
        raise SettingError(
            f"the maps hold {pixels:,} pixels and the widget takes {_MOST_PIXELS:,}; "
            "pass fewer gammas or a part of the image"
        )
    maps = {
        _read_key(key): _read_map(f"logits[{key!r}]", values, shape)
        for key, values in logits.items()
    }
    _check_pairs(list(maps))
    return dict(sorted(maps.items()))
