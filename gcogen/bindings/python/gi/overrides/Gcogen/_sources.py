# SPDX-License-Identifier: LGPL-2.1-or-later
"""The sources, with Python's paths, defaults and iterables."""

import datetime
import os
from typing import TYPE_CHECKING, Any, AsyncIterable, Callable, Iterable, Optional, Union

from gi.module import get_introspection_module
from gi.repository import Gio, GObject

from . import _elements, _loops, _producing

if TYPE_CHECKING:
    from . import Generator

_C = get_introspection_module("Gcogen")

Duration = Union[int, datetime.timedelta]
Elements = Union[Iterable[Any], AsyncIterable[Any]]
File = Union[str, bytes, "os.PathLike[Any]", Gio.File]
Input = Union[File, Gio.InputStream, Gio.Subprocess, "Generator"]


def to_microseconds(duration: Duration) -> int:
    if isinstance(duration, datetime.timedelta):
        duration //= datetime.timedelta(microseconds=1)
    elif not isinstance(duration, int):
        raise TypeError(f"a time is a timedelta or whole microseconds, not {duration!r}")
    if duration < 0:
        raise ValueError("a time cannot be negative")
    return duration


def _to_file(file: File) -> Gio.File:
    return file if isinstance(file, Gio.File) else Gio.File.new_for_path(os.fspath(file))


def _to_input(source: Input) -> Any:
    if isinstance(source, _C.Generator):
        _loops.vacate(source)
        is_untyped = source.get_element_type() == _elements.ANY
        return from_iterable(source, bytes) if is_untyped else source
    if isinstance(source, Gio.Subprocess) and source.get_stdout_pipe() is None:
        raise ValueError("the subprocess needs Gio.SubprocessFlags.STDOUT_PIPE")
    return source if isinstance(source, (Gio.InputStream, Gio.Subprocess)) else _to_file(source)


def from_iterable(iterable: Elements, element_type: Any = object, *,
                  max_ahead: int = _C.DEFAULT_BATCH_SIZE) -> "Generator":
    """Gives the elements of an iterable, plain or asynchronous, and closes it with the result."""
    if max_ahead < 1:
        raise ValueError(f"max_ahead is at least 1, not {max_ahead}")
    gtype = _elements.to_gtype(element_type)
    if isinstance(iterable, _C.Generator) and gtype == _elements.ANY:
        _loops.vacate(iterable)
        return _C.Generator.map(iterable, gtype, None)
    if isinstance(iterable, _C.Generator):
        return iterable.map(lambda element: element, gtype)
    if isinstance(iterable, AsyncIterable) and not isinstance(iterable, Iterable):
        return _producing.AsyncIteratorProducer(
            iterable.__aiter__(), gtype, max_ahead).create_generator()
    return _producing.IteratorProducer(iter(iterable), gtype, max_ahead).create_generator()


def range(start: int, stop: Optional[int] = None, step: int = 1) -> "Generator":
    """Takes the arguments of Python's own range()."""
    if step == 0:
        raise ValueError("the step of a range cannot be 0")
    return _C.range(0, start, step) if stop is None else _C.range(start, stop, step)


def interval(interval: Duration) -> "Generator":
    """Gives how many intervals have passed, each time that another has."""
    if to_microseconds(interval) == 0:
        raise ValueError("an interval cannot be 0")
    return _C.interval(to_microseconds(interval))


def from_signal(instance: GObject.Object, name: str, max_emissions: int = 0) -> "Generator":
    """Gives the arguments of each emission as a tuple, without the object itself."""
    return _C.from_signal(instance, name, max_emissions)


def lines(source: Input, encoding: Optional[str] = None, *, max_length: int = 0) -> "Generator":
    """Gives the lines of a text as `str`, without their ends."""
    return _C.read_lines(_to_input(source), encoding, max_length)


def byte_lines(source: Input, *, max_length: int = 0) -> "Generator":
    """Gives what lies between the LFs as `bytes`."""
    return _C.read_byte_lines(_to_input(source), max_length)


def blocks(source: Input, max_size: int = 0) -> "Generator":
    """Gives the bytes as they come, as GLib.Bytes."""
    return _C.read_blocks(_to_input(source), max_size)


def walk(root: File, *, follow_symlinks: bool = False, max_depth: int = -1,
         attributes: Optional[str] = None,
         prune: Optional[Callable[[Any], Any]] = None) -> "Generator":
    """Gives a Gcogen.Entry for each file below `root`, but none below a folder that is pruned."""
    flags = _C.WalkFlags.FOLLOW_SYMLINKS if follow_symlinks else _C.WalkFlags.NONE
    if prune is None:
        return _C.walk_tree_full(_to_file(root), flags, max_depth, attributes, None)

    # C's function cannot fail, so an exception waits for the entry of its folder.
    failures: dict[str, BaseException] = {}

    def ask(folder: Any) -> bool:
        try:
            return bool(failures) or bool(prune(_elements.keep(folder)))  # type: ignore[misc]
        except BaseException as exception:
            failures[folder.get_path()] = exception
            return True

    def check(entry: Any) -> bool:
        if failures and entry.get_path() in failures:
            raise failures.pop(entry.get_path())
        return True

    return _C.walk_tree_full(_to_file(root), flags, max_depth, attributes, ask).filter(check)
