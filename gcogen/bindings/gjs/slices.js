// SPDX-License-Identifier: LGPL-2.1-or-later

// The time slice that all loops share. GJS runs promise jobs until there are none, so a loop whose
// elements are always ready has to give way to the main loop by itself.

import GLib from 'gi://GLib';

import {keepCallbacksRunning, noteCallbackDue} from './collector.js';

// Longer than in C, as giving way costs a script some 50 microseconds.
const SLICE_MS = 2;

let sliceStart = 0;
let sleepers = [];

// Date.now() is the cheapest clock that a script has, and it can be set back.
export const hasLastedASlice = start => Math.abs(Date.now() - start) >= SLICE_MS;

export const isSliceOver = () => hasLastedASlice(sliceStart);

// To be called only by what the main loop has dispatched.
export function startSlice() {
    sliceStart = Date.now();
}

function wakeSleepers() {
    const woken = sleepers;

    sleepers = [];
    startSlice();
    woken.forEach(waiter => waiter.wake());
    keepCallbacksRunning();
    return GLib.SOURCE_REMOVE;
}

export function wakeAfterTurn(waiter) {
    if (sleepers.push(waiter) === 1)
        GLib.idle_add(GLib.PRIORITY_DEFAULT_IDLE, wakeSleepers);
    noteCallbackDue();
}
