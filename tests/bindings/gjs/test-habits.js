// SPDX-License-Identifier: LGPL-2.1-or-later

// What a JavaScript programmer takes for granted.

import Fixture from 'gi://Fixture';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

import {
    FIBER, Gcogen, assert, assertEqual, count, drain, failureOf, inFolder, run, test, turn, upTo,
} from './harness.js';

const thrown = new RangeError('planned');

function fail() {
    throw thrown;
}

const HOUR = 3600e3;

test('a producer runs only as far as it is pulled, through C too', async () => {
    const ways = [
        same => same,
        numbers => numbers.timeout(HOUR),
        numbers => numbers.timeout(HOUR).map(n => n).take(99),
        numbers => numbers.merge(),
        numbers => Gcogen.retry(() => numbers),
    ];

    for (const way of ways) {
        let made = 0;
        const numbers = Gcogen.from_iterable(function* () {
            while (made < 20)
                yield made++;
        });

        for await (const number of way(numbers))
            assertEqual([String(way), made], [String(way), number + 1]);
    }
});

test('a function is called only for what is pulled', async () => {
    const seen = [];

    for await (const number of Gcogen.range(100).tap(n => seen.push(n))) {
        if (number === 40)
            break;
    }
    assertEqual(seen, upTo(41));
});

test('a producer may use its buffer again', async () => {
    function* pieces() {
        const piece = new Uint8Array([0, 10]);
        for (piece[0] = 97; piece[0] < 102; piece[0]++)
            yield piece;
    }

    assertEqual(await drain(Gcogen.from_iterable(pieces).map(piece => piece[0] - 97)), upTo(5));
    assertEqual(await drain(Gcogen.lines(pieces)), [...'abcde']);
});

test('batches of an async producer start no step that nobody waits for', async () => {
    let made = 0;
    const numbers = Gcogen.from_iterable(async function* () {
        while (made < 5)
            yield made++;
    });

    for await (const batch of numbers.batches()) {
        await turn();
        assertEqual(made, batch.pop() + 1);
    }
});

test('a batch comes before the exception that cut it short', async () => {
    const numbers = Gcogen.range(9).map(n => n < 3 ? n : fail());
    const seen = [];

    assertEqual(await failureOf(() => drain(numbers.batches(), seen)), thrown);
    assertEqual(seen.flat(), upTo(3));
});

test('async functions and promises are awaited', async () => {
    const later = value => turn().then(() => value);
    const seen = [];

    assertEqual(await drain(count(5).filter(n => later(n % 2))), [1, 3]);
    assertEqual(await drain(Gcogen.from_iterable([later(1), 2])), [1, 2]);
    assertEqual(await drain(Gcogen.from_iterable(() => later(count(2)))), [0, 1]);
    assertEqual(await drain(count(2).zip('ab', (n, c) => later(c + n))), ['a0', 'b1']);
    assertEqual(await drain(count(1).switch_to_latest(() => later([7]))), [7]);
    assertEqual(await drain(count(1).combine_latest([2], (a, b) => later(a + b))), [2]);
    assertEqual(await count(4).fold_async((total, n) => later(total + n), 0), 6);
    await count(9).foreach_async(n => later().then(() => seen.push(n) < 3));
    assertEqual(seen, upTo(3));
    assertEqual(await failureOf(() => count(1).foreach_async(() => later().then(fail))), thrown);
});

test('what cannot be awaited is refused', () => inFolder({'a/b': ''}, async folder => {
    const attempts = [
        () => Gcogen.walk(folder, {prune: async () => false}),
        () => drain(Gcogen.walk(folder, {prune: () => Promise.resolve(false)})),
        () => count(1).foreach(async () => true),
        () => Gcogen.PushHandle.new().push(Promise.resolve(1)),
        () => new Gcogen.ListModel({key: async n => n}),
    ];

    for (const attempt of attempts)
        assert(await failureOf(attempt) instanceof TypeError, String(attempt));
}));

function* failingToCleanUp() {
    try {
        yield* upTo(9);
    } finally {
        fail();
    }
}

test('no exception is swallowed', () => inFolder({'a/b': ''}, async folder => {
    const demanded = func => {
        const handle = Gcogen.PushHandle.new();
        handle.set_demand_func(func);
        return handle.create_generator();
    };
    const started = () => {
        const numbers = Gcogen.from_iterable(failingToCleanUp).map(n => n);
        numbers.next();
        return numbers;
    };
    const attempts = [
        () => drain(Gcogen.walk(folder, {prune: fail})),
        () => drain(Gcogen.walk(folder, {prune: fail, contentsFirst: true})),
        () => count(1).foreach(fail),
        () => count(1).map(fail).next(),
        () => count(1).map(fail).timeout(HOUR).count(),
        () => count(1).map(fail).collect(null),
        () => count(1).fold_async(fail),
        () => drain(count(1).concurrent_map(fail)),
        () => drain(count(1).switch_to_latest(fail)),
        () => drain(Gcogen.retry(fail, 2, 0)),
        () => drain(demanded(fail)),
        () => drain(demanded(async () => fail())),
        () => drain(started().take(1)),
        () => started().first_async(),
        () => started().close_async(),
        () => started().close(),
        () => started().start_close(),
        () => started().elements().return(),
        () => started().timeout(HOUR).close_async(),
        () => started().merge([]).elements().return(),
    ];

    for (const attempt of attempts)
        assert(await failureOf(attempt) === thrown, String(attempt));
}));

