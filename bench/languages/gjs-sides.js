// SPDX-License-Identifier: LGPL-2.1-or-later

// Both sides of the GJS cases.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

import Gcogen from '../../gcogen/bindings/gjs/gcogen.js';

const promiseOf = number => new Promise(resolve => {
    Gio.Task.new(null, null, (_source, task) => resolve(task.propagate_int())).return_int(number);
});

const sides = {
    async 'for-await'(n) {
        let sum = 0;
        for await (const number of Gcogen.range(0, n))
            sum += number;
        return sum;
    },

    async batches(n) {
        let sum = 0;
        for await (const batch of Gcogen.range(0, n).batches()) {
            for (const number of batch)
                sum += number;
        }
        return sum;
    },

    async task(n) {
        let sum = 0;
        for (let i = 0; i < n; i++)
            sum += await promiseOf(i);
        return sum;
    },
};

const [name, size] = System.programArgs;
if (!(name in sides && size > 0)) {
    printerr(`Usage: gjs-sides.js SIDE N\nSides: ${Object.keys(sides).join(' ')}`);
    System.exit(2);
}

async function measure(side, n) {
    await side(Math.ceil(n / 10));
    const start = GLib.get_monotonic_time();
    const checksum = await side(n);
    print((GLib.get_monotonic_time() - start) * 1000 / n, checksum);
}

const loop = new GLib.MainLoop(null, false);
measure(sides[name], Number(size)).catch(logError).finally(() => loop.quit());
loop.run();
