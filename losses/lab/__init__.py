"""Data, training, scores and comparison: from the losses to a choice for your own data."""

from losses._extras import needs_extra

with needs_extra("lab"):
    from losses.lab import _old_names  # noqa: F401
    from losses.lab._compare.predictor import Predictor
    from losses.lab._compare.result import Comparison
    from losses.lab._compare.run import compare
    from losses.lab._data.bundled import load_diamonds, load_eyes, load_health
    from losses.lab._data.splits import Part
    from losses.lab._data.table import Table
    from losses.lab._images.dataset import ImagePart, Images
    from losses.lab._images.folder import read_images
    from losses.lab._images.retinamnist import load_retinamnist
    from losses.lab._policy.policy import MultilabelPolicy, Policy, load_policy
    from losses.lab._policy.run import fit_policy
    from losses.lab._reading.matrix import read_matrix
    from losses.lab._reading.predictions import Predictions, read_predictions
    from losses.lab._reading.ratings import Ratings, read_ratings
    from losses.lab._review.result import Review
    from losses.lab._review.run import review
    from losses.lab._scoring.paired import paired_intervals
    from losses.lab._scoring.scores import score
    from losses.lab._training.loop import fit, predict

__all__ = [
    "Comparison",
    "ImagePart",
    "Images",
    "MultilabelPolicy",
    "Part",
    "Policy",
    "Predictions",
    "Predictor",
    "Ratings",
    "Review",
    "Table",
    "compare",
    "fit",
    "fit_policy",
    "load_diamonds",
    "load_eyes",
    "load_health",
    "load_policy",
    "load_retinamnist",
    "paired_intervals",
    "predict",
    "read_images",
    "read_matrix",
    "read_predictions",
    "read_ratings",
    "review",
    "score",
]
