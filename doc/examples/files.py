# SPDX-License-Identifier: LGPL-2.1-or-later
"""Lists the files below a folder whose names hold what is typed. Usage: files.py [FOLDER]"""

import sys
from typing import Any

import gi

gi.require_version("Gcogen", "1")
gi.require_version("Gtk", "4.0")

from gi.repository import Gcogen, Gio, GLib, Gtk  # noqa: E402


def find(folder: str, text: str) -> Gcogen.Generator:
    return (
        Gcogen.walk(folder)
        .filter(lambda entry: text.casefold() in entry.get_name().casefold())
        .map(lambda entry: GLib.filename_display_name(entry.get_relative_path()), str)
    )


class Window(Gtk.ApplicationWindow):
    def __init__(self, application: Gtk.Application, folder: str) -> None:
        super().__init__(application=application, default_width=600, default_height=400)
        self.model = Gcogen.ListModel(generator=find(folder, ""))
        self.model.connect("notify", self.show_progress)

        # A new generator closes the old one, and empties the list.
        self.entry = Gtk.SearchEntry()
        self.entry.connect(
            "search-changed", lambda entry: self.model.set_generator(find(folder, entry.get_text()))
        )

        rows = Gtk.SignalListItemFactory()
        rows.connect("setup", lambda _, row: row.set_child(Gtk.Label(xalign=0)))
        rows.connect("bind", lambda _, row: row.get_child().set_text(row.get_item().get_value()))
        view = Gtk.ListView(model=Gtk.NoSelection(model=self.model), factory=rows)

        self.status = Gtk.Label(xalign=0, wrap=True)
        box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
        for child in self.entry, Gtk.ScrolledWindow(child=view, vexpand=True), self.status:
            box.append(child)
        self.set_child(box)

    def show_progress(self, model: Gcogen.ListModel, changed: Any) -> None:
        if model.get_error() is not None:
            self.status.set_text(model.get_error().message)
        else:
            self.status.set_text(f"Files: {len(model)}{'…' if model.get_loading() else ''}")


def make_application(folder: str) -> Gtk.Application:
    application = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
    application.connect("activate", lambda application: Window(application, folder).present())
    return application


if __name__ == "__main__":
    sys.exit(make_application(sys.argv[1] if len(sys.argv) > 1 else ".").run(None))
