// SPDX-License-Identifier: LGPL-2.1-or-later

// Between stages and generators. Each stage that a user sees is behind a push handle's generator,
// so that C can pull from it too. A script that pulls from that generator goes straight to the
// stage.

import Gcogen from 'gi://Gcogen?version=1';
import GLib from 'gi://GLib';

import {isThenable} from './arguments.js';
import {keepCallbacksRunning} from './collector.js';
import {ANY, encoderFor, fitterFor, gtypeOf, same, scriptTypeOf} from './elements.js';
import {ioError, promiseOf, reportLate} from './errors.js';
import {Transform} from './operators.js';
import {Producer, isGenerator} from './producer.js';
import {ReaderInput, closeMarkOf, raw} from './reader.js';
import {hasLastedASlice} from './slices.js';
import {AGAIN, END, PENDING, Waiter, closeAll} from './stage.js';

// The methods of a push handle as C has them.
export const rawHandle = Object.create(Gcogen.PushHandle.prototype);

// A blocking pull has a context of its own, on which no promise ever settles.
export const isInBlockingPull = () => GLib.MainContext.get_thread_default() !== null;

// GJS takes no call from another thread, so whatever holds a function of ours is kept here.
export function keepHere(generator) {
    generator.keep_on_thread(null);
    return generator;
}

// Runs a close function, and holds the close back until the promise that it may give has settled.
export function runCloseFunc(handle, close) {
    try {
        const isBlocking = isInBlockingPull();
        const closing = close(isBlocking);
        if (!isThenable(closing))
            return;

        const closed = Promise.resolve(closing).catch(reportLate);
        if (!isBlocking) {
            handle.hold_close();
            closed.then(() => handle.release_close());
        }
    } catch (exception) {
        reportLate(exception);
    }
}

// Answers the demands of C. C keeps it alive until the close, so it does not refer to its
// generator.
class Feeder {
    constructor(input, type, buffer) {
        this.input = input;
        this.handle = Gcogen.PushHandle.new(type, buffer);
        // Once the handle may hold elements, scripts too have to read from it.
        this.isInUse = buffer !== null;
        this._encode = encoderFor(type);
        this._hasBuffer = buffer !== null;
        this._waiter = new Waiter();
        this._wanted = 0;
        this._feedAgain = () => this._feed();

        rawHandle.set_demand_func.call(this.handle, (_handle, wanted) => this._demand(wanted));
        rawHandle.set_close_func.call(this.handle, handle => {
            this._waiter.onWake = null;
            // Whoever has closed the stage waits for its cleanup, and is told what that throws.
            if (!this.input.hasEnded && !this.input.isClosed)
                runCloseFunc(handle, isBlocking => this.input.close(isBlocking));
        });
    }

    _demand(wanted) {
        this.isInUse = true;
        this._wanted = this._hasBuffer ? wanted : 1;
        this._waiter.isBlocking = isInBlockingPull();
        this._waiter.onWake = null;
        this._feed();
    }

    _feed() {
        const {handle} = this;
        const start = Date.now(), wanted = this._wanted;

        try {
            do {
                const value = this.input.poll(this._waiter);
                if (value === END)
                    return handle.end();
                if (value === PENDING)
                    return this._wait(this._wanted < wanted);
                if (value !== AGAIN) {
                    handle.push_value(this._encode(value));
                    if (--this._wanted === 0 || !handle.can_push_more())
                        return undefined;
                }
            } while (!hasLastedASlice(start));

            // Even an empty batch answers the demand, and so lets the consumer give way.
            return handle.push_values([]);
        } catch (exception) {
            return handle.is_open() && handle.fail(exception);
        } finally {
            keepCallbacksRunning();
        }
    }

    _wait(hasPushed) {
        if (!this._waiter.isBlocking)
            this._waiter.onWake = this._feedAgain;
        else if (!hasPushed)
            this.handle.fail(ioError('WOULD_BLOCK'));
    }
}

const feeders = new WeakMap();

