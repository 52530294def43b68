"""The base class of the widgets, and the placeholder that keeps them alive in the built book."""

import html
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

import anywidget

from losses import _labelled
from losses._palette import CLASS_COLORS, LOSS_COLORS, grade_colors
from losses.widgets._join import join_module
from losses.widgets._traits import MAX_CLASSES, PerClass

SCRIPTS = Path(__file__).parent / "js"
# Saved notebooks hold placeholders. Raise this if a setting changes meaning, and convert the older
# states in book/_ext/live_widgets.js, which refuses a version newer than its own.
STATE_VERSION = 1


def _css_colors(selector: str, classes: Sequence[str], **others: str) -> str:
    colors = {f"class-{i}": color for i, color in enumerate(classes)} | others
    # --lw-lift lightens a colour on a dark page.
    lines = "".join(
        f"  --lw-{name}: color-mix(in oklab, {color}, white var(--lw-lift));\n"
        for name, color in colors.items()
    )
    return f"{selector} {{\n{lines}}}\n"


@cache
def stylesheet() -> str:
    """Return the palette, as ``--lw-class-0``, ``--lw-focal`` and so on, and every CSS file."""
    palette = _css_colors(".lw", CLASS_COLORS, **LOSS_COLORS) + "".join(
        _css_colors(f'.lw [data-grades="{size}"]', grade_colors(size))
        for size in range(2, MAX_CLASSES + 1)
    )
    sheets = sorted(SCRIPTS.rglob("*.css"), key=lambda path: (path.parent.name != "ui", path))
    return palette + "".join(path.read_text(encoding="utf-8") for path in sheets)


class LiveWidget(anywidget.AnyWidget):
    """A widget that draws and computes in JavaScript, so that it needs no kernel.

    A subclass names its module in ``_script``, says in ``_summary`` what it shows, and declares
    its settings as public traits tagged ``sync=True``.
    """

    _script: ClassVar[str]
    _summary: ClassVar[str]
    # While notifications are held: the values that wait for the class names to be settled.
    _unmatched: dict[str, Any] | None = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # anywidget gives every instance a subclass of its own, which has nothing new to join.
        if "_script" in vars(cls):
            cls._esm = join_module(SCRIPTS / cls._script)
            cls._css = stylesheet()
        super().__init_subclass__(**kwargs)

    def __init__(self, **settings: Any) -> None:
        unknown = sorted(set(settings) - set(self.trait_names()))
        if unknown:
            raise TypeError(
                f"{type(self).__name__} has no setting {unknown[0]!r}; "
                f"it has {', '.join(self._setting_names())}"
            )
        super().__init__(**self._matched(settings), **self._bundled())

    @classmethod
    def _bundled(cls) -> dict[str, Any]:
        """Return the values of private traits that hold the package's own data.

        They are the same for every instance, so a placeholder leaves them out. The book writes
        them to a script, which only the pages that have this widget load.
        """
        return {}

    def _matched(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Put pandas objects in the order of ``class_names`` or, without those, of a frame."""
        traits = {name: getattr(type(self), name) for name in settings}
        given = {name: it for name, it in settings.items() if isinstance(traits[name], PerClass)}
        classes = None
        if (names := settings.get("class_names")) is not None:
            classes = traits["class_names"].validate(self, names)
        for name, value in given.items():
            if traits[name].ndim == 2 and _labelled.is_labelled(value) and value.ndim == 2:
                ordered = _labelled.matrix_by_class(value, name, classes)
                classes = classes or _labelled.class_names(ordered, name)
        return settings | {name: traits[name].match(it, classes) for name, it in given.items()}

    @contextmanager
    def hold_trait_notifications(self) -> Iterator[None]:
        # Settings that are assigned together are matched to the names that hold at the end.
        if self._unmatched is not None:
            yield
            return
        with super().hold_trait_notifications():
            unmatched: dict[str, Any] = {}
            self._unmatched = unmatched
            try:
                yield
            finally:
                self._unmatched = None
            for name, value in unmatched.items():
                if _labelled.is_labelled(value):
                    setattr(self, name, value)

    def __repr__(self) -> str:
        # No address and no numbers, so that a stored output is the same on every run.
        return f"<{type(self).__name__}>"

    def _with(self, proposal: Any) -> SimpleNamespace:
        """Return the settings as they would be if a validator accepted ``proposal``."""
        settings = {name: getattr(self, name) for name in self._setting_names()}
        return SimpleNamespace(**settings | {proposal.trait.name: proposal.value})

    def _setting_names(self) -> list[str]:
        inherited = anywidget.AnyWidget.class_trait_names()
        return [
            name
            for name in sorted(self.trait_names(sync=True))
            if name not in inherited and not name.startswith("_")
        ]

    def _placeholder(self) -> str:
        """Return a sentence for pages without scripts, carrying the state for pages with them."""
        state = self.get_state(self._setting_names())
        text = json.dumps(state, separators=(",", ":"), allow_nan=False)
        return (
            f'<div class="lw-placeholder" data-widget="{type(self).__name__}" '
            f'data-version="{STATE_VERSION}" data-state="{html.escape(text)}">'
            f"<p>Interactive figure: {html.escape(self._summary)} "
            "It needs JavaScript; in a notebook, run this cell.</p></div>"
        )

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict, dict] | None:
        bundle = super()._repr_mimebundle_(**kwargs)
        if bundle is None:
            return None
        data, metadata = bundle  # Colab finds its widget manager through the metadata.
        return {**data, "text/html": self._placeholder()}, metadata
