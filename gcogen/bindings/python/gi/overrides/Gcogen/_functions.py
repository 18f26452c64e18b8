# SPDX-License-Identifier: LGPL-2.1-or-later
"""Checks the functions, times and counts that a program passes."""

import datetime
import inspect
import math
import operator
import types
from typing import Any, Callable, Union

from gi.overrides import _gi_gcogen as _extension
from gi.repository import GLib, GObject

Function = Callable[..., Any]
Duration = Union[float, datetime.timedelta]

_NOT_AWAITED = "this function is not awaited, so it cannot be asynchronous; see concurrent_map()"


def check(function: Function) -> Function:
    """Refuses what cannot be called, or would have to be awaited."""
    if not callable(function):
        raise TypeError(f"{function!r} is not callable")
    if inspect.iscoroutinefunction(function):
        raise TypeError(f"{function!r}: {_NOT_AWAITED}")
    return function


def refuse(awaitable: Any) -> TypeError:
    """Gives the error for a result that would have to be awaited."""
    if isinstance(awaitable, types.CoroutineType):
        awaitable.close()
    return TypeError(f"got {awaitable!r}: {_NOT_AWAITED}")


def check_result(result: Any) -> Any:
    """A task or a future is a result like another, but a coroutine would never run."""
    if isinstance(result, types.CoroutineType):
        raise refuse(result)
    return result


def is_true(answer: Any) -> bool:
    """Every awaitable is true, whatever it would give."""
    if hasattr(answer, "__await__"):
        raise refuse(answer)
    return True if answer else False


def answering(function: Function, result_type: GObject.GType) -> Function:
    """Makes a callback for C, which answers through a Gcogen.Reply."""
    check(function)
    return _extension.answering(lambda *values: check_result(function(*values)), result_type)


def to_microseconds(duration: Duration) -> int:
    """Takes seconds, or a timedelta."""
    if isinstance(duration, datetime.timedelta):
        duration = duration.total_seconds()
    elif not hasattr(duration, "__float__"):
        raise TypeError(f"a time is a number of seconds or a timedelta, not {duration!r}")
    if math.isnan(duration) or duration < 0:
        raise ValueError(f"a time cannot be {duration} seconds")
    microseconds = round(min(float(duration) * 1e6, GLib.MAXINT64 // 2))
    return max(microseconds, 1) if duration > 0 else 0


def to_count(number: int, name: str, least: int = 0, most: int = GLib.MAXUINT) -> int:
    number = operator.index(number)
    if number < least:
        raise ValueError(f"{name} is at least {least}, not {number}")
    if number > most:
        raise ValueError(f"{name} is at most {most}, not {number}")
    return number
