// SPDX-License-Identifier: LGPL-2.1-or-later

import Fixture from 'gi://Fixture';
import GObject from 'gi://GObject';
import System from 'system';

import {
    FIBER, THREAD, Gcogen, assert, assertEqual, collectUntil, count, drain, failureOf, run, test,
    upTo,
} from './harness.js';

const N = 600;
let misplaced = 0;

function visit(n) {
    if (!Fixture.is_on_main_stack())
        misplaced++;
    if (n % 150 === 75)
        System.gc();
    return n;
}

const Watchful = GObject.registerClass(class Watchful extends Gcogen.PolicyBuffer {
    vfunc_can_push_more() {
        return visit(this.get_size()) < 5;
    }
});

function* produce() {
    try {
        for (let n = 0; n < N; n++)
            yield visit(n);
    } finally {
        visit(0);
    }
}

async function* produceAsync() {
    yield* produce();
}

// Each callback has a C producer above it, which pulls from its own stack or thread.
function pipeline(kind, source) {
    const boxed = Fixture.relay(kind, source.map(n => ({n: visit(n)})), null);
    const even = boxed.filter(({n}) => visit(n) % 2 === 0).buffer(new Watchful());

    return Fixture.relay(kind, even, null).map(({n}) => visit(n) / 2);
}

for (const [name, kind] of [['fiber', FIBER], ['thread', THREAD]]) {
    test(`callbacks below a ${name} run on the main stack, in pipelines that interleave`,
        async () => {
            const sources =
                [count(N, kind), ...[produce, produceAsync].map(f => Gcogen.from_iterable(f))];
            const iterators = sources.map(source => pipeline(kind, source).elements());

            for (const expected of [...upTo(N / 2), undefined]) {
                const steps = await Promise.all(iterators.map(iterator => iterator.next()));
                assertEqual(steps.map(step => step.value), [expected, expected, expected]);
            }
            assertEqual(misplaced, 0);
        });

    test(`a close from a ${name} reaches the script on the main stack`, async () => {
        let hasEnded = false;
        const endless = Gcogen.from_iterable(function* () {
            try {
                yield* new Array(1e9).keys();
            } finally {
                hasEnded = Fixture.is_on_main_stack();
            }
        });

        assertEqual(await drain(Fixture.relay(kind, endless, null).take(3)), [0, 1, 2]);
        await collectUntil(() => Fixture.get_live_producers() === 0);
        await endless.close_async();
        assert(hasEnded);
    });
}

test('a policy under a fiber runs on the main stack', async () => {
    assertEqual(await drain(Fixture.count(FIBER, GObject.TYPE_INT, N, new Watchful())), upTo(N));
    assertEqual(misplaced, 0);
});

test('on a pool, callbacks stay here', async () => {
    const pool = Gcogen.Scheduler.new('thread-pool');

    assertEqual(await drain(count(N).map(visit).run_on(pool, null)), upTo(N));
    assertEqual(misplaced, 0);
    assert(await failureOf(() => count(N).run_on(pool, new Watchful())) instanceof TypeError);
    assert(await failureOf(() => count(N).parallel_map(visit)) instanceof TypeError);
    pool.shutdown();
});

run();
