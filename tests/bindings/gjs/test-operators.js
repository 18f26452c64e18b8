// SPDX-License-Identifier: LGPL-2.1-or-later

// The operators and sources that C does the work of. test-differential.js has the others.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {
    Gcogen, assert, assertEqual, count, drain, failureOf, inFolder, run, test, turn, upTo,
} from './harness.js';

const thrown = new RangeError('planned');
const text = bytes => new TextDecoder().decode(bytes);

function* failingAfter(n) {
    yield* upTo(n);
    throw thrown;
}

test('catch goes on, ends or fails', async () => {
    const missing = () => Gcogen.lines('/no/such/file');

    assertEqual(await drain(missing().catch(error => [`${error.code}`])), ['1']);
    assertEqual(await drain(missing().catch(() => {})), []);
    assertEqual(await drain(missing().catch(async () => null)), []);
    assertEqual(await failureOf(() => drain(missing().catch(() => failingAfter(0)))), thrown);
});

// GJS warns of a rejection that has no handler by the main loop's next turn.
test('a source that is rejected before its first pull fails that pull', async () => {
    const rejectAfterASlice = () => {
        GLib.usleep(3000);
        return Promise.reject(thrown);
    };
    const makers = [
        () => Gcogen.from_iterable(Promise.reject(thrown)),
        () => Gcogen.range(1).concat(Promise.reject(thrown)),
        () => Gcogen.lines('/no/such/file').catch(rejectAfterASlice),
        () => Gcogen.range(1).flat_map(rejectAfterASlice),
        () => Gcogen.range(1).switch_to_latest(rejectAfterASlice),
        () => Gcogen.retry(rejectAfterASlice, 2, 0),
    ];

    for (const make of makers) {
        const generator = make();

        await turn();
        assertEqual(await failureOf(() => drain(generator)), thrown);
    }
});

test('retry is told the last error, and can give up', async () => {
    const errors = [];
    const flaky = async error => errors.push(error) < 3 ? failingAfter(1) : [{}];

    assertEqual((await drain(Gcogen.retry(flaky, 5, 0))).map(Boolean), [false, false, true]);
    assertEqual(errors, [null, thrown, thrown]);

    const once = Gcogen.retry(error => error ? null : failingAfter(2), Infinity, 0);
    const seen = [];
    assertEqual([await failureOf(() => drain(once, seen)), seen], [thrown, [0, 1]]);
});

test('arrays of sources', async () => {
    const seen = [];
    const merged = Gcogen.merge([failingAfter(0), count(500), ['a']], {delayError: true});

    assertEqual([await failureOf(() => drain(merged, seen)), seen.length], [thrown, 501]);
    assertEqual(await drain(Gcogen.concat([count(2), 'a', Gcogen.range(1)])), [0, 1, 'a', 0]);
    assertEqual(await drain(Gcogen.zip([count(2), 'abc', count(9)])), [[0, 'a', 0], [1, 'b', 1]]);
    for (const join of [Gcogen.concat, Gcogen.merge, Gcogen.zip])
        assertEqual(await drain(join([])), []);
    assertEqual(Gcogen.merge([count(1), count(1)]).get_element_type(), GObject.TYPE_INT);
});

test('each branch of a tee gets the elements and the exception', async () => {
    const branches = Gcogen.from_iterable(failingAfter(30)).map(n => ({n})).tee(3, 4);
    const seen = [[], []];

    branches.pop().start_close();
    assertEqual(await Promise.all(branches.map((one, i) => failureOf(() => drain(one, seen[i])))),
        [thrown, thrown]);
    assertEqual(seen[0], seen[1]);
    assertEqual(seen[0].map(({n}) => n), upTo(30));
});

test('concurrent_map keeps to its bound, and to the order unless told not to', async () => {
    let running = 0, most = 0;
    const work = async n => {
        most = Math.max(most, ++running);
        while (most < 3)
            await turn();
        running--;
        return {n};
    };

    assertEqual((await drain(count(20).concurrent_map(work, 3))).map(({n}) => n), upTo(20));
    assertEqual(most, 3);

    let finishFirst;
    const first = new Promise(resolve => (finishFirst = resolve));
    const results = count(2).concurrent_map(n => n || first, 2, {ordered: false});
    assertEqual(await drain(results.tap(() => finishFirst(0))), [1, 0]);
});

test('a close cancels concurrent calls, and waits only for those that can tell', async () => {
    let cancelled = 0;
    const waiting = (n, cancellable) => n === 0 || new Promise(resolve => {
        cancellable.connect(() => turn().then(() => resolve(cancelled++)));
    });

    for (const func of [waiting, n => n === 0 || new Promise(() => {})]) {
        for await (const _result of Gcogen.range(3).concurrent_map(func))
            break;
        assertEqual(cancelled, 2);
    }
});

test('keys are compared by what they hold', async () => {
    const object = {};
    const makeKeys = () => [
        1, '1', '\0number 1', NaN, null, [1], ['1'], [1, [object]], new Uint8Array([1]), object,
        Gio.File.new_for_path('/a'), new GLib.Variant('i', 1), new GLib.Variant('u', 1),
    ];
    const twice = makeKeys().flatMap((key, i) => [key, makeKeys()[i]]);

    assertEqual(await Gcogen.from_iterable(twice).distinct().count_async(), twice.length / 2);
    assertEqual(await drain(Gcogen.from_iterable(twice).group_adjacent().map(all => all.length)),
        makeKeys().map(() => 2));
    assertEqual(await Gcogen.from_iterable([{}, {}]).distinct().count_async(), 2);
});

