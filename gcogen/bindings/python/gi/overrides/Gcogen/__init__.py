# SPDX-License-Identifier: LGPL-2.1-or-later
"""Gcogen in Python's own idiom. PyGObject loads this with `from gi.repository import Gcogen`."""

import contextlib
import functools
from typing import Any, AsyncIterator, Iterable, Iterator, Optional

from gi.module import get_introspection_module
from gi.overrides import override
from gi.repository import Gio, GLib, GObject

from . import _calls, _loops
from ._elements import ANY, batch_getter, keep, to_gtype, to_value
from ._functions import Function, answering, testing
from ._sources import (
    Duration, Elements, blocks, byte_lines, from_iterable, from_signal, interval, lines, range,
    to_microseconds, walk,
)

__all__ = [
    "Chunk", "Entry", "Generator", "Item", "PolicyBuffer",
    "blocks", "byte_lines", "from_iterable", "from_signal", "interval", "lines", "range", "walk",
]

_C = get_introspection_module("Gcogen")

Cancellable = Optional[Gio.Cancellable]


def _to_buffer(buffer: Any, capacity: int = 0) -> Any:
    return _C.Buffer.new(buffer, capacity) if isinstance(buffer, str) else buffer


def _to_scheduler(scheduler: Any) -> Any:
    return _C.Scheduler.new(scheduler) if isinstance(scheduler, str) else scheduler


def _as_generator(elements: Elements, element_type: Optional[GObject.GType] = None) -> "Generator":
    if not isinstance(elements, Generator):
        return from_iterable(elements, element_type or ANY)
    _loops.vacate(elements)
    if element_type is None or elements.get_element_type().is_a(element_type):
        return elements
    return from_iterable(elements, element_type)


def _making(function: Function, element_type: GObject.GType) -> Function:
    def make(element: Any) -> Optional["Generator"]:
        made = function(element)
        return None if made is None else _as_generator(made, element_type)

    return answering(make, Generator.__gtype__)


def _combine(operator: Function, sources: Iterable[Elements]) -> "Generator":
    generators = [_as_generator(source) for source in sources]
    first_type = generators[0].get_element_type()
    if not all(each.get_element_type().is_a(first_type) for each in generators):
        generators = [_as_generator(each, ANY) for each in generators]
    return operator(generators[0], generators[1:])


def _count_of(number: int) -> int:
    if number < 1:
        raise ValueError(f"a chunk holds at least one element, not {number}")
    return number


@contextlib.contextmanager
def _ending(generator: "Generator", max_size: int,
            cancellable: Cancellable = None) -> Iterator[_loops.Cursor]:
    """The endings run as loops, which Ctrl-C and any asyncio loop can interrupt."""
    cursor = _loops.Cursor(generator, max_size, cancellable)
    is_ours = True
    try:
        yield cursor
    except GLib.Error as error:
        is_ours = not error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.PENDING)
        raise
    finally:
        cursor.release()
        if is_ours:
            generator.start_close()


async def _collect(generator: "Generator") -> list[Any]:
    with _ending(generator, _C.DEFAULT_BATCH_SIZE) as elements:
        return [element async for element in elements]


async def _fold(generator: "Generator", function: Function, total: Any) -> Any:
    with _ending(generator, _C.DEFAULT_BATCH_SIZE) as elements:
        async for element in elements:
            total = function(total, element)
    return total


def _get_count(reader: Any) -> list[int]:
    return [reader.advance(GLib.MAXSIZE)]


async def _count(generator: "Generator") -> int:
    with _ending(generator, _C.DEFAULT_BATCH_SIZE) as cursor:
        cursor.get_batch = _get_count
        return sum([count async for count in cursor])


async def _first(generator: "Generator") -> Any:
    with _ending(generator, 1) as elements:
        async for element in elements:
            return element
    return None


