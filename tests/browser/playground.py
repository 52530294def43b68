"""Reaching the JavaScript of the widgets that train from their tests."""

from losses.widgets import Playground
from losses.widgets._base import SCRIPTS
from losses.widgets._join import join


def open_modules(context, *names, folder="playground"):
    """Return a page on which the exports of these modules are globals."""
    page = context.new_page()
    script, exports = join(SCRIPTS / f"{folder}/{name}.js" for name in names)
    page.evaluate(f"() => {{ {script} Object.assign(window, {', '.join(exports)}); }}")
    return page


def settings_of(**settings):
    """Return every setting, as the page gets them."""
    widget = Playground(**settings)
    return widget.get_state(widget._setting_names())
