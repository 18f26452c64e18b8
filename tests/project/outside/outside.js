// SPDX-License-Identifier: LGPL-2.1-or-later

// Streams the lines of a file through a ring buffer. It needs a copy of gcogen.js beside it.

import GLib from 'gi://GLib';
import System from 'system';

import Gcogen from './gcogen.js';

async function stream(path) {
    for await (const line of Gcogen.lines(path).buffer(Gcogen.Buffer.new('ring', 16)))
        print(line);
}

const loop = new GLib.MainLoop(null, false);

stream(System.programArgs[0]).catch(logError).finally(() => loop.quit());
loop.run();
