# SPDX-License-Identifier: LGPL-2.1-or-later
"""from_thread(), run_on() and parallel_map(): Python's threads as its programs know them."""

import asyncio
import concurrent.futures
import contextvars
import decimal
import functools
import itertools
import queue
import sqlite3
import subprocess
import sys
import threading
import unittest
import weakref

from common import FIBER, Case, Fixture, Gcogen, Gio, count, in_loop, run_until

PATIENCE = 30

# The ways to run a generator function on another thread.
ELSEWHERE = {
    "from_thread": Gcogen.from_thread,
    "run_on": lambda function: Gcogen.from_iterable(function()).run_on(),
    "run_on after C": lambda function: Gcogen.from_iterable(function()).timeout(99).run_on(
        Gcogen.Scheduler.new("thread-pool"), "ring"),
}

user = contextvars.ContextVar("user", default="unset")


class Elsewhere(Case):
    def test_thread_state_lasts(self):
        def rows():
            local.connection = "open"
            token = user.set(user.get() + " twice")
            try:
                with decimal.localcontext(prec=3):
                    for _ in range(999):
                        yield local.connection, decimal.getcontext().prec, user.get()
            finally:
                user.reset(token)

        local = threading.local()
        self.addCleanup(user.reset, user.set("set"))
        for name, make in ELSEWHERE.items():
            with self.subTest(name), make(rows) as generator:
                self.assertEqual(list(itertools.islice(generator, 3)),
                                 [("open", 3, "set twice")] * 3)
        self.assertEqual(user.get(), "set")

    def test_a_blocking_pull_fails_if_the_thread_needs_its_main_loop(self):
        def pull_async(generator):
            results = []
            generator.next_async(None, lambda _, result: results.append(result))
            run_until(lambda: results)
            return generator.next_finish(results[0])[1]

        for name, make in ELSEWHERE.items():
            with self.subTest(name):
                bound = count(3, capacity=0)
                self.assertEqual(pull_async(bound), 0)
                generator = make(lambda: (number for number in bound))
                with self.assert_io_error(Gio.IOErrorEnum.WOULD_BLOCK):
                    next(generator)
                closed = []
                generator.close_async(None, lambda _, result: closed.append(result))
                run_until(lambda: closed)

    def test_thread_state_ends_with_the_thread(self):
        def keep():
            local.event = event = threading.Event()
            weakref.finalize(event, has_ended.set)
            yield 1

        for name, make in ELSEWHERE.items():
            local, has_ended = threading.local(), threading.Event()
            self.assertEqual(make(keep).collect(), [1])
            self.assertTrue(has_ended.wait(PATIENCE), name)

    def test_the_cleanup_runs_on_the_same_thread(self):
        def rows():
            connection = sqlite3.connect(":memory:")
            try:
                while True:
                    yield from connection.execute("select 1")
            finally:
                connection.close()
                closed.append(threading.get_ident())

        for name, make in ELSEWHERE.items():
            closed = []
            with self.subTest(name):
                with make(rows) as generator:
                    self.assertEqual(next(generator), (1,))
                self.assertEqual(len(closed), 1)
                self.assertNotEqual(closed, [threading.get_ident()])

    def test_each_element_is_handed_over_as_it_is_yielded(self):
        def ask():
            for question in range(0, 60, 3):
                yield from range(question, question + 3)
                answers.get(timeout=PATIENCE)

        for name, make in ELSEWHERE.items():
            answers, seen = queue.Queue(), []
            for number in make(ask):
                seen.append(number)
                if number % 3 == 2:
                    answers.put(None)
            self.assertEqual(seen, list(range(60)), name)

    def test_an_exception_comes_after_the_elements(self):
        def fail():
            yield from range(3000)
            raise failure

        for make in ELSEWHERE.values():
            failure, seen = KeyError(), []
            with self.assertRaises(KeyError) as caught:
                seen.extend(make(fail))
            self.assertEqual((caught.exception, seen), (failure, list(range(3000))))

    def test_parallel_map_has_as_many_jobs_as_it_is_told(self):
        for scheduler in None, "thread-pool":
            barrier = threading.Barrier(16, timeout=PATIENCE)
            places = count(16).parallel_map(lambda _: barrier.wait(), scheduler, 16)
            self.assertCountEqual(places, range(16))

    def test_parallel_map_sees_context_variables_and_keeps_thread_state(self):
        def visit(_):
            local.visits = getattr(local, "visits", 0) + 1
            return user.get(), local.visits

        local = threading.local()
        self.addCleanup(user.reset, user.set("set"))
        self.assertEqual(count(5).parallel_map(visit, max_jobs=1).collect(),
                         [("set", n + 1) for n in range(5)])


