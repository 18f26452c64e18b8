// SPDX-License-Identifier: LGPL-2.1-or-later

// Living with the garbage collector, which the module never runs itself.

import Gio from 'gi://Gio';
import GObject from 'gi://GObject';
import System from 'system';

const MIB = 1024 * 1024;
const WRAPPER_SIZE = 1024; // about an object with a few properties, or a Gio.FileInfo

// GJS 1.74 may pause a collection in the middle of its sweep. It then drops every callback, and as
// only an allocation resumes the sweep, the program hangs. GJS 1.82 does not do that.
const MAY_DROP_CALLBACKS = System.version < 18200;
const SWEEP_STEPS = 12;
const STEP_SIZE = 2 * MIB;

const ballast = [];
let unreported = 0;
let emphasis = 1; // makes up for a large allocation, which puts the next collection off

// Shows the collector memory whose pages are never touched. It acts at the head of the next loop.
function weigh(nBytes) {
    ballast.push(new ArrayBuffer(nBytes));
    while (ballast.length > 0)
        ballast.pop();
}

// GJS does not see the memory behind a GLib.Bytes, and would let gigabytes pile up. So it is shown
// as much as it would be for a Uint8Array.
export function reportMemory(nBytes) {
    unreported += nBytes;
    if (unreported >= MIB) {
        weigh(Math.min(emphasis * unreported, 256 * MIB));
        unreported = 0;
    }
}

// Nor does it see what is behind any other wrapper, and lets about a million pile up. Where sweeps
// are a risk, only those of GObjects are reported: there, each makes the next slower to create.
export function reportWrappers(sample, count) {
    if (!MAY_DROP_CALLBACKS || sample instanceof GObject.Object)
        reportMemory(count * WRAPPER_SIZE);
}

let witness = null;

// The collector drops the outer stream as its sweep begins, and that closes the inner one.
function hasSweepBegun() {
    if (witness !== null && !witness.is_closed())
        return false;

    const hasBegun = witness !== null;
    witness = new Gio.MemoryInputStream();
    Gio.BufferedInputStream.new_sized(witness, 1);
    return hasBegun;
}

function runsCallbacks() {
    const probe = new Gio.Cancellable();
    let hasAnswered = false;
    const handler = GObject.signal_connect(probe, 'cancelled', () => {
        hasAnswered = true;
    });

    probe.cancel();
    GObject.signal_handler_disconnect(probe, handler);
    return hasAnswered;
}

// To be called before going back to C for a callback. It resumes a sweep that has paused. The probe
// comes last, since GJS logs each call that it drops.
export function keepCallbacksRunning() {
    if (!MAY_DROP_CALLBACKS || !hasSweepBegun())
        return;

    for (let i = 0; i < SWEEP_STEPS; i++)
        weigh(STEP_SIZE);
    emphasis = 1;
    for (let size = 256 * MIB; size <= 1024 * MIB && !runsCallbacks(); size *= 2) {
        weigh(size);
        emphasis = 8;
    }
}
