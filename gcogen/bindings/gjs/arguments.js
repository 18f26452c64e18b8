// SPDX-License-Identifier: LGPL-2.1-or-later

// Checks of what callers pass. C would answer a wrong argument with a critical and a null.

import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

export function isThenable(value) {
    return typeof value === 'object' && value !== null && typeof value.then === 'function';
}

export function describe(value) {
    if (Object(value) !== value)
        return typeof value === 'string' ? JSON.stringify(value) : String(value);
    return value.constructor ? `an object of class ${value.constructor.name}` : 'an object';
}

export function checkFunction(func) {
    if (typeof func !== 'function')
        throw new TypeError(`Expected a function, not ${describe(func)}`);
    return func;
}

// For a function whose answer is needed at once.
export function refusingAsync(func) {
    const refuse = () => {
        throw new TypeError('This function is not awaited, so it cannot be asynchronous');
    };

    if (checkFunction(func)[Symbol.toStringTag] === 'AsyncFunction')
        refuse();
    return (...args) => {
        const result = func(...args);
        return isThenable(result) ? refuse() : result;
    };
}

// Infinity, and whatever else is above `most`, counts as `most`.
export function toCount(count, least = 0, most = Number.MAX_SAFE_INTEGER) {
    if (!Number.isInteger(count) && count !== Infinity)
        throw new TypeError(`Expected a whole number, not ${describe(count)}`);
    if (count < least)
        throw new RangeError(`Expected at least ${least}, not ${count}`);
    return Math.min(count, most);
}

export const toUint = (count, least = 0) => toCount(count, least, GLib.MAXUINT32);

export function toMicroseconds(milliseconds) {
    if (typeof milliseconds !== 'number')
        throw new TypeError(`Expected a number of milliseconds, not ${describe(milliseconds)}`);
    if (!(milliseconds >= 0))
        throw new RangeError(`A time cannot be ${milliseconds}`);
    return Math.min(Math.ceil(milliseconds * 1000), Number.MAX_SAFE_INTEGER);
}

// Fills in the defaults, and refuses a misspelt option.
export function readOptions(options, defaults) {
    if (options === undefined || options === null)
        return defaults;
    if (typeof options !== 'object' || options instanceof GObject.Object)
        throw new TypeError(`Expected an object of options, not ${describe(options)}`);

    const all = {...defaults};
    for (const [name, value] of Object.entries(options)) {
        if (!(name in defaults))
            throw new TypeError(`There is no option ${name}, only ${Object.keys(defaults)}`);
        if (value !== undefined)
            all[name] = value;
    }
    return all;
}
