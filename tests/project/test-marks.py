# SPDX-License-Identifier: LGPL-2.1-or-later
"""Records the program that is the argument as Sysprof does, and looks for the library's marks.

A program under Sysprof asks for a ring of shared memory for each thread, and writes the frames of
the capture into it."""

import mmap
import os
import socket
import struct
import subprocess
import sys
import time
from collections import namedtuple

RING_SIZE = 4 * 1024 * 1024
RING_HEADER = struct.Struct("=IIII")  # head, tail, offset, size
FRAME = struct.Struct("=H6xqB7x")  # length, time, type
MARK = struct.Struct("=q24s40s")  # duration, group, name; the message follows
FRAME_MARK = 10
DELAY = 20_000_000

Mark = namedtuple("Mark", "start duration group name message")


def record(program):
    ours, theirs = socket.socketpair()
    with theirs:
        child = subprocess.Popen(
            program, pass_fds=[theirs.fileno()],
            env=os.environ | {"SYSPROF_CONTROL_FD": str(theirs.fileno())},
        )
    rings = []
    while request := ours.recv(10, socket.MSG_WAITALL):
        assert request == b"CreatRing\0"
        fd = os.memfd_create("ring")
        os.ftruncate(fd, mmap.PAGESIZE + RING_SIZE)
        rings.append(mmap.mmap(fd, 0))
        RING_HEADER.pack_into(rings[-1], 0, 0, 0, mmap.PAGESIZE, RING_SIZE)
        socket.send_fds(ours, [b"\0"], [fd])
    assert child.wait() == 0
    return rings


def read_marks(ring):
    _, tail, start, _ = RING_HEADER.unpack_from(ring)
    frames = ring[start:start + tail]
    while frames:
        length, when, kind = FRAME.unpack_from(frames)
        if kind == FRAME_MARK:
            duration, *texts = MARK.unpack_from(frames, FRAME.size)
            texts.append(frames[FRAME.size + MARK.size:length])
            yield Mark(when, duration, *(text.split(b"\0")[0].decode() for text in texts))
        frames = frames[length:]


began = time.monotonic_ns()
marks = [m for ring in record(sys.argv[1:]) for m in read_marks(ring) if m.group == "gcogen"]
print(*marks, sep="\n")
assert all(began <= m.start and m.start + m.duration <= time.monotonic_ns() for m in marks)

# On a busy machine anything can overrun, so only what must be there is looked for. A wait begins a
# little after its timer has been set.
found = {(m.name, m.message) for m in marks if m.duration >= (DELAY if m.name == "Overrun" else 1)}
missing = {
    ("Overrun", "slow_fiber did not give way"),
    ("Overrun", "slow_frame did not give way"),
    ("Overrun", "GcogenStage did not give way"),
    ("Overrun", "slow_task did not give way"),
    ("Wait", "sleeping_fiber waits for a timer"),
    ("Wait", "quick_task waits for a generator"),
    ("Wait", "The thread waits in a blocking call"),
} - found
assert not missing, missing
