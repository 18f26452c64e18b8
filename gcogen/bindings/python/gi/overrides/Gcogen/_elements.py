# SPDX-License-Identifier: LGPL-2.1-or-later
"""The types of elements."""

import functools
from typing import Any

from gi.module import get_introspection_module
from gi.overrides._gi_gcogen import keep
from gi.repository import GLib, GObject

__all__ = ["ANY", "inherit_type", "keep", "to_gtype"]

_C = get_introspection_module("Gcogen")

# Elements of this type are GValues, so each may be of any type.
ANY = GObject.TYPE_VALUE

_GTYPES = {object: ANY, int: GObject.TYPE_INT64, bytes: GLib.Bytes.__gtype__}

# Python sees these as lists and tuples, which do not turn back.
_ONE_WAY = _C.Chunk.__gtype__, _C.Emission.__gtype__


@functools.lru_cache(maxsize=None)
def to_gtype(element_type: Any) -> GObject.GType:
    """Takes a GType, or a class such as `str` or `Gio.File`. Other classes hold any object."""
    if isinstance(element_type, type) and element_type not in (*_GTYPES, bool, float, str):
        element_type = getattr(element_type, "__gtype__", object)
    gtype = GObject.GType(_GTYPES.get(element_type, element_type))
    if _C.ElementType.get(gtype) is None:
        raise TypeError(f"elements cannot be of type {gtype.name}")
    return gtype


def inherit_type(generator: Any) -> GObject.GType:
    """Gives the type for a stage in Python that passes on the elements of `generator`."""
    gtype = generator.get_element_type()
    return ANY if gtype in _ONE_WAY else gtype
