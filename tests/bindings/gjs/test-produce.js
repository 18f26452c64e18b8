// SPDX-License-Identifier: LGPL-2.1-or-later

import Fixture from 'gi://Fixture';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {
    FIBER, Gcogen, assert, assertEqual, count, drain, failureOf, run, test, turn, upTo,
} from './harness.js';

const Pairs = GObject.registerClass(class Pairs extends Gcogen.PolicyBuffer {
    vfunc_can_push_more() {
        return this.get_size() < 2;
    }
});

async function* slowly(iterable) {
    for (const element of iterable) {
        await turn();
        yield element;
    }
}

for (const [kind, wrap] of [['function*', iterable => iterable], ['async function*', slowly]]) {
    test(`${kind}: any value comes out as it went in`, async () => {
        const values = [
            0, -0, 1.5, NaN, 2 ** 53, true, '', 'été 🙂', 'a\0b', '\ud800', null, undefined, 5n,
            Symbol(), {}, new Map(), () => {}, new GObject.Object(), new GLib.Variant('i', 1),
        ];

        assertEqual(await drain(Gcogen.from_iterable(wrap(values))), values);
    });

    test(`${kind}: is lazy, and its finally has run after a break`, async () => {
        const events = [];
        const numbers = Gcogen.from_iterable(() => wrap(function* () {
            events.push('start');
            try {
                for (let i = 0; ; i++)
                    yield i;
            } finally {
                events.push('finally');
            }
        }()));

        await turn();
        assertEqual(events, []);
        for await (const number of numbers) {
            if (number === 20)
                break;
        }
        assertEqual(events, ['start', 'finally']);
    });

    test(`${kind}: an exception arrives as itself, after the elements`, async () => {
        const thrown = new RangeError('Too far');
        const failing = () => Gcogen.from_iterable(wrap(function* () {
            yield* upTo(9);
            throw thrown;
        }()), {type: GObject.TYPE_INT});
        const seen = [];

        const relayed = Fixture.relay(FIBER, failing(), null);
        assertEqual(await failureOf(() => drain(relayed, seen)), thrown);
        assertEqual(seen, upTo(9));

        const model = new Gcogen.ListModel({generator: failing()});
        while (model.error === null)
            await turn();
        assertEqual([model.get_n_items(), model.error.message], [9, 'Too far']);
    });

    test(`${kind}: an element of the wrong type fails in its place`, async () => {
        for (const wrong of ['five', 0.5, {}]) {
            const numbers =
                Gcogen.from_iterable(wrap([...upTo(5), wrong, 6]), {type: GObject.TYPE_INT});
            const seen = [];

            await failureOf(() => drain(numbers, seen));
            assertEqual(seen, upTo(5));
        }
    });
}

test('an async producer is told of a close through its cancellable', async () => {
    let hasCleanedUp = false;
    const numbers = Gcogen.from_iterable(async function* (cancellable) {
        try {
            yield 1;
            await new Promise(resolve => cancellable.connect(() => resolve()));
        } finally {
            await turn();
            hasCleanedUp = true;
        }
    });

    await numbers.next_async();
    const pending = failureOf(() => numbers.next_async());
    await turn();
    await numbers.close_async();
    assert(hasCleanedUp);
    assert((await pending).matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CLOSED));
});

test('break does not wait for an await that never ends', async () => {
    const numbers = Gcogen.from_iterable(async function* () {
        yield* upTo(6);
        await new Promise(() => {});
    });

    for await (const number of numbers) {
        if (number === 5)
            break;
    }
});

test('an async producer runs ahead only if it is given a buffer', async () => {
    let made = 0;

    async function* endless() {
        for (made = 0; ;)
            yield made++;
    }

    for await (const number of Gcogen.from_iterable(endless)) {
        assertEqual(made, number + 1);
        if (number === 20)
            break;
    }

    const buffered = Gcogen.from_iterable(endless, {buffer: Gcogen.Buffer.new('ring', 8)});
    assertEqual(await drain(buffered.take(100)), upTo(100));
    assert(made <= 108);
});

test('a blocking pull on an async producer fails, and does not hang', async () => {
    const error = await failureOf(() => Gcogen.from_iterable(slowly([1])).next(null));

    assert(error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.WOULD_BLOCK));
    assertEqual(Gcogen.from_iterable([1]).next(null), [Gcogen.Status.READY, 1]);
});

test('operators chain', async () => {
    const rows = count(1000).map(n => ({n})).filter(({n}) => n % 3).take(3);

    assertEqual((await drain(rows)).map(({n}) => n), [1, 2, 4]);
    assertEqual(await drain(count(9).take_while(n => n < 5).chunk(2)), [[0, 1], [2, 3], [4]]);
    assertEqual(await drain(count(2).concat(count(1), [7])), [0, 1, 0, 7]);
    assertEqual((await drain(count(2).merge(slowly([7])))).sort(), [0, 1, 7]);
    assertEqual(await drain(count(2).zip('ab')), [[0, 'a'], [1, 'b']]);
    assertEqual(await drain(count(3).flat_map(n => n === 1 ? [null] : count(n))), [null, 0, 1]);
    assertEqual((await drain(count(3).switch_to_latest(n => slowly([n])))).pop(), 2);
    assertEqual(count(1).map(String, GObject.TYPE_STRING).get_element_type(), GObject.TYPE_STRING);
});

