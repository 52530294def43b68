"""What a widget leaves in a notebook, and what the Sphinx extension makes of it."""

import html
import io
import json
import re
from pathlib import Path

import ipywidgets
import nbformat
import pytest
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from losses.widgets import CostMatrixEditor, EyesExplorer, GammaExplorer
from tests.browser.examples import NAMES, example

VIEW = "application/vnd.jupyter.widget-view+json"


@pytest.mark.parametrize("name", NAMES)
def test_the_output_is_a_live_view_and_a_repeatable_placeholder(name):
    (first, _), (second, _) = (example(name)._repr_mimebundle_() for _ in range(2))
    assert first.pop(VIEW) != second.pop(VIEW)
    assert first == second
    assert f'data-widget="{name}" data-version="1"' in first["text/html"]


@pytest.mark.parametrize("name", NAMES)
def test_the_module_imports_nothing(name):
    assert re.findall(r"^(?:import|export) \w*", example(name)._esm, re.M) == ["export default"]


def test_the_placeholder_carries_the_current_state_as_text():
    editor = CostMatrixEditor()
    editor.class_names = ['"><script>', "&amp;", "né"]
    placeholder = editor._repr_mimebundle_()[0]["text/html"]
    assert "<script" not in placeholder
    state = json.loads(html.unescape(re.search(r'data-state="([^"]*)"', placeholder)[1]))
    assert state == {"M": editor.M, "class_names": editor.class_names, "label": None, "probs": None}


def test_the_metadata_that_colab_needs_is_kept(monkeypatch):
    metadata = {VIEW: {"colab": {"custom_widget_manager": {"url": "manager.js"}}}}
    monkeypatch.setattr("anywidget._util.get_repr_metadata", lambda: metadata)
    assert GammaExplorer()._repr_mimebundle_()[1] == metadata


def test_the_extension_links_its_script_where_needed_and_warns_of_blanks(tmp_path, monkeypatch):
    live = GammaExplorer()._repr_mimebundle_()[0]
    pages = {
        "index": {"text/plain": "1"},
        "live": live,
        "eyes": EyesExplorer()._repr_mimebundle_()[0],
        "stock": {VIEW: {"model_id": ipywidgets.IntSlider().model_id}, "text/plain": "IntSlider()"},
        "unknown": {"text/html": live["text/html"].replace("GammaExplorer", "Gone")},
    }
    for name, data in pages.items():
        output = nbformat.v4.new_output("display_data", data)
        cell = nbformat.v4.new_code_cell("widget", outputs=[output])
        notebook = nbformat.v4.new_notebook(
            cells=[cell], metadata={"language_info": {"name": "python"}}
        )
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "book/_ext")
    (tmp_path / "conf.py").write_text(
        "extensions = ['myst_nb', 'live_widgets']\nnb_execution_mode = 'off'\n"
        "nb_mime_priority_overrides = [('html', 'text/html', 5)]\nexclude_patterns = ['out']"
    )
    log, out = io.StringIO(), tmp_path / "out"
    with docutils_namespace():
        Sphinx(tmp_path, tmp_path, out, out / "trees", "html", status=None, warning=log).build()

    blank = [line for line in log.getvalue().splitlines() if "will be blank" in line]
    assert [re.search(r"(\w+)\.ipynb", line)[1] for line in blank] == ["stock", "unknown"]
    assert "live-widgets-GammaExplorer.js?v=" in (out / "live.html").read_text()
    assert "live-widgets" not in (out / "index.html").read_text()

    # The eyes' features are in one script, which one page loads before the widgets' own.
    scripts = {
        name: re.findall(r"_static/(live-[\w-]+)\.js", (out / f"{name}.html").read_text())
        for name in ("live", "eyes")
    }
    assert scripts == {
        "live": ["live-widgets-GammaExplorer"],
        "eyes": ["live-EyesExplorer", "live-widgets-EyesExplorer"],
    }
    features = EyesExplorer().get_state()["_eyes"]["features"]
    texts = [path for path in out.rglob("*") if path.suffix in (".js", ".html", ".ipynb")]
    holders = [path.name for path in texts if features[:99].encode() in path.read_bytes()]
    assert holders == ["live-EyesExplorer.js"]
