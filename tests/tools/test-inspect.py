# SPDX-License-Identifier: LGPL-2.1-or-later
"""gcogen-inspect lists plugins, passes sound ones, and names the rule that a faulty one breaks."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM, MODULES, *SHIPPED = sys.argv[1:]


def inspect(*arguments, path=MODULES, fault=""):
    return subprocess.run(
        [PROGRAM, *arguments], capture_output=True, encoding="utf-8", timeout=30,
        env={**os.environ, "GCOGEN_PLUGIN_PATH": path, "FAULT": fault},
    )


class Inspect(unittest.TestCase):
    def test_lists_every_plugin(self):
        result = inspect(path="")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertCountEqual(re.findall(r"^(\S+) \(", result.stdout, re.MULTILINE), SHIPPED)

    def test_describes_one(self):
        text = inspect("budget").stdout
        self.assertRegex(text, r"\Abudget \(buffer\): A buffer.*\n  file +/.*gcogen-budget\.so\n")
        self.assertIn("max-bytes (guint64, default 1048576)", text)
        self.assertIn("guint64 measure (GValue)", text)
        self.assertNotIn("ring (buffer)", text)

    def test_names_a_broken_file(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "notes.so").write_text("No module")
            for arguments in ([], ["--check", "notes"]):
                result = inspect(*arguments, path=folder)
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"{folder}/notes.so", result.stderr)
            self.assertIn("ring (buffer)", inspect(path=folder).stdout)
            self.assertEqual(inspect("--check", "ring", path=folder).returncode, 0)

    def test_command_line(self):
        self.assertRegex(inspect("--version").stdout, r"\Agcogen-inspect \d+\.\d+\.\d+\n\Z")
        self.assertIn("--check", inspect("--help").stdout)
        for arguments in (["--check"], ["--unknown"], ["ring", "array"]):
            self.assertEqual(inspect(*arguments).returncode, 2)

    def test_sound_plugins_pass(self):
        for name in ("linear", "background", "thread-pool", "faulty-buffer", "faulty-scheduler"):
            with self.subTest(name):
                result = inspect("--check", name, "--seed=7")
                self.assertEqual((result.returncode, result.stderr), (0, ""))
                self.assertIn(f"{name}: keeps-order: ok\n", result.stdout)

    def test_faults_are_named(self):
        for name, fault, rule in [
            ("faulty-buffer", "no-room", "empty-takes-one"),
            ("faulty-buffer", "too-large", "keeps-to-capacity"),
            ("faulty-buffer", "skips", "keeps-order"),
            ("faulty-buffer", "moves", "lent-windows-stay"),
            ("faulty-buffer", "clears", "clears-only-what-it-drops"),
            ("faulty-buffer", "one-type", "serves-another-type"),
            ("faulty-scheduler", "no-slice", "queues-work"),
            ("faulty-scheduler", "newest-first", "keeps-order"),
            ("faulty-scheduler", "early", "fires-timers-in-order"),
            ("faulty-scheduler", "never-stops", "refuses-after-shutdown"),
            ("faulty-scheduler", "runs-late", "drops-at-shutdown"),
        ]:
            with self.subTest(fault):
                result = inspect("--check", name, fault=fault)
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"{name} breaks the rule {rule}: ", result.stderr)


unittest.main(argv=sys.argv[:1])
