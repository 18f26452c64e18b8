// SPDX-License-Identifier: LGPL-2.1-or-later

// Gcogen with async iteration, promises and plain functions. It is one file, so that an application
// can bundle it. GJS 1.72 or later.

import Gcogen from 'gi://Gcogen?version=1';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

const ANY = GObject.type_from_name('GValue');
const DONE = Object.freeze({done: true, value: undefined});
const {READY} = Gcogen.Status;
const {TYPE_BOOLEAN, TYPE_DOUBLE, TYPE_INT, TYPE_STRING} = GObject;

// Longer than in C, as giving way costs a script some 50 microseconds.
const SLICE_MS = 2;

// GJS does not see the C memory behind a wrapper, and so lets about a million pile up. It then
// collects them in slices, and between two of those it drops any callback, which hangs a pull.
const WRAPPERS_PER_COLLECTION = 50000;
let nWrappers = 0;

function noteWrappers(count) {
    nWrappers += count;
    if (nWrappers >= WRAPPERS_PER_COLLECTION) {
        nWrappers = 0;
        System.gc();
    }
}

// Elements

// Carries a value that a GValue would not give back as it was.
const Box = Gcogen.Box ||
    GObject.registerClass({GTypeName: 'GcogenBox'}, class Box extends GObject.Object {});

const NOT_IN_C_STRINGS = /[\0\p{Surrogate}]/u; // eslint-disable-line no-control-regex

const PACKED = new Map([
    ['gint', Int32Array],
    ['guint', Uint32Array],
    ['gint64', BigInt64Array],
    ['guint64', BigUint64Array],
    ['gfloat', Float32Array],
    ['gdouble', Float64Array],
]);

const NEED_DECODING = [Gcogen.Chunk, Gcogen.Emission, Gcogen.View].map(type => type.$gtype);

const same = value => value;
const isObject = value => typeof value === 'object';
const gtypeOf = type => type.$gtype || type;

function pack(value) {
    const kind = typeof value;
    const fits = kind === 'number' || kind === 'boolean' || value instanceof GObject.Object ||
        (kind === 'string' && !NOT_IN_C_STRINGS.test(value));
    if (fits)
        return value;
    noteWrappers(1);
    return Object.assign(new Box(), {value});
}

function unpack(value) {
    return value instanceof Box ? value.value : value;
}

// GJS would cut the string short.
function checkString(value) {
    if (typeof value === 'string' && value.includes('\0'))
        throw new TypeError('A string element cannot hold a NUL');
    return value;
}

function encoderFor(type) {
    switch (gtypeOf(type)) {
    case ANY:
        return pack;
    case TYPE_STRING:
        return checkString;
    case GLib.Bytes.$gtype:
        return value => value instanceof Uint8Array ? new GLib.Bytes(value) : value;
    default:
        return same;
    }
}

function decoderFor(type) {
    switch (gtypeOf(type)) {
    case ANY:
        return unpack;
    case TYPE_STRING:
        // A reader shows a string that is not UTF-8 as a view.
        return text =>
            text instanceof Gcogen.View ? new TextDecoder().decode(text.get_data()) : text;
    case Gcogen.View.$gtype:
        return view => view.get_data();
    case Gcogen.Emission.$gtype:
        return emission => emission.get_arguments();
    case Gcogen.Chunk.$gtype:
        return chunk => chunk && decodeAll(chunk.get_values(), chunk.get_element_type());
    default:
        return same;
    }
}

function decodeAll(values, type) {
    if (!values.some(isObject))
        return values;

    noteWrappers(values.length);
    return values.map(decoderFor(type));
}

const LF = 10;

function readNumbers(bytes, TypedArray) {
    const numbers = new TypedArray(bytes.buffer);
    const batch = new Array(numbers.length);
    for (let i = 0; i < numbers.length; i++)
        batch[i] = Number(numbers[i]);
    return batch;
}

