# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes the C methods safe to call: their elements are kept, and their exceptions come back."""

import functools
from typing import Any, Awaitable, Callable, Optional

from gi.module import get_introspection_module

from . import _loops, _waiting
from ._elements import keep

_Generator = get_introspection_module("Gcogen").Generator

Method = Callable[..., Any]


def _keep_result(result: Any) -> Any:
    if isinstance(result, tuple) and type(result) is not tuple:  # named, for out arguments
        return type(result)(map(keep, result))
    return keep(result)


def safe(raw: Method) -> Method:
    """Wraps a blocking method, or a `_finish`."""
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        _loops.vacate(self)
        return _keep_result(_waiting.call_blocking(raw, self, *args, **kwargs))

    return method


def awaitable(name: str, coroutine: Optional[Callable[..., Awaitable[Any]]] = None) -> Method:
    """Wraps NAME_async. Given a callback it is GIO's call, and otherwise it is to be awaited."""
    start = getattr(_Generator, f"{name}_async")
    n_before = [each.get_name() for each in start.get_arguments()].index("cancellable")

    async def complete(self: Any, *args: Any) -> Any:
        if not _waiting.loop_is_glib():
            raise RuntimeError(
                f"awaiting {name}_async() needs the event loop of gi.events; use `async for`")
        return await _waiting.complete(functools.partial(start, self, *args[:n_before]),
                                       getattr(self, f"{name}_finish"))

    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        _loops.vacate(self)
        if "callback" in kwargs or len(args) > n_before + 1:
            return start(self, *args, **kwargs)
        if kwargs.pop("cancellable", None) is not None or any(args[n_before:]):
            raise TypeError(f"an awaited {name}_async() takes no cancellable; cancel its task")
        return (coroutine or complete)(self, *args[:n_before], **kwargs)

    return method


async def _foreach(generator: Any, function: Method) -> bool:
    async for element in generator:
        if function(element) is False:
            break
    return True


def foreach_async(generator: Any, function: Method, *gio_args: Any) -> Any:
    if not gio_args:
        return _foreach(generator, function)

    cancellable, callback, *user_data = gio_args
    failures: list[BaseException] = []

    def visit(element: Any) -> bool:
        try:
            return function(keep(element)) is not False
        except BaseException as exception:
            failures.append(exception)
            return False

    def on_done(source: Any, result: Any) -> None:
        # C's function can only stop the loop, so its exception travels with the result.
        result.python_failures = failures
        if callback is not None:
            callback(source, result, *user_data)
        elif failures:
            raise failures.pop()

    _loops.vacate(generator)
    return _Generator.foreach_async(generator, visit, (), cancellable, on_done)


def foreach_finish(generator: Any, result: Any) -> bool:
    if result.python_failures:
        raise result.python_failures.pop()
    return safe(_Generator.foreach_finish)(generator, result)
