"""What users pickled with a release opens whole, and gives the values that it gave then."""

import gzip
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from matplotlib.figure import Figure

from losses import lab
from losses.lab._old_names import _MOVED

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/losses.pickle.gz"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def load(request):
    def load(name):
        return pickle.loads(gzip.decompress((request.param / f"{name}.pickle.gz").read_bytes()))

    return load


def test_every_old_module_name_is_one_that_a_stored_pickle_uses():
    files = [file for release in RELEASES for file in release.glob("*.pickle.gz")]
    stored = [gzip.decompress(file.read_bytes()) for file in files]
    steps = (step for each in stored for step in pickletools.genops(each))
    named = {argument for _, argument, _ in steps if isinstance(argument, str)}
    assert [old for old in _MOVED if f"losses.lab.{old}" not in named] == []


def test_loss_modules(load):
    for module, logits, target, value in load("losses"):
        assert type(module).__name__ in repr(module)
        torch.testing.assert_close(module(logits, target), value)
        module.ignore_index = -1  # its settings can still be assigned
        torch.testing.assert_close(module.double()(logits.double(), target).float(), value)


@pytest.mark.parametrize("name", ["table_model", "image_model"])
def test_fitted_models(load, name):
    model, part, logits = load(name)
    torch.testing.assert_close(lab.predict(model, part.x), logits, rtol=1e-4, atol=1e-5)


def test_a_table_splits_as_it_did(load):
    table, stored = load("table")
    test = table.split(seed=1)[2]
    torch.testing.assert_close((test.x, test.y), (stored.x, stored.y))
    np.testing.assert_array_equal(test.groups, stored.groups)
    assert repr(test) == repr(stored)
    assert "300 rows" in repr(table)
    lab.fit(torch.nn.CrossEntropyLoss(), stored, epochs=1, progress=False)


def test_images_split_as_they_did(load):
    images, pictures, stored = load("images")
    np.testing.assert_array_equal(images.test.images, pictures.images)
    rows = torch.arange(len(stored))
    torch.testing.assert_close(images.split()[2].x[rows], stored.x[rows])


def test_a_folder_of_images_keeps_its_files_and_labels(load):
    images, test, labels, paths = load("folder")
    assert images.test.labels.tolist() == test.labels.tolist() == labels
    assert images.test.images.paths == test.images.paths == paths
    assert "16 px" in repr(images)


def test_ratings(load):
    ratings, *stored = load("ratings")
    assert [ratings.counts.tolist(), ratings.raters, ratings.n_items] == stored
    assert "first" in repr(ratings)


def test_a_comparison_shows_what_it_found(load, tmp_path):
    result, table, choice, fits, probs = load("comparison")
    pd.testing.assert_frame_equal(result.table.loc[table.index, table.columns], table)
    pd.testing.assert_frame_equal(result.fits[fits.columns], fits)
    np.testing.assert_array_equal(result.probabilities("focal"), probs)
    assert result.choice == choice
    assert choice in result.summary.index
    assert len(result.labels) == len(result.groups) == probs.shape[1]
    assert "cross-entropy" in result.verdict
    assert result.plot(Figure().subplots()).lines
    assert "severe" in result.to_html(tmp_path / "report.html").read_text(encoding="utf-8")
    namespace = {}
    exec(result.code, namespace)
    assert namespace["decide"](torch.zeros(2, 3)).shape == (2,)


def test_a_comparison_can_be_resumed(load):
    result, _, _, fits, _ = load("comparison")
    resumed = result.resume(progress=False)
    pd.testing.assert_frame_equal(resumed.fits[fits.columns], fits)
    assert resumed.choice in resumed.table.index