function splitLines(bytes) {
    const lines = [];
    for (let start = 0, end; (end = bytes.indexOf(LF, start)) >= 0; start = end + 1)
        lines.push(bytes.slice(start, end));
    return lines;
}

// Numbers and views cross in one block where they can.
function readBatch(reader, type) {
    if (PACKED.has(type.name))
        return readNumbers(reader.get_packed(), PACKED.get(type.name));

    const lines = type === Gcogen.View.$gtype ? splitLines(reader.get_joined(LF)) : [];
    return lines.length > 0 ? lines : decodeAll(reader.get_values(), type);
}

// For a reader that was made for one batch.
function readCopy(reader, type) {
    const batch = readBatch(reader, type);
    reader.release();
    noteWrappers(1);
    return batch;
}

// The GType of a value that can cross with others of its kind in one call, or null.
function bulkTypeOf(value) {
    switch (typeof value) {
    case 'number':
        return Object.is(value | 0, value) ? TYPE_INT : TYPE_DOUBLE;
    case 'boolean':
        return TYPE_BOOLEAN;
    case 'string':
        return TYPE_STRING;
    default:
        return null;
    }
}

function toBytes(numbers, type) {
    return new Uint8Array(new (type === TYPE_DOUBLE ? Float64Array : Int32Array)(numbers).buffer);
}

// Errors

// An exception crosses C as a GError whose code is its key here. One that a consumer in C takes is
// never asked for, so only the newest are kept.
const EXCEPTION_DOMAIN = GLib.quark_from_string('gcogen-js-exception');
const MAX_EXCEPTIONS = 1024;
const exceptions = new Map();
let lastCode = 0;

function toGError(exception) {
    if (exception instanceof GLib.Error)
        return exception;

    exceptions.set(++lastCode, exception);
    exceptions.delete(lastCode - MAX_EXCEPTIONS);
    const message = Object(exception) === exception ? exception.message : String(exception);
    return GLib.Error.new_literal(EXCEPTION_DOMAIN, lastCode,
        typeof message === 'string' ? message : 'A script threw an object');
}

function toException(error) {
    if (error.domain !== EXCEPTION_DOMAIN || !exceptions.has(error.code))
        return error;

    const exception = exceptions.get(error.code);
    exceptions.delete(error.code);
    return exception;
}

// Consuming

// The methods as C has them.
const raw = {};

function promise(start, finish) {
    noteWrappers(1);
    return new Promise((resolve, reject) => start((_source, result) => {
        try {
            resolve(finish(result));
        } catch (error) {
            reject(toException(error));
        }
    }));
}

class BatchIterator {
    constructor(generator, {size = 0, cancellable = null, keepOpen = false} = {}) {
        this._generator = generator;
        this._type = generator.get_element_type();
        this._reader = Gcogen.Reader.new(generator, size);
        this._cancellable = cancellable;
        this._keepOpen = keepOpen;
        this._isOver = false;
        this._pending = null;
    }

    [Symbol.asyncIterator]() {
        return this;
    }

    _release() {
        this._isOver = true;
        this._reader.release();
    }

    // Resolves to what take() gives once the reader has elements, always through the main loop.
    _fill(take) {
        if (this._isOver)
            return Promise.resolve(DONE);

        return promise(done => this._reader.fill_async(this._cancellable, done), result => {
            let value = DONE;
            try {
                if (!this._isOver && this._reader.fill_finish(result) === READY)
                    value = {done: false, value: take()};
            } finally {
                if (value === DONE)
                    this._release();
            }
            return value;
        });
    }

    // Calls that overlap take turns, as they do on an async generator.
    next() {
        const pull = () => this._pull();
        const step = this._pending ? this._pending.then(pull, pull) : pull();
        const forget = () => {
            if (this._pending === step)
                this._pending = null;
        };

        this._pending = step;
        step.then(forget, forget);
        return step;
    }

    _pull() {
        return this._fill(() => {
            const batch = readBatch(this._reader, this._type);
            this._reader.advance(batch.length);
            return batch;
        });
    }

