# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print the linker's version script for the headers and sources that are the arguments.

A function belongs to the release that the `Since:` tag of its comment names, and a type's
get_type function to that of the type. All else that is visible belongs to the first release.
"""

import re
import sys
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple, Optional

FIRST_RELEASE = "1.0"

COMMENT = re.compile(r"^/\*\*\n \* (\w+):(.*?)\*/", re.MULTILINE | re.DOTALL)
SINCE = re.compile(r"^ \* Since: (\d+\.\d+)$", re.MULTILINE)
DECLARATION = re.compile(
    r"""^(?P<macro>GCOGEN_API|GCOGEN_AVAILABLE_IN_\d+_\d+)\s
        (?: G_DECLARE_\w+\ \(\s*(?P<type>\w+),\s*(?P<prefix>\w+)
          | [^;{]*?\b(?P<function>gcogen_\w+) )""",
    re.MULTILINE | re.VERBOSE,
)
ENUM = re.compile(r"^typedef enum\b[^;]*?^\} (Gcogen\w+);", re.MULTILINE)


class Export(NamedTuple):
    symbol: str
    documented_as: str
    macro: Optional[str]  # None for an enum, whose function is declared in a generated header


def find_tags(texts: Iterable[str]) -> dict[str, Optional[str]]:
    """Gives the `Since:` tag, or None, of each name that has a gtk-doc comment."""
    return {
        name: since[1] if (since := SINCE.search(body)) else None
        for text in texts for name, body in COMMENT.findall(text) if name != "SECTION"
    }


def find_exports(header: str) -> Iterator[Export]:
    for match in DECLARATION.finditer(header):
        symbol = match["function"] or f"{match['prefix']}_get_type"
        name = symbol
        if symbol.endswith("_get_type"):
            name = match["type"] or symbol.removesuffix("_get_type").title().replace("_", "")
        yield Export(symbol, name, match["macro"])
    for name in ENUM.findall(header):
        yield Export(re.sub(r"\B([A-Z])", r"_\1", name).lower() + "_get_type", name, None)


def release_of(export: Export, tags: dict[str, Optional[str]]) -> str:
    return tags.get(export.symbol) or tags.get(export.documented_as) or FIRST_RELEASE


def main(paths: list[Path]) -> None:
    texts = {path: path.read_text(encoding="utf-8") for path in paths}
    tags = find_tags(texts.values())
    added: dict[str, list[str]] = {}
    for path, text in texts.items():
        for export in find_exports(text) if path.suffix == ".h" else []:
            added.setdefault(release_of(export, tags), []).append(export.symbol)
    del added[FIRST_RELEASE]

    # A symbol that is named takes precedence over a pattern.
    print(f"GCOGEN_{FIRST_RELEASE} {{\nglobal:\n  gcogen_*;\nlocal:\n  *;\n}};")
    previous = FIRST_RELEASE
    for release in sorted(added, key=lambda release: [int(n) for n in release.split(".")]):
        symbols = "".join(f"  {symbol};\n" for symbol in sorted(added[release]))
        print(f"\nGCOGEN_{release} {{\nglobal:\n{symbols}}} GCOGEN_{previous};")
        previous = release


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
