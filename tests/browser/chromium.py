"""Finding a browser, and putting widgets on a page of their own."""

import os
import shutil
from pathlib import Path

import pytest

import losses.widgets
from book._ext.live_widgets import data_script, page_script
from losses.widgets._base import stylesheet

ON_PATH = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "chromium-headless-shell",  # last, so that benchmarks time what readers use
)
SWITCHES = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # no network beyond loopback
    "--no-proxy-server",
    "--disable-gpu",  # emulating one only costs time
    "--disable-software-rasterizer",
]
ADVICE = (
    "No Chromium or Chrome was found. Put one on PATH, name it in LOSSES_CHROMIUM, "
    "or run: python -m playwright install chromium"
)


def find_chromium(playwright):
    """The browser named in LOSSES_CHROMIUM, else one on PATH, else Playwright's, else None."""
    if named := os.environ.get("LOSSES_CHROMIUM"):
        if not (found := shutil.which(named)):
            raise FileNotFoundError(f"LOSSES_CHROMIUM is {named!r}, which is not a program")
        return found
    candidates = (*ON_PATH, playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, candidates)), None)


def require_chromium(playwright):
    if program := find_chromium(playwright):
        return program
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(ADVICE)


def book_folder():
    return Path(os.environ.get("LOSSES_BOOK_HTML", Path(__file__).parents[2] / "_build/html"))


def write_page(path, *widgets, theme="light"):
    """Write a page that mounts the widgets as the book does, and return its address."""
    outputs = "".join(widget._repr_mimebundle_()[0]["text/html"] for widget in widgets)
    names = [name for name in losses.widgets.__all__ if f'"{name}"' in outputs]
    data = "".join(map(data_script, names))
    path.with_suffix(".js").write_text(data + page_script(names), encoding="utf-8")
    path.write_text(
        f'<!doctype html><html lang="en" data-theme="{theme}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><title>Widgets</title>'
        f'<style>{stylesheet()}</style><body style="max-width: 760px; margin: 16px">'
        f'<main>{outputs}</main><script src="{path.stem}.js"></script></html>',
        encoding="utf-8",
    )
    return path.as_uri()
