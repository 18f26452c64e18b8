// SPDX-License-Identifier: LGPL-2.1-or-later

// Prints the ten most common long words of a file. Usage: gjs -m common-words.js FILE

import GLib from 'gi://GLib';
import System from 'system';

import Gcogen from '../../gcogen/bindings/gjs/gcogen.js';

function readWords(path) {
    return Gcogen.from_iterable(async function* () {
        for await (const lines of Gcogen.lines(path).batches())
            yield lines.flatMap(line => line.match(/\p{Letter}+/gu) || []);
    }).flat_map(words => words);
}

async function printCommonWords(path) {
    const counts = new Map();
    const words = readWords(path).filter(word => word.length > 5).map(word => word.toLowerCase());

    for await (const word of words)
        counts.set(word, (counts.get(word) || 0) + 1);

    const ranked = [...counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1));
    for (const [word, count] of ranked.slice(0, 10))
        print(count, word);
}

if (System.programArgs.length !== 1) {
    printerr('Usage: gjs -m common-words.js FILE');
    System.exit(2);
}

const loop = new GLib.MainLoop(null, false);
let status = 0;

printCommonWords(System.programArgs[0]).catch(error => {
    printerr(error.message);
    status = 1;
}).finally(() => loop.quit());
loop.run();
System.exit(status);
