# SPDX-License-Identifier: LGPL-2.1-or-later
"""The methods of a generator that consume it."""

import contextlib
import functools
from typing import Any, AsyncIterator, Awaitable, Callable, Iterator, NamedTuple, Optional

from gi.module import get_introspection_module
from gi.overrides import _gi_gcogen as _extension
from gi.repository import Gio

from . import _cleanup, _errors, _functions, _streams, _waiting
from ._elements import ANY, keep
from ._functions import Duration, Function, check, check_result

_C = get_introspection_module("Gcogen")

Cancellable = Optional[Gio.Cancellable]


class Pulled(NamedTuple):
    """A Gcogen.Status, and the element if that is READY."""

    status: Any
    value: Any = None


class Batches:
    """The elements of a generator as lists, for `for` or `async for`."""

    def __init__(self, generator: Any, max_size: int, cancellable: Cancellable = None) -> None:
        self._max_size = _functions.to_count(max_size, "the size of a batch", 1)
        self._loop = _extension.Loop(generator, cancellable)

    def __iter__(self) -> Iterator[list[Any]]:
        return self

    def __next__(self) -> list[Any]:
        return self._loop.gather([next(self._loop)], self._max_size, True)

    def __aiter__(self) -> AsyncIterator[list[Any]]:
        return self

    async def __anext__(self) -> list[Any]:
        return self._loop.gather([await anext(self._loop)], self._max_size, False)


class _Visit:
    """foreach_async() in the thread-default main context. Its pending wake keeps it alive."""

    def __init__(self, generator: Any, function: Function, cancellable: Cancellable,
                 callback: Optional[Function], user_data: tuple[Any, ...]) -> None:
        self.generator = generator
        self.function = function
        self.cancellable = cancellable
        self.callback = callback
        self.user_data = user_data
        self.loop = _extension.Loop(generator, cancellable)
        self.loop.set_scheduled(True)
        self.loop.call_when_woken(self.go_on, True)

    def go_on(self) -> None:
        step, function, wait_type = self.loop.step, self.function, _extension.Wait
        try:
            item = step(True)
            while type(item) is not wait_type:
                if (answer := function(item)) is not None and check_result(answer) is False:
                    break
                item = step(False)
            else:
                return self.loop.call_when_woken(self.go_on, item is _extension.TURN)
        except BaseException as exception:
            # The end comes from step() itself, which has no frame.
            trace: Any = exception.__traceback__
            if type(exception) is not StopAsyncIteration or trace.tb_next is not None:
                return self.complete(exception)
        self.complete(None)

    def complete(self, exception: Optional[BaseException]) -> None:
        self.loop.release()
        result = Gio.Task.new(self.generator, self.cancellable, None)
        # Like a cleanup's, an exception that nobody asks for is reported; but not a cancellation.
        result.failures, result.cancellation = _cleanup.Cleanup(), None
        if exception is not None and _errors.is_io_error(exception, Gio.IOErrorEnum.CANCELLED):
            result.cancellation = exception
        elif exception is not None:
            result.failures.exceptions.append(exception)
        if self.callback is not None:
            self.callback(self.generator, result, *self.user_data)


def _is_not_ours(exception: BaseException) -> bool:
    return _errors.is_io_error(exception, Gio.IOErrorEnum.PENDING)


@contextlib.contextmanager
def ignoring_would_block() -> Iterator[None]:
    """A cleanup that needs this thread's event loop goes on there."""
    try:
        yield
    except Exception as exception:
        if not _errors.is_io_error(exception, Gio.IOErrorEnum.WOULD_BLOCK):
            raise


