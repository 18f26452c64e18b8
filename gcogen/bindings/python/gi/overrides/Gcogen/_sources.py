# SPDX-License-Identifier: LGPL-2.1-or-later
"""The sources, with Python's paths, times, defaults and iterables."""

import io
import os
from typing import Any, Callable, Iterable, Mapping, Optional, Sequence

from gi.module import get_introspection_module
from gi.overrides import _gi_gcogen as _extension
from gi.repository import Gio, GLib, GObject

from . import _functions, _scripts, _stages
from ._elements import ANY, to_gtype
from ._functions import Duration, to_count, to_microseconds
from ._scripts import Elements, Inputs, follow_in_c
from ._streams import File, to_file, to_input
from ._thread_producer import from_blocking

_C = get_introspection_module("Gcogen")

_TEXT_ERRORS = "strict", "replace"


def from_iterable(iterable: Elements, element_type: Any = object, max_ahead: int = 1) -> Any:
    """Gives the elements of an iterable, plain or asynchronous, and closes it with the result.

    The iterable runs only as far as it is pulled, unless `max_ahead` asks for a buffer. One that
    has both protocols is iterated asynchronously if the first pull is awaited.
    """
    gtype = to_gtype(element_type)
    if isinstance(iterable, _C.Generator):
        generator = _scripts.as_generator(iterable, gtype)
    else:
        generator = _scripts.from_elements(iterable, gtype)
    if to_count(max_ahead, "max_ahead", 1) == 1:
        return generator
    return generator.buffer("ring", max_ahead)


def from_thread(source: Any, element_type: Any = object, max_ahead: int = 1024) -> Any:
    """Runs a blocking iterable, or a function that gives one, on a thread of its own.

    The thread starts at the first pull, hands each element over as it is yielded, and pauses while
    `max_ahead` wait. A function that declares a parameter gets a Gio.Cancellable, which a close
    cancels. The iterator is closed on that thread.
    """
    return from_blocking(source, to_gtype(element_type), to_count(max_ahead, "max_ahead", 1))


def range(start: int, stop: Optional[int] = None, step: int = 1) -> Any:
    """Takes the arguments of Python's own range()."""
    if step == 0:
        raise ValueError("the step of a range cannot be 0")
    return _C.range(0, start, step) if stop is None else _C.range(start, stop, step)


def interval(seconds: Duration) -> Any:
    """Gives how many intervals have passed, each time that another has."""
    if to_microseconds(seconds) == 0:
        raise ValueError("an interval cannot be 0")
    return _C.interval(to_microseconds(seconds))


def from_signal(object: GObject.Object, name: str, max_emissions: int = 0) -> Any:
    """Gives the arguments of each emission from now on as a tuple, without the object itself."""
    return _C.from_signal(object, name, max_emissions)


def from_list_model(model: Gio.ListModel) -> Any:
    """Gives the items of a list model."""
    return _C.from_list_model(model)


def from_property(object: GObject.Object, name: str) -> Any:
    """Gives the value that a property has now, and then each new one."""
    return _C.from_property(object, name)


def _read(function: Callable[..., Any], source: Any, *args: Any) -> Any:
    source = to_input(source)
    generator = function(source, *args)
    return follow_in_c(generator, source) if isinstance(source, _C.Generator) else generator


def lines(source: Any, encoding: Optional[str] = None, max_length: int = 0, *,
          errors: str = "strict") -> Any:
    """Gives the lines of a text as `str`, without their ends.

    `source` is a path, a file object, a Gio.File, a Gio.InputStream, a Gio.Subprocess, or any
    iterable of bytes or text. Invalid bytes fail the generator, or with errors="replace" become
    U+FFFD. So does a line of more than `max_length` bytes fail it, by default 64 MiB.
    """
    if errors not in _TEXT_ERRORS:
        raise ValueError(f"errors is 'strict' or 'replace', not {errors!r}")
    if encoding is not None and isinstance(source, io.TextIOBase):
        raise ValueError("a file in text mode has an encoding of its own")
    return _read(_C.read_lines_full, source, encoding, _TEXT_ERRORS.index(errors), max_length)


def byte_lines(source: Any, max_length: int = 0) -> Any:
    """Gives what lies between the LFs as `bytes`. See lines() for the arguments."""
    return _read(_C.read_byte_lines, source, max_length)


def split(source: Any, delimiter: Any, max_length: int = 0) -> Any:
    """Gives the records that `delimiter` ends, as `bytes`. See lines() for the other arguments."""
    delimiter = delimiter.encode() if isinstance(delimiter, str) else bytes(memoryview(delimiter))
    if not delimiter:
        raise ValueError("a delimiter cannot be empty")
    return _read(_C.read_records, source, delimiter, max_length)


def blocks(source: Any, max_size: int = 0) -> Any:
    """Gives the bytes as they come, as GLib.Bytes. See lines() for `source`."""
    return _read(_C.read_blocks, source, max_size)


def follow(path: File, *, from_end: bool = False) -> Any:
    """Gives the bytes of a file as it grows, as `tail -F` does, for lines() and its kin."""
    return _C.follow(to_file(path), _C.FollowFlags.FROM_END if from_end else _C.FollowFlags.NONE)


