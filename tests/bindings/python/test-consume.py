# SPDX-License-Identifier: LGPL-2.1-or-later
"""Plain loops over producers in C."""

import ctypes
import gc
import itertools
import operator
import random
import signal
import subprocess
import sys
import threading
import unittest
from pathlib import Path

from common import FIBER, Case, Fixture, Gcogen, Gio, GLib, GObject, count, run_until

BYTES = GLib.Bytes.__gtype__


class Loops(Case):
    def test_pulls_from_c_through_the_ring_plugin(self):
        ring = Gcogen.Buffer.new("ring", 16)
        generator = Fixture.count(FIBER, Fixture.Item, 2000, ring)
        numbers, n_ahead = [], []
        for [item] in generator.batches(1):
            numbers.append(item.get_number())
            n_ahead.append(Fixture.get_live_elements())
        self.assertEqual(numbers, list(range(2000)))
        self.assertEqual(max(n_ahead), 16)

        [plugin] = [each for each in Gcogen.Plugin.list() if each.get_name() == "ring"]
        self.assertEqual(plugin.get_implementation(), ring.__gtype__)
        self.assertIn(Path(plugin.get_filename()).name, Path("/proc/self/maps").read_text())

    def test_elements_outlive_the_generator(self):
        strings = list(count(3000, GObject.TYPE_STRING))
        blocks = list(count(3000, BYTES))
        items = list(count(3000, Fixture.Item))
        self.assertEqual(Fixture.get_live_elements(), 6000)
        self.assertEqual(strings, [str(i) for i in range(3000)])
        self.assertEqual([block.get_data().decode() for block in blocks], strings)
        self.assertEqual([item.get_number() for item in items], list(range(3000)))
        del blocks, items
        self.assertEqual(Fixture.get_live_elements(), 0)

    def test_leaving_early_loses_nothing(self):
        def in_c(generator, n):
            return generator.next_batch(n, None)

        def in_a_batch(generator, n):
            return next(generator.batches(n), [])

        def in_a_loop(generator, n):
            return list(itertools.islice(generator, n))

        def in_a_kept_loop(generator, n):
            kept.append(iter(generator) if not kept or dice.random() < 0.5 else dice.choice(kept))
            return list(itertools.islice(kept[-1], n))

        dice = random.Random(6)
        for capacity in (0, 1, 7, 1024) * 5:
            generator, seen, kept = count(600, GObject.TYPE_STRING, capacity=capacity), [], []
            ways = [in_c, in_a_batch, in_a_loop, in_a_kept_loop]
            while some := dice.choice(ways)(generator, dice.randint(1, 40)):
                seen += some
            self.assertEqual(seen, [str(i) for i in range(600)])

    def test_c_goes_on_after_a_break(self):
        generator = count(10)
        for number in generator:
            if number == 7:
                break
        self.assertEqual(list(Fixture.relay(FIBER, generator, None)), [8, 9])

    def test_an_error_comes_once_after_the_elements(self):
        generator = Fixture.count_then_fail(FIBER, 6)
        self.assertEqual(list(itertools.islice(generator, 5)), [0, 1, 2, 3, 4])
        self.assertEqual(next(generator), 5)
        with self.assert_io_error(Gio.IOErrorEnum.BROKEN_PIPE):
            next(generator)
        self.assertEqual(list(generator), [])

    def test_batches(self):
        batches = list(count(1000).batches(300))
        self.assertEqual(sum(batches, []), list(range(1000)))
        self.assertTrue(all(0 < len(batch) <= 300 for batch in batches))
        self.assertRaises(ValueError, count(1).batches, 0)

    def test_with_closes(self):
        with Fixture.count_then_stall(FIBER, 3) as generator:
            self.assertEqual(next(generator), 0)
        self.assertEqual(Fixture.get_live_producers(), 0)
        with self.assert_io_error(Gio.IOErrorEnum.CLOSED):
            next(generator)

    def test_a_close_stops_the_loop_in_mid_batch(self):
        generator, seen = count(100), []
        with self.assert_io_error(Gio.IOErrorEnum.CLOSED):
            for number in generator:
                seen.append(number)
                if number == 20:
                    generator.close()
        self.assertEqual(seen, list(range(21)))

    def test_a_loop_at_rest_on_another_thread_gives_way(self):
        generator = count(100, kind=Fixture.Kind.THREAD)
        loop = iter(generator)
        thread = threading.Thread(target=next, args=[loop])
        thread.start()
        thread.join()
        self.assertEqual([next(generator), next(loop)], [1, 2])
        self.assertEqual(generator.collect(), list(range(3, 100)))

    def test_another_thread_closes_past_a_loop_at_rest(self):
        generator = count(100)
        loop = iter(generator)
        next(loop)
        thread = threading.Thread(target=generator.close)
        thread.start()
        thread.join()
        with self.assert_io_error(Gio.IOErrorEnum.CLOSED):
            next(loop)

    def test_strings_and_views_that_cannot_be_joined(self):
        texts = ["", "a\nb", "c", None, "é"]
        self.assertEqual(Gcogen.from_iterable(texts, str).collect(), texts)
        self.assertEqual(list(Gcogen.from_strv(texts[:3]).show_as_views()), [b"", b"a\nb", b"c"])

    def test_strings_that_are_not_utf8_survive(self):
        def texts(with_null):
            strings = (ctypes.c_char_p * 4)(b"a", b"b", b"\xff", None)
            handle = Gcogen.PushHandle.new(str, None)
            push = ctypes.CDLL("libgcogen-1.so").gcogen_push_handle_push
            self.assertTrue(push(ctypes.c_void_p(hash(handle)), ctypes.c_size_t(hash(STRING)),
                                 strings, ctypes.c_size_t(3 + with_null), None))
            handle.end()
            return handle.create_generator()

        def finish(generator, name, *args):
            results = []
            getattr(generator, f"{name}_async")(*args, None, lambda _, done: results.append(done))
            run_until(lambda: results)
            return getattr(generator, f"{name}_finish")(results[0])

        STRING = GObject.TYPE_STRING
        for with_null in False, True:
            expected = ["a", "b", "\udcff"] + [None] * with_null
            self.assertEqual(list(texts(with_null)), expected)
            self.assertEqual(texts(with_null).next_batch(0, None), expected)
            self.assertEqual(finish(texts(with_null), "next_batch", 0), expected)
            self.assertEqual(finish(texts(with_null), "collect"), expected)
            self.assertEqual(list(texts(with_null).chunk(9)), [expected])
        self.assertEqual(Gcogen.from_iterable(texts(False)).collect(), ["a", "b", "\udcff"])
        self.assertEqual(finish(Gcogen.range(0), "collect"), [])

    def test_a_cancellable_ends_the_wait(self):
        cancellable = Gio.Cancellable()
        generator = Fixture.count_then_stall(FIBER, 1).map(lambda number: cancellable.cancel())
        with self.assert_io_error(Gio.IOErrorEnum.CANCELLED):
            generator.collect(cancellable)


