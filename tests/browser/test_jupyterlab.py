"""The widgets in a real JupyterLab on loopback, started with the options of `make lab`."""

import json
import os
import re
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from losses.widgets import CostMatrixEditor
from tests.browser.examples import NAMES
from tests.browser.probe import collisions, overflow, picture, press
from tools.notebooks import ROOT

NOTEBOOKS = {
    "trip": [
        """
import ipywidgets, losses, torch
from losses.widgets import CostMatrixEditor, GammaExplorer
editor, explorer = CostMatrixEditor(probs=[0.5, 0.3, 0.2]), GammaExplorer()
through_python = ipywidgets.FloatText(description="link")
in_the_page = ipywidgets.FloatText(description="jslink")
ipywidgets.link((explorer, "gamma"), (through_python, "value"))
ipywidgets.jslink((explorer, "n_easy"), (in_the_page, "value"))
display(through_python, in_the_page, explorer, editor)
""",
        """
print("python has", losses.CostSensitiveLoss(3, M=editor.M).M[2].tolist(), explorer.gamma)
editor.M = torch.tensor([[0, 1], [8, 0]])
""",
        'print("answer", losses.min_cost_decision(editor.probs, editor.M).item(), len(editor.M))',
    ],
    "all": [f"from tests.browser.examples import example\nexample({name!r})" for name in NAMES],
}
SLOW = 90_000
SESSION = "jupyterapp.shell.currentWidget.sessionContext"
KERNEL_IS_READY = """() => {
  const context = window.jupyterapp?.shell.currentWidget?.sessionContext;
  return context?.isReady && context.session?.kernel?.status === "idle";
}"""
RUN_CELL = """(index) => {
  jupyterapp.shell.currentWidget.content.activeCellIndex = index;
  jupyterapp.commands.execute("notebook:run-cell");
}"""
# jupyterlab-widgets 3.0.17 polls for a saved widget, and misses one that arrives during its last
# sleep. A long sleep makes that rare timing certain, so that an upgrade cannot bring it in unseen.
OVERSLEEP = """
const sleep = window.setTimeout;
window.setTimeout = (wake, ms, ...rest) =>
  sleep(wake, new Error().stack.includes("get_model") ? 8000 : ms, ...rest);
"""


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """Serve the notebooks, with none of the user's settings, on a port that the system picks."""
    tmp_path = tmp_path_factory.mktemp("lab")
    for name, cells in NOTEBOOKS.items():
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(source.strip()) for source in cells],
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        )
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    make_lab = re.search(r"jupyter lab (.*) book/index", (ROOT / "Makefile").read_text())
    token = secrets.token_hex()
    folders = {f"JUPYTER_{k}_DIR": str(tmp_path / k) for k in ("CONFIG", "DATA", "RUNTIME")}
    options = [
        *make_lab[1].split(),
        f"--ServerApp.root_dir={tmp_path}",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
    ]
    with open(tmp_path / "server.log", "w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=ROOT,
            env=os.environ | folders | {"JUPYTER_TOKEN": token, "PYTHONPATH": str(ROOT)},
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + 90
        while not list(tmp_path.glob("RUNTIME/jpserver-*-open.html")):
            alive = process.poll() is None and time.monotonic() < deadline
            assert alive, (tmp_path / "server.log").read_text()
            time.sleep(0.1)
        port = json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())["port"]
        yield tmp_path, f"http://127.0.0.1:{port}/lab/tree/{{}}.ipynb?reset&token={token}"
    finally:
        process.terminate()
        process.wait(30)


def open_notebook(page, address):
    page.set_default_timeout(SLOW)
    page.set_viewport_size({"width": 1280, "height": 2400})
    page.goto(address)
    page.wait_for_function(KERNEL_IS_READY)


def save(page, folder):
    """Save the open notebook, and return the state of each widget in its file."""
    with page.expect_response(lambda it: it.request.method == "PUT" and "trip.ipynb" in it.url):
        page.keyboard.press("ControlOrMeta+s")
    (saved,) = nbformat.read(folder / "trip.ipynb", 4).metadata.widgets.values()
    return [widget.state for widget in saved.state.values()]


def test_values_travel_both_ways_and_a_saved_matrix_outlives_its_kernel(server, page):
    folder, address = server
    open_notebook(page, address.format("trip"))
    page.evaluate(RUN_CELL, 0)
    explorer, editor = page.locator(".lw").nth(0), page.locator(".lw").nth(1)

    editor.get_by_label("label grade 2, answer grade 0").select_text()
    page.keyboard.type("5")  # as a shortcut, this key would turn the cell into a heading
    editor.get_by_label("Probability of grade 0", exact=True).press("End")
    explorer.get_by_label("Focusing γ", exact=True).fill("3.5")
    expect(page.get_by_label("link", exact=True)).to_have_value("3.5", timeout=SLOW)
    page.get_by_label("jslink").fill("250")
    page.get_by_label("jslink").press("Enter")
    expect(explorer.get_by_role("status")).to_contain_text("250 easy examples", timeout=SLOW)

    page.evaluate(RUN_CELL, 1)
    expect(page.get_by_text("python has [5.0, 0.5, 0.0] 3.5")).to_be_visible(timeout=SLOW)
    expect(editor.locator("code")).to_contain_text("(2, M=[[0, 1], [8, 0]])", timeout=SLOW)
    assert "NaN" not in picture(editor)
    expect(page.locator(".lw-placeholder")).to_have_count(0)

    editor.get_by_label("Classes").select_option("3")
    press(editor, "Rename grades")
    editor.get_by_label("Name of grade 2").fill('"severe"')
    page.evaluate(RUN_CELL, 2)
    expect(page.get_by_text("answer 2 3")).to_be_visible(timeout=SLOW)

    editor.get_by_label("label grade 1, answer grade 0").fill("7.25")
    n_widgets = len(save(page, folder))
    kernel = page.evaluate(f"{SESSION}.session.kernel.id")
    page.evaluate(f"{SESSION}.shutdown()")

    page.add_init_script(OVERSLEEP)
    open_notebook(page, address.format("trip"))
    assert page.evaluate(f"{SESSION}.session.kernel.id") != kernel
    cell = editor.get_by_label("label grade 1, answer grade 0")
    expect(cell).to_have_value("7.25", timeout=SLOW)
    cell.fill("6")
    # The new kernel does not know the widget, and a save must keep it all the same.
    assert [state["M"][1] for state in save(page, folder) if "M" in state] == [[6, 0, 1]]
    open_notebook(page, address.format("trip"))
    expect(cell).to_have_value("6", timeout=SLOW)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(editor, "Copy arguments")
    expect(editor).to_contain_text("Copied")
    kept = CostMatrixEditor(**eval(f"dict({page.evaluate('navigator.clipboard.readText()')})"))
    assert (kept.M[1], kept.class_names[2]) == ([6, 0, 1], '"severe"')

    # Running the cell again makes new widgets, which replace the old in the file.
    page.evaluate(RUN_CELL, 0)
    expect(editor).to_contain_text("Use yours", timeout=SLOW)
    press(editor, "Use yours")
    expect(cell).to_have_value("6")
    assert len(save(page, folder)) == n_widgets


def test_every_widget_is_legible(server, page):
    open_notebook(page, server[1].format("all"))
    for index, name in enumerate(NAMES):
        page.evaluate(RUN_CELL, index)
        widget = page.locator(".jp-Cell", has_text=repr(name)).locator(".lw")
        widget.scroll_into_view_if_needed()
        assert "NaN" not in picture(widget), name
        assert not overflow(widget) and not collisions(widget), name