// The input that pulls from a generator's stage. It keeps the generator from being collected, which
// would close it; and once the stage is over, it has C let go of the feeder.
export class StageInput {
    constructor(generator) {
        this._generator = generator;
        this._feeder = feeders.get(generator);
        this.stage = this._feeder.input;
    }

    poll(waiter) {
        return this.stage.poll(waiter);
    }

    release() {
        const {handle, isInUse} = this._feeder;

        if (this.stage.hasEnded && !isInUse && handle.is_open()) {
            handle.end();
            raw.next.call(this._generator, null);
        }
    }

    close(isBlocking) {
        if (this.stage.hasEnded) {
            this.release();
            return null;
        }
        return startClose(this._generator, isBlocking);
    }
}

// Whether a script can pull from `generator` without going through C.
export function hasStage(generator) {
    const feeder = feeders.get(generator);
    return feeder !== undefined && !feeder.isInUse;
}

const stagesAbove = new WeakMap();

// The nearest stages that a close of `generator` comes to.
export function stagesOf(generator) {
    const feeder = feeders.get(generator);
    return feeder === undefined ? stagesAbove.get(generator) || [] : [feeder.input];
}

// Notes the sources of an operator in C.
export function fedBy(sources, generator) {
    stagesAbove.set(generator, sources.flatMap(stagesOf));
    return generator;
}

// A script closes the stages before C gets to them, since C would lose what a cleanup throws.
export function startClose(generator, isBlocking) {
    closeMarkOf(generator).isClosed = true;
    try {
        return closeAll(stagesOf(generator), isBlocking);
    } finally {
        raw.start_close.call(generator);
    }
}

export function closeGenerator(generator, cancellable = null) {
    const closeInC = () => promiseOf(done => raw.close_async.call(generator, cancellable, done),
        result => generator.close_finish(result));

    closeMarkOf(generator).isClosed = true;
    const cleanup = new Promise(resolve => resolve(closeAll(stagesOf(generator), false)));
    return Promise.all([cleanup, closeInC()]).then(() => true);
}

class GeneratorInput extends ReaderInput {
    close(isBlocking) {
        this.release();
        if (this._hasEnded)
            return null;
        return isBlocking ? startClose(this._generator, true) : closeGenerator(this._generator);
    }
}

export function openGenerator(generator, size = 0) {
    return hasStage(generator) ? new StageInput(generator) : new GeneratorInput(generator, size);
}

// A source is a generator, an iterable, an async iterable, or a function or a promise that gives
// one.
export function open(source) {
    return isGenerator(source) ? openGenerator(source) : new Producer(source, openGenerator);
}

// For a function that may give no source, at once or by a promise.
export function orNothing(source) {
    if (isThenable(source))
        return source.then(orNothing);
    return source === null || source === undefined ? [] : source;
}

// Makes the generator of a stage whose elements are known to be of `type`.
export function publish(stage, type, buffer = null) {
    const feeder = new Feeder(stage, type, buffer);
    const generator = feeder.handle.create_generator();

    feeders.set(generator, feeder);
    return generator;
}

// Makes the generator of any input, whose elements have yet to be made `type`.
export function publishAs(input, type, buffer = null) {
    const fit = fitterFor(type);
    const isReady = fit === same && !(input instanceof StageInput || input instanceof ReaderInput);
    const generator =
        publish(isReady ? input : new Transform(input, fit || same, same), type, buffer);

    if (fit === null)
        feeders.get(generator).isInUse = true;
    return generator;
}

// For an operator in C, or anything else there that needs a generator of `type`.
export function toGenerator(source, type = ANY) {
    if (isGenerator(source)) {
        const own = source.get_element_type();
        if (own === gtypeOf(type) || (own !== ANY && gtypeOf(type) !== ANY))
            return source;
        if (own !== ANY && own === scriptTypeOf(source) && !hasStage(source))
            return fedBy([source], raw.map.call(source, ANY, null));
    }
    return publishAs(open(source), type);
}
