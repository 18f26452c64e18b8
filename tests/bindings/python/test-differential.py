# SPDX-License-Identifier: LGPL-2.1-or-later
"""Random chains beside the same chains of itertools: elements, exceptions, calls and cleanups must
come in the same order. Usage: test-differential.py [--events] [FIRST_SEED N_SEEDS]"""

import asyncio
import contextlib
import itertools
import random
import sys
import unittest

from common import Case, Gcogen, Gio, GLib, run_in_loop

NUMBERS = [int(word) for word in sys.argv[1:] if word.isdigit()]
FIRST_SEED, N_SEEDS = NUMBERS or (0, 600)
HOUR = 3600
PATIENCE = 20


class Boom(Exception):
    pass


def in_lists(source, starts_new, is_full):
    """Unlike those of itertools, a list that an exception cuts short is not lost."""
    gathered = []
    try:
        for element in source:
            if starts_new(element) and gathered:
                yield gathered
                gathered = []
            gathered.append(element)
            if is_full(gathered):
                yield gathered
                gathered = []
    except Boom:
        yield from [gathered] if gathered else []
        raise
    yield from [gathered] if gathered else []


def plain_groups(source, key):
    keys = []
    return in_lists(source, lambda x: keys.append(key(x)) or keys[-2:-1] != keys[-1:],
                    lambda some: False)


def plain_distinct(source, key):
    seen = set()
    return filter(lambda x: (k := key(x)) not in seen and not seen.add(k), source)


def plain_flat_map(source, function):
    for inner in map(function, source):
        yield from inner or ()


def plain_catch(source, function):
    try:
        yield from source
        return
    except Boom as exception:
        fallback = function(exception)
    yield from fallback or ()


class Plain:
    """A chain of itertools, in which each stage closes its sources as it ends."""

    def __init__(self, elements, *sources):
        self.sources = sources
        self.elements = self.give(elements)
        next(self.elements)

    def give(self, elements):
        with contextlib.ExitStack() as stack:
            for source in reversed(self.sources):
                stack.callback(source.close)
            yield
            yield from elements

    def __iter__(self):
        return (element for element in iter(self.elements.__next__, self))

    def close(self):
        self.elements.close()

    def then(self, operator, *others):
        return Plain(operator(iter(self), *map(iter, others)), self, *others)


