# SPDX-License-Identifier: LGPL-2.1-or-later
"""An asynchronous iterator as a stream."""

import asyncio
import contextlib
import contextvars
import enum
import sys
import threading
import types
from typing import Any, AsyncIterator, Callable, Generator, Iterator, Optional

from gi.overrides import _gi_gcogen as _extension
from gi.repository import GLib

# How long a loop of the producer's own runs before timers and other sources get a look.
_OWN_LOOP_SECONDS = 0.01

Wake = Callable[[], None]


def running_loop() -> Optional[asyncio.AbstractEventLoop]:
    return asyncio._get_running_loop()


def _is_running_here(loop: asyncio.AbstractEventLoop) -> bool:
    return running_loop() is loop


def can_wait_for(task: "asyncio.Task[Any]") -> bool:
    """A blocking close cannot wait for the loop that it has stopped."""
    loop = task.get_loop()
    return (not task.done() and loop.is_running()
            and not (_extension.is_blocked() and _is_running_here(loop)))


_tasks: Any = asyncio.tasks
if sys.version_info >= (3, 12):
    _extension.set_task_functions(None, _tasks.current_task, _tasks._swap_current_task,
                                  asyncio._get_running_loop)
else:
    _extension.set_task_functions(_tasks._current_tasks, None, None, asyncio._get_running_loop)


@types.coroutine
def _finish_step(step: Any, awaited: Any,
                 thrown: Optional[BaseException]) -> Generator[Any, None, Any]:
    """Goes on with an await that was begun outside the task, and has yielded `awaited`."""
    if awaited is not None and hasattr(awaited, "_asyncio_future_blocking"):
        if thrown is not None and awaited.cancel():
            thrown = None
        awaited._asyncio_future_blocking = thrown is None
    while True:
        if thrown is None:
            try:
                yield awaited
            except BaseException as exception:
                thrown = exception
        try:
            awaited = step.send(None) if thrown is None else step.throw(thrown)
        except StopIteration as stop:
            return stop.value
        thrown = None


class _Task(asyncio.Task[None]):
    is_cleaning_up = False

    def cancel(self, msg: Any = None) -> bool:
        """asyncio.run() cancels every task once its loop has stopped, and then waits for them.
        That is no reason to cut a `finally` short."""
        if self.is_cleaning_up and not self.get_loop().is_running():
            return False
        return super().cancel(msg)


class _State(enum.Enum):
    NEW = enum.auto()  # there is no task yet
    IDLE = enum.auto()  # the iterator rests at a yield
    STEPPING = enum.auto()  # the task is to get the next element
    OVER = enum.auto()  # the iterator has ended or failed


