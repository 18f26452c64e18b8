# SPDX-License-Identifier: LGPL-2.1-or-later
"""Time every feature through every interface. README.md describes the method."""

import argparse
import contextlib
import re
import select
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from programs import TIMEOUT_SECONDS, BenchError, NotBuiltError, Programs, Row, read_table

INTERFACES = ["c-inline", "c-async", "python", "gjs", "vala"]
TYPES = ["int", "string", "object", "struct"]
ENDINGS = ["collect", "count", "fold", "first", "splice", "model"]
SIZES = [10, 10_000, 10_000_000]
# These features make the summary, and get several times the budget.
SUMMARY = {"started": "one by one, no object", "started-batch": "by batch, no object",
           "each": "one by one", "batch": "by batch"}
SUMMARY_BUDGET = 5
SAMPLE_NS = 3e6
MAX_SAMPLES = 5
# No cell goes on to a size at which its memory, if that grew in step, would pass this.
MAX_GROWTH_KIB = 2 * 1024 * 1024
TABLE_ROW = "{:<27} {:<9} {:<7} {:>12} {:>14} {:>14} {:>7}"


def number(index: int) -> int:
    """What an element carries, as in survey/survey.h."""
    return 8 + index % 64


def total(n: int) -> int:
    return n // 64 * sum(map(number, range(64))) + sum(map(number, range(n % 64)))


CHECKSUMS: dict[str, Callable[[int], int]] = {
    "sum": total,
    "halves": lambda n: 2 * total(n // 2),
    "tens": lambda n: n // 10 * total(10),
    "count": lambda n: n,
    "first": lambda n: number(0),
    "last": lambda n: number(n - 1),
    "range": lambda n: n * (n - 1) // 2,
    "lines": lambda n: 59 * n,
    "bytes": lambda n: 60 * n,
}


@dataclass(frozen=True)
class Cell:
    size: int
    reached: int
    nanoseconds: float

    def __str__(self) -> str:
        figure = f"{self.nanoseconds:,.{0 if self.nanoseconds >= 99.95 else 1}f}"
        return figure if self.reached == self.size else f"{figure} ({abbreviate(self.reached)})"


def abbreviate(n: int) -> str:
    return f"{n // 10**6}M" if n >= 10**6 else f"{n // 1000}k" if n >= 1000 else str(n)


class Worker:
    """A process that runs one feature with one type of element, as often as it is asked to."""

    def __init__(self, programs: Programs, row: Row, interface: str, element_type: str,
                 use_cpu: bool) -> None:
        job = [row[column] for column in ("source", "buffer", "operator", "consumer")]
        self.process = programs.start([f"survey-{interface}", *job, element_type])
        self.checksum = CHECKSUMS[row["checksum"]]
        self.use_cpu = use_cpu
        self.peak_kib = 0

    def time(self, n: int, n_runs: int = 1) -> float:
        """Return the nanoseconds of one run."""
        assert self.process.stdin and self.process.stdout
        with contextlib.suppress(BrokenPipeError):
            print(n, n_runs, file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], TIMEOUT_SECONDS)[0]:
            raise BenchError(f"no answer for {n} elements")
        try:
            wall, cpu, self.peak_kib, checksum = map(int, self.process.stdout.readline().split())
        except ValueError:
            raise BenchError(f"the worker failed at {n} elements") from None
        if checksum != n_runs * self.checksum(n):
            raise BenchError(f"{n_runs} runs of {n} elements gave the checksum {checksum}, "
                             f"not {n_runs * self.checksum(n)}")
        return max(cpu if self.use_cpu else wall, 1) / n_runs

    def least(self, n: int, once: float, budget_ns: float) -> float:
        """Return the least time of a run over some samples, given that of a first run."""
        best, spent = once, once
        for _ in range(MAX_SAMPLES):
            if spent + best > budget_ns:
                break
            n_runs = max(1, int(SAMPLE_NS / best))
            sample = self.time(n, n_runs)
            best, spent = min(best, sample), spent + sample * n_runs
        return best

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError), self.process:
            self.process.kill()


