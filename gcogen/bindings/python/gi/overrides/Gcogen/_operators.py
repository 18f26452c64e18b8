# SPDX-License-Identifier: LGPL-2.1-or-later
"""The methods of a generator that make another."""

import contextvars
from typing import Any, Callable, Optional

from gi.module import get_introspection_module
from gi.overrides import _gi_gcogen as _extension
from gi.repository import GLib

from . import _cleanup, _concurrent, _scripts, _sources, _stages, _streams
from ._elements import inherit_type, to_gtype
from ._functions import (
    Duration, Function, answering, check, check_result, to_count, to_microseconds,
)
from ._scripts import Elements, Inputs, Stream, follow_in_c, has_script

_C = get_introspection_module("Gcogen")

_MAX_JOBS = 1024
_MAX_AHEAD_OF_JOBS = 2**20


def to_buffer(buffer: Any, capacity: int = 0) -> Any:
    return _C.Buffer.new(buffer, capacity) if isinstance(buffer, str) else buffer


def _to_scheduler(scheduler: Any) -> Any:
    return _C.Scheduler.new(scheduler) if isinstance(scheduler, str) else scheduler


def _check_optional(function: Optional[Function]) -> Optional[Function]:
    return None if function is None else check(function)


def _select(source: Any, stage: Callable[..., Stream], *args: Any) -> Any:
    """For a stage that passes elements on."""
    inputs = Inputs(source)
    return inputs.create_generator(stage(inputs.streams[0], *args), inherit_type(source))


def _transform(source: Any, element_type: Any, stage: Callable[..., Stream], *args: Any) -> Any:
    """For one that makes others."""
    gtype, inputs = to_gtype(element_type), Inputs(source)
    return inputs.create_generator(stage(inputs.streams[0], *args), gtype, is_checked=True)


def _in_c(source: Any, operator: Function, *args: Any) -> Any:
    return follow_in_c(operator(source, *args), source)


def _raise_for(buffer: Any, generator: Any) -> Any:
    """Has `generator` raise what the policy of its buffer does, if that is in Python."""
    if not hasattr(buffer, "do_gcogen_policy_buffer_can_push_more"):
        return generator
    buffer._failures = []
    return _select(generator, _stages.unless_failed, buffer._failures)


