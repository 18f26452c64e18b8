// SPDX-License-Identifier: LGPL-2.1-or-later

// The operators, as methods. Those that call a script's function for each element are stages. Those
// that keep time, or wait for several sources at once, are C's.

import Gcogen from 'gi://Gcogen?version=1';

import {checkFunction, readOptions, toCount, toMicroseconds, toUint} from './arguments.js';
import {ANY, encoderFor, same, scriptTypeOf, toComparable} from './elements.js';
import {
    fedBy, hasStage, keepHere, open, orNothing, publish, publishAs, stagesOf, toGenerator,
} from './generators.js';
import {Catch, Concat, Flatten, Gather, Take, Transform, Zip} from './operators.js';
import {isGenerator} from './producer.js';
import {raw} from './reader.js';
import {replying, replyingLater} from './replies.js';
import {AGAIN, END} from './stage.js';

const {concat: concatInC, merge: mergeInC} = Gcogen;

export function toBuffer(buffer, capacity = 0) {
    return typeof buffer === 'string' ? Gcogen.Buffer.new(buffer, toUint(capacity)) : buffer;
}

// The type for the elements of several sources. That of `first` holds for iterables too.
function commonTypeOf(sources, first = null) {
    const types = (first ? sources.filter(isGenerator) : sources)
        .map(source => isGenerator(source) ? source.get_element_type() : ANY);

    if (types.length === sources.length && types.every(type => type === types[0]))
        return types[0] || ANY;
    return first ? scriptTypeOf(first) : ANY;
}

export function concatAll(sources, first = null) {
    const type = commonTypeOf(sources, first);
    const isOfC = source =>
        isGenerator(source) && !hasStage(source) && source.get_element_type() === type;

    if (sources.every(isOfC))
        return fedBy(sources, concatInC(type, sources));
    return publishAs(new Concat(sources.map(open)), type);
}

export function mergeAll(sources, delayError, first = null) {
    const type = commonTypeOf(sources, first);
    const flags = delayError ? Gcogen.MergeFlags.DELAY_ERROR : Gcogen.MergeFlags.NONE;
    const generators = sources.map(source => toGenerator(source, type));

    return fedBy(generators, mergeInC(type, generators, flags));
}

export const zipAll = sources => new Zip(sources.map(open));

// The generator of some of the elements of `generator`.
function selecting(generator, call, decide) {
    return publish(new Transform(open(generator), checkFunction(call), decide),
        scriptTypeOf(generator));
}

function applyInC(name, source, ...args) {
    return fedBy([source], raw[name].call(source, ...args));
}

// Has an operator in C keep time.
function timing(name) {
    return function (milliseconds) {
        return applyInC(name, this, toMicroseconds(milliseconds));
    };
}

const makePair = (first, second) => [first, second];

function joinPairs(pairs, join, type) {
    checkFunction(join);
    return publishAs(new Transform(pairs, ([first, second]) => join(first, second), same), type);
}

// The functions that stages and C keep are made out here, where they cannot capture a generator.

const passIf = (passes, element) => passes ? element : AGAIN;
const passWhile = (passes, element) => passes ? element : END;
const passElement = (_result, element) => element;

function skipping(skips) {
    let isSkipping = true;
    return [
        element => isSkipping && skips(element),
        (isSkipped, element) => {
            isSkipping = Boolean(isSkipped);
            return isSkipping ? AGAIN : element;
        },
    ];
}

function countingDown(count) {
    let left = count;
    return () => left-- > 0;
}

function passingNew() {
    const seen = new Set();
    return (key, element) => seen.size < seen.add(toComparable(key)).size ? element : AGAIN;
}

function scanning(func, initial) {
    let total = initial;
    return [element => func(total, element), result => (total = result)];
}

function grouping(input, getKey) {
    let last = END, isNew = false;
    const note = (key, element) => {
        const comparable = toComparable(key);
        isNew = ![last].includes(comparable);
        last = comparable;
        return element;
    };

    return new Gather(new Transform(input, getKey, note), Infinity, () => isNew);
}

const never = () => false;
const recovering = recover => exception => open(orNothing(recover(exception)));

function switching(func, type, elementType) {
    return replying(element => toGenerator(func(element), type), same, [elementType]);
}