test('properties and signals', async () => {
    const action = new Gio.SimpleAction({name: 'a'});
    const notified = Gcogen.from_signal(action, 'notify::enabled');
    const states = Gcogen.from_property(action, 'enabled').combine_latest([{}]).map(([is]) => is);

    assertEqual(await drain(states.tap(() => action.set_enabled(false)).take(2)), [true, false]);
    assertEqual((await notified.first_async()).value[0].name, 'enabled');
});

test('a push handle takes any value, and any exception', async () => {
    const handle = Gcogen.PushHandle.new();
    const values = [1, 'a\0', {}, null];
    const seen = [];

    values.forEach(value => handle.push(value));
    handle.fail(thrown);
    assertEqual(await failureOf(() => drain(handle.create_generator(), seen)), thrown);
    assertEqual(seen, values);
});

test('a close waits for the close function of a push handle', async () => {
    const handle = Gcogen.PushHandle.new(GObject.TYPE_INT, 'latest');
    let hasCleanedUp = false;

    handle.set_close_func(() => turn().then(() => (hasCleanedUp = true)));
    await handle.create_generator().close_async();
    assert(hasCleanedUp);
});

test('buffers and schedulers go by name', async () => {
    let made = 0;
    const numbers = count(99).tap(() => made++).buffer('ring', 8);

    assertEqual(await drain(count(9).buffer('array').run_on('thread-pool', 'ring')), upTo(9));
    assertEqual(await drain(numbers.tap(n => assert(made <= n + 8))), upTo(99));
    assertEqual(await drain(Gcogen.from_iterable('ab', {buffer: 'ring'})), ['a', 'b']);
});

test('strings and bytes make a stream', async () => {
    const stream = Gcogen.from_iterable(['é\n', new Uint8Array([98])]).to_input_stream();
    const sink = Gio.MemoryOutputStream.new_resizable();

    assertEqual(await drain(Gcogen.lines(stream)), ['é', 'b']);
    assertEqual(await count(3).map(n => `${n}`).splice_async(sink, '\n'), 6);
});

test('lines, records and blocks', async () => {
    const bytes = new Uint8Array([97, 0xe9, 10, 98, 0, 99]);

    assertEqual(await drain(Gcogen.lines([bytes.slice(0, 4)], {errors: 'replace'})), ['a�', 'b']);
    assertEqual(await drain(Gcogen.lines(bytes.slice(0, 2), {encoding: 'latin1'})), ['aé']);
    assertEqual(await drain(Gcogen.byte_lines(bytes).map(line => line.length)), [2, 3]);
    assertEqual(await drain(Gcogen.split(bytes, '\0').map(record => record.length)), [4, 1]);
    assertEqual(await drain(Gcogen.split(['a--b', '-', '-c'], '--').map(text)), [...'abc']);
    assertEqual(await drain(Gcogen.blocks(bytes).map(block => block.get_size())), [6]);
});

test('commands', async () => {
    const shell = (script, options) => Gcogen.spawn(['/bin/sh', '-c', script], options);
    const options = {cwd: '/', env: {NAME: 'a b'}, okCodes: [1]};
    const both = await drain(shell('echo out; echo err >&2', {bothStreams: true}));

    assertEqual(await drain(Gcogen.lines(shell('echo "$NAME"; pwd; exit 1', options))),
        ['a b', '/']);
    assertEqual(both.map(line => `${line.text} ${line.is_stderr}`).sort(),
        ['err true', 'out false']);

    const error = await failureOf(() => drain(shell('echo $((6*7)) >&2; exit 3')));
    assert(error.message.includes('42'));
});

test('a file is followed, and a folder watched', () => inFolder({log: 'old\n'}, async folder => {
    const lines = Gcogen.lines(Gcogen.follow(`${folder}/log`));
    const changes = Gcogen.watch(folder).filter(entry => entry.name === 'new');
    const log = Gio.File.new_for_path(`${folder}/log`).append_to(0, null);

    assertEqual((await lines.next_async()).value, 'old');
    log.write_all('new\n', null);
    log.close(null);
    assertEqual((await lines.first_async()).value, 'new');
    assertEqual(Gcogen.follow(`${folder}/log`, {fromEnd: true}).next_timeout(5)[0],
        Gcogen.Status.PENDING);

    GLib.file_set_contents(`${folder}/new`, '');
    assertEqual((await changes.first_async()).value.file_type, Gio.FileType.REGULAR);
}));

test('the options of a walk', () => inFolder({'a/b/c': 'deep\n', 'a/d': 'up\n'}, async folder => {
    const walk = (root, options) => drain(Gcogen.walk(root, options).map(e => e.relative_path));

    assertEqual(await walk(`${folder}/a/b`, {includeRoot: true, contentsFirst: true}), ['c', '']);
    assertEqual((await walk(folder, {prune: e => e.name === 'b', sameFileSystem: true})).sort(),
        ['a', 'a/b', 'a/d']);

    Gio.File.new_for_path(`${folder}/link`).make_symbolic_link('a/b', null);
    assert((await walk(folder, {followSymlinks: true})).some(path => path.endsWith('/c')));
    assertEqual(await drain(Gcogen.lines(`${folder}/link/../d`)), ['up']);
    assertEqual((await walk(`${folder}/link/..`, {maxDepth: 1})).sort(), ['b', 'd']);
}));

run();