test('an exception in a callback arrives as itself, after the elements', async () => {
    for (const thrown of [new Error('No'), 'text', undefined, Object.create(null)]) {
        const check = n => {
            if (n === 3)
                throw thrown;
            return true;
        };
        const seen = [];

        assertEqual(await failureOf(() => drain(count(9).filter(check), seen)), thrown);
        assertEqual(seen, upTo(3));
        assertEqual(await failureOf(() => count(9).foreach_async(check)), thrown);
    }
    assert(await failureOf(() => count(1).map(5)) instanceof TypeError);
});

test('elements are fitted to their type, or refused', async () => {
    const pass = (value, type) => drain(Gcogen.from_iterable([value], {type}));

    assertEqual((await pass(new Uint8Array(3), GLib.Bytes))[0].get_size(), 3);
    assertEqual(await pass(null, GObject.TYPE_STRING), [null]);
    assert(await failureOf(() => pass('a\0b', GObject.TYPE_STRING)) instanceof TypeError);
    assert(await failureOf(() => drain(Gcogen.from_iterable(5))) instanceof TypeError);
});

test('lines are split from a generator of bytes', async () => {
    const pieces = ['a\r', '\nb', 'c'].map(text => new TextEncoder().encode(text));

    assertEqual(await drain(Gcogen.lines(Gcogen.from_iterable(pieces))), ['a', 'bc']);
});

test('a pull can give up', () => {
    assertEqual(Gcogen.interval(3600e3).next_timeout(0, null)[0], Gcogen.Status.PENDING);
    assertEqual(Gcogen.range(7, 8).next_timeout(3600e3, null), [Gcogen.Status.READY, 7]);
});

test('a list model takes a chain', async () => {
    const generator = count(100).map(n => Fixture.Item.new(2 * n), Fixture.Item);
    const model = new Gcogen.ListModel({generator});

    while (!model.done)
        await turn();
    assertEqual([model.get_n_items(), model.get_item(21).get_number()], [100, 42]);
});

test('plugins are listed and loaded by name', async () => {
    const scheduler = Gcogen.Scheduler.new('manual');
    let hasRun = false;

    assert(Gcogen.Buffer.list_names().includes('array'));
    assert(Gcogen.Scheduler.list_names().includes('thread-pool'));
    assertEqual(await drain(count(50).buffer(Gcogen.Buffer.new('array', 8))), upTo(50));
    scheduler.post_func(() => (hasRun = true));
    scheduler.emit('run-until-idle');
    assert(hasRun);
    assert((await failureOf(() => Gcogen.Buffer.new('none', 0))) instanceof Gcogen.PluginError);
});

test('can_push_more can be overridden', () => {
    let made = 0;
    const numbers = Gcogen.from_iterable(function* () {
        for (;;)
            yield made++;
    }, {buffer: new Pairs()});

    numbers.next(null);
    assert(made <= 2);
    numbers.start_close();

    const before = Fixture.get_live_elements();
    const items = Fixture.count(FIBER, Fixture.Item, 100, new Pairs());
    items.next(null);
    assert(Fixture.get_live_elements() - before <= 2);
    assertEqual(items.count(null), 99);
});

test('a function answers for many elements as for one', async () => {
    const some = [
        ...upTo(9), -0, 0.5, 2 ** 40, NaN, '', '\ufeffa', 'é', 'b', 'a\0b',
        true, false, true, null, {},
    ];
    const results = upTo(600).map(i => some[i % some.length]);
    const mapped = await drain(Gcogen.range(0, 600).map(i => results[i]));
    assert(mapped.length === 600 && mapped.every((value, i) => Object.is(value, results[i])));

    const texts = upTo(99).map(i => ['\ufeff', '', 'été 🙂'][i % 3]);
    assertEqual(await drain(Gcogen.from_strv(texts).filter(() => true)), texts);
    assertEqual(await drain(Gcogen.range(0, 99).zip(Gcogen.range(1, 999), (a, b) => a + b)),
        upTo(99).map(i => 2 * i + 1));

    const seen = [];
    assertEqual(await drain(Gcogen.range(0, 999).take_while(i => seen.push(i) <= 40)), upTo(40));
    assertEqual(seen, upTo(41));
});

test('a failure among many elements comes in its place', async () => {
    const seen = [];
    const failure = await failureOf(() => drain(Gcogen.range(0, 99).map(i => {
        if (i === 40)
            throw new RangeError('planned');
        return i;
    }), seen));

    assert(failure instanceof RangeError);
    assertEqual(seen, upTo(40));
});

run();
