// SPDX-License-Identifier: LGPL-2.1-or-later

// Both sides of the GJS cases.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

import Gcogen from '../../gcogen/bindings/gjs/gcogen.js';

const promiseOf = number => new Promise(resolve => {
    Gio.Task.new(null, null, (_source, task) => resolve(task.propagate_int())).return_int(number);
});

// A file of JSON lines. Every other one is kept, and its total adds its own id to the one before.
let records;

function writeRecords(n) {
    const record = id => JSON.stringify(
        {id, name: `file-${id}.txt`, total: id % 2 ? 2 * id - 1 : id * (id === n - 1)});
    const [file] = Gio.File.new_tmp('gcogen-XXXXXX.jsonl');

    GLib.file_set_contents(file.get_path(),
        Array.from({length: n}, (_, id) => `${record(id)}\n`).join(''));
    return file;
}

const isKept = record => record.total > 0;
const addTotal = (sum, record) => sum + record.total;

async function* objects(n) {
    for (let id = 0; id < n; id++)
        yield {id};
}

async function sumIds(iterable) {
    let sum = 0;
    for await (const object of iterable)
        sum += object.id;
    return sum;
}

const sides = {
    async chain() {
        let sum = 0;
        for await (const batch of Gcogen.lines(records).map(JSON.parse).filter(isKept).batches())
            sum = batch.reduce(addTotal, sum);
        return sum;
    },

    async 'chain-arrays'() {
        const [, contents] = records.load_contents(null);
        const lines = new TextDecoder().decode(contents).split('\n');

        lines.pop();
        return lines.map(line => JSON.parse(line)).filter(isKept).reduce(addTotal, 0);
    },

    objects: n => sumIds(Gcogen.from_iterable(objects(n))),
    'objects-plain': n => sumIds(objects(n)),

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

async function time(side, n) {
    records = name.startsWith('chain') ? writeRecords(n) : null;
    try {
        const start = GLib.get_monotonic_time();
        const checksum = await side(n);
        return [GLib.get_monotonic_time() - start, checksum];
    } finally {
        if (records !== null)
            records.delete(null);
    }
}

async function measure(side, n) {
    await time(side, Math.ceil(n / 10));
    const [microseconds, checksum] = await time(side, n);
    print(microseconds * 1000 / n, checksum);
}

const loop = new GLib.MainLoop(null, false);
measure(sides[name], Number(size)).catch(logError).finally(() => loop.quit());
loop.run();