@contextlib.contextmanager
def _ending(generator: Any, cancellable: Cancellable) -> Iterator[Any]:
    """Gives a Loop, and then closes the generator. Ctrl-C and a cancellation wait for nothing."""
    def close(waits: bool) -> None:
        closing = iter(loop.cursor.stop())
        _extension.start_close(generator)
        if waits:
            with ignoring_would_block():
                next(loop.follow(closing), None)

    loop = _extension.Loop(generator, cancellable)
    try:
        yield loop
    except BaseException as exception:
        if not _is_not_ours(exception):
            _errors.call_blocking(close, isinstance(exception, Exception) and not (
                cancellable is not None and cancellable.is_cancelled()))
        raise
    _errors.call_blocking(close, cancellable is None or not cancellable.is_cancelled())


async def _end_async(generator: Any, consume: Callable[[Any], Awaitable[Any]]) -> Any:
    loop = _extension.Loop(generator)
    waits = is_ours = True
    try:
        return await consume(loop)
    except BaseException as exception:
        is_ours, waits = not _is_not_ours(exception), not isinstance(exception, GeneratorExit)
        raise
    finally:
        if is_ours:
            closing = iter(loop.cursor.stop())
            _extension.start_close(generator)
            if waits:
                with ignoring_would_block():
                    await anext(loop.follow(closing), None)


async def _collect(loop: Any) -> list[Any]:
    return [element async for element in loop]


async def _count(loop: Any) -> int:
    total = 0
    async for _ in loop:
        total += 1 + loop.discard_lent()
    return total


async def _first(loop: Any) -> Any:
    return await anext(loop, None)


async def _fold(function: Function, total: Any, loop: Any) -> Any:
    async for element in loop:
        total = check_result(function(total, element))
    return total


async def _foreach(generator: Any, function: Function) -> bool:
    async for element in generator:
        if check_result(function(element)) is False:
            break
    return True


async def _next(generator: Any) -> Pulled:
    async for element in generator:
        return Pulled(_C.Status.READY, element)
    return Pulled(_C.Status.END)


async def _next_batch(batches: Batches) -> list[Any]:
    return await anext(batches, [])


async def _splice(generator: Any, stream: Gio.OutputStream, terminator: Optional[str]) -> int:
    if not _waiting.loop_is_glib():
        raise RuntimeError("awaiting splice_async() needs the event loop of gi.events")
    source = _streams.as_bytes(generator)
    return await _waiting.complete(
        functools.partial(_C.Generator.splice_async, source, stream, terminator),
        functools.partial(_finish, _C.Generator.splice_finish, source))


async def _close(generator: Any) -> bool:
    await _waiting.close_async(generator)
    return True


def _is_awaited(generator: Any, cancellable: Cancellable, callback: Optional[Function]) -> bool:
    """Otherwise it is GIO's call, and C is to be the consumer."""
    if callback is not None:
        _functions.check(callback)
        _extension.vacate(generator)
    elif cancellable is not None:
        raise TypeError("a call that is awaited takes no cancellable; cancel its task")
    return callback is None


def _finish(finish: Function, generator: Any, result: Gio.AsyncResult) -> Any:
    outcome = _errors.call_blocking(finish, generator, result)
    if isinstance(outcome, tuple) and type(outcome) is not tuple:  # named, for out arguments
        return Pulled(outcome[0], keep(outcome[1]))
    return keep(outcome)


def _finish_ending(finish: Function, generator: Any, result: Gio.AsyncResult) -> Any:
    outcome = _finish(finish, generator, result)
    _cleanup.raise_cleanup_failure(generator)
    return outcome


