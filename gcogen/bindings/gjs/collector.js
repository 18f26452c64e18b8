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
const MAX_ROUNDS = 8;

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

let probe = null;
let hasAnswered = false;

function runsCallbacks() {
    if (probe === null) {
        probe = new Gio.Cancellable();
        GObject.signal_connect(probe, 'cancelled', () => {
            hasAnswered = true;
        });
    }
    hasAnswered = false;
    probe.emit('cancelled');
    return hasAnswered;
}

// Resumes a sweep that has begun, with memory that later reports leave out.
function resumeSweep() {
    if (!hasSweepBegun())
        return false;

    for (let i = 0; i < SWEEP_STEPS; i++)
        weigh(STEP_SIZE);
    unreported = -SWEEP_STEPS * STEP_SIZE;
    emphasis = 1;
    return true;
}

// To be called before going back to C for a callback. Only the probe tells for sure, since a
// witness that is made during a collection outlives it; but GJS logs each call that it drops. As
// after any callback, GJS may collect after the probe.
export function keepCallbacksRunning() {
    if (!MAY_DROP_CALLBACKS)
        return;

    resumeSweep();
    for (let round = 0; round < MAX_ROUNDS; round++) {
        if (!runsCallbacks()) {
            weigh(256 * MIB);
            unreported = 0;
            emphasis = 8;
        } else if (!resumeSweep()) {
            return;
        }
    }
}

const resolved = Promise.resolve();

// Has that done by a promise job, and so after all that the caller still allocates.
export function noteCallbackDue() {
    if (MAY_DROP_CALLBACKS)
        resolved.then(keepCallbacksRunning);
}
