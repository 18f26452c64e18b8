// SPDX-License-Identifier: LGPL-2.1-or-later

// Gcogen.ListModel with a script's sources and functions.

import Gcogen from 'gi://Gcogen?version=1';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {checkFunction, refusingAsync} from './arguments.js';
import {decodeAny, same} from './elements.js';
import {toException} from './errors.js';
import {orNothing, toGenerator} from './generators.js';
import {isGenerator} from './producer.js';
import {failingThroughReply} from './replies.js';
import {hasLastedASlice} from './slices.js';

const isObject = value => typeof value === 'object';

const keyBits = new DataView(new ArrayBuffer(8));
const hex = bits => (bits >>> 0).toString(16).padStart(8, '0');

// What a double cannot hold of a BigInt follows it, as a number of its own.
function numberKey(number) {
    const near = Number(number);
    if (near === 0)
        return '0';

    keyBits.setFloat64(0, Math.abs(near));
    const flip = near < 0 ? -1 : 0;
    const digits = hex(keyBits.getInt32(0) ^ flip) + hex(keyBits.getInt32(4) ^ flip);
    const rest = typeof number === 'bigint' ? numberKey(number - BigInt(near)) : '0';
    return (near < 0 ? '-' : '1') + digits + rest;
}

// Keeps the order of JavaScript's own comparison, in characters that a C string can hold.
const ODD_CHARACTERS = /[\0-\x02\ud7ff-\uffff]/g; // eslint-disable-line no-control-regex
const escapeCharacter = odd => (odd < ' ' ? '\x02' : '\ud7ff') + hex(odd.charCodeAt(0));

// Gives strings that are equal, and ordered, as the keys are. \x01 ends a part.
function textKey(key) {
    if (key === null || key === undefined)
        return '!';
    if (typeof key === 'string')
        return `S${key.replace(ODD_CHARACTERS, escapeCharacter)}\x01`;
    if (['number', 'boolean', 'bigint'].includes(typeof key) || key instanceof Date)
        return `N${numberKey(key)}`;
    if (Array.isArray(key) || key instanceof Uint8Array)
        return `T${Array.from(key, textKey).join('')}\x01`;
    if (key instanceof Gio.File)
        return textKey(key.get_uri());
    throw new TypeError('A key must be a number, a string, a date, a file, or an array of those');
}

const rowKey = key => key instanceof GObject.Object ? key : textKey(key);

// Arrays, dates and plain objects are compared by what they hold.
function isSame(a, b) {
    if (Object.is(a, b) || !isObject(a) || !isObject(b) || a === null || b === null)
        return Object.is(a, b);
    if (a.constructor !== b.constructor || ![Array, Date, Object].includes(a.constructor))
        return false;
    if (a instanceof Date)
        return a.getTime() === b.getTime();

    const names = Object.keys(a);
    return names.length === Object.keys(b).length &&
        names.every(name => name in b && isSame(a[name], b[name]));
}

function rowFunction(func, encode, readsAhead) {
    const call = refusingAsync(func);
    const answer = (...values) => encode(call(...values.map(decodeAny)));

    return failingThroughReply((...args) => {
        const reply = args.pop();
        const ahead = readsAhead ? reply.read_ahead(0) : null;

        if (ahead === null)
            reply.set_value(answer(...args));
        else
            answerAhead(reply, ahead, answer);
    });
}

// Answers for the elements that are at hand, for a time slice. Strings cross together.
function answerAhead(reply, ahead, answer) {
    const values = ahead.get_values(), start = Date.now();
    const strings = [];
    const flush = () => strings.length > 0 && reply.set_strv(strings.splice(0));

    ahead.release();
    try {
        for (const value of values) {
            const result = answer(value);
            if (typeof result === 'string') {
                strings.push(result);
            } else {
                flush();
                reply.set_value(result);
            }
            if (hasLastedASlice(start))
                break;
        }
    } finally {
        flush();
    }
}

const toResults = source => isGenerator(source) ? source : toGenerator(orNothing(source));

// The function of a search may be asynchronous.
function searching(func) {
    checkFunction(func);
    return rowFunction(query => toResults(func(query)), same, false);
}

export function installModel() {
    const {prototype} = Gcogen.ListModel;
    const {_init: init, replace, search} = prototype;
    const failures = new WeakMap();

    for (const [rule, encode] of
        [['key', rowKey], ['remove', Boolean], ['equal', Boolean], ['sort_key', textKey]]) {
        const set = prototype[`set_${rule}_func`];
        prototype[`set_${rule}_func`] = function (func) {
            set.call(this, func === null ? null : rowFunction(func, encode, rule !== 'equal'));
        };
    }

    Object.assign(prototype, {
        _init({
            generator = null, key = null, remove = null, equal = isSame,
            sortKey = null, sort_key: sort = sortKey, ...properties
        } = {}) {
            init.call(this, properties);
            this.set_key_func(key);
            this.set_remove_func(remove);
            this.set_equal_func(equal);
            this.set_sort_key_func(sort);
            if (generator !== null)
                this.replace(generator);
        },

        replace(source) {
            replace.call(this, source === null ? null : toResults(source));
        },

        search(queries, func) {
            search.call(this, toResults(queries), searching(func));
        },

        get_exception() {
            const {error} = this;
            if (error === null)
                return null;

            const known = failures.get(this);
            if (!known || !error.matches(known.error.domain, known.error.code) ||
                known.exception instanceof GLib.Error)
                failures.set(this, {error, exception: toException(error)});
            return failures.get(this).exception;
        },
    });
}
