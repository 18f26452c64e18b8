# SPDX-License-Identifier: LGPL-2.1-or-later
"""The library claims no protection that its stack switch would trip, and no executable stack."""

import re
import sys

from project import BUILD, finish, output

CLAIM = re.compile(r"feature:.*\b(IBT|SHSTK|BTI|PAC|GCS)\b")
LIBRARY = BUILD / "gcogen/libgcogen-1.so"

# The linker keeps a claim only if each object makes it. The switch is read too, because a C library
# whose start-up files make none would hide a wrong one.
[switch_name] = sys.argv[1:]
[switch] = BUILD.glob(f"gcogen/*.p/*gcogen-switch-{switch_name}.*.o")

problems = [
    f"{path.name} claims {claim[0]}"
    for path in (LIBRARY, switch)
    if (claim := CLAIM.search(output("readelf", "--notes", "--wide", path)))
]
if not re.search(r"GNU_STACK .* RW +0x", output("readelf", "--segments", "--wide", LIBRARY)):
    problems.append(f"{LIBRARY.name} asks for an executable stack")
finish(problems)
