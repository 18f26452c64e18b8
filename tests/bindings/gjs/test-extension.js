// SPDX-License-Identifier: LGPL-2.1-or-later

import Fixture from 'gi://Fixture';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import System from 'system';

import {assert, assertEqual, collectUntil, inFolder, run, test, turn} from './harness.js';

const [, EXAMPLE] = System.programArgs;

function countOpenFiles() {
    const folder = Gio.File.new_for_path('/proc/self/fd');
    const files = folder.enumerate_children('standard::name', Gio.FileQueryInfoFlags.NONE, null);
    let n = 0;

    while (files.next_file(null) !== null)
        n++;
    files.close(null);
    return n;
}

async function cycle(settings, children, i) {
    const {default: LogIndicator} = await import(Gio.File.new_for_path(EXAMPLE).get_uri());
    const indicator = new LogIndicator(settings);
    const shown = [];
    let hasShownBoth;
    const both = new Promise(resolve => (hasShownBoth = resolve));

    indicator.token = Fixture.Item.new(i); // counted for as long as anything keeps the indicator
    indicator.show = message => {
        if (message !== 'error: planned')
            children.push(message);
        if (shown.push(message) === 2)
            hasShownBoth();
    };
    indicator.enable();
    // Disables it at once, while it starts, or once all is under way.
    if (i % 4 > 0)
        await (i % 4 === 1 ? turn() : both);
    indicator.disable();

    const nShown = shown.length;
    await turn();
    assertEqual(shown.length, nShown);
}

test('an extension that is enabled and disabled 200 times leaves nothing behind',
    () => inFolder({log: 'fine\nerror: planned\n'}, async folder => {
        const action = new Gio.SimpleAction({name: 'show-messages'});
        const command = ['/bin/sh', '-c', 'echo $$; exec sleep 1000'];
        const settings = {path: `${folder}/log`, command, action};
        const children = [];
        const isListenedTo = () => GObject.signal_has_handler_pending(action,
            GObject.signal_lookup('notify', GObject.Object),
            GLib.quark_from_string('enabled'), true);
        const isRunning = child => GLib.file_test(`/proc/${child}`, GLib.FileTest.EXISTS);
        const runRounds = async (n, nFiles) => {
            for (let i = 0; i < n; i++)
                await cycle(settings, children, i);
            await collectUntil(() => !children.some(isRunning) && !isListenedTo() &&
                countOpenFiles() <= nFiles && Fixture.get_live_elements() === 0);
        };

        // GLib keeps the threads and descriptors that the first rounds make.
        await runRounds(20, Infinity);
        await runRounds(200, countOpenFiles());
        assert(children.length >= 100);
    }));

run();
