"""A Sphinx extension that makes the widgets of ``losses.widgets`` work with no kernel.

A widget's stored output is a placeholder that carries its name and state. A page that has any gets
a script that holds just those widgets, and mounts them. The script is a classic one because a
browser will not load a module from disk. A widget's own data, such as the eyes' features, get a
script apart.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

import losses.widgets
from losses.widgets._base import SCRIPTS, stylesheet
from losses.widgets._join import join

_HERE = Path(__file__).parent
_PLACEHOLDER = re.compile(r'class="lw-placeholder" data-widget="(\w+)"')
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def page_script(names: list[str]) -> str:
    """Return these widgets, with shared modules once, and the call that mounts them."""
    entries = [
        SCRIPTS / getattr(losses.widgets, name)._script for name in names
    ]
    script, (mount, *modules) = join([_HERE / "live_widgets.js", *entries])
    table = ", ".join(
        f"{n}: {module}.default"
        for n, module in zip(names, modules, strict=True)
    )
    return f"(() => {{\n{script}{mount}.mountAll({{ {table} }});\n}})();\n"


@cache
def data_script(name: str) -> str:
    """Return the script that holds a widget's own data, or "" if it has none."""
    if bundled := getattr(losses.widgets, name)._bundled():
        text = json.dumps(bundled, separators=(",", ":"))
        return f"window.lwData{name} = {text};\n"
    return ""


def _write_assets(app: Sphinx) -> None:
    """Write before any page, so that the pages' links carry the hash of what they link to."""
    if app.builder.format != "html":
        return
    static = Path(app.outdir, "_static")
    static.mkdir(parents=True, exist_ok=True)
    styles = stylesheet() + (_HERE / "live_widgets.css").read_text(
        encoding="utf-8"
    )
    (static / "live-widgets.css").write_text(styles, encoding="utf-8")
    for name in filter(data_script, losses.widgets.__all__):
        (static / f"live-{name}.js").write_text(
            data_script(name), encoding="utf-8"
        )


def _warn_of_blank_widgets(app: Sphinx, doctree: nodes.document) -> None:
    """Warn of outputs that only a kernel could draw."""
    logger = logging.getLogger(__name__)
    for node in doctree.findall(nodes.Element):
        if isinstance(node, nodes.raw):
            for name in set(_PLACEHOLDER.findall(node.astext())) - set(
                losses.widgets.__all__
            ):
                logger.warning(
                    "%s is not in losses.widgets and will be blank",
                    name,
                    location=node,
                )
        elif node.get("mime_type") == _WIDGET_VIEW and not _placeholders(
            node.parent
        ):
            logger.warning(
                "this widget needs a kernel and will be blank; tag its cell remove-output",
                location=node,
            )


def _placeholders(tree: nodes.Node) -> set[str]:
    """Return the names of the widgets that have a placeholder in a part of a page."""
    return {
        name
        for raw in tree.findall(nodes.raw)
        for name in _PLACEHOLDER.findall(raw.astext())
    }


def _link_assets(
    app: Sphinx,
    page: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    if doctree is None or not (names := _placeholders(doctree)):
        return
    app.add_css_file("live-widgets.css")
    known = sorted(names & set(losses.widgets.__all__))
    own = "-".join(["widgets", *known])
    Path(app.outdir, "_static", f"live-{own}.js").write_text(
        page_script(known), encoding="utf-8"
    )
    # Deferred scripts run in order, and these should not wait for MathJax.
    for name in [*filter(data_script, known), own]:
        app.add_js_file(f"live-{name}.js", priority=100, loading_method="defer")


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension."""
    # On every page, and before the widgets read the browser's storage.
    app.add_js_file("carry.js", priority=90, loading_method="defer")
    app.connect("builder-inited", _write_assets)
    app.connect("doctree-read", _warn_of_blank_widgets)
    app.connect("html-page-context", _link_assets)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
