# SPDX-License-Identifier: LGPL-2.1-or-later
"""Streams the lines of a file through a ring buffer."""

import sys

import gi

gi.require_version("Gcogen", "1")
from gi.repository import Gcogen  # noqa: E402

for line in Gcogen.lines(sys.argv[1]).buffer("ring", 16):
    print(line)
