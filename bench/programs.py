# SPDX-License-Identifier: LGPL-2.1-or-later
"""The programs that are timed, and the tables that list them."""

import csv
import os
import subprocess
from pathlib import Path

SOURCE_DIR = Path(__file__).parent
TIMEOUT_SECONDS = 120

Row = dict[str, str]


class BenchError(Exception):
    """A case or a probe gave no result that can be trusted."""


class NotBuiltError(BenchError):
    """This build lacks a program."""


class Programs:
    """The programs that meson built, and the environment that they need."""

    def __init__(self, listing: Path) -> None:
        self._commands: dict[str, list[str]] = {}
        self._environment = dict(os.environ)
        for line in listing.read_text(encoding="utf-8").splitlines():
            kind, name, *values = line.split("\t")
            if kind == "program":
                self._commands[name] = values
            else:
                self._environment[name] = values[0]

    def require(self, name: str) -> None:
        if name not in self._commands:
            raise NotBuiltError(f"this build has no program '{name}'")

    def list_placements(self, name: str) -> list[str]:
        """Name the builds of a program that differ only in where its functions lie."""
        return [other for other in self._commands if other.split("-at-")[0] == name]

    def start(self, words: list[str]) -> "subprocess.Popen[str]":
        """Start a program, with pipes to and from it."""
        self.require(words[0])
        return subprocess.Popen(
            self._commands[words[0]] + words[1:],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, words: list[str], fixture: str = "") -> str:
        """Run a program to its end and return its standard output."""
        self.require(words[0])
        try:
            return subprocess.run(
                self._commands[words[0]] + words[1:],
                env={**self._environment, "BENCH_FIXTURE": fixture},
                stdout=subprocess.PIPE,
                text=True,
                timeout=TIMEOUT_SECONDS,
                check=True,
            ).stdout
        except (OSError, subprocess.SubprocessError) as error:
            raise BenchError(str(error)) from error


def read_table(name: str, key: str) -> dict[str, Row]:
    with open(SOURCE_DIR / name, encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row[key]: row for row in rows}