    async return(value) {
        this._release();
        if (!this._keepOpen)
            await this._generator.close_async();
        return {done: true, value};
    }
}

const STEPS_AHEAD = 64;

class ElementIterator extends BatchIterator {
    constructor(generator, options) {
        super(generator, options);
        this._batch = [];
        this._index = 0;
        this._settled = 0;
        this._deadline = 0;
        this._steps = []; // for the elements from the index on, in reverse
    }

    _settle() {
        this._steps.length = 0;
        this._reader.advance(this._index - this._settled);
        this._settled = this._index;
        this._deadline = 0;
    }

    _release() {
        this._settle();
        super._release();
    }

    // GJS runs promise jobs until there are none, so the loop itself has to give way.
    _hasNext() {
        return this._index < this._batch.length && Date.now() < this._deadline &&
            !(this._cancellable && this._cancellable.is_cancelled());
    }

    next() {
        if (this._pending || !this._hasNext())
            return super.next();

        // Each promise records the stack, which is slow only the first time in a call.
        if (this._steps.length === 0) {
            for (let i = Math.min(this._index + STEPS_AHEAD, this._batch.length); i > this._index;)
                this._steps.push(Promise.resolve({done: false, value: this._batch[--i]}));
        }
        this._index++;
        return this._steps.pop();
    }

    async _fold(func, initial) {
        let total = initial;
        try {
            for (let step; !(step = await this._pull()).done;) {
                total = func(total, step.value);
                while (this._hasNext())
                    total = func(total, this._batch[this._index++]);
            }
        } finally {
            this._release();
        }
        return total;
    }

    _pull() {
        this._settle();
        return this._fill(() => {
            if (this._index === this._batch.length) {
                this._batch = readBatch(this._reader, this._type);
                this._index = this._settled = 0;
            }
            this._deadline = Date.now() + SLICE_MS;
            return this._batch[this._index++];
        });
    }
}

// Producing

// A blocking pull has a context of its own, on which no promise ever settles.
const isBlocking = () => GLib.MainContext.get_thread_default() !== null;

// C keeps this alive until the close, so it must hold no reference to its generator.
class Producer {
    constructor(source, type, hasBuffer) {
        this._source = source;
        this._encode = encoderFor(type);
        this._hasBuffer = hasBuffer;
        this._reach = 1;
    }

    static attach(handle, ...args) {
        const producer = new Producer(...args);
        handle.set_demand_func(producer._demand.bind(producer));
        handle.set_close_func(producer._close.bind(producer));
    }

    _start() {
        let iterable = this._source;
        if (typeof iterable === 'function') {
            this._cancellable = iterable.length > 0 ? new Gio.Cancellable() : null;
            iterable = iterable(this._cancellable);
        }
        this._isAsync = typeof Object(iterable)[Symbol.asyncIterator] === 'function';
        if (!this._isAsync && !(Symbol.iterator in Object(iterable)))
            throw new TypeError('The source of a generator is not iterable');
        this._iterator = iterable[this._isAsync ? Symbol.asyncIterator : Symbol.iterator]();
    }

    _demand(handle, wanted) {
        try {
            if (!this._iterator)
                this._start();

            if (!this._isAsync) {
                this._feed(handle, wanted);
            } else if (isBlocking()) {
                throw new Gio.IOErrorEnum({
                    code: Gio.IOErrorEnum.WOULD_BLOCK,
                    message: 'An asynchronous producer cannot answer a blocking pull',
                });
            } else {
                this._isWanted = true;
                if (!this._isAwaiting)
                    this._feedAsync(handle, wanted);
            }
        } catch (exception) {
            handle.fail(toGError(exception));
        }
    }