test('a wrong argument is an exception that names it', async () => {
    const attempts = [
        [() => count(1).debounce('5'), '"5"'],
        [() => count(1).timeout(-1), '-1'],
        [() => count(1).take(1.5), '1.5'],
        [() => count(1).chunk(0), '0'],
        [() => count(1).map(n => n, 'string'), '"string"'],
        [() => count(1).batches({sise: 1}), 'sise'],
        [() => count(1).batches(64), '64'],
        [() => count(1).to_input_stream(), 'gint'],
        [() => Gcogen.range(), 'NaN'],
        [() => Gcogen.range(0, 1, 0), 'step'],
        [() => Gcogen.lines(7), '7'],
        [() => Gcogen.lines('x', {errors: 'ignore'}), 'ignore'],
        [() => Gcogen.walk(null), 'null'],
        [() => Gcogen.spawn('ls -l'), 'array'],
        [() => Gcogen.split('x', ''), 'delimiter'],
        [() => Gcogen.merge(count(1)), 'array'],
    ];

    for (const [attempt, word] of attempts) {
        const error = await failureOf(attempt);
        assert(error instanceof Error && error.message.includes(word), `${attempt}: ${error}`);
    }
});

test('the garbage collector is left alone', async () => {
    const {gc} = System;

    System.gc = fail;
    try {
        assertEqual(await Gcogen.range(60000).map(n => ({n})).count_async(), 60000);
        await drain(Fixture.count(FIBER, GLib.Bytes, 60000, Gcogen.Buffer.new('ring', 0)));
    } finally {
        System.gc = gc;
    }
});

test('other objects are left as they were', () => {
    for (const name of [Symbol.asyncIterator, 'batches', 'elements', 'tap'])
        assert(!(name in new GObject.Object()) && !(name in new Gio.Cancellable()));
});

test('a range may have only a stop', async () => {
    assertEqual(await drain(Gcogen.range(3)), [0, 1, 2]);
    assertEqual(await drain(Gcogen.range(3, 0, -2)), [3, 1]);
    assertEqual(await drain(Gcogen.range(5, Infinity).take(2)), [5, 6]);
});

test('times are in milliseconds', async () => {
    const silent = () => Gcogen.from_iterable([new Promise(() => {})]);
    const waits = [
        () => Gcogen.interval(20).first_async(),
        () => failureOf(() => drain(silent().timeout(20))),
        () => count(1).concat(silent()).debounce(20).first_async(),
        () => count(1).concat(silent()).chunk_timed(9, 20).first_async(),
        () => drain(Gcogen.interval(0.5).throttle(20).take(2)),
        () => Gcogen.interval(HOUR).next_timeout(20),
        () => failureOf(() => drain(Gcogen.retry(fail, 2, 20))),
    ];

    for (const wait of waits) {
        const start = GLib.get_monotonic_time();
        await wait();
        const milliseconds = (GLib.get_monotonic_time() - start) / 1000;
        assert(milliseconds >= 19 && milliseconds < 15000, `${wait} took ${milliseconds} ms`);
    }
});

test('a loop over what is always ready lets the main loop run', async () => {
    for (const loop of [
        endless => drain(endless.filter(() => false)),
        endless => endless.foreach_async(() => {}),
        endless => endless.map(async n => n).count_async(),
        endless => drain(endless.filter(() => false).timeout(HOUR)),
    ]) {
        let hasRun = false;

        GLib.timeout_add(GLib.PRIORITY_DEFAULT, 5, () => !(hasRun = true));
        await loop(Gcogen.from_iterable(function* () {
            while (!hasRun)
                yield 0;
        }));
    }
});

test('no element comes after a close', async () => {
    for (const numbers of [Gcogen.range(999), Gcogen.range(999).map(n => n)]) {
        const seen = [];
        const error = await failureOf(async () => {
            for await (const number of numbers) {
                if (seen.push(number) === 40)
                    numbers.start_close();
            }
        });

        assert(error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CLOSED));
        assertEqual(seen, upTo(40));
    }
});

test('a producer can close its own generator', async () => {
    let hasCleanedUp = false;
    const numbers = Gcogen.from_iterable(function* () {
        try {
            numbers.start_close();
            yield 1;
        } finally {
            hasCleanedUp = true;
        }
    });

    assert((await failureOf(() => drain(numbers))) instanceof Gio.IOErrorEnum);
    assert(hasCleanedUp);
});

test('a second consumer of a script is refused, and the first goes on', async () => {
    const numbers = count(50).map(n => turn().then(() => n));
    const first = drain(numbers);
    const error = await failureOf(() => drain(numbers));

    assert(error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.PENDING));
    assertEqual(await first, upTo(50));
});

test('a blocking pull that is refused loses nothing', async () => {
    const numbers = count(3).map(async n => n);
    const error = await failureOf(() => numbers.next());

    assert(error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.WOULD_BLOCK));
    assertEqual(await drain(numbers), upTo(3));
});

run();
