# SPDX-License-Identifier: LGPL-2.1-or-later
"""Gcogen in Python's own idiom. PyGObject loads this with `from gi.repository import Gcogen`."""

import functools
import types
from typing import Any, AsyncIterator, Iterator, Optional

from gi.module import get_introspection_module
from gi.overrides import _gi_gcogen as _extension
from gi.overrides import override
from gi.repository import Gio

from . import _cleanup, _endings, _operators, _waiting
from ._elements import keep, to_gtype
from ._functions import Duration, Function, check, check_result, is_true, to_microseconds
from ._model import ListModel
from ._sources import (
    blocks, byte_lines, concat, follow, from_iterable, from_list_model, from_property, from_signal,
    from_thread, interval, lines, merge, range, retry, spawn, split, walk, watch, zip,
)

__all__ = [
    "Chunk", "Entry", "Generator", "Item", "ListModel", "PolicyBuffer", "PushHandle",
    "blocks", "byte_lines", "concat", "follow", "from_iterable", "from_list_model", "from_property",
    "from_signal", "from_thread", "interval", "lines", "merge", "range", "retry", "spawn", "split",
    "walk", "watch", "zip",
]

_C = get_introspection_module("Gcogen")


@override
class Generator(_operators.Operators, _endings.Endings, _C.Generator):  # type: ignore[name-defined]
    """An iterator, an asynchronous iterator, and a context manager of both kinds.

    Leaving a loop early leaves it open, and its next consumer goes on from the next element.
    Dropping it closes it.
    """

    __class_getitem__: Any = classmethod(types.GenericAlias)

    def __iter__(self) -> Iterator[Any]:
        return _extension.Loop(self)

    def __aiter__(self) -> AsyncIterator[Any]:
        return _extension.Loop(self)

    def __next__(self) -> Any:
        return next(_extension.Loop(self))

    def __anext__(self) -> Any:
        return anext(_extension.Loop(self))

    def __enter__(self) -> "Generator":
        return self

    def __exit__(self, *exception: Any) -> None:
        with _endings.ignoring_would_block():
            if any(isinstance(each, KeyboardInterrupt) for each in exception):
                # A thread that is stuck in a call would need a second Ctrl-C.
                _waiting.close_without_threads(self)
            else:
                self.close()

    async def __aenter__(self) -> "Generator":
        return self

    async def __aexit__(self, *exception: Any) -> None:
        await _waiting.close_async(self)

    def set_latency(self, seconds: Duration) -> None:
        """Sets how long the consumer of run_on() or a C thread waits for a batch to fill."""
        _C.Generator.set_latency(self, to_microseconds(seconds))

    def start_close(self) -> None:
        """Closes the generator, and does not wait for its cleanup."""
        _extension.start_close(self)

    def close(self, cancellable: Optional[Gio.Cancellable] = None) -> bool:
        """Closes the generator, waits for its cleanup, and raises what that has raised."""
        _waiting.close(self, cancellable)
        return True

    async def aclose(self) -> None:
        """close(), to be awaited."""
        await _waiting.close_async(self)


@override
class BaseGenerator(_extension.Wrapper, _C.BaseGenerator):  # type: ignore[name-defined]
    """The class of the library's generators, through which Python's collector can see."""


@override
class PushHandle(_C.PushHandle):  # type: ignore[name-defined]
    """The producer's end of a generator that callbacks or threads feed."""

    __class_getitem__: Any = classmethod(types.GenericAlias)

    def __new__(cls, element_type: Any = object, buffer: Any = None) -> "PushHandle":
        return cls.new(element_type, buffer)

    def __init__(self, element_type: Any = object, buffer: Any = None) -> None:
        pass

    @staticmethod
    def new(element_type: Any = object, buffer: Any = None) -> Any:
        """Makes a handle. `buffer` is a Gcogen.Buffer, or the name of a plugin such as "latest"."""
        return _C.PushHandle.new(to_gtype(element_type), _operators.to_buffer(buffer))

    def set_demand_func(self, function: Function, *user_data: Any) -> None:
        """Has function(handle, n_wanted) called when the consumer finds no element.

        It answers, now or later, with push(), end() or fail(). Its exception fails the generator.
        """
        check(function)
        _extension.set_demand_func(
            self, lambda handle, n_wanted: check_result(function(handle, n_wanted, *user_data)))

    def set_close_func(self, function: Function, *user_data: Any) -> None:
        """Has function(handle) called once, when the generator is closed, dropped or over.

        Its exception comes out of close(), as that of a producer's `finally` does.
        """
        def close(handle: Any) -> None:
            try:
                check_result(function(handle, *user_data))
            except BaseException as exception:
                cleanup.find_last().exceptions.append(exception)

        check(function)
        cleanup = _cleanup.Cleanup()
        _extension.set_close_func(self, close, cleanup)

    def create_generator(self) -> Any:
        """Gives the consumer's end. Call it once, after setting the functions."""
        return _extension.create_pushed_generator(self)

    def push(self, element: Any) -> bool:
        """Adds an element, from any thread, and never blocks. Gives False after a close."""
        return _extension.push(self, element)

    def fail(self, reason: BaseException) -> None:
        """Makes the generator raise `reason`, after the elements that have been pushed."""
        _extension.fail(self, reason)


@override
class Chunk(_C.Chunk):  # type: ignore[name-defined]
    """Elements that C has gathered. A loop gives them as a list."""

    def get_values(self) -> list[Any]:
        """Gives the elements."""
        return keep(self)


@override
class Item(_C.Item):  # type: ignore[name-defined]
    """The row of a list model whose elements are not objects."""

    def get_value(self) -> Any:
        """Gives the element."""
        return keep(_C.Item.get_value(self))


@override
class Entry(_C.Entry):  # type: ignore[name-defined]
    """A file that a walk or a watch has found. It is path-like."""

    get_file_type = _extension.entry_get_file_type
    get_name = _extension.entry_get_name
    get_path = __fspath__ = _extension.entry_get_path
    get_relative_path = _extension.entry_get_relative_path


def _guard_policy(policy: Function) -> Function:
    """The virtual cannot fail, so buffer() and run_on() raise its exception at the next pull."""
    def can_push_more(self: Any) -> bool:
        try:
            return not self._failures and is_true(policy(self))
        except BaseException as exception:
            if self._failures is None:
                raise
            self._failures.append(exception)
            return False

    check(policy)
    return can_push_more


@override
class PolicyBuffer(_C.PolicyBuffer):  # type: ignore[name-defined]
    """A buffer whose limit a subclass defines, in do_can_push_more()."""

    _failures: Optional[list[BaseException]] = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # Gcogen.Buffer has a virtual of the same name, so PyGObject wants this one's long name. It
        # passes over a partialmethod, which keeps the short name for callers.
        super().__init_subclass__(**kwargs)
        if "do_can_push_more" in vars(cls):
            cls.do_gcogen_policy_buffer_can_push_more = _guard_policy(vars(cls)["do_can_push_more"])
            cls.do_can_push_more = functools.partialmethod(vars(cls)["do_can_push_more"])
