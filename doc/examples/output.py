# SPDX-License-Identifier: LGPL-2.1-or-later
"""Shows the output of a command in a list, line by line as it comes."""

import sys
from typing import Any

import gi

gi.require_versions({"Gcogen": "1", "Gtk": "4.0"})
from gi.repository import Gcogen, GLib, Gtk  # noqa: E402


def show_state(model: Gcogen.ListModel, _: Any) -> None:
    error = model.get_error()
    window.set_title(error.message if error else f"{len(model)} lines")


if len(sys.argv) < 2:
    sys.exit("Usage: output.py COMMAND [ARGUMENT...]")

model = Gcogen.ListModel(Gcogen.lines(Gcogen.spawn(sys.argv[1:])))
model.connect("notify", show_state)
rows = Gtk.SignalListItemFactory()
rows.connect("setup", lambda _, row: row.set_child(Gtk.Label(xalign=0)))
rows.connect("bind", lambda _, row: row.get_child().set_text(row.get_item().get_string()))
view = Gtk.ListView(model=Gtk.NoSelection(model=model), factory=rows)

window = Gtk.Window(default_width=720, default_height=400, child=Gtk.ScrolledWindow(child=view))
window.present()
while window.get_visible():
    GLib.MainContext.default().iteration(True)
