// SPDX-License-Identifier: LGPL-2.1-or-later

// The input whose elements come from C, a batch at a time.

import Gcogen from 'gi://Gcogen?version=1';

import {keepCallbacksRunning, noteCallbackDue, reportWrappers} from './collector.js';
import {readBatch} from './elements.js';
import {ioError, isIOError, toException} from './errors.js';
import {startSlice} from './slices.js';
import {AGAIN, END, PENDING} from './stage.js';

// The methods of a generator as C has them. Those that the module replaces are kept here.
export const raw = Object.create(Gcogen.Generator.prototype);

// How long a blocking pull waits before its caller gets to look at a deadline or a cancellable.
const BLOCKING_WAIT_US = 10000;

const closeMarks = new WeakMap();

// Lets a loop that is in the middle of a batch notice a close, without asking C for each element.
export function closeMarkOf(generator) {
    if (!closeMarks.has(generator))
        closeMarks.set(generator, {isClosed: false});
    return closeMarks.get(generator);
}

// A subclass adds close().
export class ReaderInput {
    constructor(generator, size) {
        this._generator = generator;
        this._closeMark = closeMarkOf(generator);
        this._type = generator.get_element_type();
        this._reader = Gcogen.Reader.new(generator, size);
        this._batch = [];
        this._index = 0;
        this._fill = null; // the callback of the fill that is pending
        this._waiter = null;
        this._failure = null;
        this._hasEnded = false;
    }

    poll(waiter) {
        if (this._index < this._batch.length && !this._closeMark.isClosed)
            return this._batch[this._index++];
        return waiter.isGathering ? PENDING : this._refill(waiter);
    }

    // Gives the element that poll() has just given, and all that are ready after it.
    takeBatch() {
        const batch = this._batch.slice(this._index - 1);

        this._index = this._batch.length;
        return batch;
    }

    _refill(waiter) {
        const failure = this._failure;

        this._failure = null;
        if (failure !== null)
            throw failure.exception;
        if (this._closeMark.isClosed)
            throw ioError('CLOSED');
        if (this._hasEnded)
            return END;

        this._waiter = waiter;
        if (this._fill !== null)
            return PENDING;

        this._dropUsed();
        if (waiter.isBlocking)
            return this._accept(() => this._reader.fill(BLOCKING_WAIT_US), true);

        const fill = (reader, result) => {
            if (this._fill !== fill)
                return;
            this._fill = null;
            reportWrappers(result, 1);
            this._accept(() => reader.fill_finish(result), false);
            startSlice();
            this._waiter.wake();
            keepCallbacksRunning();
        };
        this._fill = fill;
        this._reader.fill_async(null, fill);
        noteCallbackDue();
        return PENDING;
    }

    _accept(getStatus, isBlocking) {
        try {
            const status = getStatus();
            if (status === Gcogen.Status.READY)
                this._batch = readBatch(this._reader, this._type);
            this._hasEnded = status === Gcogen.Status.END;
        } catch (error) {
            if (isBlocking && isIOError(error, 'WOULD_BLOCK'))
                return PENDING;
            this._failure = {exception: toException(error)};
            this._hasEnded = true;
        }
        if (this._hasEnded)
            this.release();
        return AGAIN;
    }

    _dropUsed() {
        if (this._index > 0)
            this._reader.advance(this._index);
        this._batch = [];
        this._index = 0;
    }

    // Gives back what has not been used, for the generator's next consumer.
    release() {
        this._dropUsed();
        this._fill = null;
        this._reader.release();
    }
}
