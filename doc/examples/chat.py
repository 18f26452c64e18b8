# SPDX-License-Identifier: LGPL-2.1-or-later
"""A chat window that shows an answer token by token, and can stop it. Usage: chat.py URL

It posts {"prompt": TEXT} to the URL, which answers with a line {"response": TOKEN} for each token.
"""

import http.client
import json
import socket
import sys
import urllib.parse
from typing import Iterator

import gi

gi.require_version("Gcogen", "1")
gi.require_version("Gtk", "4.0")

from gi.repository import Gcogen, Gio, GLib, Gtk  # noqa: E402


def ask(url: str, prompt: str, cancellable: Gio.Cancellable) -> Iterator[str]:
    """Ordinary blocking code, as in any client library."""
    address = urllib.parse.urlsplit(url)
    server = http.client.HTTPConnection(address.netloc)
    try:
        server.request("POST", address.path, json.dumps({"prompt": prompt}))
        with server.sock.dup() as line:
            # A close wakes the read below.
            handler = cancellable.connect(lambda *_: line.shutdown(socket.SHUT_RDWR))
            try:
                answer = server.getresponse()
                if answer.status != http.HTTPStatus.OK:
                    raise OSError(f"The server says: {answer.reason}")
                for record in answer:
                    yield json.loads(record)["response"]
            finally:
                cancellable.disconnect(handler)
    finally:
        server.close()


class Window(Gtk.ApplicationWindow):
    def __init__(self, application: Gtk.Application, url: str) -> None:
        super().__init__(application=application, default_width=600, default_height=400)
        self.url = url
        self.stopping = Gio.Cancellable()
        self.text = Gtk.TextBuffer()
        self.entry = Gtk.Entry(placeholder_text="Ask something", hexpand=True)
        self.entry.connect("activate", self.send)
        self.stop = Gtk.Button(label="Stop", sensitive=False, focus_on_click=False)
        self.stop.connect("clicked", lambda _: self.stopping.cancel())
        self.connect("close-request", lambda _: self.stopping.cancel())

        view = Gtk.TextView(buffer=self.text, editable=False, wrap_mode=Gtk.WrapMode.WORD_CHAR)
        row = Gtk.Box(spacing=6)
        row.append(self.entry)
        row.append(self.stop)
        column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
        column.append(Gtk.ScrolledWindow(child=view, vexpand=True))
        column.append(row)
        self.set_child(column)

    def append(self, text: str) -> None:
        self.text.insert(self.text.get_end_iter(), text)

    def send(self, entry: Gtk.Entry) -> None:
        if self.stop.get_sensitive():
            return
        prompt = entry.get_text()
        entry.set_text("")
        self.append(f"> {prompt}\n")
        self.stop.set_sensitive(True)

        self.stopping = Gio.Cancellable()
        tokens = Gcogen.from_thread(lambda cancellable: ask(self.url, prompt, cancellable))
        tokens.foreach_async(self.append, self.stopping, self.finish)

    def finish(self, tokens: Gcogen.Generator[str], result: Gio.AsyncResult) -> None:
        try:
            tokens.foreach_finish(result)
        except (GLib.Error, OSError, ValueError, KeyError, http.client.HTTPException) as error:
            self.append(" [stopped]" if self.stopping.is_cancelled() else f" [{error}]")
        tokens.start_close()
        self.append("\n")
        self.stop.set_sensitive(False)


def make_application(url: str) -> Gtk.Application:
    application = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
    application.connect("activate", lambda application: Window(application, url).present())
    return application


if __name__ == "__main__":
    sys.exit(make_application(sys.argv[1]).run(None) if len(sys.argv) == 2 else __doc__)
