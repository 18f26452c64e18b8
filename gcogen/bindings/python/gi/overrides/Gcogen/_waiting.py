# SPDX-License-Identifier: LGPL-2.1-or-later
"""Awaits a Wait, in any asyncio loop or in that of gi.events, and waits for a close."""

import asyncio
import contextlib
import functools
import selectors
import sys
from typing import Any, Callable, Iterator, Optional

from gi.overrides import _gi_gcogen as _extension
from gi.repository import Gio, GLib

from ._async_producer import running_loop

# Python runs its signal handlers, such as that of Ctrl-C, only between calls into C.
_SIGNAL_INTERVAL_MILLISECONDS = 100


def loop_is_glib() -> bool:
    """Whether the running asyncio loop is that of gi.events, on the thread-default context."""
    loop = asyncio.get_running_loop()
    events = sys.modules.get("gi.events")
    return (events is not None and isinstance(loop, events.GLibEventLoop)
            and GLib.MainContext.ref_thread_default().is_owner())


def _settle(future: "asyncio.Future[Any]", result: Any = None) -> None:
    if not future.done():
        future.set_result(result)


def _settle_from_any_thread(future: "asyncio.Future[Any]") -> None:
    loop = future.get_loop()
    if loop is running_loop():
        _settle(future)
    else:
        with contextlib.suppress(RuntimeError):  # the loop has been closed
            loop.call_soon_threadsafe(_settle, future)


async def _sleep(woken: "asyncio.Future[Any]", fds: list[tuple[int, int]], timeout_ms: int) -> None:
    """Waits in a loop that runs no main context, by watching a private one."""
    if timeout_ms == 0:
        return await asyncio.sleep(0)

    wanted: dict[int, int] = {}
    for fd, condition in fds:
        event = selectors.EVENT_WRITE if condition & GLib.IOCondition.OUT else 0
        if condition & GLib.IOCondition.IN or not event:
            event |= selectors.EVENT_READ
        wanted[fd] = wanted.get(fd, 0) | event

    loop = asyncio.get_running_loop()
    # The loop takes one watch a descriptor, and may have its own on these.
    with selectors.DefaultSelector() as selector:
        for fd, event in wanted.items():
            try:
                selector.register(fd, event)
            except PermissionError:  # a regular file, which is always ready
                loop.call_soon(_settle, woken)
        timer = loop.call_later(timeout_ms / 1000, _settle, woken) if timeout_ms > 0 else None
        watched = selector.fileno()  # type: ignore[attr-defined]
        loop.add_reader(watched, _settle, woken)
        try:
            await woken
        finally:
            loop.remove_reader(watched)
            if timer is not None:
                timer.cancel()


async def _resolve(loop: Any, item: Any) -> Any:
    """Gives the next element of a Loop that has come to a Wait."""
    is_glib = loop_is_glib()
    if loop.set_scheduled(is_glib) and item is not _extension.TURN:
        item = loop.step(False)

    while type(item) is _extension.Wait:
        has_had_turn, woken = True, asyncio.get_running_loop().create_future()
        wake = functools.partial(_settle_from_any_thread, woken)
        if is_glib:
            # The turn must come from the scheduler: a task's own priority would starve redraws.
            loop.call_when_woken(functools.partial(_settle, woken), item is _extension.TURN)
            await woken
        elif item is _extension.TURN:
            await asyncio.sleep(0)
        elif item.function is None:
            loop.call_when_woken(wake, False)
            await _sleep(woken, *loop.query())
        else:
            has_had_turn = not _extension.call_awaiting(item.function, wake)
            if has_had_turn:
                await (asyncio.sleep(0) if woken.done() else woken)
        item = loop.step(has_had_turn)
    return item


_extension.set_resolver(_resolve)


async def complete(start: Callable[..., None], finish: Callable[..., Any]) -> Any:
    """Awaits a GIO-style call in the loop of gi.events."""
    future = asyncio.get_running_loop().create_future()
    cancellable = Gio.Cancellable()
    start(cancellable, lambda source, result: _settle(future, result))
    try:
        result = await future
    except asyncio.CancelledError:
        cancellable.cancel()
        raise
    return finish(result)


def block_on(start: Callable[..., None], finish: Callable[..., Any],
             cancellable: Optional[Gio.Cancellable]) -> Any:
    """Makes a GIO-style call on a context of its own, so that Ctrl-C can interrupt it."""
    results: dict[Any, Gio.AsyncResult] = {}
    failures: list[BaseException] = []
    own_cancellable = Gio.Cancellable()
    context = GLib.MainContext()
    timer = GLib.timeout_source_new(_SIGNAL_INTERVAL_MILLISECONDS)
    timer.set_callback(_extension.guarding(lambda *_: True, failures, True))
    timer.attach(context)
    context.push_thread_default()
    try:
        # A signal handler cannot raise in a callback that is no Python code.
        start(own_cancellable, results.__setitem__)
        try:
            while not results and not failures:
                if cancellable is not None and cancellable.is_cancelled():
                    break
                context.iteration(True)
        finally:
            if not results:
                own_cancellable.cancel()
            while not results:
                context.iteration(True)
    finally:
        context.pop_thread_default()
        timer.destroy()
    if failures:
        raise failures.pop()
    return finish(results.popitem()[1])


def _wait_for_cleanup(generator: Any, closing: Iterator[Any]) -> Iterator[Any]:
    yield from closing
    cleanup = _extension.get_cleanup(generator)
    for join in list(cleanup.find_last().threads) if cleanup is not None else ():
        yield from join()


def close(generator: Any, cancellable: Optional[Gio.Cancellable]) -> None:
    """The cancellable ends only the wait."""
    closing = _extension.call_blocking(_extension.start_close, generator)
    if closing is not None:
        loop = _extension.Loop(generator, cancellable)
        next(loop.follow(_wait_for_cleanup(generator, closing)), None)


def close_without_threads(generator: Any) -> None:
    loop = _extension.Loop(generator)
    next(loop.follow(iter(_extension.call_blocking(loop.cursor.stop))), None)


async def close_async(generator: Any) -> None:
    closing = _extension.start_close(generator)
    if closing is not None:
        await anext(_extension.Loop(generator).follow(_wait_for_cleanup(generator, closing)), None)
