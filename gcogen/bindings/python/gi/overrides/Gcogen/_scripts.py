# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes generators of streams.

A stream is an iterator that gives a Wait in place of an element where it would have to block. Its
stop() closes what it reads, and gives a stream of nothing but the waits for that cleanup.
"""

import itertools
from collections.abc import AsyncIterable, Iterable
from typing import Any, Callable, Iterator, Optional, Union

from gi.module import get_introspection_module
from gi.overrides import _gi_gcogen as _extension
from gi.repository import GObject

from . import _cleanup
from ._async_producer import AsyncProducer, running_loop
from ._elements import ANY, inherit_type

_C = get_introspection_module("Gcogen")

Elements = Union[Iterable[Any], AsyncIterable[Any]]
Stream = Iterator[Any]

# Their next element is never slow to come.
_CONTAINERS = {
    list, tuple, range, str, bytes, set, frozenset, dict,
    type({}.keys()), type({}.values()), type({}.items()),
}


class Inputs:
    """The streams that a generator reads, and closes as it is closed."""

    def __init__(self, *generators: Any) -> None:
        self.cleanup = _cleanup.share_cleanup(None, *generators) or _cleanup.Cleanup()
        self.generators = generators
        self.streams: list[Any] = list(map(_extension.Cursor, generators))

    def open(self, elements: Elements) -> Stream:
        """Gives the stream of a generator or any iterable. It is closed before the older ones."""
        if isinstance(elements, _C.Generator):
            _cleanup.share_cleanup(self.cleanup, elements)
            return self.add(_extension.Cursor(elements))
        if isinstance(elements, AsyncIterable) and (not isinstance(elements, Iterable)
                                                    or _is_awaited()):
            producer = self.add(AsyncProducer(elements.__aiter__()))
            return producer.create_stream()
        return self.add(_extension.Steps(elements, type(elements) not in _CONTAINERS))

    def add(self, stream: Any) -> Any:
        self.streams.insert(0, stream)
        return stream

    def close_newest(self) -> Stream:
        """Raises what the cleanup of that stream has raised."""
        # If the generator is closed meanwhile, that must wait for the same cleanup.
        self.streams[0] = stopping = _Stopping(self.streams[0])
        for wait in stopping.stop():
            yield wait
        del self.streams[0]
        self.cleanup.raise_failure()

    def close(self) -> Stream:
        while self.streams:
            try:
                yield from self.streams.pop(0).stop()
            except GeneratorExit:
                raise
            except BaseException as exception:
                self.cleanup.find_last().exceptions.append(exception)

    def create_generator(self, items: Stream, gtype: GObject.GType = ANY, *,
                         is_checked: bool = False,
                         run: Optional[Callable[..., Any]] = None) -> Any:
        """`is_checked` says that the items may not fit `gtype`; `run` is that of a context."""
        generator = _extension.create_generator(items, self.close(), gtype, is_checked, run,
                                                self.generators)
        self.generators = ()
        _extension.set_cleanup(generator, self.cleanup)
        return generator


class _Stopping:
    """Stops a stream only once, however often it is asked."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream
        self.waits: Stream = iter(())

    def stop(self) -> Stream:
        stream, self.stream = self.stream, None
        if stream is not None:
            self.waits = iter(stream.stop())
        return self.waits


def _is_awaited() -> bool:
    return running_loop() is not None and not _extension.is_blocked()


def has_script(generator: Any) -> bool:
    """Whether a part of its chain is in Python."""
    return _extension.get_cleanup(generator) is not None


def follow_in_c(result: Any, *sources: Any, callback: Optional[Callable[..., Any]] = None) -> Any:
    """Completes a generator that an operator in C has made of `sources`, with a `callback` that
    was made for it alone."""
    _extension.show_to_collector(result, sources, callback)
    cleanup = _cleanup.share_cleanup(None, *sources)
    if cleanup is not None:
        _extension.set_cleanup(result, cleanup)
    for source in sources:
        _extension.vacate(source)
    return result


def from_elements(elements: Elements, gtype: GObject.GType) -> Any:
    inputs = Inputs()
    if (isinstance(elements, AsyncIterable) and isinstance(elements, Iterable)
            and not isinstance(elements, _C.Generator)):
        # The first pull tells which of its protocols to use.
        items: Stream = itertools.chain.from_iterable(map(inputs.open, [elements]))
    else:
        items = inputs.open(elements)
    return inputs.create_generator(items, gtype, is_checked=True)


def as_generator(elements: Elements, gtype: Optional[GObject.GType] = None) -> Any:
    """Gives a generator as it is, if it is of that type."""
    if not isinstance(elements, _C.Generator):
        return from_elements(elements, gtype or ANY)
    generator: Any = elements
    _extension.vacate(generator)
    if gtype is None or generator.get_element_type().is_a(gtype):
        return generator
    if gtype == ANY:
        return follow_in_c(_C.Generator.map(generator, ANY, None), generator)
    return from_elements(generator, gtype)


def as_alike(sources: Iterable[Elements]) -> list[Any]:
    """Gives generators whose elements are all of the type of the first."""
    generators = [as_generator(source) for source in sources]
    types = [generator.get_element_type() for generator in generators]
    if all(each.is_a(types[0]) for each in types):
        return generators
    return [as_generator(generator, ANY) for generator in generators]


def find_common_type(generators: list[Any]) -> GObject.GType:
    """Gives the type for a stage that passes on the elements of them all."""
    first_type = inherit_type(generators[0]) if generators else ANY
    is_common = all(each.get_element_type().is_a(first_type) for each in generators)
    return first_type if is_common else ANY
