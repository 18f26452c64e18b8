// SPDX-License-Identifier: LGPL-2.1-or-later

// The stage that a chain begins with. It runs only as far as it is pulled.

import Gcogen from 'gi://Gcogen?version=1';
import Gio from 'gi://Gio';

import {describe, isThenable} from './arguments.js';
import {reportLate} from './errors.js';
import {END, PENDING, Stage} from './stage.js';

export const isGenerator = value => !Array.isArray(value) && value instanceof Gcogen.Generator;

const isAsyncIterable = value => typeof Object(value)[Symbol.asyncIterator] === 'function';
const isIterable = value =>
    typeof Object(value)[Symbol.iterator] === 'function' || isAsyncIterable(value);

function checkSource(source) {
    if (!isIterable(source) && typeof source !== 'function' && !isThenable(source))
        throw new TypeError(`Expected a generator or an iterable, not ${describe(source)}`);
    return source;
}

// The elements of an iterable or an async iterable; those that are promises are awaited. A function
// or a promise may give the iterable, or a generator, which openGenerator() makes an input of.
export class Producer extends Stage {
    constructor(source, openGenerator) {
        super();
        this._source = checkSource(source); // until the first pull
        this._openGenerator = openGenerator;
        this._cancellable = null;
        this._input = null;
        this._iterator = null;
        this._isAsync = false;
        this._isInNext = false; // still so if next() has thrown or said done

        // The first pull or the cleanup reports a rejection, but GJS would warn of it before then.
        if (source instanceof Promise)
            source.catch(() => {});
    }

    _step(waiter) {
        if (this._iterator === null && this._input === null && this._start() === PENDING)
            return PENDING;
        if (this._input !== null)
            return this._input.poll(waiter);

        if (this._isAwaiting) {
            const outcome = this._resume();
            return outcome === PENDING || !this._isInNext ? outcome : this._accept(outcome);
        }
        if (this._isAsync && (waiter.isBlocking || waiter.isGathering))
            return PENDING;

        this._isInNext = true;
        const step = this._iterator.next();
        return this._isAsync ? this._await(step) : this._accept(step);
    }

    _start() {
        let source = this._isAwaiting ? this._resume() : this._source;

        this._source = null;
        if (source === PENDING)
            return PENDING;
        if (typeof source === 'function') {
            if (source.length > 0)
                this._cancellable = new Gio.Cancellable();
            source = source.length > 0 ? source(this._cancellable) : source();
        }
        if (isGenerator(source)) {
            this._input = this._openGenerator(source);
        } else if (isThenable(source)) {
            return this._await(source);
        } else if (isIterable(source)) {
            this._isAsync = isAsyncIterable(source);
            this._iterator = source[this._isAsync ? Symbol.asyncIterator : Symbol.iterator]();
        } else {
            throw new TypeError(`Expected a generator or an iterable, not ${describe(source)}`);
        }
        return null;
    }

    _accept({done, value}) {
        if (done)
            return END;
        this._isInNext = false;
        return isThenable(value) ? this._await(value) : value;
    }

    _cleanUp(isBlocking) {
        const input = this._input, iterator = this._iterator, cancellable = this._cancellable;

        if (this._source instanceof Promise)
            this._source.catch(reportLate);
        this._source = this._input = this._iterator = this._cancellable = null;
        if (cancellable !== null)
            cancellable.cancel();
        if (input !== null)
            return input.close(isBlocking);
        if (iterator === null || !iterator.return || (this._isInNext && !this._isAwaiting))
            return null;

        const result = iterator.return();
        if (!this._isAsync)
            return null;

        // An await that no cancellable cuts short may never end.
        if (!isBlocking && (cancellable !== null || !this._isUnsettled))
            return Promise.resolve(result);
        Promise.resolve(result).catch(reportLate);
        return null;
    }
}
