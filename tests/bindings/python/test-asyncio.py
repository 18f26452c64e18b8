# SPDX-License-Identifier: LGPL-2.1-or-later
"""`async for` and asynchronous producers: under asyncio.run(), or with --events in a GTK
application on the loop of gi.events."""

import asyncio
import contextlib
import contextvars
import datetime
import itertools
import operator
import os
import sys
import unittest

from common import FIBER, USE_EVENTS, Case, Fixture, Gcogen, Gio, GLib, count, in_loop, run_until


async def letters(log):
    try:
        for letter in "abc":
            await asyncio.sleep(0)
            yield letter
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0)
        log.append("finally")


async def rows(log):
    try:
        while True:
            yield await asyncio.sleep(0, "row")
    finally:
        await asyncio.sleep(0.005)
        log.append("cleaned")


class Consuming(Case):
    @in_loop
    async def test_elements_batches_and_endings(self):
        for kind in FIBER, Fixture.Kind.THREAD:
            self.assertEqual([n async for n in count(5000, kind=kind)], list(range(5000)))
        self.assertEqual(sum([batch async for batch in count(900).batches(99)], []),
                         list(range(900)))
        self.assertEqual(await count(3).collect_async(), [0, 1, 2])
        self.assertEqual(await count(3).count_async(), 3)
        self.assertEqual(await count(3).fold_async(operator.add, 1), 4)
        self.assertEqual(await count(3).skip(1).first_async(), 1)

    @in_loop
    async def test_a_second_loop_goes_on(self):
        generator = count(100)
        async for number in generator:
            if number == 20:
                break
        self.assertEqual(await anext(generator), 21)
        self.assertEqual(next(generator), 22)
        self.assertEqual([n async for n in generator], list(range(23, 100)))

    @in_loop
    async def test_a_break_lets_go_at_once(self):
        generator = count(5)
        async for number in generator:
            if number == 1:
                break
        self.assertEqual(await Fixture.relay(FIBER, generator, None).collect_async(), [2, 3, 4])

    @in_loop
    async def test_an_error_comes_after_the_elements(self):
        seen = []
        with self.assert_io_error(Gio.IOErrorEnum.BROKEN_PIPE):
            async for number in Fixture.count_then_fail(FIBER, 3):
                seen.append(number)
        self.assertEqual(seen, [0, 1, 2])

    @in_loop
    async def test_cancelling_a_task_cancels_the_pull_and_loses_nothing(self):
        read_end, write_end = os.pipe()
        self.addCleanup(os.close, read_end)
        lines = Gcogen.lines(f"/dev/fd/{read_end}")
        os.write(write_end, b"first\n")
        self.assertEqual(await anext(lines), "first")
        loop = aiter(lines)
        for turns, iterator in itertools.product(range(8), [lines, loop]):
            task = asyncio.ensure_future(anext(iterator))
            for _ in range(turns):
                await asyncio.sleep(0)
            task.cancel()
            with self.assertRaises(asyncio.CancelledError):
                await task
        asyncio.get_running_loop().call_soon(os.write, write_end, b"second\n")
        self.assertEqual(await anext(loop), "second")
        os.close(write_end)
        self.assertEqual(await lines.collect_async(), [])

    @in_loop
    async def test_a_timer_in_c_fires(self):
        generator = Fixture.count_then_stall(FIBER, 0).timeout(datetime.timedelta(milliseconds=2))
        with self.assert_io_error(Gio.IOErrorEnum.TIMED_OUT):
            await anext(generator)

    @in_loop
    async def test_ticks_and_signals(self):
        ticks = Gcogen.interval(datetime.timedelta(milliseconds=1))
        self.assertEqual(await ticks.take(2).count_async(), 2)

        store = Gio.ListStore()
        task = asyncio.ensure_future(Gcogen.from_signal(store, "items-changed").first_async())
        while not task.done():
            store.insert(0, Gio.Cancellable())
            await asyncio.sleep(0.005)
        self.assertEqual(task.result(), (0, 0, 1))

    @in_loop
    async def test_async_with_closes(self):
        for kind in FIBER, Fixture.Kind.THREAD:
            async with Fixture.count_then_stall(kind, 1) as generator:
                self.assertEqual(await anext(generator), 0)
            self.assertEqual(Fixture.get_live_producers(), 0)

    @in_loop
    async def test_a_close_ends_a_waiting_task(self):
        for make, delay, waits in itertools.product([
            lambda: Fixture.count_then_stall(FIBER, 0), lambda: Gcogen.interval(999).map(abs),
            lambda: Fixture.count_then_stall(Fixture.Kind.THREAD, 0),
        ], [0, 0.005], [False, True]):
            generator = make()
            task = asyncio.ensure_future(anext(generator))
            await asyncio.sleep(delay)
            if waits:
                await generator.close_async()
            generator.start_close()
            with self.assert_io_error(Gio.IOErrorEnum.CLOSED):
                await task
            await generator.aclose()

    @in_loop
    async def test_endless_work_lets_others_run(self):
        for generator in Gcogen.range(2**62), Gcogen.range(2**62).skip(2**62):
            task = asyncio.ensure_future(generator.count_async())
            turn = asyncio.Event()
            if USE_EVENTS:
                GLib.timeout_add(2, turn.set, priority=GLib.PRIORITY_HIGH_IDLE + 20)  # a redraw's
            else:
                asyncio.get_running_loop().call_later(0.002, turn.set)
            await turn.wait()
            self.assertTrue(task.cancel())
            await asyncio.wait([task])

    @in_loop
    async def test_awaiting_a_gio_style_call(self):
        generator = count(2, GLib.Bytes.__gtype__)
        status, block = await generator.next_async()
        self.assertEqual((status, block.get_data()), (Gcogen.Status.READY, b"0"))
        self.assertEqual(len(await generator.next_batch_async()), 1)
        self.assertEqual(await generator.next_async(), (Gcogen.Status.END, None))


