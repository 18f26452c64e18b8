// SPDX-License-Identifier: LGPL-2.1-or-later

// A script's ways to consume: iterators, and the loops that the endings run.

import GObject from 'gi://GObject';

import {isThenable} from './arguments.js';
import {ioError, reportLate} from './errors.js';
import {openGenerator} from './generators.js';
import {ReaderInput} from './reader.js';
import {isSliceOver, wakeAfterTurn} from './slices.js';
import {AGAIN, END, PENDING, Waiter, isMark} from './stage.js';

export const DONE = Object.freeze({value: undefined, done: true});

// GJS records the stack wherever a promise is made or settled. That costs more with each frame, so
// the calls on the way to an element are kept few. It is slow only the first time in a call, so a
// loop that goes on makes its promises several at a time, ahead of need.
const MAX_SPARES = 256;

function makeSettled(count) {
    const spares = [];

    for (let i = 0; i < count; i++) {
        const step = {value: undefined, done: false};
        spares.push(Promise.resolve(step), step);
    }
    return spares;
}

function makeUnsettled(count) {
    const spares = [];
    const keep = (resolve, reject) => spares.push({promise: null, resolve, reject});

    for (let i = 0; i < count; i++) {
        const promise = new Promise(keep);
        spares[i].promise = promise;
    }
    return spares;
}

export class ElementIterator {
    constructor(generator, {size, cancellable, keepOpen}) {
        this._input = openGenerator(generator, size);
        this._polled = this._input.stage || this._input;
        this._size = size;
        this._cancellable = cancellable;
        this._keepOpen = keepOpen;
        this._waiter = new Waiter();
        this._pending = null; // the promise of the pull that waits, and how to settle it
        this._cancelHandler = 0;
        this._settled = [];
        this._unsettled = [];
        this._nSpares = 0;

        this._onWake = () => {
            try {
                const value = this._poll(false);
                if (value === PENDING)
                    this._waiter.onWake = this._onWake;
                else
                    this._stopWaiting().resolve(value === END ? DONE : {value, done: false});
            } catch (exception) {
                this._stopWaiting().reject(exception);
            }
        };
    }

    [Symbol.asyncIterator]() {
        return this;
    }

    next() {
        // Calls that overlap take turns, as they do on an async generator.
        if (this._pending !== null) {
            const again = () => this.next();
            return this._pending.promise.then(again, again);
        }

        let value;
        try {
            value = this._poll(isSliceOver());
        } catch (exception) {
            return Promise.reject(exception);
        }
        if (isMark(value))
            return value === END ? Promise.resolve(DONE) : this._wait();

        if (this._settled.length === 0)
            this._settled = makeSettled(this._countSpares());
        this._settled.pop().value = value;
        return this._settled.pop();
    }

    async return(value) {
        const input = this._input;

        this.release();
        if (input !== null && !this._keepOpen)
            await input.close(false);
        return {value, done: true};
    }

    release() {
        if (this._input !== null)
            this._input.release();
        this._input = this._polled = null;
        this._waiter.wake();
    }

    // Gives an element or END; or PENDING, and then the waiter will be woken.
    _poll(mustGiveWay) {
        if (this._input === null)
            return END;

        try {
            if (this._cancellable !== null && this._cancellable.is_cancelled())
                throw ioError('CANCELLED');

            for (let isOver = mustGiveWay; !isOver; isOver = isSliceOver()) {
                const value = this._input === null ? END : this._polled.poll(this._waiter);
                if (value === END)
                    this.release();
                if (value !== AGAIN)
                    return isMark(value) ? value : this._complete(value);
            }
        } catch (exception) {
            this.release();
            throw exception;
        }
        wakeAfterTurn(this._waiter);
        return PENDING;
    }

    _complete(element) {
        return element;
    }

    _wait() {
        if (this._unsettled.length === 0)
            this._unsettled = makeUnsettled(this._countSpares());
        this._pending = this._unsettled.pop();
        this._waiter.onWake = this._onWake;
        if (this._cancellable !== null) {
            // The cancellable's own connect() could not be undone from inside the handler.
            this._cancelHandler =
                GObject.signal_connect(this._cancellable, 'cancelled', () => this._waiter.wake());
            if (this._cancellable.is_cancelled())
                Promise.resolve().then(() => this._waiter.wake());
        }
        return this._pending.promise;
    }

    _countSpares() {
        this._nSpares = Math.min(2 * this._nSpares + 1, MAX_SPARES);
        return this._nSpares;
    }

    _stopWaiting() {
        const pending = this._pending;

        if (this._cancelHandler !== 0)
            GObject.signal_handler_disconnect(this._cancellable, this._cancelHandler);
        this._cancelHandler = 0;
        this._pending = null;
        return pending;
    }

    // Calls visit() for each element, and awaits it, until it gives false. An exception from it
    // closes the generator, as one from the body of a loop does.
    async visitAll(visit) {
        for (;;) {
            let element = this._poll(isSliceOver());
            if (element === PENDING) {
                const {done, value} = await this._wait();
                element = done ? END : value;
            }
            if (element === END)
                return;

            try {
                const result = visit(element);
                if ((isThenable(result) ? await result : result) === false) {
                    this.release();
                    return;
                }
            } catch (exception) {
                await this.return().catch(reportLate);
                throw exception;
            }
        }
    }
}

export class BatchIterator extends ElementIterator {
    _complete(first) {
        const input = this._polled, waiter = this._waiter;
        const batch = [first];

        if (input instanceof ReaderInput)
            return input.takeBatch();

        waiter.isGathering = true;
        while (input !== null && batch.length < this._size && !isSliceOver()) {
            const value = input.poll(waiter);
            if (!isMark(value))
                batch.push(value);
            else if (value !== AGAIN)
                break;
        }
        waiter.isGathering = false;
        return batch;
    }
}

// Like visitAll(), with no main loop. Says whether the generator came to its end.
export function visitBlocking(generator, size, cancellable, visit) {
    const input = openGenerator(generator, size);
    const waiter = new Waiter();

    waiter.isBlocking = true;
    try {
        for (;;) {
            if (cancellable !== null && cancellable.is_cancelled())
                throw ioError('CANCELLED');

            const value = input.poll(waiter);
            if (value === PENDING)
                throw ioError('WOULD_BLOCK');
            if (value === END)
                return true;
            if (value !== AGAIN && visitOrClose(input, visit, value) === false)
                return false;
        }
    } finally {
        input.release();
    }
}

function visitOrClose(input, visit, element) {
    try {
        return visit(element);
    } catch (exception) {
        try {
            input.close(true);
        } catch (later) {
            reportLate(later);
        }
        throw exception;
    }
}
