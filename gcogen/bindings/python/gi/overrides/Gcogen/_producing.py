# SPDX-License-Identifier: LGPL-2.1-or-later
"""Python's iterators as producers, on a Gcogen.PushHandle."""

import asyncio
import itertools
import threading
from time import monotonic
from typing import Any, AsyncIterator, Iterator, Optional

from gi.module import get_introspection_module
from gi.repository import GLib, GObject

from . import _elements, _errors, _waiting

_C = get_introspection_module("Gcogen")


class Producer:
    """Runs ahead by one element at first, and by twice as many after each demand met in time."""

    def __init__(self, element_type: GObject.GType, max_ahead: int) -> None:
        self.element_type = element_type
        self.max_ahead = max_ahead
        self.reach = 1

    def create_generator(self) -> Any:
        handle = _C.PushHandle.new(self.element_type, None)
        handle.set_demand_func(self.on_demand)
        handle.set_close_func(self.on_close)
        handle.set_close_in_unref(True)
        return handle.create_generator()

    def on_demand(self, handle: Any, n_wanted: int) -> None:
        try:
            self.answer(handle)
        except BaseException as exception:
            handle.fail(_errors.to_error(exception))

    def on_close(self, handle: Any) -> None:
        try:
            self.clean_up(handle)
        except BaseException as exception:
            failures = _errors.cleanup_failures.get()
            if failures is None:
                raise
            failures.append(exception)

    def adapt(self, was_in_time: bool) -> None:
        self.reach = min(2 * self.reach, self.max_ahead) if was_in_time else 1

    def answer(self, handle: Any) -> None:
        raise NotImplementedError

    def clean_up(self, handle: Any) -> None:
        raise NotImplementedError


class IteratorProducer(Producer):
    def __init__(self, iterator: Iterator[Any], element_type: GObject.GType,
                 max_ahead: int) -> None:
        super().__init__(element_type, max_ahead)
        self.iterator = iterator

    def answer(self, handle: Any) -> None:
        batch = []
        deadline = monotonic() + _waiting.TIME_SLICE
        is_late = False
        try:
            for element in itertools.islice(self.iterator, self.reach):
                batch.append(element)
                if monotonic() > deadline:
                    is_late = True
                    break
        finally:
            _elements.push_all(handle, batch, self.element_type)
        if len(batch) < self.reach and not is_late:
            handle.end()
        self.adapt(not is_late)

    def clean_up(self, handle: Any) -> None:
        if hasattr(self.iterator, "close"):
            self.iterator.close()


class AsyncIteratorProducer(Producer):
    """One task runs the iterator from first to last, so its timeouts and context variables hold."""

    def __init__(self, iterator: AsyncIterator[Any], element_type: GObject.GType,
                 max_ahead: int) -> None:
        super().__init__(element_type, max_ahead)
        self.iterator = iterator
        self.task: Optional[asyncio.Task[None]] = None
        self.has_own_loop = False
        self.is_cleaning_up = False
        self.asked = asyncio.Event()
        self.answered = asyncio.Event()

    def choose_loop(self) -> asyncio.AbstractEventLoop:
        loop = _waiting.running_loop()
        if loop is not None:
            return loop
        if (not _waiting.is_blocked() and GLib.main_depth() > 0
                and threading.current_thread() is threading.main_thread()):
            raise RuntimeError("an asynchronous iterable needs an asyncio loop; under GLib's main "
                               "loop, use that of gi.events (PyGObject 3.50)")
        self.has_own_loop = True
        return asyncio.SelectorEventLoop()

    def answer(self, handle: Any) -> None:
        if _waiting.is_blocked() and _waiting.running_loop() is not None:
            raise RuntimeError("a blocking call would stop the event loop that an asynchronous "
                               "iterable needs; use `async for`")
        if self.task is None:
            self.task = self.choose_loop().create_task(self.run(handle))

        loop = self.task.get_loop()
        self.answered.clear()
        if self.has_own_loop:
            self.asked.set()
            loop.run_until_complete(self.answered.wait())
        elif loop.is_running():
            _waiting.awaited_tasks.add(self.task)
            loop.call_soon_threadsafe(self.asked.set)
        else:
            raise RuntimeError("the event loop of an asynchronous iterable has stopped")

    async def push_elements(self, handle: Any) -> None:
        while True:
            await self.asked.wait()
            self.asked.clear()
            deadline = monotonic() + _waiting.TIME_SLICE
            for _ in range(self.reach):
                try:
                    element = await self.iterator.__anext__()
                except StopAsyncIteration:
                    return
                if not handle.is_open():
                    return
                _waiting.awaited_tasks.discard(self.task)
                _elements.push_all(handle, [element], self.element_type)
                self.answered.set()
                if monotonic() > deadline:
                    break
            self.adapt(monotonic() <= deadline)

    async def run(self, handle: Any) -> None:
        try:
            try:
                await self.push_elements(handle)
            finally:
                self.is_cleaning_up = True
                if hasattr(self.iterator, "aclose"):
                    await self.iterator.aclose()
            handle.end()
        except asyncio.CancelledError:
            # As itself, it would pass for the cancellation of the consumer's own task.
            if handle.is_open():
                cancelled = RuntimeError("the task of an asynchronous iterable was cancelled")
                handle.fail(_errors.to_error(cancelled))
        except BaseException as exception:
            if not handle.is_open():
                raise
            handle.fail(_errors.to_error(exception))
        finally:
            self.answered.set()

    def stop(self) -> None:
        if self.task is not None and not self.is_cleaning_up:
            self.task.cancel()

    def clean_up(self, handle: Any) -> None:
        if self.task is None:
            return

        def on_done(task: "asyncio.Task[None]") -> None:
            if failures is not None and not task.cancelled() and (exception := task.exception()):
                failures.append(exception)
            handle.release_close()

        task, loop, failures = self.task, self.task.get_loop(), _errors.cleanup_failures.get()
        if self.has_own_loop:
            self.stop()
            try:
                loop.run_until_complete(asyncio.wait([task]))
            finally:
                loop.close()
            if not task.cancelled():
                task.result()
        elif not task.done() and not loop.is_closed():
            loop.call_soon_threadsafe(self.stop)
            # A blocking close cannot wait for the loop that it has stopped.
            is_stopped = _waiting.is_blocked() and loop is _waiting.running_loop()
            if loop.is_running() and not is_stopped:
                handle.hold_close()
                _waiting.awaited_tasks.add(task)
                loop.call_soon_threadsafe(task.add_done_callback, on_done)
