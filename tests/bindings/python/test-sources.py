# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files, commands and folders, given as Python gives them."""

import gzip
import io
import itertools
import os
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from common import Case, Gcogen, Gio, GLib, in_loop

TEXT = "é\r\n\nend"
LINES = ["é", "", "end"]


class InFolder(Case):
    def setUp(self):
        super().setUp()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.text = self.folder / "text"
        self.text.write_bytes(TEXT.encode())

    def start_cat(self, **options):
        return self.enterContext(subprocess.Popen(["cat"], stdin=subprocess.PIPE,
                                                  stdout=subprocess.PIPE, **options))


class Reading(InFolder):
    def test_file_objects_and_iterables(self):
        async def produce():
            yield TEXT.encode()

        (self.folder / "gz").write_bytes(gzip.compress(TEXT.encode()))
        (self.folder / "latin").write_bytes(TEXT.encode("latin-1"))
        files = [self.text.open("rb"), self.text.open("rb", buffering=0), self.text.open(),
                 io.BytesIO(TEXT.encode()), io.StringIO(TEXT), gzip.open(self.folder / "gz"),
                 open(self.folder / "latin", encoding="latin-1")]
        for source in (*files, [b"\xc3", bytearray(b"\xa9\r\n"), memoryview(b"\nend")], list(TEXT),
                       bytearray(TEXT.encode()), produce()):
            self.assertEqual(list(Gcogen.lines(source)), LINES)
        for file in files:
            self.assertFalse(file.closed)
            file.close()
        self.assertRaises(TypeError, list, Gcogen.lines([1]))

    def test_a_file_goes_on_where_it_was(self):
        for mode in "r", "rb":
            with self.text.open(mode) as file:
                file.readline()
                self.assertEqual(list(Gcogen.lines(file)), LINES[1:])

    def test_a_dialogue_over_a_pipe(self):
        for text, has_been_read in itertools.product([False, True], repeat=2):
            cat = self.start_cat(text=text)
            os.write(cat.stdin.fileno(), b"-1\n0\n" if has_been_read else b"0\n")
            if has_been_read:
                cat.stdout.readline()
            answers = Gcogen.lines(cat.stdout).map(int)
            for number in range(5):
                self.assertEqual(next(answers), number)
                self.assertEqual(answers.next_timeout(0.001).status, Gcogen.Status.PENDING)
                os.write(cat.stdin.fileno(), b"%d\n" % (number + 1))
            cat.stdin.close()
            self.assertEqual((list(answers), cat.stdout.closed), ([5], True))

    def test_a_close_does_not_wait_for_a_silent_pipe(self):
        for n_pulls in 0, 2:
            cat = self.start_cat()
            with Gcogen.lines(cat.stdout) as lines:
                for _ in range(n_pulls):
                    self.assertEqual(lines.next_timeout(0.005).status, Gcogen.Status.PENDING)
            self.assertTrue(cat.stdout.closed)

    @in_loop
    async def test_a_socket_does_not_stop_the_event_loop(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            lines = Gcogen.lines(ours.makefile("rb"))
            with self.assert_io_error(Gio.IOErrorEnum.TIMED_OUT):
                await lines.timeout(0.01).first_async()

    def test_invalid_text(self):
        self.text.write_bytes(b"caf\xe9\nnext")
        self.assertEqual(list(Gcogen.lines(self.text, errors="replace")), ["caf\ufffd", "next"])
        self.assertRaisesRegex(GLib.Error, "errors", list, Gcogen.lines(self.text))
        self.assertRaises(ValueError, Gcogen.lines, self.text, errors="ignore")

    def test_split(self):
        self.assertEqual(list(Gcogen.split([b"a\0b\n\0", b"c"], b"\0")), [b"a", b"b\n", b"c"])
        self.assertEqual(list(Gcogen.split(self.text, "\r\n")), ["é".encode(), b"\nend"])
        self.assertRaises(ValueError, Gcogen.split, self.text, b"")
        self.assertRaises(TypeError, Gcogen.split, self.text, 0)

    def test_follow(self):
        with (Gcogen.lines(Gcogen.follow(self.text)) as whole,
              Gcogen.lines(Gcogen.follow(self.text, from_end=True)) as news):
            with self.text.open("a") as file:
                file.write("ing\n")
            self.assertEqual(list(itertools.islice(whole, 3)), ["é", "", "ending"])
            self.assertEqual(next(news), "ing")

    def test_a_path_leads_where_open_goes(self):
        (self.folder / "real/inner").mkdir(parents=True)
        (self.folder / "link").symlink_to("real/inner")
        (self.folder / "real/text").write_text("right\n")
        above = f"{self.folder}/link/.."
        for path in f"{above}/text", Path(above, "text"), os.fsencode(f"{above}/text"):
            self.assertEqual(list(Gcogen.lines(path)), ["right"])
            self.assertEqual(Gcogen.lines(Gcogen.follow(path)).first(), "right")
        for entries in Gcogen.walk(above, max_depth=1), Gcogen.watch(above).take(2):
            self.assertCountEqual(entries.map(Gcogen.Entry.get_name), os.listdir(above))

    def test_splice(self):
        cat = Gio.Subprocess.new(["dd", f"of={self.text}", "status=none"],
                                 Gio.SubprocessFlags.STDIN_PIPE)
        pieces = ["é", b"\xff", GLib.Bytes.new(bytes(300_000))]
        self.assertEqual(Gcogen.from_iterable(pieces).splice(cat.get_stdin_pipe(), "|"), 300_006)
        cat.get_stdin_pipe().close()
        cat.wait()
        self.assertEqual(self.text.read_bytes(), b"\xc3\xa9|\xff|" + bytes(300_000) + b"|")
        self.assertRaises(TypeError, Gcogen.range(1).splice, Gio.MemoryOutputStream.new_resizable())


class Commands(InFolder):
    def test_output(self):
        self.assertEqual(list(Gcogen.lines(Gcogen.spawn(["cat", self.text]))), LINES)
        script = Gcogen.spawn(["/bin/sh", "-c", 'echo "$A" *'], cwd=self.folder, env={"A": "1"})
        self.assertEqual(list(Gcogen.lines(script)), ["1 text"])
        self.assertRaises(TypeError, Gcogen.spawn, "ls -l")
        self.assertRaises(ValueError, Gcogen.spawn, [])

    def test_a_failing_exit(self):
        command = ["sh", "-c", "echo out; echo oh no >&2; exit 3"]
        self.assertRaisesRegex(GLib.Error, "oh no", list, Gcogen.spawn(command))
        lines = Gcogen.spawn(command, both_streams=True, ok_codes={3})
        self.assertCountEqual([(line.get_is_stderr(), line.get_text()) for line in lines],
                              [(False, "out"), (True, "oh no")])


class Folders(InFolder):
    def test_walk_options(self):
        (self.folder / "inner").mkdir()
        self.text.rename(self.folder / "inner/text")
        for options, expected in [
            ({}, ["inner", "inner/text"]), ({"same_file_system": True}, ["inner", "inner/text"]),
            ({"contents_first": True, "include_root": True}, ["inner/text", "inner", ""]),
        ]:
            self.assertEqual([entry.get_relative_path()
                              for entry in Gcogen.walk(self.folder, **options)], expected)

    def test_entries_outlive_the_walk(self):
        for number in range(600):
            (self.folder / str(number)).mkdir()
        entries = Gcogen.walk(self.folder, attributes="standard::size").collect()
        self.assertEqual(len(entries), 601)
        for entry in entries:
            self.assertEqual(entry.get_file_type() == Gio.FileType.DIRECTORY, os.path.isdir(entry))
            self.assertEqual((entry.get_depth(), entry.get_info().get_size()),
                             (1, os.path.getsize(entry)))

    def test_watch(self):
        with Gcogen.watch(self.folder).map(lambda e: (e.get_name(), e.get_change())) as changes:
            self.assertEqual(next(changes), ("text", Gcogen.Change.NONE))
            self.text.unlink()
            self.assertEqual(next(changes), ("text", Gcogen.Change.DELETED))

    def test_from_property(self):
        action = Gio.SimpleAction(name="action")
        with Gcogen.from_property(action, "enabled") as values:
            action.set_enabled(False)
            self.assertEqual([next(values), next(values)], [True, False])


unittest.main(argv=sys.argv[:1])
