# SPDX-License-Identifier: LGPL-2.1-or-later
"""The operators that run in Python, as streams over streams.

Each takes one element when it is asked for one, and passes every Wait on. So elements go from
function to function without becoming GValues, and no function runs ahead of its consumer.
"""

import functools
from types import CoroutineType
from typing import Any, Callable, Optional

from gi.module import get_introspection_module
from gi.overrides._gi_gcogen import Filter, FlatMap, Map, Take, Wait
from gi.repository import Gio, GLib

from ._functions import Function, check_result, is_true
from ._scripts import Inputs, Stream

_C = get_introspection_module("Gcogen")

# That is PyGObject's way with them, and not what a key needs.
_COMPARED_BY_ADDRESS = Gio.File, GLib.Bytes


def map(source: Stream, function: Function) -> Stream:
    return Map(source, function, check_result)


def filter(source: Stream, predicate: Function) -> Stream:
    return Filter(source, predicate, is_true)


def take(source: Stream, count: int) -> Stream:
    return Take(source, count)


def tap(source: Stream, function: Function) -> Stream:
    for element in source:
        if type(element) is not Wait:
            check_result(function(element))
        yield element


def scan(source: Stream, function: Function, total: Any) -> Stream:
    for element in source:
        if type(element) is not Wait:
            element = total = check_result(function(total, element))
        yield element


def skip(source: Stream, count: int) -> Stream:
    for element in source if count else ():
        if type(element) is Wait:
            yield element
        elif not (count := count - 1):
            break
    if not count:
        yield from source


def take_while(source: Stream, predicate: Function) -> Stream:
    for element in source:
        if type(element) is not Wait and not is_true(predicate(element)):
            return
        yield element


def skip_while(source: Stream, predicate: Function) -> Stream:
    for element in source:
        if type(element) is Wait:
            yield element
        elif not is_true(predicate(element)):
            yield element
            yield from source
            return


def _get_key(element: Any, function: Optional[Function]) -> Any:
    key = element if function is None else check_result(function(element))
    if not isinstance(key, _COMPARED_BY_ADDRESS):
        return key
    return (Gio.File, key.get_uri()) if isinstance(key, Gio.File) else key.get_data()


def distinct(source: Stream, function: Optional[Function]) -> Stream:
    seen = set()
    for element in source:
        if type(element) is not Wait:
            key = _get_key(element, function)
            if key in seen:
                continue
            seen.add(key)
        yield element


def _in_lists(fill: Callable[[list[Any]], Stream]) -> Stream:
    """What has been gathered comes before the end, or an error."""
    gathered: list[Any] = []
    try:
        yield from fill(gathered)
    except Exception:
        if gathered:
            yield gathered
        raise
    if gathered:
        yield gathered


def _take_all(gathered: list[Any]) -> list[Any]:
    taken = gathered.copy()
    gathered.clear()
    return taken


def chunk(source: Stream, count: int) -> Stream:
    def fill(gathered: list[Any]) -> Stream:
        for element in source:
            if type(element) is Wait:
                yield element
                continue
            gathered.append(element)
            if len(gathered) == count:
                yield _take_all(gathered)

    return _in_lists(fill)


def group_adjacent(source: Stream, function: Optional[Function]) -> Stream:
    def fill(gathered: list[Any]) -> Stream:
        last_key = None
        for element in source:
            if type(element) is Wait:
                yield element
                continue
            key = _get_key(element, function)
            if gathered and key is not last_key and key != last_key:
                yield _take_all(gathered)
            gathered.append(element)
            last_key = key

    return _in_lists(fill)


def zip(sources: list[Stream], function: Optional[Function]) -> Stream:
    while sources:
        row = []
        for source in sources:
            for element in source:
                if type(element) is not Wait:
                    break
                yield element
            else:
                return
            row.append(element)
        yield tuple(row) if function is None else check_result(function(*row))


def concat(inputs: Inputs) -> Stream:
    while inputs.streams:
        yield from inputs.streams[0]
        del inputs.streams[0]


def _read_inner(inputs: Inputs, elements: Any) -> Stream:
    """Reads what a function has returned, and closes it, also after an error."""
    if check_result(elements) is None:
        return
    stream = inputs.open(elements)
    try:
        yield from stream
    except Exception:
        yield from inputs.close_newest()
        raise
    yield from inputs.close_newest()


def flat_map(inputs: Inputs, source: Stream, function: Function) -> Stream:
    return FlatMap(source, function, functools.partial(_read_inner, inputs))


def catch(inputs: Inputs, source: Stream, function: Function) -> Stream:
    try:
        yield from source
        return
    except Exception as exception:
        fallback = function(exception)
    yield from _read_inner(inputs, fallback)


def retry(inputs: Inputs, make_source: Function, attempts: int, delay: int,
          max_delay: int) -> Stream:
    while True:
        made = None
        try:
            made = make_source()
            yield from _read_inner(inputs, made)
            return
        except Exception:
            attempts -= 1
            if attempts == 0 or type(made) is CoroutineType:
                raise
        for item in _read_inner(inputs, _C.Generator.take(_C.interval(max(delay, 1)), 1)):
            if type(item) is Wait:
                yield item
        delay = min(2 * delay, max_delay)


def unless_failed(source: Stream, failures: list[BaseException]) -> Stream:
    """Raises what a callback of the source has put in `failures`."""
    for element in source:
        if failures:
            break
        yield element
    if failures:
        raise failures.pop()
