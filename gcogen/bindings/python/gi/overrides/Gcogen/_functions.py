# SPDX-License-Identifier: LGPL-2.1-or-later
"""Python's functions as those of operators, which answer through a Gcogen.Reply."""

from time import monotonic
from typing import Any, Callable, Iterable, Sequence

from gi.repository import GObject

from . import _errors
from ._elements import BULK_KINDS, batch_getter, is_c_string, keep, send_at_once, to_value
from ._waiting import TIME_SLICE

Function = Callable[..., Any]


def _reply_with(reply: Any, result: Any, result_type: GObject.GType) -> None:
    """Answers by the cheapest call that fits."""
    kind = type(result)
    if kind is bool:
        reply.set_boolean(result)
    elif kind is int and -2**63 <= result < 2**63:
        reply.set_int64(result)
    elif kind is str and is_c_string(result):
        reply.set_string(result)
    else:
        reply.set_value(to_value(result, result_type))


def _reply_with_all(reply: Any, results: list[Any], result_type: GObject.GType) -> None:
    """Takes results of one kind out of the list."""
    taken, results[:] = results[:], ()
    if len(taken) < 3 or not send_at_once(taken, type(taken[0]), reply.set_packed, reply.set_strv):
        for result in taken:
            _reply_with(reply, result, result_type)


def _answer_many(reply: Any, function: Function, elements: Iterable[Any],
                 result_type: GObject.GType, stops_at_false: bool) -> None:
    """Only a result that cannot change waits, to cross with others of its kind."""
    deadline = monotonic() + TIME_SLICE
    results: list[Any] = []
    kind = None
    try:
        for element in elements:
            result = function(element)
            if type(result) is kind:
                results.append(result)
            else:
                if results:
                    _reply_with_all(reply, results, result_type)
                kind = type(result) if type(result) in BULK_KINDS else None
                if kind is None:
                    _reply_with(reply, result, result_type)
                else:
                    results.append(result)
            if monotonic() > deadline or stops_at_false and not result:
                break
    finally:
        _reply_with_all(reply, results, result_type)


def _check(function: Function) -> None:
    if not callable(function):
        raise TypeError(f"{function!r} is not callable")


def answering(function: Function, result_type: GObject.GType, sources: Sequence[Any] = (),
              stops_at_false: bool = False) -> Function:
    """Given the generators that its arguments come from, the result reads ahead."""
    _check(function)
    getters = [batch_getter(source.get_element_type()) for source in sources]

    def answer(*args: Any) -> None:
        reply = args[-1]
        try:
            ahead = reply.read_ahead(0) if getters else None
            if ahead is None:
                result = (function(keep(args[0])) if len(args) == 2
                          else function(keep(args[0]), keep(args[1])))
                _reply_with(reply, result, result_type)
            elif len(getters) == 1:
                _answer_many(reply, function, getters[0](ahead), result_type, stops_at_false)
            else:
                pairs = zip(getters[0](ahead), getters[1](reply.read_ahead(1)))
                _answer_many(reply, lambda pair: function(*pair), pairs, result_type, False)
        except BaseException as exception:
            reply.fail(_errors.to_error(exception))

    return answer


def testing(predicate: Function, source: Any, stops_at_false: bool = False) -> Function:
    _check(predicate)
    return answering(lambda element: True if predicate(element) else False, GObject.TYPE_BOOLEAN,
                     [source], stops_at_false)
