# SPDX-License-Identifier: LGPL-2.1-or-later
"""The grep example prints what GNU grep prints, and exits as it does."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXAMPLE = os.path.abspath(sys.argv.pop(1))

FILES = {
    b"plain": b"hay\nneedle\n\na needle, a needle\n",
    b"crlf": b"needle\r\nhay\r\nneedle\r\n",
    b"cr": b"hay\rneedle\rhay\n",
    b"bom": b"\xef\xbb\xbfneedle\n",
    b"unended": b"hay\nneedle",
    b"empty": b"",
    b"nul": b"needle\nhay\0\nneedle\n",
    b"latin1": b"needle one\ncaf\xe9 needle\ncaf\xe9\nneedle two\n",
    b"utf8": "n.edle café %s needle\n".encode(),
    b"long": b"x" * 300000 + b"needle\nneedle\n",
    b".hidden": b"needle\n",
    b"name \xff%n": b"needle\n",
    b"sub/deep/file": b"-v needle\n",
}


def run(*command, locale="C.UTF-8", cwd=None):
    return subprocess.run(
        command, capture_output=True, env={**os.environ, "LC_ALL": locale}, cwd=cwd, timeout=50
    )


class Grep(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.tree = self.root / "tree"
        (self.tree / "sub/deep").mkdir(parents=True)
        for name, content in FILES.items():
            (self.tree / os.fsdecode(name)).write_bytes(content)

    def compare(self, text, folder, status, **options):
        ours = run(EXAMPLE, text, folder, **options)
        theirs = run("grep", "-rnIF", "-e", text, folder, **options)
        self.assertEqual(sorted(ours.stdout.split(b"\n")), sorted(theirs.stdout.split(b"\n")))
        self.assertEqual((ours.returncode, theirs.returncode), (status, status), ours.stderr)
        self.assertEqual(bool(ours.stderr), status == 2, ours.stderr)
        return ours

    def test_system_headers(self):
        self.compare("size_t", "/usr/include", 0)

    def test_texts_and_locales(self):
        for locale in ("C", "C.UTF-8"):
            for text in ("needle", "n.edle", "", "é", "-v", "%s", "e\r"):
                with self.subTest(text=text, locale=locale):
                    self.compare(text, self.tree, 0, locale=locale)
        self.compare("thread", self.tree, 1)

    def test_links_and_pipes(self):
        (self.tree / "to-file").symlink_to("plain")
        (self.tree / "to-folder").symlink_to(".")
        (self.tree / "dangling").symlink_to("nowhere")
        os.mkfifo(self.tree / "pipe")
        (self.root / "link").symlink_to("tree")
        for folder in ("tree", "tree/", "./tree", "link", "."):
            with self.subTest(folder=folder):
                self.compare("needle", folder, 0, cwd=self.root)

    def test_big_binary_file(self):
        with open(self.tree / "zeros", "wb") as zeros:
            zeros.truncate(1 << 32)
        self.compare("needle", self.tree, 0)

    def test_late_nul(self):
        (self.tree / "late").write_bytes(b"needle\n" + b"hay\n" * 100000 + b"\0\nneedle\n")
        self.assertIn(b"late:1:needle", self.compare("needle", self.tree, 0).stdout)

    def test_missing_folder(self):
        self.assertIn(b"missing", self.compare("needle", self.root / "missing", 2).stderr)

    def test_full_output(self):
        with open("/dev/full", "wb") as full:
            result = subprocess.run([EXAMPLE, "x", self.tree], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"Cannot write", result.stderr)


unittest.main()
