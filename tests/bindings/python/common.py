# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the Python suites share."""

import contextlib
import sys
import unittest

import gi

gi.require_version("Fixture", "1")
gi.require_version("Gcogen", "1")

from gi.repository import Fixture, Gcogen, Gio, GLib, GObject  # noqa: E402

__all__ = ["Case", "FIBER", "Fixture", "Gcogen", "Gio", "GLib", "GObject", "count", "run_until"]

FIBER = Fixture.Kind.FIBER


def count(n, element_type=GObject.TYPE_INT, kind=FIBER, capacity=64):
    """A producer in C, behind the ring plugin unless `capacity` is 0."""
    buffer = Gcogen.Buffer.new("ring", capacity) if capacity else None
    return Fixture.count(kind, element_type, n, buffer)


def run_until(is_done):
    while not is_done():
        GLib.MainContext.default().iteration(True)


class Case(unittest.TestCase):
    """Fails also on an exception that could only be printed."""

    def setUp(self):
        self.printed = []
        sys.excepthook = lambda kind, exception, trace: self.printed.append(exception)
        sys.unraisablehook = lambda report: self.printed.append(report.exc_value)

    def tearDown(self):
        sys.excepthook, sys.unraisablehook = sys.__excepthook__, sys.__unraisablehook__
        self.assertEqual(self.printed, [])

    @contextlib.contextmanager
    def assert_io_error(self, code):
        with self.assertRaises(GLib.Error) as caught:
            yield
        self.assertTrue(caught.exception.matches(Gio.io_error_quark(), code), caught.exception)
