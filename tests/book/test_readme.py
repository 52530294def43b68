"""The README's Python examples run, one after another."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from losses import lab
from tools.notebooks import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^```python\n(.*?)^```", README, re.DOTALL | re.MULTILINE)


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    """Work in a folder with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    grade = rng.choice(3, 200, p=[0.5, 0.3, 0.2])
    size = grade + rng.normal(0, 0.7, 200)
    table = pd.DataFrame({"patient": np.arange(200) // 2, "size": size, "grade": grade})
    table.to_csv("patients.csv", index=False)
    probs = softmax(-((size[:, None] - np.arange(3)) ** 2), axis=1)
    saved = pd.DataFrame(probs, columns=["p0", "p1", "p2"]).assign(
        label=grade, patient=table.patient
    )
    saved.to_csv("predictions.csv", index=False)


@pytest.mark.filterwarnings("ignore::UserWarning")  # the files are small, and the lab says so
def test_the_examples_run(readers_files, monkeypatch):
    monkeypatch.setattr(lab, "compare", partial(lab.compare, epochs=2, trials=1))  # for speed
    assert EXAMPLES
    namespace = {}
    for example in EXAMPLES:
        exec(example, namespace)
