"""Giving DecisionExplorer a file, and reading what it makes of it."""

import contextlib
import shutil
import tempfile
from pathlib import Path

import numpy as np

from losses import lab
from tests.browser.probe import picture, press

GRADES = ["none", "mild", "moderate", "severe"]
COSTS = [[0, 1, 2, 4], [1, 0, 1, 2], [4, 3, 0, 1], [9, 6, 1, 0]]


def predictions(n_rows=600, size=4, seed=0):
    """Labels, and over-confident probabilities that lean towards the higher grades."""
    rng = np.random.default_rng(seed)
    truth = rng.dirichlet(2 / np.arange(1, size + 1), n_rows)
    labels = (rng.random((n_rows, 1)) > truth.cumsum(1)).sum(1)
    probs = truth**2 * np.arange(1, size + 1)
    return labels, probs / probs.sum(1, keepdims=True)


def upload(widget, content, name="mine.csv"):
    # From disk, as Playwright takes many seconds to send a large buffer.
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, name)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        widget.locator("input[type=file]").set_input_files(file)
        picture(widget)


def choose(widget, label, option):
    widget.get_by_label(label, exact=True).select_option(label=option)


def confusion(widget):
    return [int(n.replace(",", "")) for n in widget.locator("span.lw-cell").all_inner_texts()]


def referral_errors(widget):
    """The missed and the needless referrals, of four grades."""
    counts = np.reshape(confusion(widget), (4, 4))
    return counts[2:, :2].sum(), counts[:2, 2:].sum()


def costs(widget):
    return [float(cell.input_value()) for cell in widget.locator("input.lw-cell").all()]


def problem(widget):
    return widget.locator(".lw-file .lw-error").inner_text()


def download(widget, label):
    widget.page.wait_for_timeout(110)  # Chromium drops the eleventh download within a second
    with widget.page.expect_download() as started:
        press(widget, label)
    return started.value.path()


def policy_of(widget):
    return lab.load_policy(download(widget, "Download the policy"))


def obstacle(widget):
    """Why no policy is offered, or "" if one is."""
    picture(widget)
    offered = widget.get_by_role("button", name="Download the policy").is_enabled()
    alarm, code = widget.locator(".lw-obstacle"), widget.locator(".lw-code")
    assert offered == code.is_visible() != alarm.is_visible()
    return "" if offered else alarm.get_by_role("alert").inner_text()


def printed_answers(widget, content=b"", name="mine.csv"):
    """Run the page's Python as it is printed, in a folder with only the policy and this file."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copy(download(widget, "Download the policy"), "policy.json")
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        names = {}
        exec(widget.locator(".lw-code code").inner_text(), names)
    return names["answers"]
