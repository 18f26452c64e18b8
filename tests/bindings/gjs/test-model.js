// SPDX-License-Identifier: LGPL-2.1-or-later

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {
    Gcogen, assert, assertEqual, collectUntil, count, failureOf, run, test, turn, upTo,
} from './harness.js';

async function rowsOf(model) {
    while (!model.done)
        await turn();
    return upTo(model.n_items).map(i => model.get_item(i).value);
}

function signalsOf(model) {
    const signals = [];
    model.connect('items-changed', (_model, ...change) => signals.push(change));
    return signals;
}

test('an element takes the place of its key, or removes it', async () => {
    const model = new Gcogen.ListModel({
        generator: [['a', 1], ['b', 2], ['c', 3], ['a', 4], ['b', null]],
        key: ([name]) => name,
        remove: ([, size]) => size === null,
    });
    assertEqual(await rowsOf(model), [['a', 4], ['c', 3]]);
});

test('a row that comes again causes no signal', async () => {
    const hits = names => [...names].map(name => ({name, tags: [name]}));
    const model = new Gcogen.ListModel({generator: hits('abc'), key: hit => hit.name});

    await rowsOf(model);
    const signals = signalsOf(model);
    model.replace(hits('ca'));
    assertEqual((await rowsOf(model)).map(hit => hit.name), ['a', 'c']);
    assertEqual(signals, [[1, 1, 0]]);

    model.replace([{name: 'a', tags: ['a', 'new']}, ...hits('c')]);
    await rowsOf(model);
    assertEqual(signals.slice(1), [[0, 1, 1]]);
});

test('sort keys of all kinds', async () => {
    const keys = [
        null, -Infinity, -10, -1.5, 0, true, 2, 10, new Date(1000), 2n ** 60n, 2n ** 60n + 1n,
        '', 'a', 'a\0', 'a\x01', 'ab', 'é', '\ud800', '\uffff',
        [], [-2, 'z'], [1], [1, 'a'], [1, 'a', 0], [1, 'ab'], [10, 'a'],
    ];
    const generator = upTo(keys.length).reverse();
    const model = new Gcogen.ListModel({generator, sort_key: i => keys[i]});

    assertEqual(await rowsOf(model), upTo(keys.length));
});

test('each function sees an element once, and the best are kept', async () => {
    const calls = [0, 0, 0];
    const counting = (i, func) => n => calls[i]++ >= 0 && func(n);
    const model = new Gcogen.ListModel({
        generator: Gcogen.range(0, 3000),
        key: counting(0, n => `${n}`),
        remove: counting(1, n => n % 100 === 99),
        sortKey: counting(2, n => n % 1000),
        descending: true,
        max_items: 4,
    });

    assertEqual(await rowsOf(model), [998, 1998, 2998, 997]);
    assertEqual(calls, [3000, 3000, 2970]);
});

test('an exception reaches the owner', async () => {
    const thrown = new RangeError('three');
    const model = new Gcogen.ListModel({generator: count(9)});

    model.set_sort_key_func(n => {
        if (n === 3)
            throw thrown;
        return -n;
    });
    assertEqual(await rowsOf(model), [2, 1, 0]);
    assert(model.get_exception() === thrown && model.get_exception() === thrown);
    assertEqual(model.error.message, 'three');

    model.set_sort_key_func(() => ({}));
    model.replace([1]);
    assertEqual(model.get_exception(), null);
    await rowsOf(model);
    assert(model.get_exception() instanceof TypeError);
    assert(await failureOf(() => new Gcogen.ListModel({key: 'name'})) instanceof TypeError);
});

test('a search goes on after a bad pattern', async () => {
    const action = new Gio.SimpleAction({name: 'query', state: new GLib.Variant('s', '^t')});
    const model = new Gcogen.ListModel();
    const type = async text => {
        action.set_state(new GLib.Variant('s', text));
        await turn();
        return rowsOf(model);
    };

    model.search(Gcogen.from_property(action, 'state'), query => {
        const text = query.unpack();
        return text ? ['one', 'two', 'three'].filter(word => RegExp(text).test(word)) : null;
    });
    assertEqual(await rowsOf(model), ['two', 'three']);
    assertEqual(await type('('), ['two', 'three']);
    assert(model.get_exception() instanceof SyntaxError);
    assertEqual(await type('o'), ['one', 'two']);
    assertEqual(model.get_exception(), null);
    assertEqual(await type(''), []);
});

test('a model that is collected closes what it was reading', async () => {
    const states = [];
    function* endless(i) {
        try {
            states[i] = 'open';
            for (;;)
                yield new GObject.Object();
        } finally {
            states[i] = 'closed';
        }
    }

    await (async () => {
        const loading = new Gcogen.ListModel({generator: endless(0), page_size: 5, key: x => x});
        const searching = new Gcogen.ListModel();

        searching.search(Gcogen.from_iterable(endless(1)).zip(Gcogen.interval(1e9)), () => null);
        await turn();
        assertEqual(states, ['open', 'open']);
        assert(loading.n_items <= 5 && searching.n_items === 0);
    })();
    await collectUntil(() => !states.includes('open'));
});

test('stopping is no failure', async () => {
    const model = new Gcogen.ListModel({generator: Gcogen.range(0, 1e15), max_items: 10});

    model.connect('items-changed', () => model.stop());
    assertEqual(await rowsOf(model), [0]);
    assertEqual(model.error, null);
});

run();
