// SPDX-License-Identifier: LGPL-2.1-or-later

// Elements between their forms in C and in JavaScript.

import Gcogen from 'gi://Gcogen?version=1';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {describe} from './arguments.js';
import {reportMemory, reportWrappers} from './collector.js';

export const ANY = GObject.type_from_name('GValue');

// Carries a value that a GValue would not give back as it was.
export const Box = Gcogen.Box ||
    GObject.registerClass({GTypeName: 'GcogenBox'}, class Box extends GObject.Object {});

const NOT_IN_C_STRINGS = /[\0\p{Surrogate}]/u; // eslint-disable-line no-control-regex
const LF = 10;

const PACKED = new Map([
    ['gint', buffer => readNumbers(new Int32Array(buffer))],
    ['guint', buffer => readNumbers(new Uint32Array(buffer))],
    ['gint64', buffer => readHalves(new Int32Array(buffer))],
    ['guint64', buffer => readHalves(new Uint32Array(buffer))],
    ['gfloat', buffer => readNumbers(new Float32Array(buffer))],
    ['gdouble', buffer => readNumbers(new Float64Array(buffer))],
]);

const SHOWN_AS_ARRAYS = [Gcogen.Chunk, Gcogen.Emission, Gcogen.View].map(type => type.$gtype);

const utf8 = new TextDecoder();

export const same = value => value;

export function gtypeOf(type) {
    const gtype = Object(type).$gtype || type;

    if (Object(gtype)[Symbol.toStringTag] !== ANY[Symbol.toStringTag])
        throw new TypeError(`Expected a class or a GType, not ${describe(type)}`);
    return gtype;
}

// The type that holds the elements of `generator` once a script has had them.
export function scriptTypeOf(generator) {
    const type = generator.get_element_type();
    return SHOWN_AS_ARRAYS.includes(type) ? ANY : type;
}

export function toByteArray(value) {
    return typeof value === 'string' ? new TextEncoder().encode(value) : value;
}

function checking(typeName, fits) {
    return value => {
        if (!fits(value))
            throw new TypeError(`An element of type ${typeName} cannot be ${describe(value)}`);
        return value;
    };
}

// Gives a function that makes a value an element of `type` or throws; or null, if only C can tell.
export function fitterFor(type) {
    const gtype = gtypeOf(type);
    const check = fits => checking(gtype.name, fits);

    switch (gtype) {
    case ANY:
        return same;
    case GObject.TYPE_STRING:
        return check(text => text === null || (typeof text === 'string' && !text.includes('\0')));
    case GObject.TYPE_BOOLEAN:
        return check(value => typeof value === 'boolean');
    case GObject.TYPE_INT:
        return check(value => typeof value === 'number' && (value | 0) === value);
    case GObject.TYPE_INT64:
        return check(value => Number.isInteger(value) || typeof value === 'bigint');
    case GObject.TYPE_DOUBLE:
        return check(value => typeof value === 'number');
    case GLib.Bytes.$gtype: {
        const checkBytes = check(value => value === null || value instanceof GLib.Bytes);
        return value => typeof value === 'string' || value instanceof Uint8Array
            ? new GLib.Bytes(toByteArray(value)) : checkBytes(value);
    }
    default:
        return typeof type === 'function' && GObject.type_is_a(gtype, GObject.TYPE_OBJECT)
            ? check(value => value === null || value instanceof type) : null;
    }
}

function pack(value) {
    const kind = typeof value;
    const fits = kind === 'number' || kind === 'boolean' || value instanceof GObject.Object ||
        (kind === 'string' && !NOT_IN_C_STRINGS.test(value));
    if (fits)
        return value;

    const box = Object.assign(new Box(), {value});
    reportWrappers(box, 1);
    return box;
}

export function encoderFor(type) {
    return gtypeOf(type) === ANY ? pack : fitterFor(type) || same;
}

