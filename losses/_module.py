"""The base of the loss modules: settings that are checked whenever they are assigned."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from . import _checks
from ._batch import Batch


class Loss(nn.Module):
    """Holds a loss's settings.

    A subclass maps each setting's name to its check in ``_settings``. Those named in ``_tables``
    (weights and matrices) become non-persistent buffers, copied from the caller's values. They
    follow ``.to()``, but never below float32, and float64 logits meet the digits first given.
    A subclass's ``forward`` hands its settings to its function, and does nothing else.
    """

    _settings: ClassVar[dict[str, Callable[[Any], Any]]] = {
        "reduction": _checks.reduction,
        "ignore_index": partial(_checks.integer, name="ignore_index"),
    }
    _tables: ClassVar[tuple[str, ...]] = ()
    _fixed: ClassVar[tuple[str, ...]] = ()  # arguments that built something, so cannot change
    reduction: str
    ignore_index: int

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self._exact: dict[str, Tensor] = {}
        self._shown = [name for name in settings if name not in self._tables]
        for name, value in settings.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._fixed and name in self.__dict__:
            raise AttributeError(f"{name} is fixed; assign a new M or make a new loss")
        checked = self._settings[name](value) if name in self._settings else value
        if name in self._tables and isinstance(checked, Tensor):
            self._hold(name, value, checked)
            return
        if name in self._settings:
            self._modules.pop(name, None)  # a base loss may go from a module to a name
            self._buffers.pop(name, None)  # and weights to None or to one number
        super().__setattr__(name, checked)

    def extra_repr(self) -> str:
        shown = [f"{name}={getattr(self, name)!r}" for name in self._shown if name in self.__dict__]
        for name, table in self._held().items():
            shown.append(f"{name}=<{' x '.join(map(str, table.shape))}>")
        return ", ".join(shown)

    def _held(self) -> dict[str, Tensor]:
        return {
            name: table for name in self._tables if (table := self._buffers.get(name)) is not None
        }

    def _hold(self, name: str, given: Any, checked: Tensor) -> None:
        if isinstance(given, nn.Parameter):
            raise TypeError(
                f"{name} is held as a buffer and would not be trained; pass {name}.detach(), or "
                "give the parameter to the function form of this loss"
            )
        if "n_classes" in self.__dict__:
            _checks.same_classes(checked.shape[-1], name, self.__dict__["n_classes"], "n_classes")
        old = self._buffers.get(name)
        dtype = _checks.result_dtype(given if isinstance(given, Tensor) else old)
        device = checked.device if old is None else old.device
        self._exact = self._exact | {name: checked.detach().cpu().to(torch.float64, copy=True)}
        dtype = dtype if device.type == "cpu" or old is None else old.dtype
        self.__dict__.pop(name, None)
        self.register_buffer(name, self._exact[name].to(device, dtype, copy=True), persistent=False)

    def _table(self, name: str, logits: Tensor) -> Any:
        """The setting ``name`` for the function form, at the precision that ``logits`` deserve."""
        table = self._buffers.get(name)
        if table is None:
            return getattr(self, name)
        wide = isinstance(logits, Tensor) and logits.dtype == torch.float64
        return _checks.Checked(self._unrounded(name, table) if wide else table)

    def _fits(self, logits: Tensor, target: Tensor) -> None:
        """Hold ``n_classes`` to the logits, for a loss that has no table to do so."""
        size = self.__dict__["n_classes"]
        if isinstance(logits, Tensor) and logits.shape[1:2] != (size,):
            found = Batch(logits, target, self.ignore_index).n_classes  # its errors say more
            _checks.same_classes(size, "n_classes", found, "the logits")

    def _unrounded(self, name: str, table: Tensor) -> Tensor:
        exact = self._exact[name].to(table.device, non_blocking=table.is_cuda)
        # An entry that differs has been edited in place since it was assigned.
        return torch.where(exact.to(table.dtype) == table, exact, table)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        # Every .to(), .half() and .cuda() comes through here, a parent module's too.
        before = self._held()
        for name, old in before.items():
            if old.is_cpu and not fn(old.new_empty(0, dtype=torch.float32)).is_cpu:
                self._buffers[name] = old.float()  # Apple's accelerator has no float64
        super()._apply(fn, recurse)
        for name, old in before.items():
            new = self._buffers[name]
            if new is not None and new is not old:
                values = self._exact[name] if old.is_meta else self._unrounded(name, old.cpu())
                self._buffers[name] = values.to(new.device, _checks.result_dtype(new), copy=True)
        return self
