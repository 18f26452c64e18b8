// SPDX-License-Identifier: LGPL-2.1-or-later

// Exceptions on their way through C, and the errors that the module raises itself.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

// An exception crosses C as a GError whose code is its key in one of these maps. A consumer in C
// never asks for it, and each branch of a tee does. So both maps keep only their newest.
const EXCEPTION_DOMAIN = GLib.quark_from_string('gcogen-js-exception');
const undelivered = {exceptions: new Map(), limit: 1024};
const delivered = {exceptions: new Map(), limit: 8};
let lastCode = 0;

function remember({exceptions, limit}, code, exception) {
    exceptions.set(code, exception);
    if (exceptions.size > limit)
        exceptions.delete(exceptions.keys().next().value);
}

export function toGError(exception) {
    if (exception instanceof GLib.Error)
        return exception;

    remember(undelivered, ++lastCode, exception);
    const message = Object(exception) === exception ? exception.message : String(exception);
    return GLib.Error.new_literal(EXCEPTION_DOMAIN, lastCode,
        typeof message === 'string' ? message.replaceAll('\0', '') : 'A script threw an object');
}

export function toException(error) {
    if (!(error instanceof GLib.Error) || error.domain !== EXCEPTION_DOMAIN)
        return error;

    const {code} = error;
    if (undelivered.exceptions.has(code)) {
        remember(delivered, code, undelivered.exceptions.get(code));
        undelivered.exceptions.delete(code);
    }
    return delivered.exceptions.has(code) ? delivered.exceptions.get(code) : error;
}

const IO_MESSAGES = {
    CANCELLED: 'Operation was cancelled',
    CLOSED: 'The generator is closed',
    PENDING: 'The generator is already being pulled',
    WOULD_BLOCK: 'A blocking pull cannot wait for a promise; use for await',
};

export function ioError(name) {
    return new Gio.IOErrorEnum({code: Gio.IOErrorEnum[name], message: IO_MESSAGES[name]});
}

export function isIOError(exception, name) {
    return exception instanceof GLib.Error &&
        exception.matches(Gio.IOErrorEnum, Gio.IOErrorEnum[name]);
}

// For an exception that comes when nobody is left to throw it to, as an unhandled rejection does.
export function reportLate(exception) {
    if (!isIOError(exception, 'CANCELLED'))
        logError(exception, 'A generator failed while it closed');
}

// Calls a GIO-style pair of functions.
export function promiseOf(start, finish) {
    return new Promise((resolve, reject) => start((_source, result) => {
        try {
            resolve(finish(result));
        } catch (error) {
            reject(toException(error));
        }
    }));
}