    // Batches double, so that a short loop does not run the producer far ahead. A buffer may have a
    // policy, and so is asked after each element.
    _feed(handle, wanted) {
        const deadline = Date.now() + SLICE_MS;
        const values = [];
        let left = this._hasBuffer ? wanted : Math.min(wanted, this._reach *= 2) - 1;

        try {
            do {
                const {done, value} = this._step();
                if (done)
                    break;
                if (this._hasBuffer)
                    handle.push_value(this._encode(value));
                else
                    values.push(this._encode(value));
            } while (--left > 0 && Date.now() < deadline &&
                (!this._hasBuffer || handle.can_push_more()));
        } finally {
            this._push(handle, values);
        }
        if (this._hasEnded)
            handle.end();
    }

    // An iterator that has thrown has ended too, and is not to be closed.
    _step() {
        this._hasEnded = true;
        const step = this._iterator.next();
        this._hasEnded = step.done;
        noteWrappers(isObject(step.value) ? 1 : 0);
        return step;
    }

    _push(handle, values) {
        const type = bulkTypeOf(values[0]);

        try {
            if (type === null || !values.every(value => bulkTypeOf(value) === type))
                handle.push_values(values);
            else if (type === TYPE_STRING)
                handle.push_strv(values);
            else
                handle.push_packed(type, toBytes(values, type));
        } catch (_error) {
            // None has gone in, but those before the bad one must.
            values.forEach(value => handle.push_value(value));
        }
    }

    async _feedAsync(handle, wanted) {
        const deadline = Date.now() + SLICE_MS;

        this._isAwaiting = true;
        try {
            do {
                this._hasEnded = true;
                const {done, value} = await this._iterator.next();
                this._hasEnded = done;
                this._isWanted = false;
                if (done)
                    handle.end();
                else if (handle.is_open())
                    handle.push_value(this._encode(value));
            } while (handle.is_open() && (this._isWanted || (this._hasBuffer && --wanted > 0 &&
                Date.now() < deadline && handle.can_push_more())));
        } catch (exception) {
            if (handle.is_open())
                handle.fail(toGError(exception));
        }
        this._isAwaiting = false;
    }

    async _close(handle) {
        // With no cancellable, nothing can cut an await short, and it may never end.
        const waits = this._isAsync && !isBlocking() && (this._cancellable || !this._isAwaiting);

        if (waits)
            handle.hold_close();
        try {
            if (this._cancellable)
                this._cancellable.cancel();
            if (this._iterator && this._iterator.return && (this._isAwaiting || !this._hasEnded))
                await this._iterator.return();
        } catch (exception) {
            logError(exception);
        }
        if (waits)
            handle.release_close();
    }
}

// GJS takes no call from another thread, so whatever holds a function of ours is kept here.
function keepHere(generator) {
    generator.keep_on_thread(null);
    return generator;
}

function fromIterable(source, {type = ANY, buffer = null} = {}) {
    const handle = Gcogen.PushHandle.new(type, buffer);
    Producer.attach(handle, source, type, buffer !== null);
    return keepHere(handle.create_generator());
}

function toGenerator(source, type) {
    if (!(source instanceof Gcogen.Generator))
        return fromIterable(source, {type});
    if (gtypeOf(type) !== ANY || source.get_element_type() === ANY)
        return source;
    if (!NEED_DECODING.includes(source.get_element_type()))
        return raw.map.call(source, ANY, null);
    return source.map(same);
}

// Operators. C keeps the functions that these three make, so they too see no generator.

function checkFunction(func) {
    if (typeof func !== 'function')
        throw new TypeError(`${String(func)} is not a function`);
}

// Takes values of one type out of the array.
function replyWithAll(reply, values, type) {
    const taken = values.splice(0);

    if (taken.length < 3)
        taken.forEach(value => reply.set_value(value));
    else if (type === TYPE_STRING)
        reply.set_strv(taken);
    else
        reply.set_packed(type, toBytes(taken, type));
}

