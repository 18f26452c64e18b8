// SPDX-License-Identifier: LGPL-2.1-or-later

// GJS 1.74 drops callbacks while a long sweep of its collector has paused. It may log a critical
// when the module finds that out, so criticals are not fatal here.

import Fixture from 'gi://Fixture';
import GLib from 'gi://GLib';
import System from 'system';

import {FIBER, Gcogen, assert, assertEqual, run, test} from './harness.js';

const count = (type, total) => Fixture.count(FIBER, type, total, null).buffer();

// Says whether what measure() gives has fallen by `amount` before the generator's end.
async function fallsInTime(generator, measure, amount) {
    let most = 0;

    for await (const _batch of generator.batches({size: 100})) {
        most = Math.max(most, measure());
        if (measure() < most - amount)
            return true;
    }
    return false;
}

test('objects do not pile up', async () => {
    assert(await fallsInTime(count(Fixture.Item, 300000), Fixture.get_live_elements, 10000));
});

test('large blocks do not pile up', async () => {
    const blocks = Gcogen.blocks('/dev/zero', {maxSize: 65536}).take(12000);

    System.gc();
    assert(await fallsInTime(blocks, Fixture.get_heap_size, 20e6));
});

test('a loop outlasts the collection of a million wrappers', async () => {
    let n = 0;

    for await (const batch of count(GLib.Bytes, 1100000).batches())
        n += batch.length;
    assertEqual(n, 1100000);
});

run();
