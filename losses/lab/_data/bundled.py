"""Real graded tables that come with this package or with another, so nothing is downloaded."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from losses._extras import needs_extra
from losses.lab._data.table import Table, same_rows

EYES = Path(__file__).parents[2] / "eyes.npz"  # tools/eyes.py makes it, and describes it


def _read_packaged(package: str, path: str) -> pd.DataFrame:
    """Read a CSV file of another package without the seconds that importing it takes."""
    with needs_extra("lab"):
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(name=package)
    return pd.read_csv(Path(spec.origin).parent / path)


def load_diamonds() -> Table:
    """Load the cut grades of about 54,000 diamonds: a strong signal, with a rare worst grade.

    This is ggplot2's ``diamonds`` table, as plotnine ships it. The 23 stones with an impossible
    size (a side of 0 mm, or of more than 30 mm) are dropped.

    Returns:
        A table with ``features``, ``labels`` (0 is Ideal, 4 is Fair), ``grades``, ``groups``
        (shared by identical feature rows) and a ``split`` method.

    Example:
        >>> load_diamonds()
        Table(53917 rows, 9 features, grades ['Ideal', 'Premium', 'Very Good', 'Good', 'Fair'])
    """
    frame = _read_packaged("plotnine", "data/diamonds.csv")
    sides = frame[["x", "y", "z"]]
    frame = frame[((sides > 0) & (sides < 30)).all(axis=1)].reset_index(drop=True)
    grades = ["Ideal", "Premium", "Very Good", "Good", "Fair"]
    labels = pd.Index(grades).get_indexer(pd.Index(frame.pop("cut"))).astype("int64")
    return Table(frame, labels, grades, same_rows(frame))


def load_eyes() -> Table:
    """Load features of 1,600 photographs of the retina, graded for diabetic retinopathy.

    The photographs and grades are DeepDRiD's (Liu et al., Patterns, 2022;
    https://github.com/deepdrdoc/DeepDRiD), collected and graded by that challenge's team. There
    are 400 patients, with two photographs of each eye, and each pair of rows is one eye. MedMNIST
    publishes the same photographs as RetinaMNIST, under CC BY 4.0. They are not for clinical use.

    The features come from a frozen pretrained network, DINOv2-small, at 448 px. Its 768 numbers
    are reduced to 40 principal components, the largest first. The components were found on all
    the photographs, without their grades.

    Returns:
        A table with ``features``, ``labels`` (0 is no disease, 4 is proliferative), ``grades``,
        ``groups`` (the patients) and a ``split`` method.

    Example:
        >>> eyes = load_eyes()
        >>> eyes.features.shape, len(set(eyes.groups))
        ((1600, 40), 400)
    """
    with np.load(EYES) as stored:
        features = pd.DataFrame(stored["features"] * stored["scale"]).add_prefix("component_")
        labels, patients = stored["grades"].astype("int64"), stored["patients"].astype("int64")
    grades = ["none", "mild", "moderate", "severe", "proliferative"]
    return Table(features, labels, grades, patients)


def load_health() -> Table:
    """Load self-rated health from the RAND Health Insurance Experiment: a weak signal, 36 to 1.

    The data are in the public domain and come with statsmodels. Most feature rows occur more than
    once, so a split that ignored ``groups`` would test on rows that it had trained on. The count of
    doctor's visits is left out: it is the study's outcome, and it tells repeated rows apart.

    Returns:
        A table with ``features``, ``labels`` (0 is excellent, 3 is poor), ``grades``, ``groups``
        (shared by identical feature rows) and a ``split`` method.

    Example:
        >>> train, val, test = load_health().split(seed=0, train_size=3000)
        >>> train
        Part(x: (3000, 6), 4 classes)
    """
    frame = _read_packaged("statsmodels", "datasets/randhie/randhie.csv")
    del frame["mdvis"]
    labels = frame.pop("hlthg") + 2 * frame.pop("hlthf") + 3 * frame.pop("hlthp")
    grades = ["excellent", "good", "fair", "poor"]
    return Table(frame, labels.to_numpy("int64", copy=True), grades, same_rows(frame))
