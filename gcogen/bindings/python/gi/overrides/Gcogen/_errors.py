# SPDX-License-Identifier: LGPL-2.1-or-later
"""Carries a Python exception through C as a GError, and turns it back."""

import contextvars
import itertools
import sys
import traceback
from typing import Any, Callable, Optional

from gi.repository import Gio, GLib

DOMAIN = "gcogen-python-error-quark"

# C never says that it has freed an error, so the exceptions that Python does not ask for again are
# forgotten once this many newer ones have been raised.
_MAX_KEPT = 256

_kept: dict[int, BaseException] = {}
_serials = itertools.count()

# A close has no GError. While Python waits for one, cleanups put their exceptions in this list.
cleanup_failures: contextvars.ContextVar[Optional[list[BaseException]]] = contextvars.ContextVar(
    "cleanup_failures", default=None)


def to_error(exception: BaseException) -> GLib.Error:
    if isinstance(exception, GLib.Error):
        return exception
    if isinstance(exception, (StopIteration, StopAsyncIteration)):
        # As itself, it would end the consumer's loop in silence.
        cause = exception
        exception = RuntimeError(f"a generator's callback raised {type(cause).__name__}")
        exception.__cause__ = cause

    code = next(_serials) % GLib.MAXINT
    _kept[code] = exception
    _kept.pop(code - _MAX_KEPT, None)
    text = "".join(traceback.format_exception_only(type(exception), exception)).strip()
    return GLib.Error(text.replace("\0", "").encode(errors="replace").decode(), DOMAIN, code)


def take_escaped() -> Optional[tuple[BaseException, dict[str, Any]]]:
    """A signal handler can raise as a callback of ours is entered, before its `try`. PyGObject then
    prints the exception, which leaves it in `sys`, and C sees a function that gave no answer.
    Returns the exception, and the arguments of that callback."""
    trace = getattr(sys, "last_traceback", None)
    exception = getattr(sys, "last_value", None)
    if not trace or not exception or trace.tb_frame.f_globals.get("__package__") != __package__:
        return None
    sys.last_traceback = None
    return exception, trace.tb_frame.f_locals


def to_exception(error: GLib.Error) -> BaseException:
    if error.domain == DOMAIN:
        return _kept.pop(error.code, error)
    if error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.FAILED):
        escaped = take_escaped()
        return error if escaped is None else escaped[0]
    return error


def call(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Calls C, and raises what Python had raised below it."""
    try:
        return function(*args, **kwargs)
    except GLib.Error as error:
        failures = [to_exception(error)]
    # Outside the handler, the exception keeps its own context; out of a list, it forms no cycle
    # with this frame.
    raise failures.pop()
