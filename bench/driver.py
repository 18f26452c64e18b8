# SPDX-License-Identifier: LGPL-2.1-or-later
"""Time gcogen beside its peers. README.md describes the method."""

import argparse
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import survey_driver
from programs import BenchError, NotBuiltError, Programs, Row, read_table

MIN_ROUNDS = 5
MAX_ROUNDS = 8
# Rounds past the least number are begun only this early in a case.
EXTRA_ROUNDS_SECONDS = 5
TABLE_ROW = "{:<21} {:>10} {:>10} {:>8} {:>6} {:<6} {}"


@dataclass(frozen=True)
class Side:
    """One side of a case, with the checksum that its workload calls for."""

    placements: list[str]
    words: list[str]
    checksum: int
    fixture: str

    @classmethod
    def prepare(cls, programs: Programs, workload: str, cell: str) -> "Side":
        program, name, *size = cell.split()
        programs.require(program)
        facts = programs.run(["describe-workload", workload, *size])
        n, checksum, fixture = facts.rstrip("\n").split("\t")
        return cls(programs.list_placements(program), [name, n], int(checksum), fixture)

    def measure(self, programs: Programs, turn: int) -> float:
        """Return the nanoseconds an element of one process."""
        words = [self.placements[turn % len(self.placements)], *self.words]
        output = programs.run(words, self.fixture)
        label = " ".join(words)
        try:
            first, second = output.split()
            nanoseconds, checksum = float(first), int(second)
        except ValueError:
            raise BenchError(
                f"'{label}' printed {output!r}, not a time and a checksum"
            ) from None
        if checksum != self.checksum:
            raise BenchError(
                f"'{label}' gave the checksum {checksum}, not {self.checksum}"
            )
        if not nanoseconds > 0:
            raise BenchError(f"'{label}' claims to take {first} ns")
        return nanoseconds


def measure_case(programs: Programs, case: Row) -> tuple[float, float]:
    """Return gcogen's median time and the peer's."""
    ours = Side.prepare(programs, case["workload"], case["gcogen_side"])
    peer = Side.prepare(programs, case["workload"], case["peer_side"])
    our_times: list[float] = []
    peer_times: list[float] = []
    deadline = time.monotonic() + EXTRA_ROUNDS_SECONDS
    for done in range(MAX_ROUNDS):
        is_even = done % len(ours.placements) == 0 and done % len(peer.placements) == 0
        if done >= MIN_ROUNDS and is_even and time.monotonic() > deadline:
            break
        our_times.append(ours.measure(programs, done))
        peer_times.append(peer.measure(programs, done))
    return statistics.median(our_times), statistics.median(peer_times)


def report_case(programs: Programs, case: Row, tsv: bool) -> None:
    ours, peer = measure_case(programs, case)
    ratio = peer / ours
    cells = [case["case"], f"{ours:.3f}", f"{peer:.3f}", f"{ratio:.3f}"]
    if tsv:
        line = "\t".join(cells)
    else:
        verdict = "met" if ratio >= float(case["floor"]) else "MISSED"
        line = TABLE_ROW.format(*cells, case["floor"], verdict, case["sides"])
    print(line, flush=True)


def report_probe(programs: Programs, probe: Row, file: TextIO) -> None:
    figures = programs.run(probe["command"].split()).splitlines()
    if not figures:
        raise BenchError("it printed no figure")
    print(f"\n{probe['probe']}: {probe['description']}", file=file)
    for figure in figures:
        print(f"  {figure}", file=file, flush=True)


def main() -> int:
    if "--survey" in sys.argv:
        return survey_driver.main()

    parser = argparse.ArgumentParser(
        prog="gcogen-bench", description="Time gcogen beside its peers."
    )
    parser.add_argument("--programs", type=Path, required=True,
                        help=argparse.SUPPRESS)
    parser.add_argument("--tsv", action="store_true",
                        help="print only case, gcogen_ns, peer_ns and ratio")
    parser.add_argument("--survey", action="store_true",
                        help="time every feature through every interface instead; "
                             "see --survey --help")
    parser.add_argument("names", nargs="*", metavar="CASE",
                        help="a case or a probe (default: all)")
    args = parser.parse_intermixed_args()

    cases = read_table("cases.tsv", "case")
    probes = read_table("probes.tsv", "probe")
    known = [*cases, *probes]
    for name in args.names:
        if name not in known:
            parser.error(f"unknown case '{name}'; "
                         f"choose from {', '.join(known)}")
    names = sorted(args.names or known, key=lambda name: name in probes)

    programs = Programs(args.programs)
    if not args.tsv and names[0] in cases:
        print(TABLE_ROW.format("case", "gcogen ns", "peer ns", "ratio",
                               "floor", "", "gcogen; the peer"), flush=True)
    status = 0
    for name in names:
        try:
            if name in cases:
                report_case(programs, cases[name], args.tsv)
            else:
                report_probe(programs, probes[name],
                             sys.stderr if args.tsv else sys.stdout)
        except BenchError as error:
            skipped = isinstance(error, NotBuiltError) and not args.names
            outcome = "skipped" if skipped else "failed"
            print(f"gcogen-bench: {name} {outcome}: {error}", file=sys.stderr)
            if not skipped:
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
