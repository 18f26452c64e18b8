# SPDX-License-Identifier: LGPL-2.1-or-later
"""Elements as Python values, and back."""

import array
import contextlib
import functools
from typing import Any, Callable

from gi.module import get_introspection_module
from gi.repository import GLib, GObject

_C = get_introspection_module("Gcogen")

# Elements of this type are GValues, so each may be of any type.
ANY = GObject.TYPE_VALUE

_GTYPES = {object: ANY, int: GObject.TYPE_INT64, bytes: GLib.Bytes.__gtype__}

# The numbers that cross as one block of memory, by their codes in the array module.
_PACKED = {
    GObject.TYPE_INT: "i",
    GObject.TYPE_UINT: "I",
    GObject.TYPE_LONG: "l",
    GObject.TYPE_ULONG: "L",
    GObject.TYPE_INT64: "q",
    GObject.TYPE_UINT64: "Q",
    GObject.TYPE_FLOAT: "f",
    GObject.TYPE_DOUBLE: "d",
}

# Python's own numbers, as they cross the other way.
_PACKED_KINDS = {
    bool: (GObject.TYPE_BOOLEAN, "i"),
    int: (GObject.TYPE_INT64, "q"),
    float: (GObject.TYPE_DOUBLE, "d"),
}

# Many elements of one of these kinds cross in one call.
BULK_KINDS = {*_PACKED_KINDS, str}


@functools.lru_cache(maxsize=None)
def to_gtype(element_type: Any) -> GObject.GType:
    """Takes a GType, or a class such as `str` or `Gio.File`."""
    gtype = GObject.GType(_GTYPES.get(element_type, element_type))
    if _C.ElementType.get(gtype) is None:
        raise TypeError(f"elements cannot be of type {gtype.name}")
    return gtype


def is_c_string(text: str) -> bool:
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def to_value(element: Any, element_type: GObject.GType) -> Any:
    """Gives what PyGObject will turn into a GValue without loss."""
    kind = type(element)
    if kind is int:
        if -2**31 <= element < 2**31:
            return element
        if -2**63 <= element < 2**63:
            return GObject.Value(GObject.TYPE_INT64, element)
    elif (kind is str and is_c_string(element) or kind is float or kind is bool
          or isinstance(element, GObject.Object)):
        return element
    elif element is None:
        return GObject.Value(GObject.TYPE_OBJECT)

    if element_type == ANY:
        if kind is tuple or kind is list or kind is dict:
            return element
        is_boxed = isinstance(element, GObject.GBoxed) and not isinstance(element, GObject.Value)
        return element if is_boxed else GObject.Value(GObject.TYPE_PYOBJECT, element)
    if isinstance(element, GObject.GBoxed) and element.__gtype__ == element_type:
        return element
    if element_type == GObject.TYPE_STRING and isinstance(element, str):
        if not is_c_string(element):
            raise ValueError(f"a C string cannot hold {element!r}")
    elif element_type == _GTYPES[bytes] and isinstance(element, (bytes, bytearray, memoryview)):
        element = GLib.Bytes.new(bytes(element))
    return GObject.Value(element_type, element)


def keep(value: Any) -> Any:
    """Makes a value that Python owns, of one that PyGObject has only borrowed from a GValue."""
    if not isinstance(value, _NOT_NATIVE):
        return value
    return _KEEPERS.get(value.__gtype__, _copy_boxed)(value)


def _keep_chunk(chunk: Any) -> list[Any]:
    return batch_getter(chunk.get_element_type())(chunk.create_reader())


_copy_boxed = GObject.GBoxed.copy
_NOT_NATIVE = (GObject.GBoxed, _C.Chunk)
_KEEPERS: dict[GObject.GType, Callable[[Any], Any]] = {
    _C.Chunk.__gtype__: _keep_chunk,
    _C.Emission.__gtype__: lambda emission: tuple(_get_values(emission.create_reader())),
    _C.View.__gtype__: _C.View.get_data,
}


def _get_values(reader: Any) -> list[Any]:
    values = reader.get_values()
    if any(issubclass(kind, _NOT_NATIVE) for kind in set(map(type, values))):
        return list(map(keep, values))
    return values


def _decode(text: bytes) -> str:
    """Bytes that are not UTF-8 survive as in Python's file names."""
    return text.decode(errors="surrogateescape")


def _get_strings(reader: Any) -> list[Any]:
    strings = _decode(reader.get_joined(0)).split("\0")
    strings.pop()
    return strings or [_decode(one) if type(one) is bytes else one for one in _get_values(reader)]


def _get_views(reader: Any) -> list[Any]:
    return reader.get_joined(ord("\n")).split(b"\n")[:-1] or _get_values(reader)


@functools.lru_cache(maxsize=None)
def batch_getter(element_type: GObject.GType) -> Callable[[Any], list[Any]]:
    """Chooses how to make a list of the unused elements of a Gcogen.Reader."""
    if element_type in _PACKED:
        code = _PACKED[element_type]
        return lambda reader: array.array(code, reader.get_packed()).tolist()
    if element_type == GObject.TYPE_STRING:
        return _get_strings
    if element_type == _C.View.__gtype__:
        return _get_views
    if element_type in _KEEPERS or element_type.is_a(GObject.TYPE_BOXED):
        return _get_values
    return lambda reader: reader.get_values()


def send_at_once(elements: list[Any], kind: type, send_packed: Callable[..., Any],
                 send_strv: Callable[..., Any]) -> bool:
    """Sends elements that are all of one kind, unless they do not fit the form that it has."""
    if kind is str and is_c_string("".join(elements)):
        send_strv(elements)
        return True
    if kind in _PACKED_KINDS:
        number_type, code = _PACKED_KINDS[kind]
        with contextlib.suppress(OverflowError):
            send_packed(number_type, array.array(code, elements).tobytes())
            return True
    return False


def push_all(handle: Any, elements: list[Any], element_type: GObject.GType) -> None:
    """Pushes to a Gcogen.PushHandle. If an element does not fit, those before it have gone in."""
    senders = handle.push_packed, handle.push_strv
    if len(kinds := set(map(type, elements))) == 1:
        with contextlib.suppress(GLib.Error):
            if send_at_once(elements, kinds.pop(), *senders):
                return
    # Not push_values(): PyGObject 3.58 leaks what an array of GValues holds.
    for element in elements:
        # PyGObject would make a small number a gint, where its neighbours in a batch are gint64.
        if type(element) is not int or not send_at_once([element], int, *senders):
            handle.push_value(to_value(element, element_type))
