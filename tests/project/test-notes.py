# SPDX-License-Identifier: LGPL-2.1-or-later
"""The library claims no protection that its stack switch would trip, and no executable stack."""

import re
import sys
from pathlib import Path

from project import BUILD, finish, output

LIBRARY = BUILD / "gcogen/libgcogen-1.so"


def get_claims(path: Path) -> list[str]:
    notes = output("readelf", "--notes", "--wide", path)
    return sorted(re.findall(r"\b(?:IBT|SHSTK|BTI|PAC|GCS)\b", notes))


# The linker keeps a claim only if each object makes it. The objects are read, and not the library,
# because a C library whose start-up files make none would hide one that is missing.
[switch_name] = sys.argv[1:]
[switch] = BUILD.glob(f"gcogen/*.p/*gcogen-switch-{switch_name}.*.o")
problems = [
    f"{path.name} claims {get_claims(path)}, and {switch.name} {get_claims(switch)}"
    for path in switch.parent.glob("*.o")
    if get_claims(path) != get_claims(switch)
]
if not re.search(r"GNU_STACK .* RW +0x", output("readelf", "--segments", "--wide", LIBRARY)):
    problems.append(f"{LIBRARY.name} asks for an executable stack")
finish(problems)