export const operatorMethods = {
    map(func, type = ANY) {
        return publishAs(new Transform(open(this), checkFunction(func), same), type);
    },

    filter(func) {
        return selecting(this, func, passIf);
    },

    tap(func) {
        return selecting(this, func, passElement);
    },

    take_while(func) {
        return selecting(this, func, passWhile);
    },

    skip_while(func) {
        return selecting(this, ...skipping(checkFunction(func)));
    },

    distinct(key = null) {
        return selecting(this, key === null ? same : key, passingNew());
    },

    scan(func, initial, type = ANY) {
        const [call, decide] = scanning(checkFunction(func), initial);
        return publishAs(new Transform(open(this), call, decide), type);
    },

    take(count) {
        if (stagesOf(this).length === 0)
            return applyInC('take', this, toCount(count));
        return publish(new Take(open(this), toCount(count)), scriptTypeOf(this));
    },

    skip(count) {
        if (!hasStage(this))
            return applyInC('skip', this, toCount(count));
        return selecting(this, ...skipping(countingDown(toCount(count))));
    },

    chunk(count) {
        if (!hasStage(this))
            return applyInC('chunk', this, toUint(count, 1));
        return publish(new Gather(open(this), toUint(count, 1), never), ANY);
    },

    group_adjacent(key = null) {
        return publish(grouping(open(this), key === null ? same : checkFunction(key)), ANY);
    },

    flat_map(func, type = ANY) {
        const sources = new Transform(open(this), checkFunction(func), same);
        return publishAs(new Flatten(sources, open), type);
    },

    catch(func) {
        const stage = new Catch(open(this), recovering(checkFunction(func)));
        return publishAs(stage, scriptTypeOf(this));
    },

    concat(...others) {
        return concatAll([this, ...others], this);
    },

    merge(...others) {
        return mergeAll([this, ...others], false, this);
    },

    zip(other, join = makePair, type = ANY) {
        return joinPairs(zipAll([this, other]), join, type);
    },

    combine_latest(source, join = makePair, type = ANY) {
        const other = isGenerator(source) ? source : toGenerator(source);
        const types = [this.get_element_type(), other.get_element_type()];
        const pairs =
            raw.combine_latest.call(this, other, ANY, replying(makePair, encoderFor(ANY), types));

        return joinPairs(open(fedBy([this, other], keepHere(pairs))), join, type);
    },

    switch_to_latest(func, type = ANY) {
        const reply = switching(checkFunction(func), type, this.get_element_type());
        return keepHere(applyInC('switch_to_latest', this, type, reply));
    },

    concurrent_map(func, maxJobs = 0, options = null) {
        const {ordered, type} = readOptions(options, {ordered: true, type: ANY});
        const flags = ordered ? Gcogen.ConcurrentFlags.NONE : Gcogen.ConcurrentFlags.UNORDERED;
        const reply = replyingLater(func, encoderFor(type), this.get_element_type());

        return keepHere(applyInC('concurrent_map', this, type, toUint(maxJobs), flags, reply));
    },

    parallel_map() {
        throw new TypeError('JavaScript cannot run on other threads; use concurrent_map()');
    },

    tee(count = 2, maxAhead = 0) {
        return raw.tee.call(this, toUint(count, 1), maxAhead === 0 ? 0 : toUint(maxAhead, 2));
    },

    debounce: timing('debounce'),
    throttle: timing('throttle'),
    timeout: timing('timeout'),

    chunk_timed(count, firstDelay, delay = firstDelay) {
        return applyInC('chunk_timed', this, toUint(count, 1), toMicroseconds(firstDelay),
            toMicroseconds(delay));
    },

    buffer(buffer = 'ring', capacity = 0) {
        const chosen = toBuffer(buffer === null ? 'ring' : buffer, capacity);

        if (hasStage(this))
            return publishAs(open(this), this.get_element_type(), chosen);
        return keepHere(applyInC('buffer', this, chosen));
    },

    run_on(scheduler, buffer = null) {
        if (buffer instanceof Gcogen.PolicyBuffer)
            throw new TypeError('A policy cannot run on another thread; add it with buffer()');
        return applyInC('run_on', this,
            typeof scheduler === 'string' ? Gcogen.Scheduler.new(scheduler) : scheduler,
            toBuffer(buffer));
    },
};
