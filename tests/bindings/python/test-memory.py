# SPDX-License-Identifier: LGPL-2.1-or-later
"""Memory stays flat, and what is abandoned is finalised without a main loop."""

import gc
import itertools
import sys
import unittest

from common import Case, Fixture, Gcogen, GLib, GObject, count


class Memory(Case):
    def assert_flat(self, generator, n):
        loop = iter(generator)
        self.assertEqual(sum(1 for element in itertools.islice(loop, n // 10)), n // 10)
        heap, blocks = Fixture.get_heap_size(), sys.getallocatedblocks()
        self.assertEqual(sum(1 for element in loop), n - n // 10)
        self.assertLess(Fixture.get_heap_size() - heap, 300_000)
        self.assertLess(sys.getallocatedblocks() - blocks, 5000)
        self.assertEqual(Fixture.get_live_elements(), 0)

    def test_a_million_from_c(self):
        for element_type in GObject.TYPE_STRING, GLib.Bytes.__gtype__, Fixture.Item.__gtype__:
            with self.subTest(element_type.name):
                self.assert_flat(count(1_000_000, element_type), 1_000_000)

    def test_from_python(self):
        for make in str, Fixture.Item.new, lambda n: [n], lambda n: GLib.Bytes.new(b"bytes"):
            with self.subTest(make):
                self.assert_flat(Gcogen.from_iterable(map(make, range(20_000))), 20_000)
                self.assert_flat(count(20_000).map(make), 20_000)

    def test_abandoned_generators_are_finalised(self):
        def produce():
            try:
                yield from range(9)
            finally:
                closed.append(None)

        closed, finalised = [], []
        gc.disable()
        self.addCleanup(gc.enable)
        for _ in range(10_000):
            for generator in count(9, Fixture.Item).filter(bool), Gcogen.from_iterable(produce()):
                generator.weak_ref(finalised.append, None)
                for element in generator:
                    break
        del generator, element
        self.assertEqual((len(closed), len(finalised)), (10_000, 20_000))
        self.assertEqual((Fixture.get_live_generators(), Fixture.get_live_elements()), (0, 0))


unittest.main()