class Operators:
    """An operator becomes the one consumer of its sources, and closes them when it is over."""

    __slots__ = ()

    def map(self, function: Function, element_type: Any = object) -> Any:
        """Gives function(element) for each element."""
        return _transform(self, element_type, _stages.map, check(function))

    def parallel_map(self, function: Function, scheduler: Any = None, max_jobs: int = 0,
                     max_ahead: int = 0, *, element_type: Any = object) -> Any:
        """Gives function(element) for each element, in order, with the calls on other threads.

        At most `max_jobs` run at a time, by default one a processor, each with a copy of the
        caller's context variables. `scheduler` is a Gcogen.Scheduler or a plugin's name.
        """
        check(function)
        max_jobs = to_count(max_jobs, "max_jobs", 0, _MAX_JOBS)
        max_ahead = to_count(max_ahead, "max_ahead", 0, _MAX_AHEAD_OF_JOBS)
        # The library's own pool has a thread for each job.
        scheduler = None if scheduler == "thread-pool" else _to_scheduler(scheduler)
        context = contextvars.copy_context()

        def call(element: Any) -> Any:
            return check_result(context.copy().run(function, element))

        gtype = to_gtype(element_type)
        result = _extension.parallel_map(self, call, gtype, scheduler, max_jobs, max_ahead)
        return follow_in_c(result, self, callback=call)

    def concurrent_map(self, function: Function, max_jobs: int = 8, *, ordered: bool = True,
                       element_type: Any = object) -> Any:
        """Gives `await function(element)` for each element, with `max_jobs` tasks at most.

        The results keep their order unless `ordered` is false. A close cancels the tasks.
        """
        if not callable(function):
            raise TypeError(f"{function!r} is not callable")
        gtype, inputs = to_gtype(element_type), Inputs(self)
        results = _concurrent.map_concurrently(self, function, to_count(max_jobs, "max_jobs", 1),
                                               ordered)
        return inputs.create_generator(inputs.open(results), gtype, is_checked=True)

    def scan(self, function: Function, initial: Any, element_type: Any = object) -> Any:
        """Gives the total after each element, which is function(total, element)."""
        return _transform(self, element_type, _stages.scan, check(function), initial)

    def tap(self, function: Function) -> Any:
        """Calls function(element) for each element, and passes the element on."""
        return _select(self, _stages.tap, check(function))

    def filter(self, predicate: Function) -> Any:
        """Gives the elements for which predicate(element) is true."""
        return _select(self, _stages.filter, check(predicate))

    def take(self, count: int) -> Any:
        """Gives the first `count` elements, and ends after the cleanup of the source."""
        count = to_count(count, "count", 0, GLib.MAXUINT64)
        if has_script(self):
            return _select(self, _stages.take, count)
        return _in_c(self, _C.Generator.take, count)

    def skip(self, count: int) -> Any:
        """Gives all but the first `count` elements."""
        count = to_count(count, "count", 0, GLib.MAXUINT64)
        if has_script(self):
            return _select(self, _stages.skip, count)
        return _in_c(self, _C.Generator.skip, count)

    def take_while(self, predicate: Function) -> Any:
        """Gives the elements before the first for which predicate(element) is false."""
        return _select(self, _stages.take_while, check(predicate))

    def skip_while(self, predicate: Function) -> Any:
        """Gives the elements from the first for which predicate(element) is false."""
        return _select(self, _stages.skip_while, check(predicate))

    def distinct(self, key: Optional[Function] = None) -> Any:
        """Gives the first element with each key(element). Keys must be hashable, and are kept."""
        return _select(self, _stages.distinct, _check_optional(key))

    def chunk(self, count: int) -> Any:
        """Gives lists of `count` elements. The last may be shorter."""
        count = to_count(count, "the size of a chunk", 1)
        if has_script(self):
            return _transform(self, object, _stages.chunk, count)
        return _in_c(self, _C.Generator.chunk, count)

    def chunk_timed(self, count: int, first_delay: Duration, delay: Duration) -> Any:
        """Gives lists of at most `count` elements, and holds none back for longer than `delay`.

        For the first list, that time is `first_delay`.
        """
        return _in_c(self, _C.Generator.chunk_timed, to_count(count, "the size of a chunk", 1),
                     to_microseconds(first_delay), to_microseconds(delay))

    def group_adjacent(self, key: Optional[Function] = None) -> Any:
        """Gives lists of the neighbours for which key(element) is equal."""
        return _transform(self, object, _stages.group_adjacent, _check_optional(key))

    def flat_map(self, function: Function, element_type: Any = object) -> Any:
        """Gives the elements of each function(element): a generator, any iterable, or None."""
        gtype, inputs = to_gtype(element_type), Inputs(self)
        return inputs.create_generator(_stages.flat_map(inputs, inputs.streams[0], check(function)),
                                       gtype, is_checked=True)

    def switch_to_latest(self, function: Function, element_type: Any = object) -> Any:
        """As flat_map(), but each element closes the source of the one before."""
        def make(element: Any) -> Any:
            made = check_result(function(element))
            if made is None:
                return None
            inner = _scripts.as_generator(made, gtype)
            _cleanup.share_cleanup(cleanup, inner)
            return inner

        check(function)
        gtype, cleanup = to_gtype(element_type), Inputs(self).cleanup
        answer = answering(make, _C.Generator.__gtype__)
        result = _C.Generator.switch_to_latest(self, gtype, answer)
        follow_in_c(result, self, callback=answer)
        _extension.set_cleanup(result, cleanup)
        return result

    def catch(self, function: Function, element_type: Any = object) -> Any:
        """On an exception, goes on with function(exception): a generator, any iterable, or None.

        The function may also raise. It is not called for KeyboardInterrupt or SystemExit.
        """
        gtype, inputs = to_gtype(element_type), Inputs(self)
        return inputs.create_generator(_stages.catch(inputs, inputs.streams[0], check(function)),
                                       gtype, is_checked=True)

    def concat(self, *others: Elements) -> Any:
        """Gives these elements, and then those of each other generator or iterable in turn."""
        return _sources.concat([self, *others])  # type: ignore[list-item]

    def merge(self, *others: Elements, delay_error: bool = False) -> Any:
        """Gives these elements and those of the others as they come. See Gcogen.merge()."""
        return _sources.merge([self, *others], delay_error=delay_error)  # type: ignore[list-item]

    def zip(self, other: Elements, function: Optional[Function] = None,
            element_type: Any = object) -> Any:
        """Gives pairs, or function(*pair), until either source ends."""
        return _sources.zip([self, other], function, element_type)  # type: ignore[list-item]

    def combine_latest(self, other: Elements, function: Optional[Function] = None,
                       element_type: Any = object) -> Any:
        """Gives the latest elements of both as a pair, or function(*pair), when either has one."""
        gtype, second = to_gtype(element_type), _scripts.as_generator(other)
        answer = answering(function or (lambda *pair: pair), gtype)
        return follow_in_c(_C.Generator.combine_latest(self, second, gtype, answer), self, second,
                           callback=answer)

    def tee(self, n: int = 2, max_ahead: int = 1024) -> tuple[Any, ...]:
        """Gives `n` generators that each give every element, and then the end or the exception.

        The slowest open one holds the others back, once they are `max_ahead` elements ahead.
        """
        branches = _C.Generator.tee(self, to_count(n, "n", 1), to_count(max_ahead, "max_ahead", 2))
        return tuple(follow_in_c(branch, self) for branch in branches)

    def buffer(self, buffer: Any = "ring", capacity: int = 0) -> Any:
        """Lets the source run ahead, into a Gcogen.Buffer or that of the plugin with this name."""
        return _raise_for(buffer, _in_c(self, _C.Generator.buffer, to_buffer(buffer, capacity)))

    def run_on(self, scheduler: Any = "thread-pool", buffer: Any = None) -> Any:
        """Moves the chain so far to a Gcogen.Scheduler, or to that of the plugin with this name.

        There it runs ahead, in a copy of the caller's context variables.
        """
        source = self
        if has_script(self):
            inputs = Inputs(self)
            source = inputs.create_generator(inputs.streams[0], inherit_type(self),
                                             run=contextvars.copy_context().run)
        return _raise_for(
            buffer, _in_c(source, _C.Generator.run_on, _to_scheduler(scheduler), to_buffer(buffer)))

    def throttle(self, seconds: Duration) -> Any:
        """Gives at most one element in so many seconds: the first at once, and then the latest."""
        return _in_c(self, _C.Generator.throttle, to_microseconds(seconds))

    def debounce(self, seconds: Duration) -> Any:
        """Gives an element once no other has followed it for so many seconds."""
        return _in_c(self, _C.Generator.debounce, to_microseconds(seconds))

    def timeout(self, seconds: Duration) -> Any:
        """Fails with Gio.IOErrorEnum.TIMED_OUT if a pull waits for so many seconds."""
        return _in_c(self, _C.Generator.timeout, to_microseconds(seconds))

    def show_as_views(self) -> Any:
        """Gives strings or GLib.Bytes as `bytes`."""
        return _in_c(self, _C.Generator.show_as_views)

    def to_input_stream(self) -> Any:
        """Gives a pollable Gio.InputStream of these bytes or strings. Its close closes this."""
        return _C.input_stream_new(_streams.as_bytes(self))
