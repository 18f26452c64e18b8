# SPDX-License-Identifier: LGPL-2.1-or-later
"""Both sides of the Python cases. Usage: python-sides.py SIDE N"""

import asyncio
import os
import sys
import time
from typing import Any, Callable

import gi
from gi.module import get_introspection_module

gi.require_version("Gcogen", "1")
gi.require_version("Sum", "1")

from gi.repository import Gcogen, Gio, GLib, Sum  # noqa: E402


def plain_for(n: int) -> int:
    total = 0
    for number in Gcogen.range(n):
        total += number
    return total


def call(n: int) -> int:
    generator, total = Gcogen.range(n), 0
    pull = get_introspection_module("Gcogen").Generator.next
    for _ in range(n):
        total += pull(generator, None)[1]
    return total


async def async_for(n: int) -> int:
    total = 0
    async for number in Gcogen.range(n):
        total += number
    return total


def task(n: int) -> int:
    loop, total, done = GLib.MainLoop(), 0, 0

    def on_done(source: None, result: Gio.Task) -> None:
        nonlocal total, done
        total += result.propagate_int()
        done += 1
        if done < n:
            Gio.Task.new(None, None, on_done).return_int(done)
        else:
            loop.quit()

    Gio.Task.new(None, None, on_done).return_int(0)
    loop.run()
    return total


async def lines(n: int) -> int:
    total = 0
    async for line in Gcogen.lines(os.environ["BENCH_FIXTURE"]).take(n):
        total += len(line) + ord(line[0])
    return total


def read_line(n: int) -> int:
    loop, total, done = GLib.MainLoop(), 0, 0
    stream = Gio.DataInputStream.new(Gio.File.new_for_path(os.environ["BENCH_FIXTURE"]).read())
    stream.set_buffer_size(65536)

    def on_line(source: Any, result: Gio.AsyncResult) -> None:
        nonlocal total, done
        line = stream.read_line_finish_utf8(result)[0]
        total += len(line) + ord(line[0])
        done += 1
        if done < n:
            stream.read_line_async(GLib.PRIORITY_DEFAULT, None, on_line)
        else:
            loop.quit()

    stream.read_line_async(GLib.PRIORITY_DEFAULT, None, on_line)
    loop.run()
    return total


def produce(n: int) -> int:
    return Sum.consume(Gcogen.from_iterable(number for number in range(n)))


def idle_add(n: int) -> int:
    loop, total = GLib.MainLoop(), 0
    numbers = (number for number in range(n))

    def deliver(number: int) -> None:
        nonlocal total
        total += number
        following = next(numbers, None)
        if following is not None:
            GLib.idle_add(deliver, following)
        else:
            loop.quit()

    GLib.idle_add(deliver, next(numbers))
    loop.run()
    return total


SIDES: dict[str, Callable[[int], int]] = {
    "for": plain_for,
    "call": call,
    "async-for": lambda n: asyncio.run(async_for(n)),
    "task": task,
    "lines": lambda n: asyncio.run(lines(n)),
    "read-line": read_line,
    "produce": produce,
    "idle-add": idle_add,
}


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in SIDES:
        sys.exit(f"{__doc__}\nSides: {' '.join(SIDES)}")
    side, n = SIDES[sys.argv[1]], int(sys.argv[2])
    side(n // 10 + 1)
    start = time.perf_counter_ns()
    checksum = side(n)
    print((time.perf_counter_ns() - start) / n, checksum)


main()
