# SPDX-License-Identifier: LGPL-2.1-or-later
"""The duplicates example groups exactly the files that have the same bytes."""

import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXAMPLE = os.path.abspath(sys.argv.pop(1))


class Duplicates(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)

    def write(self, files):
        for name, content in files.items():
            path = self.root / os.fsdecode(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def run_on(self, folder):
        done = subprocess.run(
            [EXAMPLE, folder], capture_output=True, env={**os.environ, "LC_ALL": "C"}, timeout=50
        )
        return done.returncode, done.stdout, done.stderr

    def test_awkward_files(self):
        big = b"x" * 300000
        self.write({
            b"a": b"same\n", b"sub/deep/ \xff%n": b"same\n", b"-b": b"same\n",
            b"same size": b"sane\n", b"crlf": b"same\r\n",
            b"big1": big + b"1", b"big2": big + b"2", b"big3": big + b"1",
            b"empty1": b"", b"empty2": b"",
        })
        (self.root / "link").symlink_to("a")
        (self.root / "loop").symlink_to(".")
        os.mkfifo(self.root / "pipe")
        groups = b"-b\na\nsub/deep/ \xff%n\n\nbig1\nbig3\n\nempty1\nempty2\n\n"
        self.assertEqual(self.run_on(self.root), (0, groups, b""))

    def test_many_files(self):
        chance = random.Random(1)
        files = {b"%d/%d" % (n % 7, n): b"%d" % chance.randrange(500) for n in range(1000)}
        self.write(files)
        groups = {}
        for name in sorted(files):
            groups.setdefault(files[name], []).append(name)
        output = b"".join(b"\n".join(g) + b"\n\n" for g in groups.values() if len(g) > 1)
        self.assertEqual(self.run_on(self.root), (0, output, b""))

    def test_empty_folder(self):
        self.assertEqual(self.run_on(self.root), (0, b"", b""))

    def test_what_is_no_folder_is_an_error(self):
        self.write({b"file": b""})
        for name, cause in (("missing", b"No such file"), ("file", b"Not a directory")):
            status, output, errors = self.run_on(self.root / name)
            self.assertEqual((status, output), (1, b""))
            self.assertIn(cause, errors)


unittest.main()
