# SPDX-License-Identifier: LGPL-2.1-or-later
"""The cleanups of a chain."""

import asyncio
import atexit
import contextlib
import gc
from typing import Any, Callable, Iterator, Optional

from gi.module import get_introspection_module
from gi.overrides import _gi_gcogen as _extension

from ._async_producer import Wake, can_wait_for, running_loop

_C = get_introspection_module("Gcogen")

# asyncio keeps only weak references to its tasks.
_draining: set["asyncio.Task[None]"] = set()


async def _drain(closing: Iterator[Any]) -> None:
    """asyncio.run() cancels it as it ends, and then waits for it."""
    waits = _extension.Loop(_C.range(0, 0, 1)).follow(closing)
    with contextlib.suppress(asyncio.CancelledError):
        return await anext(waits, None)
    await anext(waits, None)


def _wait_for_draining(task: "asyncio.Task[None]", closing: Iterator[Any]) -> Iterator[Any]:
    def poll(wake: Wake) -> bool:
        wakes[:] = [wake]
        return not can_wait_for(task)

    wakes: list[Wake] = []
    task.add_done_callback(lambda _: wakes and wakes.pop()())
    while can_wait_for(task):
        yield _extension.Wait(poll)
    if task.cancelled() or not task.get_loop().is_running():
        yield from closing


class Cleanup:
    """What the cleanups of a chain leave for its consumer, since a close has no GError. All the
    generators of a chain that has a part in Python share one."""

    def __init__(self) -> None:
        self.downstream: Optional[Cleanup] = None
        self.exceptions: list[BaseException] = []
        self.threads: list[Callable[[], Iterator[Any]]] = []  # each gives the waits for its end

    def find_last(self) -> "Cleanup":
        while self.downstream is not None:
            self = self.downstream
        return self

    def raise_failure(self, context: Optional[BaseException] = None) -> None:
        if exceptions := self.find_last().exceptions:
            if context is not None and context is not exceptions[0]:
                exceptions[0].__context__ = context
            raise exceptions.pop(0)

    def adopt(self, closing: Iterator[Any]) -> Iterator[Any]:
        """Is given a cleanup that has to wait, and gives what to wait for instead. Nobody may be
        waiting for a dropped generator, so in asyncio a task sees the rest through."""
        loop = running_loop()
        if loop is None or _extension.is_blocked():
            return closing
        task = loop.create_task(_drain(closing))
        _draining.add(task)
        task.add_done_callback(_draining.discard)
        return _wait_for_draining(task, closing)

    def __del__(self) -> None:
        """Python reports what nobody has asked for, as it does for a generator of its own."""
        if len(self.exceptions) > 1:
            raise BaseExceptionGroup("several cleanups have failed", self.exceptions)
        if self.exceptions:
            raise self.exceptions.pop()


def share_cleanup(cleanup: Optional[Cleanup], *sources: Any) -> Optional[Cleanup]:
    """Gives the one Cleanup for a generator that reads `sources`, and may have one already."""
    for source in sources:
        other = _extension.get_cleanup(source)
        if cleanup is None:
            cleanup = other
        elif other is not None and other.find_last() is not cleanup.find_last():
            other.find_last().downstream = cleanup
    return cleanup


def raise_cleanup_failure(generator: Any) -> None:
    cleanup = _extension.get_cleanup(generator)
    if cleanup is not None:
        cleanup.raise_failure()


gc.callbacks.append(_extension.on_collection)


@atexit.register
def _close_at_exit() -> None:
    """A generator in a module's variable keeps that module's variables, through its functions.
    Python's last collections close nothing, so it would never run the producer's `finally`."""
    for generator in _extension.list_open_generators():
        _extension.call_blocking(_extension.start_close, generator)