class Interrupts(Case):
    def assert_interrupted(self, generator):
        program = f"""if True:
            from common import *
            import asyncio, itertools, signal
            signal.signal(signal.SIGINT, signal.default_int_handler)
            generator = {generator}
            try:
                for element in generator:
                    print("looping", flush=True)
            except KeyboardInterrupt:
                print("interrupted")"""
        with subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parent, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            self.addCleanup(child.kill)
            self.assertEqual(child.stdout.readline(), "looping\n")
            child.send_signal(2)
            self.assertEqual(child.stdout.read(), "interrupted\n")

    def test_while_waiting(self):
        self.assert_interrupted("Fixture.count_then_stall(FIBER, 1)")

    def test_while_c_is_busy(self):
        self.assert_interrupted("Gcogen.range(1).concat(Gcogen.range(2**62).skip(2**62))")

    def test_while_callbacks_are_busy(self):
        self.assert_interrupted("Gcogen.range(2**62).filter(lambda n: n == 0)")
        endless = "Gcogen.from_iterable(itertools.count())"
        self.assert_interrupted(f"Gcogen.range(1).concat({endless}.skip(2**62))")

    def test_while_no_python_code_runs(self):
        endless = "Gcogen.from_iterable(itertools.repeat(0)).filter(bool)"
        self.assert_interrupted(f"Gcogen.range(1).concat({endless})")

    def test_while_a_thread_or_a_task_is_silent(self):
        self.assert_interrupted("Gcogen.from_thread(itertools.chain([1], iter(signal.pause, 0)))")
        self.assert_interrupted("Gcogen.range(2).concurrent_map(lambda n: asyncio.sleep(99 * n))")

    def test_on_entering_a_function_that_c_calls(self):
        def interrupt(frame, event, argument):
            if event == "call" and frame.f_code.co_name == "<lambda>":
                raise KeyboardInterrupt

        for generator in (count(1).switch_to_latest(range), count(1).combine_latest([1]),
                          Gcogen.walk(Path(__file__).parent.parent, prune=bool)):
            with self.assertRaises(KeyboardInterrupt):
                sys.setprofile(interrupt)
                list(generator)

    def test_every_blocking_call(self):
        def fill_pipe(_):
            pipe = Gio.Subprocess.new(["sleep", "99"], Gio.SubprocessFlags.STDIN_PIPE)
            self.addCleanup(pipe.force_exit)
            Gcogen.from_iterable(itertools.repeat(bytes(9999))).splice(pipe.get_stdin_pipe())

        def close_stuck_thread(_):
            stuck = Gcogen.from_thread(itertools.chain([1], iter(may_end.wait, True)))
            next(stuck)
            stuck.close()

        def leave_stuck_thread(_):
            with Gcogen.from_thread(iter(may_end.wait, True)) as stuck:
                next(stuck)

        may_end, sink = threading.Event(), Gio.MemoryOutputStream.new_resizable()
        self.addCleanup(may_end.set)
        self.addCleanup(signal.signal, signal.SIGALRM,
                        signal.signal(signal.SIGALRM, signal.default_int_handler))
        for call in (next, list, fill_pipe, close_stuck_thread, leave_stuck_thread, *(
            operator.methodcaller(*words) for words in [
                ["collect"], ["count"], ["first"], ["fold", max, 0], ["foreach", id], ["next"],
                ["next_batch"], ["next_timeout", 99], ["splice", sink]])):
            with self.subTest(call), self.assertRaises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.02)
                call(Fixture.count_then_stall(FIBER, 0).map(str, str))


