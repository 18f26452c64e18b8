# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns keys into strings that are equal, and ordered, as the keys are.

So a list model compares its rows in C, and calls Python once for each.
"""

import dataclasses
import datetime
import enum
import numbers
import os
import pathlib
import struct
from typing import Any, Iterable

from gi.repository import Gio, GLib

# It ends a string or a sequence, and sorts before all that could go on there.
_END = "\1"
_ESCAPES = {0: "\2a", 1: "\2b", 2: "\2c"}

_pack = struct.Struct(">d").pack
_COMPLEMENT = bytes(range(255, -1, -1))
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
_MICROSECOND = datetime.timedelta(microseconds=1)


def _number(number: Any) -> str:
    """What a float cannot hold of an integer follows it, as a number of its own."""
    near = float(number)
    if not near:
        return "0"
    rest = _number(number - int(near)) if near != number and isinstance(number, int) else "0"
    if near < 0:
        return "-" + _pack(near).translate(_COMPLEMENT).hex() + rest
    return "1" + _pack(abs(near)).hex() + rest


def _text(text: str) -> str:
    """A file name may hold surrogates, which a C string cannot."""
    if not text.isascii():
        text = text.encode(errors="surrogatepass").decode("latin-1")
    return (text if text.isprintable() else text.translate(_ESCAPES)) + _END


def _sequence(parts: Iterable[Any]) -> str:
    return "T" + "".join(map(encode, parts)) + _END


def _simplify(key: Any) -> Any:
    if isinstance(key, enum.Enum):
        return key.value
    if isinstance(key, pathlib.PurePath):
        return key.parts
    if isinstance(key, os.PathLike):
        return os.fspath(key)
    if isinstance(key, Gio.File):
        return key.get_uri()
    if isinstance(key, datetime.datetime):
        return key.replace(tzinfo=key.tzinfo or _EPOCH.tzinfo) - _EPOCH
    if isinstance(key, datetime.timedelta):
        return key // _MICROSECOND
    if isinstance(key, (datetime.date, datetime.time)):
        return key.isoformat()
    if isinstance(key, GLib.DateTime):
        return key.to_unix(), key.get_microsecond()
    if dataclasses.is_dataclass(key):
        return [getattr(key, field.name) for field in dataclasses.fields(key) if field.compare]
    raise TypeError(f"a key cannot be of type {type(key).__name__}: "
                    "give a number, a string, or a tuple of those")


def encode(key: Any) -> str:
    """None sorts before everything else."""
    if isinstance(key, str):
        return "S" + _text(key)
    if isinstance(key, (int, float)):
        return "N" + _number(key)
    if isinstance(key, (tuple, list)):
        return _sequence(key)
    if key is None:
        return "!"
    if isinstance(key, (bytes, bytearray)):
        return "B" + key.decode("latin-1").translate(_ESCAPES) + _END
    if isinstance(key, numbers.Number):
        return "N" + _number(key)
    return encode(_simplify(key))
