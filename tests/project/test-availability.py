# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each public function says since when it exists, and its availability macro and its symbol's
version say the same. A program that asks for an older release is warned of what that lacks."""

import re
import runpy
import subprocess

from project import BUILD, CC, INCLUDE, SOURCE, c_files, finish, output, pkg_config, read

parser = runpy.run_path(str(SOURCE / "build-aux/exports.py"))
FIRST = parser["FIRST_RELEASE"]

headers = [
    read(SOURCE / name if (SOURCE / name).exists() else BUILD / name)
    for name in INCLUDE.findall(read(BUILD / "gcogen/gcogen.h"))
    if name.startswith("gcogen/") and not name.endswith("-enums.h")
]
tags = parser["find_tags"](headers + [read(path) for path in c_files("gcogen")])
exports = [export for header in headers for export in parser["find_exports"](header)]
releases = {export.symbol: parser["release_of"](export, tags) for export in exports}


def check_tags():
    for name, since in tags.items():
        if since is None and name.startswith("gcogen_"):
            yield f"the comment of {name} has no `Since:`"
    for symbol, _, macro in exports:
        release = releases[symbol].replace(".", "_")
        expected = "GCOGEN_API" if releases[symbol] == FIRST else f"GCOGEN_AVAILABLE_IN_{release}"
        if macro not in (None, expected):
            yield f"{symbol} is declared {macro}, but its `Since:` calls for {expected}"


def check_symbols():
    listing = output("nm", "-DP", "--defined-only", BUILD / "gcogen/libgcogen-1.so")
    versions = dict(re.findall(r"^(\w+)@@GCOGEN_(\S+)", listing, re.MULTILINE))
    for symbol, release in releases.items():
        if versions.get(symbol) != release:
            yield f"{symbol} is since {release}, but its symbol's version is {versions.get(symbol)}"


def warned_of(*options):
    uses = "".join(f"(void) {export.symbol};\n" for export in exports if export.macro)
    result = subprocess.run(
        [*CC, "-fsyntax-only", *options, *pkg_config("--cflags", "gcogen-1"), "-xc", "-"],
        input=f"#include <gcogen/gcogen.h>\nvoid use (void) {{\n{uses}}}\n",
        stderr=subprocess.PIPE, encoding="utf-8", check=True,
    )
    return set(re.findall(r"^(\S+?):.*warning: .(\w+). is deprecated", result.stderr, re.MULTILINE))


def check_warnings():
    newer = {
        ("<stdin>", export.symbol)
        for export in exports if export.macro and releases[export.symbol] != FIRST
    }
    assert newer
    for place, name in warned_of():
        yield f"{place}: {name} is warned of by default"
    for place, name in newer ^ warned_of("-DGCOGEN_VERSION_MAX_ALLOWED=GCOGEN_VERSION_1_0"):
        yield f"{place}: a program for {FIRST} is wrongly warned, or not warned, of {name}"


finish([*check_tags(), *check_symbols(), *check_warnings()])
