// SPDX-License-Identifier: LGPL-2.1-or-later

import Fixture from 'gi://Fixture';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {FIBER, Gcogen, assert, assertEqual, collectUntil, count, run, test} from './harness.js';

const MANY = 1000000;

// No collection is forced. A leak of the smallest allocation for each element is past the limit.
async function checkFlat(generator, total = MANY) {
    let n = 0, sampled = 0, early = 0, most = 0;

    for await (const batch of generator.batches()) {
        n += batch.length;
        if (n >= sampled + 5000) {
            sampled = n;
            most = Math.max(most, Fixture.get_heap_size());
            if (n <= total / 3)
                early = most;
            assert(Fixture.get_live_elements() < MANY / 8, 'elements pile up');
        }
    }
    assertEqual(n, total);
    assert(most - early < 16 * total, `the heap grew by ${most - early} bytes`);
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
    () => checkFlat(count(MANY / 4).map(n => n % 16 ? `${n}` : {n}), MANY / 4));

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