class Program:
    """Makes the same chain from a seed, with either library."""

    def __init__(self, seed, is_gcogen, is_async):
        self.dice = random.Random(seed)
        self.is_gcogen, self.is_async = is_gcogen, is_async
        self.log = []
        self.names = itertools.count()
        self.n_open = 0
        self.on_call = self.on_cleaned = lambda: None

    def function(self, body):
        """Logs its calls, and may fail at one."""
        name, calls = f"f{next(self.names)}", itertools.count()
        bad_call = self.dice.randrange(40)

        def call(*args):
            self.log.append((name, *map(repr, args)))
            self.on_call()
            if next(calls) == bad_call:
                raise Boom(name)
            return body(*args)

        return call

    def iterable(self, dice):
        """A producer, which may fail or have a cleanup that awaits."""
        name, n, fails = f"p{next(self.names)}", dice.randrange(9), dice.random() < 0.15
        awaits = dice.random() < 0.7 and self.is_async
        pauses = random.Random(dice.random())

        def produce():
            self.n_open += 1
            try:
                for number in range(n):
                    self.log.append((name, number))
                    yield number
                if fails:
                    raise Boom(name)
            finally:
                self.log.append((name, "cleaned"))
                self.n_open -= 1
                self.on_cleaned()

        async def pause():
            if (choice := pauses.randrange(4)) == 0:
                await asyncio.sleep(0)
            elif choice == 1:
                future = asyncio.get_running_loop().create_future()
                future.get_loop().call_soon(lambda: future.done() or future.set_result(None))
                await future

        async def produce_async():
            with contextlib.closing(produce()) as numbers:
                try:
                    for number in numbers:
                        yield number
                        await pause()
                finally:
                    await pause()

        return produce_async() if awaits and self.is_gcogen else produce()

    def source(self, dice):
        if dice.random() < 0.15:
            n = dice.randrange(9)
            return Gcogen.range(n) if self.is_gcogen else Plain(range(n))
        iterable = self.iterable(dice)
        return Gcogen.from_iterable(iterable) if self.is_gcogen else Plain(iterable)

    def inner(self, seed):
        dice = random.Random(seed)
        choice = dice.randrange(5)
        if choice < 2:
            return [None, [7, 8]][choice]
        if choice == 2:
            return self.iterable(dice)
        source = self.source(dice)
        return source if self.is_gcogen else source.elements

    def add_stage(self, chain, depth):
        dice, function = self.dice, self.function
        n, seed = dice.randrange(5), dice.randrange(10**6)

        def other():
            return self.chain(depth + 1)

        def summed(lists):
            return lists.map(sum) if self.is_gcogen else lists.then(lambda s: map(sum, s))

        # The name, the arguments, the twin, and whether the elements become lists.
        name, args, twin, gives_lists = dice.choice([
            lambda: ("map", [function(lambda x: 3 * x % 7)], lambda s, f: map(f, s), False),
            lambda: ("filter", [function(lambda x: x % 3)], lambda s, f: filter(f, s), False),
            lambda: ("tap", [function(str)], lambda s, f: ([f(x), x][1] for x in s), False),
            lambda: ("take", [n], itertools.islice, False),
            lambda: ("skip", [n], lambda s, n: itertools.islice(s, n, None), False),
            lambda: ("take_while", [function(lambda x: x != n + 2)],
                     lambda s, f: itertools.takewhile(f, s), False),
            lambda: ("skip_while", [function(lambda x: x < n)],
                     lambda s, f: itertools.dropwhile(f, s), False),
            lambda: ("scan", [function(lambda total, x: total + x), n], lambda s, f, n: (
                itertools.islice(itertools.accumulate(s, f, initial=n), 1, None)), False),
            lambda: ("distinct", [function(lambda x: x % 4)], plain_distinct, False),
            lambda: ("chunk", [n + 1],
                     lambda s, n: in_lists(s, lambda x: False, lambda some: len(some) == n), True),
            lambda: ("group_adjacent", [function(lambda x: x // 3)], plain_groups, True),
            lambda: ("flat_map", [function(lambda x: self.inner(seed + x))], plain_flat_map, False),
            lambda: ("catch", [function(lambda error: self.inner(seed))], plain_catch, False),
            lambda: ("concat", [other()], itertools.chain, False),
            lambda: ("zip", [other()], zip, True),
            # This one takes the elements through C.
            lambda: ("timeout", [HOUR], lambda s, seconds: s, False),
        ][:None if depth < 2 else -3])()

        if self.is_gcogen:
            chain = getattr(chain, name)(*args)
        elif isinstance(args[0], Plain):
            chain = chain.then(twin, *args)
        else:
            chain = chain.then(lambda source: twin(source, *args))
        return summed(chain) if gives_lists else chain

    def chain(self, depth=0):
        chain = self.source(self.dice)
        for _ in range(self.dice.randrange(6 if depth == 0 else 2)):
            chain = self.add_stage(chain, depth)
        return chain

    def plan(self):
        """How many elements to take, and how to leave."""
        return (self.dice.choice([0, 1, 2, 3, 5, 99, 99, 99]),
                self.dice.choice(["close", "drop", "raise"]))


def consume(program, make_loop):
    chain, (n_wanted, way) = program.chain(), program.plan()
    try:
        for count, element in enumerate(make_loop(chain) if n_wanted else (), 1):
            program.log.append(("got", element))
            if count == n_wanted and way == "raise":
                raise Boom("body")
            if count == n_wanted:
                break
        else:
            program.log.append("end")
    except Boom as exception:
        program.log.append(repr(exception))
    if way == "close" or not program.is_gcogen:
        chain.close()
    del chain
    program.log.append("left")
    return program.log


def with_cancellations(program, dice):
    """Pulls with a cancellable that the chain's own functions cancel now and then."""
    def make_loop(chain):
        while True:
            try:
                status, element = chain.next(cancellable)
            except GLib.Error as error:
                assert error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED), error
                cancellable.reset()
                continue
            if status == Gcogen.Status.END:
                return
            yield element

    cancellable = Gio.Cancellable()
    program.on_call = lambda: dice.random() < 0.3 and cancellable.cancel()
    return make_loop


async def with_cancelled_tasks(chain, dice):
    loop = aiter(chain)
    while True:
        task = asyncio.ensure_future(anext(dice.choice([chain, loop]), None))
        for _ in range(dice.randrange(6)):
            await asyncio.sleep(0)
        if dice.random() < 0.6:
            task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            if task.result() is None:
                return
            yield task.result()


async def consume_async(program, dice):
    chain, (n_wanted, way) = program.chain(), program.plan()
    loop = with_cancelled_tasks(chain, dice) if dice.random() < 0.5 else chain
    try:
        count = 0
        async for element in loop if n_wanted else Gcogen.range(0):
            program.log.append(("got", element))
            if (count := count + 1) == n_wanted and way == "raise":
                raise Boom("body")
            if count == n_wanted:
                break
        else:
            program.log.append("end")
    except Boom as exception:
        program.log.append(repr(exception))
        exception.__traceback__ = None
    if way == "close":
        await chain.aclose()
        assert program.n_open == 0
    if loop is not chain:
        await loop.aclose()
    del chain, loop
    while program.n_open > 0:
        program.on_cleaned = (cleaned := asyncio.Event()).set
        await cleaned.wait()
    program.log.append("left")


class Differential(Case):
    maxDiff = None

    def compare(self, seed, log):
        self.assertEqual(log, consume(Program(seed, False, False), iter), f"seed {seed}")

    def seeds(self):
        return range(FIRST_SEED, FIRST_SEED + N_SEEDS)

    def test_for(self):
        for seed in self.seeds():
            self.compare(seed, consume(Program(seed, True, False), iter))

    def test_cancelled_pulls(self):
        for seed in self.seeds():
            program = Program(seed, True, False)
            self.compare(seed, consume(program, with_cancellations(program, random.Random(seed))))

    def test_for_over_asynchronous_producers(self):
        for seed in self.seeds()[::4]:
            self.compare(seed, consume(Program(seed, True, True), iter))

    def test_async_for(self):
        async def run():
            for seed in self.seeds():
                program = Program(seed, True, True)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(PATIENCE):
                        await consume_async(program, random.Random(seed))
                self.compare(seed, program.log)

        run_in_loop(run())


unittest.main(argv=sys.argv[:1] + [word for word in sys.argv if word.startswith("Differential")])
