# SPDX-License-Identifier: LGPL-2.1-or-later
"""Exceptions that have passed through C."""

from typing import Any, Callable

from gi.overrides import _gi_gcogen as _extension
from gi.repository import Gio, GLib


def to_exception(error: GLib.Error) -> BaseException:
    """Gives the exception that `error` was made of, or else `error`."""
    exception = _extension.take_exception(error.domain, error.code, error.message)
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