@override
class Generator(_C.Generator):  # type: ignore[name-defined]
    """An iterator, an asynchronous iterator, and a context manager of both kinds."""

    def __iter__(self) -> Iterator[Any]:
        return iter(_loops.Cursor(self))

    def __aiter__(self) -> AsyncIterator[Any]:
        return _loops.Cursor(self).__aiter__()

    def __next__(self) -> Any:
        return next(iter(self))

    async def __anext__(self) -> Any:
        return await self.__aiter__().__anext__()

    def batches(self, max_size: int = _C.DEFAULT_BATCH_SIZE) -> _loops.Batches:
        """Lists of the elements that come without waiting, for `for` or `async for`."""
        return _loops.Batches(self, max_size)

    def __enter__(self) -> "Generator":
        return self

    def __exit__(self, *exception: Any) -> None:
        # A cleanup that needs this thread's event loop goes on there.
        try:
            self.close()
        except GLib.Error as error:
            if not error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.WOULD_BLOCK):
                raise

    async def __aenter__(self) -> "Generator":
        return self

    async def __aexit__(self, *exception: Any) -> None:
        await _loops.close_async(self)

    def start_close(self) -> None:
        _loops.start_close(self)

    def close(self, cancellable: Cancellable = None) -> bool:
        """Closes the generator, and waits for its cleanup."""
        _loops.close(self, cancellable)
        return True

    close_async = _calls.awaitable("close", _loops.close_async)

    # Operators

    def _apply(self, operator: Function, *args: Any) -> "Generator":
        _loops.vacate(self)
        return operator(self, *args)

    def map(self, function: Function, element_type: Any = object) -> "Generator":
        gtype = to_gtype(element_type)
        return self._apply(_C.Generator.map, gtype, answering(function, gtype, [self]))

    def parallel_map(self, function: Function, element_type: Any = object, *,
                     scheduler: Any = None, max_jobs: int = 0, max_ahead: int = 0) -> "Generator":
        """`scheduler` is a Gcogen.Scheduler or a plugin's name; by default, a thread pool."""
        gtype = to_gtype(element_type)
        return self._apply(_C.Generator.parallel_map, gtype, _to_scheduler(scheduler), max_jobs,
                           max_ahead, answering(function, gtype))

    def run_on(self, scheduler: Any = "thread-pool", buffer: Any = None) -> "Generator":
        return self._apply(_C.Generator.run_on, _to_scheduler(scheduler), _to_buffer(buffer))

    def flat_map(self, function: Function, element_type: Any = object) -> "Generator":
        """`function` returns a generator, any iterable, or None."""
        gtype = to_gtype(element_type)
        return self._apply(_C.Generator.flat_map, gtype, _making(function, gtype))

    def switch_to_latest(self, function: Function, element_type: Any = object) -> "Generator":
        """As flat_map(), but each element closes the generator of the one before."""
        gtype = to_gtype(element_type)
        return self._apply(_C.Generator.switch_to_latest, gtype, _making(function, gtype))

    def filter(self, predicate: Function) -> "Generator":
        return self._apply(_C.Generator.filter, testing(predicate, self))

    def take_while(self, predicate: Function) -> "Generator":
        return self._apply(_C.Generator.take_while, testing(predicate, self, stops_at_false=True))

    def take(self, count: int) -> "Generator":
        return self._apply(_C.Generator.take, count)

    def skip(self, count: int) -> "Generator":
        return self._apply(_C.Generator.skip, count)

    def concat(self, *others: Elements) -> "Generator":
        return _combine(_C.Generator.concat, (self, *others))

    def merge(self, *others: Elements) -> "Generator":
        return _combine(_C.Generator.merge, (self, *others))

    def zip(self, other: Elements, function: Function = lambda *pair: pair,
            element_type: Any = object) -> "Generator":
        gtype = to_gtype(element_type)
        other = _as_generator(other)
        return self._apply(
            _C.Generator.zip, other, gtype, answering(function, gtype, [self, other]))

    def chunk(self, count: int) -> "Generator":
        """Gives lists of `count` elements."""
        return self._apply(_C.Generator.chunk, _count_of(count))

    def chunk_timed(self, count: int, first_delay: Duration, delay: Duration) -> "Generator":
        return self._apply(_C.Generator.chunk_timed, _count_of(count),
                           to_microseconds(first_delay), to_microseconds(delay))

    def buffer(self, buffer: Any = "ring", capacity: int = 0) -> "Generator":
        """`buffer` is a Gcogen.Buffer, or a plugin's name."""
        return self._apply(_C.Generator.buffer, _to_buffer(buffer, capacity))

    def throttle(self, interval: Duration) -> "Generator":
        return self._apply(_C.Generator.throttle, to_microseconds(interval))

    def debounce(self, delay: Duration) -> "Generator":
        return self._apply(_C.Generator.debounce, to_microseconds(delay))

    def timeout(self, timeout: Duration) -> "Generator":
        return self._apply(_C.Generator.timeout, to_microseconds(timeout))

    # Endings, which close the generator

    def collect(self, cancellable: Cancellable = None) -> list[Any]:
        with _ending(self, _C.DEFAULT_BATCH_SIZE, cancellable) as elements:
            return list(elements)

    def fold(self, function: Function, initial: Any, cancellable: Cancellable = None) -> Any:
        with _ending(self, _C.DEFAULT_BATCH_SIZE, cancellable) as elements:
            return functools.reduce(function, elements, initial)

    def count(self, cancellable: Cancellable = None) -> int:
        with _ending(self, _C.DEFAULT_BATCH_SIZE, cancellable) as cursor:
            cursor.get_batch = _get_count
            return sum(cursor)

    def first(self, cancellable: Cancellable = None) -> Any:
        """Returns None if there is no element."""
        with _ending(self, 1, cancellable) as elements:
            return next(iter(elements), None)

    def splice(self, stream: Gio.OutputStream, terminator: Optional[str] = None,
               cancellable: Cancellable = None) -> int:
        return _calls.safe(_C.Generator.splice)(self, stream, terminator, cancellable)

    def fold_async(self, function: Function, initial: Any, *gio_args: Any) -> Any:
        """To be awaited, unless a cancellable and a callback follow."""
        if not gio_args:
            return _fold(self, function, initial)
        return self._apply(_C.Generator.fold_async, ANY, to_value(initial, ANY),
                           answering(function, ANY), (), *gio_args)

    collect_async = _calls.awaitable("collect", _collect)
    count_async = _calls.awaitable("count", _count)
    first_async = _calls.awaitable("first", _first)
    splice_async = _calls.awaitable("splice")

    # GIO-style pulls

    def foreach(self, function: Function, cancellable: Cancellable = None) -> bool:
        """Calls `function` for each element, until it returns False."""
        for element in _loops.Cursor(self, 0, cancellable):
            if function(element) is False:
                break
        return True

    def foreach_async(self, function: Function, *gio_args: Any) -> Any:
        """To be awaited, unless a cancellable and a callback follow."""
        return _calls.foreach_async(self, function, *gio_args)

    def foreach_finish(self, result: Gio.AsyncResult) -> bool:
        return _calls.foreach_finish(self, result)

    def next_timeout(self, timeout: Duration, cancellable: Cancellable = None) -> Any:
        return _calls.safe(_C.Generator.next_timeout)(self, to_microseconds(timeout), cancellable)

    # PyGObject 3.42 frees an array twice if a string in it is not UTF-8, so a reader shows these.

    def next_batch(self, max_values: int = 0, cancellable: Cancellable = None) -> list[Any]:
        return next(_loops.Batches(self, max_values or _C.DEFAULT_BATCH_SIZE, cancellable), [])

    def next_batch_finish(self, result: Gio.AsyncResult) -> list[Any]:
        reader = _calls.safe(_C.Generator.next_batch_finish_reader)(self, result)
        return batch_getter(self.get_element_type())(reader)

    next = _calls.safe(_C.Generator.next)
    next_async = _calls.awaitable("next")
    next_batch_async = _calls.awaitable("next_batch")

    collect_finish = _calls.safe(_C.Generator.collect_finish)
    count_finish = _calls.safe(_C.Generator.count_finish)
    first_finish = _calls.safe(_C.Generator.first_finish)
    fold_finish = _calls.safe(_C.Generator.fold_finish)
    next_finish = _calls.safe(_C.Generator.next_finish)
    splice_finish = _calls.safe(_C.Generator.splice_finish)


@override
class Chunk(_C.Chunk):  # type: ignore[name-defined]
    def get_values(self) -> list[Any]:
        return keep(self)


@override
class Item(_C.Item):  # type: ignore[name-defined]
    def get_value(self) -> Any:
        return keep(_C.Item.get_value(self))


@override
class Entry(_C.Entry):  # type: ignore[name-defined]
    def __fspath__(self) -> str:
        return self.get_path()


@override
class PolicyBuffer(_C.PolicyBuffer):  # type: ignore[name-defined]
    def __init_subclass__(cls, **kwargs: Any) -> None:
        # Gcogen.Buffer has a virtual of the same name, so PyGObject wants this one's long name. It
        # passes over a partialmethod, which keeps the short name for callers.
        super().__init_subclass__(**kwargs)
        if "do_can_push_more" in vars(cls):
            cls.do_gcogen_policy_buffer_can_push_more = vars(cls)["do_can_push_more"]
            cls.do_can_push_more = functools.partialmethod(vars(cls)["do_can_push_more"])
