# SPDX-License-Identifier: LGPL-2.1-or-later
"""A chain whose functions refer to the object that keeps it is closed once that is dropped."""

import asyncio
import gc
import itertools
import sys
import threading
import unittest
import weakref

from common import FIBER, Case, Fixture, Gcogen, Gio, GObject, count, in_loop, run_until


class Owner:
    def __init__(self, log=None):
        self.log = [] if log is None else log

    def same(self, element=None, *others):
        return element

    def several(self, element):
        return [element, element]

    def numbers(self):
        try:
            yield from itertools.count()
        finally:
            self.log.append("cleaned")

    async def slow_numbers(self):
        try:
            for number in itertools.count():
                await asyncio.sleep(0)
                yield number
        finally:
            await asyncio.sleep(0)
            self.log.append("cleaned")

    def source(self):
        return Gcogen.from_iterable(self.numbers())


class ObjectOwner(Owner, GObject.Object):
    def __init__(self):
        GObject.Object.__init__(self)
        Owner.__init__(self)


CHAINS = {
    "map": lambda self: count(9).map(self.same),
    "stages": lambda self: count(9).filter(self.same).tap(self.same).chunk(2).take(3),
    "flat_map": lambda self: count(9).flat_map(lambda element: self.source()),
    "producer": Owner.source,
    "concat": lambda self: self.source().concat(self.source()),
    "zip": lambda self: count(9).zip(self.source(), self.same),
    "operators in C": lambda self: self.source().buffer("ring", 2).timeout(99),
    "merge": lambda self: self.source().merge(count(9).map(self.same)),
    "tee": lambda self: self.source().tee()[0],
    "lines": lambda self: Gcogen.lines(self.source().map("{}\n".format)),
    "parallel_map": lambda self: count(9).parallel_map(self.same, max_ahead=1),
    "run_on": lambda self: self.source().run_on(),
    "combine_latest": lambda self: count(9).combine_latest(count(9), self.same),
    "switch_to_latest": lambda self: count(9).switch_to_latest(self.several),
    "walk": lambda self: Gcogen.walk(sys.path[0], prune=self.same),
    "retry": lambda self: Gcogen.retry(self.source),
    "a kept iterator": lambda self: iter(self.source().map(self.same)),
}


def collect_until(is_done):
    """A thread may be in the middle of a call."""
    for _ in range(100_000):
        gc.collect()
        if is_done():
            return True
    return False


class Cycles(Case):
    def setUp(self):
        super().setUp()
        gc.collect()
        gc.freeze()
        self.addCleanup(gc.unfreeze)

    def tearDown(self):
        self.assertEqual(gc.garbage, [])
        super().tearDown()

    def test_each_kind_is_collected(self):
        for (name, make), n_pulls, kind in itertools.product(CHAINS.items(), (0, 1),
                                                             (Owner, ObjectOwner)):
            with self.subTest(name, n_pulls=n_pulls, kind=kind):
                owner = kind()
                owner.chain = make(owner)
                for _ in range(n_pulls):
                    next(owner.chain)
                is_alive = weakref.ref(owner)
                del owner
                self.assertTrue(collect_until(
                    lambda: is_alive() is None and Fixture.get_live_generators() == 0))

    def test_the_functions_of_a_model(self):
        owner = Owner()
        owner.model = Gcogen.ListModel(key=owner.same, sort_key=owner.same)
        owner.model.search([3], owner.several)
        store = Gio.ListStore()
        store.append(owner.model)
        is_alive = weakref.ref(owner)
        del owner
        gc.collect()

        run_until(lambda: store[0].props.done)
        self.assertEqual(([row.get_value() for row in store[0]], store[0].get_error()), ([3], None))
        store.remove_all()
        self.assertTrue(collect_until(lambda: is_alive() is None))

    def test_the_cleanup_finds_its_object_whole(self):
        owner = Owner(log := [])
        owner.first = owner.source()
        owner.second = owner.first.map(owner.same)
        next(owner.second)
        del owner
        gc.collect()
        self.assertEqual(log, ["cleaned"])

    @in_loop
    async def test_the_cleanup_may_await(self):
        owner = Owner(log := [])
        owner.chain = Gcogen.from_iterable(owner.slow_numbers()).map(owner.same)
        await anext(owner.chain)
        await asyncio.sleep(0)
        del owner
        gc.collect()
        for _ in range(100):
            await asyncio.sleep(0)
        self.assertEqual(log, ["cleaned"])

    def test_any_way_to_reach_it_keeps_it_open(self):
        for name, reach in {
            "the chain": lambda owner: owner.chain,
            "its iterator": lambda owner: iter(owner.chain),
            "its source": lambda owner: owner.first,
            "a stage": lambda owner: owner.chain.map(int),
            "an operator in C": lambda owner: owner.chain.timeout(99),
            "a producer in C": lambda owner: Fixture.relay(FIBER, owner.chain, None),
        }.items():
            with self.subTest(name):
                owner = Owner()
                owner.first = owner.source()
                owner.chain = owner.first.map(owner.same)
                kept = reach(owner)
                del owner
                for number in range(3):
                    gc.collect()
                    self.assertEqual(next(kept), number)

    def test_a_consumer_in_c_keeps_it_open(self):
        owner = Owner()
        owner.chain = owner.source().take(3)
        model = Gcogen.ListModel(owner.chain)
        del owner
        gc.collect()
        run_until(lambda: model.get_n_items() == 3 or model.get_error())
        self.assertIsNone(model.get_error())

    @in_loop
    async def test_a_waiting_task_keeps_it_open(self):
        async def read(owner):
            return await anext(owner.chain)

        handle = Gcogen.PushHandle()
        owner = Owner()
        owner.chain = handle.create_generator().map(owner.same)
        asyncio.create_task(read(owner)).add_done_callback((results := asyncio.Queue()).put_nowait)
        del owner
        await asyncio.sleep(0)
        gc.collect()
        handle.push(7)
        self.assertEqual((await results.get()).result(), 7)

    def test_collections_beside_threads_close_nothing(self):
        def read():
            owner = Owner()
            owner.chain = owner.source().run_on().parallel_map(owner.same).take(20_000)
            counts.append(owner.chain.count())

        counts = []
        thread = threading.Thread(target=read)
        thread.start()
        while thread.is_alive():
            gc.collect()
            thread.join(0.001)
        self.assertEqual(counts, [20_000])


unittest.main()
