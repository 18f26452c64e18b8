// SPDX-License-Identifier: LGPL-2.1-or-later

// The methods of a generator that consume it or close it.

import Gcogen from 'gi://Gcogen?version=1';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {checkFunction, isThenable, readOptions, refusingAsync, toMicroseconds, toUint}
    from './arguments.js';
import {ANY, decodeAll, decoderFor, same} from './elements.js';
import {isIOError, promiseOf, toException} from './errors.js';
import {closeGenerator, hasStage, stagesOf, startClose, toGenerator} from './generators.js';
import {BatchIterator, DONE, ElementIterator, visitBlocking} from './loops.js';
import {closeMarkOf, raw} from './reader.js';
import {failingThroughReply} from './replies.js';

const {DEFAULT_BATCH_SIZE, Status} = Gcogen;
const LOOP_OPTIONS = {size: 0, cancellable: null, keepOpen: false};

function iterate(Iterator, generator, options, defaultSize) {
    const all = readOptions(options, LOOP_OPTIONS);
    return new Iterator(generator, {...all, size: toUint(all.size) || defaultSize});
}

function visitAll(generator, cancellable, visit) {
    return iterate(ElementIterator, generator, {cancellable}, DEFAULT_BATCH_SIZE).visitAll(visit);
}

function pullOnce(iterator) {
    return iterator.next().finally(() => iterator.release());
}

// Makes NAME_async, which gives a promise unless it has a callback. `defaults` are its arguments.
// It is fromStage() if the generator has stages, and otherwise converts the result of C's.
function promising(name, defaults, convert, fromStage = null) {
    return function (...args) {
        const start = raw[`${name}_async`];
        if (args.length > defaults.length)
            return start.apply(this, args);

        const given = defaults.map((value, i) => args[i] === undefined ? value : args[i]);
        if (fromStage !== null && stagesOf(this).length > 0)
            return fromStage(this, ...given);
        return promiseOf(done => start.call(this, ...given, done),
            result => convert(this[`${name}_finish`](result), this.get_element_type()));
    };
}

function toStep([status, value], type) {
    return status === Status.READY ? {value: decoderFor(type)(value), done: false} : DONE;
}

function nextOfStage(generator, cancellable) {
    return pullOnce(iterate(ElementIterator, generator, {cancellable}, 1));
}

async function nextBatchOfStage(generator, size, cancellable) {
    return (await pullOnce(generator.batches({size, cancellable}))).value || [];
}

// An ending closes its generator even if it is cancelled.
async function closingIfCancelled(generator, ending) {
    try {
        return await ending;
    } catch (exception) {
        if (isIOError(exception, 'CANCELLED'))
            await generator.close_async();
        throw exception;
    }
}

async function firstOfStage(generator, cancellable) {
    const step = await closingIfCancelled(generator, nextOfStage(generator, cancellable));
    await generator.close_async();
    return step;
}

async function collectStage(generator, cancellable) {
    const all = [];
    await closingIfCancelled(generator, visitAll(generator, cancellable, one => all.push(one)));
    return all;
}

async function countStage(generator, cancellable) {
    let count = 0;
    await closingIfCancelled(generator, visitAll(generator, cancellable, () => ++count));
    return count;
}

// Calls the blocking method of C, whose error may stand for an exception.
function callBlocking(name, generator, ...args) {
    try {
        return raw[name].apply(generator, args);
    } catch (error) {
        throw toException(error);
    }
}

function decodeStatus([status, value], generator) {
    const decode = status === Status.READY ? decoderFor(generator.get_element_type()) : same;
    return [status, decode(value)];
}

// Strings and bytes in a generator of any value become bytes, which C can write.
export function toWritable(generator) {
    return generator.get_element_type() === ANY ? toGenerator(generator, GLib.Bytes) : generator;
}

const splice = promising('splice', [undefined, null, null], same);

export const endingMethods = {
    [Symbol.asyncIterator]() {
        return new ElementIterator(this, LOOP_OPTIONS);
    },

    elements(options) {
        return iterate(ElementIterator, this, options, 0);
    },

    batches(options) {
        return iterate(BatchIterator, this, options, DEFAULT_BATCH_SIZE);
    },

    next_async: promising('next', [null], toStep, nextOfStage),
    first_async: promising('first', [null], toStep, firstOfStage),
    next_batch_async: promising('next_batch', [0, null], decodeAll, nextBatchOfStage),
    collect_async: promising('collect', [null], decoderFor(Gcogen.Chunk), collectStage),
    count_async: promising('count', [null], same, countStage),

    splice_async(...args) {
        // The caller of the form with a callback is going to finish it on this very generator.
        return splice.apply(args.length > 3 ? this : toWritable(this), args);
    },

    async foreach_async(func, cancellable = null) {
        await iterate(ElementIterator, this, {cancellable}, 0).visitAll(checkFunction(func));
    },

    async fold_async(func, initial, cancellable = null) {
        let total = initial;
        const keep = value => {
            total = value;
        };

        checkFunction(func);
        await visitAll(this, cancellable, element => {
            const result = func(total, element);
            return isThenable(result) ? result.then(keep) : keep(result);
        });
        return total;
    },

    to_input_stream() {
        const generator = toWritable(this);
        const type = generator.get_element_type();

        if (![GLib.Bytes.$gtype, GObject.TYPE_STRING, Gcogen.View.$gtype].includes(type))
            throw new TypeError(`A stream is made of bytes or strings, not of ${type.name}`);
        return Gcogen.input_stream_new(generator);
    },

    next(cancellable = null) {
        if (!hasStage(this))
            return decodeStatus(callBlocking('next', this, cancellable), this);

        let result = [Status.END, null];
        visitBlocking(this, 1, cancellable, element => {
            result = [Status.READY, element];
            return false;
        });
        return result;
    },

    next_timeout(timeout, cancellable = null) {
        const microseconds = timeout < 0 ? -1 : toMicroseconds(timeout);
        return decodeStatus(callBlocking('next_timeout', this, microseconds, cancellable), this);
    },

    count(cancellable = null) {
        if (!hasStage(this))
            return callBlocking('count', this, cancellable);

        let count = 0;
        visitBlocking(this, 0, cancellable, () => ++count);
        return count;
    },

    foreach(func, cancellable = null) {
        visitBlocking(this, 0, cancellable, refusingAsync(func));
        return true;
    },

    first(cancellable = null) {
        return decodeStatus(callBlocking('first', this, cancellable), this);
    },

    next_batch(size = 0, cancellable = null) {
        return decodeAll(callBlocking('next_batch', this, size, cancellable),
            this.get_element_type());
    },

    collect(cancellable = null) {
        return callBlocking('collect', this, cancellable);
    },

    fold(type, initial, func, cancellable = null) {
        return callBlocking('fold', this, type, initial, failingThroughReply(func), cancellable);
    },

    splice(stream, terminator = null, cancellable = null) {
        return callBlocking('splice', toWritable(this), stream, terminator, cancellable);
    },

    // A rejection of the cleanup is left unhandled, so that GJS reports it.
    start_close() {
        startClose(this, false);
    },

    close(cancellable = null) {
        startClose(this, true);
        return callBlocking('close', this, cancellable);
    },

    close_async(cancellable = null, callback = null) {
        if (callback === null)
            return closeGenerator(this, cancellable);
        closeMarkOf(this).isClosed = true;
        return raw.close_async.call(this, cancellable, callback);
    },
};
