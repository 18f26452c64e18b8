# SPDX-License-Identifier: LGPL-2.1-or-later
"""Producers and callbacks in Python, chains, and the sources."""

import ctypes
import datetime
import gc
import itertools
import operator
import os
import tempfile
import threading
import unittest
from pathlib import Path

from common import FIBER, Case, Fixture, Gcogen, Gio, GLib, GObject, count, run_until


def then_raise(n, exception):
    yield from range(n)
    raise exception


class Producers(Case):
    def test_any_object_comes_back_as_it_was(self):
        same = [object(), (1, 2), [], {"a": 1}, b"\0", Fixture.Item.new(1), len,
                Gio.FileType.REGULAR, ValueError(), GLib.Variant("i", 1), None, True]
        equal = [0, -2**31 - 1, 2**63, 10**40, 0.1, "", "é", "a\0b", "\udcff"]
        for elements in same + equal, [1, 2, True], [1, 2.0, 3], [1, 2, 2**64]:
            for generator in (Gcogen.from_iterable(elements),
                              Gcogen.range(len(elements)).map(elements.__getitem__)):
                got = list(generator)
                self.assertEqual([(type(x), x) for x in got], [(type(x), x) for x in elements])
        self.assertTrue(all(map(operator.is_, Gcogen.from_iterable(same), same)))

    def test_c_sees_a_whole_number_as_one_type_however_it_is_batched(self):
        elements = [*range(9), "a", *range(9)]
        pull = ctypes.CDLL("libgcogen-1.so").gcogen_generator_next
        for generator in (Gcogen.from_iterable(elements),
                          Gcogen.range(len(elements)).map(elements.__getitem__)):
            for element in elements:
                value = ctypes.POINTER(ctypes.c_size_t)()
                pull(ctypes.c_void_p(hash(generator)), ctypes.byref(value), None, None)
                expected = GObject.TYPE_STRING if element == "a" else GObject.TYPE_INT64
                self.assertEqual(value[0], hash(expected))

    def test_typed_elements(self):
        for element_type, gtype, elements in [
            (int, GObject.TYPE_INT64, [1, 2**40]), (GObject.TYPE_UINT64, None, [2**63, 1]),
            (str, GObject.TYPE_STRING, ["a", None]), (float, GObject.TYPE_DOUBLE, [0.5, 1]),
            (Gio.FileType, Gio.FileType.__gtype__, [Gio.FileType.REGULAR]),
        ]:
            generator = Gcogen.from_iterable(elements, element_type)
            self.assertEqual(generator.get_element_type(), gtype or element_type)
            self.assertEqual(list(generator), elements)
        self.assertEqual(Gcogen.from_iterable([b"a\0"], bytes).first().get_data(), b"a\0")

    def test_an_element_that_does_not_fit_comes_after_the_others(self):
        for element_type, good, bad in (GObject.TYPE_INT, 1, 2**40), (str, "a", "\0"), (int, 1, []):
            seen = []
            with self.assertRaises((OverflowError, TypeError, ValueError)):
                seen.extend(Gcogen.from_iterable([good] * 5 + [bad, good], element_type))
            self.assertEqual(seen, [good] * 5)

    def test_lazy_and_closed_every_way(self):
        def produce():
            log.append("started")
            try:
                yield from itertools.count()
            finally:
                log.append("finally")

        for end in Gcogen.Generator.close, lambda generator: generator.take(1).collect(), id:
            log = []
            generator = Gcogen.from_iterable(produce()).map(str)
            self.assertEqual(log, [])
            self.assertEqual(next(generator), "0")
            end(generator)
            self.assertEqual(len(log), 1 if end is id else 2)
            del generator
            self.assertEqual(log, ["started", "finally"])

    def test_close_raises_what_finally_raises(self):
        def produce():
            try:
                yield 1
            finally:
                raise KeyError

        with self.assertRaises(KeyError), Gcogen.from_iterable(produce()).map(str) as generator:
            next(generator)

    def test_lockstep(self):
        made = []
        generator = Gcogen.from_iterable((made.append(n) or n for n in range(50)))
        for number in generator:
            self.assertEqual(made[-1], number)

    def test_an_exception_comes_as_itself_after_the_elements(self):
        def fail_at_five(number):
            if number == 5:
                raise exception
            return number

        for exception in KeyError("lost"), SystemExit(3), GLib.Error("lost", "domain", 1):
            for generator in (
                Gcogen.from_iterable(then_raise(5, exception)), count(9).map(fail_at_five),
                count(9).filter(lambda n: fail_at_five(n) >= 0),
                count(9).parallel_map(fail_at_five),
                Fixture.relay(FIBER, count(9).map(fail_at_five, GObject.TYPE_INT), None),
            ):
                seen = []
                with self.assertRaises(type(exception)) as caught:
                    seen.extend(generator)
                self.assertIs(caught.exception, exception)
                self.assertEqual(seen, [0, 1, 2, 3, 4])

    def test_stop_iteration_in_a_callback_is_no_end(self):
        self.assertRaises(RuntimeError, list, count(3).map(lambda number: next(iter([]))))

    def test_c_sees_an_exception_as_an_error(self):
        model = Gcogen.ListModel(generator=Gcogen.from_iterable(then_raise(2, KeyError("lost"))))
        run_until(lambda: model.get_error() is not None)
        self.assertEqual([item.get_value() for item in model], [0, 1])
        self.assertEqual(model.get_error().message, "KeyError: 'lost'")

    def test_pulling_from_itself_is_an_error(self):
        def produce():
            yield next(generator)

        generator = Gcogen.from_iterable(produce())
        with self.assert_io_error(Gio.IOErrorEnum.PENDING):
            list(generator)

    def test_interleaved_pipelines_call_back_on_the_threads_own_stack(self):
        def note(number):
            places.add((threading.get_ident(), Fixture.is_on_main_stack()))
            if number % 40 == 0:
                gc.collect()
            return number

        def pipeline(kind):
            source = count(300, kind=kind, capacity=4).map(note, GObject.TYPE_INT)
            return Fixture.relay(FIBER, source, None).filter(lambda n: note(n) >= 0)

        for kind in FIBER, Fixture.Kind.THREAD:
            places = set()
            pairs = list(zip(pipeline(kind), pipeline(kind)))
            self.assertEqual(pairs, [(n, n) for n in range(300)])
            self.assertEqual(places, {(threading.get_ident(), True)})