function answerMany(reply, answer, [firsts, seconds = []], stopsAtFalse) {
    const deadline = Date.now() + SLICE_MS;
    const values = [];
    let type = null;

    try {
        for (let i = 0; i < firsts.length; i++) {
            const value = answer(firsts[i], seconds[i]);
            const ownType = bulkTypeOf(value);

            if (ownType !== type)
                replyWithAll(reply, values, type);
            type = ownType;
            if (type === null)
                reply.set_value(value);
            else
                values.push(value);
            if (Date.now() >= deadline || (stopsAtFalse && !value))
                break;
        }
    } finally {
        replyWithAll(reply, values, type);
    }
}

function replying(func, encode, types, stopsAtFalse = false) {
    const [first, second] = types.map(decoderFor);
    const answer = second ? (a, b) => encode(func(a, b)) : a => encode(func(a));

    checkFunction(func);
    return (...args) => {
        const reply = args[types.length];

        noteWrappers(1);
        try {
            const ahead = reply.read_ahead(0);
            if (ahead === null) {
                reply.set_value(answer(first(args[0]), second && second(args[1])));
            } else {
                const batches =
                    types.map((type, i) => readCopy(i ? reply.read_ahead(i) : ahead, type));
                answerMany(reply, answer, batches, stopsAtFalse);
            }
        } catch (exception) {
            reply.fail(toGError(exception));
        }
    };
}

const generatorEncoder = type => source => toGenerator(source, type);

function testing(name) {
    return function (predicate) {
        const func = replying(predicate, Boolean, [this.get_element_type()], name === 'take_while');
        return keepHere(raw[name].call(this, func));
    };
}

function mapping(name, makeEncoder) {
    return function (transform, type = ANY) {
        const func = replying(transform, makeEncoder(type), [this.get_element_type()]);
        return keepHere(raw[name].call(this, type, func));
    };
}

function joining(name) {
    return function (...others) {
        const type = this.get_element_type();
        return raw[name].call(this, others.map(generatorEncoder(type)));
    };
}

const pair = (first, second) => [first, second];

// Makes NAME_async give a promise when it has no callback. `defaults` are its arguments.
function promising(name, defaults, convert = same) {
    return function (...args) {
        const start = raw[`${name}_async`];
        if (args.length > defaults.length)
            return start.apply(this, args);

        const given = defaults.map((value, i) => args[i] === undefined ? value : args[i]);
        return promise(done => start.call(this, ...given, done),
            result => convert(this[`${name}_finish`](result), this.get_element_type()));
    };
}

function toStep([status, value], type) {
    return status === READY ? {done: false, value: decoderFor(type)(value)} : DONE;
}

const methods = {
    next_async: promising('next', [null], toStep),
    first_async: promising('first', [null], toStep),
    next_batch_async: promising('next_batch', [0, null], decodeAll),
    collect_async: promising('collect', [null], decoderFor(Gcogen.Chunk)),
    count_async: promising('count', [null]),
    splice_async: promising('splice', [undefined, null, null]),
    close_async: promising('close', [null]),

    async foreach_async(func, cancellable = null) {
        const decode = decoderFor(this.get_element_type());
        const thrown = [];
        const visit = value => {
            noteWrappers(isObject(value) ? 1 : 0);
            try {
                return func(decode(value)) !== false;
            } catch (exception) {
                thrown.push(exception);
                return false;
            }
        };

        await promise(done => raw.foreach_async.call(this, visit, cancellable, done),
            result => this.foreach_finish(result));
        if (thrown.length > 0)
            throw thrown[0];
    },

    fold_async(func, initial, cancellable = null) {
        const options = {size: Gcogen.DEFAULT_BATCH_SIZE, cancellable, keepOpen: true};
        return new ElementIterator(this, options)._fold(func, initial);
    },

    filter: testing('filter'),
    take_while: testing('take_while'),
    map: mapping('map', encoderFor),
    flat_map: mapping('flat_map', generatorEncoder),
    switch_to_latest: mapping('switch_to_latest', generatorEncoder),
    concat: joining('concat'),
    merge: joining('merge'),

    zip(source, join = pair, type = ANY) {
        const other = source instanceof Gcogen.Generator ? source : fromIterable(source);
        const func =
            replying(join, encoderFor(type), [this.get_element_type(), other.get_element_type()]);
        return keepHere(raw.zip.call(this, other, type, func));
    },

    buffer(buffer) {
        return keepHere(raw.buffer.call(this, buffer));
    },

    run_on(scheduler, buffer = null) {
        if (buffer instanceof Gcogen.PolicyBuffer)
            throw new TypeError('A policy cannot run on another thread; add it with buffer()');
        return raw.run_on.call(this, scheduler, buffer);
    },

    parallel_map() {
        throw new TypeError('JavaScript cannot run on other threads');
    },
};

