// SPDX-License-Identifier: LGPL-2.1-or-later

import Fixture from 'gi://Fixture';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

import {FIBER, Gcogen, assert, assertEqual, collectUntil, count, run, test} from './harness.js';

const MANY = 1000000;

// A leak of the smallest allocation for each element would be several times the limit.
async function checkFlat(generator, total = MANY) {
    let n = 0, early = 0, most = 0;

    for await (const batch of generator.batches()) {
        const before = n;

        n += batch.length;
        if (Math.floor(20 * before / total) < Math.floor(20 * n / total)) {
            System.gc();
            most = Math.max(most, Fixture.get_heap_size());
            if (n <= total / 4)
                early = most;
        }
    }
    assertEqual(n, total);
    assert(most - early < 8 * total, `the heap grew by ${most - early} bytes`);
    await collectUntil(() => Fixture.get_live_elements() === 0);
}

for (const type of [GObject.TYPE_STRING, GLib.Bytes.$gtype, Fixture.Item.$gtype]) {
    test(`a million of ${type.name} pass in flat memory`,
        () => checkFlat(Fixture.count(FIBER, type, MANY, Gcogen.Buffer.new('ring', 0))));
}

test('a million strings from a script pass in flat memory', () => checkFlat(
    Gcogen.from_iterable(function* () {
        for (let i = 0; i < MANY; i++)
            yield `${i}`;
    })));

test('results of a callback pass in flat memory',
    () => checkFlat(count(MANY / 10).map(n => n % 8 ? `${n}` : {n}), MANY / 10));

test('abandoned generators are all finalised', async () => {
    for (let i = 0; i < 10000; i++) {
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

    const all = Array.from({length: 10000}, () => Gcogen.from_iterable(produce));
    all.forEach(numbers => numbers.next(null));
    assertEqual(open, 10000);
    all.length = 0;
    await collectUntil(() => open === 0);
});

run();
