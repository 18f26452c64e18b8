# SPDX-License-Identifier: LGPL-2.1-or-later
# Leaves untyped whatever has no stub of its own.

from typing import Any

def __getattr__(name: str) -> Any: ...
