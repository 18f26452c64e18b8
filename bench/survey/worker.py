# SPDX-License-Identifier: LGPL-2.1-or-later
"""The survey's worker for Python. Usage: worker.py SOURCE BUFFER OPERATOR CONSUMER TYPE"""

import asyncio
import datetime
import itertools
import sys
from typing import Any, AsyncIterator, Callable, Iterator

import gi

gi.require_version("Gcogen", "1")
gi.require_version("Survey", "1")

from gi.repository import Gcogen, Gio, GLib, Survey  # noqa: E402

SOURCE, BUFFER, OPERATOR, CONSUMER, TYPE = sys.argv[1:]
HOUR = datetime.timedelta(hours=1)
ELEMENT_TYPE = {"int": int, "string": str, "object": Survey.Item, "struct": Survey.Page}[TYPE]
NUMBER_OF = {"int": abs, "string": len, "object": Survey.Item.get_number,
             "struct": Survey.Page.get_number}


class Policy(Gcogen.PolicyBuffer):
    def do_can_push_more(self) -> bool:
        return self.get_size() < 256


def produce(n: int) -> Iterator[Any]:
    yield from itertools.islice(itertools.cycle(elements), n)


async def produce_async(n: int) -> AsyncIterator[Any]:
    for element in itertools.islice(itertools.cycle(elements), n):
        yield element


SOURCES: dict[str, Callable[[int], Any]] = {
    "script": lambda n: Gcogen.from_iterable(produce(n)),
    "typed-script": lambda n: Gcogen.from_iterable(produce(n), ELEMENT_TYPE),
    "async-script": lambda n: Gcogen.from_iterable(produce_async(n)),
}
Survey.set_up("frame" if SOURCE in SOURCES else SOURCE, BUFFER, TYPE)
make = SOURCES.get(SOURCE, Survey.make)
elements = list(Survey.make(Survey.POOL_SIZE)) if SOURCE in SOURCES else []
pool = Gcogen.Scheduler.new("thread-pool")
strand = Gcogen.Strand.new(pool) if OPERATOR == "run_on_strand" else None
sink = Gio.File.new_for_path("/dev/null").append_to(Gio.FileCreateFlags.NONE)
number_of = (len if OPERATOR.startswith(("chunk", "group", "zip_rows")) else
             GLib.Bytes.get_size if SOURCE == "blocks" else NUMBER_OF[TYPE])


def by_position(function: Callable[[int], Any]) -> Callable[[Any], Any]:
    positions = itertools.count()
    return lambda element: function(next(positions))


OPERATORS: dict[str, Callable[[int], Any]] = {
    "-": make,
    "map": lambda n: make(n).map(lambda element: element),
    "parallel_map": lambda n: make(n).parallel_map(lambda element: element, scheduler=pool),
    "filter": lambda n: make(n).filter(lambda element: True),
    "take_while": lambda n: make(n).take_while(lambda element: True),
    "take": lambda n: make(n + 1).take(n),
    "skip": lambda n: make(n + Survey.PERIOD).skip(Survey.PERIOD),
    "concat": lambda n: make(n // 2).concat(make(n // 2)),
    "merge": lambda n: make(n // 2).merge(make(n // 2)),
    "zip": lambda n: make(n).zip(make(n), lambda first, second: first),
    "zip_rows": lambda n: Gcogen.zip([make(n // 2), make(n // 2)]),
    "merge_delaying": lambda n: Gcogen.merge([make(n // 2), make(n // 2)], delay_error=True),
    "combine_latest": lambda n: make(n).combine_latest(make(1), lambda first, second: first),
    "tee": lambda n: Gcogen.merge(make(n // 2).tee()),
    "catch": lambda n: make(n).catch(lambda error: None),
    "retry": lambda n: Gcogen.retry(lambda: make(n)),
    "group_adjacent": lambda n: make(n).group_adjacent(by_position(lambda i: i // 100)),
    "tap": lambda n: make(n).tap(lambda element: None),
    "skip_while": lambda n: make(n + Survey.PERIOD).skip_while(
        by_position(lambda i: i < Survey.PERIOD)),
    "distinct": lambda n: make(n).distinct(by_position(int)),
    "scan": lambda n: make(n).scan(lambda total, element: element, None),
    "flat_map": lambda n: make(n // 10).flat_map(lambda element: make(10)),
    "switch_to_latest": lambda n: make(1).switch_to_latest(lambda element: make(n)),
    "chunk": lambda n: make(n).chunk(100),
    "chunk_timed": lambda n: make(n).chunk_timed(100, HOUR, HOUR),
    "buffer": lambda n: make(n).buffer("ring"),
    "policy": lambda n: make(n).buffer(Policy()),
    "throttle": lambda n: make(n).throttle(1e-6).debounce(HOUR),
    "debounce": lambda n: make(n).debounce(HOUR),
    "timeout": lambda n: make(n).timeout(HOUR),
    "show_as_views": lambda n: make(n).show_as_views(),
    "run_on_pool": lambda n: make(n).run_on(pool),
    "run_on_strand": lambda n: make(n).run_on(strand),
}


def add_up(some: Any) -> int:
    return sum(map(number_of, some))


def each(generator: Any) -> int:
    total = 0
    for element in generator:
        total += number_of(element)
    return total


def pull(generator: Any) -> int:
    total = 0
    while (element := next(generator, None)) is not None:
        total += number_of(element)
    return total


def visit(generator: Any) -> int:
    total = 0

    def add(element: Any) -> None:
        nonlocal total
        total += number_of(element)

    generator.foreach(add)
    return total


def load(generator: Any) -> int:
    model = Gcogen.ListModel(generator=generator)
    while model.get_loading():
        GLib.MainContext.default().iteration(True)
    return model.get_n_items()


async def each_async(generator: Any) -> int:
    total = 0
    async for element in generator:
        total += number_of(element)
    return total


async def batches_async(generator: Any) -> int:
    return sum([add_up(batch) async for batch in generator.batches()])


CONSUMERS: dict[str, Callable[[Any], Any]] = {
    "each": each,
    "batch": lambda generator: sum(map(add_up, generator.batches())),
    "async": each_async,
    "async-batch": batches_async,
    "next": pull,
    "foreach": visit,
    "collect": lambda generator: add_up(generator.collect()),
    "count": lambda generator: generator.count(),
    "fold": lambda generator: generator.fold(lambda total, one: total + number_of(one), 0),
    "first": lambda generator: number_of(generator.first()),
    "splice": lambda generator: generator.splice(sink),
    "model": load,
}
chain, consume = OPERATORS[OPERATOR], CONSUMERS[CONSUMER]


def requests() -> Iterator[list[int]]:
    while (request := Survey.begin())[0]:
        yield [request.n] * request.n_runs


async def serve_async() -> None:
    for sizes in requests():
        Survey.end(sum([await consume(chain(n)) for n in sizes]))


if asyncio.iscoroutinefunction(consume):
    asyncio.run(serve_async())
else:
    for sizes in requests():
        Survey.end(sum(consume(chain(n)) for n in sizes))
