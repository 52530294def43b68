"""Make ``losses/vader.npz`` from VADER's rated tweets: ``python -m tools.vader FOLDER``.

``FOLDER`` holds ``tweets_GroundTruth.txt`` and ``tweets_anonDataRatings.txt``, from
``additional_resources`` of https://github.com/cjhutto/vaderSentiment. Their licence asks that its
notice goes with them, so it is kept beside the file, as ``losses/vader-LICENSE.txt``.

The file holds no text. These are its arrays, with a row for each tweet:

``version``
    Of this layout: 1.
``features``
    Principal components of a sentence model's standardised features, as int8, the largest first.
    They are found on all the tweets, without their ratings.
``scale``
    For each component, the value of one step of ``features``.
``votes``
    How many raters gave each of five grades: -4 or -3, -2 or -1, 0, 1 or 2, and 3 or 4.
"""

import argparse
import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd

from tools.notebooks import ROOT
from tools.sentences import features

REAL_TWEETS = 4000  # the 200 after them were made up to test VADER's rules
LOWEST_RATINGS = [-2, 0, 1, 3]  # of grades 1 to 4
COMPONENTS = 128


def read_tweets(folder: Path) -> tuple[list[str], np.ndarray]:
    """Each tweet's text, and its number of votes for each grade."""

    def last_column(name: str) -> pd.Series:
        rows = pd.read_csv(
            folder / name, sep="\t", header=None, index_col=0, quoting=csv.QUOTE_NONE
        )
        return rows.iloc[:, -1].loc[list(range(1, REAL_TWEETS + 1))]

    ratings = last_column("tweets_anonDataRatings.txt").map(json.loads)
    votes = [np.bincount(np.digitize(given, LOWEST_RATINGS), minlength=5) for given in ratings]
    return list(last_column("tweets_GroundTruth.txt")), np.array(votes, np.int16)


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the data of the chapter on observers.")
    parser.add_argument("folder", type=Path, help="VADER's additional_resources")
    parser.add_argument("--out", type=Path, default=ROOT / "losses/vader.npz")
    arguments = parser.parse_args()
    texts, votes = read_tweets(arguments.folder)
    components, scale = features(texts, COMPONENTS)
    np.savez_compressed(arguments.out, version=1, features=components, scale=scale, votes=votes)


if __name__ == "__main__":
    main()
