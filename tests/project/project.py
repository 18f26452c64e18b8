# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the checks of the project's rules share."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

SOURCE = Path(os.environ["GCOGEN_SOURCE_DIR"])
BUILD = Path(os.environ["GCOGEN_BUILD_DIR"])
CC = shlex.split(os.environ["CC"])
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)


def read(path):
    return path.read_text(encoding="utf-8")


def output(*command, stdin=None):
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout


def pkg_config(*arguments):
    return shlex.split(output("pkg-config", *arguments))


def c_files(folder):
    return sorted(
        path for path in (SOURCE / folder).rglob("*") if path.suffix in (".c", ".h", ".S")
    )


def finish(problems):
    problems = list(problems)
    print(*problems, sep="\n")
    sys.exit(1 if problems else 0)
