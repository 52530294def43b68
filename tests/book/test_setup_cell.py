"""The set-up cell: its claims, and the metadata that it follows. ``tests/install`` runs it."""

import os

import pytest
from nbformat.v4 import new_notebook

from tools.notebooks import tidy
from tools.setup_cell import CLAIM, setup_source


def claim(holds, text):
    exec(f"{CLAIM}\nclaim({holds}, {text!r})", {"os": os})


@pytest.mark.parametrize("strict", ["", "1"])
def test_a_claim_that_holds_says_nothing(strict, monkeypatch, capsys):
    monkeypatch.setenv("LOSSES_STRICT", strict)
    claim(True, "focal loss wins")
    assert capsys.readouterr().out == ""


def test_a_failed_claim_is_a_note_for_a_reader(monkeypatch, capsys):
    monkeypatch.delenv("LOSSES_STRICT", raising=False)
    claim(False, "focal loss wins")
    assert "differs from the text: focal loss wins" in capsys.readouterr().out


def test_a_failed_claim_is_an_error_in_the_tests(monkeypatch):
    monkeypatch.setenv("LOSSES_STRICT", "1")
    with pytest.raises(AssertionError, match="focal loss wins"):
        claim(False, "focal loss wins")


def test_a_notebook_keeps_its_extras_and_its_gpu():
    own = {"losses": {"extras": ["images"]}, "accelerator": "GPU"}
    notebook = new_notebook(metadata={**own, "widgets": {"state": {}}})
    tidy(notebook)
    assert notebook.metadata.keys() == {*own, "colab", "kernelspec", "language_info"}
    assert notebook.metadata["colab"] == {"gpuType": "T4"}
    assert "[widgets,lab,images]" in setup_source(notebook, "")


@pytest.mark.parametrize("extras", ["images", ["pictures"]])
def test_unknown_extras_are_refused(extras):
    with pytest.raises(ValueError, match="a list of names from"):
        setup_source(new_notebook(metadata={"losses": {"extras": extras}}), "")