export function decoderFor(type) {
    switch (gtypeOf(type)) {
    case ANY:
        return value => value instanceof Box ? value.value : value;
    case GObject.TYPE_STRING:
        // A reader shows a string that is not UTF-8 as a view.
        return text => text instanceof Gcogen.View ? utf8.decode(text.get_data()) : text;
    case Gcogen.View.$gtype:
        return view => {
            const bytes = view.get_data();
            reportMemory(bytes.length);
            return bytes;
        };
    case GLib.Bytes.$gtype:
        // In GJS 1.74, get_size() leaks a reference.
        return bytes => {
            reportMemory(bytes === null ? 0 : bytes.toArray().length);
            return bytes;
        };
    case Gcogen.Emission.$gtype:
        return emission => emission.get_arguments();
    case Gcogen.Chunk.$gtype:
        return chunk => chunk && decodeAll(chunk.get_values(), chunk.get_element_type());
    default:
        return same;
    }
}

// For a value whose type is not known beforehand.
export function decodeAny(value) {
    const type = typeof value === 'object' && value !== null ? value.constructor.$gtype : null;
    return decoderFor(SHOWN_AS_ARRAYS.includes(type) ? type : ANY)(value);
}

export function decodeAll(values, type) {
    if (!values.some(value => typeof value === 'object'))
        return values;
    reportWrappers(values[0], values.length);
    return values.map(decoderFor(type));
}

function readNumbers(numbers) {
    const batch = new Array(numbers.length);
    for (let i = 0; i < numbers.length; i++)
        batch[i] = numbers[i];
    return batch;
}

// Where the upper half of a 64-bit number lies.
const HIGH = new Uint32Array(BigUint64Array.of(1n).buffer)[0];

// A BigInt64Array would allocate for each element.
function readHalves(halves) {
    const batch = new Array(halves.length / 2);
    for (let i = 0; i < batch.length; i++)
        batch[i] = halves[2 * i + HIGH] * 2 ** 32 + (halves[2 * i + 1 - HIGH] >>> 0);
    return batch;
}

function splitBytes(bytes) {
    const lines = [];
    for (let start = 0, end; (end = bytes.indexOf(LF, start)) >= 0; start = end + 1)
        lines.push(bytes.slice(start, end));
    return lines;
}

function splitText(bytes) {
    // GJS 1.74 drops a leading byte order mark even with ignoreBOM.
    if (bytes[0] === 0xef && bytes[1] === 0xbb)
        return [];

    const lines = utf8.decode(bytes).split('\n');
    lines.pop();
    return lines;
}

// Numbers, strings and views cross in one block where they can.
export function readBatch(reader, type) {
    if (PACKED.has(type.name))
        return PACKED.get(type.name)(reader.get_packed().buffer);

    let lines = [];
    if (type === GObject.TYPE_STRING)
        lines = splitText(reader.get_joined(LF));
    else if (type === Gcogen.View.$gtype)
        lines = splitBytes(reader.get_joined(LF));
    return lines.length > 0 ? lines : decodeAll(reader.get_values(), type);
}

const BY_CONTENTS = [Array, Uint8Array, GLib.Bytes, GLib.Variant, Gio.File];
const identities = new WeakMap();
let lastIdentity = 0;

function spell(key) {
    if (Array.isArray(key))
        return JSON.stringify(key.map(spell));
    if (key instanceof Uint8Array || key instanceof GLib.Bytes)
        return `bytes ${key instanceof GLib.Bytes ? key.toArray().join() : key.join()}`;
    if (key instanceof GLib.Variant)
        return `variant ${key.print(true)}`;
    if (key instanceof Gio.File)
        return `file ${key.get_uri()}`;
    if (Object(key) !== key)
        return `${typeof key} ${String(key)}`;

    if (!identities.has(key))
        identities.set(key, ++lastIdentity);
    return `identity ${identities.get(key)}`;
}

// Gives what a Set can compare in place of `key`. Arrays, bytes, variants and files are equal by
// what they hold, and other objects by identity.
export function toComparable(key) {
    const isByContents = typeof key === 'object' && key !== null
        ? BY_CONTENTS.some(type => key instanceof type)
        : typeof key === 'string' && key.startsWith('\0');

    return isByContents ? `\0${spell(key)}` : key;
}
