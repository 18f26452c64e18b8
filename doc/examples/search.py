# SPDX-License-Identifier: LGPL-2.1-or-later
import re
from typing import Any

import gi

gi.require_versions({"Gcogen": "1", "Gtk": "4.0"})
from gi.repository import Gcogen, Gio, GLib, Gtk  # noqa: E402


def find(text: str) -> Any:
    has_it = re.compile(text, re.IGNORECASE).search  # a bad pattern only sets the model's error
    apps = (app.get_name() for app in Gio.AppInfo.get_all())
    files = Gcogen.walk(".").map(lambda file: GLib.filename_display_name(file.get_relative_path()))
    return Gcogen.merge([apps, files], delay_error=True).filter(has_it) if text else None


def show_state(model: Gcogen.ListModel, _: Any) -> None:
    error = model.get_error()
    window.set_title(error.message if error else f"{len(model)} found")
    if len(model) > 0 and view.get_vadjustment().get_value() == 0:  # keep the best in sight
        view.activate_action("list.scroll-to-item", GLib.Variant("u", 0))


entry = Gtk.SearchEntry()
model = Gcogen.ListModel(key=str, sort_key=lambda hit: (len(hit), hit), max_items=1000)
model.search(Gcogen.from_property(entry, "text").debounce(0.1), find)
model.connect("notify", show_state)

rows = Gtk.SignalListItemFactory()
rows.connect("setup", lambda _, row: row.set_child(Gtk.Label(xalign=0, margin_start=12)))
rows.connect("bind", lambda _, row: row.get_child().set_text(row.get_item().get_value()))
view = Gtk.ListView(model=Gtk.SingleSelection(model=model, autoselect=False), factory=rows)
window = Gtk.Window(titlebar=Gtk.HeaderBar(), child=Gtk.ScrolledWindow(child=view))
window.get_titlebar().pack_start(entry)
window.set_properties(default_width=720, default_height=400, focus_widget=entry)
window.present()
while window.get_visible():
    GLib.MainContext.default().iteration(True)
