// SPDX-License-Identifier: LGPL-2.1-or-later

// GJS 1.74 drops callbacks while a long sweep of its collector has paused. It may log a critical
// when the module finds that out, so criticals are not fatal here.

import Fixture from 'gi://Fixture';
import GLib from 'gi://GLib';

import {FIBER, Gcogen, assert, assertEqual, run, test} from './harness.js';

test('large blocks do not pile up', async () => {
    const before = Fixture.get_heap_size();

    for await (const _batch of Gcogen.blocks('/dev/zero', {maxSize: 65536}).take(9000).batches())
        assert(Fixture.get_heap_size() - before < 400e6);
});

async function countAll(type, total) {
    let n = 0;

    for await (const batch of Fixture.count(FIBER, type, total, null).buffer().batches())
        n += batch.length;
    return n;
}

test('objects do not pile up', async () => {
    const before = Fixture.get_live_elements();

    assertEqual(await countAll(Fixture.Item, 200000), 200000);
    assert(Fixture.get_live_elements() - before < 200000);
});

test('a loop outlasts the collection of a million wrappers', async () => {
    assertEqual(await countAll(GLib.Bytes, 1100000), 1100000);
});

run();
