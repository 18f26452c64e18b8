// SPDX-License-Identifier: LGPL-2.1-or-later

// The methods of Gcogen.PushHandle that take a script's values, exceptions and functions.

import Gcogen from 'gi://Gcogen?version=1';

import {checkFunction, isThenable} from './arguments.js';
import {ANY, encoderFor} from './elements.js';
import {reportLate, toGError} from './errors.js';
import {keepHere, rawHandle, runCloseFunc} from './generators.js';
import {toBuffer} from './methods.js';

const newHandleInC = Gcogen.PushHandle.new;

export function newHandle(type = ANY, buffer = null) {
    return newHandleInC(type, toBuffer(buffer));
}

function demanding(func) {
    return (handle, wanted) => {
        const fail = exception => handle.is_open() ? handle.fail(exception) : reportLate(exception);
        try {
            const result = func(handle, wanted);
            if (isThenable(result))
                result.then(null, fail);
        } catch (exception) {
            fail(exception);
        }
    };
}

const closing = func => handle => runCloseFunc(handle, () => func(handle));

export const handleMethods = {
    push(value) {
        if (isThenable(value))
            throw new TypeError('A promise cannot be pushed; await it first');
        this.push_value(encoderFor(this.get_element_type())(value));
    },

    fail(exception) {
        rawHandle.fail.call(this, toGError(exception));
    },

    set_demand_func(func) {
        rawHandle.set_demand_func.call(this, demanding(checkFunction(func)));
    },

    set_close_func(func) {
        rawHandle.set_close_func.call(this, closing(checkFunction(func)));
    },

    create_generator() {
        return keepHere(rawHandle.create_generator.call(this));
    },
};
