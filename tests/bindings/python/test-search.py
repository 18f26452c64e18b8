# SPDX-License-Identifier: LGPL-2.1-or-later
"""Types into the window of the search example, which is the first argument, while its loop runs."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

from common import Case, GLib, run_until

EXAMPLE = Path(sys.argv.pop(1)).resolve()


class Search(Case):
    def drive(self, entry, model, view, window):
        def search_for(text, title):
            entry.set_text(text)
            run_until(lambda: title in (window.get_title() or "") and not model.get_loading())
            return [item.get_value() for item in model]

        self.assertEqual(search_for("zqx", "4 found"),
                         ["ZQX", "zqx\ufffd", "<b>zqxy", "inner/zqxy"])
        view.get_model().set_selected(3)
        lengths = []
        model.connect("items-changed", lambda *_: lengths.append(len(model)))

        self.assertEqual(len(search_for("zqx(", "unterminated")), 4)
        self.assertEqual(search_for("zqx(y)", "2 found"), ["<b>zqxy", "inner/zqxy"])
        self.assertEqual(view.get_model().get_selected_item().get_value(), "inner/zqxy")
        self.assertEqual(min(lengths), 2)
        self.assertEqual(search_for("", "0 found"), [])

    def test_ranks_and_keeps_the_selection(self):
        def start():
            try:
                self.drive(*map(scope.get, ("entry", "model", "view", "window")))
                has_driven.append(True)
            finally:
                scope["window"].close()

        scope, has_driven = {}, []
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            Path("inner").mkdir()
            for name in "inner/zqxy", "<b>zqxy", "ZQX", "other", os.fsdecode(b"zqx\xff"):
                Path(name).touch()
            GLib.idle_add(start, priority=GLib.PRIORITY_LOW)
            exec(EXAMPLE.read_text(), scope)
        self.assertTrue(has_driven, self.printed)

    def test_is_short(self):
        self.assertLess(len(EXAMPLE.read_text().splitlines()), 40)


unittest.main()
