// SPDX-License-Identifier: LGPL-2.1-or-later

// The functions of the namespace that make generators.

import Gcogen from 'gi://Gcogen?version=1';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';

import {
    checkFunction, describe, readOptions, refusingAsync, toCount, toMicroseconds, toUint,
} from './arguments.js';
import {ANY, same, toByteArray} from './elements.js';
import {toWritable} from './endings.js';
import {toException} from './errors.js';
import {fedBy, keepHere, open, publish, publishAs, toGenerator} from './generators.js';
import {concatAll, mergeAll, toBuffer, zipAll} from './methods.js';
import {Concat, Transform} from './operators.js';
import {isGenerator} from './producer.js';
import {failingThroughReply} from './replies.js';

// The functions of C that have the same name as one here.
const inC = Object.fromEntries(['follow', 'from_signal', 'interval', 'range', 'retry', 'watch']
    .map(name => [name, Gcogen[name]]));

function toFile(path) {
    if (typeof path === 'string' && !path.includes('\0'))
        return Gcogen.file_new_for_path(path);
    if (path instanceof Gio.File)
        return path;
    throw new TypeError(`Expected a path or a Gio.File, not ${describe(path)}`);
}

// What the readers of C take.
function toInput(source) {
    if (typeof source === 'string')
        return toFile(source);
    if (isGenerator(source))
        return toWritable(source);
    if ([Gio.File, Gio.InputStream, Gio.Subprocess].some(type => source instanceof type))
        return source;
    if (source instanceof Gio.IOStream)
        return source.get_input_stream();

    const isOnePiece = source instanceof Uint8Array || source instanceof GLib.Bytes;
    return toGenerator(isOnePiece ? [source] : source, GLib.Bytes);
}

function reading(read, source, ...args) {
    const input = toInput(source);
    return fedBy([input], read(input, ...args));
}

function toInteger(number) {
    return toCount(Math.max(number, Number.MIN_SAFE_INTEGER), -Infinity);
}

function toTextErrors(errors) {
    if (errors !== 'strict' && errors !== 'replace')
        throw new RangeError(`errors is "strict" or "replace", not ${describe(errors)}`);
    return Gcogen.TextErrors[errors.toUpperCase()];
}

const WALK_FLAGS = {
    followSymlinks: Gcogen.WalkFlags.FOLLOW_SYMLINKS,
    contentsFirst: Gcogen.WalkFlags.CONTENTS_FIRST,
    includeRoot: Gcogen.WalkFlags.INCLUDE_ROOT,
    sameFileSystem: Gcogen.WalkFlags.SAME_FILE_SYSTEM,
};

const WALK_OPTIONS = {
    ...Object.fromEntries(Object.keys(WALK_FLAGS).map(name => [name, false])),
    flags: 0, maxDepth: -1, attributes: null, prune: null,
};

// The prune function of C cannot fail. So after an exception every folder is pruned, and a stage
// throws it in place of the entry that it was for.
class Pruner {
    constructor(prune) {
        const prunes = refusingAsync(prune);
        let failure = null;

        // GJS only borrows the entry, so the function gets a copy that it may keep.
        this.prune = folder => {
            try {
                return failure !== null || Boolean(prunes(new Gcogen.Entry(folder)));
            } catch (exception) {
                failure = {exception, path: folder.get_path()};
                return true;
            }
        };
        this.check = entry => {
            if (failure !== null && (entry === null || entry.get_path() === failure.path))
                throw failure.exception;
            return entry;
        };
        this.checkAtEnd = () => this.check(null) || [];
    }
}

function walk(root, options) {
    const all = readOptions(options, WALK_OPTIONS);
    const flags = Object.entries(WALK_FLAGS)
        .reduce((total, [name, flag]) => all[name] ? total | flag : total, all.flags);
    const pruner = all.prune === null ? null : new Pruner(all.prune);
    const entries = Gcogen.walk_tree_full(toFile(root), flags,
        toCount(all.maxDepth, -1, GLib.MAXINT32), all.attributes, pruner && pruner.prune);

    if (pruner === null)
        return entries;
    const checked = new Transform(open(keepHere(entries)), pruner.check, same);
    return publish(new Concat([checked, open(pruner.checkAtEnd)]), Gcogen.Entry);
}