// An interface's prototype reaches instances only under the names that it has in C. So the others
// go on GObject.Object, where they are undefined for any object but a generator.
function addMethod(key, method) {
    Object.defineProperty(GObject.Object.prototype, key, {
        configurable: true,
        get() {
            return this instanceof Gcogen.Generator ? method : undefined;
        },
        set(value) {
            Object.defineProperty(this, key,
                {value, configurable: true, enumerable: true, writable: true});
        },
    });
}

// The list model

// A model's generators need not be of one type, so each value is decoded by its own.
function decodeAny(value) {
    const type = isObject(value) && value !== null ? value.constructor.$gtype : null;
    return NEED_DECODING.includes(type) ? decoderFor(type)(value) : unpack(value);
}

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
    const answer = (...values) => encode(func(...values));

    checkFunction(func);
    return (...args) => {
        const reply = args.pop();

        noteWrappers(args.length + 1);
        try {
            const ahead = readsAhead ? reply.read_ahead(0) : null;
            if (ahead === null) {
                reply.set_value(answer(...args.map(decodeAny)));
            } else {
                const values = ahead.get_values().map(decodeAny);
                ahead.release();
                noteWrappers(isObject(values[0]) ? values.length : 1);
                answerMany(reply, value => answer(value), [values], false);
            }
        } catch (exception) {
            reply.fail(toGError(exception));
        }
    };
}

const toResults = source =>
    source instanceof Gcogen.Generator ? source : fromIterable(source ?? []);

function installListModel() {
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
            search.call(this, toResults(queries), rowFunction(func, toResults, false));
        },

        get_exception() {
            const {error} = this;
            if (error === null || error.domain !== EXCEPTION_DOMAIN)
                return error;
            if (failures.get(this)?.code !== error.code)
                failures.set(this, {code: error.code, exception: toException(error)});
            return failures.get(this).exception;
        },
    });
}

function toInput(input) {
    if (input instanceof Gcogen.Generator && input.get_element_type() === ANY)
        return input.map(same, GLib.Bytes);
    return typeof input === 'string' ? Gio.File.new_for_path(input) : input;
}

function walk(root, {flags = 0, maxDepth = -1, attributes = null, prune = null} = {}) {
    return keepHere(Gcogen.walk_tree_full(toInput(root), flags, maxDepth, attributes, prune));
}

function install() {
    for (const [name, method] of Object.entries(methods)) {
        raw[name] = Gcogen.Generator.prototype[name];
        Gcogen.Generator.prototype[name] = method;
    }

    addMethod(Symbol.asyncIterator, function () {
        return new ElementIterator(this);
    });
    addMethod('elements', function (options) {
        return new ElementIterator(this, options);
    });
    addMethod('batches', function (options) {
        return new BatchIterator(this, {size: Gcogen.DEFAULT_BATCH_SIZE, ...options});
    });

    installListModel();

    const {range} = Gcogen;
    Object.assign(Gcogen, {
        ANY,
        Box,
        from_iterable: fromIterable,
        range: (start, stop, step = 1) => range(start, stop, step),
        lines: (input, {encoding = null, maxLength = 0} = {}) =>
            Gcogen.read_lines(toInput(input), encoding, maxLength),
        walk,
    });
}

// Two extensions in one process may each bring a copy of this file.
if (!Gcogen.Box)
    install();

export default Gcogen;
