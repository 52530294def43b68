"""The module names that stored pickles use, and the modules that answer to them."""

import importlib
import sys

_MOVED = {
    # At ff2b042
    "_candidates": "_compare.candidates",
    "_comparison": "_compare.result",
    "_findings": "_compare.findings",
    "_image_files": "_images.pixels",
    "_intervals": "_scoring.intervals",
    "_metrics": "_scoring.metrics",
    "_networks": "_training.networks",
    "_ratings": "_reading.ratings",
    "_source": "_training.recipe",
    "_splits": "_data.splits",
    "_study": "_compare.study",
    "_tabular": "_data.table",
    # At 26bd2da
    "_compare.decider": "_compare.stored",
    "_policy.calibration": "_scoring.calibration",
    "_policy.findings": "_review.findings",
    "_policy.review": "_review.result",
}

for old, new in _MOVED.items():
    sys.modules[f"losses.lab.{old}"] = importlib.import_module(f"losses.lab.{new}")
