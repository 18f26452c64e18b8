# SPDX-License-Identifier: LGPL-2.1-or-later
"""Folders depend only on lower ones, and no files call each other in a circle."""

import graphlib
import re
from pathlib import Path

from project import BUILD, INCLUDE, SOURCE, c_files, finish, output, read

ROWS = [
    ["base"],
    ["buffer", "scheduler"],
    ["waiter"],
    ["coroutine"],
    ["generator", "io"],
    ["iter"],
    ["channel"],
    ["producer"],
    ["consumer"],
    ["sources", "operators"],
    ["model"],
    ["bindings", "tools"],
]
LEVEL = {folder: level for level, row in enumerate(ROWS) for folder in row}


def may_use(folder, other):
    return folder == other or LEVEL[other] < LEVEL[folder]


def folder_of(include):
    """The umbrella header reaches the top row of the library."""
    if include == "gcogen/gcogen.h":
        return "model"
    match = re.match(r"gcogen/(?:gcogen-(\w+)-enums\.h|(\w+)/)", include)
    return match and (match[1] or match[2])


def check_includes():
    for path in c_files("gcogen"):
        folder = path.relative_to(SOURCE).parts[1]
        for include in INCLUDE.findall(read(path)):
            other = folder_of(include)
            if ".." in include or (other and not may_use(folder, other)):
                yield f"{path}: {folder}/ may not include {include}"

    for path in c_files("plugins"):
        for include in INCLUDE.findall(read(path)):
            if ".." in include or (folder_of(include) and include.endswith("-private.h")):
                yield f"{path}: a plugin may not include {include}"


def check_calls():
    definer, uses = {}, {}
    listing = output("nm", "-APg", BUILD / "gcogen/libgcogen-objects.a")
    for member, symbol, kind in re.findall(r"^(.*?)\]?: (\S+) (\w)", listing, re.MULTILINE):
        name = Path(member.split("[")[-1]).name
        if kind in "Uw":
            uses.setdefault(name, set()).add(symbol)
        else:
            definer[symbol] = name
    assert "gcogen_get_version" in definer

    graph = {
        name: {definer[symbol]: symbol for symbol in sorted(symbols) if symbol in definer}
        for name, symbols in uses.items()
    }
    for name, callees in graph.items():
        for callee, symbol in callees.items():
            folder, other = name.split("_")[0], callee.split("_")[0]
            if folder in LEVEL and other in LEVEL and not may_use(folder, other):
                yield f"{name}: {folder}/ may not use {symbol} of {other}/"

    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        yield "These files call each other in a circle:"
        for name, callee in zip(circle, circle[1:]):
            yield f"  {name} uses {graph[name][callee]} of {callee}"


finish([*check_includes(), *check_calls()])
