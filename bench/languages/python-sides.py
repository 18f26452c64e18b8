# SPDX-License-Identifier: LGPL-2.1-or-later
"""Both sides of the Python cases. Usage: python-sides.py SIDE N"""

import asyncio
import dataclasses
import itertools
import os
import sys
import threading
import time
from typing import Any, AsyncIterable, AsyncIterator, Callable, Iterable, Iterator

import gi
from gi.module import get_introspection_module

gi.require_version("Gcogen", "1")
gi.require_version("Sum", "1")

from gi.repository import Gcogen, Gio, GLib, Sum  # noqa: E402

FIXTURE = os.environ.get("BENCH_FIXTURE", "")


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
    async for line in Gcogen.lines(FIXTURE).take(n):
        total += len(line) + ord(line[0])
    return total


def read_line(n: int) -> int:
    loop, total, done = GLib.MainLoop(), 0, 0
    stream = Gio.DataInputStream.new(Gio.File.new_for_path(FIXTURE).read())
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


def add_lines(text: Iterable[str], end: int) -> int:
    """`end` is the length of what each line has kept of its end."""
    total = 0
    for line in text:
        total += len(line) + ord(line[0]) - end
    return total


def open_lines(n: int) -> int:
    with open(FIXTURE, encoding="utf-8") as file:
        return add_lines(file, 1)


def small_files(n: int) -> int:
    return sum(add_lines(Gcogen.lines(f"{FIXTURE}/{i}"), 0) for i in range(n))


def open_small_files(n: int) -> int:
    total = 0
    for i in range(n):
        with open(f"{FIXTURE}/{i}", encoding="utf-8") as file:
            total += add_lines(file, 1)
    return total


def walk(n: int) -> int:
    total, directory = 0, Gio.FileType.DIRECTORY
    for entry in Gcogen.walk(FIXTURE):
        total += len(entry.get_name())
        if entry.get_file_type() == directory:
            total += 1000
    return total


def os_walk(n: int) -> int:
    total = 0
    for _, folders, files in os.walk(FIXTURE):
        for name in folders:
            total += len(name) + 1000
        for name in files:
            total += len(name)
    return total


def add_numbers(numbers: Iterable[int]) -> int:
    total = 0
    for number in numbers:
        total += number
    return total


def chain(n: int) -> int:
    return add_numbers(Gcogen.lines(FIXTURE).filter(lambda line: line[0] != "#")
                       .map(lambda line: len(line) + ord(line[0])))


def map_over_filter(n: int) -> int:
    with open(FIXTURE, encoding="utf-8") as file:
        return add_numbers(map(lambda line: len(line) + ord(line[0]),
                               filter(lambda line: line[0] != "#", file))) - n


def add_lengths(words: Iterable[str]) -> int:
    total = 0
    for word in words:
        total += len(word)
    return total


def chain_from_iterable(n: int) -> int:
    with open(FIXTURE, encoding="utf-8") as file:
        return add_lengths(itertools.chain.from_iterable(map(str.split, file)))


@dataclasses.dataclass
class Row:
    number: int
    name: str


def make_rows(numbers: Iterable[int]) -> Iterator[Row]:
    for number in numbers:
        yield Row(number, "name")


def add_rows(rows: Iterable[Row]) -> int:
    total = 0
    for row in rows:
        total += row.number
    return total


async def make_dicts(n: int) -> AsyncIterator[dict[str, Any]]:
    for number in range(n):
        yield {"number": number, "name": "name"}


async def add_dicts(rows: AsyncIterable[dict[str, Any]]) -> int:
    total = 0
    async for row in rows:
        total += row["number"]
    return total


def receive_rows(start: Callable[[Callable[[Row], None], Callable[..., None]], Any]) -> int:
    """start(deliver, finish) has both called in the main loop."""
    loop, total = GLib.MainLoop(), 0

    def deliver(row: Row) -> None:
        nonlocal total
        total += row.number

    start(deliver, lambda *_: loop.quit())
    loop.run()
    return total


def from_thread(n: int) -> int:
    rows = Gcogen.from_thread(make_rows(range(n)))
    return receive_rows(lambda deliver, finish: rows.foreach_async(deliver, None, finish))


def thread_and_idle_add(n: int) -> int:
    def work(deliver: Callable[[Row], None], finish: Callable[..., None]) -> None:
        for row in make_rows(range(n)):
            GLib.idle_add(deliver, row)
        GLib.idle_add(finish)

    return receive_rows(lambda *callbacks: threading.Thread(target=work, args=callbacks).start())


SIDES: dict[str, Callable[[int], int]] = {
    "for": plain_for,
    "call": call,
    "async-for": lambda n: asyncio.run(async_for(n)),
    "task": task,
    "lines": lambda n: asyncio.run(lines(n)),
    "read-line": read_line,
    "produce": produce,
    "idle-add": idle_add,
    "file-lines": lambda n: add_lines(Gcogen.lines(FIXTURE), 0),
    "open": open_lines,
    "small-files": small_files,
    "open-small-files": open_small_files,
    "walk": walk,
    "os-walk": os_walk,
    "chain": chain,
    "map-over-filter": map_over_filter,
    "flat-map": lambda n: add_lengths(Gcogen.lines(FIXTURE).flat_map(str.split)),
    "chain-from-iterable": chain_from_iterable,
    "objects": lambda n: add_rows(Gcogen.from_iterable(make_rows(itertools.count())).take(n)),
    "islice": lambda n: add_rows(itertools.islice(make_rows(itertools.count()), n)),
    "async-objects": lambda n: asyncio.run(add_dicts(Gcogen.from_iterable(make_dicts(n)))),
    "async-generator": lambda n: asyncio.run(add_dicts(make_dicts(n))),
    "thread": from_thread,
    "thread-idle-add": thread_and_idle_add,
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
