"""Make ``losses/goemotions.npz`` from GoEmotions: ``python -m tools.goemotions FOLDER``.

``FOLDER`` is ``goemotions/data`` of https://github.com/google-research/google-research. The data
are by Demszky et al. (2020), whose raters chose the labels, and that repository releases its data
sets under CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/). The file in the package was
made from the copy in https://github.com/monologg/GoEmotions-pytorch.

The file holds no text. It has a row for a fixed random part of the official training comments,
then for every validation comment, then for every test comment. These are its arrays:

``version``
    Of this layout: 1.
``features``
    Principal components of the sentence model's standardised features, as int8, the largest first.
    They are found on all these comments, without their labels.
``scale``
    For each component, the value of one step of ``features``.
``labels``, ``names``
    True where at least two raters gave the comment a label, and the name of each column.
``sizes``
    The numbers of training, validation and test rows.
``credit``
    The source, the licence and what was changed.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.preprocessing import MultiLabelBinarizer

from tools import sentences

OUT = Path(__file__).parents[1] / "losses" / "goemotions.npz"
# These two keep the file near 1.5 MB. The official training part has 43,410 comments.
TRAINING_ROWS, COMPONENTS = 12_000, 72
CREDIT = (
    "GoEmotions (Demszky et al., 2020, https://arxiv.org/abs/2005.00547), labelled by its raters. "
    "CC BY 4.0, https://creativecommons.org/licenses/by/4.0/. Changes: each text is replaced by "
    f"features from {sentences.MODEL}, and only some of the training comments are kept."
)


def read_parts(folder: Path, training_rows: int) -> list[pd.DataFrame]:
    """The ``text`` and ``labels`` of the training, validation and test comments."""
    train, val, test = (
        pd.read_csv(
            folder / f"{part}.tsv",
            sep="\t",
            names=["text", "labels", "id"],
            dtype=str,
            na_filter=False,
        )
        for part in ("train", "dev", "test")
    )
    return [train.sample(training_rows, random_state=0), val, test]


def label_table(labels: pd.Series, n_labels: int) -> np.ndarray:
    """Turn lists of label numbers, such as ``"2,14"``, into a boolean column for each label."""
    numbers = [[int(number) for number in row.split(",")] for row in labels]
    return MultiLabelBinarizer(classes=range(n_labels)).fit_transform(numbers).astype(bool)


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the rare-class chapter's data set of text.")
    parser.add_argument("folder", type=Path, help="GoEmotions' data folder")
    parser.add_argument("--out", type=Path, default=OUT)
    parser.add_argument("--training-rows", type=int, default=TRAINING_ROWS)
    parser.add_argument("--components", type=int, default=COMPONENTS)
    arguments = parser.parse_args()
    names = (arguments.folder / "emotions.txt").read_text(encoding="utf-8").split()
    parts = read_parts(arguments.folder, arguments.training_rows)
    comments = pd.concat(parts)
    features, scale = sentences.features(list(comments.text), arguments.components)
    np.savez_compressed(
        arguments.out,
        version=1,
        features=features,
        scale=scale,
        labels=label_table(comments.labels, len(names)),
        names=names,
        sizes=[len(part) for part in parts],
        credit=CREDIT,
    )


if __name__ == "__main__":
    main()
