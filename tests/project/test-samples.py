# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every code sample in the documents is an excerpt of an example that the tests run, or a whole
program, which is run here."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from project import BUILD, CC, SOURCE, finish, pkg_config, read

BLOCK = re.compile(
    r"(?:^ *<!-- from: (?P<origin>\S+) -->\s*\n)?"
    r"^ *(?P<fence>```+|~~~+) *(?P<language>\S*).*\n(?P<code>(?:.*\n)*?) *(?P=fence) *$",
    re.MULTILINE,
)
SUFFIX = {
    "c": "c", "python": "py", "py": "py", "js": "js", "javascript": "js", "vala": "vala",
}


@functools.cache
def files_that_tests_run():
    """The files on a test's command line, and the sources of the programs it runs or depends on."""
    tests = json.loads(read(BUILD / "meson-info/intro-tests.json"))
    words = {word for test in tests for word in test["cmd"] + test["depends"]}
    for target in json.loads(read(BUILD / "meson-info/intro-targets.json")):
        if words & {target["id"], *target["filename"]}:
            for group in target["target_sources"]:
                words.update(group.get("sources", []))
    return {(BUILD / word).resolve() for word in words if "examples" in word}


def check_excerpt(origin, code):
    path = (SOURCE / origin).resolve()
    if not origin.startswith("doc/examples/") or not path.is_file():
        return f"{origin} is not a file in doc/examples/"
    # Not every distribution has this library. Where one has, the example is run.
    package = {"doc/examples/dex.c": "libdex-1"}.get(origin)
    is_left_out = package and subprocess.run(["pkg-config", "--exists", package]).returncode != 0
    if path not in files_that_tests_run() and not is_left_out:
        return f"no test has {origin}, or its program, as an argument or in its depends"

    lines = read(path).splitlines(keepends=True)
    count = code.count("\n")
    if not any(textwrap.dedent("".join(lines[i:i + count])) == code for i in range(len(lines))):
        return f"this is not an excerpt of {origin}"
    return None


def check_program(suffix, code):
    name = f"sample.{suffix}"
    flags = pkg_config("--cflags", "--libs", "gcogen-1")
    commands = {
        "c": [[*CC, "-Wall", "-Werror", name, "-o", "sample", *flags], ["./sample"]],
        "py": [[sys.executable, name]],
        "js": [["gjs", *(["-m"] if re.search(r"^import ", code, re.MULTILINE) else []), name]],
        "vala": [
            ["valac", "--fatal-warnings", "-X", "-w", f"--vapidir={BUILD}/gcogen/bindings/vala",
             "--pkg=gio-2.0", "--pkg=gcogen-1", name],
            ["./sample"],
        ],
    }[suffix]

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(code, encoding="utf-8")
        shutil.copy(SOURCE / "COPYING", folder)
        for command in commands:
            result = subprocess.run(
                command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True,
                encoding="utf-8", errors="replace", timeout=30,
            )
            if result.returncode != 0:
                return (
                    "this has no <!-- from: doc/examples/FILE --> line, and fails as a whole "
                    f"program:\n{result.stdout}{result.stderr}"
                )
    return None


def check_block(block):
    code = textwrap.dedent(block["code"])
    suffix = SUFFIX.get(block["language"].lower())
    if block["origin"]:
        return "--without-excerpts" not in sys.argv and check_excerpt(block["origin"], code)
    if not block["language"]:
        return "this block names no language; use `text` if it is not code"
    return suffix and check_program(suffix, code)


def check_documents():
    pages = [*SOURCE.glob("README.md"), *sorted(SOURCE.glob("doc/*.md"))]
    blocks = {block: page for page in pages for block in BLOCK.finditer(read(page))}
    assert blocks
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (block, page), problem in zip(blocks.items(), pool.map(check_block, blocks)):
            if problem:
                line = block.string.count("\n", 0, block.start("fence")) + 1
                yield f"{page}:{line}: {problem}"


finish(check_documents())