class FromThread(Case):
    def test_what_it_takes(self):
        for source in ("ab", iter("ab"), lambda: "ab", lambda text="ab": text,
                       functools.partial(list, "ab"), lambda cancellable: "ab",
                       lambda cancellable=None: "ab" if cancellable else ""):
            self.assertEqual(Gcogen.from_thread(source).collect(), ["a", "b"])

        async def produce():
            yield 1

        for source in 3, produce:
            self.assertRaises(TypeError, Gcogen.from_thread, source)

    def test_it_is_lazy_and_holds_the_producer_back(self):
        def produce():
            for number in itertools.count():
                made.append(number)
                yield number

        made = []
        with Gcogen.from_thread(produce, max_ahead=8) as generator:
            self.assertEqual(made, [])
            for number in itertools.islice(generator, 3000):
                self.assertLessEqual(len(made), number + 1 + 8)

    def test_a_close_cancels_a_wait(self):
        def produce(cancellable):
            try:
                log.append("started")
                yield Gcogen.interval(999).next(cancellable)
            finally:
                log.append("cleaned")

        log = []
        with Gcogen.from_thread(lambda cancellable: [next(produce(cancellable))]) as generator:
            while not log:
                self.assertEqual(generator.next_timeout(0.01).status, Gcogen.Status.PENDING)
        self.assertEqual(log, ["started", "cleaned"])

    def test_a_close_raises_what_the_cleanup_does(self):
        def produce():
            try:
                yield from itertools.count()
            finally:
                raise KeyError

        with self.assertRaises(KeyError), Gcogen.from_thread(produce) as generator:
            next(generator)

    def test_a_drop_stops_the_thread(self):
        def produce():
            threads.append(threading.current_thread())
            yield from itertools.count()

        threads = []
        next(Gcogen.from_thread(produce))
        threads[0].join(PATIENCE)
        self.assertFalse(threads[0].is_alive())

    def test_a_thread_that_waits_does_not_keep_the_program(self):
        program = """if True:
            from common import *
            import itertools, signal
            kept = Gcogen.from_thread(itertools.chain([1], iter(signal.pause, 0)))
            busy = Gcogen.from_iterable(itertools.count()).run_on()
            print(next(kept), next(busy))"""
        ended = subprocess.run([sys.executable, "-c", program], cwd=sys.path[0], text=True,
                               capture_output=True, timeout=PATIENCE)
        self.assertEqual((ended.returncode, ended.stdout, ended.stderr), (0, "1 0\n", ""))

    def test_a_main_loop_gets_the_elements(self):
        seen, results = [], []
        numbers = Gcogen.from_thread(range(5000))
        numbers.foreach_async(seen.append, None, lambda _, result: results.append(result))
        model = Gcogen.ListModel(generator=Gcogen.from_thread(range(5000)))
        run_until(lambda: results and model.get_done())
        self.assertEqual([item.get_value() for item in model], seen)
        self.assertEqual(seen, list(range(5000)))


class Closing(Case):
    def test_with_after_an_executor_has_read(self):
        async def awaiting():
            for number in range(9):
                yield await asyncio.sleep(0, number)

        def read_and_keep(generator):
            kept.append(iter(generator))
            return next(kept[-1])

        kept = []
        for make, read in itertools.product([
            lambda: count(9), lambda: count(9).map(abs), lambda: Gcogen.from_iterable(range(9)),
            lambda: count(9, kind=Fixture.Kind.THREAD), lambda: Gcogen.from_thread(range(9)),
            lambda: count(9).parallel_map(abs), lambda: Gcogen.from_iterable(awaiting()),
        ], [next, read_and_keep]):
            with concurrent.futures.ThreadPoolExecutor(1) as executor, make() as generator:
                self.assertEqual(executor.submit(read, generator).result(), 0)
            self.assertEqual(Fixture.get_live_producers(), 0)

    def test_with_waits_for_a_thread_that_a_stage_has_let_go(self):
        def produce():
            try:
                yield from itertools.count()
            finally:
                may_go_on.wait(PATIENCE)
                log.append("cleaned")

        log, may_go_on = [], threading.Event()
        with Gcogen.from_thread(produce).map(abs).take(1).map(str) as one:
            self.assertEqual((list(one), log), (["0"], []))
            threading.Timer(0.02, may_go_on.set).start()
        self.assertEqual(log, ["cleaned"])

        for _ in range(50):
            with Fixture.count_then_stall(Fixture.Kind.THREAD, 1).map(abs).take(1) as one:
                self.assertEqual(list(one), [0])
            self.assertEqual(Fixture.get_live_producers(), 0)

    def test_a_close_ends_the_wait_of_another_thread(self):
        def read():
            with self.assert_io_error(Gio.IOErrorEnum.CLOSED):
                for _ in generator:
                    has_begun.set()

        def stall(cancellable):
            yield 0
            yield Gcogen.interval(999).next(cancellable)

        async def stall_awaiting():
            yield 0
            yield await asyncio.Event().wait()

        for make in (lambda: Fixture.count_then_stall(FIBER, 1), lambda: Gcogen.from_thread(stall),
                     lambda: Gcogen.from_iterable(stall_awaiting()),
                     lambda: Fixture.count_then_stall(FIBER, 1).map(abs).filter(str),
                     lambda: Gcogen.from_iterable(itertools.count()).map(abs)):
            generator, has_begun = make(), threading.Event()
            with concurrent.futures.ThreadPoolExecutor(1) as executor:
                reading = executor.submit(read)
                has_begun.wait(PATIENCE)
                generator.close()
                reading.result(PATIENCE)

    @in_loop
    async def test_a_task_reads_a_thread_and_a_thread_reads_a_task(self):
        async def produce():
            for number in range(50):
                yield await asyncio.sleep(0, number)

        self.assertEqual([n async for n in Gcogen.from_thread(range(5000))], list(range(5000)))
        async with Gcogen.from_iterable(produce()) as generator:
            self.assertEqual(await anext(generator), 0)
            self.assertEqual(await asyncio.to_thread(generator.collect), list(range(1, 50)))


unittest.main(argv=sys.argv[:1])
