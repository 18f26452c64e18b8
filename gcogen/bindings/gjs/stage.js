// SPDX-License-Identifier: LGPL-2.1-or-later

// The part of a chain that runs in JavaScript is made of stages, which pull from each other with no
// call into C and no promise. Whatever can be pulled from is an input, and has two methods:
//
//   poll(waiter)       gives an element or one of the three marks below, or throws the failure.
//   close(isBlocking)  cleans up. It gives a promise if that takes time, and it may throw.

import {ioError, reportLate} from './errors.js';

export const END = Symbol('end');
export const PENDING = Symbol('pending'); // the waiter will be woken
export const AGAIN = Symbol('again'); // no element this time, which lets the consumer give way

export const isMark = value =>
    typeof value === 'symbol' && (value === END || value === PENDING || value === AGAIN);

// One consumer. Inputs keep it for longer than it waits, so it refers to nothing at other times.
export class Waiter {
    constructor() {
        this.onWake = null;
        this.isBlocking = false; // no promise will settle, so PENDING is a failure
        this.isGathering = false; // it has part of a batch, and wants only what is ready
    }

    wake() {
        const {onWake} = this;

        this.onWake = null;
        if (onWake !== null)
            onWake();
    }
}

// Closes one input after another. As with nested loops, the first exception is the one thrown.
export function closeAll(inputs, isBlocking) {
    const open = inputs.filter(input => input !== null).reverse();
    const thrown = [];
    const note = exception => thrown.push(exception);

    function closeRest() {
        while (open.length > 0) {
            try {
                const closing = open.pop().close(isBlocking);
                if (closing)
                    return closing.catch(note).then(closeRest);
            } catch (exception) {
                note(exception);
            }
        }
        thrown.slice(1).forEach(reportLate);
        if (thrown.length > 0)
            throw thrown[0];
        return null;
    }

    return closeRest();
}

const State = {OPEN: 0, STEPPING: 1, ENDED: 2, CLOSED: 3};
const Awaiting = {NOTHING: 0, UNSETTLED: 1, FULFILLED: 2, REJECTED: 3};

// A subclass has _step(waiter), which is poll() for as long as it is open, and
// _cleanUp(isBlocking), which runs once however it ends. The end or the failure is reported after
// the cleanup.
export class Stage {
    constructor() {
        this._state = State.OPEN;
        this._waiter = null;
        this._failure = null; // {exception}, until it is reported
        this._cleanup = null; // a promise, while it runs
        this._awaiting = Awaiting.NOTHING;
        this._outcome = undefined;
        this._onFulfilled = value => {
            if (this._settle(Awaiting.FULFILLED, value))
                this._waiter.wake();
        };
        this._onRejected = exception => {
            if (this._settle(Awaiting.REJECTED, exception))
                this._waiter.wake();
            else
                reportLate(exception);
        };
    }

    // Whether it has come to its end by itself, and has nothing left to report.
    get hasEnded() {
        return this._state === State.ENDED && this._cleanup === null && this._failure === null;
    }

    get isClosed() {
        return this._state === State.CLOSED;
    }

    poll(waiter) {
        if (this._waiter !== waiter)
            this._changeWaiter(waiter);
        if (this._state !== State.OPEN)
            return this._reportEnd(waiter);

        let value = END;
        this._state = State.STEPPING;
        try {
            value = this._step(waiter);
        } catch (exception) {
            this._failure = {exception};
        }

        if (this._state === State.STEPPING) {
            this._state = value === END ? State.ENDED : State.OPEN;
            if (value !== END)
                return value;
        }
        this._startCleanup(waiter.isBlocking);
        return this._reportEnd(waiter);
    }

    close(isBlocking) {
        const state = this._state;

        if (this.hasEnded)
            return null;
        this._state = State.CLOSED;
        // What the stage is running has closed it. The cleanup comes once that has returned.
        if (state === State.STEPPING)
            return Promise.resolve().then(() => this.close(false));

        if (state === State.OPEN)
            this._startCleanup(isBlocking);
        else if (state === State.ENDED && this._cleanup === null)
            this._failure = null; // it came after the last element that was asked for
        if (this._waiter !== null)
            this._waiter.wake();

        if (this._cleanup === null)
            return this._throwFailure();

        const closing = this._cleanup.then(() => this._throwFailure());
        if (!isBlocking)
            return closing;
        closing.catch(reportLate);
        return null;
    }

    _changeWaiter(waiter) {
        if (this._waiter !== null && this._waiter.onWake !== null)
            throw ioError('PENDING');
        this._waiter = waiter;
    }

    _startCleanup(isBlocking) {
        const note = exception => {
            if (this._failure === null)
                this._failure = {exception};
            else
                reportLate(exception);
        };

        try {
            const cleanup = this._cleanUp(isBlocking);
            this._cleanup = !cleanup ? null : cleanup.catch(note).then(() => {
                this._cleanup = null;
                if (this._waiter !== null)
                    this._waiter.wake();
            });
        } catch (exception) {
            note(exception);
        }
    }

    _throwFailure() {
        const failure = this._failure;

        this._failure = null;
        if (failure !== null)
            throw failure.exception;
        return null;
    }

    _reportEnd(waiter) {
        if (this._state !== State.ENDED)
            throw ioError(this._state === State.CLOSED ? 'CLOSED' : 'PENDING');
        if (this._cleanup !== null || waiter.isGathering)
            return PENDING;
        this._throwFailure();
        return END;
    }

    // For _step(): while `_isAwaiting`, _resume() gives PENDING, and then the promise's outcome.
    _await(promise) {
        this._awaiting = Awaiting.UNSETTLED;
        Promise.resolve(promise).then(this._onFulfilled, this._onRejected);
        return PENDING;
    }

    get _isAwaiting() {
        return this._awaiting !== Awaiting.NOTHING;
    }

    get _isUnsettled() {
        return this._awaiting === Awaiting.UNSETTLED;
    }

    _resume() {
        const awaiting = this._awaiting, outcome = this._outcome;

        if (awaiting === Awaiting.UNSETTLED)
            return PENDING;
        this._awaiting = Awaiting.NOTHING;
        this._outcome = undefined;
        if (awaiting === Awaiting.REJECTED)
            throw outcome;
        return outcome;
    }

    _settle(awaiting, outcome) {
        if (this._state !== State.OPEN)
            return false;
        this._awaiting = awaiting;
        this._outcome = outcome;
        return true;
    }
}
