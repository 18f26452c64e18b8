# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the Python suites share."""

import asyncio
import contextlib
import functools
import sys
import unittest

import gi

gi.require_version("Fixture", "1")
gi.require_version("Gcogen", "1")

from gi.repository import Fixture, Gcogen, Gio, GLib, GObject  # noqa: E402

__all__ = [
    "Case", "FIBER", "Fixture", "Gcogen", "Gio", "GLib", "GObject", "USE_EVENTS", "count",
    "in_loop", "run_in_loop", "run_until",
]

FIBER = Fixture.Kind.FIBER
USE_EVENTS = "--events" in sys.argv


def run_in_loop(coroutine):
    """With --events, in a GTK application on the loop of gi.events."""
    if not USE_EVENTS:
        return asyncio.run(coroutine)

    import gi.events
    gi.require_version("Gtk", "4.0")
    from gi.repository import Gtk

    def start(application):
        application.hold()
        tasks.append(asyncio.get_running_loop().create_task(coroutine))
        tasks[0].add_done_callback(lambda task: application.release())

    tasks = []
    if not isinstance(asyncio.get_event_loop_policy(), gi.events.GLibEventLoopPolicy):
        asyncio.set_event_loop_policy(gi.events.GLibEventLoopPolicy())
    application = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
    application.connect("activate", start)
    application.run(None)
    return tasks[0].result()


def in_loop(test):
    @functools.wraps(test)
    def run(self):
        run_in_loop(test(self))

    return run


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
