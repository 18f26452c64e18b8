# SPDX-License-Identifier: LGPL-2.1-or-later
"""The list model, with Python's iterables, functions and exceptions."""

import operator
import weakref
from typing import Any, Optional

from gi.module import get_introspection_module
from gi.overrides import override
from gi.repository import GLib, GObject

from . import _errors, _keys
from ._elements import ANY
from ._functions import Function, answering, check, check_result, is_true
from ._scripts import Elements, as_generator

_C = get_introspection_module("Gcogen")


def _answering(model: Any, function: Optional[Function], convert: Function,
               result_type: GObject.GType) -> Optional[Function]:
    """The wrapper of `model` keeps the function for as long as C may call it. If C did, the
    collector could not free an owner of the model that the function refers to."""
    def call(*values: Any) -> Any:
        return convert(check_result(checked(*values)))

    if function is None:
        return None
    checked = check(function)
    answer = answering(weakref.proxy(call), result_type)
    model._gcogen_functions = kept = getattr(model, "_gcogen_functions", {})
    kept[weakref.ref(answer, kept.pop)] = call
    return answer


def _to_key(key: Any) -> Any:
    return key if isinstance(key, GObject.Object) else _keys.encode(key)


def _to_generator(elements: Optional[Elements]) -> Any:
    return None if elements is None else as_generator(elements)


@override
class ListModel(_C.ListModel):  # type: ignore[name-defined]
    """A Gio.ListModel that a generator, or any iterable, fills from the main loop.

    `key`, `remove`, `equal` and `sort_key` are as in set_key_func() and its kin. Other keywords are
    properties, such as `max_items`, `descending` and `page_size`.
    """

    __module__ = "gi.overrides.Gcogen"

    _failure: Optional[tuple[GLib.Error, BaseException]] = None

    def __init__(self, generator: Optional[Elements] = None, *, key: Optional[Function] = None,
                 remove: Optional[Function] = None, equal: Optional[Function] = operator.eq,
                 sort_key: Optional[Function] = None, **properties: Any) -> None:
        super().__init__(**properties)
        self.set_key_func(key)
        self.set_remove_func(remove)
        self.set_equal_func(equal)
        self.set_sort_key_func(sort_key)
        # Only the newest exceptions can be found from their errors, so this one is taken at once.
        self.connect("notify::error", lambda model, _: model.get_exception())
        self.set_generator(generator)

    def set_generator(self, generator: Optional[Elements]) -> None:
        """Ends any search, empties the list at once, and loads from `generator`."""
        _C.ListModel.set_generator(self, _to_generator(generator))

    def replace(self, generator: Optional[Elements]) -> None:
        """Loads new rows over the old, so that the list is never blank in between."""
        _C.ListModel.replace(self, _to_generator(generator))

    def search(self, queries: Elements, function: Function) -> None:
        """Replaces the rows with `function(query)` for each query: any iterable, or None.

        One that raises sets the error, and the next goes on.
        """
        ask = _answering(self, check(function), _to_generator, _C.Generator.__gtype__)
        _C.ListModel.search(self, as_generator(queries), ask)

    def set_key_func(self, function: Optional[Function]) -> None:
        """A later element for which `function` gives the same key takes the earlier one's place."""
        _C.ListModel.set_key_func(self, _answering(self, function, _to_key, ANY))

    def set_remove_func(self, function: Optional[Function]) -> None:
        """An element for which `function` is true removes the row that has its key."""
        answer = _answering(self, function, is_true, GObject.TYPE_BOOLEAN)
        _C.ListModel.set_remove_func(self, answer)

    def set_equal_func(self, function: Optional[Function]) -> None:
        """A row causes no signal if `function(old, new)` is true of its elements."""
        _C.ListModel.set_equal_func(self, _answering(self, function, is_true, GObject.TYPE_BOOLEAN))

    def set_sort_key_func(self, function: Optional[Function]) -> None:
        """Keeps the rows in the order of sorted(elements, key=function)."""
        _C.ListModel.set_sort_key_func(self, _answering(self, function, _keys.encode, ANY))

    def get_exception(self) -> Optional[BaseException]:
        """Gives why the load has failed: what Python has raised, with its traceback, or else the
        GLib.Error."""
        error = self.get_error()
        if error is None:
            self._failure = None
        elif self._failure is None or not error.matches(
                GLib.quark_from_string(self._failure[0].domain), self._failure[0].code):
            exception = _errors.to_exception(error)
            self._failure = None if exception is error else (error, exception)
        return error if self._failure is None else self._failure[1]