class Endings:
    """A method named NAME_async is to be awaited, unless it is given a callback as in GIO."""

    __slots__ = ()

    def batches(self, max_size: int = 1024) -> Batches:
        """Gives lists of the elements that come without waiting, for `for` or `async for`."""
        return Batches(self, max_size)

    def collect(self, cancellable: Cancellable = None) -> list[Any]:
        """Gives all the elements as a list, and closes the generator."""
        with _ending(self, cancellable) as loop:
            return list(loop)

    def count(self, cancellable: Cancellable = None) -> int:
        """Gives the number of elements, and closes the generator."""
        with _ending(self, cancellable) as loop:
            return sum(1 + loop.discard_lent() for _ in loop)

    def fold(self, function: Function, initial: Any, cancellable: Cancellable = None) -> Any:
        """Gives the last total, each being function(total, element), and closes the generator."""
        check(function)
        with _ending(self, cancellable) as loop:
            for element in loop:
                initial = check_result(function(initial, element))
            return initial

    def first(self, cancellable: Cancellable = None) -> Any:
        """Gives the first element, or None, and closes the generator."""
        with _ending(self, cancellable) as loop:
            return next(loop, None)

    def splice(self, stream: Gio.OutputStream, terminator: Optional[str] = None,
               cancellable: Cancellable = None) -> int:
        """Writes strings or bytes, each with `terminator` after it, and closes the generator.

        Gives the number of bytes. The stream stays open.
        """
        with _ending(self, cancellable) as loop:
            return _streams.write_all(loop, stream, terminator, cancellable)

    def foreach(self, function: Function, cancellable: Cancellable = None) -> bool:
        """Calls function(element) for each element, until it returns False."""
        check(function)
        for element in _extension.Loop(self, cancellable):
            if check_result(function(element)) is False:
                break
        return True

    def next(self, cancellable: Cancellable = None) -> Pulled:
        """Blocks for one element. Gives (Gcogen.Status.READY, element), or (END, None)."""
        for element in _extension.Loop(self, cancellable):
            return Pulled(_C.Status.READY, element)
        return Pulled(_C.Status.END)

    def next_timeout(self, seconds: Duration, cancellable: Cancellable = None) -> Pulled:
        """As next(), but gives (Gcogen.Status.PENDING, None) if nothing comes in that time."""
        timeout = _functions.to_microseconds(seconds)
        try:
            item = _extension.Loop(self, cancellable).next_within(timeout)
        except StopIteration:
            return Pulled(_C.Status.END)
        is_late = type(item) is _extension.Wait
        return Pulled(_C.Status.PENDING) if is_late else Pulled(_C.Status.READY, item)

    def next_batch(self, max_values: int = 0, cancellable: Cancellable = None) -> list[Any]:
        """Blocks for one element, and gives it with those that follow at once; none at the end."""
        return next(Batches(self, max_values or _C.DEFAULT_BATCH_SIZE, cancellable), [])

    def collect_async(self, cancellable: Cancellable = None, callback: Optional[Function] = None,
                      *user_data: Any) -> Any:
        """collect(), to be awaited; or with a callback, which calls collect_finish()."""
        if _is_awaited(self, cancellable, callback):
            return _end_async(self, _collect)
        return _C.Generator.collect_async(self, cancellable, callback, *user_data)

    def count_async(self, cancellable: Cancellable = None, callback: Optional[Function] = None,
                    *user_data: Any) -> Any:
        """count(), to be awaited; or with a callback, which calls count_finish()."""
        if _is_awaited(self, cancellable, callback):
            return _end_async(self, _count)
        return _C.Generator.count_async(self, cancellable, callback, *user_data)

    def first_async(self, cancellable: Cancellable = None, callback: Optional[Function] = None,
                    *user_data: Any) -> Any:
        """first(), to be awaited; or with a callback, which calls first_finish()."""
        if _is_awaited(self, cancellable, callback):
            return _end_async(self, _first)
        return _C.Generator.first_async(self, cancellable, callback, *user_data)

    def fold_async(self, function: Function, initial: Any, cancellable: Cancellable = None,
                   callback: Optional[Function] = None, *user_data: Any) -> Any:
        """fold(), to be awaited; or with a callback, which calls fold_finish()."""
        check(function)
        if _is_awaited(self, cancellable, callback):
            return _end_async(self, functools.partial(_fold, function, initial))
        return _C.Generator.fold_async(self, ANY, _extension.to_value(initial),
                                       _functions.answering(function, ANY), (), cancellable,
                                       callback, *user_data)

    def splice_async(self, stream: Gio.OutputStream, terminator: Optional[str] = None,
                     cancellable: Cancellable = None, callback: Optional[Function] = None,
                     *user_data: Any) -> Any:
        """splice(), to be awaited under gi.events; or with a callback, for splice_finish()."""
        if _is_awaited(self, cancellable, callback):
            return _splice(self, stream, terminator)
        return _C.Generator.splice_async(self, stream, terminator, cancellable, callback,
                                         *user_data)

    def foreach_async(self, function: Function, cancellable: Cancellable = None,
                      callback: Optional[Function] = None, *user_data: Any) -> Any:
        """foreach(), to be awaited; or in GLib's main loop, if a cancellable or a callback follows.

        The callback calls foreach_finish(), which raises what the generator or `function` has.
        """
        check(function)
        if cancellable is None and callback is None:
            return _foreach(self, function)

        _is_awaited(self, None, callback or function)
        _Visit(self, function, cancellable, callback, user_data)
        return None

    def next_async(self, cancellable: Cancellable = None, callback: Optional[Function] = None,
                   *user_data: Any) -> Any:
        """next(), to be awaited; or with a callback, which calls next_finish()."""
        if _is_awaited(self, cancellable, callback):
            return _next(self)
        return _C.Generator.next_async(self, cancellable, callback, *user_data)

    def next_batch_async(self, max_values: int = 0, cancellable: Cancellable = None,
                         callback: Optional[Function] = None, *user_data: Any) -> Any:
        """next_batch(), to be awaited; or with a callback, which calls next_batch_finish()."""
        if _is_awaited(self, cancellable, callback):
            return _next_batch(Batches(self, max_values or _C.DEFAULT_BATCH_SIZE))
        return _C.Generator.next_batch_async(self, max_values, cancellable, callback, *user_data)

    def close_async(self, cancellable: Cancellable = None, callback: Optional[Function] = None,
                    *user_data: Any) -> Any:
        """close(), to be awaited; or with a callback, which calls close_finish()."""
        if _is_awaited(self, cancellable, callback):
            return _close(self)
        _extension.start_close(self)
        return _C.Generator.close_async(self, cancellable, callback, *user_data)

    def collect_finish(self, result: Gio.AsyncResult) -> list[Any]:
        """Gives the result of collect_async()."""
        return _finish_ending(_C.Generator.collect_finish, self, result)

    def count_finish(self, result: Gio.AsyncResult) -> int:
        """Gives the result of count_async()."""
        return _finish_ending(_C.Generator.count_finish, self, result)

    def first_finish(self, result: Gio.AsyncResult) -> Pulled:
        """Gives the result of first_async(), in the form that next() has."""
        return _finish_ending(_C.Generator.first_finish, self, result)

    def fold_finish(self, result: Gio.AsyncResult) -> Any:
        """Gives the result of fold_async()."""
        return _finish_ending(_C.Generator.fold_finish, self, result)

    def splice_finish(self, result: Gio.AsyncResult) -> int:
        """Gives the result of splice_async()."""
        return _finish_ending(_C.Generator.splice_finish, self, result)

    def foreach_finish(self, result: Gio.AsyncResult) -> bool:
        """Completes foreach_async()."""
        result.failures.raise_failure()
        if result.cancellation is not None:
            raise result.cancellation
        return True

    def next_finish(self, result: Gio.AsyncResult) -> Pulled:
        """Gives the result of next_async()."""
        return _finish(_C.Generator.next_finish, self, result)

    def next_batch_finish(self, result: Gio.AsyncResult) -> list[Any]:
        """Gives the result of next_batch_async()."""
        return _extension.next_batch_finish(self, result)

    def close_finish(self, result: Gio.AsyncResult) -> bool:
        """Completes close_async(), and raises what a cleanup has."""
        return _finish_ending(_C.Generator.close_finish, self, result)