def spawn(argv: Sequence[Any], *, cwd: Any = None, env: Optional[Mapping[str, str]] = None,
          both_streams: bool = False, ok_codes: Iterable[int] = ()) -> Any:
    """Gives the output of a command as GLib.Bytes, for lines() and its kin.

    The command starts at the first pull, with no shell, and a close ends it. An exit code other
    than 0 or `ok_codes` is an error, which quotes the end of the standard error. With
    `both_streams`, the elements are the lines of both, each a Gcogen.OutputLine.
    """
    if isinstance(argv, (str, bytes, os.PathLike)):
        raise TypeError("argv is a list of arguments: no shell splits a command")
    arguments = [os.fspath(argument) for argument in argv]
    if not arguments:
        raise ValueError("argv cannot be empty")
    return _C.spawn_full(
        arguments, None if cwd is None else os.fspath(cwd),
        None if env is None else [f"{name}={value}" for name, value in env.items()],
        _C.SpawnFlags.BOTH_STREAMS if both_streams else _C.SpawnFlags.NONE, list(ok_codes))


def walk(root: File, follow_symlinks: bool = False, max_depth: int = -1,
         attributes: Optional[str] = None, prune: Optional[Callable[[Any], Any]] = None, *,
         contents_first: bool = False, include_root: bool = False,
         same_file_system: bool = False) -> Any:
    """Gives a Gcogen.Entry for each file below `root`, but none below a folder that is pruned.

    `attributes` names those of each entry's Gio.FileInfo. With `contents_first`, a folder comes
    after what it holds.
    """
    flags = _C.WalkFlags.NONE
    for is_set, flag in ((follow_symlinks, _C.WalkFlags.FOLLOW_SYMLINKS),
                         (contents_first, _C.WalkFlags.CONTENTS_FIRST),
                         (include_root, _C.WalkFlags.INCLUDE_ROOT),
                         (same_file_system, _C.WalkFlags.SAME_FILE_SYSTEM)):
        if is_set:
            flags |= flag
    if prune is None:
        return _C.walk_tree_full(to_file(root), flags, max_depth, attributes, None)

    # C's function cannot fail, so its exception waits for the next pull.
    failures: list[BaseException] = []
    predicate = _functions.check(prune)
    ask = _extension.guarding(lambda folder: _functions.is_true(predicate(folder)), failures, True)
    entries = _C.walk_tree_full(to_file(root), flags, max_depth, attributes, ask)
    inputs = Inputs(follow_in_c(entries, callback=ask))
    return inputs.create_generator(_stages.unless_failed(inputs.streams[0], failures),
                                   _C.Entry.__gtype__)


def watch(folder: File, attributes: Optional[str] = None) -> Any:
    """Gives a Gcogen.Entry for each file in a folder, and then one for each change.

    An entry's get_change() tells which it is.
    """
    return _C.watch(to_file(folder), attributes)


def _list_sources(sources: Iterable[Elements]) -> list[Elements]:
    if isinstance(sources, _C.Generator):
        raise TypeError("this takes a list of sources, not one source")
    return list(sources)


def concat(sources: Iterable[Elements]) -> Any:
    """Gives the elements of each source in turn. A source is a generator, or any iterable."""
    generators = [_scripts.as_generator(source) for source in _list_sources(sources)]
    types = {generator.get_element_type() for generator in generators}
    if len(types) == 1 and not any(map(_scripts.has_script, generators)):
        return follow_in_c(_C.Generator.concat(generators[0], generators[1:]), *generators)
    inputs = Inputs(*generators)
    return inputs.create_generator(_stages.concat(inputs), _scripts.find_common_type(generators))


def merge(sources: Iterable[Elements], *, delay_error: bool = False) -> Any:
    """Gives the elements of all the sources as they come.

    If one fails, so does this; with `delay_error`, only after the others have ended.
    """
    generators = _scripts.as_alike(_list_sources(sources))
    flags = _C.MergeFlags.DELAY_ERROR if delay_error else _C.MergeFlags.NONE
    gtype = GObject.TYPE_NONE if generators else ANY
    return follow_in_c(_C.merge(gtype, generators, flags), *generators)


def zip(sources: Iterable[Elements], function: Optional[Callable[..., Any]] = None,
        element_type: Any = object) -> Any:
    """Gives a tuple with one element of each source, or function(*that), until one source ends."""
    gtype = to_gtype(element_type)
    if function is not None:
        _functions.check(function)
    inputs = Inputs(*map(_scripts.as_generator, _list_sources(sources)))
    return inputs.create_generator(_stages.zip(inputs.streams.copy(), function), gtype,
                                   is_checked=True)


def retry(make_source: Callable[[], Optional[Elements]], attempts: int = 3, delay: Duration = 1, *,
          max_delay: Duration = 60, element_type: Any = object) -> Any:
    """Gives the elements of make_source(), and calls it again whenever that or the source fails.

    It waits `delay` after the first failure, twice as long after each further one, and raises the
    exception of the last attempt. What a source gave before it failed has been passed on.
    """
    first_delay = to_microseconds(delay)
    inputs = Inputs()
    items = _stages.retry(inputs, _functions.check(make_source),
                          to_count(attempts, "attempts", 1, GLib.MAXINT64), first_delay,
                          max(to_microseconds(max_delay), first_delay))
    return inputs.create_generator(items, to_gtype(element_type), is_checked=True)
