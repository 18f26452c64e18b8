# SPDX-License-Identifier: LGPL-2.1-or-later
"""A blocking iterable on a thread of its own, as a stream."""

import collections
import contextvars
import inspect
import threading
from collections.abc import AsyncIterable, Iterable
from typing import Any, Callable, Iterator, Optional

from gi.overrides import _gi_gcogen as _extension
from gi.repository import Gio, GObject

from . import _cleanup, _functions, _scripts
from ._elements import ANY


def _wants_cancellable(function: Callable[..., Any]) -> bool:
    """A parameter with a default is most often a value that a lambda or a partial has bound."""
    try:
        first = next(iter(inspect.signature(function).parameters.values()), None)
    except ValueError:  # some built-in functions have no signature
        return False
    return (first is not None and first.kind in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD)
            and (first.default is first.empty or first.name == "cancellable"))


def _to_function(source: Any) -> Callable[[Gio.Cancellable], Any]:
    if isinstance(source, Iterable):
        return lambda cancellable: source
    if isinstance(source, AsyncIterable) or inspect.isasyncgenfunction(source):
        raise TypeError(f"{source!r} is asynchronous, and needs no thread; use from_iterable()")
    _functions.check(source)
    return source if _wants_cancellable(source) else lambda cancellable: source()


class ThreadProducer:
    """Each element is in the queue as soon as it is yielded. The two sides share no lock but the
    interpreter's: each says that it is about to sleep before it looks once more."""

    def __init__(self, source: Any, gtype: GObject.GType, max_ahead: int,
                 cleanup: _cleanup.Cleanup) -> None:
        self.function = _to_function(source)
        self.iterable = source if isinstance(source, Iterable) else None
        self.gtype = gtype
        self.max_ahead = max_ahead
        self.cleanup = cleanup
        self.context = contextvars.copy_context()
        self.cancellable = Gio.Cancellable()
        self.thread: Optional[threading.Thread] = None

        self.queue: collections.deque[Any] = collections.deque()
        self.failures: list[BaseException] = []
        self.is_over = False
        self.is_stopping = False
        self.wakes: list[Callable[[], None]] = []
        self.has_room = threading.Event()
        self.is_full = False

    # The consumer's side

    def give_elements(self) -> Iterator[Any]:
        self.thread = threading.Thread(target=self.context.run, name="gcogen", daemon=True,
                                       args=[_extension.run_as_producer, self])
        self.thread.start()
        queue, half = self.queue, self.max_ahead // 2
        while not self.is_over or queue:
            while queue:
                element = queue.popleft()
                if self.is_full and len(queue) <= half:
                    self.is_full = False
                    self.has_room.set()
                yield element
            yield _extension.Wait(self.poll)
        if self.failures:
            raise self.failures.pop()

    def poll(self, wake: Callable[[], None]) -> bool:
        self.wakes[:] = [wake]
        if self.queue or self.is_over or self.is_stopping:
            return True
        _extension.wait_for_producer(wake, self)
        return False

    def stop(self) -> Iterable[Any]:
        """The thread may be in a call that nothing can end, so only close() waits for it."""
        if self.thread is None and self.iterable is not None:
            return _extension.Steps(self.iterable, True).stop()
        self.is_stopping = True
        self.has_room.set()
        self.notify()
        if self.thread is not None and not self.is_over:
            self.cleanup.find_last().threads.append(self.join)
            self.cancellable.cancel()
        self.queue.clear()
        return ()

    def join(self) -> Iterator[Any]:
        def poll(wake: Callable[[], None]) -> bool:
            self.wakes.append(wake)
            _extension.wait_for_producer(wake, self)
            return self.is_over

        while not self.is_over and self.thread is not threading.current_thread():
            yield _extension.Wait(poll)

    # The producer's side

    def notify(self) -> None:
        while self.wakes:
            try:
                wake = self.wakes.pop()
            except IndexError:  # the other side has been quicker
                return
            wake()

    def put_all(self, iterator: Iterator[Any]) -> None:
        queue, wakes, max_ahead = self.queue, self.wakes, self.max_ahead
        # A buffer that the producer fills again is copied before it does.
        if self.gtype != ANY:
            iterator = (_extension.coerce(self.gtype, element) for element in iterator)
        for element in iterator if not self.is_stopping else ():
            queue.append(element)
            if wakes:
                self.notify()
            if len(queue) >= max_ahead:
                self.wait_for_room()
            if self.is_stopping:
                return

    def wait_for_room(self) -> None:
        while True:
            self.has_room.clear()
            self.is_full = True
            if self.is_stopping or len(self.queue) < self.max_ahead:
                return
            self.has_room.wait()

    def run(self) -> None:
        """After a close, the failure of a step is dropped as its element would be: it is most
        often what the cancellable has caused."""
        iterator: Any = None
        try:
            iterator = iter(_functions.check_result(self.function(self.cancellable)))
            self.put_all(iterator)
        except BaseException as exception:
            self.failures.append(exception)
        try:
            if hasattr(iterator, "close"):
                iterator.close()
        except BaseException as exception:
            self.cleanup.find_last().exceptions.append(exception)
        finally:
            self.is_over = True
            if self.join in (threads := self.cleanup.find_last().threads):
                threads.remove(self.join)
            self.notify()


def from_blocking(source: Any, gtype: GObject.GType, max_ahead: int) -> Any:
    inputs = _scripts.Inputs()
    producer = inputs.add(ThreadProducer(source, gtype, max_ahead, inputs.cleanup))
    return inputs.create_generator(_extension.Steps(producer.give_elements(), False), gtype)
