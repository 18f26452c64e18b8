# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs one recipe as a user does. The arguments are its program, and its class in this file."""

import http.server
import itertools
import os
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

PROGRAM = os.path.abspath(sys.argv.pop(1))


def shell(script):
    return subprocess.run(["sh", "-ec", script], check=True, stdout=subprocess.PIPE).stdout


class Recipe(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, "/")
        os.chdir(folder.name)
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            del os.environ[name]
        os.environ.update(
            LC_ALL="C.UTF-8", GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1",
            GIT_CEILING_DIRECTORIES=os.path.dirname(os.getcwd()), GIO_USE_PROXY_RESOLVER="dummy",
        )

    def run_program(self, *arguments, failure=None):
        """Gives the output. With `failure`, the program must fail with such a message."""
        result = subprocess.run([PROGRAM, *arguments], capture_output=True, timeout=50)
        self.assertRegex(result.stderr.decode(), failure or r"\A\Z")
        self.assertEqual(result.returncode, 1 if failure else 0)
        return result.stdout.decode(errors="surrogateescape")

    def start(self, *arguments):
        child = subprocess.Popen(
            [PROGRAM, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
        )
        self.addCleanup(child.__exit__, None, None, None)
        self.addCleanup(child.kill)
        return child

    def commit(self, *messages):
        shell("git init -q")
        for message in messages:
            subprocess.run(
                ["git", "-c", "user.name=Zoë", "-c", "user.email=zoe@example.org", "commit", "-q",
                 "--allow-empty", "-m", message], check=True,
            )


class BuildLog(Recipe):
    def test_the_failure_follows_both_streams(self):
        script = r"seq 30000; printf 'caf\351\r\nno end' >&2; echo last; exit 2"
        lines = self.run_program("sh", "-c", script, failure="sh: .*code 2").splitlines()
        self.assertEqual([line for line in lines if line[0] == "!"], ["! caf\ufffd", "! no end"])
        self.assertEqual(
            [line[2:] for line in lines if line[0] == " "], [*map(str, range(1, 30001)), "last"]
        )


class GitLog(Recipe):
    def test_messages_of_several_lines(self):
        messages = [f"Subject {n}\n\nA body\nof two lines" for n in range(22)]
        self.commit(*messages)
        self.assertEqual(
            self.run_program("."), "".join(f"== Zoë\n{text}\n" for text in messages[:1:-1])
        )

    def test_the_error_says_what_git_has(self):
        self.run_program(".", failure="git: .*128: fatal: not a git repository")


class Providers(Recipe):
    def setUp(self):
        super().setUp()
        shell("seq -f 'needle %g' 2000 > hay; touch needle")
        self.hits = [os.path.abspath("needle"), *(f"hay:needle {n}" for n in range(1, 2001))]

    def test_one_that_fails_takes_no_hits_away(self):
        output = self.run_program("needle", ".", failure="not a git repository")
        self.assertCountEqual(output.splitlines(), self.hits)

    def test_all_succeed(self):
        self.commit("Add a needle", "Add hay")
        output = self.run_program("needle", ".")
        self.assertCountEqual(output.splitlines(), [*self.hits, "Add a needle"])
        self.assertEqual(self.run_program("nothing", "."), "")


class EventHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path == "/missing" else 200)
        self.end_headers()
        try:
            if self.path == "/pieces":
                for byte in ": hi\n\ndata: é\r\ndata:b\r\n\r\nid: 1\ndata: c\n\ndata: d".encode():
                    self.wfile.write(bytes([byte]))
            elif self.path == "/endless":
                for n in itertools.count():
                    self.wfile.write(b"data: %d\n\n" % n)
        except ConnectionError:
            pass

    def log_message(self, *arguments):
        pass


class Events(Recipe):
    def fetch(self, path, **options):
        with http.server.HTTPServer(("127.0.0.1", 0), EventHandler) as server:
            threading.Thread(target=server.handle_request, daemon=True).start()
            return self.run_program(f"http://127.0.0.1:{server.server_port}/{path}", **options)

    def test_events_in_pieces(self):
        self.assertEqual(self.fetch("pieces"), "<é\nb>\n<c>\n")

    def test_leaves_an_endless_stream(self):
        self.assertEqual(self.fetch("endless"), "".join(f"<{n}>\n" for n in range(100)))

    def test_refusal(self):
        self.fetch("missing", failure="404")


class DiskUsage(Recipe):
    def test_agrees_with_du(self):
        shell(r"""
            mkdir -p a/b/c a/empty d "$(printf 'odd\351')"
            seq 100000 > a/b/c/large; ln a/b/c/large a/b/c/twin; ln -s ../a d/link
            truncate -s 1G d/sparse; seq 3000 | tee top a/file > a/b/file
        """)
        expected = shell('du -x -B1 "$(pwd -P)"').decode(errors="surrogateescape").splitlines()
        self.assertEqual(len(expected), 7)
        self.assertCountEqual(self.run_program(os.getcwd()).splitlines(), expected)


class LiveFolder(Recipe):
    def test_stays_current(self):
        shell("mkdir folder; touch folder/file10 folder/file9")
        child = self.start("folder")
        for change, names in (
            (":", "file9/file10/"),
            ("touch folder/a; mv folder/file9 folder/file11", "a/file10/file11/"),
            ("rm folder/file10", "a/file11/"),
        ):
            shell(change)
            self.assertIn(names + "\n", child.stdout)
        shell("rm -r folder")
        self.assertIn("folder", child.stderr.read())
        self.assertEqual(child.wait(), 1)


class Follow(Recipe):
    def test_follows_a_log(self):
        Path("log").write_bytes(b"one\r\ntw")
        child = self.start("log")
        for change, line in (
            (":", "one"),
            (r"printf 'o\351\n' >> log", "two\ufffd"),
            ("mv log old; echo three > log", "three"),
            ("echo four > log", "four"),
        ):
            shell(change)
            self.assertEqual(child.stdout.readline(), line + "\n")

    def test_a_folder_is_an_error(self):
        self.run_program(".", failure="Is a directory")


unittest.main()