class GioStyle(Case):
    def finish(self, start, finish):
        results = []
        start(lambda source, result: results.append(result))
        run_until(lambda: results)
        return finish(results.pop())

    def test_boxed_elements_stay_valid(self):
        generator = count(8, BYTES, capacity=0)
        blocks = [generator.next(None).value, *generator.next_batch(1, None)]
        blocks.append(
            self.finish(lambda done: generator.next_async(None, done), generator.next_finish)[1])
        blocks += self.finish(lambda done: generator.next_batch_async(1, None, done),
                              generator.next_batch_finish)
        generator.foreach(lambda block: blocks.append(block) or len(blocks) < 6, None)
        self.finish(lambda done: generator.foreach_async(blocks.append, None, done),
                    generator.foreach_finish)
        generator = None
        gc.collect()
        self.assertEqual(Fixture.get_live_elements(), 8)
        self.assertEqual([int(block.get_data()) for block in blocks], list(range(8)))

    def test_endings(self):
        numbers = count(4)
        self.assertEqual(self.finish(lambda done: numbers.collect_async(None, done),
                                     numbers.collect_finish), [0, 1, 2, 3])
        numbers = count(4)
        self.assertEqual(self.finish(lambda done: numbers.fold_async(max, 0, None, done),
                                     numbers.fold_finish), 3)

    def test_an_exception_in_foreach_async(self):
        generator = count(3)
        with self.assertRaises(ZeroDivisionError):
            self.finish(lambda done: generator.foreach_async(lambda n: 1 / n, None, done),
                        generator.foreach_finish)


class Plugins(Case):
    def test_listed_and_loaded_by_name(self):
        self.assertLessEqual({"ring", "array"}, set(Gcogen.Buffer.list_names()))
        self.assertIn("thread-pool", Gcogen.Scheduler.list_names())
        self.assertIsInstance(Gcogen.Scheduler.new("thread-pool"), Gcogen.Scheduler)
        with self.assertRaisesRegex(GLib.Error, "no-such"):
            count(1).buffer("no-such")

    def test_a_policy_by_overriding(self):
        class Three(Gcogen.PolicyBuffer):
            def do_can_push_more(self):
                sizes.append(self.get_size())
                stacks.add(Fixture.is_on_main_stack())
                return self.get_size() < 3

        sizes, stacks = [], set()
        generator = Fixture.count(FIBER, GObject.TYPE_INT, 100, Three(capacity=64))
        self.assertEqual(list(generator), list(range(100)))
        self.assertEqual((max(sizes), stacks), (3, {True}))


unittest.main()