class AsyncProducer:
    """One task owns the iterator from first to last, and advances it only as far as it is pulled.
    While the task is idle, the extension's AsyncSteps takes the steps that do not wait."""

    def __init__(self, iterator: AsyncIterator[Any]) -> None:
        self.iterator = iterator
        self.state = _State.NEW
        self.elements: list[Any] = []  # that the task has got
        self.failures: list[BaseException] = []
        self.adopted: Optional[tuple[Any, Any]] = None
        self.is_stopping = False
        self.has_own_loop = False
        self.own_loop_lock = threading.RLock()  # a close may come from another thread
        self.stream: Any = None
        self.task: Any = None
        self.asked: Any = None
        self.wake: Optional[Wake] = None

    def create_stream(self) -> Iterator[Any]:
        self.stream = _extension.AsyncSteps(self)
        return self.stream

    # What the consumer calls, on any thread

    def take(self) -> Any:
        if self.elements:
            element = self.elements.pop(0)
            if (self.state is _State.IDLE and not self.elements and not self.is_stopping
                    and _is_running_here(loop := self.task.get_loop())):
                self.stream.allow(loop, self.task, self.context.run, self.iterator)
            return element
        if self.state is _State.OVER:
            raise self.failures.pop() if self.failures else StopIteration()
        if self.state is _State.IDLE and self.has_own_loop and not self.is_stopping:
            return self.step_in_own_loop()
        return _extension.Wait(self.poll)

    def step_in_own_loop(self) -> Any:
        """That loop need not turn for a step that does not wait."""
        loop, outer_loop = self.task.get_loop(), running_loop()
        self.stream.allow(loop, self.task, self.context.run, self.iterator)
        asyncio._set_running_loop(loop)
        try:
            return _extension.call_awaiting(next, self.stream)
        finally:
            asyncio._set_running_loop(outer_loop)

    def adopt(self, step: Any, awaited: Any) -> Any:
        # Another task may await the same future before ours does.
        if getattr(awaited, "_asyncio_future_blocking", False):
            awaited._asyncio_future_blocking = False
        self.adopted = step, awaited
        self.ask()
        return self.take()

    def fail(self, exception: BaseException) -> Any:
        self.end(exception)
        self.forbid_steps()
        self.rouse()
        return self.take()

    def forbid_steps(self) -> None:
        if self.stream is not None:
            self.stream.forbid()

    def ask(self) -> None:
        self.state = _State.STEPPING
        self.forbid_steps()
        self.call_in_loop(self.rouse)

    def poll(self, wake: Wake) -> bool:
        if self.is_stopping or self.elements:
            return True
        if self.state is _State.NEW:
            self.start()
        elif self.state in (_State.IDLE, _State.STEPPING):
            self.check_loop()
        if self.state is _State.IDLE and not self.elements:
            self.ask()
        return self.wait_until(lambda: self.state is not _State.STEPPING, wake)

    def start(self) -> None:
        loop = running_loop()
        if loop is not None and _extension.is_blocked():
            raise _would_stop_loop()
        if loop is None:
            if (not _extension.is_blocked() and GLib.main_depth() > 0
                    and threading.current_thread() is threading.main_thread()):
                raise RuntimeError(
                    "an asynchronous iterable needs an asyncio loop; under GLib's main loop, use "
                    "that of gi.events (PyGObject 3.50)")
            self.has_own_loop = True
            loop = asyncio.SelectorEventLoop()
        self.state = _State.STEPPING
        self.context = contextvars.copy_context()
        self.task = _Task(self.run(), loop=loop, context=self.context)  # type: ignore[call-arg]
        self.task.add_done_callback(self.on_done)

    def check_loop(self) -> None:
        loop = self.task.get_loop()
        if not self.has_own_loop and not loop.is_running():
            raise RuntimeError("the event loop of an asynchronous iterable has stopped")
        if not self.has_own_loop and _extension.is_blocked() and _is_running_here(loop):
            raise _would_stop_loop()

    def wait_until(self, is_done: Callable[[], bool], wake: Wake) -> bool:
        if self.has_own_loop and not is_done():
            self.run_own_loop(is_done)
            if not is_done():
                wake()
        elif not is_done():
            self.wake = wake
        return is_done()

    def run_own_loop(self, is_done: Callable[[], bool]) -> None:
        loop = self.task.get_loop()
        with self.own_loop_lock, _outside_loop():
            if is_done() or loop.is_closed():
                return
            self.wake = loop.stop
            timer = loop.call_later(_OWN_LOOP_SECONDS, loop.stop)
            try:
                loop.run_forever()
            finally:
                timer.cancel()

    def call_in_loop(self, function: Callable[[], Any]) -> None:
        loop = self.task.get_loop()
        if _is_running_here(loop):
            function()
        elif not loop.is_closed():
            loop.call_soon_threadsafe(function)

    def stop(self) -> Iterator[Any]:
        was_stepping, self.is_stopping = self.state is _State.STEPPING, True
        self.forbid_steps()
        self.stream = None
        if self.task is None:
            return
        self.task.is_cleaning_up = True
        loop = self.task.get_loop()
        if not self.has_own_loop:
            self.notify()
        self.call_in_loop(self.interrupt if was_stepping else self.rouse)

        def must_wait() -> bool:
            return not self.task.done() if self.has_own_loop else can_wait_for(self.task)

        while must_wait():
            yield _extension.Wait(lambda wake: self.wait_until(lambda: not must_wait(), wake))
        if self.has_own_loop:
            with self.own_loop_lock:
                _close_loop(loop)
        if self.task.done() and not self.task.cancelled():
            self.task.result()

    # What runs in the event loop

    def notify(self) -> None:
        wake, self.wake = self.wake, None
        if wake is not None:
            wake()

    def rouse(self) -> None:
        if self.asked is not None and not self.asked.done():
            self.asked.set_result(None)

    def interrupt(self) -> None:
        if self.state is _State.STEPPING:
            self.task.cancel()
        self.rouse()

    def end(self, exception: BaseException) -> None:
        if isinstance(exception, asyncio.CancelledError):
            # As itself, it would pass for the cancellation of the consumer's own task.
            exception = RuntimeError("the task of an asynchronous iterable was cancelled")
        if not isinstance(exception, StopAsyncIteration):
            self.failures.append(exception)
        self.state = _State.OVER

    def on_done(self, task: "asyncio.Task[None]") -> None:
        if self.state is not _State.OVER:
            self.end(asyncio.CancelledError())
        self.notify()

    async def rest(self) -> Optional[BaseException]:
        """Returns the cancellation that has come meanwhile, if any."""
        loop = self.task.get_loop()
        self.asked = loop.create_future()
        try:
            await self.asked
        except asyncio.CancelledError as cancellation:
            return cancellation
        return None

    async def step(self, cancellation: Optional[BaseException]) -> Any:
        adopted, self.adopted = self.adopted, None
        if adopted is not None:
            return await _finish_step(*adopted, cancellation)
        if cancellation is None:
            return await self.iterator.__anext__()
        if hasattr(self.iterator, "athrow"):
            # It may come from a timeout around a yield, which wants to see it.
            return await self.iterator.athrow(cancellation)
        raise cancellation

    async def advance(self) -> None:
        cancellation = None
        while self.state is not _State.OVER:
            if self.is_stopping and self.adopted is None:
                return
            if self.state is _State.STEPPING or cancellation is not None:
                await self.take_step(cancellation)
                cancellation = None
            else:
                cancellation = await self.rest()

    async def take_step(self, cancellation: Optional[BaseException]) -> None:
        self.forbid_steps()
        self.state = _State.STEPPING
        try:
            self.elements.append(await self.step(cancellation))
            self.state = _State.IDLE
        except (asyncio.CancelledError, StopAsyncIteration) as exception:
            self.end(exception)
        except BaseException as exception:
            self.end(exception)
            if self.is_stopping or isinstance(exception, GeneratorExit):
                raise
        if not self.is_stopping:
            self.notify()

    async def run(self) -> None:
        try:
            await self.advance()
        finally:
            self.state = _State.OVER
            if hasattr(self.iterator, "aclose"):
                await self.iterator.aclose()


def _would_stop_loop() -> RuntimeError:
    return RuntimeError("a blocking call would stop the event loop that an asynchronous iterable "
                        "needs; use `async for`")


@contextlib.contextmanager
def _outside_loop() -> Iterator[None]:
    """An iterator that began on a loop of its own keeps it, even if a task pulls it later."""
    outer_loop = running_loop()
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(outer_loop)


def _close_loop(loop: asyncio.AbstractEventLoop) -> None:
    """Ends what the iterator has left running, as asyncio.run() does."""
    with contextlib.closing(loop), _outside_loop():
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            loop.run_until_complete(asyncio.wait(tasks))
        loop.run_until_complete(loop.shutdown_asyncgens())
