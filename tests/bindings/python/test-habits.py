# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a Python programmer expects: nothing runs ahead, no exception is lost, times are seconds."""

import asyncio
import contextlib
import datetime
import functools
import gc
import inspect
import itertools
import subprocess
import sys
import time
import typing
import unittest
from pathlib import Path

from common import FIBER, Case, Fixture, Gcogen, Gio, GLib, count, run_until

SERIALS = itertools.count()
FOLDERS = Path(__file__).parent.parent


def failing_cleanup():
    try:
        yield from itertools.count()
    finally:
        raise KeyError


def finish(generator, name, *args, cancellable=None):
    results = []
    getattr(generator, f"{name}_async")(*args, cancellable, lambda _, done: results.append(done))
    run_until(lambda: results)
    return getattr(generator, f"{name}_finish")(results.pop())


class Lockstep(Case):
    # Each passes the elements on, in Python or through C.
    WAYS = [
        lambda source: source, lambda source: source.map(lambda x: x),
        lambda source: source.timeout(99), lambda source: source.merge(),
        lambda source: (batch[0] for batch in source.batches() if len(batch) == 1),
    ]

    def test_a_reused_buffer(self):
        def refill():
            for buffer[0] in b"abcdefg":
                yield buffer

        buffer = bytearray(1)
        for way in self.WAYS:
            self.assertEqual(b"".join(map(bytes, way(Gcogen.from_iterable(refill())))), b"abcdefg")
        for source in (Gcogen.from_iterable(refill(), bytes, 16), refill(),
                       Gcogen.from_thread(refill, bytes)):
            self.assertEqual(Gcogen.lines(source).collect(), ["abcdefg"])

    def test_groupby(self):
        for way in self.WAYS:
            groups = way(Gcogen.from_iterable(itertools.groupby("aabbbcdd")))
            self.assertEqual(["".join(group) for _, group in groups], ["aa", "bbb", "c", "dd"])

    def test_a_shared_iterator(self):
        for way in self.WAYS:
            shared = iter(x for x in range(20))
            self.assertEqual([(x, next(shared)) for x in way(Gcogen.from_iterable(shared))],
                             [(x, x + 1) for x in range(0, 20, 2)])

    def test_a_buffer_runs_ahead_but_holds_nothing_back(self):
        made = []
        numbers = Gcogen.from_iterable(range(99)).tap(made.append).buffer("ring", 8)
        self.assertEqual(next(numbers), 0)
        self.assertLessEqual(len(made), 8)

        made = []
        for number in Gcogen.from_iterable((made.append(x) or x for x in range(20)), max_ahead=8):
            self.assertEqual(made[-1], number)

    def test_a_container_comes_in_batches(self):
        batches = list(Gcogen.from_iterable(range(3000)).map(str).batches(10))
        self.assertEqual(sum(batches, []), list(map(str, range(3000))))
        self.assertEqual(max(map(len, batches)), 10)

    def test_an_exception_after_a_batch_is_not_lost(self):
        for make in (lambda: Gcogen.from_iterable([1, 2, 0]).map(lambda x: 2 // x),
                     lambda: Fixture.count_then_fail(FIBER, 2)):
            generator, seen = make(), []
            with self.assertRaises((ZeroDivisionError, GLib.Error)):
                while batch := generator.next_batch():
                    seen += batch
            self.assertEqual((len(seen), list(generator)), (2, []))


class Exceptions(Case):
    def test_one_in_the_body_of_a_loop(self):
        def produce():
            try:
                yield from range(9)
            finally:
                log.append("cleaned")

        def use(way):
            for _ in way(Gcogen.from_iterable(produce())):
                raise KeyError

        for way in Lockstep.WAYS[:-1]:
            log = []
            self.assertRaises(KeyError, use, way)
            self.assertEqual(log, ["cleaned"])

    def test_one_in_a_python_callback_of_a_dropped_handle(self):
        log = []
        with self.assertRaises(KeyError):
            max(pushed(close=lambda handle: log.append("cleaned")), {}[0])
        self.assertEqual(log, ["cleaned"])

    def test_one_in_a_cleanup_reaches_the_consumer(self):
        for end in (lambda source: list(source.take(2)), Gcogen.Generator.first,
                    lambda source: source.timeout(99).take(2).count(),
                    lambda source: source.zip(range(2)).collect(),
                    lambda source: list(count(1).flat_map(lambda _: source.take(1))),
                    lambda source: finish(source, "first")):
            self.assertRaises(KeyError, end, Gcogen.from_iterable(failing_cleanup()))

    def test_one_in_a_cleanup_has_the_first_as_its_context(self):
        with self.assertRaises(KeyError) as caught:
            list(Gcogen.from_iterable(failing_cleanup()).map(lambda x: 1 / x))
        self.assertIsInstance(caught.exception.__context__, ZeroDivisionError)

    def test_one_that_nobody_can_get_is_reported(self):
        next(Gcogen.from_iterable(failing_cleanup()))
        gc.collect()
        self.assertIsInstance(self.printed.pop(), KeyError)

        for callback in None, lambda source, result: None:
            count(1).foreach_async(lambda x: 1 / x, Gio.Cancellable(), callback)
            run_until(lambda: self.printed)
            self.assertIsInstance(self.printed.pop(), ZeroDivisionError)

    def test_one_in_any_function(self):
        for name, use in USES.items():
            with self.subTest(name), self.assertRaises(ZeroDivisionError):
                use(lambda *_: 1 / 0)
            with self.subTest(name), self.assertRaises((RuntimeError, StopIteration)):
                use(lambda *_: next(iter(())))

    def test_a_chain_that_is_too_deep(self):
        chain = functools.reduce(lambda chain, _: chain.map(abs), range(1500), count(1))
        self.assertRaises(RecursionError, list, chain)

    def test_a_cleanup_runs_as_the_program_ends(self):
        program = """if True:
            from common import Gcogen
            def produce():
                try:
                    yield 1
                finally:
                    print("cleaned")
            kept = Gcogen.from_iterable(produce()).map(str).timeout(9)
            next(kept)"""
        ended = subprocess.run([sys.executable, "-c", program], cwd=sys.path[0], text=True,
                               capture_output=True, timeout=30)
        self.assertEqual((ended.returncode, ended.stdout, ended.stderr), (0, "cleaned\n", ""))

    def test_a_close_from_inside(self):
        generator = count(9).map(lambda number: generator.close() if number == 2 else number)
        with self.assert_io_error(Gio.IOErrorEnum.CLOSED):
            list(generator)
        self.assertEqual(Fixture.get_live_producers(), 0)

    def test_c_cannot_take_a_chain_that_a_loop_holds(self):
        generator = Gcogen.from_iterable(range(9), int)
        loop = iter(generator)
        next(loop)
        with self.assert_io_error(Gio.IOErrorEnum.PENDING):
            list(Fixture.relay(FIBER, generator, None))


def make_policy(function):
    members = {"__module__": __name__, "do_can_push_more": function}
    return type(f"Policy{next(SERIALS)}", (Gcogen.PolicyBuffer,), members)()


def pushed(demand=id, close=id):
    handle = Gcogen.PushHandle()
    handle.set_demand_func(demand)
    handle.set_close_func(close)
    return handle.create_generator()


# Every place that takes a function and does not await it.
USES = {
    **{name: lambda function, name=name: list(getattr(count(2), name)(function)) for name in [
        "map", "parallel_map", "tap", "filter", "take_while", "skip_while", "distinct",
        "group_adjacent", "flat_map", "switch_to_latest"]},
    "scan": lambda function: list(count(2).scan(function, 0)),
    "zip": lambda function: list(count(2).zip("ab", function)),
    "combine_latest": lambda function: list(count(2).combine_latest("ab", function)),
    "catch": lambda function: list(Fixture.count_then_fail(FIBER, 0).catch(function)),
    "retry": lambda function: list(Gcogen.retry(function, 2, 0)),
    "from_thread": lambda function: list(Gcogen.from_thread(function)),
    "prune": lambda function: list(Gcogen.walk(FOLDERS, prune=function)),
    "demand": lambda function: list(pushed(demand=function)),
    "close": lambda function: pushed(close=function).close(),
    "policy": lambda function: list(count(9).buffer(make_policy(function))),
    "fold": lambda function: count(2).fold(function, 0),
    "foreach": lambda function: count(2).foreach(function),
    "awaited fold": lambda function: asyncio.run(count(2).fold_async(function, 0)),
    "awaited foreach": lambda function: asyncio.run(count(2).foreach_async(function)),
    "fold_async": lambda function: finish(count(2), "fold", function, 0),
    "foreach_async": lambda function: finish(count(2), "foreach", function),
}


class AsynchronousFunctions(Case):
    def test_they_are_refused(self):
        async def function(*args):
            return False

        for (name, use), each in itertools.product(USES.items(),
                                                   [function, lambda *args: function()]):
            with self.subTest(name), self.assertRaisesRegex(TypeError, "concurrent_map"):
                use(each)

    def test_a_future_does_not_pass_for_true(self):
        with contextlib.closing(asyncio.new_event_loop()) as loop:
            self.assertRaises(TypeError, list, count(1).filter(lambda _: loop.create_future()))


class Times(Case):
    def test_they_are_seconds(self):
        for seconds in 0.03, datetime.timedelta(milliseconds=30):
            start = time.monotonic()
            with self.assert_io_error(Gio.IOErrorEnum.TIMED_OUT):
                next(Fixture.count_then_stall(FIBER, 0).timeout(seconds))
            self.assertGreaterEqual(Gcogen.interval(seconds).first(), 1)
            self.assertEqual(Gcogen.interval(99).next_timeout(seconds)[0], Gcogen.Status.PENDING)
            self.assertGreaterEqual(time.monotonic() - start, 0.09)
        self.assertGreaterEqual(Gcogen.interval(0.002).timeout(30).first(), 1)
        moved = count(3).run_on()
        moved.set_latency(0.001)
        self.assertEqual(moved.collect(), [0, 1, 2])
        self.assertEqual(Gcogen.range(3).debounce(float("inf")).collect(), [2])

    def test_bad_ones_are_refused(self):
        for seconds, exception in (-1, ValueError), (float("nan"), ValueError), (None, TypeError):
            self.assertRaises(exception, count(1).debounce, seconds)

    def test_a_pull_gives_up_on_a_chain_that_passes_nothing(self):
        nothing = Gcogen.from_iterable(itertools.count()).filter(lambda _: False)
        self.assertEqual(nothing.next_timeout(0.01), (Gcogen.Status.PENDING, None))

    def test_a_timeout_sees_an_asynchronous_iterable_stall(self):
        async def stall():
            yield await asyncio.Event().wait()

        with self.assert_io_error(Gio.IOErrorEnum.TIMED_OUT):
            next(Gcogen.from_iterable(stall()).timeout(0.01))


class Protocols(Case):
    def test_a_generator_is_generic(self):
        self.assertEqual(typing.get_args(Gcogen.Generator[str]), (str,))
        self.assertIs(typing.get_origin(Gcogen.PushHandle[int]), Gcogen.PushHandle)

    def test_an_object_with_both_protocols(self):
        class Both:
            def __iter__(self):
                yield "plain"

            async def __aiter__(self):
                yield "asynchronous"

        made_before = Gcogen.from_iterable(Both())
        self.assertEqual(asyncio.run(made_before.collect_async()), ["asynchronous"])
        self.assertEqual(asyncio.run(count(1).flat_map(lambda _: Both()).collect_async()),
                         ["asynchronous"])
        self.assertEqual(Gcogen.from_iterable(Both()).collect(), ["plain"])

    def test_everything_has_a_docstring(self):
        override = sys.modules["gi.overrides.Gcogen"]
        things = [getattr(override, name) for name in override.__all__]
        things += [getattr(kind, name) for kind in things if inspect.isclass(kind)
                   for base in kind.__mro__ if base.__module__.startswith(override.__name__)
                   for name in vars(base) if not name.startswith("_")]
        self.assertGreater(len(things), 80)
        self.assertEqual([thing for thing in things if not thing.__doc__], [])

    def test_push(self):
        handle, token = Gcogen.PushHandle(), object()
        generator = handle.create_generator()
        self.assertTrue(all(map(handle.push, [1, "a", None, token])))
        handle.fail(failure := KeyError())
        self.assertEqual(list(itertools.islice(generator, 4)), [1, "a", None, token])
        with self.assertRaises(KeyError) as caught:
            next(generator)
        self.assertIs(caught.exception, failure)
        self.assertFalse(handle.push(2))

    def test_push_with_a_type_and_a_buffer(self):
        handle = Gcogen.PushHandle.new(int, "latest")
        generator = handle.create_generator()
        self.assertRaises(TypeError, handle.push, "a")
        for number in range(5):
            handle.push(number)
        handle.end()
        self.assertEqual(generator.collect(), [4])

    def test_foreach_async_stops_and_loses_nothing(self):
        seen, cancellable = [], Gio.Cancellable()
        generator = Fixture.count_then_stall(FIBER, 6)
        self.assertTrue(finish(generator, "foreach", lambda x: seen.append(x) or x < 2))
        self.assertEqual(seen, [0, 1, 2])

        def visit(number):
            seen.append(number)
            if number == 5:
                GLib.timeout_add(2, cancellable.cancel)

        with self.assert_io_error(Gio.IOErrorEnum.CANCELLED):
            finish(generator, "foreach", visit, cancellable=cancellable)
        self.assertEqual(seen, list(range(6)))


unittest.main(argv=sys.argv[:1])
