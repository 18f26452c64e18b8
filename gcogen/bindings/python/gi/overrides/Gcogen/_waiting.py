# SPDX-License-Identifier: LGPL-2.1-or-later
"""The three ways to wait for a Gcogen.Reader: blocked, in any asyncio loop, and in GLib's."""

import asyncio
import selectors
import sys
import threading
import warnings
import weakref
from typing import Any, Callable, Optional

from gi.module import get_introspection_module
from gi.repository import Gio, GLib

from ._errors import call, take_escaped, to_error

_C = get_introspection_module("Gcogen")

Status = _C.Status
TIME_SLICE = _C.DEFAULT_TIME_SLICE / 1e6

# Python runs its signal handlers, such as that of Ctrl-C, only between calls into C.
_SIGNAL_INTERVAL_MICROSECONDS = 100_000

# Reader.fill or Reader.close, which take a time limit.
Step = Callable[[int], int]


class _ThisThread(threading.local):
    blocked_calls = 0


_this_thread = _ThisThread()

# The tasks of asynchronous iterables that some generator is waiting for.
awaited_tasks: "weakref.WeakSet[Any]" = weakref.WeakSet()


def is_blocked() -> bool:
    """Whether this code runs below a blocking call, where the thread's event loop stands still."""
    return _this_thread.blocked_calls > 0


def running_loop() -> Optional[asyncio.AbstractEventLoop]:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def call_blocking(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    _this_thread.blocked_calls += 1
    try:
        return call(function, *args, **kwargs)
    finally:
        _this_thread.blocked_calls -= 1


def _look_for_trouble() -> None:
    """Finds the two things that would make a blocking call wait for ever."""
    escaped = take_escaped()
    if escaped is not None:
        exception, arguments = escaped
        if "handle" not in arguments:
            raise exception
        arguments["handle"].fail(to_error(exception))

    loop = running_loop()
    if loop and any(task.get_loop() is loop and not task.done() for task in list(awaited_tasks)):
        warnings.warn("a blocking call has stopped the event loop that an asynchronous iterable "
                      "needs; use `async for` and `async with`", RuntimeWarning)


def block(step: Step, cancellable: Optional[Gio.Cancellable]) -> int:
    status = Status.PENDING
    while status == Status.PENDING:
        if cancellable is not None:
            cancellable.set_error_if_cancelled()
        status = call_blocking(step, _SIGNAL_INTERVAL_MICROSECONDS)
        if status == Status.PENDING:
            _look_for_trouble()
    return status


def loop_is_glib() -> bool:
    """Whether the running asyncio loop is that of gi.events, on the thread-default context."""
    loop = asyncio.get_running_loop()
    events = sys.modules.get("gi.events")
    return (events is not None and isinstance(loop, events.GLibEventLoop)
            and GLib.MainContext.ref_thread_default().is_owner())


async def _sleep(fds: list[GLib.PollFD], timeout_ms: int) -> None:
    wanted: dict[int, int] = {}
    for each in fds:
        event = selectors.EVENT_WRITE if each.events & GLib.IOCondition.OUT else 0
        if each.events & GLib.IOCondition.IN or not event:
            event |= selectors.EVENT_READ
        wanted[each.fd] = wanted.get(each.fd, 0) | event

    loop = asyncio.get_running_loop()
    woken = asyncio.Event()
    # The loop takes one watch a descriptor, and may have its own on these.
    with selectors.DefaultSelector() as selector:
        for fd, event in wanted.items():
            try:
                selector.register(fd, event)
            except PermissionError:  # a regular file, which is always ready
                woken.set()
        timer = loop.call_later(timeout_ms / 1000, woken.set) if timeout_ms > 0 else None
        watched = selector.fileno()  # type: ignore[attr-defined]
        loop.add_reader(watched, woken.set)
        try:
            await woken.wait()
        finally:
            loop.remove_reader(watched)
            if timer is not None:
                timer.cancel()


async def poll(reader: Any, step: Step) -> int:
    """Waits in a loop that runs no main context, by watching the reader's private one."""
    while (status := call(step, 0)) == Status.PENDING:
        fds, timeout_ms = reader.query()
        await (asyncio.sleep(0) if timeout_ms == 0 else _sleep(fds, timeout_ms))
    return status


async def complete(start: Callable[..., None], finish: Callable[..., Any]) -> Any:
    """Awaits a GIO-style call in the loop of gi.events."""
    def on_done(source: Any, result: Gio.AsyncResult) -> None:
        if not future.done():
            future.set_result(result)

    future = asyncio.get_running_loop().create_future()
    cancellable = Gio.Cancellable()
    start(cancellable, on_done)
    try:
        result = await future
    except asyncio.CancelledError:
        cancellable.cancel()
        raise
    return call(finish, result)
