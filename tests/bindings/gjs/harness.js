// SPDX-License-Identifier: LGPL-2.1-or-later

import Fixture from 'gi://Fixture?version=1';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

export {default as Gcogen} from '../../../gcogen/bindings/gjs/gcogen.js';

export const {FIBER, THREAD} = Fixture.Kind;

const tests = [];

export function test(name, body) {
    tests.push([name, body]);
}

export function assert(condition, message = 'assertion failed') {
    if (!condition)
        throw new Error(message);
}

function isEqual(a, b) {
    if (Array.isArray(a) && Array.isArray(b))
        return a.length === b.length && a.every((element, i) => isEqual(element, b[i]));
    return Object.is(a, b);
}

export function assertEqual(actual, expected) {
    if (!isEqual(actual, expected))
        throw new Error(`got ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`);
}

// Resolves to what `body` throws.
export async function failureOf(body) {
    try {
        await body();
    } catch (exception) {
        return exception;
    }
    throw new Error('nothing was thrown');
}

export async function drain(iterable, seen = []) {
    for await (const element of iterable)
        seen.push(element);
    return seen;
}

export const upTo = n => Array.from({length: n}, (_, i) => i);

export const count = (n, kind = FIBER) => Fixture.count(kind, GObject.TYPE_INT, n, null);

export const turn = () => new Promise(resolve => GLib.idle_add(GLib.PRIORITY_LOW, () => {
    resolve();
    return GLib.SOURCE_REMOVE;
}));

// Calls body() with a new folder that has `files`, by path, and removes the folder afterwards.
export async function inFolder(files, body) {
    const folder = GLib.dir_make_tmp(null);

    for (const [path, contents] of Object.entries(files)) {
        GLib.mkdir_with_parents(GLib.path_get_dirname(`${folder}/${path}`), 0o700);
        GLib.file_set_contents(`${folder}/${path}`, contents);
    }
    try {
        await body(folder);
    } finally {
        Gio.Subprocess.new(['rm', '-r', folder], Gio.SubprocessFlags.NONE).wait_check(null);
    }
}

export async function collectUntil(condition) {
    while (!condition()) {
        System.gc();
        await turn();
    }
}

// Reports in TAP. An argument picks the tests whose names contain it.
export function run() {
    const chosen = tests.filter(([name]) => name.includes(System.programArgs[0] || ''));
    const loop = new GLib.MainLoop(null, false);

    (async () => {
        print(`1..${chosen.length}`);
        for (const [i, [name, body]] of chosen.entries()) {
            try {
                await body();
                print(`ok ${i + 1} ${name}`);
            } catch (exception) {
                print(`not ok ${i + 1} ${name}`);
                printerr(`${name}: ${exception}\n${exception.stack}`);
            }
        }
        loop.quit();
    })();
    loop.run();
}
