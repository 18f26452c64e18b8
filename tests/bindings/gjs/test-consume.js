// SPDX-License-Identifier: LGPL-2.1-or-later

import Fixture from 'gi://Fixture';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {
    FIBER, Gcogen, assert, assertEqual, count, drain, failureOf, run, test, turn, upTo,
} from './harness.js';

const isIOError = (error, code) => error.matches(Gio.IOErrorEnum, code);

test('for await gives each element once, in order', async () => {
    assertEqual(await drain(count(3000)), upTo(3000));
    assertEqual(await drain(count(0)), []);
    assertEqual(await drain(Gcogen.range(-2, 2)), [-2, -1, 0, 1]);
});

test('64-bit numbers cross whole, or as the nearest number', async () => {
    for (const start of [2 ** 31, 2 ** 32, -(2 ** 31), -(2 ** 32), 2 ** 53 - 3, 4 - 2 ** 53]) {
        const expected = [start - 1, start, start + 1];
        assertEqual(await drain(Gcogen.range(start - 1, start + 2)), expected);
    }

    const large = [2n ** 62n + 511n, 2n ** 62n + 513n, 2n ** 63n - 1n, -(2n ** 63n)];
    const handle = Gcogen.PushHandle.new(GObject.TYPE_INT64);

    large.forEach(number => handle.push(number));
    handle.end();
    assertEqual(await drain(handle.create_generator()), large.map(Number));
});

test('elements outlive their batch', async () => {
    const all = type => drain(Fixture.count(FIBER, type, 2000, null));
    const digits = upTo(2000).map(String);

    assertEqual(await all(GObject.TYPE_STRING), digits);
    assertEqual((await all(GLib.Bytes)).map(b => new TextDecoder().decode(b.toArray())), digits);
    assertEqual((await all(Fixture.Item)).map(item => item.get_number()), upTo(2000));
});

test('batches are arrays, and keep to their size', async () => {
    const batches = await drain(count(1000).batches({size: 64}));

    assertEqual(batches.flat(), upTo(1000));
    assert(batches.every(batch => batch.length > 0 && batch.length <= 64));
    assert(batches.some(batch => batch.length > 1));
});

test('break closes the generator, and waits for its cleanup', async () => {
    for (const iterate of [numbers => numbers, numbers => numbers.batches()]) {
        const before = Fixture.get_live_producers();
        const numbers = Fixture.count_then_stall(FIBER, 5);

        for await (const _element of iterate(numbers))
            break;
        assertEqual(Fixture.get_live_producers(), before);
        assert(isIOError(await failureOf(() => drain(numbers)), Gio.IOErrorEnum.CLOSED));
    }
});

test('with keepOpen, break loses nothing', async () => {
    const numbers = count(100);

    for await (const number of numbers.elements({keepOpen: true})) {
        if (number === 40)
            break;
    }
    assertEqual(await drain(numbers), upTo(100).slice(41));
});

test('cancelling loses nothing', async () => {
    const cancellable = new Gio.Cancellable();
    const numbers = count(100);
    const error = await failureOf(async () => {
        for await (const number of numbers.elements({cancellable})) {
            if (number === 40)
                cancellable.cancel();
        }
    });

    assert(isIOError(error, Gio.IOErrorEnum.CANCELLED));
    assertEqual(await drain(numbers), upTo(100).slice(41));
});

test('an error follows the elements, once', async () => {
    const numbers = Fixture.count_then_fail(FIBER, 50);
    const seen = [];

    assert(isIOError(await failureOf(() => drain(numbers, seen)), Gio.IOErrorEnum.BROKEN_PIPE));
    assertEqual(seen, upTo(50));
    assertEqual(await drain(numbers), []);
});

test('a second consumer is refused, and the first goes on', async () => {
    const numbers = count(50);
    const first = drain(numbers);

    assert(isIOError(await failureOf(() => drain(numbers)), Gio.IOErrorEnum.PENDING));
    assertEqual(await first, upTo(50));
});

test('calls of next() may overlap, as with an async generator', async () => {
    const iterator = count(40).elements();
    const steps = await Promise.all(upTo(42).map(() => iterator.next()));

    assertEqual(steps.map(step => step.value), [...upTo(40), undefined, undefined]);
});

test('a slow loop lets the main loop run within a batch', async () => {
    const numbers = count(2000);
    let hasRun = false;

    for await (const number of numbers) {
        if (number === 1100) {
            GLib.idle_add(GLib.PRIORITY_DEFAULT, () => !(hasRun = true));
            for (const start = Date.now(); Date.now() < start + 2;);
        } else if (number === 1101) {
            assert(hasRun);
        }
    }
});

test('asynchronous methods give promises', async () => {
    const numbers = count(6);
    const stream = Gio.MemoryOutputStream.new_resizable();

    assertEqual((await numbers.next_async()).value, 0);
    assertEqual(await numbers.next_batch_async(1), [1]);
    await numbers.foreach_async(number => number < 3);
    assertEqual(await numbers.collect_async(), [4, 5]);
    assert((await count(0).next_async()).done);
    assertEqual(await count(7).count_async(), 7);
    assertEqual((await count(7).skip(2).first_async()).value, 2);
    assertEqual(await count(3).fold_async((all, n) => [n, ...all], []), [2, 1, 0]);
    assertEqual(await Gcogen.from_strv(['a', 'bc']).splice_async(stream, '\n'), 5);
});

test('asynchronous methods still take a callback', async () => {
    const numbers = count(1);
    const result = await new Promise(resolve => numbers.next_async(null, (_, r) => resolve(r)));

    assertEqual(numbers.next_finish(result), [Gcogen.Status.READY, 0]);
});

test('lines and walk take a path or a file', async () => {
    const folder = GLib.dir_make_tmp(null);
    const file = Gio.File.new_for_path(`${folder}/été`);

    file.replace_contents('\ufeffone\r\ntwo', null, false, 0, null);
    try {
        assertEqual(await drain(Gcogen.lines(file.get_path())), ['one', 'two']);
        assertEqual([...(await drain(Gcogen.read_byte_lines(file, 0)))[1]], [116, 119, 111]);
        assertEqual(await drain(Gcogen.walk(folder).map(entry => entry.get_name())), ['été']);
    } finally {
        file.delete(null);
        file.get_parent().delete(null);
    }
    assert(isIOError(await failureOf(() => drain(Gcogen.lines(file))), Gio.IOErrorEnum.NOT_FOUND));
});

test('a signal gives arrays of its arguments', async () => {
    const store = new Gio.ListStore();
    const changes = Gcogen.from_signal(store, 'items-changed', 0);
    const first = changes.first_async();

    await turn();
    store.append(new GObject.Object());
    assertEqual((await first).value, [0, 0, 1]);
});

test('a second copy of the module changes nothing', async () => {
    const {map} = Gcogen.Generator.prototype;
    const [bytes] = Gio.File.new_for_path(GLib.getenv('GCOGEN_GJS_MODULE')).load_bytes(null);
    const [copy] = Gio.File.new_tmp('XXXXXX.js');

    copy.replace_contents(bytes.toArray(), null, false, 0, null);
    try {
        assertEqual((await import(copy.get_uri())).default, Gcogen);
    } finally {
        copy.delete(null);
    }
    assertEqual(Gcogen.Generator.prototype.map, map);
});

run();
