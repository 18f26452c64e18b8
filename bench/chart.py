#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draw the output of `./dev bench --tsv`, read from standard input, as an SVG bar chart."""

import math
import sys
from xml.sax.saxutils import escape

from programs import read_table

ROW = 18
TOP = 44
ZERO = 230  # where a ratio of 1 lies
DECADE = 170
WIDTH = 780


def place(ratio: float) -> float:
    return ZERO + DECADE * math.log10(ratio)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(ratios: dict[str, float]) -> str:
    height = TOP + ROW * len(ratios) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        ' font-family="sans-serif" font-size="12" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(ZERO, 16, "Times as fast as the peer (logarithmic)"),
    ]
    for mark in (1, 2, 10, 100, 1000):
        parts.append(f'<path d="M{place(mark):.0f} {TOP - 4}V{height - 6}" stroke="#ddd"/>')
        parts.append(text(place(mark), TOP - 9, str(mark), "middle"))

    for row, (name, ratio) in enumerate(ratios.items()):
        y = TOP + ROW * row
        left, right = sorted((ZERO, place(ratio)))
        parts.append(text(ZERO - 74, y + 12, name, "end"))
        parts.append(f'<rect x="{left:.0f}" y="{y + 2}" width="{max(right - left, 1):.0f}"'
                     f' height="{ROW - 5}" fill="#3584e4"/>')
        parts.append(text(right + 5, y + 12, f"{ratio:.1f}" if ratio < 100 else f"{ratio:.0f}"))
    return "\n".join([*parts, "</svg>"])


def main() -> None:
    rows = [line.split("\t") for line in sys.stdin if line.strip()]
    if not rows or any(len(row) != 4 for row in rows):
        sys.exit("chart.py: expected the four columns of `./dev bench --tsv` on standard input")
    unlike = {name for name, case in read_table("cases.tsv", "case").items()
              if case["sides"].startswith("unlike")}
    print(draw({row[0] + " (unlike)" * (row[0] in unlike): float(row[3]) for row in rows}))


if __name__ == "__main__":
    main()
