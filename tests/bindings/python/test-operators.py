# SPDX-License-Identifier: LGPL-2.1-or-later
"""Errors, fan-out and awaited maps. The operators with a twin in itertools are also in
test-differential.py."""

import asyncio
import itertools
import operator
import sys
import threading
import time
import unittest

from common import FIBER, Case, Fixture, Gcogen, Gio, GLib, GObject, count, in_loop


def then_raise(elements, exception):
    yield from elements
    raise exception


def drain(generator):
    seen = []
    try:
        seen.extend(generator)
    except Exception as exception:
        seen.append(exception)
    return seen


class Stages(Case):
    def test_each(self):
        seen, file = [], Gio.File.new_for_path
        for generator, expected in [
            (count(4).scan(operator.add, 10), [10, 11, 13, 16]),
            (count(3).tap(seen.append), seen),
            (count(5).skip_while(lambda n: n != 3), [3, 4]),
            (Gcogen.from_iterable("abAca").distinct(), list("abAc")),
            (Gcogen.from_iterable("abAca").distinct(str.lower), list("abc")),
            (Gcogen.from_iterable(["/a", "/b", "/a"]).distinct(file), ["/a", "/b"]),
            (Gcogen.from_iterable("aaba").group_adjacent(), [["a", "a"], ["b"], ["a"]]),
            (count(5).group_adjacent(lambda n: [n // 2]), [[0, 1], [2, 3], [4]]),
            (Gcogen.concat([count(1), "ab", count(1)]), [0, "a", "b", 0]),
            (Gcogen.zip([count(9), "ab", count(9).map(str)]), [(0, "a", "0"), (1, "b", "1")]),
            (Gcogen.concat([]), []), (Gcogen.merge([]), []), (Gcogen.zip([]), []),
            (count(3).chunk(2).filter(bool).timeout(99), [[0, 1], [2]]),
        ]:
            self.assertEqual(list(generator), expected)
        self.assertEqual(seen, [0, 1, 2])
        self.assertRaises(TypeError, Gcogen.merge, count(1))

    def test_a_selection_keeps_the_type_for_c(self):
        numbers = count(9).filter(bool).skip(1).distinct().tap(id).take(2)
        self.assertEqual(numbers.get_element_type(), GObject.TYPE_INT)
        self.assertEqual(list(Fixture.relay(FIBER, numbers, None)), [2, 3])

    def test_combine_latest(self):
        first, second = Gcogen.PushHandle(), Gcogen.PushHandle()
        pairs = first.create_generator().combine_latest(second.create_generator())
        first.push([1])
        for handle, element, expected in (second, "a", ([1], "a")), (first, 2, (2, "a")):
            handle.push(element)
            self.assertEqual(next(pairs), expected)
        self.assertEqual(count(1).combine_latest([5], operator.sub, int).collect(), [-5])


class Errors(Case):
    def test_catch(self):
        failure, other = KeyError(), ValueError()
        for handle, expected in ((lambda error: [error], [1, failure]), (lambda error: None, [1]),
                                 (lambda error: then_raise([2], other), [1, 2, other])):
            self.assertEqual(drain(Gcogen.from_iterable(then_raise([1], failure)).catch(handle)),
                             expected)
        codes = Fixture.count_then_fail(FIBER, 1).catch(lambda error: [error.code, "any type"])
        self.assertEqual(codes.timeout(99).collect(), [0, Gio.IOErrorEnum.BROKEN_PIPE, "any type"])
        with self.assertRaises(SystemExit):
            list(Gcogen.from_iterable(then_raise([], SystemExit())).catch(lambda error: None))

    def test_retry(self):
        def make_source():
            times.append(time.monotonic())
            if len(times) == 2:
                raise failure
            return then_raise([len(times)], failure) if len(times) < 4 else "ok"

        failure, times = OSError(), []
        self.assertEqual(list(Gcogen.retry(make_source, 4, 0.005)), [1, 3, "o", "k"])
        for (before, after), least in zip(itertools.pairwise(times), [0.005, 0.01, 0.02]):
            self.assertGreaterEqual(after - before, least)
        times = []
        self.assertEqual(drain(Gcogen.retry(make_source, 3, 0)), [1, 3, failure])

        times = []
        with Gcogen.retry(make_source, 9, 999) as waiting:
            self.assertEqual(next(waiting), 1)
            self.assertEqual(waiting.next_timeout(0.01).status, Gcogen.Status.PENDING)

    def test_a_merge_can_hold_an_exception_back(self):
        failure = KeyError()
        self.assertLess(len(drain(Gcogen.merge([then_raise([], failure), count(999)]))), 999)
        seen = drain(count(999).merge(then_raise("a", failure), delay_error=True))
        self.assertIs(seen.pop(), failure)
        self.assertCountEqual(seen, [*range(999), "a"])


class Tee(Case):
    def test_each_branch_gets_the_elements_and_the_exception(self):
        elements, failure = [object(), "a", 1], KeyError()
        branches = Gcogen.from_iterable(then_raise(elements, failure)).tee(3)
        self.assertEqual(list(map(drain, branches)), [[*elements, failure]] * 3)

    def test_the_last_close_closes_the_source(self):
        first, second = count(9999).tee(max_ahead=4)
        first.close()
        self.assertEqual(list(itertools.islice(second, 99)), list(range(99)))
        self.assertEqual(Fixture.get_live_producers(), 1)
        second.close()
        self.assertEqual(Fixture.get_live_producers(), 0)

    def test_on_threads(self):
        first, second = Gcogen.from_iterable(map(str, range(3000))).tee(max_ahead=8)
        seen = []
        thread = threading.Thread(target=seen.extend, args=[second])
        thread.start()
        self.assertEqual(list(first), list(map(str, range(3000))))
        thread.join()
        self.assertEqual(seen, list(map(str, range(3000))))

    @in_loop
    async def test_in_tasks(self):
        async def produce():
            for number in range(200):
                yield await asyncio.sleep(0, number)

        branches = Gcogen.from_iterable(produce()).tee(max_ahead=4)
        self.assertEqual(await asyncio.gather(*(each.collect_async() for each in branches)),
                         [list(range(200))] * 2)

        short, *long = Gcogen.interval(0.002).take(8).tee(3)
        counts = asyncio.gather(*(each.count_async() for each in (short.take(2), *long)))
        self.assertEqual(await counts, [2, 8, 8])


class ConcurrentMap(Case):
    @in_loop
    async def test_so_many_at_a_time_in_order(self):
        async def work(number):
            running.add(number)
            sizes.append(len(running))
            for _ in range(20 - number % 7):
                await asyncio.sleep(0)
            running.remove(number)
            return str(number)

        running, sizes = set(), []
        self.assertEqual(await Gcogen.from_iterable(range(50)).concurrent_map(work, 3)
                         .collect_async(), list(map(str, range(50))))
        self.assertLessEqual(max(sizes), 3)

        barrier = asyncio.Barrier(16)
        self.assertEqual(await count(32).concurrent_map(lambda _: barrier.wait(), 16).count_async(),
                         32)

    @in_loop
    async def test_unordered(self):
        futures = [asyncio.get_running_loop().create_future() for _ in range(3)]
        results = Gcogen.from_iterable(futures).concurrent_map(lambda each: each, ordered=False)
        for index in 2, 0, 1:
            futures[index].set_result(index)
            self.assertEqual(await anext(results), index)
        self.assertEqual(await results.collect_async(), [])

    @in_loop
    async def test_a_close_cancels_the_calls(self):
        async def work(number):
            try:
                await all_started.wait()
                return await asyncio.sleep(999 * number, number)
            finally:
                await asyncio.sleep(0)
                ended.append(number)

        ended, all_started = [], asyncio.Barrier(3)
        async with Fixture.count_then_stall(FIBER, 3).concurrent_map(work) as results:
            self.assertEqual(await anext(results), 0)
        self.assertEqual((sorted(ended), Fixture.get_live_producers()), ([0, 1, 2], 0))

    def test_exceptions_come_in_their_place(self):
        async def invert(number):
            await asyncio.sleep(0.001 * number)
            return 6 // number

        failure = KeyError()
        *seen, last = drain(Gcogen.from_iterable([3, 2, 0, 1]).concurrent_map(invert))
        self.assertEqual((seen, type(last)), ([2, 3], ZeroDivisionError))
        self.assertEqual(drain(Gcogen.from_iterable(then_raise([3, 2], failure))
                               .concurrent_map(invert)), [2, 3, failure])
        self.assertRaisesRegex(TypeError, "awaited", list, count(1).concurrent_map(abs))


class InputStream(Case):
    def test_records_with_a_length(self):
        stream = Gcogen.from_iterable([b"\0", b"\3a", "bc", GLib.Bytes.new(b"d")]).to_input_stream()
        data = Gio.DataInputStream.new(stream)
        self.assertEqual(bytes(data.read_byte() for _ in range(data.read_uint16())), b"abc")
        self.assertEqual([data.read_bytes(9).get_data() for _ in range(2)], [b"d", b""])
        self.assertTrue(stream.can_poll())


unittest.main(argv=sys.argv[:1])
