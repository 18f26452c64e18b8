#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later

"""Joins an ES module and those that it imports by a relative path into one file.

Usage: join-modules.py MODULE OUTPUT

The modules share one scope there, so no two may declare the same name.
"""

import re
import sys
from pathlib import Path

LICENCE = "// SPDX-License-Identifier: LGPL-2.1-or-later\n"
IMPORT = re.compile(r"^import [^;]*?from '([^']*)';\n+", re.MULTILINE)
EXPORT = re.compile(r"^export (?!default )", re.MULTILINE)


def add_module(path: Path, imports: set[str], bodies: dict[Path, str]) -> None:
    """Adds the module to bodies, after those that it imports."""
    text = path.read_text(encoding="utf-8").replace(LICENCE, "")
    for match in IMPORT.finditer(text):
        if not match[1].startswith("./"):
            imports.add(match[0].strip() + "\n")
        elif path.parent / match[1] not in bodies:
            add_module(path.parent / match[1], imports, bodies)
    bodies[path] = EXPORT.sub("", IMPORT.sub("", text))


def main() -> None:
    imports: set[str] = set()
    bodies: dict[Path, str] = {}
    add_module(Path(sys.argv[1]), imports, bodies)
    text = "".join([LICENCE, "\n", *sorted(imports), *bodies.values()])
    Path(sys.argv[2]).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
