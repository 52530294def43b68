"""A widget's code runs as it is copied, with no name from the chapter around it.

test_eyes_training.py and test_own_policy.py do the same for the other two widgets that have code.
"""

import pytest
import torch

from losses.widgets import CostMatrixEditor, ObserverExplorer, Playground
from tests.browser.editor import M, copied


@pytest.fixture
def run(show, page):
    def run(widget):
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        scope = {}
        with torch.random.fork_rng():
            exec(copied(page, show(widget), "Copy code"), scope)
        return scope

    return run


def test_the_editors_code_makes_its_loss(run):
    assert run(CostMatrixEditor(M=M))["criterion"].M.tolist() == M


def test_the_observers_code_makes_a_matrix(run):
    assert run(ObserverExplorer(prior=[5, 4, 3, 2, 1]))["M"].shape == (5, 5)


@pytest.mark.parametrize(
    "settings",
    [
        {"dataset": "blobs", "noise": 0.1, "loss": "regularized", "decision": "min_cost", "M": M},
        {"dataset": "grades", "model": "linear", "loss": "focal", "decision": "prior_corrected"},
    ],
    ids=lambda settings: settings["dataset"],
)
def test_the_playgrounds_code_trains_a_model_that_learns(run, settings):
    scope = run(Playground(imbalance=2, **settings))
    assert (scope["decisions"] == scope["y"]).float().mean() > 2 / (scope["y"].max() + 1)
