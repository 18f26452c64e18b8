# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each public header compiles alone as C11, and all of them as C++, with strict warnings."""

import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

from project import BUILD, CC, INCLUDE, finish, pkg_config, read

CXX = shlex.split(os.environ.get("CXX", "c++"))
STRICT = [
    "-fsyntax-only", "-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow",
    "-Wundef", "-Wcast-qual", "-Wredundant-decls",
]
C11 = [*CC, "-xc", "-std=c11", "-Wstrict-prototypes", "-Wdeclaration-after-statement"]

# GLib's own warnings are not ours to fix.
glib = pkg_config("--cflags", "gio-2.0")
flags = [
    "-isystem" + flag[2:] if flag in glib and flag.startswith("-I") else flag
    for flag in pkg_config("--cflags", "gcogen-1")
]


def compile_header(job):
    command, header = job
    result = subprocess.run(
        [*command, *STRICT, *flags, "-"],
        input=f"#include <{header}>\n", stderr=subprocess.PIPE, encoding="utf-8",
    )
    return result.returncode and f"{header}, with {shlex.join(command)}:\n{result.stderr}"


umbrella = "gcogen/gcogen.h"
umbrellas = [umbrella, "gcogen/gcogen-bindings.h"]
jobs = [(C11, header) for each in umbrellas
        for header in [each, *INCLUDE.findall(read(BUILD / each))]]
jobs += [([*CXX, "-xc++", f"-std=c++{year}"], umbrella) for year in (11, 20)]

with ThreadPoolExecutor(os.cpu_count()) as pool:
    finish(filter(None, pool.map(compile_header, jobs)))
