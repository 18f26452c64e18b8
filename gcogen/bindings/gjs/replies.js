// SPDX-License-Identifier: LGPL-2.1-or-later

// Functions that C calls, and that answer through a Gcogen.Reply. C keeps them alive, so they must
// not refer to the generator that calls them.

import GObject from 'gi://GObject';

import {checkFunction, refusingAsync} from './arguments.js';
import {keepCallbacksRunning} from './collector.js';
import {decoderFor} from './elements.js';
import {ioError, reportLate, toGError} from './errors.js';

// For a function whose last argument is a reply.
export function failingThroughReply(func) {
    const call = refusingAsync(func);

    return (...args) => {
        try {
            call(...args);
        } catch (exception) {
            args.pop().fail(toGError(exception));
        }
        keepCallbacksRunning();
    };
}

// Makes a Gcogen.ElementFunc or a Gcogen.PairFunc, whose arguments are of `types`.
export function replying(func, encode, types) {
    const decoders = types.map(decoderFor);

    return failingThroughReply((...args) => {
        const result = func(...decoders.map((decode, i) => decode(args[i])));
        args[types.length].set_value(encode(result));
    });
}

// Makes a Gcogen.AsyncElementFunc. A close waits for every answer. So it gets one at once for a
// function that takes no cancellable, whose await may never end.
export function replyingLater(func, encode, type) {
    const decode = decoderFor(type);

    checkFunction(func);
    return (value, lentReply, cancellable) => {
        const reply = lentReply.ref();
        let isAnswered = false;
        const answer = give => {
            if (!isAnswered)
                give();
            isAnswered = true;
        };
        const giveUp = () => answer(() => reply.fail(ioError('CANCELLED')));
        const handler =
            func.length > 1 ? 0 : GObject.signal_connect(cancellable, 'cancelled', giveUp);

        reply.set_context(null);
        new Promise(resolve => resolve(func(decode(value), cancellable)))
            .then(result => answer(() => reply.set_value(encode(result))))
            .catch(exception => {
                if (isAnswered || cancellable.is_cancelled())
                    reportLate(exception);
                answer(() => reply.fail(toGError(exception)));
            })
            .then(() => handler && GObject.signal_handler_disconnect(cancellable, handler));
    };
}
