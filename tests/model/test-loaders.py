# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each loader lists every file of a folder once, and reports a folder that is missing."""

import subprocess
import sys
import tempfile
from pathlib import Path

assert len(sys.argv) == 3
with tempfile.TemporaryDirectory() as folder:
    files = [Path(folder, f"{i % 7}", f"{i % 3}", f"é {i}") for i in range(1500)]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()

    for loader in sys.argv[1:]:
        output = subprocess.check_output([loader, folder], encoding="utf-8")
        assert sorted(output.splitlines()) == sorted(map(str, files)), loader

        result = subprocess.run([loader, f"{folder}/gone"], capture_output=True, encoding="utf-8")
        assert (result.returncode, result.stdout) == (1, ""), result
        assert "gone" in result.stderr and result.stderr.count("\n") == 1, result
