// SPDX-License-Identifier: LGPL-2.1-or-later

// Runs random chains twice, in gcogen and as plain async generators, and compares the logs of all
// that happens: each step of a producer, call, element, exception and cleanup.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import {Gcogen, assert, assertEqual, collectUntil, run, test, turn, upTo} from './harness.js';

const SEED = Number(GLib.getenv('GCOGEN_TEST_SEED') || 1);
const N_CHAINS = 600;
const INDICES = upTo(9 ** 5); // longer than any chain

function makeRandom(seed) {
    let state = seed;
    const next = n => {
        state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
        return Math.floor(state / 2 ** 32 * n);
    };

    next(1);
    next(1);
    return next;
}

async function* gather(source, startsGroup, isFull) {
    let group = [];
    try {
        for await (const element of source) {
            if (await startsGroup(element) && group.length > 0)
                yield group.splice(0);
            if (isFull(group.push(element)))
                yield group.splice(0);
        }
    } catch (exception) {
        if (group.length > 0)
            yield group;
        group = [];
        throw exception;
    }
    if (group.length > 0)
        yield group;
}

const plain = {
    async *map(source, func) {
        for await (const element of source)
            yield func(element);
    },
    async *filter(source, func) {
        for await (const element of source) {
            if (await func(element))
                yield element;
        }
    },
    async *tap(source, func) {
        for await (const element of source) {
            await func(element);
            yield element;
        }
    },
    async *take_while(source, func) {
        for await (const element of source) {
            if (!await func(element))
                return;
            yield element;
        }
    },
    async *skip_while(source, func) {
        let isSkipping = true;
        for await (const element of source) {
            isSkipping = isSkipping && await func(element);
            if (!isSkipping)
                yield element;
        }
    },
    async *distinct(source, func) {
        const seen = new Set();
        for await (const element of source) {
            if (seen.size < seen.add(await func(element)).size)
                yield element;
        }
    },
    async *scan(source, func, initial) {
        let total = initial;
        for await (const element of source)
            yield total = await func(total, element);
    },
    async *take(source, count) {
        let left = count;
        if (left === 0)
            return;
        for await (const element of source) {
            yield element;
            if (--left === 0)
                return;
        }
    },
    async *skip(source, count) {
        let left = count;
        for await (const element of source) {
            if (left-- <= 0)
                yield element;
        }
    },
    async *flat_map(source, func) {
        for await (const element of source) {
            for await (const inner of await func(element))
                yield inner;
        }
    },
    async *concat(source, other) {
        yield* source;
        for await (const element of other)
            yield element;
    },
    async *catch(source, func) {
        try {
            yield* source;
        } catch (exception) {
            for await (const element of await func(exception))
                yield element;
        }
    },
    async *zip(source, array) {
        let i = 0;
        for await (const element of source) {
            yield [element, array[i++]];
        }
    },
    chunk: (source, count) => gather(source, () => false, length => length === count),
    group_adjacent(source, func) {
        let last;
        return gather(source, async element => last !== (last = await func(element)), () => false);
    },
};

const weigh = value => [value].flat(9).reduce((sum, part) => sum + part, 0);

// Makes the parts of a chain. With the same seed it makes the same ones for both sides.
class Parts {
    constructor(seed) {
        this.random = makeRandom(seed);
        this.log = [];
        this.nOpen = 0;
    }

    producer(name, random = this.random) {
        const length = random(9), failAt = random(30), kind = random(4);
        const note = event => this.log.push(`${name} ${event}`);
        const open = change => (this.nOpen += change);

        function* steps() {
            open(1);
            try {
                for (let i = 0; i < length; i++) {
                    note(i);
                    if (i === failAt)
                        throw new Error(name);
                    yield kind === 1 ? Promise.resolve(i) : i;
                }
            } finally {
                note('cleanup');
                open(-1);
            }
        }

        async function* slowSteps() {
            try {
                for (const step of steps()) {
                    await (kind === 3 && step % 4 === 1 ? turn() : null);
                    yield step;
                }
            } finally {
                await null;
                note('late cleanup');
            }
        }

        return kind < 2 ? steps() : slowSteps();
    }

    func(name, compute) {
        const failAt = this.random(40), isAsync = this.random(3) === 0;
        let nCalls = 0;
        const call = (...args) => {
            this.log.push(`${name}(${args})`);
            if (nCalls++ === failAt)
                throw new Error(name);
            return compute(...args);
        };

        return isAsync ? (...args) => Promise.resolve().then(() => call(...args)) : call;
    }

