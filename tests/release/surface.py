"""The public interface as plain data: every name, and the parameters of whatever can be called."""

import importlib
import inspect

from losses import widgets

MODULES = ["losses", "losses.lab", "losses.lab.plots", "losses.widgets"]
LONGEST_SETTING = 1000  # characters; a longer value is data, such as the atlas's results


def parameters(function):
    """Each parameter's name, kind and default. The default is None for a required parameter."""
    return [
        [name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for name, each in inspect.signature(function).parameters.items()
    ]


def members(cls):
    """The public methods, properties, fields and widget settings that this package defines."""
    own = [base for base in cls.__mro__ if base.__module__.startswith("losses")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    found = {}
    for name in sorted(name for name in names if not name.startswith("_")):
        member = inspect.getattr_static(cls, name, None)
        found[name] = parameters(member) if inspect.isfunction(member) else None
    return found


def is_called(module, value):
    """As on the API page, a constructor in the lab is public only if it is documented."""
    in_lab = inspect.isclass(value) and module.__name__ == "losses.lab"
    return "Args:" in value.__doc__ if in_lab else callable(value)


def surface():
    """Map each dotted public name to its parameters, or to None if users do not call it."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            called = is_called(module, value)
            found[f"{module.__name__}.{name}"] = parameters(value) if called else None
            if inspect.isclass(value):
                found |= _of_class(f"{module.__name__}.{name}", value)
    return found


def _of_class(name, cls):
    return {f"{name}.{member}": value for member, value in members(cls).items()}


def widget_defaults():
    """The settings of each widget that can be made without arguments, less its data."""
    found = {}
    for name in widgets.__all__:
        cls = getattr(widgets, name)
        required = [p for p, kind, default in parameters(cls) if not (default or "VAR" in kind)]
        if not required:
            widget = cls()
            settings = members(cls).keys() & cls.class_trait_names()
            found |= {f"{name}.{each}": repr(getattr(widget, each)) for each in sorted(settings)}
    return {name: value for name, value in found.items() if len(value) < LONGEST_SETTING}
