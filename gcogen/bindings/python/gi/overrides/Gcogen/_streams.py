# SPDX-License-Identifier: LGPL-2.1-or-later
"""Between generators of bytes and the streams and files of GIO and Python."""

import codecs
import contextlib
import io
import os
from collections.abc import AsyncIterable, Iterable
from typing import Any, Iterator, Optional, Union

from gi.module import get_introspection_module
from gi.overrides import _gi_gcogen as _extension
from gi.repository import Gio, GLib

from . import _errors, _scripts, _stages, _waiting
from ._elements import ANY
from ._thread_producer import from_blocking

_C = get_introspection_module("Gcogen")

_BYTES = GLib.Bytes.__gtype__

File = Union[str, bytes, "os.PathLike[Any]", Gio.File]


def to_file(file: File) -> Gio.File:
    if isinstance(file, Gio.File):
        return file
    return _C.file_new_for_path(os.fspath(file))


def _to_bytes(element: Any) -> Any:
    return element.encode(errors="surrogateescape") if isinstance(element, str) else element


def as_bytes(elements: Any) -> Any:
    """Gives a generator of a type that C can read bytes from. Text becomes UTF-8."""
    generator = _scripts.as_generator(elements)
    if generator.get_element_type() != ANY:
        return generator
    inputs = _scripts.Inputs(generator)
    return inputs.create_generator(_stages.map(inputs.streams[0], _to_bytes), _BYTES,
                                   is_checked=True)


def _begin(generator: Iterator[Any]) -> Iterator[Any]:
    """Runs it to its first yield, so that a close leaves its `with` even if nothing is pulled."""
    next(generator)
    return generator


def _read_pieces(file: Any, closes: bool) -> Iterator[Any]:
    """Gives what there is as soon as there is any."""
    is_text = isinstance(file, io.TextIOBase)
    read = file.readline if is_text and closes else getattr(file, "read1", file.read)
    with contextlib.closing(file) if closes else contextlib.nullcontext():
        yield None
        while piece := read(_C.DEFAULT_BLOCK_SIZE):
            yield piece


def _find_pipe(file: Any) -> Any:
    """Gives the binary file below `file`, if reading its descriptor comes to the same."""
    if type(file) is io.TextIOWrapper and codecs.lookup(file.encoding).name == "utf-8":
        try:
            file.reconfigure(encoding=file.encoding, errors=file.errors)
        except io.UnsupportedOperation:  # it has been read from, and holds decoded text
            return None
        file = file.buffer
    raw = file.raw if type(file) is io.BufferedReader else file
    return file if type(raw) is io.FileIO else None


def _read_pipe(file: Any, pipe: Any) -> Any:
    """The library waits for the descriptor, so that a close or a timeout ends the wait."""
    def give_sources() -> Iterator[Any]:
        with file:
            yield None
            fd = pipe.fileno()
            was_blocking = os.get_blocking(fd)
            os.set_blocking(fd, False)
            try:
                buffered = pipe.read1() if hasattr(pipe, "read1") else b""
            finally:
                os.set_blocking(fd, was_blocking)
            yield [buffered] if buffered else None
            yield _C.read_blocks(_extension.open_descriptor(fd), 0)

    return _scripts.as_generator(_begin(give_sources())).flat_map(lambda source: source, _BYTES)


def _read_file(file: Any) -> Any:
    """As with a Gio.InputStream, one that cannot seek is closed with the generator."""
    if getattr(file, "seekable", bool)():
        return as_bytes(_begin(_read_pieces(file, False)))
    pipe = _find_pipe(file)
    if pipe is not None:
        return _read_pipe(file, pipe)
    return as_bytes(from_blocking(_begin(_read_pieces(file, True)), ANY, 16))


def to_input(source: Any) -> Any:
    """Gives what the library's readers take."""
    if isinstance(source, (str, bytes, os.PathLike)):
        return _C.file_new_for_path(os.fspath(source))
    if isinstance(source, Gio.Subprocess) and source.get_stdout_pipe() is None:
        raise ValueError("the subprocess needs Gio.SubprocessFlags.STDOUT_PIPE")
    if isinstance(source, (Gio.File, Gio.InputStream, Gio.Subprocess)):
        return source
    if isinstance(source, (bytearray, memoryview)):
        return as_bytes([source])
    if hasattr(source, "read") and not isinstance(source, AsyncIterable):
        return _read_file(source)
    if isinstance(source, (Iterable, AsyncIterable)):
        return as_bytes(source)
    raise TypeError(f"{source!r} is no path, file, stream, subprocess or iterable of bytes")


def _join(elements: list[Any], terminator: str) -> bytes:
    with contextlib.suppress(TypeError):
        return _to_bytes(terminator.join(elements) + terminator)
    pieces = [each.get_data() if isinstance(each, GLib.Bytes) else b"" if each is None
              else _to_bytes(each) for each in elements]
    return terminator.encode().join([*pieces, b""])


def _write(stream: Gio.OutputStream, data: bytes, cancellable: Optional[Gio.Cancellable]) -> None:
    if isinstance(stream, Gio.Seekable) and stream.can_seek():
        stream.write_all(data, cancellable)
        return

    rest = GLib.Bytes.new(data)
    while size := rest.get_size():
        n_written = _waiting.block_on(
            lambda *gio_args: stream.write_bytes_async(rest, GLib.PRIORITY_DEFAULT, *gio_args),
            stream.write_bytes_finish, cancellable)
        rest = GLib.Bytes.new_from_bytes(rest, n_written, size - n_written)


def write_all(loop: Any, stream: Gio.OutputStream, terminator: Optional[str],
              cancellable: Optional[Gio.Cancellable]) -> int:
    """Writes the elements of a Loop. Unlike the blocking splice of C, Ctrl-C interrupts it."""
    n_written = 0
    for first in loop:
        data = _join(loop.gather([first], _C.DEFAULT_BATCH_SIZE, True), terminator or "")
        _errors.call_blocking(_write, stream, data, cancellable)
        n_written += len(data)
    return n_written
