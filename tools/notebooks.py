"""The form in which the book's notebooks are stored: set-up cell, folds and clean outputs."""

import base64
import io
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.setup_cell import ROOT, setup_source

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
FOLDED = {"hide-input", "hide-cell", "remove-input", "remove-cell", "solution"}
OWN_METADATA = {"accelerator", "losses"}
NOT_COMPARED = {"training", "no-output"}
# Python puts a path before a warning and a line of code after it. nbval.cfg has the same pattern.
WARNING = re.compile(r"(?m)^.*?:\d+: (\w*Warning: .*\n)(?:  .*\n)?")
# tqdm's bars end like [00:03<00:01, 2.5it/s]; it erases them with blanks and cursor moves.
PROGRESS = re.compile(r"(?m)^(?:.*\[\d+:[\d:<?]+, .*\])?(?:\s|\x1b\[A)*$\n?")


def all_notebooks() -> list[Path]:
    return sorted([*ROOT.glob("book/*.ipynb"), *ROOT.glob("book/reference/*.ipynb")])


def tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def place_setup_cell(notebook: NotebookNode, address: str) -> None:
    """Add the set-up cell after the opening words, or bring its source up to date."""
    cell = next((cell for cell in notebook.cells if "set-up" in tags(cell)), None)
    if cell is None:
        cell = nbformat.v4.new_code_cell(id="set-up")
        notebook.cells.insert(1, cell)
    cell.source = setup_source(notebook, address)
    # Only someone who runs the notebook needs it, so the built page leaves it out.
    cell.metadata.tags = ["remove-cell", "set-up"]
    cell.metadata.pop("mystnb", None)


def tidy(notebook: NotebookNode) -> None:
    """Drop whatever differs from run to run, and fold cells for JupyterLab and Colab too."""
    kept = {key: notebook.metadata[key] for key in OWN_METADATA & notebook.metadata.keys()}
    if kept.get("accelerator") == "GPU":
        kept["colab"] = {"gpuType": "T4"}  # the one that a free Colab offers
    notebook.metadata = {
        **kept,
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        own = tags(cell) - {"nbval-ignore-output"}
        cell.metadata = {key: cell.metadata[key] for key in {"mystnb"} & cell.metadata.keys()}
        if own:
            exempt = ["nbval-ignore-output"] if own & NOT_COMPARED else []
            cell.metadata.tags = [*sorted(own), *exempt]
        if own & FOLDED:
            cell.metadata.cellView = "form"
            cell.metadata.jupyter = {"source_hidden": True, "outputs_hidden": "solution" in own}
        for output in cell.outputs:
            if output.get("name") == "stderr":
                output.text = PROGRESS.sub("", WARNING.sub(r"\1", output.text))
        cell.outputs = [] if "no-output" in own else [o for o in cell.outputs if worth_storing(o)]
        for output in cell.outputs:
            # Without its live model JupyterLab would show "model not found".
            if output.get("data", {}).pop(WIDGET_VIEW, None):
                output.metadata = {}
            if "photograph" in own and "image/png" in output.get("data", {}):
                output.data["image/jpeg"] = as_jpeg(output.data.pop("image/png"))


def as_jpeg(png: str) -> str:
    """A stored figure in the format that suits a photograph, at about a quarter of the size."""
    from PIL import Image  # not in the environment that only builds the book

    jpeg = io.BytesIO()
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    picture.save(jpeg, "JPEG", quality=85, subsampling=0)
    return base64.b64encode(jpeg.getvalue()).decode()


def worth_storing(output: NotebookNode) -> bool:
    """False for an empty stream, and for a progress bar as a widget, which holds timings."""
    data = output.get("data", {})
    return output.get("text") != "" and (WIDGET_VIEW not in data or "text/html" in data)


def text_outputs(cell: NotebookNode) -> str:
    """What a cell printed and showed, as plain text."""
    outputs = filter(worth_storing, cell.get("outputs", []))
    texts = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)
    return "\n".join(text.rstrip() for text in texts if text)
