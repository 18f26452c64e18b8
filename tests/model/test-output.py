# SPDX-License-Identifier: LGPL-2.1-or-later
"""Watches the title of the output example. The arguments are the command that runs it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path


def wait_for_title(pattern):
    subprocess.run(["xdotool", "search", "--sync", "--name", pattern], check=True, timeout=60)


with tempfile.TemporaryDirectory() as folder:
    gate = Path(folder, "gate")
    os.mkfifo(gate)
    script = 'exec <"$0"; seq 1000; cat >&2; exit 3'
    # The command waits until this is closed.
    with open(gate, "r+b", buffering=0) as writer, subprocess.Popen(
        [*sys.argv[1:], "sh", "-c", script, gate], stderr=subprocess.PIPE, encoding="utf-8",
    ) as program:
        try:
            wait_for_title("^1000 lines$")  # The command is still running.
            writer.write(b"out of luck\n")
            writer.close()
            wait_for_title("out of luck")
        finally:
            program.kill()
        complaints = program.stderr.read()
        assert "Traceback" not in complaints and "CRITICAL" not in complaints, complaints
