# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the common-words example of one language. The arguments are its command."""

import subprocess
import sys
import tempfile
from pathlib import Path


def run(path):
    return subprocess.run([*sys.argv[1:], path], capture_output=True, encoding="utf-8")


with tempfile.TemporaryDirectory() as folder:
    text = Path(folder, "text")
    text.write_bytes("\ufeffZèbres, orange; short\r\n\r\nbanana ZÈBRES zèbres-orange".encode())
    result = run(text)
    assert (result.returncode, result.stdout) == (0, "3 zèbres\n2 orange\n1 banana\n"), result

    result = run(Path(folder, "missing"))
    assert result.returncode == 1 and "missing" in result.stderr, result