function spawn(argv, options) {
    const {cwd, env, bothStreams, okCodes} =
        readOptions(options, {cwd: null, env: null, bothStreams: false, okCodes: null});
    const isArgument = word => typeof word === 'string' && !word.includes('\0');

    if (!Array.isArray(argv) || argv.length === 0 || !argv.every(isArgument))
        throw new TypeError('A command is an array of strings, of which the first is the program');
    return Gcogen.spawn_full(argv, cwd instanceof Gio.File ? cwd.get_path() : cwd,
        env && Object.entries(env).map(([name, value]) => `${name}=${value}`),
        bothStreams ? Gcogen.SpawnFlags.BOTH_STREAMS : Gcogen.SpawnFlags.NONE, okCodes);
}

function retrying(makeSource, type) {
    return failingThroughReply((failure, reply) => {
        const source = makeSource(failure && toException(failure));
        reply.set_object(source === null ? null : toGenerator(source, type));
    });
}

function toSources(sources) {
    if (!Array.isArray(sources))
        throw new TypeError(`Expected an array of sources, not ${describe(sources)}`);
    return sources;
}

export const sourceFunctions = {
    from_iterable(source, options) {
        const {type, buffer} = readOptions(options, {type: ANY, buffer: null});
        return publishAs(open(source), type, toBuffer(buffer));
    },

    range(start, stop, step = 1) {
        if (step === 0)
            throw new RangeError('The step of a range cannot be 0');
        return inC.range(...(stop === undefined ? [0, start, step] : [start, stop, step])
            .map(toInteger));
    },

    interval(milliseconds) {
        return inC.interval(toCount(toMicroseconds(milliseconds), 1));
    },

    from_signal(object, signal, maxEmissions = 0) {
        if (!(object instanceof GObject.Object))
            throw new TypeError(`Expected a GObject, not ${describe(object)}`);
        return inC.from_signal(object, signal, toUint(maxEmissions));
    },

    lines(source, options) {
        const {encoding, errors, maxLength} =
            readOptions(options, {encoding: null, errors: 'strict', maxLength: 0});
        return reading(Gcogen.read_lines_full, source, encoding, toTextErrors(errors),
            toCount(maxLength));
    },

    byte_lines(source, options) {
        const {maxLength} = readOptions(options, {maxLength: 0});
        return reading(Gcogen.read_byte_lines, source, toCount(maxLength));
    },

    blocks(source, options) {
        const {maxSize} = readOptions(options, {maxSize: 0});
        return reading(Gcogen.read_blocks, source, toCount(maxSize));
    },

    split(source, delimiter, options) {
        const {maxLength} = readOptions(options, {maxLength: 0});
        const bytes = toByteArray(delimiter);

        if (!(bytes instanceof Uint8Array) || bytes.length === 0)
            throw new TypeError('A delimiter is a string or a Uint8Array that is not empty');
        return reading(Gcogen.read_records, source, bytes, toCount(maxLength));
    },

    follow(path, options) {
        const {fromEnd} = readOptions(options, {fromEnd: false});
        return inC.follow(toFile(path),
            fromEnd ? Gcogen.FollowFlags.FROM_END : Gcogen.FollowFlags.NONE);
    },

    watch(folder, options) {
        const {attributes} = readOptions(options, {attributes: null});
        return inC.watch(toFile(folder), attributes);
    },

    spawn,
    walk,

    concat(sources) {
        return concatAll(toSources(sources));
    },

    merge(sources, options) {
        return mergeAll(toSources(sources), readOptions(options, {delayError: false}).delayError);
    },

    zip(sources) {
        return publish(zipAll(toSources(sources)), ANY);
    },

    retry(makeSource, attempts = 3, delay = 1000, options = null) {
        const {maxDelay, type} = readOptions(options, {maxDelay: 0, type: ANY});
        return keepHere(inC.retry(type, toUint(attempts, 1), toMicroseconds(delay),
            toMicroseconds(maxDelay), retrying(checkFunction(makeSource), type)));
    },
};
