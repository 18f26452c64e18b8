# SPDX-License-Identifier: LGPL-2.1-or-later
"""The pages example shows every row once, and loads at most a page more than it has shown."""

import contextlib
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXAMPLE = os.path.abspath(sys.argv.pop(1))
NUMBERS = "WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s) "


def numbers(count):
    return [str(n + 1) for n in range(count)]


class Pages(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name) / "odd %n ?.db"
        self.path.touch()

    def show(self, query, keys="", failure=None):
        done = subprocess.run(
            [EXAMPLE, self.path, query], input=keys, capture_output=True, encoding="utf-8",
            env={**os.environ, "LC_ALL": "C.UTF-8"}, timeout=50,
        )
        expected = (1, f"pages: SQLite: {failure}\n") if failure else (0, "")
        self.assertEqual((done.returncode, done.stderr), expected)
        rows = []
        for line in done.stdout.splitlines():
            if prompt := re.fullmatch(r"-- (\d+) shown, (\d+) loaded --", line):
                self.assertEqual(int(prompt[1]), len(rows))
                self.assertIn(int(prompt[2]) - len(rows), range(1, 21))
            else:
                rows.append(line)
        return rows

    def test_a_table(self):
        with contextlib.closing(sqlite3.connect(self.path)) as database, database:
            database.execute("CREATE TABLE t (a, b)")
            database.executemany(
                "INSERT INTO t VALUES (?, ?)", [(1, "café %s"), (None, ""), (2.5, b"\xff")]
            )
        self.assertEqual(self.show("SELECT * FROM t"), ["1\tcafé %s", "NULL\t", "2.5\t\ufffd"])

    def test_ends_around_a_page(self):
        for count in (0, 1, 19, 20, 21, 40, 1500):
            query = f"{NUMBERS} SELECT n FROM s LIMIT {count}"
            self.assertEqual(self.show(query, "\n" * 100), numbers(count))

    def test_quits_an_endless_query(self):
        for keys, count in (("", 20), ("\r\n\nq\n\n", 60)):
            self.assertEqual(self.show(NUMBERS + "SELECT n FROM s", keys), numbers(count))

    def test_quits_while_a_row_never_comes(self):
        self.assertEqual(self.show(NUMBERS + "SELECT n FROM s WHERE n < 25"), numbers(20))

    def test_an_error_comes_after_the_rows(self):
        query = NUMBERS + "SELECT iif (n > 30, abs (-9223372036854775807 - n / n), n) FROM s"
        self.assertEqual(self.show(query, "\n", "integer overflow"), numbers(30))

    def test_bad_input(self):
        self.assertEqual(self.show(""), [])
        self.assertEqual(self.show("SELECT * FROM t", failure="no such table: t"), [])
        self.path.unlink()
        self.assertEqual(self.show("SELECT 1", failure="unable to open database file"), [])


unittest.main()