class Producing(Case):
    @in_loop
    async def test_finally_runs_on_close(self):
        for n in 1, 3:
            log = []
            async with Gcogen.from_iterable(letters(log)).map(str.upper) as generator:
                self.assertEqual([await anext(generator) for _ in range(n)], list("ABC"[:n]))
            self.assertEqual(log, ["finally"])

    @in_loop
    async def test_a_close_raises_what_finally_raises(self):
        async def produce():
            try:
                yield 1
            finally:
                raise KeyError

        with self.assertRaises(KeyError):
            async with Gcogen.from_iterable(produce()) as generator:
                await anext(generator)

    @in_loop
    async def test_a_blocking_loop_says_so_if_the_producer_is_at_work(self):
        async def produce():
            task.cancel()
            yield await asyncio.Event().wait()

        async with Gcogen.from_iterable(produce()) as generator:
            task = asyncio.ensure_future(anext(generator))
            await asyncio.wait([task])
            with self.assertRaisesRegex(RuntimeError, "async for"):
                next(generator)

    @in_loop
    async def test_finally_runs_after_a_drop(self):
        log = []
        self.assertEqual(await anext(Gcogen.from_iterable(letters(log))), "a")
        while not log:
            await asyncio.sleep(0)

    @in_loop
    async def test_an_exception_comes_as_itself(self):
        async def produce():
            for number in range(3000):
                yield number
            raise exception

        exception, seen = KeyError(), []
        with self.assertRaises(KeyError) as caught:
            async for number in Gcogen.from_iterable(produce()):
                seen.append(number)
        self.assertIs(caught.exception, exception)
        self.assertEqual(seen, list(range(3000)))

    @in_loop
    async def test_a_cancelled_producer_does_not_cancel_the_consumer(self):
        async def produce():
            asyncio.current_task().cancel()
            yield await asyncio.sleep(0)

        with self.assertRaisesRegex(RuntimeError, "cancelled"):
            await Gcogen.from_iterable(produce()).collect_async()

    @in_loop
    async def test_a_blocking_loop_is_refused(self):
        with self.assertRaisesRegex(RuntimeError, "async for"):
            list(Gcogen.from_iterable(letters([])))

    @in_loop
    async def test_a_blocking_close_does_not_wait_for_the_loop(self):
        log = []
        with Gcogen.from_iterable(letters(log)) as generator:
            await anext(generator)
        while not log:
            await asyncio.sleep(0)


class InGLibsLoop(Case):
    @in_loop
    async def test_c_consumes_an_asynchronous_iterable(self):
        log = []
        model = Gcogen.ListModel(generator=Gcogen.from_iterable(rows(log)).take(500))
        while not model.get_done():
            await asyncio.sleep(0.005)
        self.assertEqual((len(model), model.get_error(), log), (500, None, ["cleaned"]))

        stream = Gio.MemoryOutputStream.new_resizable()
        self.assertEqual(await Gcogen.from_iterable(rows(log)).take(2).splice_async(stream, "|"), 8)


