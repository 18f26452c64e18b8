# SPDX-License-Identifier: LGPL-2.1-or-later
"""`for` and `async for`, on a Gcogen.Reader."""

import asyncio
import contextlib
import functools
import itertools
import operator
import sys
import threading
import weakref
from time import monotonic
from typing import Any, AsyncIterator, Iterator, Optional

from gi.module import get_introspection_module
from gi.repository import Gio

from . import _elements, _errors, _waiting

_C = get_introspection_module("Gcogen")

# The most elements that `async for` gives between two looks at the clock.
_MAX_STRIDE = 32
_QUICK = _waiting.TIME_SLICE / _MAX_STRIDE

# By the address of the generator.
_holders: "weakref.WeakValueDictionary[int, Cursor]" = weakref.WeakValueDictionary()


def vacate(generator: Any, *, on_any_thread: bool = False) -> None:
    """Makes a loop at rest give back its elements. If it goes on, it takes the next ones."""
    holder = _holders.get(hash(generator))
    if holder is not None and (on_any_thread or holder.thread == threading.get_ident()):
        with holder.lock:
            if not holder.is_waiting:
                holder.release()


class Cursor:
    """A loop's place in a generator. What it has not used goes back when it is dropped."""

    def __init__(self, generator: Any, max_size: int = 0,
                 cancellable: Optional[Gio.Cancellable] = None) -> None:
        self.batch: list[Any] = []
        self.rest: Iterator[Any] = iter(())
        self.is_holder = False
        self.is_waiting = False
        self.lock = threading.RLock()  # against a close on another thread
        self.thread = 0
        self.deadline = 0.0
        self.generator = generator
        self.cancellable = cancellable
        self.reader = _C.Reader.new(generator, max_size)
        self.get_batch = _elements.batch_getter(generator.get_element_type())

    def __del__(self) -> None:
        if self.is_holder:
            self.release()

    def _advance(self) -> None:
        if self.batch:
            n_used = len(self.batch) - len(list(self.rest))
            self.batch.clear()
            self.reader.advance(n_used)

    def release(self) -> None:
        with self.lock:
            self._advance()
            self.reader.release()
            self.is_holder = False

    def _begin(self) -> None:
        if not self.is_holder:
            vacate(self.generator)
        with self.lock:
            if self.is_waiting:
                raise RuntimeError("this iterator is already waiting for an element")
            self.is_waiting = True

    def _end(self, status: Optional[int]) -> bool:
        try:
            if status == _waiting.Status.READY and not self.batch:
                if not self.is_holder:
                    _holders[hash(self.generator)] = self
                self.is_holder = True
                self.thread = threading.get_ident()
                batch = self.get_batch(self.reader)
                self.rest, self.batch = iter(batch), batch
        finally:
            if status != _waiting.Status.READY or not self.batch:
                self.release()
            self.is_waiting = False
        return status == _waiting.Status.READY

    def fill(self) -> Optional[Iterator[Any]]:
        status = None
        self._begin()
        try:
            self._advance()
            status = _waiting.block(self.reader.fill, self.cancellable)
        finally:
            has_elements = self._end(status)
        return self.rest if has_elements else None

    async def fill_async(self) -> bool:
        """Gives the event loop a turn if the time slice is over, and fills if nothing is left."""
        reader = self.reader
        status = None
        self._begin()
        try:
            if operator.length_hint(self.rest) == 0:
                self._advance()
            if _waiting.loop_is_glib():
                # The turn must come from the scheduler: a task's own priority would starve redraws.
                status = await _waiting.complete(reader.fill_async, reader.fill_finish)
                self.deadline = monotonic() + _waiting.TIME_SLICE
            else:
                if monotonic() >= self.deadline:
                    await asyncio.sleep(0)
                    self.deadline = monotonic() + _waiting.TIME_SLICE
                status = await _waiting.poll(reader, reader.fill)
        finally:
            has_elements = self._end(status)
        return has_elements

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(iter(self.fill, None))

    def __aiter__(self) -> Any:
        return _AsyncLoop(self)


class _AsyncLoop:
    """Its __anext__ is that of an asynchronous generator, at half the cost of a method. An
    exception ends a generator, but a cancellation must not end the loop: another takes over."""

    __slots__ = ("__anext__", "__weakref__")

    def __init__(self, cursor: Cursor) -> None:
        self.start(cursor)

    def __aiter__(self) -> "_AsyncLoop":
        return self

    def start(self, cursor: Cursor) -> None:
        elements = _give_elements(cursor, weakref.ref(self))
        # asyncio's hooks would keep it, and the cursor, for some time after a `break`.
        hooks = sys.get_asyncgen_hooks()
        sys.set_asyncgen_hooks(None, None)
        first_step: Any = elements.__anext__()
        sys.set_asyncgen_hooks(*hooks)
        next(first_step, None)
        self.__anext__ = elements.__anext__


async def _give_elements(cursor: Cursor, owner: "weakref.ref[_AsyncLoop]") -> AsyncIterator[Any]:
    try:
        yield None  # to _AsyncLoop.start()
        stride = 1
        while await cursor.fill_async():
            rest, now = cursor.rest, monotonic()
            while True:
                for element in itertools.islice(rest, stride):
                    yield element
                before, now = now, monotonic()
                stride = _MAX_STRIDE if now - before < stride * _QUICK else 1
                if now >= cursor.deadline or not operator.length_hint(rest):
                    break
    except BaseException:
        if (loop := owner()) is not None:
            loop.start(cursor)
            del loop
        raise


class Batches:
    """The elements of a generator as lists, for `for` or `async for`."""

    def __init__(self, generator: Any, max_size: int,
                 cancellable: Optional[Gio.Cancellable] = None) -> None:
        if max_size < 1:
            raise ValueError(f"a batch holds at least one element, not {max_size}")
        self._cursor = Cursor(generator, max_size, cancellable)

    def __iter__(self) -> Iterator[list[Any]]:
        return self

    def __next__(self) -> list[Any]:
        if self._cursor.fill() is None:
            raise StopIteration
        return list(self._cursor.rest)

    def __aiter__(self) -> AsyncIterator[list[Any]]:
        return self

    async def __anext__(self) -> list[Any]:
        if not await self._cursor.fill_async():
            raise StopAsyncIteration
        return list(self._cursor.rest)


def start_close(generator: Any) -> None:
    vacate(generator, on_any_thread=True)
    _C.Generator.start_close(generator)


@contextlib.contextmanager
def _closing(generator: Any) -> Iterator[Any]:
    """Gives a reader to wait with, and then raises what a producer's cleanup has raised."""
    failures: list[BaseException] = []
    reader = _C.Reader.new(generator, 0)
    token = _errors.cleanup_failures.set(failures)
    try:
        yield reader
    finally:
        _errors.cleanup_failures.reset(token)
        reader.release()
    if failures:
        raise failures.pop(0)


def close(generator: Any, cancellable: Optional[Gio.Cancellable]) -> None:
    with _closing(generator) as reader:
        # The cancellable ends only the wait.
        _waiting.call_blocking(start_close, generator)
        _waiting.block(reader.close, cancellable)


async def close_async(generator: Any) -> None:
    vacate(generator, on_any_thread=True)
    with _closing(generator) as reader:
        if _waiting.loop_is_glib():
            await _waiting.complete(functools.partial(_C.Generator.close_async, generator),
                                    generator.close_finish)
        else:
            await _waiting.poll(reader, reader.close)
