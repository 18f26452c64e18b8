# SPDX-License-Identifier: LGPL-2.1-or-later
"""What other languages cannot call is for C alone, and has a twin that they can call. And what
they can call keeps clear of the shapes that bindings get wrong."""

import re
from fnmatch import fnmatch
from xml.etree import ElementTree

from project import BUILD, SOURCE, c_files, finish, output, read

CORE = "{http://www.gtk.org/introspection/core/1.0}"
C = "{http://www.gtk.org/introspection/c/1.0}"
DECLARATION = re.compile(r"GCOGEN_(?:API|AVAILABLE_IN_\w+)\n[^;(]*?\bgcogen_(\w+) \(")

# From the names of functions, or of the headers that declare them, to their twin.
TWINS = {
    "*_raw": "{name_without_raw}",
    "*_raw_async": "{name_without_raw}",
    "coroutine/*": "generator_foreach_async",
    "io/*": "read_blocks",
    "iter/*": "reader_fill",
    "producer/*": "push_handle_push_values",
    "generator_new*": "push_handle_create_generator",
    "base_generator_*": "push_handle_create_generator",
    "generator_map_in_": "generator_map",
    "generator_filter_in_": "generator_filter",
    "generator_show_as": "generator_map",
    "push_handle_push": "push_handle_push_values",
    "push_handle_push_take": "push_handle_push_values",
    "from_array": "from_values",
    "from_async": "from_gtasks",
    "chunk_get_elements": "chunk_get_values",
    "buffer/gcogen-fixed-buffer.h": "policy_buffer_new",
    "buffer_allocate": "policy_buffer_new",
    "element_type_*": "reader_get_values",
    "hop": "scheduler_dispatch_func",
    "scheduler_post": "scheduler_post_func",
    "scheduler_defer": "scheduler_defer_func",
    "scheduler_dispatch": "scheduler_dispatch_func",
    "*timer*": "interval",
    "waiter_*": "reader_fill_async",
}

namespace = ElementTree.parse(BUILD / "gcogen/Gcogen-1.gir").find(f"{CORE}namespace")
usable = {
    node.get(f"{C}identifier").removeprefix("gcogen_"): node
    for node in namespace.iter()
    if node.tag in (f"{CORE}function", f"{CORE}method", f"{CORE}constructor")
    and node.get("introspectable") != "0"
}


def check_twins():
    symbols = output("nm", "-DP", "--defined-only", BUILD / "gcogen/libgcogen-1.so")
    exported = set(re.findall(r"^gcogen_(\w+)\S* T", symbols, re.MULTILINE))
    types = set(re.findall(r'get-type="gcogen_(\w+)"', read(BUILD / "gcogen/Gcogen-1.gir")))
    headers = {
        name: str(path.relative_to(SOURCE / "gcogen"))
        for path in c_files("gcogen") if path.suffix == ".h"
        for name in DECLARATION.findall(read(path))
    }
    assert len(exported & set(usable)) > 100

    needed = set()
    for name in sorted(exported - set(usable) - types):
        patterns = [p for p in TWINS if fnmatch(name, p) or fnmatch(headers.get(name, ""), p)]
        needed.update(patterns)
        if name.endswith("_get_type") and name not in headers:  # of an enum of such a folder
            continue
        if not patterns:
            yield f"gcogen_{name} is not introspectable, and is not listed with a twin"
            continue
        twin = TWINS[patterns[0]].format(name_without_raw=name.replace("_raw", ""))
        if twin not in usable:
            yield f"gcogen_{twin}, the twin of gcogen_{name}, is not introspectable"
    for pattern in TWINS.keys() - needed:
        yield f"{pattern} is listed as for C alone, but nothing is"


def check_classes():
    for node in namespace:
        methods = [each for each in node if each.get(f"{C}identifier") and "member" not in each.tag]
        is_class = node.tag in (f"{CORE}class", f"{CORE}interface")
        if is_class and methods and all(each.get("introspectable") == "0" for each in methods):
            yield f"{node.get('name')} is in the typelib, though none of its functions is"


def check_function(name, node):
    parameters = list(node.iter(f"{CORE}parameter"))
    c_types = {each: each[-1].get(f"{C}type") for each in parameters}
    returned = node.find(f"{CORE}return-value")

    if name.endswith("_async"):
        stem = name.removesuffix("_async")
        for other in stem, f"{stem}_finish":
            if other not in usable:
                yield f"has no introspectable gcogen_{other}"
        if list(c_types.values())[-3:] != ["GCancellable*", "GAsyncReadyCallback", "gpointer"]:
            yield "does not end in a cancellable, a callback and its data"

    for each, c_type in c_types.items():
        if c_type == "GCancellable*" and not each.get("nullable"):
            yield "needs a cancellable"
        if "GValue" in (c_type or "") and (each.get("caller-allocates") == "1"
                                           or each.get("transfer-ownership") == "full"):
            yield f"gives away the GValue {each.get('name')}, which bindings leak"
    if ("%NULL" in returned.findtext(f"{CORE}doc", "") and not returned.get("nullable")
            and not node.get("throws")):
        yield "can return NULL, but is not marked (nullable)"


finish([
    *check_twins(), *check_classes(),
    *(f"gcogen_{name} {problem}" for name, node in usable.items()
      for problem in check_function(name, node)),
])