class Cleanups(Case):
    @in_loop
    async def test_they_come_before_the_result(self):
        async def drain(generator):
            async for _ in generator:
                pass

        async def under_aclosing(generator):
            async with contextlib.aclosing(generator):
                await anext(generator)

        for through, end in itertools.product([lambda gen: gen, lambda gen: gen.timeout(99)], [
            lambda gen: gen.first_async(), lambda gen: drain(gen.take(2)), under_aclosing,
            lambda gen: drain(gen.take_while(str.isupper)), lambda gen: drain(count(2).zip(gen)),
        ]):
            log = []
            await end(through(Gcogen.from_iterable(rows(log))))
            self.assertEqual(log, ["cleaned"])

    @in_loop
    async def test_a_cancelled_ending_waits_for_them(self):
        log = []
        task = asyncio.ensure_future(
            Gcogen.from_iterable(rows(log)).tap(lambda _: task.cancelling() or task.cancel())
            .count_async())
        with self.assertRaises(asyncio.CancelledError):
            await task
        self.assertEqual(log, ["cleaned"])


class OwnTask(Case):
    @in_loop
    async def test_a_producer_has_one_task_and_context(self):
        async def produce():
            variable.set("producer's")
            for number in range(40):
                yield asyncio.current_task(), variable.get()
                if number % 5 == 0:
                    await asyncio.sleep(0)

        variable = contextvars.ContextVar("variable", default=None)
        consumer, places = asyncio.current_task(), set()
        async for place in Gcogen.from_iterable(produce()):
            places.add(place)
            self.assertEqual((asyncio.current_task(), variable.get()), (consumer, None))
        [(task, value)] = places
        self.assertEqual((task is consumer, value), (False, "producer's"))

    @in_loop
    async def test_its_timeout_is_its_own(self):
        async def produce(waits):
            yield 0
            async with asyncio.timeout(0.001):
                yield await asyncio.sleep(999) if waits else 1

        for waits in False, True:
            with self.assertRaises(TimeoutError):
                async for _ in Gcogen.from_iterable(produce(waits)):
                    await asyncio.sleep(0.01)

    @in_loop
    async def test_endless_chains_let_others_run(self):
        async def produce():
            while True:
                yield 0

        for generator in (Gcogen.from_iterable(produce()).filter(bool),
                          Gcogen.from_iterable(itertools.repeat(0)).filter(bool).timeout(99),
                          count(1).flat_map(lambda _: itertools.repeat(0))):
            with self.assertRaises(TimeoutError):
                await asyncio.wait_for(generator.count_async(), 0.005)


class WithoutTheRightLoop(Case):
    def test_a_cleanup_ends_before_asyncio_run_does(self):
        async def main(keeps):
            generator = Gcogen.from_iterable(rows(log)).map(str)
            await anext(generator)
            return generator if keeps else None

        for keeps in False, True:
            log = []
            asyncio.run(main(keeps))
            self.assertEqual(log, ["cleaned"])

    def test_a_plain_for_runs_an_asynchronous_producer(self):
        log = []
        with Gcogen.from_iterable(letters(log)) as generator:
            self.assertEqual(list(itertools.islice(generator, 3)), ["a", "b", "c"])
        self.assertEqual(log, ["finally"])

    def test_a_main_loop_without_asyncio_is_an_error(self):
        model = Gcogen.ListModel(generator=Gcogen.from_iterable(letters([])))
        run_until(lambda: model.get_error() is not None)
        self.assertIn("gi.events", model.get_error().message)

    def test_a_producer_on_a_main_context_that_stands_still_is_an_error(self):
        generator, results = Fixture.count_then_stall(FIBER, 1), []
        generator.next_async(None, lambda source, result: results.append(result))
        run_until(lambda: results)
        with self.assert_io_error(Gio.IOErrorEnum.WOULD_BLOCK):
            asyncio.run(generator.collect_async())
        run_until(lambda: Fixture.get_live_producers() == 0)

    def test_one_generator_in_two_runs(self):
        async def take(n):
            return [await anext(generator) for _ in range(n)]

        generator = count(500, kind=Fixture.Kind.THREAD, capacity=2)
        self.assertEqual(asyncio.run(take(100)) + asyncio.run(take(400)), list(range(500)))


del globals()["WithoutTheRightLoop" if USE_EVENTS else "InGLibsLoop"]
unittest.main(argv=sys.argv[:1])