def measure(worker: Worker, most: int, budget_ns: float) -> tuple[list[Cell], int]:
    """Climb by tens while the next size fits. Return the cells, and the KiB that memory grew by."""
    n = SIZES[0]
    worker.time(n, 10)
    once = worker.least(n, worker.time(n), budget_ns)
    cells, first_kib = [Cell(n, n, once / n)], worker.peak_kib
    for size in SIZES[1:]:
        while (n < min(size, most) and 10 * once <= budget_ns
               and 10 * (worker.peak_kib - first_kib) <= MAX_GROWTH_KIB):
            n *= 10
            once = worker.time(n)
            # A slow moment must not cut a cell short.
            if n < SIZES[-1] and budget_ns < 10 * once < 3 * budget_ns:
                once = min(once, worker.time(n))
        if n > cells[-1].reached:
            once = worker.least(n, once, budget_ns / 3)
            cells.append(Cell(size, n, once / n))
    return cells, worker.peak_kib - first_kib


def list_rows() -> Iterator[Row]:
    """Give each row, and again with no buffer if it is an operator or an ending over a ring."""
    for row in read_table("survey.tsv", "feature").values():
        yield row
        if row["buffer"] == "ring" and (row["operator"] != "-" or row["consumer"] in ENDINGS):
            yield {**row, "feature": row["feature"] + "-unbuffered", "buffer": "-"}


def choose(patterns: list[str], all_types: bool) -> Iterator[tuple[Row, str, str]]:
    for row in list_rows():
        types = row["types"].split()
        if all_types and "int" in types and row["source"] in ("frame", "fiber", "thread", "push"):
            types = TYPES
        for interface in INTERFACES if row["interfaces"] == "all" else row["interfaces"].split():
            for element_type in types:
                name = f"{row['feature']}/{interface}/{element_type}"
                if not patterns or any(re.search(pattern, name) for pattern in patterns):
                    yield row, interface, element_type


def print_summary(results: dict[tuple[str, str, str], list[str]]) -> None:
    print("\nNanoseconds an element, at " + " / ".join(map(abbreviate, SIZES)) + " elements.\n")
    print("| interface | consuming | " + " | ".join(TYPES) + " |")
    print("|---" * (2 + len(TYPES)) + "|")
    for interface in INTERFACES:
        for feature, label in SUMMARY.items():
            cells = [" / ".join(results.get((feature, interface, each), [])) for each in TYPES]
            if any(cells):
                print(f"| {interface} | {label} | " + " | ".join(cells) + " |")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="gcogen-bench --survey", description="Time every feature through every interface.")
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--survey", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--tsv", action="store_true",
                        help="print only feature, interface, type, size, size reached and ns")
    parser.add_argument("--cpu", action="store_true",
                        help="count the processor time of all threads, for a busy machine")
    parser.add_argument("--all-types", action="store_true",
                        help="give each feature all the types of element that it can have")
    parser.add_argument("--budget", type=float, default=0.5, metavar="SECONDS",
                        help="the longest that a run is expected to take (default: %(default)s)")
    parser.add_argument("patterns", nargs="*", metavar="FILTER",
                        help="a regular expression to find in FEATURE/INTERFACE/TYPE")
    args = parser.parse_intermixed_args()
    try:
        jobs = list(choose(args.patterns, args.all_types))
    except re.error as error:
        parser.error(f"bad filter: {error}")
    if not jobs:
        parser.error("nothing matches the filter")

    programs = Programs(args.programs)
    results = {}
    status = 0
    if not args.tsv:
        print("Nanoseconds an element. A size in brackets is where a cell was cut short.\n")
        print(TABLE_ROW.format("feature", "interface", "type", *map(abbreviate, SIZES), "+MiB"))
    for row, interface, element_type in jobs:
        key = (row["feature"], interface, element_type)
        most = SIZES[-1] if row["most"] == "-" else int(row["most"])
        budget_ns = args.budget * 1e9 * (SUMMARY_BUDGET if row["feature"] in SUMMARY else 1)
        try:
            with contextlib.closing(Worker(programs, row, *key[1:], args.cpu)) as worker:
                cells, growth_kib = measure(worker, most, budget_ns)
        except BenchError as error:
            skipped = isinstance(error, NotBuiltError)
            print(f"gcogen-bench: {'/'.join(key)} {'skipped' if skipped else 'failed'}: {error}",
                  file=sys.stderr)
            status |= not skipped
            continue

        by_size = {cell.size: str(cell) for cell in cells}
        results[key] = [by_size.get(size, "-") for size in SIZES]
        if args.tsv:
            for cell in cells:
                print(*key, cell.size, cell.reached, f"{cell.nanoseconds:.2f}", sep="\t")
        else:
            print(TABLE_ROW.format(*key, *results[key], growth_kib // 1024))
        sys.stdout.flush()

    if not args.tsv and any(feature in SUMMARY for feature, _, _ in results):
        print_summary(results)
    return status