    operator(index) {
        const names = Object.keys(plain), operator = names[this.random(names.length)];
        const name = `${operator}${index}`, n = this.random(6), seed = this.random(1e6);
        const inner = value => this.producer(name, makeRandom(seed + 977 * value));
        const makeArguments = {
            filter: () => [this.func(name, value => weigh(value) % 3 !== n)],
            take_while: () => [this.func(name, value => weigh(value) < 3 * n)],
            skip_while: () => [this.func(name, value => weigh(value) < n)],
            scan: () => [this.func(name, (total, value) => total + weigh(value)), n],
            take: () => [n],
            skip: () => [n >> 1],
            chunk: () => [n + 1],
            zip: () => [INDICES],
            concat: () => [this.producer(name)],
            flat_map: () => [this.func(name, value => inner(weigh(value)))],
            catch: () => [this.func(name, () => inner(0))],
        }[operator] || (() => [this.func(name, value => (weigh(value) + 1 >> 1) % (n + 2))]);

        return [operator, ...makeArguments()];
    }

    chain(isPlain) {
        const source = this.producer('source');
        let chain = isPlain ? plain.map(source, value => value) : Gcogen.from_iterable(source);

        for (let i = this.random(5); i > 0; i--) {
            const [operator, ...args] = this.operator(i);
            chain = isPlain ? plain[operator](chain, ...args) : chain[operator](...args);
        }
        return chain;
    }
}

// Cancels at random, between elements and during pulls, and goes on each time with a new loop.
async function* interrupted(generator, random) {
    try {
        for (;;) {
            const cancellable = new Gio.Cancellable();
            try {
                for await (const element of generator.elements({cancellable, keepOpen: true})) {
                    yield element;
                    if (random(3) === 0)
                        cancellable.cancel();
                    else if (random(2) === 0)
                        Promise.resolve().then(() => cancellable.cancel());
                }
                return;
            } catch (exception) {
                if (!(exception instanceof Gio.IOErrorEnum && cancellable.is_cancelled()))
                    throw exception;
            }
        }
    } finally {
        await generator.close_async();
    }
}

async function consume(seed, isPlain) {
    const parts = new Parts(seed);
    const chain = parts.chain(isPlain);
    const stopAt = parts.random(12), throws = parts.random(2), way = parts.random(3);
    let n = 0;
    const visit = element => {
        parts.log.push(`got ${JSON.stringify(element)}`);
        if (n === stopAt && throws)
            throw new Error('body');
        return n++ !== stopAt;
    };

    try {
        if (way === 0 && !isPlain) {
            await chain.foreach_async(visit);
            await chain.close_async();
        } else {
            const isInterrupted = way === 1 && !isPlain;
            for await (const element of isInterrupted ? interrupted(chain, parts.random) : chain) {
                if (!visit(element))
                    break;
            }
        }
    } catch (exception) {
        parts.log.push(`threw ${exception.message}`);
    }
    return parts;
}

const seedOf = i => SEED * 1000003 + 7919 * i;

test('chains agree with plain async generators', async () => {
    let nEvents = 0;

    for (let i = 0; i < N_CHAINS; i++) {
        const expected = await consume(seedOf(i), true), actual = await consume(seedOf(i), false);

        assertEqual([`seed ${SEED}, chain ${i}`, ...actual.log],
            [`seed ${SEED}, chain ${i}`, ...expected.log]);
        assertEqual(actual.nOpen, 0);
        nEvents += actual.log.length;
    }
    assert(nEvents > 10 * N_CHAINS);
});

async function pullSome(parts, isPlain) {
    const iterator = parts.chain(isPlain)[Symbol.asyncIterator]();

    try {
        for (let n = parts.random(4); n > 0; n--)
            parts.log.push(JSON.stringify(await iterator.next()));
    } catch (exception) {
        parts.log.push(exception.message);
    }
    if (isPlain)
        await iterator.return();
}

test('a chain that is dropped cleans up as one that is closed', async () => {
    const pairs = [];

    for (let i = 0; i < N_CHAINS / 4; i++) {
        pairs.push([new Parts(seedOf(i)), new Parts(seedOf(i))]);
        await pullSome(pairs[i][0], false);
        await pullSome(pairs[i][1], true);
    }
    await collectUntil(() => pairs.every(([one, other]) => one.log.length >= other.log.length));
    // The collector frees the stages of a chain in any order.
    pairs.forEach(([actual, expected]) => assertEqual(actual.log.sort(), expected.log.sort()));
});

run();