class Chains(Case):
    def test_operators(self):
        numbers, hour = Gcogen.range, datetime.timedelta(hours=1)
        for generator, expected in [
            (numbers(10**9).map(lambda n: n * n).filter(lambda n: n % 2).take(3), [1, 9, 25]),
            (numbers(9, 0, -2).skip(1).take_while(lambda n: n > 1), [7, 5, 3]),
            (numbers(2).concat(numbers(1), "ab"), [0, 1, 0, "a", "b"]),
            (numbers(3).zip("ab"), [(0, "a"), (1, "b")]),
            (numbers(3).zip(numbers(3), operator.mul, int), [0, 1, 4]),
            (numbers(4).flat_map(lambda n: [None, "x", numbers(n), [n]][n]), ["x", 0, 1, 3]),
            (numbers(1).switch_to_latest(lambda n: numbers(2), int), [0, 1]),
            (numbers(5).chunk(2), [[0, 1], [2, 3], [4]]),
            (numbers(3).chunk_timed(2, hour, hour), [[0, 1], [2]]),
            (numbers(3).buffer("array", 2).timeout(hour), [0, 1, 2]),
            (numbers(3).debounce(hour), [2]),
            (numbers(1).throttle(hour), [0]),
            (numbers(300).parallel_map(str, max_jobs=2), [str(n) for n in range(300)]),
            (Gcogen.from_iterable("abc").map(str.upper).run_on("thread-pool"), ["A", "B", "C"]),
            (Gcogen.from_strv(["a", "b"]).map(str.upper), ["A", "B"]),
        ]:
            self.assertEqual(list(generator), expected)
        self.assertCountEqual(numbers(2).merge([5], numbers(3, 5)), [0, 1, 3, 4, 5])

    def test_functions_answer_for_many_elements_as_for_one(self):
        results = [
            *range(9), 2**70, *[0.5] * 5, *"abcde", "\0", "\udcff", *[True] * 4, None, (1,), [2],
            {3: 4}, b"5", -2**63,
        ] * 20
        mapped = Gcogen.range(len(results)).map(results.__getitem__).collect()
        self.assertEqual(list(map(repr, mapped)), list(map(repr, results)))
        self.assertEqual(Gcogen.range(600).zip(Gcogen.range(5, 999)).collect(),
                         list(zip(range(600), range(5, 999))))

        def refill(number):
            reused[:] = b"%d" % number
            return reused

        reused = bytearray()
        self.assertEqual([one.get_data() for one in Gcogen.range(50).map(refill, bytes)],
                         [b"%d" % number for number in range(50)])

        seen = []
        taken = Gcogen.range(999).take_while(lambda number: seen.append(number) or number < 40)
        self.assertEqual((taken.collect(), seen), (list(range(40)), list(range(41))))

    def test_a_failure_among_many_elements_comes_in_its_place(self):
        for function, failure in ((lambda n: 1 // (40 - n), ZeroDivisionError),
                                  (lambda n: n if n != 40 else next(iter(())), RuntimeError),
                                  (lambda n: n if n != 40 else 2**40, OverflowError)):
            seen = []
            with self.assertRaises(failure):
                seen.extend(Gcogen.range(99).map(function, GObject.TYPE_INT))
            self.assertEqual(len(seen), 40)

    def test_a_function_does_not_run_ahead(self):
        seen = []
        self.assertEqual(Gcogen.range(200).map(seen.append).take(3).count(), 3)
        self.assertEqual(seen, [0, 1, 2])

    def test_endings(self):
        self.assertEqual(count(3).collect(), [0, 1, 2])
        self.assertEqual(count(3000).count(), 3000)
        self.assertEqual(count(4).fold(operator.add, 10), 16)
        self.assertEqual((count(4).skip(2).first(), count(0).first()), (2, None))
        stream = Gio.MemoryOutputStream.new_resizable()
        self.assertEqual(count(2).map(str, str).splice(stream, "\n"), 4)
        stream.close()
        self.assertEqual(stream.steal_as_bytes().get_data(), b"0\n1\n")

    def test_bad_arguments_raise(self):
        for exception, call in [
            (TypeError, lambda: count(1).map(None)), (TypeError, lambda: count(1).filter(1)),
            (TypeError, lambda: count(1).timeout("1")), (ValueError, lambda: count(1).chunk(0)),
            (TypeError, lambda: count(1).map(str, GObject.TYPE_NONE)),
            (TypeError, lambda: Gcogen.from_iterable(3)), (TypeError, lambda: Gcogen.lines(3)),
            (ValueError, lambda: Gcogen.range(0, 1, 0)), (ValueError, lambda: count(1).take(-1)),
        ]:
            self.assertRaises(exception, call)

    def test_a_list_model_takes_a_chain(self):
        model = Gcogen.ListModel(generator=count(100).map(Fixture.Item.new, Fixture.Item).take(3))
        run_until(model.get_done)
        self.assertEqual([item.get_number() for item in model], [0, 1, 2])


class Sources(Case):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.text = self.folder / "text"
        self.text.write_bytes("\ufeffé\r\n\nend".encode())
        (self.folder / "inner").mkdir()
        (self.folder / "inner" / os.fsdecode(b"\xff")).touch()

    def test_lines(self):
        file = Gio.File.new_for_path(str(self.text))
        cat = Gio.Subprocess.new(["cat", str(self.text)], Gio.SubprocessFlags.STDOUT_PIPE)
        pieces = Gcogen.from_iterable(bytes([byte]) for byte in self.text.read_bytes())
        for source in (self.text, str(self.text), bytes(self.text), file, file.read(), cat, pieces,
                       Gcogen.blocks(self.text, 2)):
            self.assertEqual(list(Gcogen.lines(source)), ["é", "", "end"])
        self.assertEqual(list(Gcogen.lines(self.text, "latin1"))[0], "ï»¿Ã©")
        self.assertEqual(list(Gcogen.byte_lines(self.text).skip(1)), [b"", b"end"])
        self.assertEqual(b"".join(block.get_data() for block in Gcogen.blocks(self.text, 2)),
                         self.text.read_bytes())
        with self.assert_io_error(Gio.IOErrorEnum.NOT_FOUND):
            list(Gcogen.lines(self.folder / "missing"))

    def test_a_pull_can_give_up(self):
        hour = datetime.timedelta(hours=1)
        self.assertEqual(Gcogen.interval(hour).next_timeout(0.001)[0], Gcogen.Status.PENDING)
        self.assertEqual(tuple(Gcogen.lines(self.text).next_timeout(hour)),
                         (Gcogen.Status.READY, "é"))

    def test_walk(self):
        self.assertCountEqual(map(Path, list(Gcogen.walk(self.folder))), self.folder.rglob("*"))
        for options in {"max_depth": 1}, {"prune": lambda folder: folder.get_name() == "inner"}:
            names = Gcogen.walk(self.folder, **options).map(Gcogen.Entry.get_name)
            self.assertCountEqual(names, ["text", "inner"])
        self.assertRaises(ZeroDivisionError, list, Gcogen.walk(self.folder, prune=lambda f: 1 / 0))


unittest.main()
