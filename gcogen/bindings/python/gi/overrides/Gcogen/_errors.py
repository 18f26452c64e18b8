# SPDX-License-Identifier: LGPL-2.1-or-later
"""Exceptions that have passed through C, and those of cleanups, which cannot."""

from typing import Any, Callable, Iterator, Optional

from gi.overrides import _gi_gcogen as _extension
from gi.repository import Gio, GLib


def to_exception(error: GLib.Error) -> BaseException:
    """Gives the exception that `error` was made of, or else `error`."""
    exception = _extension.take_exception(error.domain, error.code)
    return error if exception is None else exception


def is_io_error(exception: BaseException, code: Gio.IOErrorEnum) -> bool:
    return isinstance(exception, GLib.Error) and exception.matches(Gio.io_error_quark(), code)


def call_blocking(function: Callable[..., Any], *args: Any) -> Any:
    """Calls C, and raises what Python had raised below it."""
    try:
        return _extension.call_blocking(function, *args)
    except GLib.Error as error:
        failures = [to_exception(error)]
    # Outside the handler, the exception keeps its own context; out of a list, it forms no cycle
    # with this frame.
    raise failures.pop()


class Cleanup:
    """What the cleanups of a chain leave for its consumer, since a close has no GError. All the
    generators of a chain that has a part in Python share one."""

    def __init__(self) -> None:
        self.downstream: Optional[Cleanup] = None
        self.exceptions: list[BaseException] = []
        self.threads: list[Callable[[], Iterator[Any]]] = []  # each gives the waits for its end

    def find_last(self) -> "Cleanup":
        while self.downstream is not None:
            self = self.downstream
        return self

    def raise_failure(self, context: Optional[BaseException] = None) -> None:
        if exceptions := self.find_last().exceptions:
            if context is not None and context is not exceptions[0]:
                exceptions[0].__context__ = context
            raise exceptions.pop(0)

    def __del__(self) -> None:
        """Python reports what nobody has asked for, as it does for a generator of its own."""
        if len(self.exceptions) > 1:
            raise BaseExceptionGroup("several cleanups have failed", self.exceptions)
        if self.exceptions:
            raise self.exceptions.pop()


def share_cleanup(cleanup: Optional[Cleanup], *sources: Any) -> Optional[Cleanup]:
    """Gives the one Cleanup for a generator that reads `sources`, and may have one already."""
    for source in sources:
        other = _extension.get_cleanup(source)
        if cleanup is None:
            cleanup = other
        elif other is not None and other.find_last() is not cleanup.find_last():
            other.find_last().downstream = cleanup
    return cleanup


def raise_cleanup_failure(generator: Any) -> None:
    cleanup = _extension.get_cleanup(generator)
    if cleanup is not None:
        cleanup.raise_failure()
