# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the lines and find examples as a user does, beside wc, cmp and find."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LINES, FIND = (os.path.abspath(path) for path in sys.argv[1:3])


def run(*command, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(command, stderr=subprocess.PIPE, timeout=30, **options)


class Examples(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, "/")
        os.chdir(folder.name)

    def output(self, *command, **options):
        result = run(*command, **options)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout

    def counts(self, *arguments):
        report = self.output(LINES, *arguments)
        match = re.fullmatch(rb"lines=(\d+) bytes=(\d+) worst_stall_ms=\d+\.\d+\n", report)
        self.assertIsNotNone(match, report)
        return int(match[1]), int(match[2])

    def assert_refuses(self, cause, *command, **options):
        result = run(*command, **options)
        self.assertGreater(result.returncode, 0)
        self.assertRegex(result.stderr.decode(), rf"\A[^\n]*{cause}[^\n]*\n\Z")
        return result.stdout

    def test_lines_agree_with_wc_and_cmp(self):
        headers = sorted(Path("/usr/include").glob("std*.h"))
        self.assertGreater(len(headers), 3)
        Path("all").write_bytes(b"".join(path.read_bytes() for path in headers) * 5)
        buffers = [[], ["--buffer", "none"], ["--buffer", "array"], ["--capacity", "1"]]
        for *options, path in [[path] for path in headers] + [[*b, "all"] for b in buffers]:
            with self.subTest(path=path, options=options):
                n_lines, n_bytes = map(int, self.output("wc", "-lc", path).split()[:2])
                self.assertEqual(self.counts(*options, path), (n_lines, n_bytes - n_lines))
                self.output("cmp", path, input=self.output(LINES, "--print", *options, path))

    def test_lines_go_through_the_buffer(self):
        Path("file").write_text("".join(f"{n}\n" for n in range(1000)))
        kept = self.output(LINES, "--print", "--buffer", "latest", "--capacity", "1", "file")
        self.assertEqual(kept.split()[-1], b"999")
        self.assertLess(len(kept.split()), 1000)

    def test_lines_as_people_save_them(self):
        for text in ["é\n\nb\n", "é\r\n\r\nb", "\ufeffé\r\rb\r"]:
            for encoding in ["UTF-8", "UTF-16", "UTF-16BE"]:
                if encoding == "UTF-16":
                    Path("file").write_bytes(text.lstrip("\ufeff").encode(encoding))
                else:
                    Path("file").write_bytes(text.encode(encoding))
                options = [] if encoding == "UTF-8" else ["--encoding", encoding]
                printed = self.output(LINES, "--print", *options, "file")
                self.assertEqual(printed.decode(), "é\n\nb\n")
                self.assertEqual(self.counts(*options, "file"), (3, 3))

    def test_lines_of_nothing_and_of_a_pipe(self):
        self.assertEqual(self.counts("/dev/null"), (0, 0))
        self.assertEqual(self.output(LINES, "--print", "/dev/stdin", input=b"a\nb"), b"a\nb\n")

    def test_lines_refuses(self):
        Path("file").write_bytes(b"a\n\xe9\n")
        self.assert_refuses("missing: No such file", LINES, "missing")
        self.assert_refuses("Is a directory", LINES, ".")
        self.assert_refuses("one file", LINES)
        self.assert_refuses("nonesuch.*ring", LINES, "--buffer", "nonesuch", "file")
        self.assert_refuses("nonesuch", LINES, "--encoding", "nonesuch", "file")
        for capacity in ["0", "-1", "x", "", "9" * 20]:
            self.assert_refuses("capacity", LINES, "--capacity", capacity, "file")
        good = self.assert_refuses("file: Line 2 .*--encoding", LINES, "--print", "file")
        self.assertEqual(good, b"a\n")

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            self.assert_refuses("write", LINES, "--print", "/usr/include/stdio.h", stdout=full)
            self.assert_refuses("write", FIND, "/usr/include", stdout=full)

    def test_find_agrees_with_find(self):
        os.makedirs(b"a/b/\xff\nc")
        os.symlink("a/b", "link")
        Path("file").touch()
        for root in [".", "./a/", "a//", "link", "link/", "link/..", "file"]:
            with self.subTest(root=root):
                expected = self.output("find", root, "-mindepth", "1")
                self.assertEqual(self.output(FIND, root), expected)

        # In a very large folder, find puts the names in an order of its own.
        self.assertEqual(
            sorted(self.output(FIND, "/usr/include").split(b"\n")),
            sorted(self.output("find", "/usr/include", "-mindepth", "1").split(b"\n")),
        )

    def test_find_refuses(self):
        self.assert_refuses("missing: No such file", FIND, "missing")
        self.assert_refuses("Usage", FIND)


unittest.main(argv=sys.argv[:1])
