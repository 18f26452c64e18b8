# SPDX-License-Identifier: LGPL-2.1-or-later
"""Types into the window of the example, which is the first argument, and reads what it shows."""

import os
import runpy
import sys
import tempfile
import unittest
from pathlib import Path

from common import Case, run_until

example = runpy.run_path(sys.argv.pop(1), run_name="example")


def texts_in(widget):
    if isinstance(widget, example["Gtk"].Label):
        yield widget.get_text()
    child = widget.get_first_child()
    while child is not None:
        yield from texts_in(child)
        child = child.get_next_sibling()


class Example(Case):
    def open_window(self, folder):
        application = example["make_application"](str(folder))
        application.register(None)
        application.activate()
        [window] = application.get_windows()
        self.addCleanup(window.destroy)
        self.addCleanup(lambda: application)
        return window

    def test_shows_the_files_that_match(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "inner").mkdir()
            for name in "inner/<b>Notes", "other", os.fsdecode(b"notes\xff"):
                Path(folder, name).touch()
            window = self.open_window(folder)
            run_until(lambda: window.status.get_text() == "Files: 4")

            window.entry.set_text("NOTES")
            run_until(lambda: window.status.get_text() == "Files: 2")
            run_until(lambda: {"inner/<b>Notes", "notes\ufffd"} <= set(texts_in(window)))
            self.assertNotIn("other", texts_in(window))

    def test_shows_an_error(self):
        window = self.open_window(Path(__file__).parent / "missing")
        run_until(lambda: window.model.get_error() is not None and window.status.get_text())
        self.assertIn("missing", window.status.get_text())


unittest.main()
