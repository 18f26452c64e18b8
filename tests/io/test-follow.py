# SPDX-License-Identifier: LGPL-2.1-or-later
"""The follow example prints each line of a growing file once, when it is whole."""

import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXAMPLE = os.path.abspath(sys.argv.pop(1))


class Follow(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.log = self.root / os.fsdecode(b"odd \xff%n.log")

    def start(self, content):
        self.log.write_bytes(content)
        self.child = subprocess.Popen(
            [EXAMPLE, self.log], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        self.addCleanup(self.child.__exit__, None, None, None)
        self.addCleanup(self.child.kill)

    def append(self, content):
        with self.log.open("ab") as file:
            file.write(content)

    def expect(self, output):
        self.assertEqual(self.child.stdout.read(len(output)), output)

    def stop(self):
        self.child.send_signal(signal.SIGINT)
        rest = self.child.stdout.read()
        self.assertEqual((self.child.stderr.read(), self.child.wait()), (b"", 0))
        return rest

    def test_lines_come_as_they_are_appended(self):
        self.start(b"")
        for line in (b"one\n", b"\n", b"caf\xe9 \0 %s\n", b"x" * 100000 + b"\n"):
            self.append(line)
            self.expect(line)
        self.assertEqual(self.stop(), b"")

    def test_a_line_waits_for_its_end(self):
        self.start(b"\xef\xbb\xbfone\r\ntw")
        self.expect(b"one\n")
        self.append(b"o\r\nthree\r")
        self.expect(b"two\n")
        self.append(b"\nunended")
        self.expect(b"three\n")
        self.assertEqual(self.stop(), b"")

    def test_starts_over_when_the_file_shrinks(self):
        self.start(b"a long first line\nhalf")
        self.expect(b"a long first line\n")
        self.log.write_bytes(b"new\n")
        self.expect(b"half\nnew\n")
        self.assertEqual(self.stop(), b"")

    def test_stops_half_way(self):
        content = b"".join(b"%d\n" % n for n in range(1000000))
        self.start(content)
        self.expect(b"0\n")
        shown = b"0\n" + self.stop()
        self.assertLess(len(shown), len(content))
        self.assertTrue(content.startswith(shown) and shown.endswith(b"\n"))

    def test_what_cannot_be_read_is_an_error(self):
        for path, cause in ((self.log, b"No such file"), (self.root, b"Is a directory")):
            done = subprocess.run(
                [EXAMPLE, path], capture_output=True, env={**os.environ, "LC_ALL": "C"}, timeout=50
            )
            self.assertEqual((done.returncode, done.stdout), (1, b""))
            self.assertIn(cause, done.stderr)


unittest.main()
