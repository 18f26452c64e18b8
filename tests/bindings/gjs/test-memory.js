// SPDX-License-Identifier: LGPL-2.1-or-later

import Fixture from 'gi://Fixture';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

import {FIBER, Gcogen, assert, assertEqual, collectUntil, count, run, test} from './harness.js';

const MANY = 200000;

const ring = () => Gcogen.Buffer.new('ring', 0);

// A leak of the smallest allocation for each element is past the limit.
for (const [name, total, make] of [
    ['strings', MANY, n => Fixture.count(FIBER, GObject.TYPE_STRING, n, ring())],
    ['bytes', MANY / 10, n => Fixture.count(FIBER, GLib.Bytes, n, ring())],
    ['objects', MANY / 10, n => Fixture.count(FIBER, Fixture.Item, n, ring())],
    ['results that pass through C', MANY / 10,
        n => count(n).map(i => i % 16 ? `${i}` : {i}).buffer()],
]) {
    test(`${name} leave nothing behind`, async () => {
        const sizes = [];

        for (let round = 0; round < 4; round++) {
            let n = 0;
            for await (const batch of make(total).batches())
                n += batch.length;
            assertEqual(n, total);
            System.gc();
            await collectUntil(() => Fixture.get_live_elements() === 0);
            sizes.push(Fixture.get_heap_size());
        }

        const growth = Math.min(...sizes.slice(1).map((size, i) => size - sizes[i]));
        assert(growth < 16 * total, `the heap grew by ${growth} bytes`);
    });
}

test('abandoned generators are all finalised', async () => {
    for (let i = 0; i < 2000; i++) {
        const numbers = i % 2 ? count(9) : count(9).map(n => n);
        if (i % 4 < 2)
            numbers.next(null);
        else if (i % 100 === 3)
            await numbers.elements().next();
    }
    await collectUntil(() => Fixture.get_live_generators() === 0);
    assertEqual(Fixture.get_live_producers(), 0);
});

test('abandoned producers all run their finally', async () => {
    let open = 0;

    function* produce() {
        open++;
        try {
            yield* new Array(1000).keys();
        } finally {
            open--;
        }
    }

    const all = Array.from({length: 2000}, () => Gcogen.from_iterable(produce));
    all.forEach(numbers => numbers.next(null));
    assertEqual(open, 2000);
    all.length = 0;
    await collectUntil(() => open === 0);
});

run();
