// SPDX-License-Identifier: LGPL-2.1-or-later

// The survey's worker for GJS. Usage: worker.js SOURCE BUFFER OPERATOR CONSUMER TYPE

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Survey from 'gi://Survey?version=1';
import System from 'system';

import Gcogen from '../../gcogen/bindings/gjs/gcogen.js';

const [source, buffer, operator, consumer, type] = System.programArgs;
const HOUR = 3600 * 1000;

const Policy = GObject.registerClass(class Policy extends Gcogen.PolicyBuffer {
    vfunc_can_push_more() {
        return this.get_size() < 256;
    }
});

let elements, elementType;

function* produce(n) {
    for (let i = 0; i < n; i++)
        yield elements[i % elements.length];
}

async function* produceAsync(n) {
    for (let i = 0; i < n; i++)
        yield elements[i % elements.length];
}

const sources = {
    'script': n => Gcogen.from_iterable(produce(n)),
    'typed-script': n => Gcogen.from_iterable(produce(n), {type: elementType}),
    'async-script': n => Gcogen.from_iterable(produceAsync(n)),
};
Survey.set_up(source in sources ? 'frame' : source, buffer, type);

const make = sources[source] || Survey.make;
const pool = Gcogen.Scheduler.new('thread-pool');
const strand = operator === 'run_on_strand' ? Gcogen.Strand.new(pool) : null;
const sink = Gio.File.new_for_path('/dev/null').append_to(Gio.FileCreateFlags.NONE, null);

function chooseNumberOf() {
    if (source === 'blocks')
        return bytes => bytes.get_size();
    if (type === 'string' || /^(chunk|group|zip_rows)/.test(operator))
        return element => element.length;
    return type === 'int' ? number => number : element => element.get_number();
}

const numberOf = chooseNumberOf();
const add = (total, element) => total + numberOf(element);

function byPosition(func) {
    let position = 0;
    return () => func(position++);
}

const operators = {
    '-': make,
    'map': n => make(n).map(element => element),
    'filter': n => make(n).filter(() => true),
    'take_while': n => make(n).take_while(() => true),
    'take': n => make(n + 1).take(n),
    'skip': n => make(n + Survey.PERIOD).skip(Survey.PERIOD),
    'concat': n => make(n / 2).concat(make(n / 2)),
    'merge': n => make(n / 2).merge(make(n / 2)),
    'zip': n => make(n).zip(make(n), first => first),
    'zip_rows': n => Gcogen.zip([make(n / 2), make(n / 2)]),
    'merge_delaying': n => Gcogen.merge([make(n / 2), make(n / 2)], {delayError: true}),
    'combine_latest': n => make(n).combine_latest(make(1), first => first),
    'tee': n => Gcogen.merge(make(n / 2).tee()),
    'catch': n => make(n).catch(() => null),
    'retry': n => Gcogen.retry(() => make(n)),
    'concurrent_map': n => make(n).concurrent_map(async element => element),
    'group_adjacent': n => make(n).group_adjacent(byPosition(i => Math.floor(i / 100))),
    'tap': n => make(n).tap(() => {}),
    'skip_while': n => make(n + Survey.PERIOD).skip_while(byPosition(i => i < Survey.PERIOD)),
    'distinct': n => make(n).distinct(byPosition(i => i)),
    'scan': n => make(n).scan((_total, element) => element, null),
    'flat_map': n => make(n / 10).flat_map(() => make(10)),
    'switch_to_latest': n => make(1).switch_to_latest(() => make(n)),
    'chunk': n => make(n).chunk(100),
    'chunk_timed': n => make(n).chunk_timed(100, HOUR, HOUR),
    'buffer': n => make(n).buffer(Gcogen.Buffer.new('ring', 0)),
    'policy': n => make(n).buffer(new Policy()),
    'throttle': n => make(n).throttle(0.001).debounce(HOUR),
    'debounce': n => make(n).debounce(HOUR),
    'timeout': n => make(n).timeout(HOUR),
    'show_as_views': n => make(n).show_as_views(),
    'run_on_pool': n => make(n).run_on(pool),
    'run_on_strand': n => make(n).run_on(strand),
};

const consumers = {
    async each(generator) {
        let total = 0;
        for await (const element of generator)
            total += numberOf(element);
        return total;
    },

    async batch(generator) {
        let total = 0;
        for await (const batch of generator.batches())
            total = batch.reduce(add, total);
        return total;
    },

    async next(generator) {
        let total = 0;
        for (let step; !(step = await generator.next_async()).done;)
            total += numberOf(step.value);
        return total;
    },

    async foreach(generator) {
        let total = 0;
        await generator.foreach_async(element => {
            total += numberOf(element);
        });
        return total;
    },

    collect: async generator => (await generator.collect_async()).reduce(add, 0),
    count: generator => generator.count_async(),
    fold: generator => generator.fold_async(add, 0),
    first: async generator => numberOf((await generator.first_async()).value),
    splice: generator => generator.splice_async(sink),

    model: generator => new Promise(resolve => {
        const model = new Gcogen.ListModel({generator});
        const id = model.connect('notify::done', () => {
            model.disconnect(id);
            resolve(model.get_n_items());
        });
    }),
};

async function serve(chain, consume) {
    if (source in sources) {
        const sample = Survey.make(Survey.POOL_SIZE);
        elementType = sample.get_element_type();
        elements = await sample.collect_async();
    }

    for (let request; (request = Survey.begin())[0];) {
        const [, n, nRuns] = request;
        let checksum = 0;
        for (let i = 0; i < nRuns; i++)
            checksum += await consume(chain(n));
        Survey.end(checksum);
    }
}

const loop = new GLib.MainLoop(null, false);
serve(operators[operator], consumers[consumer]).catch(logError).finally(() => loop.quit());
loop.run();
