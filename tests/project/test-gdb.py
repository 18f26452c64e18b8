# SPDX-License-Identifier: LGPL-2.1-or-later
"""gdb unwinds a fiber's stack, and a hop from it, to a clean end, and can list the generators."""

import os
import re
import subprocess
import sys

COMMANDS = [
    "break stop_here", "run", "backtrace",
    "call (void) gcogen_debug_print_generators ()",
    "continue", "backtrace", "continue",
]

log = subprocess.run(
    ["gdb", "--batch", "--nx", "-iex", "set debuginfod enabled off"]
    + [word for command in COMMANDS for word in ("-ex", command)] + [sys.argv[1]],
    # LeakSanitizer traces the process, which it cannot do beside a debugger.
    env=os.environ | {"GCOGEN_DEBUG": "generators", "ASAN_OPTIONS": "detect_leaks=0"},
    stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", check=False,
).stdout
print(log)

in_fiber, in_hop = (
    " ".join(re.findall(r"^#\d+ +(?:0x\w+ in )?<?(\w+)", stop, re.MULTILINE))
    for stop in re.split(r"Breakpoint 1, ", log)[1:]
)
assert re.fullmatch(r"stop_here producer [\w ]*gcogen_switch_begin", in_fiber), in_fiber
assert re.fullmatch(r"stop_here hopped [\w ]+ producer [\w ]*gcogen_switch_begin", in_hop), in_hop
assert "Backtrace stopped" not in log
assert re.search(r"fiber producer\(\).*: is running", log)
assert "exited normally" in log
