# SPDX-License-Identifier: LGPL-2.1-or-later
"""The library exports exactly what its headers mark for export."""

import re

from project import BUILD, CC, SOURCE, c_files, finish, output, pkg_config, read

DECLARATION = re.compile(
    r'__attribute__ \(\(visibility \("default"\)\)\) extern\b[^;{]*?\b(_?gcogen_\w+)'
)

headers = ["gcogen/gcogen.h"] + [
    path.relative_to(SOURCE)
    for path in c_files("gcogen")
    if path.suffix == ".h" and re.search("GCOGEN_(API|AVAILABLE_IN)", read(path))
]
text = output(
    *CC, "-E", "-P", "-D_GNU_SOURCE", *pkg_config("--cflags", "gcogen-1"), "-xc", "-",
    stdin="".join(f"#include <{header}>\n" for header in headers),
)
declared = set(DECLARATION.findall(text))
assert "gcogen_get_version" in declared

symbols = output("nm", "-DP", "--defined-only", BUILD / "gcogen/libgcogen-1.so")
# The absolute symbols are the names of versions.
exported = set(re.findall(r"^(\w+)\S* [^A]", symbols, re.MULTILINE))

finish(
    [f"{name} is declared, but not exported" for name in sorted(declared - exported)]
    + [f"{name} is exported, but not declared" for name in sorted(exported - declared)]
)
